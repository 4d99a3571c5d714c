"""Times calls from a stock client: grpcio's generated stub, on one connection."""

import statistics
import time
from collections.abc import Callable, Sequence
from typing import Any

from fk20.v1 import kzg_service_pb2 as pb
from tests.service.oracle import pack, random_elements, split

BLOCK, COLUMN, CELLS = 72, 21, 128
SECONDS = 1.5


def milliseconds(method: Callable[[Any], Any], cases: Sequence[tuple[Any, Any]]) -> float:
    """The median time of a call, going round pairs of a request and its right reply."""
    times: list[float] = []
    while sum(times) < SECONDS:
        request, expected = cases[len(times) % len(cases)]
        start = time.perf_counter()
        reply = method(request)
        times.append(time.perf_counter() - start)
        if reply != expected:
            raise RuntimeError("a reply is wrong")
    return 1e3 * statistics.median(times)


def measure(stub: Any) -> dict[str, float]:
    blobs = [pack(random_elements(seed)) for seed in range(BLOCK)]
    outputs = [pb.OUTPUT_COMMITMENT, pb.OUTPUT_CELL_PROOFS, pb.OUTPUT_CELLS]
    results = stub.Prove(pb.ProveRequest(blobs=blobs, options={"outputs": outputs})).results
    cells = [split(result.cells, len(result.cells) // CELLS) for result in results]
    proofs = [split(result.cell_proofs, len(result.commitment)) for result in results]

    def prove(i: int) -> tuple[Any, Any]:
        expected = pb.ProveResponse(results=[results[i]])
        expected.results[0].ClearField("cells")
        return pb.ProveRequest(blobs=[blobs[i]]), expected

    def verify(indices: Sequence[int], rows: int) -> tuple[Any, Any]:
        columns = [
            pb.CellBatch(
                commitments=b"".join(result.commitment for result in results[:rows]),
                cell_indices=[j] * rows,
                cells=b"".join(row[j] for row in cells[:rows]),
                proofs=b"".join(row[j] for row in proofs[:rows]),
            )
            for j in indices
        ]
        verdicts = [pb.Verdict(kind=pb.Verdict.KIND_VALID)] * len(columns)
        return pb.VerifyCellsRequest(batches=columns), pb.VerifyCellsResponse(verdicts=verdicts)

    halves = [{"cell_indices": range(1, CELLS, 2), "cells": b"".join(row[1::2])} for row in cells]
    recover = pb.RecoverRequest(blobs=halves, options={"outputs": outputs})
    return {
        "prove_1": milliseconds(stub.Prove, [prove(i) for i in range(BLOCK)]),
        "column": milliseconds(stub.VerifyCells, [verify([j], COLUMN) for j in range(CELLS)]),
        "verify": milliseconds(stub.VerifyCells, [verify(range(CELLS), BLOCK)]),
        "recover": milliseconds(stub.Recover, [(recover, pb.RecoverResponse(results=results))]),
    }
