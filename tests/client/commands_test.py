"""Each command, against a real server, with c-kzg as the judge."""

import hashlib
import json
import subprocess
import sys

import pytest

from tests.client.cli import (
    BAD_INPUT,
    FALSE_PROOF,
    OUTAGE,
    blobs_of,
    error_of,
    finish,
    from_hex,
    run,
    start,
    to_hex,
)
from tests.client.documents import rlp
from tests.service.oracle import known, sample, vectors


def as_json(*entries):
    return json.dumps({"blobs": entries}).encode()


def entry(seed=1):
    """What `prove --json` should say of a blob."""
    truth = sample(seed)
    return {
        "blob": to_hex(truth.blob),
        "commitment": to_hex(truth.commitment),
        "versioned_hash": to_hex(b"\1" + hashlib.sha256(truth.commitment).digest()[1:]),
        "cell_proofs": [to_hex(proof) for proof in truth.proofs],
    }


def unrlp(data):
    """The items that lie back to back in `data`."""
    items = []
    while data:
        code = data[0] - (0xC0 if data[0] >= 0xC0 else 0x80)
        start = 0 if code < 0 else 1 + max(code - 55, 0)
        end = 1 if code < 0 else start + (code if code < 56 else int.from_bytes(data[1:start]))
        items.append(unrlp(data[start:end]) if data[0] >= 0xC0 else data[start:end])
        data = data[end:]
    return items


def test_prove_gives_ckzg_bytes_from_the_server_and_from_this_cpu(remote, tmp_path):
    (tmp_path / "10").write_bytes(sample(2).blob)
    (tmp_path / "9").write_text(to_hex(sample(1).blob))
    (tmp_path / ".hidden").write_text("not a blob")
    expected = [
        entry(seed) | {"file": str(tmp_path / name), "index": 0}
        for seed, name in [(1, "9"), (2, "10")]
    ]
    assert blobs_of("prove", remote, tmp_path) == expected
    assert blobs_of("prove", tmp_path, "--local") == expected
    summary = run("prove", remote, "-", stdin=sample(1).blob).decode()
    assert entry()["commitment"] in summary
    assert entry()["cell_proofs"][127] in summary


@pytest.mark.parametrize(
    "flags", [[], ["--compute=commitment,cells,cell_proofs", "--cell_size=32"]]
)
def test_the_output_of_prove_is_input_to_verify_and_recover(remote, flags):
    proved = run("prove", remote, "--json", *flags, "-", stdin=sample(1).blob)
    assert blobs_of("verify", remote, "-", stdin=proved)[0]["valid"]
    [recovered] = blobs_of("recover", remote, "-", stdin=proved)
    assert from_hex(*recovered["cells"]) == b"".join(sample(1).cells)
    assert recovered["cell_proofs"] == json.loads(proved)["blobs"][0]["cell_proofs"]


def test_recover_takes_any_half_of_the_cells_in_any_order(remote):
    indices = list(range(127, 0, -2))
    cells = [to_hex(cell) for cell in sample(1).cells]
    listed = {"cell_indices": indices, "cells": [cells[i] for i in indices]}
    holed = {"cells": [cell if i % 3 else None for i, cell in enumerate(cells)]}
    for result in blobs_of("recover", remote, "-", stdin=as_json(listed, holed)):
        assert (result["cells"], result["cell_proofs"]) == (cells, entry()["cell_proofs"])

    too_few = {"cell_indices": indices[1:], "cells": listed["cells"][1:]}
    error = error_of(BAD_INPUT, "recover", remote, "-", stdin=as_json(listed, too_few))
    assert "standard input: blob 1: " in error
    assert "63" in error


def test_verify_finds_each_kind_of_false_claim(remote):
    good, other = entry(1), entry(2)
    column = {
        "commitment": good["commitment"],
        "cell_indices": [70],
        "cells": [to_hex(sample(1).cells[70])],
        "cell_proofs": good["cell_proofs"][70:71],
    }
    cases = [
        (good | {"blob_proof": to_hex(sample(1).blob_proof)}, None),
        (column, None),
        (good | {"commitment": other["commitment"]}, "the commitment is not"),
        (good | {"versioned_hash": other["versioned_hash"]}, "the versioned hash is not"),
        (good | {"blob_proof": to_hex(sample(2).blob_proof)}, "the blob proof is false"),
        (good | {"cell_proofs": good["cell_proofs"][:127] + other["cell_proofs"][127:]}, "false"),
        (good | {"blob_proof": to_hex(bytes(48))}, "malformed"),
        (good | {"cell_indices": [71], "cells": column["cells"]}, "cell 71 is not"),
        (column | {"cell_indices": [71]}, "a cell proof is false"),
    ]
    file = as_json(*(claim for claim, _ in cases))
    output, error = finish(start("verify", remote, "--json", "-"), file, FALSE_PROOF)
    assert "standard input: blob 2: the commitment is not the blob's; and 6 more" in error
    for (_, reason), verdict in zip(cases, json.loads(output)["blobs"], strict=True):
        assert verdict["valid"] if reason is None else reason in verdict["reason"]


