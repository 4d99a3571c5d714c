"""Times every function of libfk20 on one core, with IFMA and without, beside c-kzg."""

import itertools
import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from ctypes import create_string_buffer
from pathlib import Path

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
    halves: list[tuple[Argument, ...]] = [(odd, b"".join(row[1::2]), len(odd)) for row in cells]
    batch = [b"".join(parts) for parts in zip(*claims, strict=True)]
    return {
        "Cells and proofs": ("compute_cells_and_kzg_proofs", 2, each),
        "Recovery": ("recover_cells_and_kzg_proofs", 2, halves),
        "Recovery of cells alone": ("recover_cells_and_kzg_proofs", 1, halves),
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


def spoil(job: Job) -> list[Job]:
    """What a stranger might send in place of a true batch of cells."""
    name, wanted, [(commitments, indices, cells, proofs, count)] = job
    assert isinstance(proofs, bytes) and isinstance(cells, bytes) and isinstance(count, int)
    infinity, outside_subgroup = b"\xc0" + bytes(47), b"\x80" + bytes(46) + b"\4"
    first, opposite = proofs[:POINT], bytes([proofs[0] ^ 0x20]) + proofs[1:POINT]
    variants = [
        (commitments, cells, proofs[:-POINT] + first),
        (commitments, cells, proofs[:-POINT] + outside_subgroup),
        (commitments, cells[:-32] + b"\xff" * 32, proofs),
        (first * count, cells, first * count),
        (commitments, cells, ((first + opposite) * count)[: len(proofs)]),
        (infinity * count, cells, infinity * count),
        (proofs, cells, proofs),
        (proofs, cells, proofs[:-POINT] + outside_subgroup),
    ]
    return [(name, wanted, [(own[0], indices, *own[1:], count)]) for own in variants]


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
        return seconds, [output.raw for output in outputs if code == OK]

    return run


def race(libraries: list[Kzg], job: Job) -> list[float]:
    """Each one's median. They take turns, so that a busy moment slows them all."""
    timers = [timer(kzg, job) for kzg in libraries]
    times: list[list[float]] = []
    while len(times) < 15 or sum(map(sum, times)) < 2:
        seconds, outputs = zip(*(run(len(times)) for run in timers), strict=True)
        assert all(each == outputs[0] not in ([], [b"\0"]) for each in outputs)
        times.append(list(seconds))
    return [sorted(own)[len(own) // 2] for own in zip(*times, strict=True)]


def dearest_spoilt(kzg: Kzg, job: Job) -> float:
    runs = [timer(kzg, spoilt) for spoilt in spoil(job)]
    return max(statistics.median(run(0)[0] for _ in range(5)) for run in runs)


def first_calls(*variant: object) -> list[float]:
    """Medians over processes of their own."""
    command = [sys.executable, "-m", "tests.benchmark.cpu", *map(str, variant)]
    runs = [map(float, subprocess.check_output(command).split()) for _ in range(3)]
    return [statistics.median(own) for own in zip(*runs, strict=True)]


def time_first_calls(isa: str, table_mib: str = "") -> None:
    """Prints the processor time of a load and of two calls, and the MiB that they have taken."""
    blob = b"".join(pow(7, i + 99, MODULUS).to_bytes(32) for i in range(4096))
    pages, times = resident_pages(), [time.process_time()]
    kzg = load(isa, int(table_mib)) if table_mib else Kzg(ckzg_path())
    times.append(time.process_time())
    for name in "blob_to_kzg_commitment", "compute_cells_and_kzg_proofs":
        assert kzg.call(name, blob).code == OK
        times.append(time.process_time())
    spans = [1e3 * (end - start) for start, end in itertools.pairwise(times)]
    print(*spans, (resident_pages() - pages) / 256)


def resident_pages() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1])


def row(name: str, first: str, others: list[str]) -> None:
    print(f"{name:38}{first:>10}", *(f"{text:>17}" for text in others), flush=True)


def row_of_times(name: str, theirs: float, times: list[float]) -> None:
    row(name, f"{1e3 * theirs:.2f} ms", [f"{1e3 * t:.2f} ms {theirs / t:4.1f}x" for t in times])


def main() -> None:
    row("", "c-kzg", [f"{isa}, {mib} MiB" for isa, mib in VARIANTS])
    names = "Loading, ms (precompute 0)", "First commitment", "First cell proofs", "MiB after them"
    columns = [first_calls("c-kzg"), *(first_calls(*variant) for variant in VARIANTS)]
    for name, theirs, *figures in zip(names, *columns, strict=True):
        row(name, f"{theirs:.0f}", [f"{figure:.0f}" for figure in figures])

    peer, ours = Kzg(ckzg_path(), 8), [load(*variant) for variant in VARIANTS]
    for kzg in ours * 4:
        kzg.call("blob_to_kzg_commitment", bytes(131072))  # The fourth builds the tables.
    for name, job in make_jobs(ours[0]).items():
        theirs, *times = race([peer, *ours], job)
        row_of_times(name, theirs, times)
        if job[0] == "verify_cell_kzg_proof_batch":
            row_of_times(
                "  ours at its dearest, spoilt", theirs, [dearest_spoilt(k, job) for k in ours]
            )


if __name__ == "__main__":
    time_first_calls(*sys.argv[1:]) if sys.argv[1:] else main()
