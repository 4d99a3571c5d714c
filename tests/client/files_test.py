"""How fk20 treats files, terminals and its arguments. No test here needs real proofs."""

import contextlib
import hashlib
import json
import os
import pty
import random
import signal
import time
from pathlib import Path

import pytest

from tests.client.cli import (
    BAD_INPUT,
    OTHER_FAILURE,
    blobs_of,
    error_of,
    finish,
    run,
    start,
    to_hex,
)
from tests.service.fake import BAD_BLOB, FaultyServer, blob, tag
from tests.service.server import wait_until

PIECE = 4095 * 31


@pytest.fixture(scope="module")
def fake():
    with FaultyServer() as server:
        yield f"--server={server.address}"


@pytest.mark.parametrize("size", [0, 1, PIECE, PIECE + 1, 3 * PIECE - 1])
@pytest.mark.parametrize("flags", [[], ["--hex"]])
def test_decode_undoes_encode(size, flags):
    data = random.Random(size).randbytes(size)
    assert run("decode", "-", stdin=run("encode", "-", *flags, stdin=data)) == data


def test_encode_writes_the_documented_format():
    data = random.Random(1).randbytes(PIECE + 40)
    expected = checksum = b""
    for index, piece in enumerate([data[:PIECE], data[PIECE:]]):
        header = b"\0FK20\1" + bytes([index == 1]) + index.to_bytes(4) + len(piece).to_bytes(4)
        checksum = hashlib.sha256(checksum + header + piece).digest()[:17]
        elements = b"".join(b"\0" + piece[at : at + 31] for at in range(0, len(piece), 31))
        expected += (header + checksum + elements).ljust(131072, b"\0")
    assert run("encode", "-", stdin=data) == expected
    assert "truncated" in error_of(BAD_INPUT, "decode", "-", stdin=expected[:131072])


def test_results_keep_their_order_across_batches(fake):
    results = blobs_of("prove", fake, "-", stdin=b"".join(map(blob, range(200))))
    assert [(result["index"], result["commitment"]) for result in results] == [
        (i, to_hex(tag(i))) for i in range(200)
    ]


def test_memory_does_not_grow_with_the_input(fake):
    def peak_kib(count):
        process = start("prove", fake, "--json", "--output=/dev/null", "-")
        for i in range(count):
            process.stdin.write(blob(i))
        status = Path(f"/proc/{process.pid}/status").read_text()
        finish(process)
        return int(status.split("VmHWM:")[1].split()[0])

    # The 1,600 more blobs are 200 MiB, and their JSON twice that.
    assert peak_kib(2000) < peak_kib(400) + 100 * 1024


def test_an_error_names_the_file_and_leaves_the_old_output(fake, tmp_path):
    good, bad, output = tmp_path / "good", tmp_path / 'b"ad\n', tmp_path / "out.json"
    good.write_bytes(blob(1) * 200)
    bad.write_bytes(blob(1) + BAD_BLOB)
    output.write_text("old")
    output.chmod(0o640)
    error = error_of(BAD_INPUT, "prove", fake, good, bad, "-o", output)
    assert error.endswith("ad\\n: blob 1: element 0 is not below the modulus\n")
    assert output.read_text() == "old"

    bad.write_bytes(blob(1))
    run("prove", fake, "--json", bad, "-o", output)
    assert len(json.loads(output.read_text())["blobs"]) == 1
    assert output.stat().st_mode & 0o777 == 0o640
    assert set(tmp_path.iterdir()) == {good, bad, output}


def test_an_interrupted_run_leaves_no_file(tmp_path):
    process = start("encode", "-", "--output", tmp_path / "out")
    process.stdin.write(bytes(4 * PIECE))
    wait_until(lambda: any(file.stat().st_size for file in tmp_path.iterdir()))
    process.terminate()
    assert process.wait() == -signal.SIGTERM
    assert list(tmp_path.iterdir()) == []


def test_a_failure_to_write_is_neither_bad_input_nor_an_outage(tmp_path):
    assert "No space left" in error_of(OTHER_FAILURE, "encode", "-", "-o", "/dev/full")
    assert "cannot write" in error_of(OTHER_FAILURE, "encode", "-", "-o", tmp_path / "no/file")


def test_a_long_job_shows_progress_on_a_terminal_only(tmp_path):
    (tmp_path / "blobs").write_bytes(blob(1) * 3)

    def errors_of_slow_job(**options):
        with FaultyServer() as server:
            server.inject("pause")
            process = start("prove", f"--server={server.address}", tmp_path / "blobs", **options)
            wait_until(server.held_batches)
            time.sleep(0.6)
            server.resume()
            return process.communicate()[1]

    assert errors_of_slow_job() == b""
    screen, terminal = pty.openpty()
    with contextlib.closing(open(screen, "rb", buffering=0)) as shown:
        errors_of_slow_job(stderr=terminal)
        os.close(terminal)
        assert b"33% 1 blobs" in shown.read(4096)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["proof"], "proof is not a command"),
        (["prove", "--local"], "name a file"),
        (["prove", "--local", "absent"], "absent: No such file"),
        (["prove", "--local", "--rate=1", "-"], "no flag --rate"),
        (["prove", "--local", "--format=yaml", "-"], "--format=yaml: expected auto|raw"),
        (["prove", "--local", "--timeout"], "expected DURATION"),
        (["prove", "--local", "--fallback", "-"], "does not go with"),
        (["prove", "--local", "--cell_indices=3,1-4", "-"], "cell index 3 is repeated"),
    ],
)
def test_a_wrong_argument_is_named(arguments, words):
    assert words in error_of(BAD_INPUT, *arguments, stdin=blob(1))


def test_every_flag_is_in_the_manual():
    manual = Path("docs/cli.md").read_text()
    commands = [line.split()[0] for line in run("--help").decode().splitlines() if line[:2] == "  "]
    assert len(commands) == 9
    for command in commands:
        assert f"fk20 {command}" in manual
        for line in run(command, "--help").decode().splitlines():
            assert not line.startswith("  --") or "`" + line.strip().split("=")[0] in manual
