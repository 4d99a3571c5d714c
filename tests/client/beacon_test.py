"""verify, recover and prove, straight from beacon nodes."""

import itertools
import json
import random
import signal
import ssl
import time

import pytest

from tests.client import documents as docs
from tests.client.beacon import Node, Reply, cut, refusal
from tests.client.cli import (
    BAD_INPUT,
    FALSE_PROOF,
    OTHER_FAILURE,
    OUTAGE,
    blobs_of,
    error_of,
    finish,
    from_hex,
    peak_mib,
    run,
    start,
)
from tests.client.documents import hexes
from tests.service.certificates import Identity
from tests.service.oracle import Known, known, sample, vectors
from tests.service.server import wait_until

SHUFFLED = random.Random(7594).sample(range(128), 128)
ALL = "--slots=10-head"
PLACES = [(10, 0), (10, 1), (13, 0)]
every_form = pytest.mark.parametrize("form", ["ssz", "json"])


@pytest.fixture
def chain():
    """Slot 11 was missed, and 12 has no blobs."""
    return {10: [sample(1), sample(2)], 12: [], 13: [sample(3)]}


@pytest.fixture
def node(chain):
    with Node(chain) as started:
        yield started


def valid_places(*arguments):
    verdicts = blobs_of("verify", *arguments)
    assert all(v["valid"] and "commitment" in v["checked"] for v in verdicts)
    return [(v["slot"], v["index"]) for v in verdicts]


def both(*nodes):
    return "--beacon=" + ",".join(node.url for node in nodes)


@every_form
@pytest.mark.parametrize(
    ("fork", "kind"), [("deneb", "sidecars"), ("electra", "blobs"), ("gloas", "blobs")]
)
def test_every_fork_is_read(remote, chain, form, fork, kind):
    with Node(chain, form, fork, kinds=["block", kind]) as node:
        assert valid_places(remote, node.flag, ALL) == PLACES
        assert node.asked(kind) == [10, 13]
        recovered = blobs_of("recover", remote, node.flag, "--slots=13", "--compute=commitment")
        assert [r["commitment"] for r in recovered] == hexes([sample(3).commitment])


@every_form
@pytest.mark.parametrize("fork", docs.FORKS[:4])
def test_a_block_from_before_blobs_is_no_error(remote, form, fork):
    with Node({5: []}, form, fork) as node:
        assert b"nothing to check" in run("verify", remote, node.flag, "--slots=5")


def test_json_is_asked_for_where_ssz_is_refused_or_not_known(remote, node):
    block = node.truth("block", 10).body
    node.replies["block", 10] = [Reply(block[:384] + b"\x98\1" + block[386:], "ssz")]
    node.replies["blobs", 13] = [refusal(406)]
    assert valid_places(remote, node.flag, ALL) == PLACES
    plain = {(kind, name) for kind, name, h in node.requests if h["Accept"] == "application/json"}
    assert plain == {("block", "10"), ("blobs", "13")}


def test_a_blob_that_is_not_its_blocks_is_false_for_every_command(remote, node):
    node.replies["blobs", 10] = Reply(sample(1).blob + sample(3).blob, "ssz")
    for command in ["verify"], ["recover"], ["prove", "--compute=cells"], ["prove", "--emit=blobs"]:
        assert "slot 10: blob 1" in error_of(FALSE_PROOF, *command, remote, node.flag, ALL)


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (refusal(404, "pruned"), "pruned"),
        (refusal(400, "too few\ncolumns"), r"too few\ncolumns"),
        (Reply(b'{"data": []}'), "0 of 2 blobs"),
        (Reply(b"", "ssz"), "0 of 2 blobs"),
        (Reply(bytes(131072), "ssz"), "1 of 2 blobs"),
        (Reply(bytes(3 * 131072), "ssz"), "3 of 2 blobs"),
        (Reply(b"<html>"), "malformed"),
    ],
)
def test_blobs_that_are_not_served_are_an_error_that_names_the_slot(remote, node, reply, words):
    node.replies["blobs", 10] = reply
    output, errors = finish(start("verify", remote, node.flag, ALL, "--keep_going"), code=BAD_INPUT)
    assert "slot 10: " in errors
    assert words in errors
    assert b"slot 13: blob 0: valid" in output
    assert b"slot 13" not in finish(start("verify", remote, node.flag, ALL), code=BAD_INPUT)[0]


