"""Times this build beside an earlier one, from the root of a bundle that was made with FK20_BESIDE.

The builds take turns. This build's `fk20 bench` calls both servers, with a load sized for a GPU.
"""

import argparse
import contextlib
import statistics
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from tests.benchmark import report
from tests.service.server import FK20D, Server

EARLIER, OURS = Path("earlier"), Path()
TURNS = 5
ENGINE_JOBS = ["latency", "sustained", "blob_proofs", "recover", "verify", "column"]
RATES = {"sustained", "blob_proofs"}

Times = dict[str, float]  # Milliseconds: of a call, or for each blob of a sustained job.
Measure = Callable[[Path], Times]


def engine(jobs: list[str], flags: list[str], build: Path) -> Times:
    program = str(build / "tests/benchmark/engine_benchmark")
    results = report.run(program, f"--jobs={','.join(jobs)}", "--seconds=2", *flags)
    times = {"start": 1e3 * results["start_s"]}
    for job in jobs:
        if isinstance(results[job], dict):
            times |= {f"{job} of {size}": time for size, time in results[job].items()}
        else:
            times[job] = 1e3 / results[job] if job in RATES else results[job]
    return times


def service(flags: list[str], calls: dict[str, list[str]], build: Path) -> Times:
    def median(result: Any) -> float:
        return float(result["latency_ms"]["p50"])

    # A Server prints its log when it stops.
    with (
        contextlib.redirect_stdout(sys.stderr),
        Server(*flags, binary=str(build / FK20D)) as server,
    ):
        times = {"sustained": 1e3 / report.bench(server, *report.FLOOD)["blobs_per_second"]}
        return times | {name: median(report.bench(server, *call)) for name, call in calls.items()}


PARTS: dict[str, dict[str, Measure]] = {
    "gpu": {
        "The GPU engine": partial(engine, ENGINE_JOBS, ["--sizes=1,6,21,72"]),
        "At 16 elements a cell": partial(engine, ["latency"], ["--cell_size=16", "--sizes=1,512"]),
    },
    "cpu": {
        f"The CPU engine, {isa}": partial(
            engine, ENGINE_JOBS, ["--cpu", f"--isa={isa}", "--blobs=72", "--sizes=1,21"]
        )
        for isa in ("auto", "scalar")
    },
    "service": {
        "Through gRPC": partial(service, ["--table_mib=0"], report.CALLS),
        "With 2 GiB of tables": partial(service, ["--table_mib=2048"], {}),
        "With every answer checked": partial(service, ["--table_mib=0", "--self_check=all"], {}),
    },
}


def compare(title: str, measure: Measure) -> None:
    runs: dict[Path, list[Times]] = {EARLIER: [], OURS: []}
    for turn in range(TURNS):
        for build in (OURS, EARLIER) if turn % 2 else (EARLIER, OURS):
            runs[build].append(measure(build))
    print(f"{title:28}{'earlier, ms':>12}{'ours, ms':>12}  as quick  in single turns")
    for job in runs[OURS][0]:
        earlier, ours = ([times[job] for times in runs[build]] for build in (EARLIER, OURS))
        ratios = [before / now for before, now in zip(earlier, ours, strict=True)]
        before, now = statistics.median(earlier), statistics.median(ours)
        spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
        print(f"  {job:26}{before:12.4f}{now:12.4f}{before / now:9.2f}x  {spread}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=list(PARTS))
    part = PARTS[parser.parse_args().part]
    if not EARLIER.is_dir():
        parser.error("this bundle has no earlier build: make it with FK20_BESIDE=REVISION")
    for heading, measurement in part.items():
        compare(heading, measurement)
