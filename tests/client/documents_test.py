"""Each kind of file gives its blobs, and nothing that it claims passes unchecked."""

import base64
import gzip
import json
import lzma
import random
import struct
import subprocess
from pathlib import Path

import ckzg
import pytest

from tests.client import documents as docs
from tests.client.cli import (
    BAD_INPUT,
    FALSE_PROOF,
    blobs_of,
    error_of,
    finish,
    from_hex,
    run,
    start,
    to_hex,
)
from tests.client.documents import encoded, hexes, versioned_hash, write
from tests.service.oracle import (
    INFINITY,
    MAINNET_SETUP,
    evaluate,
    known,
    pack,
    random_elements,
    sample,
    setup,
    split,
)


def zstd(content):
    return subprocess.check_output(["zstd", "-q"], input=content)


def explorer_entry(blob):
    return {"commitment": to_hex(blob.commitment), "size": 131072, "data": to_hex(blob.blob)}


def hashes(blobs):
    return hexes(map(versioned_hash, blobs))


# Each takes the blobs that the file holds, and those that another part of it speaks of.
CLAIMS_ELSEWHERE = {
    "block contents": lambda held, claimed: {
        "signed_block": docs.block(claimed),
        "kzg_proofs": hexes(b.blob_proof for b in held),
        "blobs": hexes(b.blob for b in held),
    },
    "block after its bundle": lambda held, claimed: {
        "blobs_bundle": docs.bundle(held),
        "block": docs.block(claimed),
    },
    "block beside shuffled sidecars": lambda held, claimed: {
        "block": docs.block(claimed),
        "blob_sidecars": {"data": docs.sidecars_json(held)[::-1]},
    },
    "nested sidecar": lambda held, claimed: {
        "blobVersionedHashes": hashes(claimed),
        "data": to_hex(b"\xff" * 9000),
        "sidecar": docs.bundle(held),
    },
    "ethers": lambda held, claimed: {
        "blobs": [explorer_entry(b) for b in held],
        "blobVersionedHashes": hashes(claimed),
    },
    "hashes over several transactions": lambda held, claimed: {
        "transactions": [{"blobVersionedHashes": hashes([b])} for b in claimed],
        "bundle": docs.bundle(held),
    },
    "signer's reply": lambda held, claimed: {
        "result": {
            "raw": to_hex(docs.transaction(held)),
            "tx": {"blobVersionedHashes": hashes(claimed), **docs.bundle(held)},
        }
    },
    "test vector": lambda held, claimed: {
        "input": docs.bundle(held) | {"commitments": hexes(b.commitment for b in claimed)},
        "output": True,
    },
}


@pytest.mark.parametrize("shape", CLAIMS_ELSEWHERE)
@pytest.mark.parametrize("sort_keys", [False, True])
def test_a_claim_in_another_object_is_checked(remote, shape, sort_keys):
    a, b, c = sample(1), sample(2), sample(3)

    def verify(claimed, code):
        file = json.dumps(CLAIMS_ELSEWHERE[shape]([a, b], claimed), sort_keys=sort_keys).encode()
        return finish(start("verify", remote, "-"), file, code)[0].decode()

    assert verify([a, b], 0).count(": valid") == 2
    wrong = verify([a, c], FALSE_PROOF)
    assert (wrong.count(": valid"), wrong.count("INVALID")) == (1, 1)
    assert "valid" not in verify([a, b, c], BAD_INPUT)
    assert "valid" not in verify([a], BAD_INPUT)


def test_a_claim_without_its_blob_is_an_error(remote, tmp_path):
    a, b = sample(1), sample(2)
    for document, words in [
        ([{"blobVersionedHashes": hashes([b])}, docs.bundle([a])], "[0]: it has versioned hashes"),
        ({"block": docs.block([]), "bundle": docs.bundle([a])}, "0 commitments for 1 blobs"),
        ({"raw": to_hex(docs.transaction([a])), "tx": docs.bundle([b])}, "different blobs"),
        ({to_hex(versioned_hash(a)): "0x1234"}, "truncated"),
    ]:
        assert words in error_of(BAD_INPUT, "verify", remote, "-", stdin=encoded(document))
    files = write(tmp_path / "block", docs.block([b])), write(tmp_path / "a", docs.bundle([a]))
    assert "block: it has commitments, but no" in error_of(BAD_INPUT, "verify", remote, *files)


