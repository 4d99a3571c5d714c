"""Copies programs and libraries out of the toolchain, with a runtime that is theirs alone.

The toolchain has gRPC and OpenSSL only as shared libraries, and libfk20's plug-in must load into
processes that have other versions of them. The loader matches files and symbols by name, so
the copies get names of their own for both. What results needs only glibc 2.28 or later.
"""

import argparse
import os
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TOOLCHAIN = os.environ["CONDA_PREFIX"]
FILE_PREFIX, SYMBOL_PREFIX = "fk20-", "fk20."


def run(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def binutil(name: str, *arguments: str | Path) -> str:
    return run(f"x86_64-conda-linux-gnu-{name}", *arguments)


def toolchain_libraries(file: Path) -> dict[str, Path]:
    """Those that it loads, directly or not, by name."""
    found = re.findall(r"(\S+) => (.*) \(0x", run("ldd", file))
    return {name: Path(path) for name, path in found if path.startswith(TOOLCHAIN)}


def symbols(file: Path, *flags: str) -> set[str]:
    listing = binutil("nm", "--dynamic", "--portability", "--without-symbol-versions", *flags, file)
    # Absolute symbols are the names of versions.
    return {name for name, kind, *_ in map(str.split, listing.splitlines()) if kind != "A"}


def copy(source: Path, target: Path, runtime: set[str], private: set[str], rpath: str) -> None:
    """Rewrites the names of the `runtime` files and of the `private` symbols on the way."""
    target.parent.mkdir(parents=True, exist_ok=True)
    binutil("strip", "--strip-unneeded", "-o", target, source)
    target.chmod(0o755)
    # Conda writes its prefix into libraries, as the place of openssl.cnf, certificates and plugins.
    # Whoever has that path on another machine must get no say, so it becomes one that cannot exist.
    prefix = os.fsencode(TOOLCHAIN)
    target.write_bytes(target.read_bytes().replace(prefix, b"/dev/null/".ljust(len(prefix), b"_")))

    with tempfile.NamedTemporaryFile("w") as names:
        names.writelines(f"{name} {SYMBOL_PREFIX}{name}\n" for name in symbols(target) & private)
        names.flush()
        run("patchelf", "--rename-dynamic-symbols", names.name, target)
    flags = ["--force-rpath", "--set-rpath", rpath]
    for name in runtime.intersection(run("patchelf", "--print-needed", target).split()):
        flags += ["--replace-needed", name, FILE_PREFIX + name]
    if target.name.startswith(FILE_PREFIX):
        flags += ["--set-soname", target.name]
    run("patchelf", *flags, target)


def isolate(folder: Path, copies: dict[Path, Path]) -> None:
    libraries: dict[str, Path] = {}
    for source in copies:
        libraries |= toolchain_libraries(source)
    private = set().union(*(symbols(path, "--defined-only") for path in libraries.values()))

    def place(source: Path, target: Path) -> None:
        rpath = "$ORIGIN/" + os.path.relpath(folder, target.parent)
        copy(source, target, set(libraries), private, rpath)

    copies = copies | {path: folder / (FILE_PREFIX + name) for name, path in libraries.items()}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(place, copies.keys(), copies.values()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runtime", type=Path, help="the folder for the runtime")
    parser.add_argument("files", type=Path, nargs="+", metavar="SOURCE TARGET")
    arguments = parser.parse_args()
    pairs = dict(zip(arguments.files[::2], arguments.files[1::2], strict=True))
    isolate(arguments.runtime, pairs)
