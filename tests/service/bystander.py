"""A polite caller beside each hostile one: its calls must succeed, and memory keep to its bound.

As a program it is a soak: `bystander.py SECONDS [SERVER_FLAG...]` gives each misdeed an equal share
of the time. The polite caller is fk20, in processes that wait for no lock of Python's.
"""

import json
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from typing import Any

from tests.service.hostile import MISDEEDS, misbehaving
from tests.service.server import MEMORY_BOUND_MIB, PATIENCE, Server

TOKENS = "polite\nhostile name=mallory\n"
URGENT_P99_MS = 20  # On a GPU.


@dataclass
class Outcome:
    reports: dict[str, Any]  # Of `fk20 bench`, by priority.
    peak_mib: int


def endure(server: Server, misdeed: str, seconds: float, rate: float, scale: int = 1) -> Outcome:
    """Urgent calls of one blob, and normal ones of six, each at `rate` blobs a second."""
    peak, over = 0, threading.Event()

    def watch() -> None:
        nonlocal peak
        while not over.wait(0.01):
            peak = max(peak, server.resident_mib())

    def bench(priority: str, batch: int) -> subprocess.Popen[bytes]:
        flags = (
            f"--priority={priority} --batch={batch} --rate={rate} --duration={seconds}s --warmup=0"
        )
        flags += f" --server={server.address} --attempts=1 --check=0 --concurrency=2 --json"
        return subprocess.Popen(
            ["client/fk20", "bench", *flags.split()],
            stdout=subprocess.PIPE,
            env={"FK20_TOKEN": "polite"},
        )

    threading.Thread(target=watch, daemon=True).start()
    try:
        with misbehaving(server.address, "hostile", scale, misdeed):
            time.sleep(min(seconds / 4, 1))
            callers = {"urgent": bench("urgent", 1), "normal": bench("normal", 6)}
            outputs = {
                name: caller.communicate(timeout=seconds + PATIENCE)[0]
                for name, caller in callers.items()
            }
    finally:
        over.set()
    return Outcome({name: json.loads(output) for name, output in outputs.items()}, peak)


def main(seconds: float, *flags: str) -> bool:
    passed, on_gpu = True, "--engine=cuda" in flags
    with tempfile.NamedTemporaryFile("w") as tokens:
        print(TOKENS, file=tokens, flush=True)
        with Server(f"--token_file={tokens.name}", "--log_level=error", *flags) as server:
            resting = server.resident_mib()
            for misdeed in MISDEEDS:
                outcome = endure(server, misdeed, seconds / len(MISDEEDS), 60 if on_gpu else 0.5)
                calls, failed = (
                    sum(report[field] for report in outcome.reports.values())
                    for field in ["calls", "failed_calls"]
                )
                p99, growth = (
                    outcome.reports["urgent"]["latency_ms"]["p99"],
                    outcome.peak_mib - resting,
                )
                print(
                    f"{misdeed}: {failed} of {calls} failed, urgent p99 {p99} ms, +{growth} MiB",
                    flush=True,
                )
                passed &= (
                    failed == 0
                    and growth <= MEMORY_BOUND_MIB
                    and (p99 < URGENT_P99_MS or not on_gpu)
                )
    return passed


if __name__ == "__main__":
    sys.exit(0 if main(float(sys.argv[1]), *sys.argv[2:]) else 1)
