"""Wherever c-kzg would have answered, libfk20 answers. sweep_test.cc fails each allocation."""

import pytest

from tests.library.hosts import HARDSHIPS, host, news


@pytest.fixture(params=["alone", "up", "down"])
def service(request, server):
    return {"FK20_SERVER": {"up": server.address, "down": "unix:absent"}.get(request.param, "")}


def test_calls_that_ran_out_of_memory_leave_no_trace():
    script = """
        kzg = Kzg()
        commit(kzg)
        for _ in range(40):
            assert call_by("call_without_memory", kzg, "blob_to_kzg_commitment", blob).code == 3
        everything(kzg)
    """
    host(script, **HARDSHIPS)


def test_tables_that_cannot_be_mapped_are_smaller_or_come_later():
    script = """
        kzg = Kzg()
        allow_address_space(6)
        for _ in range(10):
            commit(kzg)
        assert kzg.call("compute_cells_and_kzg_proofs", blob).code == 3
        allow_address_space(100)
        everything(kzg)
    """
    host(script, FK20_TABLE_MIB="4096", FK20_THREADS="1")


def test_two_gib_of_address_space_are_enough_for_many_threads(service):
    script = """
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
        everything(Kzg())
    """
    host(script, FK20_TABLE_MIB="", FK20_THREADS="16", **service)


@pytest.mark.parametrize("threads", [0, 3, 5])
def test_with_few_threads_at_the_load_the_cpu_answers_and_a_later_load_tries_again(server, threads):
    script = f"""
        allow_threads({threads})
        everything(kzg := Kzg())
        assert kzg.counts()["service"] == 0
        allow_threads(100)
        commit(Kzg())
        assert kzg.counts()["service"] == 1
    """
    [line] = news(host(script, FK20_SERVER=server.address, FK20_THREADS="4", **HARDSHIPS))
    assert "threads, which this process cannot have" in line


@pytest.mark.parametrize("free", [1, 2, 5])
def test_with_few_descriptors_at_the_load_the_cpu_answers(server, free):
    script = f"allow_descriptors({free}); commit(Kzg())"
    [line] = news(host(script, FK20_SERVER=server.address))
    assert "using the CPU" in line


@pytest.mark.parametrize(
    "hardship",
    ["allow_threads(0)", "allow_threads(3)", "allow_descriptors(0)", "allow_descriptors(2)"],
)
def test_nothing_has_to_start_after_the_load(service, hardship):
    script = f"""
        kzg = Kzg()
        {hardship}
        everything(kzg)
        assert (kzg.counts()["service"] > 0) == os.environ["FK20_SERVER"].startswith("127")
    """
    host(script, **service, **HARDSHIPS)


def test_the_probe_waits_for_a_thread(server):
    script = """
        kzg = Kzg()
        allow_threads(0)
        fault = Path(os.environ["FAULT"])
        fault.write_text("blob-proof")
        commit(kzg)
        fault.write_text("")
        assert kzg.counts()["outages"] == 1
        allow_threads(10)
        while kzg.counts()["service"] == 0: commit(kzg)
    """
    host(script, FK20_SERVER=server.address, FAULT=str(server.fault_file), **HARDSHIPS)


@pytest.mark.parametrize("verifier", ["fast", "both"])
def test_it_needs_no_randomness_no_descriptor_and_little_stack(verifier):
    script = """
        refuse_getrandom()
        allow_descriptors(1)
        threading.stack_size(64 << 10)
        threading.excepthook = lambda _: os._exit(1)
        thread = threading.Thread(target=lambda: everything(Kzg()))
        thread.start()
        thread.join()
    """
    for isa in "auto", "scalar":
        host(script, FK20_VERIFY=verifier, FK20_THREADS="1", FK20_CPU_ISA=isa)


def test_without_randomness_errors_that_cancel_are_still_found():
    script = """
        refuse_getrandom()
        first = int.from_bytes(cells[0][:32])
        pair = b"".join((first + error).to_bytes(32) + cells[0][32:] for error in (1, -1))
        claims = commitment * 2, [0, 0], pair, proofs[0] * 2, 2
        assert Kzg().call("verify_cell_kzg_proof_batch", *claims) == FALSE
    """
    host(script)


