"""The inputs that have broken other libraries' recovery and verification, and seeded properties."""

import random

import ckzg
import pytest

from fk20.v1 import kzg_service_pb2 as pb
from tests.service import oracle
from tests.service.fake import assert_fails
from tests.service.oracle import INFINITY, MODULUS, known, sample, split

VALID, INVALID, MALFORMED = (
    pb.Verdict.KIND_VALID,
    pb.Verdict.KIND_INVALID,
    pb.Verdict.KIND_MALFORMED,
)
GENERATOR = bytes.fromhex(
    "97f1d3a73197d7942695638c4fa9ac0fc3688c4f9774b905a14e3a3f171bac58"
    "6c55e83ff97a1aeffb3af00adb22c6bb"
)
BAD_POINTS = {
    "off the curve": b"\x80" + (1).to_bytes(47),
    "outside the subgroup": b"\x80" + (4).to_bytes(47),
    "x above the modulus": b"\x9f" + b"\xff" * 47,
    "all zero": bytes(48),
    "flags 001": bytes([GENERATOR[0] & 0x1F | 0x20]) + GENERATOR[1:],
    "flags 011": b"\x60" + bytes(47),
    "flags 111": b"\xe0" + bytes(47),
    "infinity with an x": b"\xc0" + (1).to_bytes(47),
    "unset": b"",
}


def add_to_element(packed, index, amount):
    value = (int.from_bytes(packed[32 * index : 32 * index + 32]) + amount) % MODULUS
    return packed[: 32 * index] + value.to_bytes(32) + packed[32 * index + 32 :]


def changed(message, **fields):
    copy = type(message)()
    copy.CopyFrom(message)
    for name, value in fields.items():
        copy.ClearField(name)
        copy.MergeFrom(type(message)(**{name: value}))
    return copy


def partial(one, indices):
    return pb.PartialBlob(cell_indices=indices, cells=b"".join(one.cells[i % 128] for i in indices))


def recover(stub, *blobs, **options):
    return stub.Recover(pb.RecoverRequest(blobs=blobs, options=options)).results


def batch(*places):
    """A CellBatch of (known blob, cell index) pairs."""
    return pb.CellBatch(
        commitments=b"".join(one.commitment for one, _ in places),
        cell_indices=[index for _, index in places],
        cells=b"".join(one.cells[index] for one, index in places),
        proofs=b"".join(one.proofs[index] for one, index in places),
    )


def kinds(response):
    assert all(bool(verdict.reason) == (verdict.kind != VALID) for verdict in response.verdicts)
    return [verdict.kind for verdict in response.verdicts]


def verify_cells(stub, *batches, cell_size=0):
    request = pb.VerifyCellsRequest(batches=batches, field_elements_per_cell=cell_size)
    return kinds(stub.VerifyCells(request))


def verify_blobs(stub, *claims):
    blobs, commitments, proofs = zip(*claims, strict=True)
    request = pb.VerifyBlobsRequest(blobs=blobs, commitments=commitments, proofs=proofs)
    return kinds(stub.VerifyBlobs(request))


def verify_openings(stub, *openings):
    return kinds(stub.VerifyOpenings(pb.VerifyOpeningsRequest(openings=openings)))


def claim(one):
    return (one.blob, one.commitment, one.blob_proof)


@pytest.fixture(scope="module")
def opening(stub):
    return stub.Open(pb.OpenRequest(blobs=[sample(0).blob], points=[(5).to_bytes(32)])).openings[0]


@pytest.mark.parametrize(
    ("indices", "words"),
    [
        ([*range(10), 11, 10, *range(12, 64)], ["unsorted", "position 11"]),
        ([*range(20), 19, *range(21, 64)], ["repeat", "20"]),
        ([*range(63), 128], ["range", "63"]),
        (list(range(63)), ["63", "64"]),
    ],
)
def test_bad_recovery_indices_are_explained(stub, indices, words):
    blobs = partial(sample(0), range(64)), partial(sample(0), indices)
    assert_fails(
        lambda: recover(stub, *blobs, outputs=[pb.OUTPUT_CELLS]),
        "INVALID_ARGUMENT",
        "blob 1",
        *words,
    )


