"""The calls that every wrapper must answer rightly, in the form that conformance.py describes.

Some are made here and answered by c-kzg. The official vectors join them if FK20_VECTORS is set.
"""

import functools
import os
import random
import tarfile
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import ckzg
import yaml

from tests.service.oracle import MODULUS, sample, setup, vectors

# The ten functions, their arguments, and the step under which the server counts them.
FUNCTIONS = {
    "blob_to_kzg_commitment": ("blob", "prove"),
    "compute_kzg_proof": ("blob z", "open"),
    "compute_blob_kzg_proof": ("blob commitment", "prove"),
    "compute_cells": ("blob", None),
    "compute_cells_and_kzg_proofs": ("blob", "prove"),
    "recover_cells_and_kzg_proofs": ("cell_indices cells", "recover"),
    "verify_kzg_proof": ("commitment z y proof", None),
    "verify_blob_kzg_proof": ("blob commitment proof", None),
    "verify_blob_kzg_proof_batch": ("blobs commitments proofs", None),
    "verify_cell_kzg_proof_batch": ("commitments cell_indices cells proofs", None),
}


@dataclass(frozen=True)
class Case:
    name: str
    request: str
    answer: str
    step: str | None  # None if the server is not to work on it.


def to_argument(value: Any) -> str:
    if isinstance(value, list):
        return ",".join(map(to_argument, value)) or "-"
    return "0x" + value.hex() if isinstance(value, bytes) else str(value)


def to_answer(value: Any) -> str:
    if isinstance(value, list | tuple):
        return "".join(map(to_answer, value))
    if isinstance(value, str | bytes):
        return to_argument(value)[2:]
    return {None: "error", True: "true", False: "false"}[value]


def make_case(name: str, function: str, inputs: list[Any], output: Any) -> Case:
    request = " ".join([function, *map(to_argument, inputs)])
    return Case(name, request, to_answer(output), output and FUNCTIONS[function][1])


def official() -> list[Case]:
    found = []
    with tarfile.open(vectors() / "kzg-spec-tests.tar.xz", "r|xz", bufsize=1024) as archive:
        for member in archive:
            function = [*member.name.split("/"), ""][1]
            if member.name.endswith("data.yaml") and function in FUNCTIONS:
                case = yaml.load(archive.extractfile(member), yaml.CSafeLoader)
                inputs = [case["input"][name] for name in FUNCTIONS[function][0].split()]
                found.append(make_case(member.name, function, inputs, case["output"]))
    assert len(found) == 325
    return sorted(found, key=lambda case: case.name)


def calls(seed: int) -> Iterator[tuple[Any, ...]]:
    """Each function on a random blob: with a true claim, a false one and a bad argument."""
    one, other = sample(seed), sample(seed + 1)
    too_large, z = MODULUS.to_bytes(32), (seed + 5).to_bytes(32)
    opening, y = ckzg.compute_kzg_proof(one.blob, z, setup())
    half = sorted(random.Random(seed).sample(range(len(one.cells)), len(one.cells) // 2))
    for blob in one.blob, one.blob[:-32] + too_large:
        yield "blob_to_kzg_commitment", blob
        yield "compute_kzg_proof", blob, z
        yield "compute_blob_kzg_proof", blob, one.commitment
        yield "compute_cells", blob
        yield "compute_cells_and_kzg_proofs", blob
    for indices in half, half[1:]:
        yield "recover_cells_and_kzg_proofs", indices, [one.cells[j] for j in indices]
    for commitment in one.commitment, other.commitment, bytes(48):
        yield "verify_kzg_proof", commitment, z, y, opening
        yield "verify_blob_kzg_proof", one.blob, commitment, one.blob_proof
        yield "verify_blob_kzg_proof_batch", [one.blob], [commitment], [one.blob_proof]
        cells, proofs = one.cells[7:9], one.proofs[7:9]
        yield "verify_cell_kzg_proof_batch", [commitment] * 2, [7, 8], cells, proofs


def generated(seed: int) -> Iterator[Case]:
    for number, (function, *inputs) in enumerate(calls(seed)):
        packed = function == "verify_blob_kzg_proof_batch"
        try:
            output = getattr(ckzg, function)(*map(b"".join, inputs) if packed else inputs, setup())
        except RuntimeError:
            output = None
        yield make_case(f"{function}, call {number} of seed {seed}", function, inputs, output)


@functools.cache
def cases() -> list[Case]:
    """In an order that puts every kind into both halves."""
    middle = official() if os.environ.get("FK20_VECTORS") else []
    random.Random(0).shuffle(middle)
    return [*generated(0), *middle, *generated(1)]
