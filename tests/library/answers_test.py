"""libfk20 answers as c-kzg does."""

import ctypes
import json
from pathlib import Path

import pytest

from tests.library.abi import BADARGS, BLOB, CELL, MAINNET_SETUP, OK, OUTPUTS, Answer
from tests.library.differential import compare
from tests.library.malformed import BAD_POINTS, malformed_calls
from tests.service.oracle import known, sample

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


@pytest.mark.parametrize("verifier", ["reference", "both"])
def test_and_so_they_do_from_the_reference_code(load, capfd, verifier):
    load(verify=verifier)
    compare(seed=3, count=400, costly=0.1)
    assert "disagrees" not in capfd.readouterr().err


@pytest.mark.parametrize("trust", [None, "none", "proofs", "verdicts"])
def test_a_whole_sidecar_and_a_whole_block_are_one_call_each(load, server, trust):
    kzg = load(server=server.address, trust=trust, timeout="2m") if trust else load()
    truths, before = [sample(0), known(bytes(BLOB)), sample(1)], kzg.counts()
    blobs, commitments = (
        b"".join(getattr(t, name) for t in truths) for name in ["blob", "commitment"]
    )
    cells = b"".join(cell for truth in truths for cell in truth.cells)
    proofs = b"".join(proof for truth in truths for proof in truth.proofs)
    assert kzg.call("fk20_prove_blobs", blobs, 3).outputs == (commitments, cells, proofs)
    assert kzg.call("fk20_prove_blobs", blobs, 3, null=(1,)).outputs == (commitments, proofs)
    indices = [0, *range(60, 128)]
    given = b"".join(truth.cells[index] for truth in truths for index in indices)
    assert kzg.call("fk20_recover_blobs", indices, given, len(indices), 3).outputs == (
        cells,
        proofs,
    )
    place = "service" if trust else "local"
    assert kzg.counts() == before | {place: before[place] + 3}

    spoilt = given[:-CELL] + truths[0].cells[0]
    assert kzg.call("fk20_recover_blobs", indices, spoilt, len(indices), 3).code == BADARGS
    assert kzg.refusal() == ("inconsistent", "cells", 2, 0)
    assert kzg.call("fk20_prove_blobs", None, 0).code == OK
    assert kzg.counts()["outages"] == before["outages"]


@pytest.mark.parametrize("verifier", ["fast", "reference", "both"])
def test_a_refusal_names_its_fault_its_argument_and_its_place(load, verifier):
    kzg = load(verify=verifier)
    for name, arguments, refusal in malformed_calls():
        assert (kzg.call(name, *arguments).code, kzg.refusal()) == (BADARGS, refusal), name
    assert kzg.load_points(b"", b"", b"") == BADARGS
    assert kzg.refusal() == ("setup", "none", 0, 0)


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


@pytest.mark.parametrize("threads", [1, 2])
def test_in_a_long_batch_the_first_bad_point_is_named_wherever_it_lies(load, threads):
    kzg, truth, count = load(threads=threads), sample(0), 2500
    claims = truth.commitment * count, [0] * count, truth.cells[0] * count

    def verify(bad):
        proofs = b"".join(bad.get(i, truth.proofs[0]) for i in range(count))
        return kzg.call("verify_cell_kzg_proof_batch", *claims, proofs, count)

    assert verify({}) == Answer(OK, (b"\1",))
    off_curve, stray = BAD_POINTS[1:3]
    for first, later in (0, 1), (7, 2400), (1250, 1251), (2499, count):
        for one, other in (stray, off_curve), (off_curve, stray), (stray, stray):
            assert verify({first: one, later: other}).code == BADARGS
            assert kzg.refusal()[:3] == ("point", "proofs", first)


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
