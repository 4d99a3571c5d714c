"""What goes to the service, and what happens when it cannot answer."""

import contextlib
import signal
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.library.abi import BADARGS, MAINNET_SETUP, OK, Answer
from tests.service.certificates import Identity
from tests.service.fake import BAD_BLOB, URGENT, FaultyServer, blob, tag
from tests.service.oracle import INFINITY, sample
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
            kzg = load(server=server.address, priority="bulk", **tls, **token)
            assert kzg.call("blob_to_kzg_commitment", blob(7)).outputs == (tag(7),)
        assert server.metrics()['fk20_queue_seconds_count{priority="bulk"}'] == 2


def test_calls_from_many_threads_wait_at_the_server_together(load):
    with FaultyServer() as server, ThreadPoolExecutor(16) as pool:
        kzg = load(server=server.address, timeout=LONG)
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
    [line] = capfd.readouterr().err.splitlines()
    assert f"FK20_{name.upper()}: " in line
    assert kzg.call("compute_cells_and_kzg_proofs", sample(0).blob, null=(1,)).code == OK
