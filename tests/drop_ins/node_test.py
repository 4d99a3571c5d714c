"""The npm package, with the published viem, ethers and node-eth-kzg."""

import json
import os

import pytest

from tests.drop_ins.commands import HERE, VERSION, Command
from tests.drop_ins.conformance import blobs_done, check, every_place
from tests.drop_ins.go_modules import Module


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
def test_the_package(npm_project, version):
    node = "node" if version == "newest" else os.environ["FK20_TEST_OLDEST_NODE"]
    assert "# pass 7" in Command([node, "--test", "--test-reporter=tap"], npm_project).run()


def test_it_loads_under_jest(lodestar):
    (lodestar / "jest.test.cjs").write_text("""
        const { DasContextJs } = require("@crate-crypto/node-eth-kzg");
        test("a commitment", () =>
          expect(DasContextJs.create().blobToKzgCommitment(new Uint8Array(131072))[0]).toBe(0xc0));
    """)
    jest = "npm", "exec", "--yes", "jest@30.2.0", "--", "--json", "jest.test.cjs"
    assert json.loads(Command([*jest], lodestar).run())["numPassedTests"] == 1


def failure_of(script, folder, **variables):
    words = [
        "node",
        "--input-type=commonjs",
        "-e",
        f"try {{ {script} }} catch (e) {{ console.log(e.message) }}",
    ]
    return Command(words, folder).run(**variables)


def test_another_platform_is_named(lodestar):
    script = 'Object.defineProperty(process, "arch", { value: "s390x" });'
    script += 'require("@crate-crypto/node-eth-kzg")'
    assert "cannot be loaded on this linux-s390x" in failure_of(script, lodestar)


def test_create_throws_why_the_setup_cannot_be_loaded(npm_project, tmp_path):
    (tmp_path / "full.c").write_text("""
        int fk20_load_mainnet_setup(void* out) { return 3; }
        const char* fk20_last_error(void) { return "out of memory"; }
    """)
    Command([os.environ["CC"], "-shared", "-fPIC", "full.c", "-o", "full.so"], tmp_path).run()
    script = 'require("fk20").DasContextJs.create()'
    assert failure_of(script, npm_project, LD_PRELOAD=f"{tmp_path}/full.so") == "out of memory\n"


def test_go_ethereum_mines_what_viem_and_ethers_sign(npm_project, server, tmp_path):
    remote = {"FK20_SERVER": server.address, "FK20_TIMEOUT": "2m"}
    signed = {
        Command(["node", "sign.js", name], npm_project).run(**remote) for name in ["viem", "ethers"]
    }
    assert blobs_done(server, "prove") == 8
    assert len(signed) == 1
    (tmp_path / "signed").write_text(*signed)
    Module("judge", cgo=False).test_chain("TestTransactionInFile", TRANSACTION=f"{tmp_path}/signed")
