"""What nodes, builders and archivers write, and files that are made to be costly."""

import gzip
import lzma
import os
import struct
import subprocess
import zlib

import pytest

from tests.client import documents as docs
from tests.client.cli import BAD_INPUT, FALSE_PROOF, FK20, error_of, finish, run, start, to_hex
from tests.client.documents import container, encoded, hexes, write
from tests.service.oracle import known, sample, vectors


@pytest.fixture
def pair():
    return [sample(1), sample(2)]


@pytest.fixture
def bare(pair, tmp_path):
    return write(tmp_path / "bare", {"data": hexes(b.blob for b in pair)})


def valid(*arguments, stdin=b""):
    return run("verify", *arguments, stdin=stdin).count(b": valid")


def hashes(blobs):
    return hexes(map(docs.versioned_hash, blobs))


LISTS = {
    "transaction": lambda blobs: {"result": {"type": "0x3", "blobVersionedHashes": hashes(blobs)}},
    "block of them": lambda blobs: {
        "transactions": [{"input": "0x"}, *({"blobVersionedHashes": [h]} for h in hashes(blobs))]
    },
    "list": hashes,
    "lines": lambda blobs: "\r\n".join(hashes(blobs)),
    "lines without 0x": lambda blobs: "".join(f"{h[2:].upper()}\n" for h in hashes(blobs)),
    "lines of commitments": lambda blobs: "\n".join(hexes(b.commitment for b in blobs)),
    "SSZ block": docs.block_ssz,
}


@pytest.mark.parametrize("form", LISTS)
def test_bare_blobs_are_checked_against_a_list(remote, pair, bare, form, tmp_path):
    def given(blobs):
        return f"--commitments={write(tmp_path / 'list', LISTS[form](blobs))}"

    assert valid(remote, given(pair), bare) == 2
    assert "blob 1" in error_of(FALSE_PROOF, "verify", remote, given([pair[0]] * 2), bare)
    assert "has none for it" in error_of(BAD_INPUT, "verify", remote, given(pair[:1]), bare)
    assert "has 4" in error_of(BAD_INPUT, "verify", remote, given(pair * 2), bare)


def test_hashes_also_serve_for_sidecars_and_columns(remote, pair, tmp_path):
    sidecar = write(tmp_path / "sidecar", docs.sidecars_ssz(pair)[1])
    columns = write(tmp_path / "columns", docs.columns_file(pair, range(64), "fulu", "ssz"))
    for blobs, command, file in [
        (pair[1:], "verify", sidecar),
        (pair, "verify", columns),
        (pair, "recover", columns),
    ]:
        right = write(tmp_path / "right", hashes(blobs))
        wrong = write(tmp_path / "wrong", hashes([*blobs[:-1], sample(3)]))
        run(command, remote, f"--commitments={right}", file)
        assert "hash" in error_of(FALSE_PROOF, command, remote, f"--commitments={wrong}", file)


@pytest.mark.parametrize("fork", docs.FORKS[4:])
def test_a_block_may_come_before_its_blobs_or_after(remote, pair, bare, fork, tmp_path):
    sidecars = write(tmp_path / "sidecars", b"".join(docs.sidecars_ssz(pair)[::-1]))
    for make in [
        lambda blobs: docs.block_reply(blobs, fork=fork),
        lambda blobs: docs.block_ssz(blobs, fork=fork),
        lambda blobs: docs.block_ssz(blobs, fork=fork, sync_bits=32)[100:],
    ]:
        right, wrong = write(tmp_path / "a", make(pair)), write(tmp_path / "b", make(pair[::-1]))
        assert valid(remote, right, bare) == valid(remote, bare, right) == 2
        assert "commitment" in error_of(FALSE_PROOF, "verify", remote, sidecars, wrong)


def test_a_broken_block_after_its_blobs_is_named(remote, bare, tmp_path):
    broken = write(tmp_path / "block.json", b'{"data": {,}}')
    error = error_of(BAD_INPUT, "verify", remote, bare, broken)
    assert "block.json" in error and "the JSON is malformed" in error


def test_in_a_folder_the_slot_in_a_files_name_finds_its_block(remote, pair, tmp_path):
    for slot in range(10):
        write(tmp_path / f"blobs_{slot}.ssz", pair[slot % 2].blob)
        write(tmp_path / f"block_{slot}.ssz", docs.block_ssz([pair[slot % 2]], slot))
    write(tmp_path / "block_10.ssz", docs.block_ssz([], 10))
    assert valid(remote, tmp_path) == 10
    (tmp_path / "blobs_4.ssz").unlink()
    assert "block_4.ssz: it has commitments" in error_of(BAD_INPUT, "verify", remote, tmp_path)


def test_the_files_of_a_real_node(remote):
    real = vectors() / "node-replies"
    for block in "block_2.ssz", "block_2.json":
        assert valid(remote, real / "blobs_2.json", real / block) == 1
    assert valid(remote, real / "columns_4_two.json", real / "block_4.json") == 2


def submission(bundle, *more):
    return container(bytes(236), [docs.PAYLOAD], [bundle], *more, docs.SIGNATURE)


CONTAINERS = {
    "Deneb's submission": submission,
    "a submission": lambda bundle: submission(bundle, [docs.ssz_list([b""] * 3)]),
    "a relay's reply": lambda bundle: container([docs.PAYLOAD], [bundle]),
    "raw snappy": docs.raw_snappy,
    "framed snappy": docs.framed_snappy,
    "two streams of it": lambda ssz: docs.framed_snappy(ssz[:9]) + docs.framed_snappy(ssz[9:]),
}


