"""The C++ library, through fk20, while replicas restart, freeze and drain."""

import json
import signal
import time

import pytest

from fk20.v1 import kzg_service_pb2 as pb
from tests.client.cli import OUTAGE, error_of, finish, start, to_hex
from tests.client.replica_cases import *  # noqa: F403
from tests.client.replica_cases import TIMEOUT
from tests.client.scripted import fake_result, scripted
from tests.service.fake import FaultyServer, blob, tag


@pytest.fixture
def start_load():
    flags = "--duration=1h", "--warmup=0", "--check=0", "--concurrency=4", "--connections=1"
    flags += "--rate=400", f"--timeout={TIMEOUT}s", "--json"
    return lambda target: start("bench", f"--server={target}", *flags)


def test_a_job_outlasts_a_restart_unless_its_attempts_are_bounded(tmp_path):
    (tmp_path / "blob").write_bytes(blob(7))
    with FaultyServer() as old:
        old.inject("pause")
        job = "prove", f"--server={old.address}", "--timeout=2m", tmp_path / "blob"
        patient, bounded = start(*job), start(*job, "--attempts=3")
        old.wait_for("fk20_calls_in_flight", 2)
        old.kill()
    assert "UNAVAILABLE" in finish(bounded, code=OUTAGE)[1]
    time.sleep(2)
    with FaultyServer(f"--listen={old.address}"):
        assert to_hex(tag(7)).encode() in finish(patient)[0]


def test_a_wrong_address_does_not_wait_for_the_timeout(nowhere):
    assert "UNAVAILABLE" in error_of(OUTAGE, "prove", nowhere, "--timeout=1h", "-", stdin=blob(1))


def test_a_frozen_server_is_found_out_by_a_ping_and_not_by_the_timeout(tmp_path):
    (tmp_path / "blob").write_bytes(blob(7))
    with FaultyServer() as server:
        server.inject("pause")
        job = start(
            "prove", f"--server={server.address}", "--timeout=1h", "--attempts=1", tmp_path / "blob"
        )
        server.wait_for("fk20_calls_in_flight", 1)
        server.process.send_signal(signal.SIGSTOP)
        assert "ping" in finish(job, code=OUTAGE)[1].lower()
        server.kill()


def test_a_slow_call_keeps_to_the_ping_limit_of_release_0_1_0():
    calls = []

    def slow(request, context):
        calls.append(context.peer())
        time.sleep(4)  # Three pings that come too soon would end the connection.
        return pb.ProveResponse(results=map(fake_result, request.blobs))

    limit = [("grpc.http2.min_ping_interval_without_data_ms", 5000)]
    with scripted(limit, Prove=slow) as server:
        process = start("prove", server, "--compute=commitment", "--json", "-")
        assert json.loads(finish(process, blob(1))[0])["blobs"]
    assert len(calls) == 1
