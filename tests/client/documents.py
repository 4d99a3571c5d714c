"""Files in the forms that nodes, explorers and libraries give, made from blobs that c-kzg knows."""

import hashlib
import io
import json
import struct
import tarfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from tests.client.cli import to_hex
from tests.service.oracle import Known

Json = dict[str, Any]
ROOT = bytes(range(32))
SIGNATURE = b"\x8f" * 96
LIST_BRANCH = [bytes([0xA0 + i]) * 32 for i in range(4)]


def hexes(values: Iterable[bytes]) -> list[str]:
    return [to_hex(value) for value in values]


def versioned_hash(blob: Known) -> bytes:
    return b"\1" + hashlib.sha256(blob.commitment).digest()[1:]


def encoded(content: object) -> bytes:
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content)).encode()


def write(path: Path, content: object) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(encoded(content))
    return path


def tar(members: dict[str, object]) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(encoded(content))
            archive.addfile(info, io.BytesIO(encoded(content)))
    return packed.getvalue()


def rlp(item: Any) -> bytes:
    base, payload = (0xC0, b"".join(map(rlp, item))) if isinstance(item, list) else (0x80, item)
    if base == 0x80 and len(payload) == 1 and payload[0] < 0x80:
        return payload
    size = len(payload).to_bytes(8).lstrip(b"\0")
    header = [base + len(payload)] if len(payload) < 56 else [base + 55 + len(size), *size]
    return bytes(header) + payload


def transaction(blobs: Sequence[Known], version: int = 0, signed: bool = True) -> bytes:
    body = [b"\1"] * 5 + [bytes(20), b"", b"", [], b"\1", [versioned_hash(b) for b in blobs]]
    proofs = [proof for b in blobs for proof in (b.proofs if version else [b.blob_proof])]
    sidecar = [[b.blob for b in blobs], [b.commitment for b in blobs], proofs]
    return b"\3" + rlp([body + [b"\1"] * 3 * signed, *[b"\1"] * version, *sidecar])


def bundle(blobs: Sequence[Known]) -> Json:
    return {
        "blobs": hexes(b.blob for b in blobs),
        "commitments": hexes(b.commitment for b in blobs),
        "proofs": hexes(b.blob_proof for b in blobs),
    }


def block(blobs: Sequence[Known], slot: int = 9) -> Json:
    deposit = {"proof": hexes([ROOT] * 33), "data": {"amount": "1"}}
    body = {"deposits": [deposit], "blob_kzg_commitments": hexes(b.commitment for b in blobs)}
    return {"message": {"slot": str(slot), "body": body}, "signature": to_hex(SIGNATURE)}


def header_json(slot: int) -> Json:
    roots = dict.fromkeys(("parent_root", "state_root", "body_root"), to_hex(ROOT))
    message = {"slot": str(slot), "proposer_index": "7", **roots}
    return {"message": message, "signature": to_hex(SIGNATURE)}


def header_ssz(slot: int) -> bytes:
    return struct.pack("<QQ", slot, 7) + ROOT * 3 + SIGNATURE


def commitment_branch(count: int) -> list[bytes]:
    return [ROOT] * 12 + [count.to_bytes(32, "little"), *LIST_BRANCH]


def sidecars_json(blobs: Sequence[Known], slot: int = 9) -> list[Json]:
    return [
        {
            "index": str(i),
            "blob": to_hex(b.blob),
            "kzg_commitment": to_hex(b.commitment),
            "kzg_proof": to_hex(b.blob_proof),
            "signed_block_header": header_json(slot),
            "kzg_commitment_inclusion_proof": hexes(commitment_branch(len(blobs))),
        }
        for i, b in enumerate(blobs)
    ]


def sidecars_ssz(blobs: Sequence[Known], slot: int = 9) -> list[bytes]:
    tail = header_ssz(slot) + b"".join(commitment_branch(len(blobs)))
    return [
        struct.pack("<Q", i) + b.blob + b.commitment + b.blob_proof + tail
        for i, b in enumerate(blobs)
    ]


def column_json(blobs: Sequence[Known], index: int, fork: str = "fulu", slot: int = 9) -> Json:
    column = {
        "index": str(index),
        "column": hexes(b.cells[index] for b in blobs),
        "kzg_proofs": hexes(b.proofs[index] for b in blobs),
    }
    if fork == "gloas":
        return column | {"slot": str(slot), "beacon_block_root": to_hex(ROOT)}
    return column | {
        "kzg_commitments": hexes(b.commitment for b in blobs),
        "signed_block_header": header_json(slot),
        "kzg_commitments_inclusion_proof": hexes(LIST_BRANCH),
    }


def column_ssz(blobs: Sequence[Known], index: int, fork: str = "fulu", slot: int = 9) -> bytes:
    cells = b"".join(b.cells[index] for b in blobs)
    commitments = b"".join(b.commitment for b in blobs)
    proofs = b"".join(b.proofs[index] for b in blobs)
    if fork == "gloas":
        return struct.pack("<QIIQ", index, 56, 56 + len(cells), slot) + ROOT + cells + proofs
    offsets = 356, 356 + len(cells), 356 + len(cells) + len(commitments)
    fixed = struct.pack("<QIII", index, *offsets) + header_ssz(slot) + b"".join(LIST_BRANCH)
    return fixed + cells + commitments + proofs


