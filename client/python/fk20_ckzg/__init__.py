"""The functions of the ckzg package, answered by an fk20d service or by this CPU.

    import fk20_ckzg; fk20_ckzg.install()  # Before anything imports ckzg.

As in ckzg, an argument of the wrong type or size is a ValueError, and a malformed one is a
RuntimeError. Calls release the GIL, so threads run side by side.
"""

from __future__ import annotations

import ctypes
import os
import sys
import sysconfig
import warnings
from collections.abc import Callable
from pathlib import Path

__all__ = [
    "TrustedSetup",
    "blob_to_kzg_commitment",
    "compute_blob_kzg_proof",
    "compute_cells",
    "compute_cells_and_kzg_proofs",
    "compute_kzg_proof",
    "counts",
    "install",
    "load_trusted_setup",
    "recover_cells_and_kzg_proofs",
    "verify_blob_kzg_proof",
    "verify_blob_kzg_proof_batch",
    "verify_cell_kzg_proof_batch",
    "verify_kzg_proof",
]

_ELEMENT, _POINT, _CELL, _BLOB = 32, 48, 2048, 131072
_CELLS = 128
_OUT_OF_MEMORY = 3

try:
    _library = ctypes.CDLL(str(Path(__file__).with_name("libfk20.so")))
except OSError as cause:
    raise ImportError(
        "fk20_ckzg has a wheel each for x86-64 and arm64 Linux with glibc 2.28 or later, and this "
        f"one cannot be loaded on {sysconfig.get_platform()}: {cause}"
    ) from cause
_library.load_trusted_setup_wrap.restype = ctypes.c_void_p
_library.fk20_last_error.restype = ctypes.c_char_p


def install() -> None:
    """Makes `import ckzg` give this module."""
    if sys.modules.get("ckzg", sys.modules[__name__]) is not sys.modules[__name__]:
        warnings.warn("ckzg is imported already, and its importers will keep it", stacklevel=2)
    sys.modules["ckzg"] = sys.modules[__name__]


def counts() -> dict[str, int]:
    """How many of this process's calls were answered where, and how many outages it has seen."""
    values = (ctypes.c_uint64 * 4)()
    _library.fk20_get_counts(values)
    return dict(zip(["service", "local", "fallback", "outages"], values, strict=True))


class TrustedSetup:
    """What load_trusted_setup returns."""

    def __init__(self, address: int):
        self._settings = ctypes.c_void_p(address)

    # It never changes, and a second owner would free it twice.
    def __copy__(self) -> TrustedSetup:
        return self

    def __deepcopy__(self, memo: object) -> TrustedSetup:
        return self

    def __del__(self, free: Callable[[object], object] = _library.free_trusted_setup_wrap) -> None:
        free(self._settings)  # At exit, the module's names may be gone.


def _cause() -> str:
    return str(_library.fk20_last_error(), errors="replace")


def _call(name: str, setup: TrustedSetup, *arguments: object) -> None:
    if not isinstance(setup, TrustedSetup):
        raise ValueError("expected a trusted setup")
    if code := _library[name](*arguments, setup._settings):
        error = MemoryError if code == _OUT_OF_MEMORY else RuntimeError
        raise error(f"{name} failed: {_cause()}")


def _verify(name: str, setup: TrustedSetup, *arguments: object) -> bool:
    ok = ctypes.c_bool()
    _call(name, setup, ctypes.byref(ok), *arguments)
    return ok.value


def _sized(what: str, value: bytes, size: int) -> bytes:
    if not isinstance(value, bytes) or len(value) != size:
        raise ValueError(f"expected {what} to be {size} bytes")
    return value


def _counted(what: str, values: object, count: int | None = None) -> int:
    if not isinstance(values, list):
        raise ValueError(f"expected {what} to be a list")
    if count not in (None, len(values)):
        raise ValueError(f"expected {count} {what}, and got {len(values)}")
    return len(values)


def _packed(what: str, values: list[bytes], size: int, count: int) -> bytes:
    _counted(what, values, count)
    return b"".join(_sized(f"each of the {what}", value, size) for value in values)


def _uint64(what: str, value: int) -> ctypes.c_uint64:
    if not isinstance(value, int) or not 0 <= value < 2**64:
        raise ValueError(f"expected {what} to be an unsigned integer of 64 bits")
    return ctypes.c_uint64(value)


def _indices(values: list[int]) -> ctypes.Array[ctypes.c_uint64]:
    array = ctypes.c_uint64 * _counted("cell indices", values)
    return array(*(_uint64("a cell index", value) for value in values))


def _buffer(size: int) -> ctypes.Array[ctypes.c_char]:
    return ctypes.create_string_buffer(size)


