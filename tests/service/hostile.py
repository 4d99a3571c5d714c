"""A caller that tries to lock the others out. Each public method of Hostile is one way.

It has a process of its own, since its hundreds of threads would starve a test's of Python's lock.
"""

import collections
import contextlib
import functools
import itertools
import resource
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import grpc

from fk20.v1 import kzg_service_pb2 as pb
from fk20.v1 import kzg_service_pb2_grpc
from tests.service.fake import BULK, prove
from tests.service.raw_call import (
    DATA,
    END_HEADERS,
    END_STREAM,
    HEADERS,
    PREFACE,
    SETTINGS,
    RawCall,
    frame,
    headers_of,
)

GENERATOR = bytes.fromhex(Path("kernels/setup/mainnet.txt").read_text().split()[4163])
FALSE_CLAIM = pb.CellBatch(
    commitments=b"\xc0" + bytes(47), cell_indices=[0], cells=(1).to_bytes(32) * 64, proofs=GENERATOR
)
SMALL_WINDOW = [("grpc.http2.bdp_probe", 0)]
CELLS = [pb.OUTPUT_CELLS]
CHECK, WATCH = "/grpc.health.v1.Health/Check", "/grpc.health.v1.Health/Watch"
REFLECT = "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo"


class Hostile:
    """`scale` shrinks its numbers, for a server whose limits are that much lower."""

    def __init__(self, address: str, token: str, scale: int):
        self._address, self._token, self._scale = address, token, scale
        self._metadata = [("authorization", f"Bearer {token}")]
        self._calls: list[object] = []  # One that is collected is cancelled.

    def false_claims(self) -> None:
        request = pb.VerifyCellsRequest(batches=[FALSE_CLAIM] * (16384 // self._scale))
        stub = self._connect()
        self._repeat(1, lambda: stub.VerifyCells(request, metadata=self._metadata))

    def uploads_on_many_connections(self) -> None:
        request = prove(512 // self._scale, priority=BULK).SerializeToString()

        def upload() -> None:
            call = self._raw("Prove")
            call.send(request)
            call.close()

        self._repeat(256, upload)

    def jobs_one_byte_short(self) -> None:
        job = pb.StreamRequest(prove=prove(512 // self._scale)).SerializeToString()
        self._send(122, "Stream", job, short_by=1)

    def idle_streams(self) -> None:
        stream = self._channel().stream_stream("/fk20.v1.KzgService/Stream")
        for _ in range(1024 // self._scale + 8):
            silence = iter(threading.Event().wait, True)
            self._calls.append(stream(silence, metadata=self._metadata))

    def idle_connections(self) -> None:
        """Some have a stream each. The rest never speak, and more of those keep coming."""
        host, port = self._address.rsplit(":", 1)
        silent = collections.deque[socket.socket](maxlen=2048 // self._scale)

        def connect(count: int) -> None:
            for _ in range(count // self._scale):
                silent.append(socket.create_connection((host, int(port))))

        self._calls += [self._raw("Stream") for _ in range(512 // self._scale)]
        connect(1024)
        self._repeat(1, lambda: connect(16))

    def unread_replies_and_unfinished_uploads(self) -> None:
        request = prove(512 // self._scale, outputs=CELLS).SerializeToString()
        self._send(11, "Prove", request)
        self._send(48, "Prove", request * 2, short_by=1)

    def streams_of_small_jobs(self) -> None:
        job = pb.StreamRequest(prove=prove())

        def stream(stub: Any) -> None:
            for _ in stub.Stream(itertools.repeat(job), metadata=self._metadata):
                pass

        for _ in range(5):
            self._repeat(1, functools.partial(stream, self._connect()))

    def slow_readers(self) -> None:
        job = pb.StreamRequest(prove=prove(512 // self._scale, outputs=CELLS))

        def read(stub: Any) -> None:
            for _ in stub.Stream(iter([job]), metadata=self._metadata):
                time.sleep(1)

        for _ in range(11):
            self._repeat(1, functools.partial(read, self._connect(SMALL_WINDOW)))

    def uploads_without_a_token(self) -> None:
        request = bytes(128 * 2**20 // self._scale)
        for path in CHECK, WATCH, REFLECT:
            self._repeat(13, functools.partial(self._leave_unfinished, path, request))

    def watches_without_a_token(self) -> None:
        channel = self._channel()
        watch = channel.unary_stream(WATCH)
        self._calls += [watch(b"") for _ in range(25_000 // self._scale)]

    def unread_refusals_without_a_token(self) -> None:
        host, port = self._address.rsplit(":", 1)
        calls = b"".join(
            frame(HEADERS, END_HEADERS, stream, headers_of(WATCH))
            + frame(DATA, END_STREAM, stream, bytes(5))
            for stream in range(1, 400_000 // self._scale, 2)
        )

        def flood() -> None:
            with socket.socket() as deaf:
                deaf.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1)
                deaf.connect((host, int(port)))
                deaf.sendall(PREFACE + frame(SETTINGS, 0, 0) + calls)

        self._repeat(max(16 // self._scale, 1), flood)

    def _leave_unfinished(self, path: str, request: bytes) -> None:
        call = RawCall(self._address, path)
        call.send(request, short_by=1)
        while not call.has_ended():
            time.sleep(0.1)

    def _channel(self, options: Any = ()) -> grpc.Channel:
        own = [("grpc.use_local_subchannel_pool", 1), ("grpc.enable_http_proxy", 0)]
        return grpc.insecure_channel(self._address, [*options, *own])

    def _connect(self, options: Any = ()) -> Any:
        return kzg_service_pb2_grpc.KzgServiceStub(self._channel(options))

    def _raw(self, method: str) -> RawCall:
        return RawCall(self._address, f"/fk20.v1.KzgService/{method}", self._token)

    def _send(self, calls: int, method: str, message: bytes, short_by: int = 0) -> None:
        """One after another, but for those that the server is in no hurry to read."""
        for _ in range(calls):
            arguments = message, short_by
            sender = threading.Thread(target=self._raw(method).send, args=arguments, daemon=True)
            sender.start()
            sender.join(0.05)

    def _repeat(self, threads: int, action: Callable[[], object]) -> None:
        everyone = threading.Barrier(threads)

        def loop() -> None:
            everyone.wait()
            while True:
                with contextlib.suppress(grpc.RpcError, OSError, ValueError):
                    action()
                time.sleep(0.1)

        for _ in range(threads):
            threading.Thread(target=loop, daemon=True).start()


MISDEEDS = [name for name in vars(Hostile) if not name.startswith("_")]


@contextlib.contextmanager
def misbehaving(address: str, token: str, scale: int, misdeed: str) -> Iterator[None]:
    command = ["nice", sys.executable, "-m", "tests.service.hostile", address, token, str(scale)]
    with subprocess.Popen([*command, misdeed], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as it:
        try:
            assert it.stdout and it.stdout.readline() == b"begun\n"
            yield
            assert it.poll() is None
        finally:
            it.kill()


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_NOFILE, (4096, 4096))
    hostile = Hostile(sys.argv[1], sys.argv[2], int(sys.argv[3]))
    getattr(hostile, sys.argv[4])()
    print("begun", flush=True)
    sys.stdin.read()
