"""What goes to the service, and what happens when it cannot answer."""

import contextlib
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import ckzg
import grpc
import pytest

from fk20.v1 import kzg_service_pb2 as pb
from tests.client.scripted import scripted
from tests.library.abi import BADARGS, MAINNET_SETUP, OK, Answer
from tests.library.hosts import host, news
from tests.library.malformed import malformed_calls
from tests.service.certificates import Identity
from tests.service.fake import BAD_BLOB, URGENT, FaultyServer, blob, tag
from tests.service.oracle import INFINITY, sample, setup
from tests.service.server import wait_until

TRUE = Answer(OK, (b"\1",))
LONG = "2m"  # For calls that must not time out on a busy machine.


def where(kzg, action):
    """The counts that `action` adds."""
    before = Counter(kzg.counts())
    action()
    return dict(Counter(kzg.counts()) - before)


def prove(kzg):
    truth = sample(0)
    answer = kzg.call("compute_cells_and_kzg_proofs", truth.blob)
    assert answer == Answer(OK, (b"".join(truth.cells), b"".join(truth.proofs)))


def commit(kzg):
    assert kzg.call("blob_to_kzg_commitment", sample(0).blob).outputs == (sample(0).commitment,)


@pytest.mark.parametrize(
    ("trust", "remote"),
    [
        ("none", "commit prove recover"),
        ("", "commit open prove recover"),
        ("verdicts", "commit open prove recover verify"),
    ],
)
def test_trust_says_what_the_service_does(load, server, trust, remote):
    kzg, truth = load(server=server.address, trust=trust, timeout=LONG), sample(0)
    half = list(range(64, 128)), b"".join(truth.cells[64:]), 64
    calls = [
        ("commit", "blob_to_kzg_commitment", [truth.blob], ()),
        ("open", "compute_kzg_proof", [truth.blob, bytes(32)], ()),
        ("prove", "compute_blob_kzg_proof", [truth.blob, truth.commitment], ()),
        ("prove", "compute_cells_and_kzg_proofs", [truth.blob], (0,)),
        ("cells", "compute_cells_and_kzg_proofs", [truth.blob], (1,)),
        ("recover", "recover_cells_and_kzg_proofs", half, ()),
        ("cells", "recover_cells_and_kzg_proofs", half, (1,)),
        ("verify", "verify_blob_kzg_proof", [truth.blob, truth.commitment, truth.blob_proof], ()),
        (
            "verify",
            "verify_cell_kzg_proof_batch",
            [truth.commitment, [0], truth.cells[0], truth.proofs[0], 1],
            (),
        ),
        ("precompile", "verify_kzg_proof", [INFINITY, bytes(32), bytes(32), INFINITY], ()),
    ]
    for kind, name, inputs, null in calls:
        before = kzg.counts()
        assert kzg.call(name, *inputs, null=null).code == OK
        assert Counter(kzg.counts()) - Counter(before) == {
            "service" if kind in remote.split() else "local": 1
        }, name


def test_with_no_trust_a_wrong_proof_is_replaced(load, server, capfd):
    kzg = load(server=server.address, trust="none", timeout=LONG)
    server.inject("cell-proof")
    assert where(kzg, lambda: prove(kzg)) == {"fallback": 1, "outages": 1}
    assert "DATA_LOSS" in capfd.readouterr().err
    server.resume()
    wait_until(lambda: where(kzg, lambda: commit(kzg)) == {"service": 1})


@pytest.mark.parametrize("trust", ["none", "proofs"])
@pytest.mark.parametrize("name", ["blob_to_kzg_commitment", "fk20_prove_blobs"])
def test_a_commitment_is_never_taken_on_trust(load, trust, name):
    truth, other = sample(0), sample(1)
    # All of it is true, of another blob.
    lie = {
        pb.OUTPUT_COMMITMENT: {"commitment": other.commitment, "versioned_hash": bytes(32)},
        pb.OUTPUT_BLOB_PROOF: {"blob_proof": other.blob_proof},
        pb.OUTPUT_CELL_PROOFS: {"cell_proofs": b"".join(other.proofs)},
        pb.OUTPUT_CELLS: {"cells": b"".join(other.cells)},
    }

    def answer(request, _):
        fields = {k: v for output in request.options.outputs for k, v in lie[output].items()}
        return pb.ProveResponse(results=[fields])

    with scripted(Prove=answer) as flag:
        kzg = load(server=flag.split("=")[1], trust=trust, timeout=LONG)
        before = kzg.counts()
        arguments = [truth.blob, 1] if name == "fk20_prove_blobs" else [truth.blob]
        assert kzg.call(name, *arguments).outputs[0] == truth.commitment
        assert Counter(kzg.counts()) - Counter(before) == {"fallback": 1, "outages": 1}


