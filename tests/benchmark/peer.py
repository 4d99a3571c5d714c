"""Times c-kzg-4844 on the blobs that the engine proved, and checks the engine's results with it."""

import json
import multiprocessing
import os
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ckzg

SETUP = "kernels/setup/mainnet.txt"
PRECOMPUTE = 8
BLOB, POINT, CELLS = 131072, 48, 128


@dataclass
class Sample:
    """One record of the engine benchmark's --sample file."""

    blob: bytes
    commitment: bytes
    proofs: list[bytes]
    blob_proof: bytes


def read_samples(path: Path) -> list[Sample]:
    samples = []
    with path.open("rb") as file:
        while blob := file.read(BLOB):
            commitment, *proofs, blob_proof = (file.read(POINT) for _ in range(CELLS + 2))
            samples.append(Sample(blob, commitment, proofs, blob_proof))
    return samples


# Workers inherit these when they are forked, so that no timed call waits for its input.
setup: Any = None
samples: list[Sample] = []
cells: list[list[bytes]] = []


def require(condition: bool) -> None:
    if not condition:
        raise RuntimeError("c-kzg and the engine disagree")


def prove(index: int) -> None:
    sample = samples[index]
    require(ckzg.blob_to_kzg_commitment(sample.blob, setup) == sample.commitment)
    require(ckzg.compute_cells_and_kzg_proofs(sample.blob, setup)[1] == sample.proofs)


def prove_blob(index: int) -> None:
    sample = samples[index]
    commitment = ckzg.blob_to_kzg_commitment(sample.blob, setup)
    require(ckzg.compute_blob_kzg_proof(sample.blob, commitment, setup) == sample.blob_proof)


def recover(index: int) -> None:
    kept = list(range(0, CELLS, 2))
    _, proofs = ckzg.recover_cells_and_kzg_proofs(kept, cells[index][::2], setup)
    require(proofs == samples[index].proofs)


def verify(column: int) -> None:
    valid = ckzg.verify_cell_kzg_proof_batch(
        [sample.commitment for sample in samples],
        [column] * len(samples),
        [row[column] for row in cells],
        [sample.proofs[column] for sample in samples],
        setup,
    )
    require(valid)


def measure(sample_file: Path) -> dict[str, Any]:
    """The median of three runs of each job, with a process for each core."""
    global setup
    start = time.perf_counter()
    setup = ckzg.load_trusted_setup(SETUP, PRECOMPUTE)
    start_s = time.perf_counter() - start
    samples[:] = read_samples(sample_file)
    cells[:] = [ckzg.compute_cells(sample.blob, setup) for sample in samples]
    cores = len(os.sched_getaffinity(0))

    with multiprocessing.get_context("fork").Pool(cores) as pool:

        def milliseconds(job: Callable[[int], None], items: Sequence[int]) -> float:
            times = []
            for _ in range(3):
                begin = time.perf_counter()
                pool.map(job, items, chunksize=1)
                times.append(time.perf_counter() - begin)
            return 1e3 * statistics.median(times)

        block = range(len(samples))
        steady = [i % len(samples) for i in range(4 * cores)]
        return {
            "cores": cores,
            "start_s": start_s,
            "latency": {str(n): milliseconds(prove, block[:n]) for n in (1, 21, len(block))},
            "sustained": 1e3 * len(steady) / milliseconds(prove, steady),
            "blob_proofs": 1e3 * len(steady) / milliseconds(prove_blob, steady),
            "recover": milliseconds(recover, block),
            "verify": milliseconds(verify, range(CELLS)),
        }


if __name__ == "__main__":
    print(json.dumps(measure(Path(sys.argv[1]))))
