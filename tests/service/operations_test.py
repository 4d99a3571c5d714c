"""Flags, ports, logs and metrics."""

import fcntl
import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import grpc
import pytest

from fk20.v1 import kzg_service_pb2 as pb
from fk20.v1 import kzg_service_pb2_grpc
from tests.service.fake import FAKE_FK20D, FaultyServer, assert_fails, prove
from tests.service.server import PATIENCE, Server, wait_until


def check_config(*flags, **environment):
    """Runs to the end without listening anywhere."""
    command = [FAKE_FK20D, "--check_config", *flags]
    environment |= os.environ
    return subprocess.run(
        command, env=environment, capture_output=True, text=True, timeout=PATIENCE
    )


def test_help_and_the_manual_list_the_same_flags():
    done = check_config("--help")
    assert done.returncode == 0
    flags = set(re.findall(r"^  (--\w+)=", done.stdout, re.MULTILINE))
    manual = Path("docs/operations.md").read_text()
    assert "--listen" in flags
    assert flags == set(re.findall(r"^\| `(--\w+)`", manual, re.MULTILINE))


def test_version_is_the_one_that_info_reports(fake):
    version = fake.stub.GetInfo(pb.GetInfoRequest()).version
    assert check_config("--version").stdout == f"fk20d {version}\n"


@pytest.mark.parametrize(
    "flag",
    [
        "--listen=50051",
        "--listen=127.0.0.1:65536",
        "--engine=gpu",
        "--devices=0,0",
        "--cell_sizes=64,8",
        "--self_check=yes",
        "--max_calls=0",
        "--max_queued_blobs=511",
        "--drain_timeout=-1s",
        "--tls_cert=alone.pem",
        "--tls_client_ca=alone.pem",
        "--metrics_listen=unix:metrics",
        "--log_format=xml",
        "--drain_timeout=30",
        "--max_calls=many",
        "--allow_unauthenticated=perhaps",
        "--table_mb=1",
    ],
)
def test_a_bad_flag_is_named(flag):
    done = check_config(flag)
    assert done.returncode == 2
    assert flag.split("=")[0].removeprefix("--") in done.stderr


@pytest.mark.parametrize("address", ["0.0.0.0:1", "[::]:1", "192.0.2.1:1", "localhost.example:1"])
def test_listening_beyond_loopback_needs_credentials_or_consent(address, tmp_path):
    (tmp_path / "tokens").write_text("token\n")
    refused = check_config(f"--listen={address}")
    assert refused.returncode == 2
    assert "--allow_unauthenticated" in refused.stderr
    for flag in ["--allow_unauthenticated", f"--token_file={tmp_path}/tokens"]:
        assert check_config(f"--listen={address}", flag).returncode == 0


def test_the_environment_sets_flags_and_the_command_line_wins():
    assert "FK20_MAX_CALLS" in check_config(FK20_MAX_CALLS="many").stderr
    environment = {"FK20_MAX_BLOBS_PER_REQUEST": "7", "FK20_CELL_SIZES": "16", "FK20_DEVICES": ""}
    with Server("--cell_sizes=32", binary=FAKE_FK20D, env=environment) as server:
        info = server.stub.GetInfo(pb.GetInfoRequest())
        assert (info.max_blobs_per_request, info.field_elements_per_cell) == (7, [32])


@pytest.mark.parametrize("name", ["FK20_TABLE_MB", "FK20_TABLEMIB", "fk20_table_mib"])
def test_a_misspelt_variable_fails_the_check_and_draws_a_warning(name):
    done = check_config(**{name: "64"})
    assert done.returncode == 2
    assert f"{name} is not a setting of fk20d; did you mean FK20_TABLE_MIB?" in done.stderr
    with Server(binary=FAKE_FK20D, env={name: "64"}) as server:
        assert "did you mean FK20_TABLE_MIB?" in server.log()


