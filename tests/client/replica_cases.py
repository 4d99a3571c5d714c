"""Replicas come and go under a steady load, and no call may fail.

A test module imports these cases and gives them a fixture, `start_load`. It takes a target, and
starts a process that proves until SIGINT and then prints {"calls": N, "failed_calls": N}.
Each of its calls has a timeout of TIMEOUT seconds.
"""

import contextlib
import json
import signal
import subprocess
import time
from collections.abc import Callable, Iterator

from fk20.v1 import kzg_service_pb2 as pb
from tests.client.network import ConnectionBalancer, NameServer, split
from tests.service.fake import FaultyServer, OpenStream, prove
from tests.service.server import PATIENCE, wait_until

# Longer than a frozen replica may go unnoticed, and far shorter than gRPC's 30 s between lookups.
TIMEOUT = 8

StartLoad = Callable[[str], subprocess.Popen[bytes]]


@contextlib.contextmanager
def losing_nothing(start_load: StartLoad, target: str) -> Iterator[None]:
    with start_load(target) as load:
        try:
            yield
            load.send_signal(signal.SIGINT)
            report = json.loads(load.communicate(timeout=PATIENCE)[0])
        finally:
            load.kill()
    assert report["calls"] > 0
    assert report["failed_calls"] == 0, report


def wait_for_work(replica: FaultyServer, blobs: int = 20) -> None:
    before = replica.blobs_proved()
    wait_until(lambda: replica.blobs_proved() >= before + blobs)


def test_replicas_behind_a_name_are_replaced_in_turn(start_load: StartLoad) -> None:
    with contextlib.ExitStack() as stack:
        first = stack.enter_context(FaultyServer("--listen=127.0.0.2:0"))
        port = split(first.address)[1]

        def start(host: str) -> FaultyServer:
            return stack.enter_context(FaultyServer(f"--listen={host}:{port}"))

        names = NameServer("127.0.0.2", "127.0.0.3")
        old = [first, start("127.0.0.3")]
        with losing_nothing(start_load, names.target(port)):
            for replica in old:
                wait_for_work(replica)
            new = []
            for replica, successor in zip(old, ["127.0.0.4", "127.0.0.5"], strict=True):
                names.hosts.remove(split(replica.address)[0])
                assert replica.stop() == 0
                new.append(start(successor))
                names.hosts.append(successor)
            wait_for_work(new[0])


def test_a_frozen_replica_is_dropped_and_taken_back(start_load: StartLoad) -> None:
    with (
        FaultyServer() as frozen,
        FaultyServer() as healthy,
        losing_nothing(start_load, f"ipv4:{frozen.address},{healthy.address}"),
    ):
        wait_for_work(frozen)
        frozen.process.send_signal(signal.SIGSTOP)
        try:
            wait_for_work(healthy, 200)  # Every caller would be stuck long before that.
        finally:
            frozen.process.send_signal(signal.SIGCONT)
        wait_for_work(frozen)


def test_a_drain_that_a_slow_reader_keeps_open_sends_callers_on(start_load: StartLoad) -> None:
    with (
        FaultyServer("--drain_timeout=2m") as leaving,
        FaultyServer() as staying,
        ConnectionBalancer(leaving.address, staying.address) as balancer,
        losing_nothing(start_load, balancer.address),
    ):
        wait_for_work(leaving)
        unread = OpenStream(leaving.connect(options=[("grpc.http2.bdp_probe", 0)]))
        unread.send(1, prove(64, outputs=[pb.OUTPUT_CELLS]))
        unread.close()
        next(unread)
        leaving.process.terminate()
        wait_until(lambda: leaving.metrics()["fk20_serving"] == 0)
        wait_for_work(staying, 100)
        assert leaving.process.poll() is None
        assert len(list(unread)) == 63
        assert leaving.wait() == 0


def test_the_only_server_restarts(start_load: StartLoad) -> None:
    with contextlib.ExitStack() as stack:
        old = stack.enter_context(FaultyServer())
        with losing_nothing(start_load, old.address):
            wait_for_work(old)
            old.kill()
            time.sleep(2)
            wait_for_work(stack.enter_context(FaultyServer(f"--listen={old.address}")))
