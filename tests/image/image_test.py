"""The image that run.sh has built, started as the compose file starts it."""

import json
import os
import re
import signal
import subprocess
from pathlib import Path

from tests.deploy.manifests import compose


def buildah(*arguments):
    return subprocess.check_output(["buildah", *arguments], text=True).strip()


def test_the_image_is_healthy_passes_the_smoke_test_and_drains():
    service = compose("compose.cpu.yaml")["fk20d"]
    image = json.loads(buildah("inspect", "--type=image", service["image"]))["Docker"]["config"]
    assert "NVIDIA_VISIBLE_DEVICES=all" in image["Env"]
    # buildah has only the host's network, so the image's ports move to loopback.
    ports = {
        name: value.replace("0.0.0.0", "127.0.0.1")
        for name, value in (variable.split("=", 1) for variable in image["Env"])
        if name.endswith("_LISTEN")
    }
    variables = [
        f"--env={name}={value}" for name, value in (service["environment"] | ports).items()
    ]
    run = ["buildah", "run", *variables, buildah("from", "--pull-never", service["image"]), "--"]
    form, *health_check = image["Healthcheck"]["Test"]
    assert form == "CMD"
    assert subprocess.run([*run, *health_check]).returncode != 0

    # The shell only tells the process's id, and then becomes the server.
    command = ["sh", "-c", 'echo $$; exec "$@"', "-", *image["Entrypoint"], *service["command"]]
    with subprocess.Popen([*run, *command], stdout=subprocess.PIPE, text=True) as server:
        pid = int(server.stdout.readline())
        try:
            assert server.stdout.readline() == "fk20d ready on 127.0.0.1:50051\n"
            assert re.search(r"Uid:\s+65532\s", Path(f"/proc/{pid}/status").read_text())
            subprocess.run([*run, *health_check], check=True)
            subprocess.run(["deploy/smoke_test.sh", "127.0.0.1:50051"], check=True)
        finally:
            os.kill(pid, signal.SIGTERM)
    assert server.returncode == 0
