"""Each limit, at its edge and past it."""

import re
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import grpc
import pytest

from fk20.v1 import kzg_service_pb2 as pb
from tests.service.fake import (
    BULK,
    URGENT,
    FaultyServer,
    OpenStream,
    assert_fails,
    blob,
    prove,
    tag,
)
from tests.service.server import wait_until

CELLS = [pb.OUTPUT_COMMITMENT, pb.OUTPUT_CELLS]
# A client whose window stays small, so that replies it does not read stay in the server.
SMALL_WINDOW = [("grpc.http2.bdp_probe", 0)]


def peak_mib(server):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return (
        int((re.search(r"VmHWM:\s*(\d+)", status) or re.search(r"VmRSS:\s*(\d+)", status))[1]) >> 10
    )


def test_a_full_size_request_needs_no_flag(fake):
    partials = [{"cell_indices": range(128), "cells": blob(0) * 2}] * 512
    # The fake engine recovers only from the first half, but it has seen the request.
    request = pb.RecoverRequest(blobs=partials)
    assert_fails(lambda: fake.stub.Recover(request), "INVALID_ARGUMENT", "wrong length")
    outputs = [*CELLS, pb.OUTPUT_CELL_PROOFS, pb.OUTPUT_BLOB_PROOF]
    results = fake.stub.Prove(prove(512, outputs=outputs, field_elements_per_cell=16)).results
    assert [result.commitment for result in results] == [tag(i) for i in range(512)]
    assert all(result.cells == blob(i) * 2 for i, result in enumerate(results))


def test_a_stock_client_takes_any_number_of_blobs_from_a_stream(fake):
    stock = fake.connect()
    assert len(stock.Prove(prove(15, outputs=CELLS)).results) == 15
    assert_fails(lambda: stock.Prove(prove(16, outputs=CELLS)), "RESOURCE_EXHAUSTED")
    jobs = (pb.StreamRequest(id=i, prove=prove(100, outputs=CELLS)) for i in range(25))
    assert sum(len(response.result.cells) for response in stock.Stream(jobs)) == 2500 * 262144


@pytest.fixture(scope="module")
def small():
    counts = (
        "--max_blobs_per_request=4",
        "--max_cells_per_request=6",
        "--max_openings_per_request=5",
    )
    with FaultyServer(*counts, "--max_queued_blobs=4", "--max_response_bytes=600000") as server:
        yield server


