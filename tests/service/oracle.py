"""What the answers should be: c-kzg-4844, the definition of a proof, and the public test files."""

import functools
import os
import random
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ckzg
import pytest

MAINNET_SETUP = "kernels/setup/mainnet.txt"
MODULUS = 0x73EDA753299D7D483339D80809A1D80553BDA402FFFE5BFEFFFFFFFF00000001
ELEMENTS_PER_BLOB = 4096
INFINITY = b"\xc0" + bytes(47)


@functools.cache
def setup() -> Any:
    return ckzg.load_trusted_setup(MAINNET_SETUP, 0)


def vectors() -> Path:
    """The folder of public test files. Skips the test if there is none."""
    if not os.environ.get("FK20_VECTORS"):
        pytest.skip("FK20_VECTORS is not set")
    return Path(os.environ["FK20_VECTORS"])


def pack(elements: list[int]) -> bytes:
    return b"".join(element.to_bytes(32) for element in elements)


def split(packed: bytes, width: int) -> list[bytes]:
    return [packed[i : i + width] for i in range(0, len(packed), width)]


def random_elements(seed: int) -> list[int]:
    generator = random.Random(seed)
    return [generator.randrange(MODULUS) for _ in range(ELEMENTS_PER_BLOB)]


@dataclass(frozen=True)
class Known:
    """A blob, with c-kzg's results."""

    blob: bytes
    commitment: bytes
    blob_proof: bytes
    cells: list[bytes]
    proofs: list[bytes]


@functools.cache
def known(blob: bytes) -> Known:
    commitment = ckzg.blob_to_kzg_commitment(blob, setup())
    blob_proof = ckzg.compute_blob_kzg_proof(blob, commitment, setup())
    return Known(blob, commitment, blob_proof, *ckzg.compute_cells_and_kzg_proofs(blob, setup()))


@functools.cache
def sample(seed: int) -> Known:
    return known(pack(random_elements(seed)))


def root_of_unity(order: int) -> int:
    return pow(7, (MODULUS - 1) // order, MODULUS)


def evaluate(coefficients: list[int]) -> list[int]:
    """The values on the roots of unity, in bit-reversed order."""
    half = len(coefficients) // 2
    if half == 0:
        return coefficients
    root, twiddle = root_of_unity(2 * half), 1
    sums, differences = [], []
    for low, high in zip(coefficients[:half], coefficients[half:], strict=True):
        sums.append((low + high) % MODULUS)
        differences.append((low - high) * twiddle % MODULUS)
        twiddle = twiddle * root % MODULUS
    return evaluate(sums) + evaluate(differences)


def proof_by_definition(coefficients: list[int], cell_size: int, index: int) -> bytes:
    """c-kzg's commitment to the quotient by the cell's vanishing polynomial, X^cell_size - z."""
    cells = 2 * ELEMENTS_PER_BLOB // cell_size
    exponent = int(f"{index:0{cells.bit_length() - 1}b}"[::-1], 2)
    z = pow(root_of_unity(cells), exponent, MODULUS)
    quotient = [0] * ELEMENTS_PER_BLOB
    for i in reversed(range(ELEMENTS_PER_BLOB - cell_size)):
        quotient[i] = (coefficients[i + cell_size] + z * quotient[i + cell_size]) % MODULUS
    return ckzg.blob_to_kzg_commitment(pack(evaluate(quotient)), setup())
