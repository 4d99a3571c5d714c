"""The core, as a user would build it: by a compiler alone, from libfk20.cc and blst's source."""

import functools
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from tests.drop_ins.commands import CACHE, CHECKOUT, HERE


@dataclass(frozen=True)
class Toolchain:
    name: str
    cc: str
    cxx: str
    link_flags: str = ""


def zig(target: str, link_flags: str = "") -> Toolchain:
    return Toolchain(target, f"zig cc -target {target}", f"zig c++ -target {target}", link_flags)


GCC_12 = Toolchain("gcc-12", "gcc-12", "g++-12", "-Wl,--fatal-warnings")
MUSL, ARM64 = zig("x86_64-linux-musl", "-static"), zig("aarch64-linux-musl", "-static")
MACOS = zig("aarch64-macos")


@functools.cache
def objects(toolchain: Toolchain) -> list[Path]:
    """Those of the core, of c-kzg's names, of blst, and of the runner of conformance.py."""
    blst = subprocess.check_output([CHECKOUT / "tools/blst.sh"], text=True).strip()
    folder = CACHE / "platforms" / toolchain.name
    folder.mkdir(parents=True, exist_ok=True)
    core, portable = f"{toolchain.cxx} -std=c++20 -I.", f"{toolchain.cc} -D__BLST_PORTABLE__"
    sources = {
        "client/c/libfk20.cc": core,
        "client/c/ckzg_names.cc": core,
        f"{blst}/src/server.c": f"{portable} -fno-builtin",
        f"{blst}/build/assembly.S": portable,
        f"{HERE}/c/runner.c": f"{toolchain.cc} -Iclient/c",
    }

    def compile_one(source: str) -> Path:
        output = folder / f"{Path(source).stem}.o"
        command = [*sources[source].split(), "-O2", "-c", source, "-o", str(output)]
        subprocess.run(command, cwd=CHECKOUT, check=True)
        return output

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(compile_one, sources))


@functools.cache
def runner(toolchain: Toolchain, link_flags: str = "") -> Path:
    inputs = objects(toolchain)
    output = inputs[0].with_name(f"runner{link_flags}")
    flags = f"{toolchain.cxx} {toolchain.link_flags} {link_flags}"
    subprocess.run([*flags.split(), *inputs, "-o", output], check=True)
    return output
