"""Prove, Open and Stream against c-kzg and against the definition of a proof."""

import hashlib
import random
from pathlib import Path

import ckzg
import pytest

from fk20.v1 import kzg_service_pb2 as pb
from tests.service import oracle
from tests.service.fake import assert_fails
from tests.service.oracle import INFINITY, MODULUS, known, pack, sample, split
from tests.service.server import ENGINE, Server

EVERYTHING = [pb.OUTPUT_COMMITMENT, pb.OUTPUT_CELL_PROOFS, pb.OUTPUT_CELLS, pb.OUTPUT_BLOB_PROOF]


def full_result(expected):
    return pb.BlobResult(
        commitment=expected.commitment,
        versioned_hash=b"\x01" + hashlib.sha256(expected.commitment).digest()[1:],
        cell_proofs=b"".join(expected.proofs),
        cells=b"".join(expected.cells),
        blob_proof=expected.blob_proof,
    )


def assert_matches_ckzg(stub, blobs):
    results = stub.Prove(pb.ProveRequest(blobs=blobs, options={"outputs": EVERYTHING})).results
    matches = [r == full_result(known(blob)) for r, blob in zip(results, blobs, strict=True)]
    assert matches == [True] * len(blobs)
    return results


def with_element(blob, index, value):
    return blob[: 32 * index] + value.to_bytes(32) + blob[32 * (index + 1) :]


def test_info_describes_the_engine_and_mainnet(stub):
    info = stub.GetInfo(pb.GetInfoRequest())
    assert info.engine == ENGINE
    assert len(info.devices) == 1
    assert info.field_elements_per_cell == [64, 32, 16]
    digest = "bfe6bde32861347be66bd8af2f1be07c541971b46eb485cfa403eb1a2e846695"
    assert info.setup_digest.hex() == digest


def test_random_blobs_match_ckzg(stub):
    assert_matches_ckzg(stub, [sample(seed).blob for seed in range(4)])


def test_degenerate_blobs_match_ckzg_and_leave_their_neighbours_alone(stub):
    zero, constant = bytes(131072), pack([MODULUS - 1] * 4096)
    monomial = pack(oracle.evaluate([0] * 4095 + [1]))
    padded = sample(0).blob[: 5 * 32].ljust(131072, b"\0")
    results = assert_matches_ckzg(stub, [zero, sample(0).blob, constant, monomial, padded])
    assert results[0].cell_proofs == results[2].cell_proofs == INFINITY * 128


def test_concurrent_calls_with_different_outputs_each_get_their_own(stub):
    fields = {
        pb.OUTPUT_COMMITMENT: ["commitment", "versioned_hash"],
        pb.OUTPUT_CELL_PROOFS: ["cell_proofs"],
        pb.OUTPUT_CELLS: ["cells"],
        pb.OUTPUT_BLOB_PROOF: ["blob_proof"],
    }
    cases = [(sample(seed), output) for seed in range(2) for output in fields]
    calls = [
        stub.Prove.future(pb.ProveRequest(blobs=[one.blob], options={"outputs": [output]}))
        for one, output in cases
    ]
    for call, (one, output) in zip(calls, cases, strict=True):
        expected = {name: getattr(full_result(one), name) for name in fields[output]}
        assert list(call.result().results) == [pb.BlobResult(**expected)]


def test_cell_indices_pick_and_order_cells_and_proofs(stub):
    indices = [127, 0, 64, 5]
    options = {"outputs": [pb.OUTPUT_CELLS, pb.OUTPUT_CELL_PROOFS], "cell_indices": indices}
    [result] = stub.Prove(pb.ProveRequest(blobs=[sample(0).blob], options=options)).results
    assert split(result.cells, 2048) == [sample(0).cells[i] for i in indices]
    assert split(result.cell_proofs, 48) == [sample(0).proofs[i] for i in indices]


def test_a_given_commitment_sets_the_challenge_but_is_not_echoed(stub):
    blob, other = sample(0).blob, sample(1).commitment
    options = {"outputs": [pb.OUTPUT_COMMITMENT, pb.OUTPUT_BLOB_PROOF]}
    [result] = stub.Prove(
        pb.ProveRequest(blobs=[blob], commitments=[other], options=options)
    ).results
    assert result.commitment == sample(0).commitment
    assert result.blob_proof == ckzg.compute_blob_kzg_proof(blob, other, oracle.setup())


@pytest.mark.parametrize("value", [MODULUS, MODULUS + 1, 2**256 - 1])
def test_an_element_out_of_range_is_named_and_harms_no_other_call(stub, value):
    options = {"outputs": [pb.OUTPUT_COMMITMENT]}
    blobs = [sample(0).blob, with_element(sample(1).blob, 4095, value)]
    bad = stub.Prove.future(pb.ProveRequest(blobs=blobs, options=options))
    good = stub.Prove.future(pb.ProveRequest(blobs=blobs[:1], options=options))
    assert_fails(bad.result, "INVALID_ARGUMENT", "blob 1", "element 4095")
    assert good.result().results[0].commitment == sample(0).commitment