def test_what_is_not_found_cannot_pass_for_valid(remote, node):
    def verify(slots, code=0, flag=node.flag):
        return finish(start("verify", remote, flag, f"--slots={slots}"), code=code)[1]

    assert "past the head" in verify("14-20", BAD_INPUT)
    assert "end at the head, which is at 13" in verify("13-9000000000000")
    assert "slots 0 to 9 have no block" in verify("0-9")
    assert "nor at the head" in verify("10-13", BAD_INPUT, f"{node.flag}/wrong")
    assert "is after" in verify("12-finalized", BAD_INPUT)
    node.replies["block", 11] = node.truth("block", 10)
    assert "it gave the block of slot 10" in verify("11", BAD_INPUT)


def test_it_backs_off_and_tries_again(remote, node):
    node.replies["block", 10] = [refusal(503), refusal(500)]
    node.replies["blobs", 13] = [refusal(429, **{"Retry-After": "2"}), cut(node.truth("blobs", 13))]
    began = time.monotonic()
    assert valid_places(remote, node.flag, ALL) == PLACES
    assert time.monotonic() - began > 2
    assert node.asked("blobs") == [10, 13, 13, 13]


def trickle():
    while True:
        yield b" "
        time.sleep(0.05)


@pytest.mark.parametrize(
    ("kind", "make", "code", "words"),
    [
        ("block", lambda: refusal(503, "syncing"), OUTAGE, "HTTP 503: syncing"),
        ("blobs", lambda: refusal(429, **{"Retry-After": "3600"}), OUTAGE, "HTTP 429"),
        ("blobs", lambda: cut(Reply(bytes(999))), OUTAGE, "cut short"),
        ("blobs", lambda: Reply(trickle()), OUTAGE, "stalled"),
        ("block", lambda: Reply(itertools.repeat(b" " * 65536)), BAD_INPUT, "limit"),
        ("blobs", lambda: Reply([b" "], headers={"Content-Length": "9" * 12}), BAD_INPUT, "limit"),
        ("block", lambda: Reply(b"[" * 10**6), BAD_INPUT, "malformed"),
        ("block", lambda: Reply(docs.block_ssz([sample(1)] * 1025, 10), "ssz"), BAD_INPUT, "limit"),
        ("block", lambda: refusal(302, Location="/"), OTHER_FAILURE, "redirect"),
    ],
)
def test_a_node_that_fails_is_never_a_verdict(remote, node, kind, make, code, words):
    node.replies[kind, 10] = make()
    errors = error_of(code, "verify", remote, node.flag, ALL, "--beacon_stall=1s", "--keep_going")
    assert "slot 10: " in errors
    assert words in errors


def test_a_second_node_makes_up_for_the_first(remote, chain, node):
    with Node({10: chain[10]}, kinds=["block"]) as behind, Node(chain) as down:
        down.check = lambda _: refusal(401)
        assert valid_places(remote, both(down, behind, node), ALL) == PLACES
        assert len(down.requests) == 1


def test_https_and_a_key_that_is_never_shown(remote, chain, tmp_path):
    ca, key = Identity(tmp_path, "ca"), "s3cr3t"
    identity, tls = Identity(tmp_path, "node", ca), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(identity.cert, identity.key)
    with Node(chain, tls=tls) as node:
        node.prefix = f"/{key}"
        node.check = lambda headers: None if headers["X-Key"] == key else refusal(401, key)
        command = "verify", remote, f"{node.flag}/{key}/?key={key}", ALL
        trust, header = f"--beacon_ca={ca.cert}", f"--beacon_header=X-Key: {key}"
        from_file = (
            f"--beacon_header=@{docs.write(tmp_path / 'headers', f'A: b\r\nX-Key:{key}\r\n')}"
        )
        said = [run(*command, trust, given, "--json").decode() for given in (header, from_file)]
        said.append(run(*command, header, env={"SSL_CERT_FILE": ca.cert}).decode())
        node.replies["blobs", 10] = refusal(400, f"who is {key}?")
        for code, words, flags in [
            (OTHER_FAILURE, "certificate", [header]),
            (OTHER_FAILURE, "credentials", [trust]),
            (BAD_INPUT, "who is ***?", [trust, header]),
            (BAD_INPUT, "NAME: VALUE", [f"--beacon_header={key}"]),
            (BAD_INPUT, "NAME: VALUE", [f"{header}\r\nHost: other"]),
            (BAD_INPUT, "files", ["--beacon_header=X-Key:", key]),
            (BAD_INPUT, "neither http", [f"--beacon=file:///{key}"]),
        ]:
            said.append(error_of(code, *command, *flags))
            assert words in said[-1]
    assert key not in "".join(said)


