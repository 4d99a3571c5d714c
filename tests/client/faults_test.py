"""fk20, and so the library, against servers that die, stall, refuse and lie."""

import json

import grpc
import pytest

from fk20.v1 import kzg_service_pb2 as pb
from tests.client.cli import (
    BAD_INPUT,
    FALSE_PROOF,
    OTHER_FAILURE,
    OUTAGE,
    blobs_of,
    error_of,
    finish,
    from_hex,
    run,
    start,
    to_hex,
)
from tests.client.scripted import fake_result, scripted
from tests.service.fake import FAULTY_FK20D, FaultyServer, blob, tag
from tests.service.oracle import sample
from tests.service.server import wait_until


def assert_proved(output, truths):
    for result, truth in zip(json.loads(output)["blobs"], truths, strict=True):
        assert from_hex(result["commitment"]) == truth.commitment
        assert from_hex(*result["cell_proofs"]) == b"".join(truth.proofs)


@pytest.mark.parametrize("rpc_limit", [512, 1], ids=["unary", "stream"])
def test_the_fallback_answers_when_the_server_is_killed_during_a_call(rpc_limit, tmp_path):
    truths = [sample(1), sample(2)]
    (tmp_path / "blobs").write_bytes(b"".join(truth.blob for truth in truths))
    with FaultyServer(f"--max_blobs_per_request={rpc_limit}") as server:
        server.inject("pause")
        arguments = "prove", f"--server={server.address}", "--json", tmp_path / "blobs"
        guarded, bare = start(*arguments, "--fallback"), start(*arguments, "--attempts=5")
        server.wait_for("fk20_calls_in_flight", 2)
        server.kill()
    output, errors = finish(guarded)
    assert_proved(output, truths)
    assert f"fell back to this CPU: {server.address}: UNAVAILABLE" in errors
    assert finish(bare, code=OUTAGE)[0] == b""


def test_the_fallback_answers_when_the_server_is_slow():
    with FaultyServer() as server:
        server.inject("pause")
        flags = f"--server={server.address}", "--timeout=300ms", "--fallback", "--json"
        output, errors = finish(start("prove", *flags, "-"), sample(1).blob)
    assert_proved(output, [sample(1)])
    assert "DEADLINE_EXCEEDED" in errors


def test_a_refused_input_is_not_retried_and_gets_no_fallback():
    calls = []

    def refuse(request, context):
        calls.append(dict(context.invocation_metadata()))
        context.abort(grpc.StatusCode.INVALID_ARGUMENT, "blob 1: not today")

    with scripted(Prove=refuse) as server:
        error = error_of(BAD_INPUT, "prove", server, "--fallback", "-", stdin=blob(0) + blob(1))
    assert error == "fk20: standard input: blob 1: not today\n"
    assert [call["fk20-setup-digest"][:8] for call in calls] == ["bfe6bde3"]


def test_a_request_over_grpcs_own_retry_buffer_is_retried():
    refusals = [grpc.StatusCode.RESOURCE_EXHAUSTED, grpc.StatusCode.UNAVAILABLE] * 2

    def prove(request, context):
        if refusals:
            context.abort(refusals.pop(), "later")
        return pb.ProveResponse(results=map(fake_result, request.blobs))

    with scripted(Prove=prove) as server:
        assert len(blobs_of("prove", server, "--compute=commitment", "-", stdin=blob(1) * 4)) == 4


def test_a_broken_stream_resubmits_only_what_was_unanswered():
    streams = []

    def answer_three_then_break(requests, context):
        work = [(job.id, *item) for job in requests for item in enumerate(job.prove.blobs)]
        streams.append([int.from_bytes(data[:48]) for _, _, data in work])
        for job, index, data in work[-3:]:
            yield pb.StreamResponse(id=job, index=index, result=fake_result(data))
        context.abort(grpc.StatusCode.UNAVAILABLE, "gone")

    with scripted(Stream=answer_three_then_break) as server:
        blobs = b"".join(map(blob, range(8)))
        results = blobs_of("prove", server, "--compute=commitment", "-", stdin=blobs)
    assert [result["commitment"] for result in results] == [to_hex(tag(i)) for i in range(8)]
    assert streams == [list(range(8)), list(range(5)), list(range(2))]


