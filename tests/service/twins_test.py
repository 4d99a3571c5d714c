"""Two real engines on one queue, and on one card if the engine is CUDA."""

import pytest

from fk20.v1 import kzg_service_pb2 as pb
from tests.service.fake import FAULTY_FK20D, FaultyServer, assert_fails
from tests.service.oracle import sample
from tests.service.server import wait_until

QUEUED = 'fk20_queued_blobs{priority="normal"}'
REQUEST = pb.ProveRequest(blobs=[sample(0).blob])


@pytest.fixture
def twins(monkeypatch):
    monkeypatch.setenv("FK20_TEST_TWINS", "1")
    with FaultyServer("--self_check=all", binary=FAULTY_FK20D) as server:
        yield server


def fill_every_lane(server):
    """Pauses both engines, and makes calls until one has to wait in the queue."""
    server.inject("pause")
    calls, before = [], server.held_batches()
    while server.held_batches() - before == len(calls):
        calls.append(server.stub.Prove.future(REQUEST))
        wait_until(lambda: server.metrics()["fk20_calls_in_flight"] == len(calls))
        wait_until(lambda: server.held_batches() - before + server.metrics()[QUEUED] == len(calls))
    return calls


def test_either_works_while_the_other_is_held_up(twins):
    calls = []
    for paused in 0, 1:
        calls += (some := fill_every_lane(twins))
        twins.inject(f"pause {paused}")
        twins.wait_for("fk20_calls_in_flight", len(some) // 2)
        calls.append(twins.stub.Prove.future(REQUEST))
        assert calls[-1].result().results
        twins.resume()
        twins.wait_until_idle()
    results = [result for call in calls for result in call.result().results]
    assert {result.cell_proofs for result in results} == {b"".join(sample(0).proofs)}
    metrics = twins.metrics()
    assert twins.blobs_proved() == len(results)
    memory = {series: n for series, n in metrics.items() if "device_memory" in series}
    assert [series.split('"')[1] for series in sorted(memory)] == ["0", "1"]
    assert min(memory.values()) > 0


def test_a_wrong_proof_from_one_ends_the_server_before_it_leaves(twins):
    calls = fill_every_lane(twins)
    twins.inject("cell-proof 1")
    assert twins.wait() == 1
    failed = [call for call in calls if call.exception()]
    assert_fails(failed[0].result, "UNAVAILABLE")
    for call in set(calls) - set(failed):
        assert call.result().results[0].cell_proofs == b"".join(sample(0).proofs)