def test_verify_passes_nothing_that_it_could_not_check(remote, nowhere):
    assert "no commitment" in error_of(BAD_INPUT, "verify", remote, "-", stdin=sample(1).blob)
    assert "UNAVAILABLE" in error_of(OUTAGE, "verify", nowhere, "-", stdin=as_json(entry()))


def test_upgrade_gives_cell_proofs_and_checks_the_hashes(remote):
    truth = sample(1)

    def transaction(*sidecar, hash_of=1):
        versioned_hash = entry(hash_of)["versioned_hash"]
        body = [b"\1"] * 5 + [bytes(20), b"", b"", [], b"\1", [from_hex(versioned_hash)]]
        return b"\3" + rlp([body + [b"\1"] * 3, *sidecar])

    v0 = [truth.blob], [truth.commitment], [truth.blob_proof]
    v1 = transaction(b"\1", [truth.blob], [truth.commitment], truth.proofs)
    assert run("upgrade", remote, "-", stdin=transaction(*v0)).decode() == to_hex(v1) + "\n"
    assert run("upgrade", remote, "--binary", "-", stdin=v1) == v1

    wrong_hash = transaction(*v0, hash_of=2)
    assert "versioned hash" in error_of(FALSE_PROOF, "upgrade", remote, "-", stdin=wrong_hash)
    wrong_blob = transaction([sample(2).blob], *v0[1:])
    assert "not the blob's" in error_of(FALSE_PROOF, "upgrade", remote, "-", stdin=wrong_blob)
    assert "not in a transaction" in error_of(BAD_INPUT, "upgrade", remote, "-", stdin=truth.blob)


def test_real_files_give_their_recorded_values(remote):
    recorded = json.loads((vectors() / "real-blobs.json").read_text())
    files = sorted((vectors() / "real-blobs").iterdir())
    assert [file.name for file in files] == sorted(recorded)
    results = blobs_of("prove", remote, "--compute=commitment,blob_proof,cells,cell_proofs", *files)
    assert [
        {
            "commitment": result["commitment"][2:],
            "blob_proof": result["blob_proof"][2:],
            "cells_sha256": hashlib.sha256(from_hex(*result["cells"])).hexdigest(),
            "cell_proofs_sha256": hashlib.sha256(from_hex(*result["cell_proofs"])).hexdigest(),
        }
        for result in results
    ] == [blob for file in files for blob in recorded[file.name]["blobs"]]
    with_claims = [file for file in files if not file.name.startswith("starknet")]
    assert b"all valid" in run("verify", remote, *with_claims)


def test_the_sepolia_transaction_survives_a_downgrade_and_an_upgrade(remote):
    original = from_hex((vectors() / "real-blobs/sepolia_tx_v1_3blobs.rlp.hex").read_text())
    [[body, _, blobs, commitments, _]] = unrlp(original[1:])
    v0 = b"\3" + rlp([body, blobs, commitments, [known(blob).blob_proof for blob in blobs]])
    assert from_hex(run("upgrade", remote, "-", stdin=v0).decode()) == original


def test_info_and_health(remote, nowhere):
    info = json.loads(run("info", remote, "--json"))
    assert (info["field_elements_per_cell"], info["max_blobs_per_request"]) == ([64, 32], 512)
    assert b"(mainnet)" in run("info", remote)
    assert run("health", env={"FK20_SERVER": remote.removeprefix("--server=")}) == b"SERVING\n"
    assert ".absent: UNAVAILABLE" in error_of(OUTAGE, "health", nowhere)


def test_the_python_example(server, tmp_path):
    (tmp_path / "blob").write_bytes(sample(1).blob)
    command = [sys.executable, "examples/prove.py", server.address, tmp_path / "blob"]
    output = subprocess.check_output(command, text=True)
    assert f"commitment {entry()['commitment']}" in output
    assert f"128 cell proofs, the last {entry()['cell_proofs'][-1]}" in output


def test_the_batch_poster_example_falls_back(nowhere):
    command = ["examples/batch_poster", nowhere.removeprefix("--server=")]
    result = subprocess.run(command, input=b"batch", capture_output=True, check=True)
    commitment = known(run("encode", "-", stdin=b"batch")).commitment
    assert from_hex(result.stdout.decode())[1:] == hashlib.sha256(commitment).digest()[1:]
    assert b"proved here: UNAVAILABLE" in result.stderr


def test_bench_recovers_blobs_and_verifies_their_columns(remote):
    flags = remote, "--json", "--blobs=2", "--batch=2", "--duration=200ms", "--warmup=0"
    recovery = json.loads(run("bench", "--method=recover", *flags))
    columns = json.loads(run("bench", "--method=verify", "--columns=3", *flags))
    for report in (recovery, columns):
        assert (report["correct"], report["failed_calls"], report["verified_blobs"]) == (True, 0, 2)
    assert columns["cells_per_second"] == pytest.approx(3 * columns["blobs_per_second"], rel=0.01)
    assert "--columns needs --method=verify" in error_of(BAD_INPUT, "bench", remote, "--columns=2")