@every_form
@pytest.mark.parametrize("fork", ["fulu", "gloas"])
def test_recover_gathers_columns_and_drops_the_false_ones(remote, chain, form, fork, tmp_path):
    options = {"form": form, "fork": fork, "kinds": ["block", "columns"]}
    with (
        Node(chain, held=SHUFFLED[:40], **options) as a,
        Node(chain, held=SHUFFLED[30:65], **options) as b,
    ):
        cell, other = (sample(2).cells[i] for i in SHUFFLED[:2])
        spell = (lambda value: value.hex().encode()) if form == "json" else bytes
        lie = a.truth("columns", 10, form).body.replace(spell(cell), spell(other))
        a.replies["columns", 10] = Reply(lie, form)
        recover = "recover", remote, both(a, b), ALL
        for name, flags in {
            "json": ["--emit=blobs"],
            "ssz": ["--emit=blobs", "--binary"],
            "columns": ["--emit=columns", "--cell_indices=5"],
        }.items():
            errors = finish(start(*recover, *flags, f"--output_dir={tmp_path / name}"))[1]
            assert errors.count("is false") == 1
            assert f"slot 10: {a.url}: column {SHUFFLED[0]} is false" in errors
        b.held.pop()
        assert "63 true columns" in error_of(FALSE_PROOF, *recover)
        b.held.pop()
        assert "62 true columns" in error_of(BAD_INPUT, *recover)
        b.check = lambda _: refusal(429, **{"Retry-After": "3600"})
        assert "39 true columns" in error_of(OUTAGE, *recover)

    kept = json.loads((tmp_path / "json/10.blobs").read_text())
    assert kept["data"] == hexes(b.blob for b in chain[10])
    for name in "json", "ssz", "columns":
        assert b"3 blobs in" in run("verify", remote, tmp_path / name)


def test_a_backfill_resumes_and_asks_only_for_what_it_lacks(remote, node, tmp_path):
    prove = "prove", remote, node.flag, ALL, f"--output_dir={tmp_path}", "--skip_existing"
    node.replies["blobs", 10] = [refusal(404)]
    error_of(BAD_INPUT, *prove, "--keep_going")
    assert [path.name for path in tmp_path.iterdir()] == ["13.json"]
    node.requests.clear()
    assert b"Skipped 1" in run(*prove)
    assert node.asked("block") == [10, 11, 12]
    results = json.loads((tmp_path / "10.json").read_text())["blobs"]
    assert [r["cell_proofs"] for r in results] == [hexes(b.proofs) for b in node.chain[10]]


def test_memory_does_not_grow_with_the_range(fake):
    blob = Known(bytes(131072), bytes(48), b"", [], [])  # As the fake engine commits to it.
    with Node(dict.fromkeys(range(1200), (blob,) * 6)) as node:
        node.replies["block", 1199] = Reply(trickle())
        flags = "--slots=0-head", "--beacon_stall=1h", "--output=/dev/null"
        with start("verify", fake, node.flag, *flags) as process:
            wait_until(lambda: len(node.requests) > 600)
            early = peak_mib(process)
            wait_until(lambda: len(node.requests) >= 2400)
            late = peak_mib(process)
            process.send_signal(signal.SIGINT)
    assert late < early + 48  # The slots between them are 675 MiB.


def test_the_replies_of_a_real_node(remote, tmp_path):
    real = {path.name: path.read_bytes() for path in (vectors() / "node-replies").iterdir()}
    blob = known(from_hex(*json.loads(real["blobs_2.json"])["data"]))
    with (
        Node({2: [blob], 5: []}, held=SHUFFLED[:60]) as a,
        Node({2: [blob], 5: []}, "json", held=SHUFFLED[60:66]) as b,
    ):
        a.replies["block", 2] = [refusal(429), Reply(real["block_2.ssz"], "ssz")]
        a.replies["blobs", 2] = [cut(Reply(real["blobs_2.json"])), Reply(real["blobs_2.json"])]
        assert valid_places(remote, a.flag, "--slots=1-3") == [(2, 0)]

        a.kinds = b.kinds = {"block", "columns"}
        a.replies["block", 2] = Reply(real["block_2.json"])
        a.replies["block", 4] = Reply(real["block_4.json"])
        a.replies["columns", 4] = Reply(real["columns_empty.json"])
        two = json.loads(real["columns_4_two.json"])
        two["data"][1]["column"].reverse()
        b.replies["columns", 4] = Reply(docs.encoded(two))
        flags = "--slots=1-head", "--emit=blobs", f"--output_dir={tmp_path}", "--keep_going"
        errors = error_of(BAD_INPUT, "recover", remote, both(a, b), *flags)
    assert f"slot 4: {b.url}: column 77 is false" in errors
    assert "slot 4: the nodes serve 1 true columns" in errors
    assert json.loads((tmp_path / "2.blobs").read_text())["data"] == hexes([blob.blob])
    assert b"all valid" in run("verify", remote, tmp_path)
