"""Gives libfk20 and c-kzg the same seeded calls, and stops at the first different answer."""

import argparse
import multiprocessing
import os
from collections import Counter

from tests.library.abi import BADARGS, BLOB, CELL, OK, Answer, Kzg, ckzg_path
from tests.library.mutations import Call, Calls, split


def is_inconsistent_recovery(oracle: Kzg, call: Call, theirs: Answer) -> bool:
    """The one deliberate difference: c-kzg has answered for cells that belong to no one blob."""
    if call.name != "recover_cells_and_kzg_proofs" or theirs.code != OK:
        return False
    indices, cells, _ = call.arguments()
    assert isinstance(indices, list) and isinstance(cells, bytes)
    blob = theirs.outputs[0][:BLOB]
    true_cells = split(
        oracle.call("compute_cells_and_kzg_proofs", blob, null=(1,)).outputs[0], CELL
    )
    return [true_cells[index] for index in indices] != split(cells, CELL)


def compare(seed: int, count: int, costly: float) -> Counter[tuple[str, str]]:
    """How often each operation had each outcome."""
    ours, oracle = Kzg(), Kzg(ckzg_path())
    calls, outcomes = Calls(oracle, seed, costly), Counter[tuple[str, str]]()
    for number in range(count):
        call = calls.next()
        answer, expected = (
            kzg.call(call.name, *call.arguments(), null=call.null) for kzg in (ours, oracle)
        )
        outcome = {(): "malformed", (b"\0",): "false", (b"\1",): "true"}.get(
            expected.outputs, "result"
        )
        if is_inconsistent_recovery(oracle, call, expected):
            expected, outcome = Answer(BADARGS), "inconsistent"
        if answer != expected:
            raise AssertionError(
                f"seed {seed}, call {number}, {call.name}: code {answer.code} for c-kzg's {outcome}"
            )
        outcomes[call.name, outcome] += 1
    return outcomes


def compare_alone(seed: int, count: int, costly: float) -> Counter[tuple[str, str]]:
    """In a process of its own, on one thread. The seeds take turns at the instruction sets."""
    os.environ.update(FK20_THREADS="1", FK20_CPU_ISA="scalar" if seed % 2 else "auto")
    return compare(seed, count, costly)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=1_000_000)
    parser.add_argument("--seeds", type=int, default=16, help="each is a process")
    parser.add_argument("--first_seed", type=int, default=0)
    parser.add_argument("--costly", type=float, default=0.01)
    flags = parser.parse_args()
    seeds = range(flags.first_seed, flags.first_seed + flags.seeds)
    jobs = [(seed, -(-flags.calls // flags.seeds), flags.costly) for seed in seeds]
    with multiprocessing.Pool(flags.seeds) as pool:
        total = sum(pool.starmap(compare_alone, jobs), Counter[tuple[str, str]]())
    for (name, outcome), count in sorted(total.items()):
        print(f"{count:8} {name}: {outcome}")
    print(f"{total.total():8} calls, and no difference")
