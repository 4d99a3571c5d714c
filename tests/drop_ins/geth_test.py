"""The published geth on libfk20, static with musl, beside a stock build that judges it."""

import hashlib
import os
import re

import pytest

from tests.drop_ins.commands import CACHE, CHECKOUT, HERE, Command
from tests.drop_ins.conformance import blobs_done
from tests.drop_ins.geth_node import Geth, Refused
from tests.drop_ins.go_modules import published
from tests.platforms.builds import MUSL
from tests.service.oracle import sample
from tests.service.server import wait_until

DOCKERFILE = (CHECKOUT / "deploy/geth.Dockerfile").read_text()
SWAP, BUILD = re.findall(r"^RUN (go .*)", DOCKERFILE.replace("=/fk20", f"='{CHECKOUT}'"), re.M)
[RELEASE] = re.findall(r"^ARG GETH=(.*)", DOCKERFILE, re.M)
ACCOUNT = "0x1a642f0e3c3af545e7acbd38b07251b3990914f1"  # That of the senders' key.
POINT_EVALUATION = f"0x{10:040x}"


def build(name, *steps):
    """Each has a cache of its own, so that the first run times both from nothing."""
    folder = published(f"github.com/ethereum/go-ethereum@{RELEASE}", name)
    variables = {"CC": MUSL.cc, "CXX": MUSL.cxx, "CGO_ENABLED": "1"}
    variables |= {"GOCACHE": f"{CACHE}/go-cache-{name}", "GOGC": "100", "CI": ""}
    # Go would link build/ci.go to a musl that this machine does not have.
    variables["GOFLAGS"] = "-buildvcs=false -tags=netgo,osusergo"
    before = sum(os.times()[2:4])
    for step in steps:
        Command(["sh", "-c", step], folder, variables).run()
    program = folder / "build/bin/geth"
    assert "INTERP" not in Command(["readelf", "--program-headers", program]).run()
    seconds, mib = sum(os.times()[2:4]) - before, program.stat().st_size / 2**20
    print(f"{name}: {mib:.1f} MiB, built in {seconds:.0f} s of processor time")
    return program


def calls(metrics, place, operation=""):
    samples = (line.rsplit(" ", 1) for line in metrics.read_text().splitlines())
    wanted = "libfk20_calls_total{", f'operation="{operation}', f'place="{place}"'
    return sum(float(value) for series, value in samples if all(word in series for word in wanted))


def assert_both_mine(ours, stock, raw, nonce, sent):
    # Two proofs are swapped.
    spoilt = raw[: -2 * 98] + raw[-98:] + raw[-2 * 98 : -98]
    for node in [stock] if sent else [stock, ours]:
        with pytest.raises(Refused, match="proof"):
            node.call("eth_sendRawTransaction", spoilt)
        hashed = node.call("eth_sendRawTransaction", raw)
    for node in ours, stock:
        node.wait_for_nonce(ACCOUNT, nonce + 1)
        receipt = node.call("eth_getTransactionReceipt", hashed)
        assert (receipt["status"], receipt["blobGasUsed"]) == ("0x1", hex(2 << 17))


def assert_both_prove_alike(ours, stock, blob):
    """Given bare blobs, a node computes their commitments and proofs."""
    transaction = {"from": ACCOUNT, "to": ACCOUNT, "blobs": ["0x" + blob.hex()], "gas": hex(21000)}
    transaction |= dict.fromkeys(
        ["maxFeePerGas", "maxPriorityFeePerGas", "maxFeePerBlobGas"], "0x1"
    )
    same = (
        len({node.call("eth_fillTransaction", transaction)["raw"] for node in (ours, stock)}) == 1
    )
    assert same  # Spares pytest a diff of megabytes.


def assert_both_evaluate_alike(ours, stock):
    """The blob of zeros is zero everywhere, and so it is not one."""
    infinity = b"\xc0" + bytes(47)
    claim = b"\x01" + hashlib.sha256(infinity).digest()[1:] + (7).to_bytes(32)
    true, false = (
        {"to": POINT_EVALUATION, "input": "0x" + (claim + y.to_bytes(32) + 2 * infinity).hex()}
        for y in (0, 1)
    )
    assert ours.call("eth_call", true) == stock.call("eth_call", true) != "0x"
    for node in ours, stock:
        with pytest.raises(Refused, match="proof"):
            node.call("eth_call", false)


def test_a_whole_node_outlives_the_service(server, npm_project, python, tmp_path):
    programs = build("stock", BUILD), build("ours", SWAP, BUILD)
    metrics = tmp_path / "libfk20.prom"
    remote = {"FK20_SERVER": server.address, "FK20_TIMEOUT": "2m"}
    defaults = {"FK20_METRICS_FILE": str(metrics), "FK20_TABLE_MIB": ""}
    with (
        Geth(programs[0], tmp_path / "stock.log") as stock,
        Geth(programs[1], tmp_path / "ours.log", **remote, **defaults) as ours,
    ):
        senders = [
            Command(["node", "sign.js", name, ours.url], npm_project) for name in ["viem", "ethers"]
        ]
        senders.append(Command([python, HERE / "python/sign.py", "-"]))
        for node in ours, stock:
            node.fund(ACCOUNT)

        def work(half):
            for nonce, sender in enumerate(senders, half * len(senders)):
                raw = "0x" + sender.run(NONCE=str(nonce), **remote).strip().removeprefix("0x")
                assert_both_mine(ours, stock, raw, nonce, sent=ours.url in sender.words)
            assert_both_prove_alike(ours, stock, sample(half).blob)
            assert_both_evaluate_alike(ours, stock)
            print(f"peak memory: stock {stock.peak_mib()} MiB, ours {ours.peak_mib()} MiB")

        work(0)
        wait_until(lambda: calls(metrics, "local", "verify_kzg_proof") == 2)
        assert calls(metrics, "local", "verify_cell") >= 3
        assert (served := calls(metrics, "service")) >= 2
        assert calls(metrics, "fallback") == 0
        assert blobs_done(server, "prove") >= 2 * len(senders) + 1

        server.kill()
        work(1)
        wait_until(lambda: calls(metrics, "local", "verify_kzg_proof") == 4)
        assert calls(metrics, "service") == calls(metrics, "fallback") == served
        assert ours.log.read_text().count("the CPU takes over") == 1
