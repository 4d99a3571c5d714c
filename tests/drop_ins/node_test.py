"""The npm package, with the published viem, ethers and node-eth-kzg."""

import json
import os

import pytest

from tests.drop_ins.commands import CHECKOUT, HERE, VERSION, Command
from tests.drop_ins.conformance import blobs_done, check, every_place
from tests.drop_ins.go_modules import Module

INSTALL = ["npm", "install", "--install-links", "--no-audit", "--no-fund", "--loglevel=error"]


@pytest.fixture(scope="module")
def project(package, copy_out):
    """It compiles the addon from the checkout, against the package."""
    folder = copy_out(HERE / "node", "node")
    Command([*INSTALL, CHECKOUT / "client/node"], folder).run(
        PKG_CONFIG_PATH=f"{package}/lib/pkgconfig"
    )
    return folder


@pytest.fixture(scope="module")
def lodestar(artifacts, copy_out):
    """The tarball has taken node-eth-kzg's name. pnpm 10 runs no script of a dependency's."""
    folder, name = copy_out(HERE / "node", "lodestar"), "@crate-crypto/node-eth-kzg"
    overrides = {name: f"file:{artifacts}/fk20-{VERSION}.tgz"}
    manifest = {"type": "module", "dependencies": {name: "0.9.1"}, "pnpm": {"overrides": overrides}}
    (folder / "package.json").write_text(json.dumps(manifest))
    Command(["npm", "exec", "--yes", "pnpm@10.33.0", "install"], folder).run()
    return folder


@every_place
@pytest.mark.parametrize("style", ["sync", "async"])
def test_the_vectors(lodestar, start_server, style, place):
    check(Command(["node", "runner.js", style], lodestar), place, start_server)


@pytest.mark.parametrize("version", ["newest", "oldest"])
def test_the_package(project, version):
    node = "node" if version == "newest" else os.environ["FK20_TEST_OLDEST_NODE"]
    assert "# pass 7" in Command([node, "--test", "--test-reporter=tap"], project).run()


def test_go_ethereum_mines_what_viem_and_ethers_sign(project, server, tmp_path):
    remote = {"FK20_SERVER": server.address, "FK20_TIMEOUT": "2m"}
    signed = {
        Command(["node", "sign.js", name], project).run(**remote) for name in ["viem", "ethers"]
    }
    assert blobs_done(server, "prove") == 8
    assert len(signed) == 1
    (tmp_path / "signed").write_text(*signed)
    Module("judge", cgo=False).test_chain("TestTransactionInFile", TRANSACTION=f"{tmp_path}/signed")
