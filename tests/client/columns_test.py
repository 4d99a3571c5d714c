"""Data columns, with c-kzg as the judge of every byte."""

import json
import random

import pytest

from tests.client import documents as docs
from tests.client.cli import (
    BAD_INPUT,
    FALSE_PROOF,
    blobs_of,
    error_of,
    finish,
    run,
    start,
    to_hex,
)
from tests.client.documents import columns_file, encoded, hexes, write
from tests.service.oracle import sample

HALF = random.Random(7594).sample(range(128), 64)
MISSING = sorted(set(range(128)) - set(HALF))
FORKS_AND_FORMS = [(fork, form) for fork in ("fulu", "gloas") for form in ("json", "ssz")]


@pytest.fixture
def pair():
    return [sample(1), sample(2)]


def parsed(content, form):
    return json.loads(content) if form == "json" else content


def commitments_of(*arguments, stdin=b""):
    results = blobs_of(*arguments, "--compute=commitment", stdin=stdin)
    return [result["commitment"] for result in results]


@pytest.mark.parametrize(("fork", "form"), FORKS_AND_FORMS)
def test_recover_answers_in_the_form_that_came_in(remote, pair, fork, form):
    half = columns_file(pair, HALF, fork, form)
    missing = run("recover", remote, "--emit=columns", "-", stdin=half)
    assert parsed(missing, form) == parsed(columns_file(pair, MISSING, fork, form), form)
    blobs = parsed(run("recover", remote, "--emit=blobs", "-", stdin=half), form)
    assert blobs in ({"data": hexes(b.blob for b in pair)}, pair[0].blob + pair[1].blob)


def test_columns_of_several_blocks_may_come_in_any_order_and_any_files(remote, pair, tmp_path):
    blocks = {9: pair, 10: [sample(3)]}
    columns = [(slot, index) for slot in blocks for index in [*HALF, *HALF[:3]]]
    random.Random(1).shuffle(columns)
    for i, (slot, index) in enumerate(columns):
        make = docs.column_json if i % 2 else docs.column_ssz
        write(tmp_path / str(i), make(blocks[slot], index, slot=slot))
    results = blobs_of("recover", remote, tmp_path)
    assert {(r["slot"], r["index"]): r["cells"] for r in results} == {
        (slot, i): hexes(b.cells) for slot in blocks for i, b in enumerate(blocks[slot])
    }
    verdicts = blobs_of("verify", remote, tmp_path)
    assert sorted((v["slot"], v["column"]) for v in verdicts if "column" in v) == sorted(columns)


@pytest.mark.parametrize("form", ["json", "ssz"])
def test_verify_names_the_false_column_and_the_false_blob(remote, pair, form):
    file = columns_file(pair, [5, 70, 100], "fulu", form)
    cell, other = (pair[1].cells[i] for i in (70, 71))
    if form == "json":
        cell, other = cell.hex().encode(), other.hex().encode()
    output, _ = finish(
        start("verify", remote, "--json", "-"), file.replace(cell, other), FALSE_PROOF
    )
    assert [(v.get("column"), v.get("index"), v["valid"]) for v in json.loads(output)["blobs"]] == [
        (5, None, True),
        (70, None, False),
        (100, None, True),
        (None, 0, True),
        (None, 1, False),
    ]


@pytest.mark.parametrize("form", ["json", "ssz"])
def test_gloas_columns_take_their_commitments_from_another_file(remote, pair, form, tmp_path):
    columns = write(tmp_path / "columns", columns_file(pair, HALF, "gloas", form))
    assert "no commitments" in error_of(BAD_INPUT, "verify", remote, columns)
    block = write(tmp_path / "blocks/9", {"data": docs.block(pair)})
    write(tmp_path / "blocks/10", {"data": docs.block(pair[::-1], slot=10)})
    listed = write(tmp_path / "list", hexes(b.commitment for b in pair))
    proved = tmp_path / "proved"
    run("prove", remote, "--json", "-o", proved, "-", stdin=pair[0].blob + pair[1].blob)
    flags = [f"--commitments={path}" for path in (block.parent, listed, proved)]
    for arguments in [(columns, block), (block, columns), *((flag, columns) for flag in flags)]:
        assert b"64 columns of 2 blobs" in run("verify", remote, *arguments)

    write(block, docs.block(pair[::-1]))
    assert "false" in error_of(FALSE_PROOF, "verify", remote, columns, block)
    assert "does not match" in error_of(FALSE_PROOF, "recover", remote, columns, block)
    write(block, docs.block(pair[:1]))
    assert "1 commitments" in error_of(BAD_INPUT, "verify", remote, columns, block)