def test_openings_inside_and_outside_the_domain_match_ckzg(stub):
    blob = sample(0).blob
    inside = [1, MODULUS - 1, oracle.root_of_unity(4096)]
    points = [z.to_bytes(32) for z in [*inside, 0, oracle.root_of_unity(8192), 2**200]]
    openings = stub.Open(pb.OpenRequest(blobs=[blob] * len(points), points=points)).openings
    for z, opening in zip(points, openings, strict=True):
        proof, y = ckzg.compute_kzg_proof(blob, z, oracle.setup())
        assert opening == pb.Opening(commitment=sample(0).commitment, point=z, value=y, proof=proof)


def test_a_stream_mixes_proving_and_recovery_and_survives_bad_blobs(stub):
    blobs = [with_element(sample(0).blob, 7, MODULUS), b"short", sample(1).blob]
    partial = {"cell_indices": range(64, 128), "cells": b"".join(sample(2).cells[64:])}
    options = {"outputs": EVERYTHING}
    jobs = [
        pb.StreamRequest(id=1, prove={"blobs": blobs, "options": options}),
        pb.StreamRequest(id=2, recover={"blobs": [partial, {}], "options": options}),
    ]
    responses = {(response.id, response.index): response for response in stub.Stream(iter(jobs))}
    assert len(responses) == 5
    assert [responses[place].error.code for place in [(1, 0), (1, 1), (2, 1)]] == [3, 3, 3]
    assert "element 7" in responses[1, 0].error.message
    assert responses[1, 2].result == full_result(sample(1))
    assert responses[2, 0].result == full_result(sample(2))


@pytest.mark.parametrize("cell_size", [64, 32, 16])
def test_a_proof_is_the_commitment_to_the_quotient(stub, cell_size):
    coefficients = oracle.random_elements(cell_size)
    last = 8192 // cell_size - 1
    indices = [0, last, *random.Random(cell_size).sample(range(1, last), 3)]
    options = {"field_elements_per_cell": cell_size, "outputs": EVERYTHING}
    [row], [blob] = (
        stub.Prove(pb.ProveRequest(blobs=[pack(elements)], basis=basis, options=options)).results
        for elements, basis in [
            (coefficients, pb.BASIS_COEFFICIENTS),
            (oracle.evaluate(coefficients), pb.BASIS_UNSPECIFIED),
        ]
    )
    assert row == blob
    assert row.cells == pack(oracle.evaluate(coefficients + [0] * 4096))
    proofs = split(row.cell_proofs, 48)
    for index in indices:
        assert proofs[index] == oracle.proof_by_definition(coefficients, cell_size, index)


@pytest.mark.skipif(ENGINE != "cuda", reason="512 rows take minutes on the CPU")
def test_one_request_carries_512_rows_at_cell_size_16(stub):
    rows = [pack(oracle.random_elements(seed)) for seed in range(8)] * 64
    options = {"field_elements_per_cell": 16, "outputs": EVERYTHING}
    request = pb.ProveRequest(blobs=rows, basis=pb.BASIS_COEFFICIENTS, options=options)
    results = stub.Prove(request).results
    assert len(results) == 512
    assert all(result == results[i % 8] for i, result in enumerate(results))
    for seed in range(8):
        expected = oracle.proof_by_definition(oracle.random_elements(seed), 16, 511)
        assert results[seed].cell_proofs[-48:] == expected


def negated_setup():
    """The lines of the setup whose secret is minus mainnet's."""
    lines = Path(oracle.MAINNET_SETUP).read_text().split()
    lagrange, g2, g1 = lines[2:4098], lines[4098:4163], lines[4163:]

    def alternate(points):
        return [f"{int(p[:2], 16) ^ 0x20 * (i % 2):02x}{p[2:]}" for i, p in enumerate(points)]

    return [*lines[:2], *lagrange[2048:], *lagrange[:2048], *alternate(g2), *alternate(g1)]


def test_another_setup_gives_its_own_digest_and_proofs(stub, tmp_path):
    lines = negated_setup()
    (tmp_path / "setup.txt").write_text("\r\n".join(lines))
    elements = oracle.random_elements(0)
    mirrored = known(pack([elements[i ^ 1] for i in range(4096)]))  # p(-X)
    mainnet = stub.GetInfo(pb.GetInfoRequest()).setup_digest

    with Server(f"--setup={tmp_path}/setup.txt", "--self_check=all") as other:
        digest = other.stub.GetInfo(pb.GetInfoRequest()).setup_digest
        assert (
            digest
            == hashlib.sha256(bytes.fromhex("".join(lines[4163:] + lines[4098:4163]))).digest()
        )
        request = pb.ProveRequest(blobs=[pack(elements)])
        [result] = other.stub.Prove(request, metadata=[("fk20-setup-digest", digest.hex())]).results
        assert result.commitment == mirrored.commitment
        assert split(result.cell_proofs, 48) == mirrored.proofs  # X^64 - z is even.
        assert_fails(
            lambda: other.stub.Prove(request, metadata=[("fk20-setup-digest", mainnet.hex())]),
            "FAILED_PRECONDITION",
            digest.hex(),
        )


def test_a_setup_with_two_points_swapped_is_refused_at_start(tmp_path):
    lines = negated_setup()
    lines[-1], lines[-2] = lines[-2], lines[-1]
    (tmp_path / "setup.txt").write_text("\n".join(lines))
    with pytest.raises(RuntimeError, match=r"setup\.txt"):
        Server(f"--setup={tmp_path}/setup.txt")
