"""libfk20 leaves its host alone. Each test is a process of its own."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.library.abi import LIBFK20, OUTPUTS
from tests.library.hosts import host, news

SETUP_FUNCTIONS = ["load_trusted_setup", "load_trusted_setup_file", "free_trusted_setup"]
PLUGIN = Path(LIBFK20).with_name("fk20") / "libfk20_grpc.so"
WRAP_FUNCTIONS = ["load_trusted_setup_wrap", "free_trusted_setup_wrap"]


def test_it_exports_its_api_and_nothing_else():
    listing = subprocess.check_output(["x86_64-conda-linux-gnu-nm", "-DUj", LIBFK20], text=True)
    ckzgs = {*OUTPUTS, *SETUP_FUNCTIONS, *WRAP_FUNCTIONS}
    own = {"load_mainnet_setup", "load_setup_text", "last_error", "last_refusal", "get_counts"}
    own |= {"prove_blobs", "recover_blobs", "set_transport"}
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


def test_it_is_one_small_file_that_needs_only_the_c_library(tmp_path):
    assert os.path.getsize(LIBFK20) < 6 << 20
    script = f"""
        mapped = lambda: set(re.findall(r"/\\S+\\.so\\S*", Path("/proc/self/maps").read_text()))
        before = mapped()
        everything(Kzg("{shutil.copy(LIBFK20, tmp_path)}"))
        assert [Path(path).name for path in mapped() - before] == ["libfk20.so"]
    """
    host(script)
    needed = subprocess.check_output(["patchelf", "--print-needed", LIBFK20], text=True)
    glibc = {"libc", "libm", "libdl", "libpthread", "ld-linux-x86-64"}
    assert {name.split(".")[0] for name in needed.split()} <= glibc
    assert subprocess.check_output(["patchelf", "--print-rpath", LIBFK20]).strip() == b""


@pytest.mark.parametrize("remote", [False, True])
def test_grpc_is_loaded_with_the_setup_and_only_for_a_server(server, remote):
    script = f"""
        kzg = Kzg()
        assert ("grpc" in Path("/proc/self/maps").read_text()) == {remote}
    """
    host(script, FK20_SERVER=server.address if remote else "")


@pytest.mark.parametrize("transport", ["", "/absent.so", "libm.so.6", str(PLUGIN)])
def test_a_lone_copy_takes_the_transport_that_is_named_or_says_that_it_has_none(
    server, tmp_path, transport
):
    if not transport and Path("/opt/fk20").exists():
        pytest.skip("the package is installed here")
    found = transport == str(PLUGIN)
    script = f"""
        commit(kzg := Kzg("{shutil.copy(LIBFK20, tmp_path)}"))
        assert kzg.counts()["service"] == {found}
    """
    lines = news(host(script, FK20_SERVER=server.address, FK20_TRANSPORT=transport))
    assert ["using the CPU" in line and "transport" in line for line in lines] == [True] * (
        not found
    )


def test_two_copies_work_side_by_side(server, tmp_path):
    (tmp_path / "fk20").symlink_to(PLUGIN.parent)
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


def test_it_handles_no_signal(server):
    script = """
        fields = "SigCgt", "SigIgn", "SigBlk"
        signals = lambda: [int(status(field), 16) & ~(3 << 31) for field in fields]
        before = signals()  # Without the two that glibc's threads use.
        commit(Kzg())
        assert signals() == before
    """
    assert news(host(script, FK20_SERVER=server.address)) == []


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


@pytest.mark.parametrize(("parent_loads", "answerer"), [(True, "local"), (False, "service")])
def test_a_forked_child_has_the_service_unless_its_parent_had(server, parent_loads, answerer):
    script = f"""
        ctypes.CDLL(LIBFK20)
        kzg = Kzg() if {parent_loads} else None
        def keep_busy():
            while True: commit(kzg)
        if kzg: threading.Thread(target=keep_busy, daemon=True).start()
        if os.fork() == 0:
            kzg = kzg or Kzg()
            before = kzg.counts()["{answerer}"]
            commit(kzg)
            assert kzg.counts()["{answerer}"] == before + 1
            commit(Kzg())
            kzg.library.free_trusted_setup(kzg.settings)
            sys.exit()
        assert os.wait()[1] == 0
        commit(kzg or Kzg())
    """
    lines = news(host(script, FK20_SERVER=server.address))
    assert ["was forked" in line for line in lines] == [True] * parent_loads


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
        kzg = Kzg()
        resource.setrlimit(resource.RLIMIT_AS, (8 << 30, 8 << 30))
        claims = blob, commitment, commitment, 1 << 32
        assert kzg.call("verify_blob_kzg_proof_batch", *claims).code == 3
    """
    host(script)
