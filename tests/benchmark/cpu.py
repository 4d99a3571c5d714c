"""Times every function of libfk20 on one core, with IFMA and without, beside c-kzg."""

import os
import random
import subprocess
import sys
import time
from collections.abc import Callable
from ctypes import create_string_buffer

from tests.library.abi import CELL, CELLS, OK, OUTPUTS, POINT, Argument, Kzg, ckzg_path, to_c
from tests.library.mutations import MODULUS, split

BLOBS, BATCH = 21, 6
# The instruction set, and the most MiB of tables.
VARIANTS = [("auto", 256), ("scalar", 256), ("scalar", 32)]

# A function, how many of its outputs are wanted, and several sets of its inputs.
Job = tuple[str, int, list[tuple[Argument, ...]]]


def load(isa: str, table_mib: int) -> Kzg:
    os.environ.update(FK20_THREADS="1", FK20_CPU_ISA=isa, FK20_TABLE_MIB=str(table_mib))
    return Kzg()


def make_jobs(kzg: Kzg) -> dict[str, Job]:
    draw = random.Random(1).randrange
    blobs = [b"".join(draw(MODULUS).to_bytes(32) for _ in range(4096)) for _ in range(BLOBS)]
    commitments = [kzg.call("blob_to_kzg_commitment", blob).outputs[0] for blob in blobs]
    extended = [kzg.call("compute_cells_and_kzg_proofs", blob).outputs for blob in blobs]
    cells = [split(outputs[0], CELL) for outputs in extended]
    proofs = [split(outputs[1], POINT) for outputs in extended]
    committed = list(zip(blobs, commitments, strict=True))[:BATCH]
    claims = [(*pair, kzg.call("compute_blob_kzg_proof", *pair).outputs[0]) for pair in committed]
    z = draw(MODULUS).to_bytes(32)
    proof, y = kzg.call("compute_kzg_proof", blobs[0], z).outputs

    def verify(rows: range, columns: range) -> Job:
        places = [(row, column) for column in columns for row in rows]
        inputs = (
            b"".join(commitments[row] for row, _ in places),
            [column for _, column in places],
            b"".join(cells[row][column] for row, column in places),
            b"".join(proofs[row][column] for row, column in places),
            len(places),
        )
        return "verify_cell_kzg_proof_batch", 1, [inputs]

    each: list[tuple[Argument, ...]] = [(blob,) for blob in blobs]
    odd = list(range(1, CELLS, 2))
    batch = [b"".join(parts) for parts in zip(*claims, strict=True)]
    return {
        "Cells and proofs": ("compute_cells_and_kzg_proofs", 2, each),
        "Recovery": (
            "recover_cells_and_kzg_proofs",
            2,
            [(odd, b"".join(row[1::2]), len(odd)) for row in cells],
        ),
        "A commitment": ("blob_to_kzg_commitment", 1, each),
        "Cells alone": ("compute_cells_and_kzg_proofs", 1, each),
        f"Verifying a column of {BLOBS}": verify(range(BLOBS), range(77, 78)),
        "Verifying a blob's cells": verify(range(1), range(CELLS)),
        f"Verifying {CELLS} columns of {BLOBS}": verify(range(BLOBS), range(CELLS)),
        "Verifying one cell": verify(range(1), range(77, 78)),
        "An opening": ("compute_kzg_proof", 2, [(blob, z) for blob in blobs]),
        "A blob proof": ("compute_blob_kzg_proof", 1, list(committed)),
        "Verifying an opening": ("verify_kzg_proof", 1, [(commitments[0], z, y, proof)]),
        "Verifying a blob": ("verify_blob_kzg_proof", 1, list(claims)),
        f"Verifying {BATCH} blobs": ("verify_blob_kzg_proof_batch", 1, [(*batch, BATCH)]),
    }


def timer(kzg: Kzg, job: Job) -> Callable[[int], tuple[float, list[bytes]]]:
    """Times the call on the given set of inputs. Little of Python's own time is counted."""
    name, wanted, inputs = job
    outputs = [create_string_buffer(size) for size in OUTPUTS[name][:wanted]]
    padding = [None] * (len(OUTPUTS[name]) - wanted)

    def run(turn: int) -> tuple[float, list[bytes]]:
        arguments = [*outputs, *padding, *map(to_c, inputs[turn % len(inputs)]), kzg.settings]
        start = time.perf_counter()
        code = getattr(kzg.library, name)(*arguments)
        seconds = time.perf_counter() - start
        assert code == OK
        return seconds, [output.raw for output in outputs]

    return run


def race(libraries: list[Kzg], job: Job) -> list[float]:
    """Each one's median. They take turns, so that a busy moment slows them all."""
    timers = [timer(kzg, job) for kzg in libraries]
    times: list[list[float]] = []
    while len(times) < 15 or sum(map(sum, times)) < 2:
        seconds, outputs = zip(*(run(len(times)) for run in timers), strict=True)
        assert all(each == outputs[0] != [b"\0"] for each in outputs)
        times.append(list(seconds))
    return [sorted(own)[len(own) // 2] for own in zip(*times, strict=True)]


def first_proof_seconds(isa: str, table_mib: int) -> float:
    """From before loading, in a process of its own."""
    command = [sys.executable, "-m", "tests.benchmark.cpu", isa, str(table_mib)]
    return float(subprocess.check_output(command))


def time_first_proof(isa: str, table_mib: str) -> None:
    start = time.perf_counter()
    assert load(isa, int(table_mib)).call("compute_cells_and_kzg_proofs", b"\1" * 131072).code == OK
    print(time.perf_counter() - start)


def main() -> None:
    def row(name: str, first: str, others: list[str]) -> None:
        print(f"{name:28}{first:>10}", *(f"{text:>17}" for text in others), flush=True)

    row("", "c-kzg", [f"{isa}, {mib} MiB" for isa, mib in VARIANTS])
    start = time.perf_counter()
    peer = Kzg(ckzg_path(), 8)
    loading = f"{time.perf_counter() - start:.2f} s"
    row(
        "Loading; ours also proves", loading, [f"{first_proof_seconds(*v):.2f} s" for v in VARIANTS]
    )
    ours = [load(*variant) for variant in VARIANTS]
    for kzg in ours:
        kzg.call("blob_to_kzg_commitment", bytes(131072))  # Builds the tables.
    for name, job in make_jobs(ours[0]).items():
        theirs, *times = race([peer, *ours], job)
        row(name, f"{1e3 * theirs:.2f} ms", [f"{1e3 * t:.2f} ms {theirs / t:4.1f}x" for t in times])


if __name__ == "__main__":
    time_first_proof(*sys.argv[1:]) if sys.argv[1:] else main()
