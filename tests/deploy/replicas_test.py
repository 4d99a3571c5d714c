"""Three real replicas under load, of which one drains and one is killed."""

import contextlib
import json
import os
import signal
import subprocess

import pytest

from tests.client.cli import finish, start
from tests.deploy.manifests import compose, free_address
from tests.service.server import Server, wait_until


@contextlib.contextmanager
def behind_traefik(replicas):
    """The compose file's Traefik, with only its addresses and the path of its routes changed."""
    service, address = compose()["traefik"], free_address()
    [routes] = service["volumes"]
    flags = [
        flag.replace("=:50050", f"={address}").replace(routes["target"], routes["source"])
        for flag in service["command"]
    ]
    assert f"--entrypoints.grpc.address={address}" in flags
    assert "--entrypoints.grpc.transport.respondingtimeouts.readtimeout=0" in flags
    [variable] = service["environment"]
    environment = {"PATH": os.environ["PATH"], variable: " ".join(r.address for r in replicas)}
    with subprocess.Popen(["traefik", *flags], env=environment) as traefik:
        try:
            wait_until(lambda: traefik.poll() or start("info", f"--server={address}").wait() == 0)
            yield address
        finally:
            traefik.kill()


@contextlib.contextmanager
def balanced_by_the_library(replicas):
    yield "ipv4:" + ",".join(replica.address for replica in replicas)


def calls(replica, method):
    return replica.metrics().get(f'fk20_calls_total{{code="OK",method="{method}"}}', 0)


def freeze_in_mid_stream(replica):
    """Stops the process while blobs of a stream wait for its engine. Only streams are bulk."""

    def frozen():
        if replica.metrics()['fk20_queued_blobs{priority="bulk"}'] == 0:
            return False
        replica.process.send_signal(signal.SIGSTOP)
        return True

    wait_until(frozen)


@pytest.mark.parametrize("balancer", [behind_traefik, balanced_by_the_library])
def test_no_call_is_lost_or_wrong(balancer):
    flags = "--metrics_listen=127.0.0.1:0", "--max_blobs_per_request=1", "--self_check=off"
    with contextlib.ExitStack() as stack:
        replicas = [stack.enter_context(Server(*flags)) for _ in range(3)]
        drained, killed, survivor = replicas
        target = stack.enter_context(balancer(replicas))
        # Each has one connection. Every answer is verified, or equals one that was.
        bench = "bench", f"--server={target}", "--connections=1", "--duration=1h", "--warmup=0"
        bench += "--blobs=3", "--check=3", "--concurrency=3", "--json"
        loads = [
            start(*bench),
            start(*bench, "--batch=3", "--priority=bulk", "--compute=commitment"),
        ]
        for load in loads:
            stack.callback(load.kill)

        for replica in replicas:
            wait_until(lambda r=replica: calls(r, "Prove") > 1 and calls(r, "Stream") > 0)
        wait_until(lambda: drained.metrics()["fk20_calls_in_flight"] > 0)
        assert drained.stop() == 0
        freeze_in_mid_stream(killed)
        killed.kill()
        before = calls(survivor, "Stream")
        wait_until(lambda: calls(survivor, "Stream") >= before + 3)

        for load in loads:
            load.send_signal(signal.SIGINT)
        for load in loads:
            report = json.loads(finish(load)[0])
            assert (report["failed_calls"], report["correct"], report["verified_blobs"]) == (
                0,
                True,
                3,
            )