def test_a_key_or_a_file_name_claims_its_versioned_hash(remote, tmp_path):
    a, b = sample(1), sample(2)
    [name] = hashes([a])
    for blob, code in [(a, 0), (b, FALSE_PROOF)]:
        for file in [
            write(tmp_path / "map", {"data": {name: to_hex(blob.blob)}}),
            write(tmp_path / "entries", {name: explorer_entry(blob)}),
            write(tmp_path / f"{name}.bin", blob.blob),
            write(tmp_path / f"{name[2:]}.txt.gz", gzip.compress(to_hex(blob.blob).encode())),
        ]:
            assert b"valid" in finish(start("verify", remote, file), code=code)[0]
    # A block's root may begin with 01 too.
    assert b"all valid" in run("verify", remote, write(tmp_path / name, docs.sidecars_json([b])))


def test_recover_checks_every_claim_against_what_it_recovered(remote):
    a, b = sample(1), sample(2)
    claims = {
        "commitment": to_hex(a.commitment),
        "versioned_hash": hashes([a])[0],
        "blob_proof": to_hex(a.blob_proof),
        "cell_proofs": hexes(a.proofs[64:]),
    }
    for name, claim in claims.items():
        half = {"cell_indices": list(range(64, 128)), "cells": hexes(a.cells[64:]), name: claim}
        flags = "--compute=cells", "--cell_indices=3"
        [result] = blobs_of("recover", remote, *flags, "-", stdin=encoded(half))
        assert set(result) == {"file", "index", "cell_indices", "cells"}
        assert result["cells"] == hexes(a.cells[3:4])
        half["cells"][0] = to_hex(b.cells[64])
        assert "does not match" in error_of(
            FALSE_PROOF, "recover", remote, "-", stdin=encoded(half)
        )


def test_a_placeholder_is_named_and_is_not_called_a_proof(remote):
    def verify(blob, proof, version="fulu", code=0):
        data = [docs.sidecars_json([blob])[0] | {"kzg_proof": to_hex(proof)}]
        file = encoded({"data": data, "version": version})
        return finish(start("verify", remote, "-"), file, code)[0].decode()

    for proof in (INFINITY, bytes(48)):
        assert "valid (commitment; no blob proof, only Fulu's" in verify(sample(1), proof)
        assert "INVALID" in verify(sample(1), proof, "deneb", FALSE_PROOF)
    assert "valid (commitment, blob proof)" in verify(known(bytes(131072)), INFINITY)


def decimals(blob):
    return [int.from_bytes(element) for element in split(blob.blob, 32)]


