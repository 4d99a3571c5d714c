"""Batching, priorities and cancellation, as callers see them."""

import random
from concurrent.futures import ThreadPoolExecutor

import grpc

from fk20.v1 import kzg_service_pb2 as pb
from tests.service.fake import (
    BAD_BLOB,
    BULK,
    NORMAL,
    URGENT,
    FaultyServer,
    OpenStream,
    assert_fails,
    prove,
    tag,
)
from tests.service.server import wait_until

BATCHES = 'fk20_batch_size_count{step="prove"}'


def test_a_lone_blob_starts_at_once_and_concurrent_calls_share_a_batch():
    with FaultyServer() as server:
        first = server.occupy()
        calls = [server.stub.Prove.future(prove(first=i)) for i in range(3)]
        bad = server.stub.Prove.future(pb.ProveRequest(blobs=[BAD_BLOB]))
        server.wait_for_queue(4)
        server.resume()
        assert first.result().results
        assert [call.result().results[0].commitment for call in calls] == [tag(i) for i in range(3)]
        assert_fails(bad.result, "INVALID_ARGUMENT", "blob 0")
        assert server.metrics()[BATCHES] == 2


def test_urgent_work_passes_a_full_engine_even_within_one_stream():
    with FaultyServer() as server:
        first = server.occupy(fault="pause-normal")
        stream = OpenStream(server.stub)
        stream.send(1, prove(20, priority=BULK))
        stream.send(2, prove(priority=URGENT))
        stream.close()
        assert next(stream).id == 2
        assert server.stub.Prove(prove(priority=URGENT)).results
        assert not first.done()
        server.resume()
        assert [(r.id, r.index) for r in stream] == [(1, i) for i in range(20)]


def test_each_device_takes_from_the_one_queue():
    with FaultyServer("--devices=0,1,2") as server:
        assert len(server.stub.GetInfo(pb.GetInfoRequest()).devices) == 3
        server.inject("pause")
        call = server.stub.Prove.future(prove(14))
        wait_until(lambda: server.held_batches() == 3)
        server.wait_for_queue(2)
        server.resume()
        assert [result.commitment for result in call.result().results] == [
            tag(i) for i in range(14)
        ]


def test_work_whose_caller_has_gone_never_reaches_the_engine():
    with FaultyServer() as server:
        server.inject("pause")
        cancelled = server.stub.Prove.future(prove(10))
        server.wait_for_queue(6)  # Its first batch has started.
        stream = OpenStream(server.stub)
        stream.send(1, prove(10))
        channel = server.channel()
        vanished = channel.unary_unary("/fk20.v1.KzgService/Prove").future(
            prove(10).SerializeToString()
        )
        server.wait_for_queue(26)
        assert_fails(lambda: server.stub.Prove(prove(10), timeout=0.5), "DEADLINE_EXCEEDED")
        cancelled.cancel()
        stream.call.cancel()
        channel.close()
        assert vanished.code() == grpc.StatusCode.CANCELLED
        server.wait_for("fk20_calls_in_flight", 0)
        server.wait_for_queue(0)
        server.resume()
        server.wait_until_idle()
        assert server.blobs_proved() == 4


def test_every_call_gets_exactly_one_answer_under_overload():
    """Each caller sees one outcome, never another's, and the server counts one end per call."""

    def one_call(seed):
        generator = random.Random(seed)
        count, priority = generator.randint(1, 12), generator.choice([URGENT, NORMAL, BULK])
        request = prove(count, first=100 * seed, priority=priority)
        expected = [tag(100 * seed + i) for i in range(count)]
        if generator.random() < 0.3:
            responses = list(stubs[seed % 4].Stream(iter([pb.StreamRequest(prove=request)])))
            if responses[0].HasField("job_error"):
                assert len(responses) == 1
                return "RESOURCE_EXHAUSTED"
            assert [response.result.commitment for response in responses] == expected
            return "OK"
        if generator.random() < 0.2:
            request.blobs[-1] = BAD_BLOB
        call = stubs[seed % 4].Prove.future(request)
        if call.code() == grpc.StatusCode.OK:
            assert [result.commitment for result in call.result().results] == expected
        return call.code().name

    def abandon(seed):
        call = stubs[seed % 4].Open.future(pb.OpenRequest(blobs=prove(8).blobs, points=[b""] * 8))
        return call.cancel()

    with FaultyServer("--max_blobs_per_request=12", "--max_queued_blobs=12") as server:
        stubs = [server.connect() for _ in range(4)]
        server.inject("pause")
        with ThreadPoolExecutor(32) as pool, ThreadPoolExecutor(2) as quitters:
            outcomes = pool.map(one_call, range(400))
            quitters.map(abandon, range(100))
            wait_until(lambda: any("RESOURCE_EXHAUSTED" in series for series in server.metrics()))
            server.resume()
            assert set(outcomes) == {"OK", "INVALID_ARGUMENT", "RESOURCE_EXHAUSTED"}
        server.wait_until_idle()
        metrics = server.metrics()
        assert (
            sum(metrics[f'fk20_call_seconds_count{{method="{m}"}}'] for m in ("Prove", "Stream"))
            == 400
        )
