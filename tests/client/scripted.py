"""A service whose answers a test writes."""

import contextlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import grpc

from fk20.v1 import kzg_service_pb2 as pb
from fk20.v1 import kzg_service_pb2_grpc
from tests.service.server import Options


class Scripted(kzg_service_pb2_grpc.KzgServiceServicer):
    """A service that takes four blobs in a request, and otherwise does what a test says."""

    def __init__(self, **methods: Callable[..., Any]):
        for name, method in methods.items():
            setattr(self, name, method)

    def GetInfo(self, request: Any, context: Any) -> Any:
        return pb.GetInfoResponse(max_blobs_per_request=4)


@contextlib.contextmanager
def scripted(options: Options = (), **methods: Callable[..., Any]) -> Iterator[str]:
    """Yields the flag that sends fk20 to it."""
    server = grpc.server(ThreadPoolExecutor(2), options=options)
    kzg_service_pb2_grpc.add_KzgServiceServicer_to_server(Scripted(**methods), server)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    try:
        yield f"--server=127.0.0.1:{port}"
    finally:
        server.stop(None)


def fake_result(data: bytes) -> Any:
    return pb.BlobResult(commitment=data[:48], versioned_hash=bytes(32))