@pytest.mark.parametrize("verifier", ["fast", "reference", "both"])
def test_the_precompile_allocates_nothing(verifier):
    script = """
        kzg = Kzg()
        z = bytes([5] * 32)
        proof, y = kzg.call("compute_kzg_proof", blob, z).outputs
        def check():
            for arguments, code, verdict in [
                ((commitment, z, y, proof), OK, 1),
                ((commitment, z, z, proof), OK, 0),
                ((commitment, z, y, bytes(48)), BADARGS, 0),
                ((commitment, z, b"\\xff" * 32, proof), BADARGS, 0),
                ((commitment, 0, y, proof), BADARGS, 0),
            ]:
                call = call_by("call_without_memory", kzg, "verify_kzg_proof", *arguments)
                assert (call.code, call.output[0], call.allocations) == (code, verdict, 0)
        check()
        if os.fork() == 0:  # Where no other call has made a router yet.
            check()
            os._exit(0)
        assert os.wait()[1] == 0
    """
    host(script, FK20_VERIFY=verifier, **HARDSHIPS)


@pytest.mark.parametrize("work", ["verify(kzg)", "commit(Kzg())"])
def test_a_fork_at_any_moment_leaves_a_child_that_works(service, work):
    script = f"""
        kzg = Kzg() if "kzg" in "{work}" else None
        def churn():
            for turn in range(1000):
                os.environ["FK20_THREADS"] = str(2 + turn % 2)  # So that each load is new.
                thread = threading.Thread(target=lambda: {work})
                thread.start()
                thread.join()
                childless.wait()  # The child needs the cores.
        childless = threading.Event()
        threading.Thread(target=churn, daemon=True).start()
        for turn in range(8):
            childless.set()
            time.sleep(turn**3 / 2000)
            childless.clear()

            if os.fork() == 0:
                signal.alarm(60)
                {work}
                os._exit(0)
            assert os.wait()[1] == 0
        os._exit(0)
    """
    host(script, **service, FK20_TABLE_MIB="6")


@pytest.mark.parametrize(
    "spoil",
    [
        "os.close(reader)",
        "os.close(2)",
        "os.write(2, bytes(fcntl.fcntl(2, fcntl.F_GETPIPE_SZ)))",
        "os.dup2((log := tempfile.TemporaryFile()).fileno(), 2);"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))",
    ],
    ids=["no reader", "closed", "full", "too large"],
)
def test_stderr_may_be_broken_when_an_outage_begins(spoil):
    script = f"""
        import fcntl, tempfile
        for number in signal.SIGPIPE, signal.SIGXFSZ: signal.signal(number, signal.SIG_DFL)
        kzg = Kzg()
        reader, writer = os.pipe()
        os.dup2(writer, 2)
        {spoil}
        commit(kzg)
        assert kzg.counts()["outages"] == 1
    """
    host(script, FK20_SERVER="unix:absent")


def test_a_signal_that_the_host_blocks_later_stays_pending(service, tmp_path):
    script = """
        everything(Kzg())
        for number in signal.SIGTERM, signal.SIGINT, signal.SIGUSR1:
            signal.pthread_sigmask(signal.SIG_BLOCK, [number])
            os.kill(os.getpid(), number)
            time.sleep(0.1)
            assert number in signal.sigpending()
    """
    host(script, **service, FK20_THREADS="4", FK20_METRICS_FILE=f"{tmp_path}/fk20.prom")


def test_a_thread_is_cancelled_only_after_its_call(service):
    script = """
        kzg = Kzg()
        for _ in range(3):
            call = call_by("call_and_cancel", kzg, "blob_to_kzg_commitment", blob)
            assert (call.code, call.output) == (OK, commitment)
    """
    host(script, **service, FK20_THREADS="4", **HARDSHIPS)


def test_the_blobs_after_a_malformed_one_are_not_even_read():
    script = """
        import mmap
        count = 72
        blobs = mmap.mmap(-1, count * BLOB, flags=mmap.MAP_PRIVATE)
        blobs[0] = 255
        address = ctypes.addressof(ctypes.c_char.from_buffer(blobs))
        assert libc.mprotect(ctypes.c_void_p(address + BLOB), (count - 1) * BLOB, 0) == 0
        claims = address, commitment * count, blob_proof * count, count
        assert Kzg().call("verify_blob_kzg_proof_batch", *claims).code == BADARGS
    """
    host(script)
