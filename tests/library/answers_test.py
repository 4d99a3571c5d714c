"""libfk20 answers as c-kzg does."""

import ctypes
import json
from pathlib import Path

import pytest

from tests.library.abi import BADARGS, MAINNET_SETUP, OK, OUTPUTS, Answer
from tests.library.differential import compare
from tests.service.oracle import sample

WORDS = Path(MAINNET_SETUP).read_text().split()
LAGRANGE, G2, MONOMIAL = WORDS[2:4098], WORDS[4098:4163], WORDS[4163:]
HAS_IFMA = "avx512ifma" in Path("/proc/cpuinfo").read_text()


def packed(*sections):
    return [bytes.fromhex("".join(section)) for section in sections]


def assert_commits(kzg):
    assert kzg.call("blob_to_kzg_commitment", sample(0).blob).outputs == (sample(0).commitment,)


@pytest.mark.parametrize("isa", ["auto", "scalar"] if HAS_IFMA else ["auto"])
def test_mutated_calls_get_ckzgs_answers(load, isa):
    load(cpu_isa=isa)
    outcomes = compare(seed=1, count=900, costly=0.2)
    for name in OUTPUTS:
        expected = ["true", "false"] if name.startswith("verify") else ["result"]
        assert all(outcomes[name, outcome] for outcome in [*expected, "malformed"]), outcomes


def test_and_so_they_do_through_a_server(load, server):
    before = load(server=server.address, trust="verdicts", timeout="2m").counts()
    compare(seed=2, count=400, costly=0.1)
    after = load().counts()
    assert after["service"] > before["service"]
    assert after["outages"] == before["outages"]


@pytest.mark.parametrize("null", [(), (1,)])
@pytest.mark.parametrize("count", [65, 128])
def test_cells_of_no_one_blob_fail_recovery(load, count, null):
    cells = b"".join([*sample(0).cells[: count - 1], sample(1).cells[count - 1]])
    arguments = list(range(count)), cells, count
    assert load().call("recover_cells_and_kzg_proofs", *arguments, null=null) == Answer(BADARGS)


def test_a_null_pointer_or_an_unloaded_setup_is_an_error_with_a_cause(load):
    kzg = load()
    kzg.library.fk20_last_error.restype = ctypes.c_char_p
    assert kzg.call("blob_to_kzg_commitment", None).code == BADARGS
    assert kzg.call("verify_blob_kzg_proof_batch", None, None, None, 1).code == BADARGS
    assert kzg.library.fk20_last_error() == b"a pointer is NULL"
    for settings in [kzg.settings, kzg.settings, None]:
        kzg.library.free_trusted_setup(settings)
    assert kzg.call("blob_to_kzg_commitment", sample(0).blob).code == BADARGS
    assert kzg.library.fk20_last_error() == b"no setup is loaded"


def test_the_settings_may_move_and_nothing_is_written_past_them(load):
    kzg = load()
    kzg.settings = first = ctypes.create_string_buffer(bytes(80) + b"fence")
    assert kzg.load_points(*packed(MONOMIAL, LAGRANGE, G2), precompute=15) == OK
    assert first[80:85] == b"fence"
    kzg.settings = ctypes.create_string_buffer(first.raw)
    ctypes.memset(first, 0xFF, 80)
    assert_commits(kzg)


@pytest.mark.parametrize(
    ("sections", "precompute", "cause"),
    [
        ((MONOMIAL, LAGRANGE, G2), 16, "precompute is over 15"),
        ((MONOMIAL[:-1], LAGRANGE, G2), 0, "g1_monomial has 196560 bytes, expected 196608"),
        ((MONOMIAL, [], G2), 0, "g1_lagrange has 0 bytes"),
        ((MONOMIAL, MONOMIAL, G2), 0, "g1_lagrange"),
        ((MONOMIAL, LAGRANGE, ["00" * 96, *G2[1:]]), 0, "point 0 of g2_monomial is not a point"),
    ],
    ids=["precompute", "short", "empty", "monomial for Lagrange", "no point"],
)
def test_a_bad_setup_is_refused_with_its_cause(load, capfd, sections, precompute, cause):
    kzg = load()
    assert kzg.load_points(*packed(*sections), precompute=precompute) == BADARGS
    assert cause in capfd.readouterr().err
    assert kzg.settings.raw == bytes(80)


def test_every_way_to_load_mainnets_setup_gives_it(load, tmp_path):
    kzg = load()
    (tmp_path / "setup").write_bytes(b"\xef\xbb\xbf" + "\r\n".join(WORDS).upper().encode())
    assert kzg.load_file(tmp_path / "setup") == OK
    assert_commits(kzg)
    text = json.dumps({"g1_monomial": MONOMIAL, "g2_monomial": G2}).encode()
    for load_again in [
        lambda: kzg.library.fk20_load_mainnet_setup(kzg.settings),
        lambda: kzg.library.fk20_load_setup_text(kzg.settings, text, ctypes.c_size_t(len(text))),
    ]:
        kzg.library.free_trusted_setup(kzg.settings)
        assert load_again() == OK
        assert_commits(kzg)
