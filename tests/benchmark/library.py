"""Times libfk20 beside `fk20 bench`: calls to the server that FK20_SERVER names."""

import json
import statistics
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from ctypes import create_string_buffer

from tests.library.abi import CELL, CELLS, OK, POINT, Kzg, ckzg_path, to_c
from tests.library.mutations import MODULUS, split

BLOCK_BLOBS, THREADS = 21, 16


def milliseconds(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times)


def bench(outputs: str) -> float:
    flags = f"--compute={outputs} --duration=0.3s --warmup=50ms --blobs=1 --check=0 --json"
    report = json.loads(subprocess.check_output(["client/fk20", "bench", *flags.split()]))
    return float(report["latency_ms"]["p50"])


def main() -> None:
    print(f"{milliseconds(Kzg, 1):7.2f} ms  loading the setup")
    kzg, oracle = Kzg(), Kzg(ckzg_path())
    blob = b"".join(pow(7, i + 99, MODULUS).to_bytes(32) for i in range(4096))
    truth = oracle.call("compute_cells_and_kzg_proofs", blob)
    assert kzg.call("compute_cells_and_kzg_proofs", blob) == truth
    half = list(range(0, CELLS, 2)), b"".join(split(truth.outputs[0], CELL)[::2]), CELLS // 2
    for _ in range(3):
        assert kzg.call("recover_cells_and_kzg_proofs", *half) == truth
    time.sleep(1)  # The fallback's tables are being built.

    # The buffers are made once, so that little of Python's own time is counted.
    buffers = [
        (create_string_buffer(CELLS * CELL), create_string_buffer(CELLS * POINT))
        for _ in range(BLOCK_BLOBS)
    ]
    given = [to_c(argument) for argument in half]

    def prove(cells: object) -> None:
        assert (
            kzg.library.compute_cells_and_kzg_proofs(cells, buffers[0][1], blob, kzg.settings) == OK
        )

    def recover(outputs: tuple[object, object]) -> None:
        assert kzg.library.recover_cells_and_kzg_proofs(*outputs, *given, kzg.settings) == OK

    with ThreadPoolExecutor(THREADS) as pool:
        jobs: dict[str, Callable[[], float]] = {
            "one blob's proofs": lambda: milliseconds(lambda: prove(None), 150),
            "the same by fk20 bench": lambda: bench("cell_proofs"),
            "one blob's cells and proofs": lambda: milliseconds(lambda: prove(buffers[0][0]), 150),
            "those by fk20 bench": lambda: bench("cells,cell_proofs"),
            f"{THREADS} threads recover {BLOCK_BLOBS} blobs": lambda: milliseconds(
                lambda: list(pool.map(recover, buffers)), 30
            ),
        }
        # They take turns, since the time that a thread takes to wake drifts.
        rounds = [[job() for job in jobs.values()] for _ in range(3)]
    for name, times in zip(jobs, zip(*rounds, strict=True), strict=True):
        print(f"{statistics.median(times):7.2f} ms  {name}")
    print(kzg.counts())


if __name__ == "__main__":
    main()
