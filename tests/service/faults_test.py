"""Broken, hung and lying engines, and shutting down."""

import signal

import pytest
from grpc_standard import health_pb2, health_pb2_grpc

from fk20.v1 import kzg_service_pb2 as pb
from tests.service.fake import FaultyServer, OpenStream, assert_fails, blob, prove, tag
from tests.service.server import wait_until

SERVING = health_pb2.HealthCheckResponse.SERVING
NOT_SERVING = health_pb2.HealthCheckResponse.NOT_SERVING
TRUE_OPENING = pb.VerifyOpeningsRequest(openings=[{"commitment": tag(1), "proof": tag(1)}])


def watch_health(server, address=None):
    stub = health_pb2_grpc.HealthStub(server.channel(address=address))
    statuses = stub.Watch(health_pb2.HealthCheckRequest(service="fk20.v1.KzgService"))
    assert next(statuses).status == SERVING
    return statuses


@pytest.mark.parametrize(("fault", "words"), [("error", "injected fault"), ("pause", "has hung")])
def test_a_fault_fails_every_call_as_unavailable_and_ends_the_process(fault, words):
    timeout = "--engine_timeout=3s" if fault == "pause" else "--engine_timeout=0"
    with FaultyServer(timeout, "--health_listen=127.0.0.1:0") as server:
        watches = [watch_health(server), watch_health(server, server.health_address)]
        idle, busy = OpenStream(server.stub), OpenStream(server.stub)
        running = server.occupy()
        verification = server.stub.VerifyOpenings.future(TRUE_OPENING)
        busy.send(1, prove(3))
        server.wait_for_queue(3 + 1 / 128)
        server.inject(fault)

        for outcome in [running.result, verification.result, lambda: list(busy)]:
            assert_fails(outcome, "UNAVAILABLE", words)
        assert_fails(lambda: list(idle), "UNAVAILABLE")
        assert [next(watch).status for watch in watches] == [NOT_SERVING] * 2
        assert server.wait() == 1
        assert words in server.log()
        # A service that is down gives an error too, and never a verdict.
        assert_fails(lambda: server.stub.VerifyOpenings(TRUE_OPENING), "UNAVAILABLE")


@pytest.mark.parametrize("fault", ["cell-proof", "blob-proof", "cells", "opening"])
def test_checking_all_lets_no_wrong_output_leave(fault):
    def call():
        if fault == "opening":
            return server.stub.Open(pb.OpenRequest(blobs=[blob(1)] * 3, points=[b"z"] * 3))
        return server.stub.Prove(prove(3, outputs=[pb.OUTPUT_CELL_PROOFS, pb.OUTPUT_BLOB_PROOF]))

    with FaultyServer("--self_check=all") as server:
        call()
        assert server.metrics()['fk20_self_checks_total{result="passed"}'] == 3
        server.inject(fault)
        assert_fails(call, "UNAVAILABLE", "self-check")
        assert server.wait() == 1


def test_sampling_is_rare_goes_on_and_leaks_no_extra_output():
    def checks_after_a_call():
        [result] = server.stub.Prove(prove(outputs=[pb.OUTPUT_CELL_PROOFS])).results
        assert [field.name for field, _ in result.ListFields()] == ["cell_proofs"]
        return server.metrics()['fk20_self_checks_total{result="passed"}']

    with FaultyServer("--self_check=sample") as server:
        wait_until(lambda: checks_after_a_call() >= 2)
        assert server.blobs_proved() > 2
        server.inject("cell-proof")
        wait_until(lambda: server.stub.Prove.future(prove()).exception())
        assert server.wait() == 1
        assert "false cell proof" in server.log()


def test_with_the_check_off_a_wrong_proof_goes_unnoticed():
    with FaultyServer("--self_check=off") as server:
        server.inject("cell-proof")
        assert server.stub.Prove(prove()).results[0].cell_proofs != tag(0) * 128


def test_sigterm_finishes_accepted_work_and_refuses_the_rest():
    with FaultyServer("--health_listen=127.0.0.1:0") as server:
        idle, busy, closed = (OpenStream(server.stub) for _ in range(3))
        calls = [server.occupy(), server.stub.Prove.future(prove(9))]
        busy.send(1, prove(5))
        closed.send(1, prove(2))
        closed.close()
        server.wait_for_queue(16)
        watch = watch_health(server)

        server.process.send_signal(signal.SIGTERM)
        assert_fails(lambda: list(idle), "UNAVAILABLE", "shutting down")
        assert next(watch).status == NOT_SERVING
        watch.cancel()
        assert server.health(address=server.health_address) == "NOT_SERVING"
        assert server.metrics()["fk20_serving"] == 0
        assert_fails(lambda: server.stub.Prove(prove()), "UNAVAILABLE")

        server.resume()
        assert [len(call.result().results) for call in calls] == [1, 9]
        assert len(list(closed)) == 2
        assert [next(busy).index for _ in range(5)] == list(range(5))
        assert_fails(lambda: next(busy), "UNAVAILABLE", "shutting down")
        assert server.wait() == 0


def test_a_drain_gives_up_after_its_timeout():
    with FaultyServer("--drain_timeout=200ms") as server:
        stuck = server.occupy()
        assert server.stop() == 0
        assert_fails(stuck.result, "UNAVAILABLE", "shutting down")
