"""tidy.py CLANG_TIDY SOURCE...: runs clang-tidy with the commands that Bazel compiles with.

A clean result is remembered under a hash of the command, the configuration, the source and the
project headers that it includes, so a second run checks only what changed. The commands are left in
compile_commands.json, for editors too.
"""

import functools
import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "fk20" / "tidy"
INCLUDE = re.compile(rb'^\s*#\s*include\s+"([^"]+)"', re.MULTILINE)
INCLUDE_ROOTS = [Path(), Path("bazel-bin"), Path("bazel-bin/proto")]
TARGET = "x86_64-conda-linux-gnu"
# clang lacks the first, and would refuse its precompiled headers under the second.
DROPPED_FLAGS = {"-fno-canonical-system-headers", "-Og"}


def bazel(*arguments: str) -> str:
    result = subprocess.run(["bazel", *arguments], capture_output=True, text=True, check=False)
    if result.returncode:
        sys.exit(result.stderr)
    return result.stdout


def compile_commands() -> dict[str, list[str]]:
    """Maps each C++ source to a clang command that runs from the workspace's root."""
    headers = r'filter("\.(h|inc)$",kind("generated.file",//...:all-targets))'
    bazel("build", *bazel("query", headers).split())
    query = 'mnemonic("CppCompile",//...)'
    graph = json.loads(bazel("aquery", "--output=jsonproto", "--noinclude_artifacts", query))
    prefix = os.environ["CONDA_PREFIX"]
    toolchain = [
        f"--target={TARGET}",
        f"--gcc-toolchain={prefix}",
        f"--sysroot={prefix}/{TARGET}/sysroot",
        f"-isystem{prefix}/include",
        f"-isystem{prefix}/targets/x86_64-linux/include",
        f"-isystem{prefix}/lib/jvm/include",
        f"-isystem{prefix}/lib/jvm/include/linux",
        "-Wno-unknown-warning-option",
        "-Wno-unknown-pragmas",
        "-Wno-error",
        # Skipping the templates that a file never instantiates saves a fifth of the time.
        "-fdelayed-template-parsing",
        "-Wno-delayed-template-parsing-in-cxx20",
    ]
    commands = {}
    for action in graph.get("actions", []):
        flags = [flag for flag in action["arguments"][1:] if flag not in DROPPED_FLAGS]
        commands[flags[flags.index("-c") + 1]] = ["clang++", *flags, *toolchain]
    return commands


@functools.cache
def direct_includes(file: Path) -> list[Path]:
    names = [name.decode() for name in INCLUDE.findall(file.read_bytes())]
    return [root / name for name in names for root in INCLUDE_ROOTS if (root / name).is_file()]


def fingerprint(source: str, command: list[str]) -> str:
    files = [Path(source)]
    for file in files:
        files.extend(header for header in direct_includes(file) if header not in files)
    files.extend(sorted(Path(source).parent.glob(".clang-tidy")))
    digest = hashlib.sha256(json.dumps(command).encode())
    for file in [Path(".clang-tidy"), *files]:
        digest.update(hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()


def split_precompiled(command: list[str]) -> tuple[list[str], str | None]:
    """The command without GCC's precompiled header, which clang cannot read, and that header."""
    if "-include" not in command:
        return command, None
    at = command.index("-include")
    return command[:at] + command[at + 2 :], command[at + 1]


def precompile(clang: Path, command: list[str], header: str, folder: str) -> str:
    """Nothing in the libraries is reported, so their functions need no bodies."""
    image = f"{folder}/{Path(header).name}.pch"
    flags = [flag for flag in command[1:] if flag != "-MD"]
    flags[flags.index("-c") + 1], flags[flags.index("-o") + 1] = f"bazel-bin/{header}", image
    options = "-xc++-header", "-w", "-fpch-instantiate-templates", "-Xclang=-skip-function-bodies"
    subprocess.run([clang, *options, *flags], check=True)
    return image


def main(clang_tidy: str, *sources: str) -> int:
    commands, headers = {}, {}
    for source, command in compile_commands().items():
        commands[source], headers[source] = split_precompiled(command)
    database = [
        {"directory": str(Path.cwd()), "file": source, "arguments": command}
        for source, command in commands.items()
    ]
    Path("compile_commands.json").write_text(json.dumps(database, indent=1))
    if strays := [source for source in sources if source not in commands]:
        sys.exit(f"no Bazel target compiles {', '.join(strays)}")

    CACHE.mkdir(parents=True, exist_ok=True)
    stamps = {each: CACHE / fingerprint(each, [clang_tidy, *commands[each]]) for each in sources}
    changed = [source for source in sources if not stamps[source].exists()]
    [clang] = Path(clang_tidy).parent.glob("clang++-*")
    with TemporaryDirectory() as folder, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        users = {header: source for source in changed if (header := headers[source])}
        images = {
            header: precompile(clang, commands[source], header, folder)
            for header, source in users.items()
        }

        def is_clean(source: str) -> bool:
            command = [clang_tidy, "--quiet", "-p", ".", source]
            if header := headers[source]:
                command += ["--extra-arg=-include-pch", f"--extra-arg={images[header]}"]
            result = subprocess.run(command, capture_output=True, text=True, check=False)
            if result.returncode:
                print(result.stdout or result.stderr, flush=True)
            else:
                stamps[source].touch()
            return result.returncode == 0

        results = list(pool.map(is_clean, changed))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
