"""Times go-eth-kzg and rust_eth_kzg beside our stand-ins for them, on one core and on all.

peers.py FOLDER takes the programs that build_peers.sh has left there.
"""

import os
import subprocess
import sys
from pathlib import Path

ROUNDS = 2
ISAS = ["auto", "scalar"]

Times = dict[str, float]


def measure(program: Path, isa: str, cores: set[int]) -> Times:
    output = subprocess.check_output(
        program,
        env=os.environ | {"FK20_CPU_ISA": isa, "FK20_LOG": "0"},
        preexec_fn=lambda: os.sched_setaffinity(0, cores),
        text=True,
    )
    return {name: float(time) for name, time in (line.split("\t") for line in output.splitlines())}


def compare(folder: Path, language: str, cores: set[int]) -> None:
    """They take turns, and each one's best median counts."""
    programs = [("published", "auto"), *(("ours", isa) for isa in ISAS)]
    rounds = [
        [measure(folder / f"{language}_{kind}", isa, cores) for kind, isa in programs]
        for _ in range(ROUNDS)
    ]
    print(f"{f'{language}, cores: {len(cores)}':30}{'published':>11}", *(f"{i:>7}" for i in ISAS))
    for job in rounds[0][0]:
        theirs, *ours = (min(run[job] for run in runs) for runs in zip(*rounds, strict=True))
        ratios = (f"{theirs / time:6.1f}x" for time in ours)
        print(f"{job:30}{1e3 * theirs:8.2f} ms", *ratios, flush=True)


if __name__ == "__main__":
    usable = os.sched_getaffinity(0)
    for each in "go", "rust":
        for allowed in {max(usable)}, usable:
            compare(Path(sys.argv[1]).resolve(), each, allowed)