def test_the_variables_of_other_programs_pass_the_check():
    assert check_config(FK20_SERVER="fk20d:50051").stderr == ""
    done = check_config(FK20_SERVICE_HOST="10.0.0.1")  # Kubernetes sets it for a service "fk20".
    assert done.returncode == 0
    assert "FK20_SERVICE_HOST is not a setting" in done.stderr


def test_sighup_reads_the_access_files_and_no_stray_signal_ends_the_server(tmp_path):
    (tmp_path / "tokens").write_text("old\n")
    with FaultyServer(f"--token_file={tmp_path}/tokens") as server:
        (tmp_path / "tokens").write_text("new\n")
        for number in [signal.SIGUSR1, signal.SIGUSR2, signal.SIGPIPE, signal.SIGHUP]:
            server.process.send_signal(number)
        wait_until(lambda: "SIGHUP" in server.log())
        assert server.stub.Prove(prove(), metadata=[("authorization", "Bearer new")]).results


def test_a_frozen_caller_is_dropped_in_the_time_that_the_manual_gives():
    [seconds] = re.findall(r"freezes[^.]*within\s(\d+)\ss", Path("docs/operations.md").read_text())
    with FaultyServer() as server:
        script = "import grpc, sys, time; c = grpc.insecure_channel(sys.argv[1]); "
        script += (
            "s = c.stream_stream('/fk20.v1.KzgService/Stream')(iter(input, 0)); time.sleep(999)"
        )
        with subprocess.Popen(
            [sys.executable, "-c", script, server.address], stdin=subprocess.PIPE
        ) as caller:
            try:
                server.wait_for("fk20_calls_in_flight", 1)
                caller.send_signal(signal.SIGSTOP)
                deadline = time.monotonic() + int(seconds)
                while server.metrics()["fk20_calls_in_flight"]:
                    assert time.monotonic() < deadline
                    time.sleep(0.5)
            finally:
                caller.kill()


@pytest.mark.parametrize("flag", ["--listen", "--health_listen", "--metrics_listen"])
def test_a_second_server_on_the_same_port_fails(fake, flag):
    with pytest.raises(RuntimeError, match=f"{flag}: cannot listen on {fake.address}"):
        FaultyServer(f"{flag}={fake.address}")


def test_round_robin_spreads_calls_and_leaves_a_draining_replica():
    config = {
        "loadBalancingConfig": [{"round_robin": {}}],
        "healthCheckConfig": {"serviceName": ""},
    }
    with FaultyServer() as leaving, FaultyServer() as staying:
        channel = staying.channel(
            address=f"ipv4:{leaving.address},{staying.address}",
            options=[("grpc.service_config", json.dumps(config))],
        )
        stub = kzg_service_pb2_grpc.KzgServiceStub(channel)
        wait_until(
            lambda: stub.Prove(prove()) and leaving.blobs_proved() and staying.blobs_proved()
        )
        stuck = leaving.occupy()
        leaving.process.terminate()
        leaving.wait_for("fk20_serving", 0)
        wait_until(lambda: not any(stub.Prove.future(prove()).exception() for _ in range(4)))
        leaving.resume()
        assert stuck.result().results
        assert leaving.wait() == 0


def test_old_connections_are_replaced_without_a_failed_call():
    def ports_so_far():
        assert_fails(lambda: server.stub.Prove(pb.ProveRequest(basis=9)), "INVALID_ARGUMENT")
        return set(re.findall(r"Prove from (\S+)", server.log()))

    with FaultyServer("--max_connection_age=1s", "--log_level=debug") as server:
        wait_until(lambda: len(ports_so_far()) > 1)