@pytest.mark.parametrize("count", [65, 128])
def test_a_corrupt_cell_among_more_than_half_is_an_error(stub, count):
    blob = partial(sample(0), range(count))
    blob.cells = add_to_element(blob.cells, 64 * count - 1, 1)
    assert_fails(
        lambda: recover(stub, blob, outputs=[pb.OUTPUT_CELLS]), "INVALID_ARGUMENT", "blob 0"
    )


def test_a_corrupt_cell_among_exactly_half_is_caught_by_the_commitment(stub):
    blob = changed(partial(sample(0), range(0, 128, 2)), commitment=sample(0).commitment)
    [result] = recover(stub, blob, outputs=[pb.OUTPUT_CELLS])
    assert result == pb.BlobResult(cells=b"".join(sample(0).cells))
    blob.cells = add_to_element(blob.cells, 100, 1)
    assert_fails(
        lambda: recover(stub, blob, outputs=[pb.OUTPUT_CELLS]), "INVALID_ARGUMENT", "commitment"
    )


def test_blobs_that_lack_different_cells_recover_together(stub):
    kept = [range(64), range(64, 128), range(64, 128), range(1, 128)]
    wanted = [0, 127, 70]
    results = recover(stub, *(partial(sample(i), kept[i]) for i in range(4)), cell_indices=wanted)
    expected = [batch(*((sample(i), index) for index in wanted)) for i in range(4)]
    assert list(results) == [pb.BlobResult(cells=b.cells, cell_proofs=b.proofs) for b in expected]


def test_empty_unsorted_and_repeated_cells_are_valid(stub):
    a, b = sample(0), sample(1)
    batches = batch(), batch((a, 9), (b, 3), (a, 1)), batch((a, 2), (a, 2), (a, 2))
    assert verify_cells(stub, *batches) == [VALID] * 3


def test_a_column_with_a_zero_blob_is_valid(stub):
    rows = [sample(i % 4) for i in range(9)]
    rows[3] = known(bytes(131072))
    assert verify_cells(stub, batch(*((row, 77) for row in rows))) == [VALID]


def test_a_commitment_after_a_repeated_one_counts(stub):
    a, b = sample(0), sample(1)
    good = batch((a, 0), (a, 1), (b, 2))
    wrong = [a.commitment, sample(2).commitment]
    bad = [changed(good, commitments=a.commitment * 2 + last) for last in wrong]
    assert verify_cells(stub, good, *bad) == [VALID, INVALID, INVALID]


def test_errors_that_cancel_are_invalid(stub):
    one = batch((sample(0), 5))
    up, down = (changed(one, cells=add_to_element(one.cells, 0, step)) for step in (1, -1))
    both = changed(batch((sample(0), 5), (sample(0), 5)), cells=up.cells + down.cells)
    assert verify_cells(stub, both) == [INVALID]
    assert verify_cells(stub, up, down) == [INVALID, INVALID]


def test_swapped_proofs_do_not_cancel(stub, opening):
    a, b = sample(0), sample(1)
    swapped = (a.blob, a.commitment, b.blob_proof), (b.blob, b.commitment, a.blob_proof)
    assert verify_blobs(stub, *swapped) == [INVALID, INVALID]
    up, down = (changed(opening, value=add_to_element(opening.value, 0, s)) for s in (1, -1))
    assert verify_openings(stub, up, opening, down) == [INVALID, VALID, INVALID]


