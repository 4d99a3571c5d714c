"""A process starts with no table, and gets the full ones once it proves steadily."""

import pytest

from tests.library.abi import Kzg, ckzg_path
from tests.library.hosts import HARDSHIPS, host
from tests.library.mutations import MODULUS

HELPERS = """
        def await_tables(least, most):
            while True:
                count = int(Path(os.environ["FK20_METRICS_FILE"]).read_text().split()[-1])
                if least << 20 <= count: break
                time.sleep(0.05)
            assert count <= most << 20
        def prove(kzg):
            assert kzg.call("compute_cells_and_kzg_proofs", blob).outputs[1] == b"".join(proofs)
"""


@pytest.fixture
def run(tmp_path):
    defaults = {"FK20_TABLE_MIB": "32", "FK20_METRICS_FILE": f"{tmp_path}/fk20.prom"}
    return lambda script, **variables: host(HELPERS + script, **defaults | variables)


def test_one_sidecar_takes_little_memory(run):
    script = """
        before = mib("VmRSS")
        commit(kzg := Kzg())
        prove(kzg)
        assert kzg.call("compute_blob_kzg_proof", blob, commitment).outputs == (blob_proof,)
        time.sleep(2)
        await_tables(4, 6)
        assert mib("VmHWM") - before < 64
    """
    run(script, FK20_TABLE_MIB="")


@pytest.mark.parametrize(("threads", "allowed"), [(1, 100), (2, 100), (2, 0)])
def test_steady_use_brings_the_full_tables_in_place_of_the_small_ones(run, threads, allowed):
    script = f"""
        import concurrent.futures
        kzg = Kzg()
        with concurrent.futures.ThreadPoolExecutor(3) as callers:
            list(callers.map(threading.Barrier.wait, [threading.Barrier(3)] * 3))
            allow_threads({allowed})
            list(callers.map(prove, [kzg] * 9))
        await_tables(24, 24)
        everything(kzg)
    """
    run(script, FK20_THREADS=str(threads), **HARDSHIPS)


def test_a_large_call_builds_them_at_once(run):
    script = """
        answer = Kzg().call("fk20_prove_blobs", blob * 24, 24, null=(1, 2))
        assert answer.outputs == (commitment * 24,)
        await_tables(24, 24)
    """
    run(script)


def test_steady_use_of_the_service_prepares_for_an_outage(run, server):
    script = """
        kzg = Kzg()
        for _ in range(4): prove(kzg)
        assert kzg.counts()["service"] == 4
        await_tables(24, 24)
    """
    run(script, FK20_SERVER=server.address)


@pytest.mark.parametrize(("calls", "least"), [(1, 4), (4, 100)])
def test_a_forked_child_shares_what_its_parent_has_built(run, calls, least):
    script = f"""
        kzg = Kzg()
        for _ in range({calls}): prove(kzg)
        await_tables({least}, 128)
        if os.fork() == 0:
            allow_address_space(10)
            prove(kzg)
            prove(Kzg())
            os._exit(0)
        assert os.wait()[1] == 0
    """
    run(script, FK20_TABLE_MIB="128", FK20_THREADS="1")


def test_a_fork_a_new_load_and_the_exit_may_come_while_they_grow(run):
    script = """
        kzg = Kzg()
        for _ in range(4): commit(kzg)
        if os.fork() == 0:
            everything(kzg)
            os._exit(0)
        os.environ["FK20_THREADS"] = "3"
        assert kzg.load_file(MAINNET_SETUP) == OK
        assert os.wait()[1] == 0
        for _ in range(4): commit(kzg)
    """
    run(script, FK20_TABLE_MIB="128", FK20_THREADS="2")


@pytest.mark.parametrize("isa", ["auto", "scalar", "portable"])
def test_the_first_calls_are_right_for_blobs_with_special_coefficients(isa, monkeypatch):
    oracle, largest = Kzg(ckzg_path()), (MODULUS - 1).to_bytes(32)
    monkeypatch.setenv("FK20_CPU_ISA", isa)
    # The polynomial is zero, a constant, and one whose coefficients are all equal.
    for turn, blob in enumerate([bytes(131072), largest * 4096, largest + bytes(131040)]):
        monkeypatch.setenv("FK20_TABLE_MIB", str(40 + turn))  # So that each load is new.
        kzg = Kzg()
        for call in [
            ("blob_to_kzg_commitment", blob),
            ("compute_kzg_proof", blob, largest),
            ("compute_cells_and_kzg_proofs", blob),
        ]:
            assert kzg.call(*call) == oracle.call(*call)
