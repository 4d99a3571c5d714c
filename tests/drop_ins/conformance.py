"""One suite for every wrapper of libfk20.

A wrapper's runner is a process that answers each line of its input with a line of output. A request
is a function's name and its arguments, with spaces between them. An argument is a list, with commas
between its values, or "-" if it has none; cell indices are decimal, and the rest hex after "0x".
The answer is "error", "true", "false", or the hex of all the outputs back to back. More words may
follow it.
"""

import subprocess
import tempfile
from collections.abc import Callable, Sequence
from typing import Any

import pytest

from tests.drop_ins.cases import Case, cases
from tests.drop_ins.commands import VERSION, Command
from tests.service.server import PATIENCE, Server

every_place = pytest.mark.parametrize("place", ["locally", "on a server", "with the server killed"])


def converse(
    runner: Command,
    requests: Sequence[str],
    half_way: Callable[[], None] = lambda: None,
    **variables: str,
) -> tuple[list[str], str]:
    """Its answers, and its standard error."""
    answers = []
    with tempfile.TemporaryFile("w+") as errors:
        pipes: dict[str, Any] = {
            "stdin": subprocess.PIPE,
            "stdout": subprocess.PIPE,
            "stderr": errors,
        }
        with runner.start(variables, text=True, **pipes) as process:
            assert process.stdin and process.stdout
            try:
                for number, request in enumerate(requests):
                    if number == len(requests) // 2:
                        half_way()
                    print(request, file=process.stdin, flush=True)
                    answers.append(process.stdout.readline().rstrip("\n"))
                process.stdin.close()
                assert process.wait(PATIENCE) == 0
            finally:
                process.kill()
                errors.seek(0)
                print(log := errors.read())
    return answers, log


def blobs_done(server: Server, step: str) -> float:
    return server.metrics().get(f'fk20_blobs_total{{step="{step}"}}', 0)


def check(runner: Command, place: str, start_server: Callable[[], Server]) -> None:
    """Every answer is right, and the server has done just the work that was its own."""

    def assert_answers(**arguments: Any) -> list[str]:
        answers, log = converse(runner, [case.request for case in cases()], **arguments)
        wrong = [
            c.name
            for c, answer in zip(cases(), answers, strict=True)
            if answer.split(" ")[0] != c.answer
        ]
        assert wrong == []
        start, *later = [line for line in log.splitlines() if line.startswith("libfk20: ")]
        assert start.startswith(f"libfk20: version {VERSION}, ")
        return later

    def assert_did(share: list[Case]) -> None:
        for step in ["prove", "open", "recover"]:
            assert blobs_done(server, step) >= sum(case.step == step for case in share) > 0
        assert blobs_done(server, "verify_blobs") == 0

    def kill() -> None:
        assert_did(cases()[: len(cases()) // 2])
        server.kill()

    if place == "locally":
        assert assert_answers() == []
        return
    with start_server() as server:
        variables = {"FK20_SERVER": server.address, "FK20_TIMEOUT": "2m"}
        if place == "on a server":
            assert assert_answers(**variables) == []
            assert_did(cases())
        else:
            [line] = assert_answers(half_way=kill, **variables)
            assert "the CPU takes over" in line