def test_with_no_trust_a_blob_proof_is_verified_and_not_computed_again(load, server):
    kzg, truth = load(server=server.address, trust="none", timeout=LONG), sample(0)

    def prove_under(commitment):
        expected = ckzg.compute_blob_kzg_proof(truth.blob, commitment, setup())
        assert kzg.call("compute_blob_kzg_proof", truth.blob, commitment).outputs == (expected,)

    assert where(kzg, lambda: prove_under(truth.commitment)) == {"service": 1}
    assert where(kzg, lambda: prove_under(INFINITY)) == {"local": 1}
    server.inject("blob-proof")
    assert where(kzg, lambda: prove_under(truth.commitment)) == {"fallback": 1, "outages": 1}


@pytest.mark.parametrize("trust", ["none", "proofs", "verdicts"])
def test_what_ckzg_refuses_never_reaches_the_service(load, trust):
    heard = []
    rpcs = ["Prove", "Recover", "Open", "VerifyBlobs", "VerifyCells"]
    with scripted(**dict.fromkeys(rpcs, lambda request, _: heard.append(request))) as flag:
        kzg = load(server=flag.split("=")[1], trust=trust, timeout=LONG)
        for name, arguments, refusal in malformed_calls():
            assert (kzg.call(name, *arguments).code, kzg.refusal()) == (BADARGS, refusal), name
    assert heard == []


def test_the_second_opinion_overrules_a_trusted_service(load, server, capfd):
    kzg = load(server=server.address, trust="verdicts", verify="both", timeout=LONG)
    assert where(kzg, lambda: prove(kzg)) == {"service": 1}
    server.inject("cell-proof")
    assert where(kzg, lambda: prove(kzg)) == {"fallback": 1, "outages": 1}
    assert "disagrees with the service in compute_cells_and" in capfd.readouterr().err


def test_with_the_reference_code_no_verdict_comes_from_the_service(load, server):
    kzg = load(server=server.address, trust="verdicts", verify="reference", timeout=LONG)
    claim = sample(0).blob, sample(0).commitment, sample(0).blob_proof
    assert where(kzg, lambda: kzg.call("verify_blob_kzg_proof", *claim)) == {"local": 1}


@pytest.mark.parametrize("compression", [grpc.Compression.NoCompression, grpc.Compression.Gzip])
@pytest.mark.parametrize("reply_mib", [4, 16])
def test_a_reply_far_larger_than_a_right_one_costs_little(compression, reply_mib):
    reply = pb.ProveResponse.FromString(b"\x0a\0" * (reply_mib << 19))

    def answer(_, context):
        context.set_compression(compression)
        return reply

    script = """
        kzg = Kzg()
        commit(kzg)
        assert kzg.counts()["fallback"] == 1 and mib("VmHWM") < 200
    """
    with scripted(Prove=answer) as flag:
        host(script, FK20_SERVER=flag.split("=")[1])


def test_a_server_that_is_slower_than_the_timeout_fails_its_probes_too(load):
    deadlines = []

    def answer(_, context):
        deadlines.append(context.time_remaining())
        time.sleep(0.45)
        context.abort(grpc.StatusCode.INTERNAL, "too late")

    with scripted(Prove=answer) as flag:
        kzg = load(server=flag.split("=")[1], timeout="200ms")
        commit(kzg)
        wait_until(lambda: len(deadlines) >= 3)
    assert max(deadlines) < 0.25


def test_a_frozen_server_holds_up_one_call_and_gets_the_work_back(load, server, capfd):
    kzg = load(server=server.address)
    wait_until(lambda: where(kzg, lambda: commit(kzg)) == {"service": 1})
    capfd.readouterr()
    server.process.send_signal(signal.SIGSTOP)
    try:
        assert where(kzg, lambda: [commit(kzg) for _ in range(10)]) == {
            "fallback": 10,
            "outages": 1,
        }
    finally:
        server.process.send_signal(signal.SIGCONT)
    wait_until(lambda: where(kzg, lambda: commit(kzg)) == {"service": 1})
    left, returned = capfd.readouterr().err.splitlines()
    assert left.startswith(f"libfk20: the CPU takes over from {server.address}: ")
    assert returned == f"libfk20: the work has returned to {server.address}"


