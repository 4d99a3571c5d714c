"""For the scripts of hosts.py: a blob with c-kzg's results, and hardships to put oneself under."""

import ctypes
import os
import pickle
import re
import resource
import struct
import sys
from pathlib import Path

from tests.library.abi import CELLS, OK, Answer, Argument, Kzg, libc

blob, commitment, blob_proof, cells, proofs = pickle.load(sys.stdin.buffer)
TRUE, FALSE = Answer(OK, (b"\1",)), Answer(OK, (b"\0",))
INFINITY = b"\xc0" + bytes(47)


def commit(kzg: Kzg) -> None:
    assert kzg.call("blob_to_kzg_commitment", blob).outputs == (commitment,)


def verify(kzg: Kzg, count: int = 3) -> None:
    for shift, verdict in (0, TRUE), (1, FALSE):
        given = b"".join(cells[:count]), b"".join(proofs[shift : count + shift])
        claims: list[Argument] = [commitment * count, list(range(count)), *given, count]
        assert kzg.call("verify_cell_kzg_proof_batch", *claims) == verdict


def everything(kzg: Kzg) -> None:
    """Each function, with its answer checked."""
    commit(kzg)
    extended = b"".join(cells), b"".join(proofs)
    assert kzg.call("compute_cells_and_kzg_proofs", blob).outputs == extended
    half: list[Argument] = [list(range(1, CELLS, 2)), b"".join(cells[1::2]), CELLS // 2]
    assert kzg.call("recover_cells_and_kzg_proofs", *half).outputs == extended
    assert kzg.call("compute_blob_kzg_proof", blob, commitment).outputs == (blob_proof,)
    z = bytes([5] * 32)
    proof, y = kzg.call("compute_kzg_proof", blob, z).outputs
    assert kzg.call("verify_kzg_proof", commitment, z, y, proof) == TRUE
    for count in 1, 7:
        claims = blob * count, commitment * count, blob_proof * count
        assert kzg.call("verify_blob_kzg_proof_batch", *claims, count) == TRUE
    for count in 1, 7, 15, 40:
        verify(kzg, count)


def status(field: str) -> str:
    [value] = re.findall(field + r":\s*(\w+)", Path("/proc/self/status").read_text())
    return str(value)


def mib(field: str) -> int:
    return int(status(field)) >> 10


def allow_address_space(more_mib: int) -> None:
    resource.setrlimit(resource.RLIMIT_AS, (mib("VmSize") + more_mib << 20, resource.RLIM_INFINITY))


def allow_threads(count: int) -> None:
    ctypes.c_int.in_dll(libc, "threads_left").value = count


def allow_descriptors(count: int) -> None:
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))
    taken: list[int] = []
    while not taken or taken[-1] < 255:
        taken.append(os.dup(0))
    for descriptor in taken[:count]:
        os.close(descriptor)


def refuse_getrandom() -> None:
    """By seccomp, for this thread and those that it starts."""
    load_number, if_equal, give, getrandom, refuse, allow = (
        0x20,
        0x15,
        0x06,
        318,
        0x50001,
        0x7FFF0000,
    )
    steps = [
        (load_number, 0, 0, 0),
        (if_equal, 0, 1, getrandom),
        (give, 0, 0, refuse),
        (give, 0, 0, allow),
    ]
    program = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    no_new_privileges, seccomp, by_filter = 38, 22, 2
    assert libc.prctl(no_new_privileges, 1, 0, 0, 0) == 0
    assert (
        libc.prctl(seccomp, by_filter, struct.pack("HP", len(steps), ctypes.addressof(program)))
        == 0
    )
    assert libc.getentropy(ctypes.create_string_buffer(8), 8) == -1


class Call(ctypes.Structure):
    """That of hardships.c."""

    _fields_ = (
        ("function", ctypes.c_void_p),
        ("arguments", ctypes.c_void_p * 7),
        ("code", ctypes.c_int),
        ("allocations", ctypes.c_int),
    )


def call_by(caller: str, kzg: Kzg, name: str, *arguments: Argument) -> Call:
    """Has a function of hardships.c make the call, whose first output is left in `output`."""
    call, output = Call(code=-1), ctypes.create_string_buffer(48)
    call.function = ctypes.cast(getattr(kzg.library, name), ctypes.c_void_p)
    for place, value in enumerate([output, *arguments, kzg.settings]):
        call.arguments[place] = (
            value if isinstance(value, int) else ctypes.cast(value, ctypes.c_void_p)  # type: ignore[arg-type]
        )
    getattr(libc, caller)(ctypes.byref(call))
    call.output = output.raw
    return call