@pytest.mark.parametrize("log_format", ["text", "json"])
def test_a_caller_cannot_forge_a_log_line(log_format):
    forged = 'x"}\\n{"level":"error","message":"forged'
    with FaultyServer(f"--log_format={log_format}", "--log_level=debug") as server:
        stub = server.connect(options=[("grpc.primary_user_agent", forged)])
        assert_fails(lambda: stub.Prove(pb.ProveRequest(basis=9)), "INVALID_ARGUMENT")
        wait_until(lambda: "forged" in server.log())
        [line] = [line for line in server.log().splitlines() if "forged" in line]
    if log_format == "json":
        assert json.loads(line)["level"] == "debug"
        assert forged in json.loads(line)["message"]
    else:
        assert re.match(r"\S+Z debug Prove from ", line)


def test_a_stderr_that_nobody_reads_holds_up_neither_calls_nor_sigterm():
    reader, writer = os.pipe()
    os.write(writer, bytes(fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ)))
    command = [FAKE_FK20D, "--listen=127.0.0.1:0", "--log_level=debug"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=writer, text=True) as server:
        try:
            stub = kzg_service_pb2_grpc.KzgServiceStub(
                grpc.insecure_channel(server.stdout.readline().split()[-1])
            )
            assert_fails(lambda: stub.Prove(pb.ProveRequest(basis=9)), "INVALID_ARGUMENT")
            assert stub.Prove(prove(), timeout=PATIENCE).results
            server.terminate()
            assert server.wait(PATIENCE) == 0
        finally:
            server.kill()
    os.close(reader)


def test_a_stranger_cannot_fill_the_log():
    with FaultyServer("--log_level=debug") as server:
        start = time.monotonic()

        def offend():
            server.stub.Prove.future(prove(), compression=grpc.Compression.Gzip).exception()
            return "that were left out" in server.log()

        wait_until(offend)
        kinds = Counter(re.sub(r"\d", "", line)[:40] for line in server.log().splitlines())
        assert max(kinds.values()) <= 21 + time.monotonic() - start


def test_idle_connections_do_not_block_the_metrics(fake):
    host, port = fake.metrics_address.split(":")
    idle = [socket.create_connection((host, int(port))) for _ in range(20)]
    with socket.create_connection((host, int(port)), timeout=20) as scraper:
        scraper.sendall(b"GET /metrics HTTP/1.0\r\n\r\n")
        assert b"200 OK" in scraper.recv(99)
    for connection in idle:
        connection.close()


def test_a_line_break_in_a_message_stays_on_its_line():
    assert len(check_config("--token_file=one\ntwo").stderr.splitlines()) == 1


def test_metrics_count_what_happened_and_the_manual_lists_them():
    with FaultyServer("--self_check=all") as server:
        server.stub.Prove(prove(6, priority=pb.PRIORITY_BULK))
        assert_fails(lambda: server.stub.Open(pb.OpenRequest(priority=9)), "INVALID_ARGUMENT")
        server.wait_until_idle()
        metrics = server.metrics()
    expected = {
        'fk20_calls_total{code="OK",method="Prove"}': 1,
        'fk20_calls_total{code="INVALID_ARGUMENT",method="Open"}': 1,
        'fk20_blobs_total{step="prove"}': 6,
        'fk20_batch_size_bucket{step="prove",le="2"}': 1,
        'fk20_batch_size_sum{step="prove"}': 6,
        'fk20_compute_seconds_count{step="prove"}': 2,
        'fk20_queue_seconds_count{priority="bulk"}': 2,
        'fk20_queued_blobs{priority="bulk"}': 0,
        'fk20_device_memory_bytes{device="0",name="no device"}': 4096,
        'fk20_self_checks_total{result="passed"}': 6,
        'fk20_self_checks_total{result="failed"}': 0,
        "fk20_serving": 1,
    }
    assert {series: metrics.get(series) for series in expected} == expected
    names = {re.sub(r"(_bucket|_count|_sum)?({.*)?$", "", series) for series in metrics}
    listed = re.findall(r"^\| `(fk20_\w+)`", Path("docs/operations.md").read_text(), re.MULTILINE)
    assert {name for name in names if name.startswith("fk20_")} == set(listed)
