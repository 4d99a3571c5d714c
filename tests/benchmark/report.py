"""Takes every measurement of docs/performance.md, from the GPU bundle's root, and prints JSON."""

import contextlib
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from tests.service.server import Server

SIZES = "1,2,4,6,8,12,16,21,32,48,72,128,256,512,1024,2048,5120"
FULL_SIZE_SERVER = ("--engine=cuda", "--table_mib=0")


def run(*command: str) -> Any:
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def engine(*flags: str) -> Any:
    return run("tests/benchmark/engine_benchmark", *flags)


def start_seconds() -> float:
    start = time.perf_counter()
    with Server(*FULL_SIZE_SERVER):
        return time.perf_counter() - start


def service() -> dict[str, Any]:
    with Server(*FULL_SIZE_SERVER) as server:
        bench = ("client/fk20", "bench", "--json", f"--server={server.address}", "--duration=5s")
        return {
            "lone": run(*bench),
            "sustained": run(*bench, "--batch=16", "--concurrency=64"),
        }


def measure(sample: Path) -> dict[str, Any]:
    jobs = "--jobs=latency,sustained,sparse,blob_proofs,recover,verify"
    results = {"engine": engine(jobs, f"--sizes={SIZES}", f"--sample={sample}")}
    full = results["engine"]["batch_limit"]
    results["stages"] = engine("--jobs=stages", f"--sizes=1,{full}")["stages"]
    results["cell_sizes"] = {n: engine(f"--cell_size={n}", "--sizes=1,512") for n in (32, 16)}
    results["tables"] = [
        engine(f"--table_mib={mib}", "--jobs=latency,sustained", "--seconds=2")
        for mib in (128, 1024, 3072, 12288)
    ]
    results["cpu_one_core"] = engine("--cpu", "--threads=1", "--blobs=3")
    results["cpu"] = engine("--cpu", "--blobs=32", "--jobs=latency,sustained")
    results["service"] = service()
    results["start_s"] = statistics.median(start_seconds() for _ in range(3))
    return results


if __name__ == "__main__":
    # A Server prints its log when it stops.
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(sys.stderr):
        sample = Path(folder, "sample")
        results = measure(sample)
        results["peer"] = run(sys.executable, "tests/benchmark/peer.py", str(sample))
    print(json.dumps(results, indent=1))
