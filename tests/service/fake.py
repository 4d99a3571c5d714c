"""Servers whose engines can be paused and broken, and the fake engine's idea of a blob."""

import os
import queue
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import grpc
import pytest

from fk20.v1 import kzg_service_pb2 as pb
from tests.service.server import Server, wait_until

FAKE_FK20D = "tests/service/fake_fk20d"
FAULTY_FK20D = "tests/service/faulty_fk20d"
BYTES_PER_BLOB = 131072
BAD_BLOB = b"\xff" * BYTES_PER_BLOB
URGENT, NORMAL, BULK = pb.PRIORITY_URGENT, pb.PRIORITY_UNSPECIFIED, pb.PRIORITY_BULK


def tag(number: int) -> bytes:
    """The fake engine's commitment to blob(number), and each of its proofs."""
    return number.to_bytes(48)


def blob(number: int) -> bytes:
    return tag(number).ljust(BYTES_PER_BLOB, b"\0")


def prove(count: int = 1, first: int = 0, **options: Any) -> Any:
    """A ProveRequest for numbered blobs."""
    return pb.ProveRequest(blobs=[blob(first + i) for i in range(count)], options=options)


def assert_fails(call: Callable[[], object], code: str, *words: str) -> None:
    """`call()` must raise the gRPC status `code`, with each of `words` in its message."""
    with pytest.raises(grpc.RpcError) as caught:
        call()
    message = caught.value.details()
    assert caught.value.code().name == code, message
    for word in words:
        assert word in message, message


class OpenStream:
    """A Stream call that stays open until close()."""

    def __init__(self, stub: Any, **arguments: Any):
        self._jobs: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self.call = stub.Stream(iter(self._jobs.get, None), **arguments)
        self.call.add_done_callback(lambda _: self.close())

    def send(self, job_id: int, request: Any) -> None:
        self._jobs.put(pb.StreamRequest(id=job_id, prove=request))

    def close(self) -> None:
        self._jobs.put(None)

    def __iter__(self) -> Iterator[Any]:
        return self

    def __next__(self) -> Any:
        return next(self.call)


class FaultyServer(Server):
    """A server with metrics, and the faults of faults.h. By default its engine is the fake one."""

    def __init__(self, *flags: str, binary: str = FAKE_FK20D):
        self._folder = tempfile.TemporaryDirectory()
        self.fault_file = Path(self._folder.name, "fault")
        super().__init__(
            "--metrics_listen=127.0.0.1:0",
            "--self_check=off",
            *flags,
            binary=binary,
            env={"FK20_TEST_FAULT_FILE": str(self.fault_file)},
        )

    def __exit__(self, error_type: object, *rest: object) -> None:
        self._folder.cleanup()  # Which ends any fault.
        super().__exit__(error_type, *rest)

    def inject(self, fault: str) -> None:
        staged = self.fault_file.with_suffix(".new")
        staged.write_text(fault)
        os.replace(staged, self.fault_file)

    def resume(self) -> None:
        self.inject("none")

    def held_batches(self) -> int:
        """How many batches a pause has held so far."""
        held = self.fault_file.with_suffix(".held")
        return held.stat().st_size if held.exists() else 0

    def occupy(self, priority: int = NORMAL, fault: str = "pause") -> Any:
        """Pauses the engine with a one-blob call in a lane, and returns that call's future."""
        before = self.held_batches()
        self.inject(fault)
        future = self.stub.Prove.future(prove(priority=priority))
        wait_until(lambda: self.held_batches() > before)
        return future

    def wait_for(self, series: str, value: float) -> None:
        wait_until(lambda: self.metrics().get(series, 0) == value)

    def wait_for_queue(self, blobs: int, priority: str = "normal") -> None:
        self.wait_for(f'fk20_queued_blobs{{priority="{priority}"}}', blobs)

    def blobs_proved(self) -> float:
        return self.metrics().get('fk20_blobs_total{step="prove"}', 0)

    def wait_until_idle(self) -> None:
        self.wait_for("fk20_calls_in_flight", 0)
        self.wait_for("fk20_buffer_bytes", 0)