def test_fulu_columns_must_agree_with_their_block(remote, pair):
    for blobs, code in [(pair, 0), (pair[::-1], FALSE_PROOF)]:
        file = encoded({"columns": [docs.column_json(pair, 3)], "block": docs.block(blobs)})
        assert b"column 3" in finish(start("verify", remote, "-"), file, code)[0]


def test_a_corrupt_half_is_not_recovered_even_without_commitments(remote, pair):
    file = columns_file(pair, HALF, "gloas", "ssz")
    file = file.replace(pair[0].cells[HALF[0]], pair[1].cells[HALF[0]])
    assert "blob 0: the recovered blob" in error_of(FALSE_PROOF, "recover", remote, "-", stdin=file)


def test_bad_columns_are_refused_with_the_cause(remote, pair):
    column = docs.column_json(pair, 3)
    ssz = columns_file(pair, [1, 2], "fulu", "ssz")
    for file, words in [
        (
            columns_file(pair, HALF[1:] + HALF[1:2], "fulu", "ssz"),
            "63 columns of the block at slot 9",
        ),
        ([column, column | {"column": column["column"][::-1]}], "column 3 differs"),
        (column | {"index": "128"}, "expected a number below 128"),
        (column | {"kzg_proofs": column["kzg_proofs"][:1]}, "2 cells, but 1 proofs"),
        (column | {"column": ["0x00", "0x00"]}, "has 1 bytes, expected 2048"),
        (ssz[:-1], "sidecar 1: it is truncated"),
        (ssz[: 8 + 356 + 2 * 2144], "sidecar 1: it is truncated"),
        (ssz + b"\0" * 30, "sidecar 2: it does not begin"),
    ]:
        assert words in error_of(BAD_INPUT, "recover", remote, "-", stdin=encoded(file))
    assert "use fk20 recover" in error_of(BAD_INPUT, "prove", remote, "-", stdin=ssz)


def test_prove_writes_a_blocks_columns(remote, pair):
    def columns(file, *flags):
        return run("prove", remote, "--emit=columns", *flags, "-", stdin=encoded(file))

    fulu = columns_file(pair, range(128), "fulu", "ssz")
    assert columns(b"".join(docs.sidecars_ssz(pair)[::-1])) == fulu
    as_json = json.loads(columns({"data": docs.sidecars_json(pair)}, "--cell_indices=9"))
    assert as_json == {"version": "fulu", "data": [docs.column_json(pair, 9)]}
    raw = pair[0].blob + pair[1].blob
    gloas = columns(raw, "--binary", f"--block=9,{to_hex(docs.ROOT)}")
    assert gloas == columns_file(pair, range(128), "gloas", "ssz")
    assert b"128 columns of 2 blobs" in run("verify", remote, "-", stdin=columns(raw))

    emit = "prove", remote, "--emit=columns", "--binary", "-"
    assert "--block" in error_of(BAD_INPUT, *emit, stdin=raw)
    assert "1 is missing" in error_of(BAD_INPUT, *emit, stdin=docs.sidecars_ssz(pair)[0])


def test_get_blobs_v4_with_nulls_or_with_only_the_requested_cells(remote, pair, tmp_path):
    def reply(pick):
        return {"result": [{"blob_cells": pick(b.cells), "proofs": pick(b.proofs)} for b in pair]}

    def only(indices):
        return lambda values: [to_hex(v) if i in indices else None for i, v in enumerate(values)]

    expected = hexes(b.commitment for b in pair)
    holed = encoded(reply(only(HALF)))
    assert commitments_of("recover", remote, "-", stdin=holed) == expected
    missing = run("recover", remote, "--emit=columns", "-", stdin=holed)
    assert json.loads(missing) == reply(lambda values: hexes(values[i] for i in MISSING))

    compact = encoded(reply(lambda values: hexes(values[i] for i in sorted(HALF))))
    mask = "--cell_mask=" + to_hex(sum(1 << i for i in HALF).to_bytes(16, "little"))
    assert commitments_of("recover", remote, mask, "-", stdin=compact) == expected
    assert "--cell_mask" in error_of(BAD_INPUT, "recover", remote, "-", stdin=compact)

    assert "without a commitment" in error_of(BAD_INPUT, "verify", remote, "-", stdin=holed)
    given = f"--commitments={write(tmp_path / 'list', expected)}"
    assert run("verify", remote, given, "-", stdin=holed).count(b"valid (64 cell proofs)") == 2
