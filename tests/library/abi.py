"""c-kzg-4844's C functions through ctypes, from libfk20 or from c-kzg itself."""

import ctypes
import importlib.util
import os
import struct
from dataclasses import dataclass

LIBFK20 = os.path.abspath(os.environ.get("FK20_TEST_LIBRARY", "client/c/libfk20.so"))
MAINNET_SETUP = "kernels/setup/mainnet.txt"
OK, BADARGS = 0, 1
ELEMENT, POINT, CELL, BLOB, CELLS = 32, 48, 2048, 131072, 128

# The sizes of each operation's outputs.
OUTPUTS = {
    "blob_to_kzg_commitment": [POINT],
    "compute_kzg_proof": [POINT, ELEMENT],
    "compute_blob_kzg_proof": [POINT],
    "compute_cells_and_kzg_proofs": [CELLS * CELL, CELLS * POINT],
    "recover_cells_and_kzg_proofs": [CELLS * CELL, CELLS * POINT],
    "verify_kzg_proof": [1],
    "verify_blob_kzg_proof": [1],
    "verify_blob_kzg_proof_batch": [1],
    "verify_cell_kzg_proof_batch": [1],
}

OUTPUTS_FOR_EACH_BLOB = {
    "fk20_prove_blobs": [POINT, CELLS * CELL, CELLS * POINT],
    "fk20_recover_blobs": [CELLS * CELL, CELLS * POINT],
}
FAULTS = "none null count element point range order inconsistent setup"
ARGUMENTS = "none blobs cells indices commitments proofs z y"

# Bytes, a count, a list of indices, or NULL.
Argument = bytes | int | list[int] | None

libc = ctypes.CDLL(None)
libc.fopen.restype = ctypes.c_void_p


@dataclass(frozen=True)
class Answer:
    code: int
    outputs: tuple[bytes, ...] = ()  # Those that were not NULL, if the code is OK.


def ckzg_path() -> str:
    """The ckzg package's native module, which exports the C functions too."""
    spec = importlib.util.find_spec("ckzg")
    assert spec and spec.origin
    return spec.origin


def to_c(argument: Argument) -> object:
    if isinstance(argument, list):
        return (ctypes.c_uint64 * len(argument))(*argument)
    return ctypes.c_uint64(argument) if isinstance(argument, int) else argument


class Kzg:
    """A library and its settings, which a test may load again."""

    def __init__(self, path: str = LIBFK20, precompute: int = 0):
        self.library = ctypes.CDLL(path)
        self.settings = ctypes.create_string_buffer(80)
        assert self.load_file(MAINNET_SETUP, precompute) == OK

    def load_file(self, path: str | os.PathLike[str], precompute: int = 0) -> int:
        self.library.free_trusted_setup(self.settings)
        file = ctypes.c_void_p(libc.fopen(os.fsencode(path), b"r"))
        code = self.library.load_trusted_setup_file(self.settings, file, to_c(precompute))
        libc.fclose(file)
        return code

    def load_points(self, *sections: bytes, precompute: int = 0) -> int:
        """From the monomial, the Lagrange and the G2 points."""
        self.library.free_trusted_setup(self.settings)
        arguments = [part for section in sections for part in (section, to_c(len(section)))]
        return self.library.load_trusted_setup(self.settings, *arguments, to_c(precompute))

    def call(self, name: str, *inputs: Argument, null: tuple[int, ...] = ()) -> Answer:
        """`null` has the places of the outputs that are NULL."""
        blobs = inputs[-1] if isinstance(inputs[-1], int) else 0
        sizes = OUTPUTS.get(name) or [size * blobs for size in OUTPUTS_FOR_EACH_BLOB[name]]
        outputs = [
            None if place in null else ctypes.create_string_buffer(b"\xa5" * size, size)
            for place, size in enumerate(sizes)
        ]
        code = getattr(self.library, name)(*outputs, *map(to_c, inputs), self.settings)
        return Answer(code, tuple(out.raw for out in outputs if out is not None and code == OK))

    def refusal(self) -> tuple[str, str, int, int]:
        """The fault, the argument, the index and the element."""
        out = ctypes.create_string_buffer(24)
        self.library.fk20_last_refusal(out)
        fault, argument, index, element = struct.unpack("IIQQ", out.raw)
        return FAULTS.split()[fault], ARGUMENTS.split()[argument], index, element

    def counts(self) -> dict[str, int]:
        values = (ctypes.c_uint64 * 4)()
        self.library.fk20_get_counts(values)
        return dict(zip(["service", "local", "fallback", "outages"], values, strict=True))
