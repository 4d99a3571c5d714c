"""Proves raw blob files with stock gRPC stubs: prove.py HOST:PORT FILE...

Generate the stubs first:

    python -m grpc_tools.protoc -Iproto --python_out=. --grpc_python_out=. fk20/v1/kzg_service.proto
"""

import sys
from pathlib import Path

import grpc

from fk20.v1 import kzg_service_pb2, kzg_service_pb2_grpc

MAINNET_SETUP = "bfe6bde32861347be66bd8af2f1be07c541971b46eb485cfa403eb1a2e846695"


def main(address: str, *paths: str) -> None:
    request = kzg_service_pb2.ProveRequest(blobs=[Path(path).read_bytes() for path in paths])
    with grpc.insecure_channel(address) as channel:
        service = kzg_service_pb2_grpc.KzgServiceStub(channel)
        response = service.Prove(
            request, timeout=30, metadata=[("fk20-setup-digest", MAINNET_SETUP)]
        )
    for path, result in zip(paths, response.results, strict=True):
        packed = result.cell_proofs
        proofs = [packed[at : at + 48] for at in range(0, len(packed), 48)]
        print(f"{path}: commitment 0x{result.commitment.hex()}")
        print(f"{path}: {len(proofs)} cell proofs, the last 0x{proofs[-1].hex()}")


if __name__ == "__main__":
    main(*sys.argv[1:])
