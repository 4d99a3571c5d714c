"""What is checked about a request before an engine sees it, and the stream's protocol."""

import grpc
import pytest
from grpc_standard import status_pb2

from fk20.v1 import kzg_service_pb2 as pb
from tests.service.fake import BAD_BLOB, FaultyServer, assert_fails, blob, prove, tag

UNARY = ["GetInfo", "Prove", "Recover", "Open", "VerifyCells", "VerifyBlobs", "VerifyOpenings"]
UNARY += ["VerifyCellProofs"]
UNKNOWN_FIELD = b"\x78\x01"  # Field 15.


def raw(server, method):
    return server.channel().unary_unary(f"/fk20.v1.KzgService/{method}")


def field(number, value):
    return bytes([number << 3 | 2, len(value)]) + value


def test_info_reports_the_default_limits(fake):
    info = fake.stub.GetInfo(pb.GetInfoRequest())
    assert (info.max_blobs_per_request, info.max_response_bytes) == (512, 160 << 20)
    assert info.max_cells_per_request >= 128 * 128
    assert info.max_openings_per_request >= 128 * 128
    assert info.field_elements_per_cell == [64, 16]


@pytest.mark.parametrize("method", UNARY[1:])
def test_an_empty_request_gets_an_empty_reply(fake, method):
    assert raw(fake, method)(b"") == b""


def test_default_outputs(fake):
    [proved] = fake.stub.Prove(prove()).results
    assert [f.name for f, _ in proved.ListFields()] == [
        "commitment",
        "versioned_hash",
        "cell_proofs",
    ]
    partial = {"cell_indices": range(64), "cells": blob(0)}
    [recovered] = fake.stub.Recover(pb.RecoverRequest(blobs=[partial])).results
    assert [f.name for f, _ in recovered.ListFields()] == ["cell_proofs", "cells"]


@pytest.mark.parametrize(
    ("method", "message"),
    [(method, UNKNOWN_FIELD) for method in UNARY]
    + [("Prove", field(2, UNKNOWN_FIELD))]
    + [(m, field(1, UNKNOWN_FIELD)) for m in ("Recover", "VerifyCells", "VerifyOpenings")],
)
def test_an_unknown_field_is_refused_at_any_depth(fake, method, message):
    assert_fails(lambda: raw(fake, method)(message), "INVALID_ARGUMENT", "unknown field 15")


@pytest.mark.parametrize(
    "message",
    [b"\x0a\x05abc", b"\x0a", b"\xff" * 11, b"\x08\x01", b"\0", b"\x12" + b"\x80" * 5 + b"\0"],
)
def test_bytes_that_are_no_request_are_refused(fake, message):
    assert_fails(lambda: raw(fake, "Prove")(message), "INVALID_ARGUMENT", "ProveRequest")


def test_a_call_with_no_request_is_refused(fake):
    call = fake.channel().stream_unary("/fk20.v1.KzgService/Prove")
    assert_fails(lambda: call(iter([])), "INVALID_ARGUMENT", "no request")


@pytest.mark.parametrize(
    ("method", "fields", "words"),
    [
        ("Prove", {"basis": 2}, "2 is not a known Basis"),
        ("Prove", {"options": {"outputs": [1, 0]}}, "OUTPUT_UNSPECIFIED"),
        ("Prove", {"options": {"outputs": [5]}}, "5 is not a known Output"),
        ("Prove", {"options": {"priority": -1}}, "-1"),
        (
            "Prove",
            {"options": {"cell_indices": [1, 2, 1]}},
            "cell_indices[2] is 1, which is repeated",
        ),
        ("Prove", {"options": {"cell_indices": [128]}}, "out of range"),
        ("Prove", {"options": {"field_elements_per_cell": 32}}, "--cell_sizes=64,16"),
        ("Prove", {"blobs": [blob(0), b"abc"]}, "blob 1 has 3 bytes, expected 131072"),
        ("Prove", {"blobs": [blob(0)] * 6 + [BAD_BLOB]}, "blob 6: element 0"),
        ("Prove", {"blobs": [blob(0)], "commitments": [b"", b""]}, "1 blobs but 2 commitments"),
        ("Recover", {"options": {"field_elements_per_cell": 7}}, "--cell_sizes"),
        ("Open", {"blobs": [blob(0)]}, "1 blobs but 0 points"),
        ("Open", {"priority": 3}, "3 is not a known Priority"),
        ("VerifyCells", {"field_elements_per_cell": 32}, "--cell_sizes"),
        ("VerifyBlobs", {"blobs": [b""], "commitments": [b""]}, "1 blobs but 0 proofs"),
        ("VerifyCellProofs", {"blobs": [b""], "commitments": [b""]}, "1 blobs but 0 cell_proofs"),
        ("VerifyBlobs", {"blobs": [b""], "proofs": [b""]}, "1 blobs but 0 commitments"),
    ],
)
def test_an_invalid_request_is_explained(fake, method, fields, words):
    request = getattr(pb, f"{method}Request")(**fields)
    assert_fails(lambda: getattr(fake.stub, method)(request), "INVALID_ARGUMENT", words)