@pytest.mark.parametrize("form", CONTAINERS)
def test_a_bundle_is_found_inside(remote, pair, form):
    blobs = [pair[0], known(pair[1].blob[:320].ljust(131072, b"\0"))]
    file = CONTAINERS[form](docs.bundle_ssz(blobs))
    assert valid(remote, "-", stdin=file) == 2
    error_of(BAD_INPUT, "verify", remote, "-", stdin=file[:-20])


def test_a_blocks_contents_in_ssz(remote, pair):
    def contents(blobs):
        lists = b"".join(b.blob_proof for b in pair), b"".join(b.blob for b in pair)
        return docs.ssz_list([docs.block_ssz(blobs), *lists])

    assert valid(remote, "-", stdin=contents(pair)) == 2
    error_of(FALSE_PROOF, "verify", remote, "-", stdin=contents(pair[::-1]))
    error_of(BAD_INPUT, "verify", remote, "-", stdin=contents(pair[:1]))


def test_damage_to_snappy_is_named(remote, pair, tmp_path):
    sidecar = docs.sidecars_ssz(pair)[0]
    framed, raw = docs.framed_snappy(sidecar), docs.raw_snappy(sidecar)
    for content, words in [
        (framed[:99] + bytes([framed[99] ^ 1]) + framed[100:], "checksum"),
        (framed[:-9], "snappy data is truncated"),
        (framed + b"\2\0\0\0", "no known kind"),
        (raw[:-1], "snappy data is damaged or truncated"),
        (b"\xff\xff\xff\xff\x0f" + raw[3:], "limit"),
    ]:
        path = write(tmp_path / "file.ssz_snappy", content)
        assert words in error_of(BAD_INPUT, "verify", remote, path)


def test_prysms_file_must_agree_with_its_table(remote, pair):
    file = docs.prysm_file(pair, [90, 3, 7])
    assert b"3 columns of 2 blobs" in run("verify", remote, "-", stdin=file)
    short = file[: -len(docs.column_ssz(pair, 7))]
    assert "2 of the 3 columns" in error_of(BAD_INPUT, "verify", remote, "-", stdin=short)
    other = short + docs.column_ssz(pair, 8)
    assert "column 8 is not where" in error_of(BAD_INPUT, "verify", remote, "-", stdin=other)


@pytest.mark.parametrize("packed", [False, True])
def test_bookkeeping_is_passed_over_and_nothing_else(remote, pair, packed, tmp_path):
    members = {
        "teku/ab/cd/abcd": docs.sidecars_json(pair),
        "teku/0-99999_index.dat": "9 abcd\n",
        "lockfile": {"archiver_id": "a"},
        "backfill_processes": {},
        "logs/today": "hello!",
        "teku/notes.txt": "hello!",
    }
    for name, content in ({"all.tar": docs.tar(members)} if packed else members).items():
        write(tmp_path / name, content)
    assert "notes.txt" in error_of(BAD_INPUT, "verify", remote, tmp_path, "--exclude=logs")
    output, errors = finish(start("verify", remote, tmp_path, "--exclude=logs/", "--exclude=*.txt"))
    assert (output.count(b": valid"), errors.count("passed over")) == (2, 3)
    assert "leaves no file" in error_of(BAD_INPUT, "verify", remote, tmp_path, "--exclude=*")


def test_a_members_name_gives_a_result_no_control_characters(remote, pair, tmp_path):
    names = ["a\nb", "\x1b[2J/c\x7f", "d\x9b", "é"]
    archive = write(tmp_path / "in.tar", docs.tar(dict.fromkeys(names, pair[0].blob)))
    run("prove", remote, "--compute=commitment", archive, f"--output_dir={tmp_path}/out")
    results = [str(path) for path in tmp_path.rglob("*.json")]
    assert len(results) == len(names)
    assert all(name.isprintable() for name in results)


def xz_with_a_dictionary_of_4_gib():
    packed = bytearray(lzma.compress(b"[" + b" " * 999))
    packed[16] = 40
    packed[20:24] = struct.pack("<I", zlib.crc32(packed[12:20]))
    return bytes(packed)


def repeated(start, piece, count, end=b"{}]"):
    return gzip.compress(start) + gzip.compress(encoded(piece) + b",") * count + gzip.compress(end)


COSTLY = {
    "long proofs": (
        lambda: repeated(b"[", {"proof": to_hex(bytes(2**20 + 1))}, 800),
        "expected 48",
    ),
    "proofs of a KiB": (
        lambda: repeated(b"[", {"proofs": hexes([bytes(1000)] * 1000)}, 800),
        "more than 1024 blobs",
    ),
    "long cells": (
        lambda: repeated(b"[", {"cells": [to_hex(bytes(2**23 + 1))], "cell_indices": [1]}, 128),
        "expected 2048",
    ),
    "xz": (xz_with_a_dictionary_of_4_gib, "limit of 128 MiB"),
    "zstd": (lambda: b"\x28\xb5\x2f\xfd\0\xa8\1\0\0", "limit of 128 MiB"),
    "nulls": (lambda: repeated(b"[", b"null," * 9999 + b"null", 200), "more are null"),
    "documents of nulls": (lambda: gzip.compress(b"[null]" * 100_000), "more lines like those"),
    "bad lines": (lambda: gzip.compress(b"[]\n" + b"[x]\n" * 100_000), "more lines like those"),
    "a long name": (lambda: docs.tar({"a" * 9999: b""}), "limit of 4096 bytes"),
}


@pytest.mark.parametrize("kind", COSTLY)
def test_a_small_file_costs_little_and_says_little(remote, kind, tmp_path):
    make, words = COSTLY[kind]
    command = [FK20, "verify", remote, "--keep_going", write(tmp_path / "file", make())]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        errors = process.stderr.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) == BAD_INPUT
    assert words in errors
    assert len(errors) < 100_000
    assert usage.ru_maxrss >> 10 < (512 if kind == "long cells" else 256)
