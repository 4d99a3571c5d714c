"""The core gives c-kzg's answers wherever it is built. `-m quick` is the part that CI runs."""

import pytest

from tests.drop_ins.cases import Case, cases, generated, make_case
from tests.drop_ins.commands import SETUP, Command
from tests.drop_ins.conformance import converse
from tests.library.abi import BADARGS, BLOB, CELL, ELEMENT, OK, Kzg, ckzg_path
from tests.library.differential import is_inconsistent_recovery
from tests.library.mutations import Calls, split
from tests.platforms.builds import ARM64, GCC_12, MACOS, MUSL, runner

NEHALEM = ["qemu-x86_64", "-cpu", "Nehalem"]
PLATFORMS = [
    pytest.param([], GCC_12, "", id="GCC 12", marks=pytest.mark.quick),
    pytest.param([], GCC_12, "-static", id="static with glibc"),
    pytest.param([], MUSL, "", id="static with musl"),
    pytest.param(["qemu-aarch64"], ARM64, "", id="arm64"),
    pytest.param(NEHALEM, GCC_12, "", id="Nehalem"),
]


def mutated(seed, count):
    """The calls of the differential test, with c-kzg's answers."""
    oracle = Kzg(ckzg_path())
    calls = Calls(oracle, seed, costly=0.05)
    for number in range(count):
        call = calls.next()
        extends = call.name == "compute_cells_and_kzg_proofs" and call.null == (1,)
        answer = oracle.call(call.name, *call.arguments(), null=call.null if extends else ())
        refused = answer.code != OK or is_inconsistent_recovery(oracle, call, answer)
        assert answer.code in (OK, BADARGS)
        elements = CELL if call.name.startswith(("recover", "verify_cell")) else BLOB
        inputs = [
            split(value or b"", elements if width == ELEMENT else width) if width else value or []
            for value, width in call.inputs
            if not isinstance(value, int)
        ]
        verdict = {(b"\0",): False, (b"\1",): True}.get(answer.outputs, answer.outputs)
        name = "compute_cells" if extends else call.name
        yield make_case(f"{name}, mutation {number}", name, inputs, None if refused else verdict)


@pytest.fixture(scope="module")
def differential():
    return list(mutated(seed=22, count=1500))


def wrong_answers(command: list, some: list[Case], **variables: str) -> list[str]:
    answers, _ = converse(Command([*command, SETUP]), [case.request for case in some], **variables)
    return [case.name for case, answer in zip(some, answers, strict=True) if answer != case.answer]


@pytest.mark.parametrize(("emulator", "toolchain", "link_flags"), PLATFORMS)
def test_the_vectors(emulator, toolchain, link_flags):
    assert wrong_answers([*emulator, runner(toolchain, link_flags)], cases()) == []


@pytest.mark.parametrize(("emulator", "toolchain", "link_flags"), PLATFORMS)
def test_mutated_calls(emulator, toolchain, link_flags, differential):
    assert wrong_answers([*emulator, runner(toolchain, link_flags)], differential) == []


@pytest.mark.quick
def test_each_function_without_adx():
    command = [*NEHALEM, runner(GCC_12, "-static")]
    assert wrong_answers(command, list(generated(0))) == []


@pytest.mark.parametrize(
    ("toolchain", "link_flags"),
    [pytest.param(GCC_12, "-static", marks=pytest.mark.quick), (MUSL, "")],
)
def test_a_static_program_says_why_it_has_no_service(toolchain, link_flags):
    _, log = converse(
        Command([runner(toolchain, link_flags), SETUP]), [], FK20_SERVER="unix:absent"
    )
    assert "a static program cannot load the transport" in log


def test_clangs_code_for_vectors():
    assert wrong_answers([runner(MUSL)], list(generated(0)), FK20_CPU_ISA="portable") == []


def test_it_links_for_arm64_macos():
    mach_o_for_arm64 = bytes.fromhex("cffaedfe0c000001")
    assert runner(MACOS).read_bytes().startswith(mach_o_for_arm64)
