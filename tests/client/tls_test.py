"""TLS and tokens: what works, and what fk20 says when it cannot work."""

import socket
import threading
from types import SimpleNamespace

import pytest

from tests.client.cli import BAD_INPUT, OTHER_FAILURE, OUTAGE, error_of, run, to_hex
from tests.service.certificates import Identity
from tests.service.fake import FaultyServer, blob, tag


@pytest.fixture(scope="module")
def pki(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pki")
    ca, other_ca = Identity(folder, "ca"), Identity(folder, "other")
    (folder / "junk").write_text("not a certificate\n")
    return SimpleNamespace(
        ca=ca,
        other_ca=other_ca,
        server=Identity(folder, "server", ca),
        me=Identity(folder, "me", ca),
        expired=Identity(folder, "expired", ca, expired=True),
        stranger=Identity(folder, "stranger", other_ca),
        junk=folder / "junk",
    )


@pytest.fixture(scope="module")
def servers(pki):
    with (
        FaultyServer() as plain,
        FaultyServer(*pki.server.flags()) as tls,
        FaultyServer(*pki.server.flags(), f"--tls_client_ca={pki.ca.cert}") as mutual,
    ):
        yield {"plain": plain, "tls": tls, "mutual": mutual}


def test_mutual_tls_and_tokens(pki, tmp_path):
    tokens = tmp_path / "tokens"
    tokens.write_bytes(b"\xef\xbb\xbf# ours\r\nsesame\r\n")
    access = f"--tls_client_ca={pki.ca.cert}", f"--token_file={tokens}"
    with FaultyServer(*pki.server.flags(), *access) as server:
        prove = (
            "prove",
            "-",
            f"--server={server.address}",
            f"--tls_ca={pki.ca.cert}",
            *pki.me.flags(),
        )
        for output in [
            run(*prove, f"--token_file={tokens}", stdin=blob(7)),
            run(*prove, stdin=blob(7), env={"FK20_TOKEN": "sesame"}),
        ]:
            assert to_hex(tag(7)).encode() in output
        assert "UNAUTHENTICATED" in error_of(OTHER_FAILURE, *prove, "--fallback", stdin=blob(7))


TRUSTING = "--tls_ca={ca.cert}"


@pytest.mark.parametrize("command", ["info", "health", "prove - --fallback"])
@pytest.mark.parametrize(
    ("server", "flags", "cause"),
    [
        ("tls", "", "the server uses TLS, and this client does not"),
        ("mutual", "", "the server uses TLS, and this client does not"),
        ("plain", TRUSTING, "this client uses TLS, and the server does not"),
        ("tls", "--tls", "certificate is not trusted"),
        ("tls", "--tls_ca={other_ca.cert}", "certificate is not trusted"),
        ("tls", TRUSTING + " --tls_server_name=elsewhere", "certificate is for another name"),
        ("mutual", TRUSTING, "wants a TLS certificate"),
        (
            "mutual",
            TRUSTING + " --tls_cert={stranger.cert} --tls_key={stranger.key}",
            "refused this client's",
        ),
        (
            "mutual",
            TRUSTING + " --tls_cert={expired.cert} --tls_key={expired.key}",
            "refused this client's",
        ),
    ],
)
def test_a_mistake_is_named_and_is_no_outage(pki, servers, command, server, flags, cause):
    arguments = *command.split(), *flags.format(**vars(pki)).split()
    assert cause in error_of(
        OTHER_FAILURE, *arguments, f"--server={servers[server].address}", stdin=blob(1)
    )


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--tls_ca={junk}", "the TLS CA is not"),
        ("--tls_cert={junk} --tls_key={me.key}", "the TLS certificate is not"),
        ("--tls_cert={me.cert} --tls_key={junk}", "the TLS key is not"),
        ("--tls_cert={me.cert} --tls_key={stranger.key}", "the TLS key is not"),
    ],
)
def test_a_file_that_cannot_work_is_bad_input(pki, nowhere, flags, cause):
    assert cause in error_of(BAD_INPUT, "info", nowhere, *flags.format(**vars(pki)).split())


@pytest.mark.parametrize("flags", [[], ["--tls"]])
def test_a_proxy_that_hangs_up_is_still_an_outage(flags):
    def hang_up():
        while True:
            listener.accept()[0].close()

    listener = socket.create_server(("127.0.0.1", 0))
    threading.Thread(target=hang_up, daemon=True).start()
    address = f"--server=127.0.0.1:{listener.getsockname()[1]}"
    assert "TLS" not in error_of(OUTAGE, "info", address, *flags)
