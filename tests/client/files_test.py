"""How fk20 treats files, terminals and its arguments. No test here needs real proofs."""

import contextlib
import hashlib
import json
import os
import pty
import random
import signal
import subprocess
import time
from pathlib import Path

import pytest

from tests.client.cli import (
    BAD_INPUT,
    OTHER_FAILURE,
    blobs_of,
    error_of,
    finish,
    peak_mib,
    run,
    start,
    to_hex,
)
from tests.service.fake import BAD_BLOB, FaultyServer, blob, tag
from tests.service.server import wait_until

PIECE = 4095 * 31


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
    def peak_for(count):
        process = start("prove", fake, "--json", "--output=/dev/null", "-")
        for i in range(count):
            process.stdin.write(blob(i))
        peak = peak_mib(process)
        finish(process)
        return peak

    # The 1,600 more blobs are 200 MiB, and their JSON twice that.
    assert peak_for(2600) < peak_for(1000) + 100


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


def test_every_command_fails_on_a_full_disk(fake):
    bench = "bench", "--duration=10ms", "--warmup=0", "--check=0", "--blobs=1"
    with open("/dev/full", "wb") as full:
        for command in (["info"], ["health"], bench, ["prove", "-"], ["prove", "--help"]):
            process = start(*command, fake, stdout=full)
            assert "No space left" in finish(process, blob(1), OTHER_FAILURE)[1]


def test_an_open_descriptor_is_written_and_its_file_is_not_replaced(tmp_path):
    with (tmp_path / "log").open("ab") as log:
        (tmp_path / "link").symlink_to(f"/dev/fd/{log.fileno()}")
        for name in (f"/dev/fd/{log.fileno()}", f"/proc/self/fd/{log.fileno()}", tmp_path / "link"):
            run("encode", "-", "-o", name, pass_fds=[log.fileno()])
        run("encode", "-", "-o", "/dev/stderr", stderr=log)
    assert (tmp_path / "log").read_bytes() == run("encode", "-") * 4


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
        (["prove", "--local", "-x", "-"], "no flag -x"),
        (["prove", "--local", "--output=", "-"], "--output=: expected FILE"),
        (["prove", "--local", "--json=maybe", "-"], "--json=maybe: expected true or false"),
        (["prove", "--local", "--skip_existing", "-"], "needs --output_dir"),
        (["prove", "--local", "--output_dir=out", "-"], "standard input has no name"),
        (["prove", "--local", "--emit=columns", "--cell_size=32", "-"], "does not go with"),
        (["open", "--local", "-"], "--point"),
        (["open", "--local", "--point=0x" + "f" * 64, "-"], "expected ELEMENT"),
        (["completion", "csh"], "bash, zsh or fish"),
    ],
)
def test_a_wrong_argument_is_named(arguments, words):
    assert words in error_of(BAD_INPUT, *arguments, stdin=blob(1))


@pytest.mark.parametrize(
    "flags",
    [
        ["-o", "out", "--hex"],
        ["-o=out", "--hex=false", "--hex"],
        ["--output=other", "--hex=yes", "--output", "out"],
    ],
)
@pytest.mark.parametrize("name", [["[a,b]"], ["--", "-x"], ["--", "--hex="], ["++"]])
def test_flags_and_file_names_in_every_spelling(flags, name, tmp_path):
    (tmp_path / name[-1]).write_text("payload")
    run("encode", *flags, *name, cwd=tmp_path)
    assert (tmp_path / "out").read_bytes() == run("encode", "--hex", "-", stdin=b"payload")


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        ("fk20 re", "recover"),
        ("fk20 prove --keep", "--keep_going"),
        ("fk20 health --keep", ""),
        ("fk20 prove --format = b", "base64"),
        ("fk20 prove --priority u", "urgent"),
    ],
)
def test_bash_completes_commands_flags_and_values(words, offered):
    ask = f'COMP_WORDS=({words}) COMP_CWORD={words.count(" ")}; _fk20; echo "${{COMPREPLY[@]}}"'
    script = run("completion", "bash").decode() + ask
    assert subprocess.check_output(["bash", "-c", script], text=True).strip() == offered


def test_every_flag_is_in_the_manual():
    manual = Path("docs/cli.md").read_text()
    commands = [line.split()[0] for line in run("--help").decode().splitlines() if line[:2] == "  "]
    assert len(commands) == 11
    for command in commands:
        assert f"fk20 {command}" in manual
        for line in run(command, "--help").decode().splitlines():
            assert not line.startswith("  --") or "`" + line.strip().split("=")[0] in manual
