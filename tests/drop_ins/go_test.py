"""The published go-ethereum over our two stand-ins, and the pure Go client."""

import filecmp
import subprocess
from functools import partial

import pytest

from tests.client.replica_cases import *  # noqa: F403
from tests.client.replica_cases import (
    TIMEOUT,
    losing_nothing,
    test_the_only_server_restarts,
    wait_for_work,
)
from tests.drop_ins.cases import cases
from tests.drop_ins.commands import CHECKOUT, SETUP, VERSION, Command
from tests.drop_ins.conformance import blobs_done, check, converse, every_place
from tests.drop_ins.go_modules import C_KZG, GO_ETH_KZG, Module
from tests.service.certificates import Identity
from tests.service.fake import FaultyServer

KZG4844 = "github.com/ethereum/go-ethereum/crypto/kzg4844"


@pytest.fixture(scope="module")
def geth():
    return Module("geth", GO_ETH_KZG)


@pytest.fixture(scope="module")
def prysm():
    return Module("prysm", C_KZG)


@pytest.fixture(scope="module")
def pure():
    return Module("pure", cgo=False)


@pytest.fixture
def remote(server):
    return {"FK20_SERVER": server.address, "FK20_TIMEOUT": "2m"}


@every_place
def test_our_go_eth_kzg(geth, start_server, place):
    check(Command([geth.build("gokzg")]), place, start_server)


def test_its_errors_are_the_published_modules(geth, pure):
    requests = [case.request for case in cases() if case.answer in ("error", "false")]
    ours, theirs = (
        converse(Command([module.build("gokzg")]), requests)[0] for module in (geth, pure)
    )
    assert ours == theirs


@every_place
def test_our_c_kzg_binding(prysm, start_server, place):
    check(Command([prysm.build("ckzg"), SETUP]), place, start_server)


def test_both_in_one_program_share_one_library(server, remote):
    module = Module("both", GO_ETH_KZG, C_KZG)
    assert Command([module.build("both", "-tags=both"), SETUP]).run(**remote).split() == [
        "true",
        "2",
        "2",
    ]


@pytest.mark.parametrize(
    ("module", "path"),
    [
        ("geth", "github.com/crate-crypto/go-eth-kzg"),
        ("prysm", "github.com/ethereum/c-kzg-4844/v2/bindings/go"),
    ],
)
def test_a_stand_in_has_the_whole_public_api(request, pure, module, path):
    api, published = Command([pure.build("api")]), Module("published")
    ours, theirs = (
        set(api.run(each.go("list", "-f={{.Dir}}", path).run().strip()).splitlines())
        for each in (request.getfixturevalue(module), published)
    )
    assert len(theirs) > 20
    # The first is an alias of the second, in a package that only the original may import.
    assert {line.replace("kzg.Polynomial", "[]fr.Element") for line in theirs} - ours == set()


# Each also has the other library as it was published, which for c-kzg defines the same C names.
@pytest.mark.parametrize(("module", "tests"), [("geth", "."), ("prysm", "CKZG")])
def test_go_ethereums_own_tests(request, module, tests, server, remote):
    flags = "-count=1", "-vet=off", "-v", "-tags=ckzg", f"-run={tests}"
    output = request.getfixturevalue(module).go("test", *flags, KZG4844).run(**remote)
    assert "--- PASS: TestCKZGCells" in output
    assert "--- SKIP" not in output
    assert blobs_done(server, "prove") > 0


# Each way of building the chain takes minutes, so the next two tests share one.
def test_the_chain_mines_blobs_that_the_server_proved_for_go_ethereum(geth, server, remote):
    geth.test_chain("TestGethsOwnSidecar", "-race", **remote)
    assert blobs_done(server, "prove") >= 4


def test_the_pure_client_under_the_race_detector(geth, server, remote):
    geth.test_chain("TestPureClientsSidecar", "-race", **remote)
    geth.go("test", "-race", "-count=1", "-vet=off", "fk20d/kzg4844").run(**remote)


def test_the_pure_client_without_cgo(pure, server, remote):
    pure.test_chain("TestPureClientsSidecar", **remote)
    assert server.metrics()['fk20_calls_total{code="OK",method="Prove"}'] == 1
    output = pure.go("test", "-count=1", "-vet=off", "-v", "fk20d/kzg4844").run(**remote)
    assert "--- PASS: TestARealServer" in output


@pytest.fixture(scope="module", params=["pure", "geth"])
def start_load(request):
    flags = ["-tags=standin"] * (request.param == "geth")
    load = Command(
        [request.getfixturevalue(request.param).build("load", *flags)],
        variables={"FK20_TIMEOUT": f"{TIMEOUT}s", "FK20_TRUST": "verdicts"},
    )
    return lambda target, **variables: load.start(
        {"FK20_SERVER": target, **variables}, stdout=subprocess.PIPE
    )


# The stand-in does not wait for it, since it has the CPU.
pytest.mark.parametrize("start_load", ["pure"], indirect=True)(test_the_only_server_restarts)


def test_tokens_certificates_and_priority_reach_the_server(start_load, tmp_path):
    ca = Identity(tmp_path, "ca")
    me, tokens = Identity(tmp_path, "me", ca), tmp_path / "tokens"
    tokens.write_text("sesame\n")
    files = {"TLS_CA": ca.cert, "TLS_CERT": me.cert, "TLS_KEY": me.key, "TOKEN_FILE": tokens}
    variables = {f"FK20_{name}": str(path) for name, path in files.items()}
    access = f"--tls_client_ca={ca.cert}", f"--token_file={tokens}"
    with (
        FaultyServer(*Identity(tmp_path, "server", ca).flags(), *access) as server,
        losing_nothing(partial(start_load, FK20_PRIORITY="bulk", **variables), server.address),
    ):
        wait_for_work(server)
        assert server.metrics()['fk20_queue_seconds_count{priority="bulk"}'] >= 20
        assert f"with fk20-go/{VERSION}" in server.log()


def test_without_cgo_the_error_names_the_remedy():
    build = Module("nocgo", GO_ETH_KZG, cgo=False).go("build", "-o=program", "./digest")
    assert b"needs_CGO_ENABLED_1" in build.start(stderr=subprocess.PIPE).communicate()[1]


def test_the_stubs_are_those_of_the_proto(tmp_path):
    stubs = CHECKOUT / "client/go/fk20d/fk20v1"
    Command([stubs / "generate.sh", tmp_path]).run(CGO_ENABLED="0")
    names = ["kzg_service.pb.go", "kzg_service_grpc.pb.go"]
    assert filecmp.cmpfiles(stubs, tmp_path, names, shallow=False)[0] == names
