"""Tokens, TLS, client certificates and Unix sockets."""

import os
import signal
import tempfile
import threading
import time
from pathlib import Path

import grpc
import pytest

from fk20.v1 import kzg_service_pb2 as pb
from tests.service.certificates import Identity, trusting
from tests.service.fake import URGENT, FaultyServer, OpenStream, assert_fails, prove
from tests.service.server import wait_until

METHODS = [method.name for method in pb.DESCRIPTOR.services_by_name["KzgService"].methods]


def outcome(channel, method, authorization=None):
    """The status of a call with an empty request."""
    metadata = [] if authorization is None else [("authorization", authorization)]
    call = channel.stream_stream(f"/fk20.v1.KzgService/{method}")(iter([b""]), metadata=metadata)
    try:
        list(call)
    except grpc.RpcError as error:
        return error.code().name
    return "OK"


def outcomes(channel, authorization=None):
    return {outcome(channel, method, authorization) for method in METHODS}


def replace(path, content):
    path.with_suffix(".new").write_bytes(content)
    os.replace(path.with_suffix(".new"), path)


def test_every_rpc_needs_a_current_token_and_none_is_logged(tmp_path):
    tokens = tmp_path / "tokens"
    tokens.write_bytes(b"\xef\xbb\xbfsecret-one\r\n\r\n# secret-comment\n  secret-two  ")
    with FaultyServer(f"--token_file={tokens}", "--log_level=debug") as server:
        channel = server.channel()
        for good in ["Bearer secret-one", "bearer secret-two"]:
            assert outcomes(channel, good) == {"OK"}
        for bad in [
            None,
            "",
            "Bearer ",
            "secret-one",
            "Bearer secret-on",
            "Bearer # secret-comment",
        ]:
            assert outcomes(channel, bad) == {"UNAUTHENTICATED"}
        assert server.health() == "SERVING"

        stream = OpenStream(server.stub, metadata=[("authorization", "Bearer secret-one")])
        stream.send(1, prove())
        assert next(stream).HasField("result")
        replace(tokens, b"secret-two\nsecret-three\n")
        wait_until(lambda: outcome(channel, "GetInfo", "Bearer secret-three") == "OK")
        assert outcomes(channel, "Bearer secret-one") == {"UNAUTHENTICATED"}
        stream.send(2, prove())
        assert_fails(lambda: next(stream), "UNAUTHENTICATED")

        replace(tokens, b"secret with spaces\n")
        wait_until(lambda: "keeping the old tokens" in server.log())
        assert outcome(channel, "GetInfo", "Bearer secret-two") == "OK"
        replace(tokens, b"# nobody\n")
        wait_until(lambda: outcome(channel, "GetInfo", "Bearer secret-two") == "UNAUTHENTICATED")
        wait_until(lambda: "UNAUTHENTICATED" in server.log() and "revoked" in server.log())
        assert "secret" not in server.log().replace(str(tmp_path), "")


@pytest.mark.parametrize("slip", ["empty", "blank", "gone", "pipe"])
def test_a_slip_in_the_token_file_locks_nobody_out(tmp_path, slip):
    tokens = tmp_path / "tokens"
    tokens.write_text("sesame\n")
    with FaultyServer(f"--token_file={tokens}") as server:
        if slip in ("gone", "pipe"):
            tokens.unlink()
        else:
            replace(tokens, b"" if slip == "empty" else b"\xef\xbb\xbf \r\n")
        if slip == "pipe":
            os.mkfifo(tokens)
        server.wait_for('fk20_access_stale{files="tokens"}', 1)
        assert outcome(server.channel(), "GetInfo", "Bearer sesame") == "OK"
        wait_until(lambda: "warning keeping the old tokens" in server.log())
        replace(tokens, b"open\n")
        server.wait_for('fk20_access_stale{files="tokens"}', 0)
        assert outcome(server.channel(), "GetInfo", "Bearer open") == "OK"


def test_tokens_from_a_pipe_are_read_once(tmp_path):
    os.mkfifo(tmp_path / "tokens")
    threading.Thread(target=(tmp_path / "tokens").write_text, args=["sesame\n"]).start()
    with FaultyServer(f"--token_file={tmp_path}/tokens") as server:
        server.process.send_signal(signal.SIGHUP)
        wait_until(lambda: "SIGHUP" in server.log())
        assert outcome(server.channel(), "GetInfo", "Bearer sesame") == "OK"
        assert "warning" not in server.log()


def test_a_token_may_have_a_highest_priority(tmp_path):
    (tmp_path / "tokens").write_text("node\nbackfill\tname=archive  priority=bulk\n")
    with FaultyServer(f"--token_file={tmp_path}/tokens") as server:
        for token in ["node", "backfill"]:
            metadata, request = [("authorization", f"Bearer {token}")], prove(priority=URGENT)
            server.stub.Prove(request, metadata=metadata)
            list(server.stub.Stream(iter([pb.StreamRequest(prove=request)]), metadata=metadata))
        for priority in ["urgent", "bulk"]:
            assert server.metrics()[f'fk20_queue_seconds_count{{priority="{priority}"}}'] == 2


