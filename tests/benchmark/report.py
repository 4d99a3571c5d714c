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

from tests.benchmark import stock
from tests.service.server import Server

SIZES = "1,2,4,6,8,12,16,21,32,48,72,128,256,512,1024,2048,5120"
FULL_SIZE_SERVER = ("--engine=cuda", "--table_mib=0")
FAKE = "tests/service/fake_fk20d"
FLOOD = ("--batch=16", "--concurrency=64")
CALLS = {
    "lone": [],
    "column": ["--method=verify", "--batch=21"],
    "recover": ["--method=recover", "--batch=72"],
    "verify": ["--method=verify", "--batch=72", "--columns=128"],
}


def run(*command: str, check: bool = True) -> Any:
    result = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=check).stdout)
    print(*command, result, file=sys.stderr, flush=True)  # A later failure does not lose it.
    return result


def engine(*flags: str) -> Any:
    return run("tests/benchmark/engine_benchmark", *flags)


def start_seconds() -> float:
    start = time.perf_counter()
    with Server(*FULL_SIZE_SERVER):
        return time.perf_counter() - start


def bench(server: Server, *flags: str, check: bool = True) -> Any:
    address = f"--server={server.address}"
    return run("client/fk20", "bench", "--json", address, "--duration=3s", *flags, check=check)


def service() -> dict[str, Any]:
    with Server(*FULL_SIZE_SERVER) as server:
        results = {"stock": stock.measure(server.stub), "sustained": bench(server, *FLOOD)}
        results |= {name: bench(server, *flags) for name, flags in CALLS.items()}
    # An engine that computes nothing leaves the cost of the call itself. fk20 finds it wrong.
    with Server("--self_check=off", binary=FAKE, env={"FK20_TEST_GPU_SHAPE": "1"}) as server:
        for name, flags in CALLS.items():
            results[f"{name}_transport"] = bench(server, *flags, "--check=0", check=False)
    with Server(*FULL_SIZE_SERVER, "--self_check=all") as server:
        results["sustained_checked"] = bench(server, *FLOOD)
        results["lone_checked"] = bench(server)
    with Server("--engine=cuda", "--table_mib=2048") as server:
        return results | {"sustained_2048": bench(server, *FLOOD)}


def measure(sample: Path) -> dict[str, Any]:
    jobs = "--jobs=latency,sustained,sparse,blob_proofs,recover,verify"
    results = {"engine": engine(jobs, f"--sizes={SIZES}", f"--sample={sample}")}
    results["column"] = engine("--jobs=column", "--sizes=1,21,72", "--blobs=72")["column"]
    results["plain"] = engine("--plain", "--jobs=latency,sustained", "--seconds=2")
    full = results["engine"]["batch_limit"]
    results["stages"] = engine("--jobs=stages", f"--sizes=1,{full}")["stages"]
    results["cell_sizes"] = {n: engine(f"--cell_size={n}", "--sizes=1,512") for n in (32, 16)}
    results["tables"] = [
        engine(f"--table_mib={mib}", "--jobs=latency,sustained", "--seconds=2")
        for mib in (32, 256, 2048, 8192, 16384)
    ]
    for isa in ("auto", "scalar"):
        cpu = "--cpu", f"--isa={isa}"
        results[f"cpu_{isa}"] = engine(
            *cpu, "--blobs=32", "--jobs=latency,sustained", "--seconds=2"
        )
        results[f"cpu_stages_{isa}"] = engine(
            *cpu, "--threads=1", "--blobs=3", "--jobs=stages,products"
        )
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
