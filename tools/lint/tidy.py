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

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "fk20" / "tidy"
INCLUDE = re.compile(rb'^\s*#\s*include\s+"([^"]+)"', re.MULTILINE)
INCLUDE_ROOTS = [Path(), Path("bazel-bin"), Path("bazel-bin/proto")]
TARGET = "x86_64-conda-linux-gnu"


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
        flags = [
            flag for flag in action["arguments"][1:] if flag != "-fno-canonical-system-headers"
        ]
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


def is_clean(clang_tidy: str, commands: dict[str, list[str]], source: str) -> bool:
    if source not in commands:
        print(f"{source}: no Bazel target compiles this file", flush=True)
        return False
    stamp = CACHE / fingerprint(source, [clang_tidy, *commands[source]])
    if stamp.exists():
        return True
    command = [clang_tidy, "--quiet", "-p", ".", source]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        print(result.stdout or result.stderr, flush=True)
        return False
    stamp.touch()
    return True


def main(clang_tidy: str, *sources: str) -> int:
    commands = compile_commands()
    database = [
        {"directory": str(Path.cwd()), "file": source, "arguments": command}
        for source, command in commands.items()
    ]
    Path("compile_commands.json").write_text(json.dumps(database, indent=1))
    CACHE.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(functools.partial(is_clean, clang_tidy, commands), sources))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
