"""The official vectors, the real blobs and the small-cell proofs, through a real server."""

import hashlib
import json
import re
import tarfile

import grpc
import pytest
import yaml

from fk20.v1 import kzg_service_pb2 as pb
from tests.service.oracle import split, vectors

VERDICTS = {pb.Verdict.KIND_VALID: True, pb.Verdict.KIND_INVALID: False}


def decode(value):
    if isinstance(value, list):
        return [decode(item) for item in value]
    return bytes.fromhex(value.removeprefix("0x")) if isinstance(value, str) else value


def prove(stub, blob, *outputs, commitments=()):
    request = pb.ProveRequest(blobs=[blob], options={"outputs": outputs}, commitments=commitments)
    return stub.Prove(request).results[0]


def cells_and_proofs(result):
    return [split(result.cells, 2048), split(result.cell_proofs, 48)]


def overall(response):
    """The specification's result for a list of verdicts. None is an error."""
    kinds = [verdict.kind for verdict in response.verdicts]
    return None if pb.Verdict.KIND_MALFORMED in kinds else all(VERDICTS[kind] for kind in kinds)


def blob_to_kzg_commitment(stub, blob):
    return prove(stub, blob, pb.OUTPUT_COMMITMENT).commitment


def compute_blob_kzg_proof(stub, blob, commitment):
    return prove(stub, blob, pb.OUTPUT_BLOB_PROOF, commitments=[commitment]).blob_proof


def compute_cells(stub, blob):
    return split(prove(stub, blob, pb.OUTPUT_CELLS).cells, 2048)


def compute_cells_and_kzg_proofs(stub, blob):
    return cells_and_proofs(prove(stub, blob, pb.OUTPUT_CELLS, pb.OUTPUT_CELL_PROOFS))


def compute_kzg_proof(stub, blob, z):
    [opening] = stub.Open(pb.OpenRequest(blobs=[blob], points=[z])).openings
    return [opening.proof, opening.value]


def recover_cells_and_kzg_proofs(stub, cell_indices, cells):
    partial = pb.PartialBlob(cell_indices=cell_indices, cells=b"".join(cells))
    return cells_and_proofs(stub.Recover(pb.RecoverRequest(blobs=[partial])).results[0])


def verify_blob_kzg_proof(stub, blob, commitment, proof):
    return verify_blob_kzg_proof_batch(stub, [blob], [commitment], [proof])


def verify_blob_kzg_proof_batch(stub, blobs, commitments, proofs):
    request = pb.VerifyBlobsRequest(blobs=blobs, commitments=commitments, proofs=proofs)
    response = stub.VerifyBlobs(request)
    assert len(response.verdicts) == len(blobs)
    return overall(response)


def verify_cell_kzg_proof_batch(stub, commitments, cell_indices, cells, proofs):
    batch = pb.CellBatch(
        commitments=b"".join(commitments),
        cell_indices=cell_indices,
        cells=b"".join(cells),
        proofs=b"".join(proofs),
    )
    response = stub.VerifyCells(pb.VerifyCellsRequest(batches=[batch]))
    assert len(response.verdicts) == 1
    return overall(response)


def verify_kzg_proof(stub, commitment, z, y, proof):
    opening = pb.Opening(commitment=commitment, point=z, value=y, proof=proof)
    response = stub.VerifyOpenings(pb.VerifyOpeningsRequest(openings=[opening]))
    assert len(response.verdicts) == 1
    return overall(response)


# The ten public functions, and their 325 vectors.
FUNCTIONS = {
    blob_to_kzg_commitment: 11,
    compute_blob_kzg_proof: 15,
    compute_cells: 11,
    compute_cells_and_kzg_proofs: 11,
    compute_kzg_proof: 52,
    recover_cells_and_kzg_proofs: 18,
    verify_blob_kzg_proof: 29,
    verify_blob_kzg_proof_batch: 24,
    verify_cell_kzg_proof_batch: 32,
    verify_kzg_proof: 122,
}


@pytest.fixture(scope="module")
def official():
    """For each function's name, the paths and texts of its cases."""
    cases = {}
    with tarfile.open(vectors() / "kzg-spec-tests.tar.xz", "r|xz", bufsize=1024) as archive:
        for member in archive:
            if member.name.endswith("data.yaml"):
                text = archive.extractfile(member).read()
                cases.setdefault(member.name.split("/")[1], []).append((member.name, text))
    assert all(len(cases[function.__name__]) == count for function, count in FUNCTIONS.items())
    return {name: sorted(texts) for name, texts in cases.items()}


@pytest.mark.parametrize(
    ("function", "number"), [(f, i) for f, count in FUNCTIONS.items() for i in range(count)]
)
def test_official_vector(official, stub, function, number):
    path, text = official[function.__name__][number]
    case = yaml.load(text, yaml.CSafeLoader)
    try:
        output = function(stub, **{name: decode(value) for name, value in case["input"].items()})
    except grpc.RpcError as error:
        assert error.code() == grpc.StatusCode.INVALID_ARGUMENT, path
        # Of the verifications, only lists of unequal length may fail the call.
        assert not function.__name__.startswith("verify") or "length_different" in path
        output = None
    matches = output == decode(case["output"])  # Spares pytest a diff of megabytes.
    assert matches, path


def read_blobs(path):
    data = path.read_bytes()
    if path.suffix == ".json":
        return [decode(sidecar["blob"]) for sidecar in json.loads(data)["data"]]
    if path.suffix == ".ssz":
        return [data[-131072:]]
    data = decode(data.decode())
    is_transaction = path.name.endswith(".rlp.hex")
    return re.findall(b"\xba\x02\0\0(.{131072})", data, re.DOTALL) if is_transaction else [data]


def test_real_blobs(stub):
    files = json.loads((vectors() / "real-blobs.json").read_text())
    assert len(files) == 7
    outputs = [pb.OUTPUT_COMMITMENT, pb.OUTPUT_CELL_PROOFS, pb.OUTPUT_CELLS, pb.OUTPUT_BLOB_PROOF]
    for name, expected in files.items():
        blobs = read_blobs(vectors() / "real-blobs" / name)
        results = stub.Prove(pb.ProveRequest(blobs=blobs, options={"outputs": outputs})).results
        assert [
            {
                "commitment": result.commitment.hex(),
                "blob_proof": result.blob_proof.hex(),
                "cells_sha256": hashlib.sha256(result.cells).hexdigest(),
                "cell_proofs_sha256": hashlib.sha256(result.cell_proofs).hexdigest(),
            }
            for result in results
        ] == expected["blobs"], name


@pytest.mark.parametrize("cell_size", [16, 32])
def test_small_cell_proofs_of_a_real_blob(stub, cell_size):
    blobs = read_blobs(vectors() / "real-blobs/starknet_mainnet.hex")
    expected = (vectors() / f"starknet-cell-size-{cell_size}-proofs.txt").read_text().split()
    request = pb.ProveRequest(blobs=blobs, options={"field_elements_per_cell": cell_size})
    [result] = stub.Prove(request).results
    assert [proof.hex() for proof in split(result.cell_proofs, 48)] == expected
