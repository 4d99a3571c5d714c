"""Long jobs: results that stay, resuming, going past bad files, pipes and memory."""

import json
import os
import random
import select
import time

import pytest

from tests.client import documents as docs
from tests.client.cli import (
    BAD_INPUT,
    FALSE_PROOF,
    OUTAGE,
    error_of,
    finish,
    peak_mib,
    run,
    start,
    to_hex,
)
from tests.client.documents import encoded, write
from tests.service.fake import BAD_BLOB, FaultyServer, blob, tag
from tests.service.oracle import Known, split
from tests.service.server import PATIENCE


def fake_known(number):
    """A blob with the fake engine's results."""
    return Known(
        blob(number), tag(number), tag(number), split(blob(number) * 2, 2048), [tag(number)] * 128
    )


def claim(number, proof=None):
    return {"blob": to_hex(blob(number)), "proof": to_hex(tag(proof or number))}


def tree(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def commitments(output):
    return [int(result["commitment"], 16) for result in json.loads(output)["blobs"]]


@pytest.mark.parametrize("bad", [b"junk\0", BAD_BLOB, '{"data": [', None], ids=range(4))
def test_results_before_an_error_are_kept(fake, tmp_path, bad):
    for i in range(102):
        write(tmp_path / str(i), blob(i))
    (tmp_path / "100").unlink()
    write(tmp_path / "100", bad) if bad else (tmp_path / "100").symlink_to("absent")
    flags = "prove", fake, "--no_blobs", "--compute=commitment", tmp_path
    output, error = finish(start(*flags), code=BAD_INPUT)
    assert commitments(output) == list(range(100))
    assert error.startswith(f"fk20: {tmp_path}/100: ")
    output, _ = finish(start(*flags, "--keep_going"), code=BAD_INPUT)
    assert commitments(output) == [*range(100), 101]


def test_the_blobs_before_the_cut_in_a_json_list_are_kept(fake):
    file = encoded({"data": [claim(i) for i in range(1, 6)]})[:-1000]
    assert finish(start("verify", fake, "-"), file, BAD_INPUT)[0].count(b": valid") == 4


def test_a_claim_that_comes_too_late_is_an_error_and_an_early_one_is_checked(fake):
    blobs = {"data": [{"blob": to_hex(blob(i))} for i in range(1, 201)]}
    block = {"block": docs.block([fake_known(i) for i in range(1, 201)])}
    assert run("verify", fake, "-", stdin=encoded(block | blobs)).count(b": valid") == 200
    late = encoded({"data": [claim(i) for i in range(1, 201)]} | block)
    assert "too late" in error_of(BAD_INPUT, "verify", fake, "-", stdin=late)


def test_output_dir_mirrors_the_tree_and_leaves_out_what_failed(fake, tmp_path):
    inputs, results = tmp_path / "in", tmp_path / "in/results"
    write(inputs / "a/1.bin", blob(1) + blob(2))
    write(inputs / "a/2.json", {"data": []})
    write(inputs / "b/bad", blob(3) + BAD_BLOB)
    write(inputs / "c.tar", docs.tar({"../../x": blob(4), "junk": b"\1", "y": blob(5)}))
    job = "prove", fake, inputs, "--output_dir", results, "--keep_going", "--skip_existing"
    _, errors = finish(start(*job), code=BAD_INPUT)
    assert "b/bad: blob 1: element 0" in errors
    assert "c.tar/junk: " in errors
    expected = {
        "a/1.bin.json": [1, 2],
        "a/2.json.json": [],
        "c.tar/x.json": [4],
        "c.tar/y.json": [5],
    }
    assert {name: commitments(output) for name, output in tree(results).items()} == expected

    write(inputs / "a/1.bin", "never read again")
    write(inputs / "b/bad", blob(3))
    write(inputs / "c.tar", docs.tar({"x": b"\1", "y": blob(5)}))
    assert b"Proved 1 blob " in run(*job)
    assert {name: commitments(output) for name, output in tree(results).items()} == expected | {
        "b/bad.json": [3]
    }


def test_keep_going_exits_with_the_worst_code_and_stops_for_an_outage(fake, nowhere, tmp_path):
    write(tmp_path / "1", claim(1, proof=2))
    write(tmp_path / "3", claim(3))
    assert error_of(FALSE_PROOF, "verify", fake, "--keep_going", tmp_path)
    write(tmp_path / "2", "{")
    output, _ = finish(start("verify", fake, "--keep_going", tmp_path), code=BAD_INPUT)
    assert output.count(b": valid") == 1
    assert output.endswith(b"1 invalid, and some input was not checked.\n")
    assert error_of(OUTAGE, "verify", nowhere, "--keep_going", tmp_path).count("\n") == 1


def test_a_resumed_verify_still_fails_for_what_was_false(fake, tmp_path):
    write(tmp_path / "in/1", claim(1, proof=2))
    write(tmp_path / "in/2", claim(2))
    job = "verify", fake, tmp_path / "in", f"--output_dir={tmp_path}/out", "--skip_existing"
    assert b"Checked 2 blobs" in finish(start(*job), code=FALSE_PROOF)[0]
    assert b"Checked 1 blob " in finish(start(*job), code=FALSE_PROOF)[0]


def test_columns_over_several_files_have_one_result_that_is_named_for_their_block(fake, tmp_path):
    for index in range(64):
        write(tmp_path / f"in/8/{index}", docs.column_ssz([fake_known(8)], index, slot=8))
    write(tmp_path / "in/9", docs.columns_file([fake_known(9)], range(64), "fulu", "ssz"))
    job = "recover", fake, tmp_path / "in", f"--output_dir={tmp_path}/out", "--emit=blobs"
    run(*job)
    (late, first), (own, second) = sorted(tree(tmp_path / "out").items())
    assert (late[:9], first, own, second) == ("8/slot-8-", blob(8), "9.blobs", blob(9))
    assert b"Skipped 2 " in run(*job, "--skip_existing")


def test_a_backfill_that_is_killed_and_loses_its_server_ends_with_the_same_files(tmp_path):
    generator = random.Random(17)
    inputs, calm, stormy = (tmp_path / name for name in ("in", "calm", "stormy"))
    for i in range(600):
        write(inputs / f"{i // 50}/{i}", blob(i) * (1 + i % 2))
    server = FaultyServer()
    job = "prove", f"--server={server.address}", inputs, "--no_blobs", "--skip_existing"
    run(*job, "--output_dir", calm)
    expected = tree(calm)

    def done():
        return sum(name[0] != "." for _, _, names in os.walk(stormy) for name in names)

    def progress(process):
        goal = done() + generator.randint(1, 20)
        while done() < goal and process.poll() is None:
            time.sleep(0.001)

    interrupted = 0
    for round_number in range(8):
        process = start(*job, "--output_dir", stormy)
        progress(process)
        if round_number % 3 == 0:
            with server:
                server.kill()
            server = FaultyServer(f"--listen={server.address}")
            progress(process)
        process.kill()
        interrupted += process.wait() < 0 and done() < len(expected)
        visible = {name: content for name, content in tree(stormy).items() if "/." not in name}
        assert visible.items() <= expected.items()
    with server:
        run(*job, "--output_dir", stormy)
    assert interrupted > 0
    assert tree(stormy) == expected


def answer(process, line):
    process.stdin.write(encoded(line) + b"\n")
    process.stdin.flush()
    assert select.select([process.stdout], [], [], PATIENCE)[0]
    return json.loads(process.stdout.readline())


@pytest.mark.parametrize(
    "spell",
    [to_hex, bytes.hex, lambda data: {"blob": to_hex(data)}, lambda data: [to_hex(data)]],
    ids=["hex", "bare hex", "object", "list"],
)
def test_standard_input_is_answered_line_by_line(fake, spell):
    process = start("prove", fake, "--jsonl", "--no_blobs", "--keep_going", "-")
    assert answer(process, spell(blob(0)))["commitment"] == to_hex(tag(0))
    for bad in (spell(BAD_BLOB), spell(b"\1\2"), '{"blob": "0x', "{}"):
        assert "standard input" in answer(process, bad)["error"]
    assert answer(process, spell(blob(7)))["commitment"] == to_hex(tag(7))
    assert finish(process, code=BAD_INPUT)[0] == b""


def test_transactions_and_columns_are_answered_line_by_line_too(fake):
    process = start("prove", fake, "--jsonl", "-")
    for number in (1, 2):
        line = to_hex(docs.transaction([fake_known(number)]))
        assert answer(process, line)["blob"] == to_hex(blob(number))
    finish(process)
    process = start("recover", fake, "--emit=blobs", "-")
    for number in (1, 2):
        line = docs.columns_file([fake_known(number)], range(64), "fulu", "json")
        assert answer(process, line) == {"data": [to_hex(blob(number))]}
    finish(process)


def test_an_error_ends_the_job_while_its_pipe_stays_open(fake):
    process = start("prove", fake, "-")
    process.stdin.write(encoded(to_hex(BAD_BLOB)) + b"\n")
    process.stdin.flush()
    assert process.wait(PATIENCE) == BAD_INPUT


def test_columns_that_wait_for_their_block_go_to_disk(fake, tmp_path):
    slots = range(1, 81)
    process = start("recover", fake, "--no_blobs", "-", env={"TMPDIR": str(tmp_path)})
    blocks = {slot: [fake_known(slot)] * 20 for slot in slots}
    for index in range(64):  # 210 MiB, of which no block is complete before the last round.
        for slot in slots:
            process.stdin.write(docs.column_ssz(blocks[slot], index, slot=slot))
    assert peak_mib(process) < 100
    assert commitments(finish(process)[0]) == [slot for slot in slots for _ in range(20)]
    assert list(tmp_path.iterdir()) == []