def test_work_without_cells_needs_no_particular_cell_size():
    with FaultyServer("--cell_sizes=16") as server:
        request = prove(first=3, outputs=[pb.OUTPUT_COMMITMENT])
        assert server.stub.Prove(request).results[0].commitment == tag(3)
        assert_fails(lambda: server.stub.Prove(prove()), "INVALID_ARGUMENT", "--cell_sizes=16")


def test_the_setup_digest_is_compared_in_any_spelling(fake):
    own = fake.stub.GetInfo(pb.GetInfoRequest()).setup_digest.hex()
    for digest in [own, "0x" + own.upper()]:
        assert fake.stub.Prove(prove(), metadata=[("fk20-setup-digest", digest)]).results
    for digest in [own[:-2], own[::-1], ""]:
        call = fake.stub.Prove.future(prove(), metadata=[("fk20-setup-digest", digest)])
        assert_fails(call.result, "FAILED_PRECONDITION", own)


def test_a_stream_answers_each_blob_once_and_in_order(fake):
    sizes = [1, 37, 5, 100, 2]
    jobs = [pb.StreamRequest(id=i, prove=prove(n, first=1000 * i)) for i, n in enumerate(sizes)]
    responses = list(fake.stub.Stream(iter(jobs)))
    for job, size in enumerate(sizes):
        own = [(r.index, r.result.commitment) for r in responses if r.id == job]
        assert own == [(i, tag(1000 * job + i)) for i in range(size)]


def test_a_bad_blob_gets_an_error_and_a_bad_job_one_job_error(fake):
    jobs = [
        pb.StreamRequest(id=1),
        pb.StreamRequest(id=2, prove={}),
        pb.StreamRequest(id=3, prove=prove(2, cell_indices=[0, 0])),
        pb.StreamRequest(id=4, prove={"blobs": [b""] * 513}),
        pb.StreamRequest(id=2**64 - 1, prove={"blobs": [BAD_BLOB, blob(1), b""]}),
    ]
    responses = list(fake.stub.Stream(iter(jobs)))
    assert [(r.id, r.index, r.WhichOneof("outcome")) for r in responses] == [
        *((job, 0, "job_error") for job in (1, 2, 3, 4)),
        *((2**64 - 1, i, outcome) for i, outcome in enumerate(["error", "result", "error"])),
    ]
    assert {r.job_error.code for r in responses[:4]} == {grpc.StatusCode.INVALID_ARGUMENT.value[0]}
    assert "--max_blobs_per_request" in responses[3].job_error.message


def stream_raw(server, *messages):
    stream = server.channel().stream_stream("/fk20.v1.KzgService/Stream")
    return list(map(pb.StreamResponse.FromString, stream(iter(messages))))


def test_a_job_in_two_pieces_is_merged(fake):
    pieces = [pb.StreamRequest(id=5, prove=prove(first=i)).SerializeToString() for i in (1, 2)]
    responses = stream_raw(fake, b"".join(pieces))
    assert [(r.id, r.result.commitment) for r in responses] == [(5, tag(1)), (5, tag(2))]


@pytest.mark.parametrize(
    "bad", [UNKNOWN_FIELD, b"\x7dfour", b"\x10\x01", field(2, UNKNOWN_FIELD), field(1, b"")]
)
def test_a_jobs_error_has_its_id_wherever_that_stands(fake, bad):
    responses = stream_raw(fake, bad + b"\x08\x07", b"\x08\x09" + bad)
    assert [(r.id, r.job_error.code) for r in responses] == [(7, 3), (9, 3)]


def test_an_empty_stream_ends_cleanly(fake):
    assert list(fake.stub.Stream(iter([]))) == []


@pytest.mark.parametrize("bad", [BAD_BLOB, b"short"], ids=["by the engine", "by the parser"])
def test_a_bad_blob_is_named_in_the_details_too(fake, bad):
    error = fake.stub.Prove.future(pb.ProveRequest(blobs=[blob(0), blob(1), bad])).exception()
    status = status_pb2.Status.FromString(
        dict(error.trailing_metadata())["grpc-status-details-bin"]
    )
    [detail] = status.details
    assert detail.type_url.endswith("/fk20.v1.BadBlob")
    blamed = pb.BadBlob.FromString(detail.value)
    assert (status.code, status.message, blamed.index) == (3, error.details(), 2)
    assert status.message.startswith("blob 2")
    assert status.message.endswith(blamed.cause.removeprefix("it "))