def test_a_slip_in_the_tls_files_leaves_the_last_good_set(tmp_path):
    ca = Identity(tmp_path, "ca")
    own, me = Identity(tmp_path, "server", ca), Identity(tmp_path, "me", ca)
    credentials, expired = trusting(ca, me), Identity(tmp_path, "old", ca, expired=True)
    slips = [(file, b"") for file in (own.cert, own.key, ca.cert)]
    slips += [(own.cert, own.cert.read_bytes() + ca.cert.read_bytes()[:200])]
    slips += [(own.key, me.key.read_bytes()), (own.cert, expired.cert.read_bytes())]
    with FaultyServer(*own.flags(), f"--tls_client_ca={ca.cert}") as server:
        for file, content in slips:
            good = file.read_bytes()
            for text, stale in [(content, 1), (good, 0)]:
                file.write_bytes(text)
                server.process.send_signal(signal.SIGHUP)
                server.wait_for('fk20_access_stale{files="certificates"}', stale)
                time.sleep(1.2 * stale)  # gRPC looks at its files once a second.
                assert outcome(server.channel(credentials), "GetInfo") == "OK"
        assert "warning keeping the old certificates: --tls_key" in server.log()


def test_tls_certificates_are_replaced_without_a_restart(tmp_path):
    old_ca, new_ca = Identity(tmp_path, "old-ca"), Identity(tmp_path, "new-ca")
    old, new = Identity(tmp_path, "old", old_ca), Identity(tmp_path, "new", new_ca)
    with FaultyServer(*old.flags()) as server:
        before = server.channel(trusting(old_ca))
        assert outcomes(before) == {"OK"}
        assert outcomes(server.channel()) == {"UNAVAILABLE"}
        assert outcome(server.channel(trusting(new_ca)), "GetInfo") == "UNAVAILABLE"
        replace(old.key, new.key.read_bytes())
        replace(old.cert, new.cert.read_bytes())
        wait_until(lambda: outcome(server.channel(trusting(new_ca)), "GetInfo") == "OK")
        assert outcomes(before) == {"OK"}


def test_every_rpc_needs_a_current_client_certificate_but_probes_need_none(tmp_path):
    ca, other_ca = Identity(tmp_path, "ca"), Identity(tmp_path, "other-ca")
    flags = *Identity(tmp_path, "server", ca).flags(), f"--tls_client_ca={ca.cert}"
    stranger, expired = Identity(tmp_path, "a", other_ca), Identity(tmp_path, "b", ca, expired=True)
    with FaultyServer(*flags, "--health_listen=127.0.0.1:0") as server:
        assert outcomes(server.channel(trusting(ca, Identity(tmp_path, "good", ca)))) == {"OK"}
        for client in [None, stranger, expired]:
            assert outcomes(server.channel(trusting(ca, client))) == {"UNAVAILABLE"}

        assert server.health(address=server.health_address) == "SERVING"
        probes = server.channel(address=server.health_address)
        assert outcomes(probes) == {"UNIMPLEMENTED"}
        reflect = probes.stream_stream("/grpc.reflection.v1.ServerReflection/ServerReflectionInfo")
        assert_fails(lambda: list(reflect(iter([b""]))), "UNIMPLEMENTED")


def test_unusable_credentials_stop_the_start(tmp_path):
    ca = Identity(tmp_path, "ca")
    good, expired = Identity(tmp_path, "good", ca), Identity(tmp_path, "old", ca, expired=True)
    (tmp_path / "empty").write_text("# no tokens\n")
    for flags, words in [
        ([*good.flags(), f"--tls_key={ca.key}"], "--tls_key=.*not the unencrypted PEM key"),
        ([*good.flags(), f"--tls_cert={tmp_path}/missing"], "--tls_cert=.*No such file"),
        ([*good.flags(), f"--tls_client_ca={good.key}"], "--tls_client_ca=.*not a PEM cert"),
        (expired.flags(), "has expired"),
        ([f"--token_file={tmp_path}/empty"], "--token_file=.*no token"),
        ([f"--token_file={tmp_path}"], "--token_file=.*Is a directory"),
    ]:
        with pytest.raises(RuntimeError, match=words):
            FaultyServer(*flags)


def test_a_unix_socket_is_served_kept_from_a_second_server_and_reused_after_a_crash():
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # A socket's path must be short.
        flag = f"--listen=unix:{folder}/fk20.sock"
        with FaultyServer(flag) as server:
            with pytest.raises(RuntimeError, match="in use"):
                FaultyServer(flag)
            assert server.stub.Prove(prove()).results
            server.kill()
        assert Path(folder, "fk20.sock").exists()
        with FaultyServer(flag) as server:
            assert server.stub.Prove(prove()).results