@pytest.mark.parametrize("flaw", ["down", "token", "tls", "cell size", "full"])
def test_no_flaw_of_the_service_is_an_error_or_a_verdict(load, capfd, tmp_path, flaw):
    (tmp_path / "tokens").write_text("sesame\n")
    flags = {
        "token": [f"--token_file={tmp_path}/tokens"],
        "tls": Identity(tmp_path, "server", Identity(tmp_path, "ca")).flags(),
        "cell size": ["--cell_sizes=16"],
        "full": ["--max_calls=1"],
    }
    truth = sample(0)
    with FaultyServer(*flags.get(flaw, [])) as server, contextlib.ExitStack() as stack:
        if flaw == "down":
            server.kill()
        elif flaw == "full":
            stack.callback(server.occupy(priority=URGENT).cancel)
        kzg = load(server=server.address, trust="verdicts")
        claim = truth.commitment, [5], truth.cells[5], truth.proofs[5], 1
        before = kzg.counts()
        assert kzg.call("verify_cell_kzg_proof_batch", *claim) == TRUE
        assert kzg.call("blob_to_kzg_commitment", BAD_BLOB).code == BADARGS
        assert Counter(kzg.counts()) - Counter(before) == {"fallback": 1, "outages": 1}
    assert capfd.readouterr().err.count("libfk20: the CPU takes over") == 1


def setup_of_the_opposite_secret():
    """Odd powers change their sign, and the Lagrange points move half way round."""
    words = [bytes.fromhex(word) for word in Path(MAINNET_SETUP).read_text().split()[2:]]
    lagrange, g2, monomial = words[:4096], words[4096:4161], words[4161:]

    def alternate(points):
        return b"".join(bytes([p[0] ^ 0x20 * (i % 2)]) + p[1:] for i, p in enumerate(points))

    return alternate(monomial), b"".join(lagrange[2048:] + lagrange[:2048]), alternate(g2)


def test_a_server_with_another_setup_is_not_believed(load, capfd):
    with FaultyServer() as impostor:  # Its answers would be wrong.
        kzg = load(server=impostor.address)
        assert kzg.load_points(*setup_of_the_opposite_secret()) == OK
        assert where(kzg, lambda: kzg.call("blob_to_kzg_commitment", blob(7))) == {
            "fallback": 1,
            "outages": 1,
        }
    assert "FAILED_PRECONDITION" in capfd.readouterr().err


def test_tokens_certificates_and_priority_reach_the_server(load, tmp_path):
    ca = Identity(tmp_path, "ca")
    me, tokens = Identity(tmp_path, "me", ca), tmp_path / "tokens"
    tokens.write_bytes(b"\xef\xbb\xbf# ours\r\nsesame\r\n")
    access = f"--tls_client_ca={ca.cert}", f"--token_file={tokens}"
    with FaultyServer(*Identity(tmp_path, "server", ca).flags(), *access) as server:
        tls = {"tls_ca": ca.cert, "tls_cert": me.cert, "tls_key": me.key, "timeout": LONG}
        for token in [{"token": "sesame"}, {"token_file": tokens}]:
            kzg = load(server=server.address, priority="bulk", trust="verdicts", **tls, **token)
            assert kzg.call("blob_to_kzg_commitment", blob(7)).outputs == (tag(7),)
        assert server.metrics()['fk20_queue_seconds_count{priority="bulk"}'] == 2


def test_calls_from_many_threads_wait_at_the_server_together(load):
    with FaultyServer() as server, ThreadPoolExecutor(16) as pool:
        kzg = load(server=server.address, trust="verdicts", timeout=LONG)
        first = server.occupy()
        calls = [pool.submit(kzg.call, "blob_to_kzg_commitment", blob(i)) for i in range(16)]
        server.wait_for("fk20_calls_in_flight", 17)
        server.resume()
        assert first.result().results
        assert [call.result().outputs for call in calls] == [(tag(i),) for i in range(16)]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("timeout", "30"),
        ("trust", "all\nof it"),
        ("threads", "-1"),
        ("table_mib", "lots"),
        ("token_file", "absent"),
        ("tls_ca", "/dev/zero"),
    ],
)
def test_a_bad_setting_is_named_and_the_cpu_answers(load, capfd, name, value):
    kzg = load(server="unix:absent", **{name: value})
    [line] = [line for line in news(capfd.readouterr().err.splitlines()) if "reach" not in line]
    assert f"FK20_{name.upper()}: " in line
    assert kzg.call("compute_cells_and_kzg_proofs", sample(0).blob, null=(1,)).code == OK
