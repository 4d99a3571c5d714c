"""Runs fk20 as a user would."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

from tests.service.server import PATIENCE

FK20 = os.path.abspath("client/fk20")
FALSE_PROOF, BAD_INPUT, OUTAGE, OTHER_FAILURE = 1, 2, 3, 4


def start(*arguments: object, **options: Any) -> subprocess.Popen[bytes]:
    pipes: dict[str, Any] = {
        "stdin": subprocess.PIPE,
        "stdout": subprocess.PIPE,
        "stderr": subprocess.PIPE,
    }
    return subprocess.Popen([FK20, *map(str, arguments)], **pipes | options)


def finish(
    process: subprocess.Popen[bytes], stdin: bytes = b"", code: int = 0
) -> tuple[bytes, str]:
    """Its standard output and its standard error, once it has exited with `code`."""
    try:
        output, errors = process.communicate(stdin, PATIENCE)
    finally:
        process.kill()
    text = (errors or b"").decode()
    assert process.returncode == code, text
    return output, text


def run(*arguments: object, stdin: bytes = b"", **options: Any) -> bytes:
    return finish(start(*arguments, **options), stdin)[0]


def blobs_of(*arguments: object, stdin: bytes = b"") -> Any:
    return json.loads(run(*arguments, "--json", stdin=stdin))["blobs"]


def error_of(code: int, *arguments: object, stdin: bytes = b"") -> str:
    return finish(start(*arguments), stdin, code)[1]


def peak_mib(process: subprocess.Popen[bytes]) -> int:
    """Its most resident memory so far."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) >> 10


def to_hex(value: bytes) -> str:
    return "0x" + value.hex()


def from_hex(*values: str) -> bytes:
    return b"".join(bytes.fromhex(value.removeprefix("0x")) for value in values)
