"""No caller can lock another out, or push the server past its bound."""

import contextlib
import select
import socket
import time

import pytest

from fk20.v1 import kzg_service_pb2 as pb
from tests.service.bystander import TOKENS, endure
from tests.service.fake import FAULTY_FK20D, FaultyServer, prove
from tests.service.hostile import FALSE_CLAIM, MISDEEDS, misbehaving
from tests.service.server import wait_until

# The defaults, divided by SCALE.
SCALE = 8
LIMITS = ["--max_blobs_per_request=64", "--max_cells_per_request=4096", "--max_queued_blobs=256"]
LIMITS += ["--max_buffer_mib=256"]
BOUND_MIB = 2 * 256 + 4 * 18


@pytest.mark.parametrize("misdeed", MISDEEDS)
@pytest.mark.parametrize("known_by", ["token", "connection"])
def test_a_polite_callers_calls_all_succeed(tmp_path, misdeed, known_by):
    (tmp_path / "tokens").write_text(TOKENS)
    flags = [f"--token_file={tmp_path}/tokens"] * (known_by == "token")
    flags += ["--max_calls=128"] * (misdeed == "idle_streams")
    flags += ["--max_connections=128"] * (misdeed == "idle_connections")
    with FaultyServer(*LIMITS, *flags) as server:
        resting = server.resident_mib()
        outcome = endure(server, misdeed, 2, 60, SCALE)
        assert server.health() == "SERVING"
        assert "memory is short" in server.log() or "unfinished" not in misdeed
    for report in outcome.reports.values():
        assert (report["failed_calls"], report["calls"] > 0) == (0, True), report
    assert outcome.peak_mib - resting <= BOUND_MIB


def test_a_queue_that_one_caller_has_filled_has_room_for_another():
    with FaultyServer(*LIMITS) as server:
        first = server.occupy()
        with misbehaving(server.address, "", SCALE, "streams_of_small_jobs"):
            wait_until(lambda: server.metrics()['fk20_queued_blobs{priority="normal"}'] >= 256)
            call = server.connect().Prove.future(prove(6))
            wait_until(lambda: call.done() or server.metrics()["fk20_calls_in_flight"] == 7)
            server.resume()
            assert [len(future.result().results) for future in (first, call)] == [1, 6]


def test_a_connection_past_the_limit_costs_whoever_holds_most_the_quietest_of_theirs():
    with FaultyServer("--max_connections=16") as server, contextlib.ExitStack() as stack:
        host, port = server.address.rsplit(":", 1)

        def connect(source):
            time.sleep(0.02)  # So that they are accepted in this order.
            made = socket.create_connection((host, int(port)), source_address=(source, 0))
            return stack.enter_context(made)

        sockets = [connect(f"127.0.0.{n}") for n in [2, *[3] * 15, 4]]
        hangups = select.poll()
        for each in sockets:
            hangups.register(each, select.POLLRDHUP)
        wait_until(lambda: "it is from ipv4:127.0.0.3" in server.log() and hangups.poll(0))
        assert [descriptor for descriptor, _ in hangups.poll(0)] == [sockets[1].fileno()]


def test_false_claims_come_in_batches_too_small_to_look_like_a_hang():
    with FaultyServer(binary=FAULTY_FK20D) as server:
        request = pb.VerifyCellsRequest(batches=[FALSE_CLAIM] * 600)
        kinds = [verdict.kind for verdict in server.stub.VerifyCells(request).verdicts]
        metrics = server.metrics()
    assert kinds == [pb.Verdict.KIND_INVALID] * 600
    assert metrics['fk20_batch_size_bucket{step="verify_cells",le="256"}'] == 3