@pytest.mark.parametrize(
    ("verify", "code"),
    [
        (lambda *_: pb.VerifyBlobsResponse(), OUTAGE),
        (lambda *_: pb.VerifyBlobsResponse(verdicts=[{}]), OUTAGE),
        (lambda _, context: context.abort(grpc.StatusCode.ABORTED, "no"), OTHER_FAILURE),
        (lambda *_: pb.VerifyBlobsResponse(verdicts=[{"kind": "KIND_INVALID"}]), FALSE_PROOF),
    ],
)
def test_only_a_verdict_makes_a_proof_false(verify, code):
    claim = json.dumps({"blob": to_hex(blob(1)), "proof": to_hex(tag(1))}).encode()

    def prove(request, context):
        return pb.ProveResponse(results=map(fake_result, request.blobs))

    with scripted(Prove=prove, VerifyBlobs=verify) as server:
        assert error_of(code, "verify", server, "-", stdin=claim)


def test_cell_proofs_are_verified_by_a_server_that_lacks_the_method_for_it():
    claim = {
        "blob": to_hex(blob(1)),
        "commitment": to_hex(tag(1)),
        "proofs": [to_hex(tag(2))] * 128,
    }
    batches = []

    def extend(request, context):
        return pb.ProveResponse(results=[{"cells": blob(8) + blob(9)}])

    def verify(request, context):
        batches.extend(request.batches)
        return pb.VerifyCellsResponse(verdicts=[{"kind": "KIND_VALID"}])

    with scripted(Prove=extend, VerifyCells=verify) as server:
        assert b"all valid" in run("verify", server, "-", stdin=json.dumps(claim).encode())
    [batch] = batches
    assert (batch.cells, batch.proofs) == (blob(1) + blob(9), tag(2) * 128)


def test_wrong_proofs_are_caught_by_verify_and_by_bench():
    with FaultyServer(binary=FAULTY_FK20D) as server:
        remote = f"--server={server.address}"
        assert b"(verified here)" in run("prove", remote, "--verify", "-", stdin=sample(1).blob)
        server.inject("cell-proof")
        process = start("prove", remote, "--verify", "--fallback", "--json", "-")
        output, errors = finish(process, sample(1).blob)
        assert_proved(output, [sample(1)])
        assert "DATA_LOSS" in errors
        for method in ("prove", "recover", "verify"):
            flags = f"--method={method}", "--blobs=1", "--duration=50ms", "--warmup=0"
            assert b"WRONG" in finish(start("bench", remote, *flags), code=FALSE_PROOF)[0]


def test_bench_keeps_a_fixed_rate_and_counts_what_the_server_counts():
    with FaultyServer() as server:
        flags = "--rate=200", "--batch=2", "--concurrency=4", "--duration=500ms", "--warmup=0"
        report = json.loads(
            run("bench", f"--server={server.address}", *flags, "--check=0", "--json")
        )
        assert report["calls"] + report["unsent_calls"] == 50
        assert report["blobs"] == 2 * report["calls"] == server.blobs_proved()
    assert (report["connections"], report["failed_calls"]) == (4, 0)
    assert 0 < report["latency_ms"]["p50"] <= report["latency_ms"]["p99"]


def test_bench_reports_lost_calls():
    with FaultyServer() as server:
        process = start(
            "bench", f"--server={server.address}", "--duration=2s", "--check=0", "--json"
        )
        wait_until(server.blobs_proved)
        server.kill()
    assert json.loads(finish(process, code=OUTAGE)[0])["failures"]["UNAVAILABLE"] > 0
