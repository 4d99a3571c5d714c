"""Choosing a real engine, and catching one that lies."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from fk20.v1 import kzg_service_pb2 as pb
from tests.service.fake import FAULTY_FK20D, FaultyServer, assert_fails
from tests.service.oracle import sample
from tests.service.server import ENGINE, FK20D, PATIENCE, Server

NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}
PASSED = 'fk20_self_checks_total{result="passed"}'


def test_auto_falls_back_to_the_cpu_and_says_why():
    with Server("--engine=auto", "--table_mib=32", env=NO_GPU) as server:
        assert server.stub.GetInfo(pb.GetInfoRequest()).engine == "cpu"
        assert server.log().count("falling back to the CPU engine: ") == 1


def test_cuda_without_a_gpu_is_a_clear_error():
    with pytest.raises(RuntimeError, match=r"--engine=cuda cannot start: no usable GPU: \w"):
        Server("--engine=cuda", env=NO_GPU)


def test_an_old_driver_is_named_in_one_line_and_the_cpu_does_not_take_the_gpus_tables():
    driver = {"LD_PRELOAD": os.path.abspath("tests/service/libold_driver.so")}
    with Server("--engine=auto", "--table_mib=40000", env=driver) as server:
        [line] = [line for line in server.log().splitlines() if "driver" in line]
        assert "the NVIDIA driver is too old: it supports CUDA 11.8" in line
        assert int(*re.findall(r"(\d+) MiB of tables", server.log())) <= 256


@pytest.mark.skipif(ENGINE != "cuda", reason="no GPU")
def test_a_full_gpu_is_an_error_that_names_the_memory():
    with (
        pytest.raises(RuntimeError, match=r"MiB of memory on GPU 0 were free") as refusal,
        contextlib.ExitStack() as others,
    ):
        while True:
            others.enter_context(Server("--engine=auto", "--table_mib=30000"))
    assert "falling back" not in str(refusal.value)


QEMU = shutil.which(os.environ.get("FK20_QEMU", "qemu-x86_64"))


@pytest.mark.skipif(not QEMU, reason="qemu-x86_64 is not installed, and FK20_QEMU is not set")
def test_a_cpu_without_adx_passes_the_self_test(tmp_path):
    launcher = tmp_path / "launch"
    launcher.write_text(f'#!/bin/sh\nexec {QEMU} -cpu Nehalem {FK20D} "$@"\n')
    launcher.chmod(0o755)
    with Server("--engine=cpu", "--table_mib=6", binary=launcher) as server:
        assert server.health() == "SERVING"


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_during_start_up_does_not_wait_for_it(number, tmp_path):
    os.mkfifo(tmp_path / "setup")
    command = [FK20D, "--listen=127.0.0.1:0", f"--setup={tmp_path}/setup"]
    # The server is reading the setup once this end has opened, and it will never finish.
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server, open(tmp_path / "setup", "w"):
        server.send_signal(number)
        assert server.communicate(timeout=PATIENCE)[0] == b""
    assert server.returncode == 0


def test_check_config_reads_the_setup():
    command = [FK20D, "--check_config", "--setup=no-such-setup.txt"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 1
    assert "no-such-setup.txt" in done.stderr


def test_the_shipped_binary_cannot_inject_faults():
    assert b"FK20_TEST_FAULT_FILE" in Path(FAULTY_FK20D).read_bytes()
    assert b"FK20_TEST_" not in Path(FK20D).read_bytes()


def test_checking_all_passes_true_proofs_and_withholds_a_false_one():
    blob, other = sample(0).blob, sample(1).commitment
    both = {"outputs": [pb.OUTPUT_CELL_PROOFS, pb.OUTPUT_BLOB_PROOF]}
    partial = {"cell_indices": range(64, 128), "cells": b"".join(sample(0).cells[64:])}
    with FaultyServer("--self_check=all", binary=FAULTY_FK20D) as server:
        stub = server.stub
        [result] = stub.Prove(pb.ProveRequest(blobs=[blob], options=both)).results
        proofs = b"".join(sample(0).proofs)
        assert result == pb.BlobResult(cell_proofs=proofs, blob_proof=sample(0).blob_proof)
        stub.Prove(pb.ProveRequest(blobs=[blob], commitments=[other], options=both))
        # A GPU checks several blobs as one.
        two = [blob, sample(1).blob]
        stub.Prove(pb.ProveRequest(blobs=two, basis=pb.BASIS_COEFFICIENTS, options=both))
        stub.Recover(pb.RecoverRequest(blobs=[partial] * 2, options=both))
        stub.Open(pb.OpenRequest(blobs=two, points=[bytes(32)] * 2))
        assert server.metrics()[PASSED] == 8

        server.inject("cell-proof")
        assert_fails(lambda: stub.Prove(pb.ProveRequest(blobs=two)), "UNAVAILABLE", "self-check")
        assert server.wait() == 1


def test_sampling_stops_a_server_whose_proofs_are_silently_wrong():
    with FaultyServer("--self_check=sample", binary=FAULTY_FK20D) as server:
        server.inject("blob-proof")
        options = {"outputs": [pb.OUTPUT_BLOB_PROOF]}
        server.stub.Prove(pb.ProveRequest(blobs=[sample(0).blob], options=options))
        assert server.wait() == 1
        assert "the engine made a false blob proof" in server.log()
