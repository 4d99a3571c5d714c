"""Choosing a real engine, and catching one that lies."""

import subprocess
from pathlib import Path

import pytest

from fk20.v1 import kzg_service_pb2 as pb
from tests.service.fake import FAULTY_FK20D, FaultyServer, assert_fails
from tests.service.oracle import sample
from tests.service.server import FK20D, PATIENCE, Server

NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}
PASSED = 'fk20_self_checks_total{result="passed"}'


def test_auto_falls_back_to_the_cpu_and_says_why():
    with Server("--engine=auto", "--table_mib=32", env=NO_GPU) as server:
        assert server.stub.GetInfo(pb.GetInfoRequest()).engine == "cpu"
        assert server.log().count("falling back to the CPU engine: ") == 1


def test_cuda_without_a_gpu_is_a_clear_error():
    with pytest.raises(RuntimeError, match=r"--engine=cuda cannot start: no usable GPU: \w"):
        Server("--engine=cuda", env=NO_GPU)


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
        stub.Prove(pb.ProveRequest(blobs=[blob], basis=pb.BASIS_COEFFICIENTS, options=both))
        stub.Recover(pb.RecoverRequest(blobs=[partial], options=both))
        stub.Open(pb.OpenRequest(blobs=[blob], points=[bytes(32)]))
        assert server.metrics()[PASSED] == 5

        server.inject("cell-proof")
        assert_fails(lambda: stub.Prove(pb.ProveRequest(blobs=[blob])), "UNAVAILABLE", "self-check")
        assert server.wait() == 1


def test_sampling_stops_a_server_whose_proofs_are_silently_wrong():
    with FaultyServer("--self_check=sample", binary=FAULTY_FK20D) as server:
        server.inject("blob-proof")
        options = {"outputs": [pb.OUTPUT_BLOB_PROOF]}
        server.stub.Prove(pb.ProveRequest(blobs=[sample(0).blob], options=options))
        assert server.wait() == 1
        assert "the engine made a false blob proof" in server.log()