FORMS = {
    "ssz sidecars": lambda pair: b"".join(docs.sidecars_ssz(pair)),
    "ssz sidecars after an offset": lambda pair: b"\4\0\0\0" + b"".join(docs.sidecars_ssz(pair)),
    "ssz sidecars in hex": lambda pair: to_hex(b"".join(docs.sidecars_ssz(pair))),
    "unsigned transaction": lambda pair: docs.transaction(pair, signed=False),
    "transactions without 0x": lambda pair: "\n".join(docs.transaction([b]).hex() for b in pair),
    "explorer": lambda pair: {"transactions": [{"blobs": [explorer_entry(b)]} for b in pair]},
    "base64 lines": lambda pair: b"\r\n".join(base64.b64encode(b.blob) for b in pair),
    "decimal lines": lambda pair: "\r\n".join(str(n) for b in pair for n in decimals(b)),
    "decimal lists": lambda pair: [decimals(b) for b in pair],
    "decimal strings": lambda pair: [{"blob": list(map(str, decimals(b)))} for b in pair],
    "utf-16 with other letters": lambda pair: json.dumps(
        {"notes": ["é𝄞" * 2000] * 20, "data": docs.sidecars_json(pair)}, ensure_ascii=False
    ).encode("utf-16"),
    "escapes": lambda pair: json.dumps({'a"\\': '\\"', **docs.bundle(pair)}).replace(
        "e", "\\u0065"
    ),
}
PACKINGS = {
    "plain": lambda content: content,
    "gzip": lambda content: gzip.compress(content[:999], 1) + gzip.compress(content[999:], 1),
    "zstd": zstd,
    "xz": lambda content: lzma.compress(content, preset=0),
    "tar.gz": lambda content: gzip.compress(docs.tar({"./._a": "x", "./b/c": zstd(content)}), 1),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_blobs_however_it_is_packed(form, tmp_path):
    # `decode` checks every byte. The last blob is mostly padding, and so valid at any offset.
    payload = random.Random(1).randbytes(127000)
    pair = [known(blob) for blob in split(run("encode", "-", stdin=payload), 131072)]
    for name, packing in PACKINGS.items():
        content = packing(encoded(FORMS[form](pair)))
        assert run("decode", "-", stdin=content) == payload, name
        assert run("decode", write(tmp_path / "file", content)) == payload, name


def test_ssz_sidecars_are_told_from_raw_blobs_in_a_pipe_and_in_a_file(remote, tmp_path):
    blobs = [known(bytes(131072)), sample(1), sample(2)] * 2
    sidecars = docs.sidecars_ssz(blobs)
    for first in (0, 4):  # The index 4 is spelled as an offset is.
        for offset in (b"", struct.pack("<I", 4)):
            file = offset + b"".join(sidecars[first:] + sidecars)
            count = len(sidecars[first:] + sidecars)
            assert run("verify", remote, "-", stdin=file).count(b": valid") == count
            assert run("verify", remote, write(tmp_path / "f", file)).count(b": valid") == count
    cut = write(tmp_path / "f", b"".join(sidecars)[:-1])
    assert "sidecar 5 is truncated" in error_of(BAD_INPUT, "verify", remote, cut)
    raw = b"".join(b.blob for b in blobs)
    results = blobs_of("prove", remote, "--compute=commitment", "--no_blobs", "-", stdin=raw)
    assert [r["commitment"] for r in results] == hexes(b.commitment for b in blobs)


@pytest.mark.parametrize("packing", ["gzip", "zstd", "xz", "tar.gz"])
def test_damaged_packing_is_refused(packing):
    content = bytearray(
        PACKINGS[packing](run("encode", "-", stdin=random.Random(2).randbytes(9999)))
    )
    assert "truncated" in error_of(BAD_INPUT, "decode", "-", stdin=bytes(content[:-9]))
    content[5000] ^= 1
    assert " data is damaged" in error_of(BAD_INPUT, "decode", "-", stdin=bytes(content))


def test_the_limits_hold_after_unpacking():
    endless = gzip.compress(b'["') + gzip.compress(b"0" * (1 << 20)) * 1000
    assert "longer than the limit" in error_of(BAD_INPUT, "decode", "-", stdin=endless)
    nested = sample(1).blob
    for _ in range(5):
        nested = gzip.compress(nested, 1)
    assert "packed more than 4 times" in error_of(BAD_INPUT, "decode", "-", stdin=nested)


def test_a_blob_that_begins_as_a_compressed_file_is_a_blob(remote):
    for start_of_blob in (gzip.compress(b"hello"), zstd(b"hello")):
        blob = start_of_blob.ljust(131072, b"\0")
        [result] = blobs_of("prove", remote, "--compute=commitment", "-", stdin=blob)
        assert result["blob"] == to_hex(blob)


def test_an_error_says_what_the_file_is(tmp_path):
    blob = sample(1).blob
    for content, words in [
        (random.Random(3).randbytes(400_000), "the format is not recognised"),
        (docs.rlp([docs.transaction([sample(1)])]).hex(), "the format is not recognised"),
        ("Dear reader: this is a letter.", "the format is not recognised"),
        (bytes(131072 + 500), "not a whole number of blobs"),
        (to_hex(blob[:-1]), "it has 131071 of 131072 bytes"),
        (blob[:-1].hex() + "\r\n", "it has 131071 of 131072 bytes"),
        (to_hex(blob[:65535]), "it has 65535 of 131072 bytes"),
        ("\n".join(map(str, blob)), "may be bytes or elements"),
        ("1\n" * 4095, "4095 of 4096 decimal elements"),
        ({"code": 404, "message": "NOT_FOUND: block"}, "error response: NOT_FOUND: block"),
        ({"id": 1, "error": {"code": -1, "message": "a\nb"}}, "error response: a\\nb"),
        ({"error": "rate limited"}, "error response: rate limited"),
    ]:
        file = write(tmp_path / "file", content)
        output, error = finish(start("prove", "--local", file), code=BAD_INPUT)
        assert words in error
        assert (output, "--format=raw" in error, "element 2" in error) == (b"", False, False)


def test_an_archive_may_have_blocks_without_blobs_and_linked_folders(remote, tmp_path):
    blocks = {"1": {"data": docs.sidecars_json([sample(1)])}, "2": {"data": []}, "3.ssz": b""}
    for name, content in blocks.items():
        write(tmp_path / "archive" / name, content)
    write(tmp_path / "elsewhere/4", docs.bundle([sample(2)]))
    (tmp_path / "archive/linked").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "archive/loop").symlink_to(tmp_path / "archive")
    verdicts = blobs_of("verify", remote, tmp_path / "archive")
    assert [Path(verdict["file"]).name for verdict in verdicts] == ["1", "4"]
    [verdict] = blobs_of("verify", remote, "-", stdin=docs.tar(blocks))
    assert verdict["file"] == "standard input/1"
    assert "no blobs" in error_of(BAD_INPUT, "verify", remote, tmp_path / "archive/2")


