"""c-kzg-4844 judges what the smallest and the largest table make of random and sparse blobs.

It computes every blob's cells, and verifies them against the server's commitment and proofs. Only
one string of bytes passes that. For one blob in 25 it also computes those, which is much slower.
"""

import functools
import multiprocessing
import random
import sys
from typing import Any

import ckzg
import grpc

from fk20.v1 import kzg_service_pb2 as pb
from fk20.v1 import kzg_service_pb2_grpc
from tests.service.oracle import ELEMENTS_PER_BLOB, MODULUS, pack, setup, split
from tests.service.server import ANY_SIZE, Server

BLOBS = 10_000
COMPUTE_EVERY = 25
CALL_SIZES = (1, 2, 3, 6, 9, 21, 33, 72)  # On both sides of every choice of plan and group law.
OUTPUTS = (pb.OUTPUT_COMMITMENT, pb.OUTPUT_CELL_PROOFS, pb.OUTPUT_CELLS)


def make_blob(seed: int) -> bytes:
    """Every other one is sparse: its few elements are scattered, or followed by padding."""
    generator = random.Random(seed)
    count = ELEMENTS_PER_BLOB if seed % 2 == 0 else int(2 ** generator.uniform(-1, 12))
    places = generator.sample(range(ELEMENTS_PER_BLOB), count) if seed % 4 == 1 else range(count)
    elements = [0] * ELEMENTS_PER_BLOB
    for place in places:
        elements[place] = generator.randrange(MODULUS)
    return pack(elements)


def agrees(seed: int, blob: bytes, result: Any) -> bool:
    cells, proofs = ckzg.compute_cells(blob, setup()), split(result.cell_proofs, 48)
    commitments, indices = [result.commitment] * len(cells), list(range(len(cells)))
    if result.cells != b"".join(cells):
        return False
    if not ckzg.verify_cell_kzg_proof_batch(commitments, indices, cells, proofs, setup()):
        return False
    return seed % COMPUTE_EVERY != 0 or (
        result.commitment == ckzg.blob_to_kzg_commitment(blob, setup())
        and proofs == ckzg.compute_cells_and_kzg_proofs(blob, setup())[1]
    )


def wrong_seeds(addresses: list[str], seeds: range) -> list[int]:
    """Proves the seeds' blobs in one call to each server."""
    blobs = [make_blob(seed) for seed in seeds]
    request = pb.ProveRequest(blobs=blobs, options={"outputs": OUTPUTS})
    replies = []
    for address in addresses:
        with grpc.insecure_channel(address, options=ANY_SIZE) as channel:
            replies.append(kzg_service_pb2_grpc.KzgServiceStub(channel).Prove(request).results)
    return [
        seed
        for seed, blob, first, second in zip(seeds, blobs, *replies, strict=True)
        if first != second or not agrees(seed, blob, first)
    ]


def main(blobs: int) -> int:
    calls = [range(0)]
    while (first := calls[-1].stop) < blobs:
        calls.append(range(first, min(first + CALL_SIZES[len(calls) % len(CALL_SIZES)], blobs)))
    setup()  # The workers inherit it. They are forked before this process uses gRPC.
    with (
        multiprocessing.get_context("fork").Pool() as pool,
        Server("--table_mib=6") as smallest,
        Server("--table_mib=0") as largest,
    ):
        judge = functools.partial(wrong_seeds, [smallest.address, largest.address])
        wrong = [seed for seeds in pool.imap_unordered(judge, calls[1:]) for seed in seeds]
    print(f"{blobs - len(wrong)} of {blobs} blobs agree with c-kzg; the others' seeds: {wrong}")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else BLOBS))
