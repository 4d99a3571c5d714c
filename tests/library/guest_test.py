"""libfk20 leaves its host alone. Each test is a process of its own."""

import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from tests.library.abi import LIBFK20, OUTPUTS
from tests.service.oracle import sample
from tests.service.server import PATIENCE

SETUP_FUNCTIONS = ["load_trusted_setup", "load_trusted_setup_file", "free_trusted_setup"]
WRAP_FUNCTIONS = ["load_trusted_setup_wrap", "free_trusted_setup_wrap"]
PRELUDE = """
import ctypes, os, re, sys, threading, time
from tests.library.abi import *
blob, commitment = sys.stdin.buffer.read(BLOB), sys.stdin.buffer.read()
def commit(kzg): assert kzg.call("blob_to_kzg_commitment", blob).outputs == (commitment,)
def status(field): return re.search(field + r":\\s*(\\w+)", open("/proc/self/status").read())[1]
"""


def host(script, **variables):
    """Its standard error, once it has ended well."""
    done = subprocess.run(
        [sys.executable, "-W", "ignore", "-c", PRELUDE + textwrap.dedent(script)],
        input=sample(0).blob + sample(0).commitment,
        env=os.environ | {"FK20_TABLE_MIB": "16", "FK20_TIMEOUT": "2m"} | variables,
        capture_output=True,
        timeout=PATIENCE,
    )
    assert done.returncode == 0, done.stderr.decode()[-2000:]
    return done.stderr.decode()


def test_it_exports_its_api_and_nothing_else():
    listing = subprocess.check_output(["x86_64-conda-linux-gnu-nm", "-DUj", LIBFK20], text=True)
    ckzgs = {*OUTPUTS, *SETUP_FUNCTIONS, *WRAP_FUNCTIONS}
    own = {"load_mainnet_setup", "load_setup_text", "last_error", "get_counts"}
    assert set(listing.split()) == ckzgs | {f"fk20_{name}" for name in ckzgs | own}


def test_it_shares_no_symbol_with_a_host_that_has_the_same_libraries(server, tmp_path):
    theirs = [
        f"{os.environ['CONDA_PREFIX']}/lib/lib{name}.so" for name in ["blst", "grpc++", "ssl"]
    ]
    tracing = {"LD_DEBUG": "bindings", "LD_DEBUG_OUTPUT": f"{tmp_path}/trace", "LD_BIND_NOW": "1"}
    script = "kzg = Kzg(); commit(kzg); assert kzg.counts()['service'] == 1"
    host(script, FK20_SERVER=server.address, LD_PRELOAD=" ".join(theirs), **tracing)
    trace = "".join(file.read_text() for file in tmp_path.iterdir())
    pattern = r"binding file \S*?([^/\s]+) \[0\] to \S*?([^/\s]+) \[0\]: \w+ symbol `(.*)"
    bindings = re.findall(pattern, trace)

    def ours(name):
        return name.startswith(("libfk20", "fk20-"))

    shared = {(owner, symbol) for user, owner, symbol in bindings if ours(user) != ours(owner)}
    glibcs = {pair for pair in shared if pair[0] == "libc.so.6" or "[GLIBC_" in pair[1]}
    assert glibcs
    assert {pair for pair in shared - glibcs if not pair[0].startswith("libpthread")} == set()


def test_two_copies_work_side_by_side(server, tmp_path):
    script = f"""
        for kzg in Kzg(), Kzg("{shutil.copy(LIBFK20, tmp_path)}"):
            commit(kzg)
            assert kzg.counts()["service"] == 1
    """
    host(script, FK20_SERVER=server.address)


def test_it_loads_beside_the_systems_older_libstdcxx():
    older = next(Path("/usr/lib").glob("**/libstdc++.so.6"), None)
    if older is None:
        pytest.skip("this system has no libstdc++")
    host("commit(Kzg())", LD_PRELOAD=str(older))


def test_it_handles_no_signal_and_says_nothing(server):
    script = """
        fields = "SigCgt", "SigIgn", "SigBlk"
        signals = lambda: [int(status(field), 16) & ~(3 << 31) for field in fields]
        before = signals()  # Without the two that glibc's threads use.
        commit(Kzg())
        assert signals() == before
    """
    assert host(script, FK20_SERVER=server.address) == ""


def test_a_process_that_only_verifies_builds_no_tables(server):
    script = """
        kzg = Kzg()
        cells, = kzg.call("compute_cells_and_kzg_proofs", blob, null=(1,)).outputs
        assert kzg.call("verify_blob_kzg_proof", blob, commitment, commitment).outputs == (b"\\0",)
        claim = commitment, [0], cells, commitment, 1
        assert kzg.call("verify_cell_kzg_proof_batch", *claim).code == OK
        time.sleep(2)
        assert int(status("VmPeak")) < 32 << 20, "KiB"
    """
    host(script, FK20_SERVER=server.address, FK20_TABLE_MIB="65536")


@pytest.mark.parametrize(("parent_calls", "answerer"), [(True, "local"), (False, "service")])
def test_a_forked_child_answers(server, parent_calls, answerer):
    script = f"""
        kzg = Kzg()
        def keep_busy():
            while True: commit(kzg)
        if {parent_calls}:
            commit(kzg)
            threading.Thread(target=keep_busy, daemon=True).start()
        if os.fork() == 0:
            before = kzg.counts()["{answerer}"]
            commit(kzg)
            assert kzg.counts()["{answerer}"] == before + 1
            commit(Kzg())
            kzg.library.free_trusted_setup(kzg.settings)
            sys.exit()
        assert os.wait()[1] == 0
        commit(kzg)
    """
    assert ("was forked" in host(script, FK20_SERVER=server.address)) == parent_calls


@pytest.mark.parametrize("remote", ["", "up", "down"])
def test_the_host_may_unload_it_and_exit_in_the_middle_of_calls(server, remote):
    script = """
        kzg = Kzg()
        def keep_busy():
            while True: commit(kzg)
        for _ in range(4): threading.Thread(target=keep_busy, daemon=True).start()
        time.sleep(0.6)
        libc.dlclose(ctypes.c_void_p(kzg.library._handle))
        libc.exit(0)
    """
    host(script, FK20_SERVER={"up": server.address, "down": "unix:absent"}.get(remote, ""))


def test_running_out_of_memory_is_a_return_code():
    script = """
        import resource
        kzg = Kzg()
        resource.setrlimit(resource.RLIMIT_AS, (8 << 30, 8 << 30))
        claims = blob, commitment, commitment, 1 << 32
        assert kzg.call("verify_blob_kzg_proof_batch", *claims).code == 3
    """
    host(script)