def test_upgrade_takes_a_signers_reply_and_warns_of_too_many_blobs(remote):
    reply = CLAIMS_ELSEWHERE["signer's reply"]([sample(1)], [sample(1)])
    upgraded = run("upgrade", remote, "--binary", "-", stdin=encoded(reply))
    assert upgraded == docs.transaction([sample(1)], version=1)
    seven = [sample(1)] * 7
    process = start("upgrade", remote, "--binary", "-")
    output, warning = finish(process, docs.transaction(seven, signed=False))
    assert output == docs.transaction(seven, version=1, signed=False)
    assert "at most 6" in warning


def test_open_gives_ckzg_bytes_which_verify_reads(remote):
    proof, value = ckzg.compute_kzg_proof(sample(1).blob, (300).to_bytes(32), setup())
    for point in ("300", "0x12c"):
        [opening] = blobs_of("open", remote, f"--point={point}", "-", stdin=sample(1).blob)
        assert from_hex(opening["proof"], opening["value"]) == proof + value
    assert b"valid (versioned hash, opening)" in run("verify", remote, "-", stdin=encoded(opening))
    false = encoded(opening | {"value": opening["point"]})
    assert "the opening is false" in error_of(FALSE_PROOF, "verify", remote, "-", stdin=false)


def test_coefficients_give_the_results_of_their_blob(remote):
    coefficients = random_elements(5)
    truth = known(pack(evaluate(coefficients)))
    flags = "--basis=coefficients", "--cell_indices=100"
    [result] = blobs_of("prove", remote, *flags, "-", stdin=pack(coefficients))
    assert from_hex(result["blob"], result["commitment"]) == truth.blob + truth.commitment
    assert result["cell_proofs"] == hexes(truth.proofs[100:101])


def test_only_mainnets_setup_may_lack_its_monomial_points(remote, tmp_path):
    words = Path(MAINNET_SETUP).read_text().split()[:4163]
    as_json = {"g1_lagrange": words[2:4098], "g2_monomial": words[4098:]}
    for content in ("\r\n".join(words), as_json):
        flag = f"--setup={write(tmp_path / 'setup', content)}"
        [result] = blobs_of(
            "prove", remote, flag, "--compute=commitment", "-", stdin=sample(1).blob
        )
        assert result["commitment"] == to_hex(sample(1).commitment)
    words[2], words[3] = words[3], words[2]
    write(tmp_path / "setup", "\n".join(words))
    assert "monomial section is missing" in error_of(BAD_INPUT, "prove", remote, flag, "-")
