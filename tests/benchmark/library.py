"""Times libfk20 beside c-kzg: loading, and calls to the server that FK20_SERVER names."""

import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from ctypes import create_string_buffer

from tests.library.abi import CELL, CELLS, OK, POINT, Kzg, ckzg_path, to_c
from tests.library.mutations import MODULUS, split

BLOCK_BLOBS, THREADS = 21, 16


def report(name: str, work: Callable[[], object], repeats: int) -> None:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    print(f"{1000 * statistics.median(times):9.2f} ms  {name}", flush=True)


def main() -> None:
    report("c-kzg loads the setup at precompute 8", lambda: Kzg(ckzg_path(), 8), 1)
    report("libfk20 loads it", Kzg, 1)
    report("libfk20 loads it again", Kzg, 9)

    kzg, oracle = Kzg(), Kzg(ckzg_path())
    blob = b"".join(pow(7, i + 99, MODULUS).to_bytes(32) for i in range(4096))
    truth = oracle.call("compute_cells_and_kzg_proofs", blob)
    assert kzg.call("compute_cells_and_kzg_proofs", blob) == truth
    half = list(range(0, CELLS, 2)), b"".join(split(truth.outputs[0], CELL)[::2]), CELLS // 2
    assert kzg.call("recover_cells_and_kzg_proofs", *half) == truth
    time.sleep(5)  # The fallback's tables are being built.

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

    report("one blob's proofs", lambda: prove(None), 1000)
    report("one blob's cells and proofs", lambda: prove(buffers[0][0]), 1000)
    with ThreadPoolExecutor(THREADS) as pool:
        report(
            f"{THREADS} threads recover {BLOCK_BLOBS} blobs",
            lambda: list(pool.map(recover, buffers)),
            200,
        )
    print(kzg.counts())


if __name__ == "__main__":
    main()