@pytest.mark.parametrize(
    ("method", "lists", "entry", "flag", "limit"),
    [
        ("Prove", ["blobs"], blob(0), "blobs", 4),
        ("Open", ["blobs", "points"], blob(0), "blobs", 4),
        ("VerifyBlobs", ["blobs", "commitments", "proofs"], b"", "blobs", 4),
        ("VerifyCellProofs", ["blobs", "commitments", "cell_proofs"], b"", "blobs", 4),
        ("VerifyCells", ["batches"], {}, "cells", 6),
        ("VerifyCells", ["batches"], {"cell_indices": [0, 0]}, "cells", 3),
        ("VerifyOpenings", ["openings"], {}, "openings", 5),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_entries_are_counted(small, method, lists, entry, flag, limit):
    def call(count):
        request = getattr(pb, f"{method}Request")(**{name: [entry] * count for name in lists})
        [(_, answers)] = getattr(small.stub, method)(request).ListFields()
        return answers

    assert len(call(limit)) == limit
    assert_fails(lambda: call(limit + 1), "INVALID_ARGUMENT", f"--max_{flag}_per_request")


def test_a_message_beyond_any_valid_size_is_refused(small):
    assert_fails(lambda: small.stub.Prove(prove(40)), "RESOURCE_EXHAUSTED", "larger than max")


def test_a_reply_over_the_limit_is_refused_before_the_work(small):
    assert len(small.stub.Prove(prove(2, outputs=CELLS)).results) == 2
    before, request = small.blobs_proved(), prove(3, outputs=CELLS)
    words = "--max_response_bytes=600000", "Stream"
    assert_fails(lambda: small.stub.Prove(request), "INVALID_ARGUMENT", *words)
    assert small.blobs_proved() == before
    assert len(list(small.stub.Stream(iter([pb.StreamRequest(prove=request)])))) == 3


def test_a_stream_waits_for_room_that_its_own_jobs_take(small):
    jobs = (pb.StreamRequest(id=i, prove=prove(4)) for i in range(50))
    assert [r.WhichOneof("outcome") for r in small.stub.Stream(jobs)] == ["result"] * 200


def test_millions_of_empty_entries_take_no_memory():
    entries = b"\x0a\x00" * 4_000_000
    indices = pb.ProveRequest(blobs=[blob(0)], options={"cell_indices": [0] * 4_000_000})
    with FaultyServer() as server:
        before = peak_mib(server)
        for method in ["Prove", "Recover", "Open", "VerifyCells", "VerifyBlobs", "VerifyOpenings"]:
            call = server.channel().unary_unary(f"/fk20.v1.KzgService/{method}")
            assert_fails(call.future(entries).result, "INVALID_ARGUMENT", "_per_request")
            for compression in [grpc.Compression.Gzip, grpc.Compression.Deflate]:
                assert_fails(call.future(entries, compression=compression).result, "UNIMPLEMENTED")
        assert_fails(lambda: server.stub.Prove(indices), "INVALID_ARGUMENT", "cell_indices")
        assert peak_mib(server) - before < 200  # A generated parser takes over 400 for one.


def test_a_full_queue_sheds_bulk_work_first():
    with FaultyServer("--max_blobs_per_request=8", "--max_queued_blobs=8") as server:
        stub = server.stub
        calls = [server.occupy(), server.occupy(URGENT), stub.Prove.future(prove(8, priority=BULK))]
        server.wait_for_queue(8, "bulk")
        refused = "RESOURCE_EXHAUSTED", "--max_queued_blobs=8"
        assert_fails(lambda: stub.Prove(prove(priority=BULK)), *refused)

        calls.append(stub.Prove.future(prove(8)))
        server.wait_for_queue(8)
        assert_fails(lambda: stub.Prove(prove()), *refused)
        [response] = stub.Stream(iter([pb.StreamRequest(prove=prove())]))
        assert response.job_error.code == grpc.StatusCode.RESOURCE_EXHAUSTED.value[0]

        calls.append(stub.Prove.future(prove(8, priority=URGENT)))
        server.wait_for_queue(8, "urgent")
        assert_fails(lambda: stub.Prove(prove(priority=URGENT)), *refused)
        server.resume()
        assert [len(call.result().results) for call in calls] == [1, 1, 8, 8, 8]


def test_memory_is_bounded_and_bulk_work_gets_less_of_it():
    with FaultyServer("--max_buffer_mib=8") as server:
        stub = server.stub
        calls = [server.occupy(), stub.Prove.future(prove(15, outputs=CELLS))]
        server.wait_for_queue(15)  # 5.8 MiB are held.
        refused = "RESOURCE_EXHAUSTED", "--max_buffer_mib=8"
        assert_fails(lambda: stub.Prove(prove(outputs=CELLS, priority=BULK)), *refused)
        assert_fails(lambda: stub.Prove(prove(5, outputs=CELLS)), *refused)
        calls.append(stub.Prove.future(prove(5, outputs=CELLS, priority=URGENT)))
        wait_until(lambda: server.held_batches() == 2)
        assert_fails(lambda: stub.Prove(prove(outputs=CELLS, priority=URGENT)), *refused)
        server.resume()
        assert [len(call.result().results) for call in calls] == [1, 15, 5]
        server.wait_until_idle()


def test_a_request_that_can_never_fit_is_not_told_to_retry():
    with FaultyServer("--max_buffer_mib=8") as server:
        request = prove(17, outputs=CELLS, priority=BULK)
        assert_fails(
            lambda: server.stub.Prove(request), "INVALID_ARGUMENT", "--max_buffer_mib=8", "split it"
        )
        jobs = [pb.StreamRequest(prove=job) for job in (prove(), request, prove())]
        assert sorted(r.job_error.code for r in server.stub.Stream(iter(jobs))) == [0, 0, 3]


def test_calls_in_flight_are_bounded_and_the_last_are_for_urgent_work():
    with FaultyServer("--max_calls=8") as server:
        stub = server.stub
        streams = [OpenStream(stub) for _ in range(6)]
        for priority, others in [(BULK, 6), (pb.PRIORITY_UNSPECIFIED, 7), (URGENT, 8)]:
            server.wait_for("fk20_calls_in_flight", others)
            call = stub.Prove.future(prove(priority=priority))
            assert_fails(call.result, "RESOURCE_EXHAUSTED", "--max_calls=8")
            if others < 8:
                server.wait_for("fk20_calls_in_flight", others)
                assert stub.Prove(prove(priority=URGENT)).results
                server.wait_for("fk20_calls_in_flight", others)
                streams.append(OpenStream(stub))
        assert server.health() == "SERVING"
        for stream in streams:
            stream.close()
            assert list(stream) == []


# Two leave a port no reserve. Eight would give it one, which a Unix socket must not get.
@pytest.mark.parametrize(("listen", "limit"), [("127.0.0.1:0", 2), ("unix:{}/fk20.sock", 8)])
def test_connections_are_bounded(listen, limit):
    def connects(server):
        with server.channel() as channel:
            call = channel.unary_unary("/fk20.v1.KzgService/GetInfo").future(b"")
            return call.code() == grpc.StatusCode.OK

    with (
        tempfile.TemporaryDirectory(dir="/tmp") as folder,  # A socket's path must be short.
        FaultyServer(f"--listen={listen.format(folder)}", f"--max_connections={limit}") as server,
    ):
        channels = [server.channel() for _ in range(limit)]
        for channel in channels:
            assert channel.unary_unary("/fk20.v1.KzgService/GetInfo")(b"")
        assert not connects(server)
        channels[0].close()
        wait_until(lambda: connects(server))


def test_a_caller_that_stops_reading_holds_up_nobody_and_little_memory():
    with FaultyServer("--max_buffer_mib=64") as server:
        stream = OpenStream(server.connect(options=SMALL_WINDOW))
        for job in range(100):
            stream.send(job, prove(4, outputs=CELLS))
        wait_until(lambda: server.metrics()["fk20_buffer_bytes"] > 4 << 20)
        for _ in range(20):
            assert len(server.stub.Prove(prove(4)).results) == 4
        assert server.metrics()["fk20_buffer_bytes"] < 8 << 20
        assert server.blobs_proved() < 80 + 40
        stream.close()
        assert sum(response.HasField("result") for response in stream) == 400


def test_a_stalled_caller_is_cancelled_but_an_idle_stream_is_not():
    with FaultyServer("--stall_timeout=1s") as server:
        idle, deaf = (OpenStream(server.connect(options=SMALL_WINDOW)) for _ in range(2))
        deaf.send(1, prove(50, outputs=CELLS))
        as_stream = server.channel().stream_stream("/fk20.v1.KzgService/Prove")
        mute = OpenStream(SimpleNamespace(Stream=as_stream))
        assert_fails(lambda: list(mute), "CANCELLED")
        server.wait_for('fk20_calls_total{code="CANCELLED",method="Stream"}', 1)
        server.wait_for("fk20_buffer_bytes", 0)
        idle.send(1, prove())
        idle.close()
        assert len(list(idle)) == 1


def test_a_slow_reader_cannot_keep_most_of_the_memory_past_the_stall_timeout():
    with FaultyServer("--stall_timeout=2s", "--max_buffer_mib=128") as server:
        slow = OpenStream(server.connect(options=SMALL_WINDOW))
        slow.send(1, prove(250, outputs=CELLS))
        assert_fails(lambda: [time.sleep(0.2) for _ in slow], "CANCELLED")
        server.wait_until_idle()