def _split(packed: ctypes.Array[ctypes.c_char]) -> list[bytes]:
    """One piece for each cell."""
    data, size = packed.raw, len(packed) // _CELLS
    return [data[start : start + size] for start in range(0, len(data), size)]


def load_trusted_setup(path: str | os.PathLike[str], precompute: int) -> TrustedSetup:
    if not isinstance(path, str | os.PathLike):
        raise ValueError("expected the path of a trusted setup")
    address = _library.load_trusted_setup_wrap(os.fsencode(path), _uint64("precompute", precompute))
    if not address:
        raise RuntimeError(f"error loading trusted setup: {_cause()}")
    return TrustedSetup(address)


def blob_to_kzg_commitment(blob: bytes, setup: TrustedSetup) -> bytes:
    commitment = _buffer(_POINT)
    _call("blob_to_kzg_commitment", setup, commitment, _sized("blob", blob, _BLOB))
    return commitment.raw


def compute_kzg_proof(blob: bytes, z: bytes, setup: TrustedSetup) -> tuple[bytes, bytes]:
    proof, y = _buffer(_POINT), _buffer(_ELEMENT)
    _call(
        "compute_kzg_proof", setup, proof, y, _sized("blob", blob, _BLOB), _sized("z", z, _ELEMENT)
    )
    return proof.raw, y.raw


def compute_blob_kzg_proof(blob: bytes, commitment: bytes, setup: TrustedSetup) -> bytes:
    proof = _buffer(_POINT)
    inputs = _sized("blob", blob, _BLOB), _sized("commitment", commitment, _POINT)
    _call("compute_blob_kzg_proof", setup, proof, *inputs)
    return proof.raw


def compute_cells(blob: bytes, setup: TrustedSetup) -> list[bytes]:
    cells = _buffer(_CELLS * _CELL)
    _call("compute_cells_and_kzg_proofs", setup, cells, None, _sized("blob", blob, _BLOB))
    return _split(cells)


def compute_cells_and_kzg_proofs(
    blob: bytes, setup: TrustedSetup
) -> tuple[list[bytes], list[bytes]]:
    cells, proofs = _buffer(_CELLS * _CELL), _buffer(_CELLS * _POINT)
    _call("compute_cells_and_kzg_proofs", setup, cells, proofs, _sized("blob", blob, _BLOB))
    return _split(cells), _split(proofs)


def recover_cells_and_kzg_proofs(
    cell_indices: list[int], cells: list[bytes], setup: TrustedSetup
) -> tuple[list[bytes], list[bytes]]:
    indices = _indices(cell_indices)
    inputs = indices, _packed("cells", cells, _CELL, len(indices)), ctypes.c_uint64(len(indices))
    all_cells, proofs = _buffer(_CELLS * _CELL), _buffer(_CELLS * _POINT)
    _call("recover_cells_and_kzg_proofs", setup, all_cells, proofs, *inputs)
    return _split(all_cells), _split(proofs)


def verify_kzg_proof(
    commitment: bytes, z: bytes, y: bytes, proof: bytes, setup: TrustedSetup
) -> bool:
    return _verify(
        "verify_kzg_proof",
        setup,
        _sized("commitment", commitment, _POINT),
        _sized("z", z, _ELEMENT),
        _sized("y", y, _ELEMENT),
        _sized("proof", proof, _POINT),
    )


def verify_blob_kzg_proof(
    blob: bytes, commitment: bytes, proof: bytes, setup: TrustedSetup
) -> bool:
    return _verify(
        "verify_blob_kzg_proof",
        setup,
        _sized("blob", blob, _BLOB),
        _sized("commitment", commitment, _POINT),
        _sized("proof", proof, _POINT),
    )


def verify_blob_kzg_proof_batch(
    blobs: bytes, commitments: bytes, proofs: bytes, setup: TrustedSetup
) -> bool:
    """Each argument is its values, back to back."""
    count = len(blobs) // _BLOB if isinstance(blobs, bytes) else 0
    return _verify(
        "verify_blob_kzg_proof_batch",
        setup,
        _sized("blobs", blobs, count * _BLOB),
        _sized("commitments", commitments, count * _POINT),
        _sized("proofs", proofs, count * _POINT),
        ctypes.c_uint64(count),
    )


def verify_cell_kzg_proof_batch(
    commitments: list[bytes],
    cell_indices: list[int],
    cells: list[bytes],
    proofs: list[bytes],
    setup: TrustedSetup,
) -> bool:
    indices = _indices(cell_indices)
    count = len(indices)
    return _verify(
        "verify_cell_kzg_proof_batch",
        setup,
        _packed("commitments", commitments, _POINT, count),
        indices,
        _packed("cells", cells, _CELL, count),
        _packed("proofs", proofs, _POINT, count),
        ctypes.c_uint64(count),
    )
