"""The published monorepo with op-batcher alone swapped, and the pure client with op-geth."""

import re
import shutil

import pytest

from tests.drop_ins.commands import CHECKOUT, HERE, Command
from tests.drop_ins.conformance import blobs_done
from tests.drop_ins.go_modules import PURE, published

MANUAL = (CHECKOUT / "docs/library.md").read_text()
RECIPE = re.findall(r"^\$ (.*fk20\.mod.*)", MANUAL, re.M)


@pytest.fixture(scope="module")
def monorepo():
    folder = published("github.com/ethereum-optimism/optimism@v1.19.6", "optimism")
    for line in RECIPE:
        Command(["sh", "-c", line], folder).run(FK20=str(CHECKOUT))
    return folder


def test_op_batcher_is_built_on_libfk20(monorepo):
    program = monorepo / "op-batcher/bin/op-batcher"
    assert "op-batcher version" in Command([program, "--version"]).run()
    assert f"{CHECKOUT}/client/go/go-eth-kzg" in Command(["go", "version", "-m", program]).run()


def test_its_own_test_of_blob_transactions_reaches_the_service(monorepo, server):
    flags = "-modfile=fk20.mod", "-mod=mod", "-count=1", "-vet=off", "-v", "-run=^TestMakeSidecar$"
    output = Command(["go", "test", *flags, "./op-service/txmgr"], monorepo).run(
        CGO_ENABLED="1", FK20_SERVER=server.address, FK20_TIMEOUT="2m"
    )
    assert "--- PASS: TestMakeSidecar" in output
    assert blobs_done(server, "prove") > 0


def test_the_other_programs_are_left_alone(monorepo):
    """op-node cannot be built from the module, which lacks a file that it embeds."""
    words = ["go", "list", "-e", "-deps", "-f={{.Dir}}", "./op-node/cmd"]
    folders = Command(words, monorepo).run(CGO_ENABLED="0")
    assert "crate-crypto/go-eth-kzg@" in folders
    assert str(CHECKOUT / "client") not in folders


def test_the_pure_client_works_beside_op_geth(monorepo, server):
    for suffix in "mod", "sum":
        shutil.copy(monorepo / f"go.{suffix}", monorepo / f"pure.{suffix}")
    Command(["go", "mod", "edit", f"-replace={PURE}", "pure.mod"], monorepo).run()
    shutil.copytree(HERE / "go/sidecar", monorepo / "sidecar")
    words = ["go", "run", "-modfile=pure.mod", "-mod=mod", "-tags=opgeth", "./sidecar"]
    remote = {"FK20_SERVER": server.address, "FK20_TIMEOUT": "2m"}
    assert Command(words, monorepo).run(CGO_ENABLED="0", **remote) == "128 <nil>\n"
    assert blobs_done(server, "prove") == 1
