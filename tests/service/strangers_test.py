"""What a connection without a token can make the server hold, on each port."""

import collections
import contextlib
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from fk20.v1.kzg_service_pb2_grpc import KzgServiceStub
from tests.service.fake import FAKE_FK20D, FaultyServer, OpenStream, assert_fails, prove
from tests.service.hostile import CHECK, REFLECT, WATCH
from tests.service.raw_call import RawCall
from tests.service.server import PATIENCE, wait_until

TOKEN = [("authorization", "Bearer sesame")]
SERVING = b"\x08\x01"
every_port = pytest.mark.parametrize("port", ["address", "health_address"])


@pytest.fixture
def flags(tmp_path):
    (tmp_path / "tokens").write_text("sesame name=poster\n")
    return f"--token_file={tmp_path}/tokens", "--health_listen=127.0.0.1:0"


@pytest.fixture
def server(flags):
    with FaultyServer(*flags) as started:
        yield started


@every_port
@pytest.mark.parametrize("path", [CHECK, WATCH, REFLECT, "/no.Such/Method"])
def test_unfinished_uploads_are_ended_and_cost_no_memory(server, port, path):
    resting, request = server.resident_mib(), bytes(128 << 20)
    calls = [RawCall(getattr(server, port), path) for _ in range(38)]
    with ThreadPoolExecutor(len(calls)) as pool:
        sending = [pool.submit(call.send, request, short_by=1) for call in calls]
        peak = resting
        while not all(each.done() for each in sending):
            peak = max(peak, server.resident_mib())
            assert server.stub.Prove(prove(), metadata=TOKEN).results
    wait_until(lambda: all(call.has_ended() for call in calls))
    assert peak - resting < 64
    assert "memory is short" not in server.log()


def test_a_request_that_is_not_tiny_is_told_so(server):
    def check(size):
        return server.channel().unary_unary(CHECK).future(bytes(size))

    assert_fails(check(1025).result, "RESOURCE_EXHAUSTED", "1024 bytes")
    # One that is still arriving is cancelled if its refusal is slow to leave.
    calls = (check(1 << 20) for _ in range(10))
    told = next(call for call in calls if call.code() != grpc.StatusCode.CANCELLED)
    assert_fails(told.result, "RESOURCE_EXHAUSTED", "1024 bytes")


def test_on_a_connection_that_it_shares_only_the_strangers_call_is_ended(server):
    channel = server.channel()
    watch = channel.unary_stream(WATCH)(b"")
    assert next(watch) == SERVING
    stream = OpenStream(KzgServiceStub(channel), metadata=TOKEN)
    stream.send(1, prove())
    assert next(stream).HasField("result")
    for _ in range(3):
        # It is cancelled if its refusal is slow to leave.
        ending = channel.unary_unary(CHECK).future(bytes(120 << 20)).code()
        assert ending in (grpc.StatusCode.RESOURCE_EXHAUSTED, grpc.StatusCode.CANCELLED)
    stream.send(2, prove(256))
    stream.close()
    assert len(list(stream)) == 256
    assert watch.is_active()


@every_port
def test_watches_are_bounded_and_a_new_client_still_gets_its_own(server, port):
    def first_word(watch):
        try:
            return next(watch)
        except grpc.RpcError as error:
            return error.code()

    resting, address = server.resident_mib(), getattr(server, port)
    watches, outcomes = [], collections.Counter()
    for _ in range(6):
        watch = server.channel(address=address).unary_stream(WATCH)
        watches += [watch(b"") for _ in range(1200)]
        outcomes.update(map(first_word, watches[-1200:]))
    assert set(outcomes) == {SERVING, grpc.StatusCode.RESOURCE_EXHAUSTED}
    assert 1024 <= outcomes[SERVING] <= 1280 + 6 * 2
    assert server.resident_mib() - resting < 128
    assert next(server.channel(address=address).unary_stream(WATCH)(b"")) == SERVING


def test_a_call_that_never_sends_its_request_is_cancelled(flags):
    with FaultyServer(*flags, "--stall_timeout=1s") as server:
        watch = server.channel().unary_stream(WATCH)(b"")
        mute = server.channel().stream_stream(REFLECT)(iter(threading.Event().wait, True))
        assert_fails(lambda: list(mute), "CANCELLED")
        assert (next(watch), watch.is_active()) == (SERVING, True)


def test_connections_fit_the_limit_of_descriptors(flags, tmp_path):
    limited = tmp_path / "limited"
    limited.write_text(f'#!/bin/sh\nulimit -n 256 && exec {FAKE_FK20D} "$@"\n')
    limited.chmod(0o755)
    with FaultyServer(*flags, binary=limited) as server, contextlib.ExitStack() as stack:
        assert "--max_connections is 96 and not 1024, to fit the limit of 256" in server.log()
        assert server.stub.Prove(prove(), metadata=TOKEN).results
        for address, count in [
            (server.address, 300),
            (server.health_address, 300),
            (server.metrics_address, 60),
        ]:
            host, port = address.split(":")
            for _ in range(count):
                stack.enter_context(socket.create_connection((host, int(port))))
        for stub in server.stub, server.connect():
            assert stub.Prove(prove(), metadata=TOKEN, timeout=PATIENCE).results
        assert server.health(address=server.health_address) == "SERVING"
        assert "Too many open files" not in server.log()
