"""The official vectors, through any wrapper of libfk20.

A wrapper's runner is a process that answers each line of its input with a line of output. A request
is a function's name and its arguments, with spaces between them. An argument is a list, with commas
between its values, or "-" if it has none; cell indices are decimal, and the rest hex after "0x".
The answer is "error", "true", "false", or the hex of all the outputs back to back. More words may
follow it.
"""

import functools
import random
import subprocess
import tarfile
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pytest
import yaml

from tests.drop_ins.commands import Command
from tests.service.oracle import vectors
from tests.service.server import PATIENCE, Server

# The ten functions, their arguments, and the step under which the server counts them.
FUNCTIONS = {
    "blob_to_kzg_commitment": ("blob", "prove"),
    "compute_kzg_proof": ("blob z", "open"),
    "compute_blob_kzg_proof": ("blob commitment", "prove"),
    "compute_cells": ("blob", None),
    "compute_cells_and_kzg_proofs": ("blob", "prove"),
    "recover_cells_and_kzg_proofs": ("cell_indices cells", "recover"),
    "verify_kzg_proof": ("commitment z y proof", None),
    "verify_blob_kzg_proof": ("blob commitment proof", None),
    "verify_blob_kzg_proof_batch": ("blobs commitments proofs", None),
    "verify_cell_kzg_proof_batch": ("commitments cell_indices cells proofs", None),
}

every_place = pytest.mark.parametrize("place", ["locally", "on a server", "with the server killed"])


@dataclass(frozen=True)
class Case:
    name: str
    request: str
    answer: str
    step: str | None  # None if the server is not to work on it.


def to_argument(value: Any) -> str:
    return ",".join(map(str, value)) or "-" if isinstance(value, list) else value


def to_answer(value: Any) -> str:
    if isinstance(value, list):
        return "".join(map(to_answer, value))
    return (
        value[2:]
        if isinstance(value, str)
        else {None: "error", True: "true", False: "false"}[value]
    )


@functools.cache
def cases() -> list[Case]:
    """In an order that puts every kind into both halves."""
    found = []
    with tarfile.open(vectors() / "kzg-spec-tests.tar.xz", "r|xz", bufsize=1024) as archive:
        for member in archive:
            function = [*member.name.split("/"), ""][1]
            if member.name.endswith("data.yaml") and function in FUNCTIONS:
                case = yaml.load(archive.extractfile(member), yaml.CSafeLoader)
                names, step = FUNCTIONS[function]
                request = " ".join(
                    [function, *(to_argument(case["input"][n]) for n in names.split())]
                )
                found.append(
                    Case(member.name, request, to_answer(case["output"]), case["output"] and step)
                )
    assert len(found) == 325
    found.sort(key=lambda case: case.name)
    random.Random(0).shuffle(found)
    return found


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
        return [line for line in log.splitlines() if line.startswith("libfk20: ")]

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