def test_one_bad_item_is_found_last_among_more_than_128(stub, opening):
    places = [(sample(i // 128), i % 128) for i in range(130)]
    whole, singles = batch(*places), [batch(place) for place in places]
    whole.cells = add_to_element(whole.cells, 64 * 130 - 1, 1)
    singles[-1].cells = add_to_element(singles[-1].cells, 63, 1)
    last_is_bad = [VALID] * 129 + [INVALID]
    assert verify_cells(stub, whole) == [INVALID]
    assert verify_cells(stub, *singles) == last_is_bad
    assert verify_openings(stub, *[opening] * 129, changed(opening, proof=GENERATOR)) == last_is_bad
    a = sample(0)
    assert verify_blobs(stub, *[claim(a)] * 129, (a.blob, a.commitment, GENERATOR)) == last_is_bad


@pytest.mark.parametrize("point", BAD_POINTS.values(), ids=BAD_POINTS)
def test_a_bad_point_is_malformed_and_fails_nothing_else(stub, opening, point):
    a = sample(0)
    cell = batch((a, 3))
    expected = [MALFORMED, VALID, MALFORMED]
    cells = changed(cell, commitments=point), cell, changed(cell, proofs=point)
    assert verify_cells(stub, *cells) == expected
    claims = (a.blob, point, a.blob_proof), claim(a), (a.blob, a.commitment, point)
    assert verify_blobs(stub, *claims) == expected
    openings = changed(opening, commitment=point), opening, changed(opening, proof=point)
    assert verify_openings(stub, *openings) == expected


def test_bad_counts_indices_and_elements_are_malformed(stub, opening):
    cell, modulus = batch((sample(0), 3)), MODULUS.to_bytes(32)
    cells = [
        changed(cell, cell_indices=[]),
        changed(cell, cell_indices=[3, 3]),
        changed(cell, cell_indices=[128]),
        changed(cell, cells=b""),
        changed(cell, cells=cell.cells[:-32] + modulus),
    ]
    assert verify_cells(stub, *cells, cell) == [MALFORMED] * 5 + [VALID]
    openings = [changed(opening, **{f: v}) for f in ("point", "value") for v in (b"", modulus)]
    assert verify_openings(stub, *openings, pb.Opening()) == [MALFORMED] * 5
    blob, commitment, proof = claim(sample(0))
    claims = [(bad, commitment, proof) for bad in (b"", modulus + blob[32:])]
    assert verify_blobs(stub, *claims) == [MALFORMED] * 2


def test_unset_bytes_are_a_length_error(stub):
    blob, options = sample(0).blob, {"outputs": [pb.OUTPUT_BLOB_PROOF]}
    for call in [
        lambda: stub.Prove(pb.ProveRequest(blobs=[b""])),
        lambda: stub.Prove(pb.ProveRequest(blobs=[blob], commitments=[b""], options=options)),
        lambda: stub.Open(pb.OpenRequest(blobs=[blob], points=[b""])),
        lambda: recover(stub, pb.PartialBlob(cell_indices=range(64))),
    ]:
        assert_fails(call, "INVALID_ARGUMENT", "blob 0", "0 bytes")


@pytest.mark.parametrize(("seed", "cell_size"), list(enumerate([64, 64, 64, 32, 16])))
def test_prove_erase_recover_verify(stub, seed, cell_size):
    generator, count = random.Random(seed), 8192 // cell_size
    outputs = [pb.OUTPUT_COMMITMENT, pb.OUTPUT_CELLS, pb.OUTPUT_CELL_PROOFS]
    options = {"outputs": outputs, "field_elements_per_cell": cell_size}
    blob = oracle.pack(oracle.random_elements(100 + seed))
    [proved] = stub.Prove(pb.ProveRequest(blobs=[blob], options=options)).results

    cells = split(proved.cells, 32 * cell_size)
    spare = generator.randrange(count // 2) * (seed % 2)
    kept = sorted(generator.sample(range(count), count // 2 + spare))
    rest = pb.PartialBlob(cell_indices=kept, cells=b"".join(cells[i] for i in kept))
    [recovered] = recover(stub, rest, **options)
    assert recovered == proved

    whole = pb.CellBatch(
        commitments=proved.commitment * count,
        cell_indices=range(count),
        cells=recovered.cells,
        proofs=recovered.cell_proofs,
    )
    wrong = changed(whole, cells=add_to_element(whole.cells, generator.randrange(8192), 1))
    assert verify_cells(stub, whole, wrong, cell_size=cell_size) == [VALID, INVALID]


def mutations(data, generator, count=None):
    """`data` with one byte changed: at `count` random places, or at each place in turn."""
    for place in generator.sample(range(len(data)), count) if count else range(len(data)):
        yield data[:place] + bytes([data[place] ^ generator.randrange(1, 256)]) + data[place + 1 :]


def test_no_cell_with_a_changed_byte_is_valid(stub):
    generator, good = random.Random(1), batch((sample(0), 40))
    bad = [
        changed(good, **{field: data})
        for field, count in [("commitments", None), ("proofs", None), ("cells", 64)]
        for data in mutations(getattr(good, field), generator, count)
    ] + [changed(good, cell_indices=[40 ^ 1 << bit]) for bit in range(32)]
    first, *rest = verify_cells(stub, good, *bad)
    assert (first, set(rest), len(rest)) == (VALID, {INVALID, MALFORMED}, len(bad))


def test_no_opening_with_a_changed_byte_is_valid(stub, opening):
    generator = random.Random(2)
    bad = [
        changed(opening, **{field.name: data})
        for field, value in opening.ListFields()
        for data in mutations(value, generator)
    ]
    first, *rest = verify_openings(stub, opening, *bad)
    assert (first, set(rest), len(rest)) == (VALID, {INVALID, MALFORMED}, 160)


def test_no_blob_claim_with_a_changed_byte_is_valid(stub):
    generator, good = random.Random(3), claim(sample(0))
    bad = [
        (*good[:part], data, *good[part + 1 :])
        for part, count in enumerate([24, None, None])
        for data in mutations(good[part], generator, count)
    ]
    first, *rest = verify_blobs(stub, good, *bad)
    assert (first, set(rest), len(rest)) == (VALID, {INVALID, MALFORMED}, len(bad))


def test_cell_proofs_get_the_verdict_of_ckzg_on_the_blobs_cells(stub):
    def expected(blob, commitment, proofs):
        try:
            cells = ckzg.compute_cells(blob, oracle.setup())
            lists = [commitment] * 128, list(range(128)), cells, split(proofs, 48)
            return VALID if ckzg.verify_cell_kzg_proof_batch(*lists, oracle.setup()) else INVALID
        except (ValueError, RuntimeError):
            return MALFORMED

    one, other = sample(0), sample(1)
    proofs = b"".join(one.proofs)
    blobs = [
        one.blob,
        other.blob,
        one.blob[:-32] + bytes(32),
        one.blob[:-32] + b"\xff" * 32,
        one.blob[1:],
        b"",
    ]
    commitments = [other.commitment, INFINITY, bytes(48), b"", one.commitment * 2]
    spoilt = [
        proofs[:-48] + INFINITY,
        proofs[48:] + proofs[:48],
        proofs[:-48],
        proofs + INFINITY,
        proofs[:-1] + b"\0",
        b"",
    ]
    claims = [(blob, one.commitment, proofs) for blob in blobs]
    claims += [(one.blob, commitment, proofs) for commitment in commitments]
    claims += [(one.blob, one.commitment, wrong) for wrong in spoilt]
    claims += [(blob, INFINITY, INFINITY * 128) for blob in (bytes(len(one.blob)), one.blob)]
    lists = dict(
        zip(["blobs", "commitments", "cell_proofs"], zip(*claims, strict=True), strict=True)
    )
    kinds = [
        verdict.kind
        for verdict in stub.VerifyCellProofs(pb.VerifyCellProofsRequest(**lists)).verdicts
    ]
    assert kinds == [expected(*claim) for claim in claims]
    assert len(set(kinds)) == 3


@pytest.mark.parametrize("size", [16, 32])
def test_cell_proofs_of_small_cells(stub, size):
    options = {"field_elements_per_cell": size}
    [result] = stub.Prove(pb.ProveRequest(blobs=[sample(0).blob], options=options)).results
    request = pb.VerifyCellProofsRequest(
        blobs=[sample(0).blob, sample(1).blob],
        commitments=[result.commitment] * 2,
        cell_proofs=[result.cell_proofs] * 2,
        **options,
    )
    assert [verdict.kind for verdict in stub.VerifyCellProofs(request).verdicts] == [VALID, INVALID]
