"""A call for each way in which c-kzg refuses each argument, and what fk20_last_refusal says."""

from collections.abc import Iterator

from tests.library.abi import Argument
from tests.library.mutations import FIELD_MODULUS, MODULUS
from tests.service.oracle import sample

Malformed = tuple[str, list[Argument], tuple[str, str, int, int]]

# Past the modulus, off the curve, outside the subgroup, and without its flag.
BAD_POINTS = [(1 << 383 | x).to_bytes(48) for x in (FIELD_MODULUS, 1, 4)] + [bytes(48)]


def with_modulus(values: bytes, element: int) -> bytes:
    return values[: 32 * element] + MODULUS.to_bytes(32) + values[32 * (element + 1) :]


def malformed_calls() -> Iterator[Malformed]:
    truth, zero, large = sample(0), bytes(32), MODULUS.to_bytes(32)
    blob, good, bad_blob = truth.blob, truth.commitment, with_modulus(truth.blob, 4095)
    cells, half = b"".join(truth.cells[:64]), list(range(64))
    recover, verify_cells = "recover_cells_and_kzg_proofs", "verify_cell_kzg_proof_batch"

    in_blob = "element", "blobs", 0, 4095
    yield "blob_to_kzg_commitment", [bad_blob], in_blob
    yield "blob_to_kzg_commitment", [None], ("null", "none", 0, 0)
    yield "compute_kzg_proof", [bad_blob, zero], in_blob
    yield "compute_kzg_proof", [blob, large], ("element", "z", 0, 0)
    yield "compute_cells_and_kzg_proofs", [bad_blob], in_blob
    yield "fk20_prove_blobs", [blob + bad_blob, 2], ("element", "blobs", 1, 4095)
    yield (
        "verify_blob_kzg_proof_batch",
        [blob + bad_blob, good * 2, good * 2, 2],
        ("element", "blobs", 1, 4095),
    )
    yield "verify_kzg_proof", [good, large, zero, good], ("element", "z", 0, 0)
    yield "verify_kzg_proof", [good, zero, large, good], ("element", "y", 0, 0)

    yield recover, [half, with_modulus(cells, 64 * 9 + 5), 64], ("element", "cells", 9, 5)
    yield recover, [half[:63], cells, 63], ("count", "cells", 0, 0)
    yield recover, [None, None, 0], ("count", "cells", 0, 0)
    yield recover, [list(range(129)), cells * 3, 129], ("count", "cells", 0, 0)
    yield recover, [[*half[:63], 128], cells, 64], ("range", "indices", 63, 0)
    yield recover, [[1, 0, *half[2:]], cells, 64], ("order", "indices", 1, 0)
    yield recover, [[*half[:63], 62], cells, 64], ("order", "indices", 63, 0)
    yield (
        "fk20_recover_blobs",
        [half, cells + with_modulus(cells, 1), 64, 2],
        ("element", "cells", 64, 1),
    )
    yield verify_cells, [good * 2, [0, 2**32], cells, good * 2, 2], ("range", "indices", 1, 0)
    yield (
        verify_cells,
        [good * 2, [0, 1], with_modulus(cells, 127), good * 2, 2],
        ("element", "cells", 1, 63),
    )

    for bad in BAD_POINTS:
        yield "compute_blob_kzg_proof", [blob, bad], ("point", "commitments", 0, 0)
        for part, (commitment, proof) in {
            "commitments": (bad, good),
            "proofs": (good, bad),
        }.items():
            yield "verify_kzg_proof", [commitment, zero, zero, proof], ("point", part, 0, 0)
            commitments, proofs = good * 19 + commitment, good * 19 + proof
            yield (
                "verify_blob_kzg_proof_batch",
                [blob * 20, commitments, proofs, 20],
                ("point", part, 19, 0),
            )
            yield verify_cells, [commitments, half, cells, proofs, 20], ("point", part, 19, 0)