def ssz_list(items: Sequence[bytes]) -> bytes:
    offsets = [4 * len(items) + sum(map(len, items[:i])) for i in range(len(items))]
    return struct.pack(f"<{len(items)}I", *offsets) + b"".join(items)


def columns_file(
    blobs: Sequence[Known], indices: Iterable[int], fork: str, form: str, slot: int = 9
) -> bytes:
    """As the Beacon API serves them, in "json" or "ssz"."""
    if form == "ssz":
        return ssz_list([column_ssz(blobs, index, fork, slot) for index in indices])
    return encoded({"version": fork, "data": [column_json(blobs, i, fork, slot) for i in indices]})


def container(*fields: bytes | list[bytes]) -> bytes:
    """In SSZ. A field of variable size is given in a list of its own."""
    at = sum(4 if isinstance(field, list) else len(field) for field in fields)
    fixed, variable = b"", b""
    for field in fields:
        if isinstance(field, list):
            fixed, variable = fixed + struct.pack("<I", at + len(variable)), variable + field[0]
        else:
            fixed += field
    return fixed + variable


PAYLOAD = container(bytes(436), [b"extra"], bytes(64), [b""], [b""], bytes(16))
FORKS = "phase0", "altair", "bellatrix", "capella", "deneb", "electra", "fulu", "gloas"


def block_ssz(
    blobs: Sequence[Known], slot: int = 9, fork: str = "fulu", sync_bits: int = 512
) -> bytes:
    """Its change of withdrawal keys begins just as a signed bid does."""
    commitments = b"".join(b.commitment for b in blobs)
    changes, requests = (struct.pack("<Q", 100) + bytes(164)) * 2, ssz_list([b""] * 3)
    if fork == "gloas":
        bid = container(bytes(164), struct.pack("<Q", slot), bytes(16), [commitments], ROOT)
        later = [changes, container([bid], SIGNATURE), b"", requests]
    else:
        later = [PAYLOAD, changes, commitments, requests][: max(FORKS.index(fork) - 1, 0)]
    aggregate = b"" if fork == "phase0" else bytes(sync_bits // 8) + SIGNATURE
    body = container(bytes(200), *([b""] for _ in range(5)), aggregate, *([p] for p in later))
    return container([container(struct.pack("<QQ", slot, 7), ROOT, ROOT, [body])], SIGNATURE)


def block_reply(blobs: Sequence[Known], slot: int = 9, fork: str = "fulu") -> Json:
    signed = block(blobs, slot)
    body = signed["message"]["body"]
    if fork not in FORKS[4:7]:
        listed = {"slot": str(slot), "blob_kzg_commitments": body.pop("blob_kzg_commitments")}
        body |= {"signed_execution_payload_bid": {"message": listed}} if fork == "gloas" else {}
    return {"version": fork, "data": signed}


def bundle_ssz(blobs: Sequence[Known]) -> bytes:
    lists = zip(*((b.commitment, b"".join(b.proofs), b.blob) for b in blobs), strict=True)
    return ssz_list([b"".join(values) for values in lists])


def prysm_file(blobs: Sequence[Known], indices: Sequence[int]) -> bytes:
    columns = [column_ssz(blobs, index) for index in indices]
    places = bytes(0x80 + indices.index(i) if i in indices else 0 for i in range(128))
    return b"\1" + len(columns[0]).to_bytes(4) + places + b"".join(columns)


def raw_snappy(content: bytes) -> bytes:
    """One literal, but for the zeros at the end, which are copies."""
    size, packed = len(content), b""
    while size > 127:
        size, packed = size >> 7, packed + bytes([size & 127 | 128])
    copies = max(len(content) - len(content.rstrip(b"\0")) - 1, 0) // 64
    literal = content[: len(content) - 64 * copies]
    packed += bytes([size, 0xFC]) + struct.pack("<I", len(literal) - 1)
    return packed + literal + b"\xfe\1\0" * copies


def framed_snappy(content: bytes) -> bytes:
    """Its frames are compressed and stored in turn, and each is followed by padding."""
    packed = b"\xff\6\0\0sNaPpY"
    for number, at in enumerate(range(0, len(content), 65536)):
        piece, crc = content[at : at + 65536], 0xFFFFFFFF
        for byte in piece:
            crc ^= byte
            for _ in range(8):
                crc = crc >> 1 ^ 0x82F63B78 * (crc & 1)
        crc ^= 0xFFFFFFFF
        body = struct.pack("<I", (crc >> 15 | crc << 17) + 0xA282EAD8 & 0xFFFFFFFF)
        body += piece if number % 2 else raw_snappy(piece)
        packed += struct.pack("<I", number % 2 | len(body) << 8) + body + b"\xfe\1\0\0\0"
    return packed
