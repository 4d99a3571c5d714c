"""The npm package, with the published viem, ethers and node-eth-kzg."""

import json

import pytest

from tests.drop_ins.commands import CHECKOUT, HERE, Command
from tests.drop_ins.conformance import blobs_done, check, every_place
from tests.drop_ins.go_modules import Module

INSTALL = ["npm", "install", "--install-links", "--no-audit", "--no-fund", "--loglevel=error"]


@pytest.fixture(scope="module")
def project(package, copy_out):
    folder = copy_out(HERE / "node", "node")
    Command([*INSTALL, CHECKOUT / "client/node"], folder).run()
    return folder


@pytest.fixture(scope="module")
def lodestar(package, copy_out):
    """A project in which our package has taken node-eth-kzg's name."""
    folder = copy_out(HERE / "node", "lodestar")
    dependencies = {"@crate-crypto/node-eth-kzg": f"file:{CHECKOUT}/client/node"}
    (folder / "package.json").write_text(
        json.dumps({"type": "module", "dependencies": dependencies})
    )
    Command(INSTALL, folder).run()
    return folder


@every_place
@pytest.mark.parametrize("style", ["sync", "async"])
def test_the_vectors(lodestar, start_server, style, place):
    check(Command(["node", "runner.js", style], lodestar), place, start_server)


def test_the_package(project):
    assert "# pass 6" in Command(["node", "--test", "--test-reporter=tap"], project).run()


def test_go_ethereum_mines_what_viem_and_ethers_sign(project, server, tmp_path):
    remote = {"FK20_SERVER": server.address, "FK20_TIMEOUT": "2m"}
    signed = {
        Command(["node", "sign.js", name], project).run(**remote) for name in ["viem", "ethers"]
    }
    assert blobs_done(server, "prove") == 8
    assert len(signed) == 1
    (tmp_path / "signed").write_text(*signed)
    Module("judge", cgo=False).test_chain("TestTransactionInFile", TRANSACTION=f"{tmp_path}/signed")
