"""Keeps the core to the standard libraries of C++ and C and to blst, and within libfk20.cc."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

WHOLE = Path("client/c/libfk20.cc")
# In those folders, what is not the core: tests, CUDA, and the released doors onto it.
OUTSIDE = re.compile(
    r"(?<!self)_test\.cc$|/(testing|cuda|doors)/|^kernels/(cpu/|\w+\.h$|setup/setup\.h|base/host_cpu\.h)"
    r"|ckzg_names"
)
C_LIBRARY = re.compile(
    r"(cpuid|crt_externs|dlfcn|fcntl|immintrin|poll|pthread|sched|signal|std(bool|int|io)|unistd"
    r"|sys/\w+)\.h"
)
INCLUDE = re.compile(r'^\s*#\s*include\s*([<"])(.*)[>"]', re.MULTILINE)


def faults(root: Path) -> Iterator[str]:
    found = [path for top in ["kernels", "client/c"] for path in (root / top).rglob("*.[ch]*")]
    names = [str(path.relative_to(root)) for path in found if path.suffix in (".h", ".cc")]
    core = {name for name in names if not OUTSIDE.search(name)}
    listed = {name for _, name in INCLUDE.findall((root / WHOLE).read_text())}
    for file in sorted(core):
        if file.endswith(".cc") and file not in listed | {str(WHOLE)}:
            yield f"{file} is missing from {WHOLE}"
        for bracket, name in INCLUDE.findall((root / file).read_text()):
            if bracket == '"':
                if name not in core and (file, name) != ("client/c/fk20_transport.h", "fk20.h"):
                    yield f"{file} includes {name}, which is not part of the core"
            elif not (re.fullmatch(r"[a-z_]+", name) or C_LIBRARY.fullmatch(name)):
                if (file, name) != ("kernels/base/blst_api.h", "blst.h"):
                    yield f"{file} includes <{name}>, which is not in the standard library"
            elif name not in listed and not file.startswith("client/c/fk20"):
                yield f"{file} includes <{name}>, so {WHOLE} must too, before its namespace"


if __name__ == "__main__":
    all_faults = list(faults(Path()))
    sys.exit("\n".join(all_faults) or 0)
