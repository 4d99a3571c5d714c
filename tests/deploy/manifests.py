"""What the deployment files say, as their own tools read them."""

import json
import os
import re
import shlex
import socket
import subprocess
from pathlib import Path
from typing import Any

import yaml

CHART = "deploy/helm/fk20d"


def tool(*command: object) -> str:
    """The output of a program that gets no settings from this machine's user."""
    environment = {"PATH": os.environ["PATH"], "HOME": os.environ["TEST_TMPDIR"]}
    return subprocess.check_output(list(map(str, command)), text=True, env=environment)


def compose(*overrides: str) -> Any:
    """The services of every profile."""
    files = [f"--file=deploy/{name}" for name in ("compose.yaml", *overrides)]
    config = tool("docker-compose", *files, "--profile=*", "config", "--format=json")
    return json.loads(config)["services"]


def chart(*settings: str) -> dict[tuple[str, str], Any]:
    """The chart's objects, by kind and name."""
    text = tool("helm", "template", "fk20d", CHART, *(f"--set={setting}" for setting in settings))
    objects = filter(None, yaml.safe_load_all(text))
    return {(item["kind"], item["metadata"]["name"]): item for item in objects}


def image() -> tuple[dict[str, str], list[str]]:
    """The FK20_* variables and the health command of the Dockerfile's last stage."""
    stage = Path("deploy/Dockerfile").read_text().split("\nFROM ")[-1]
    [health] = re.findall(r"^HEALTHCHECK .* CMD (.*)", stage, re.MULTILINE)
    return dict(re.findall(r"^ENV (FK20_\w+)=(.*)", stage, re.MULTILINE)), json.loads(health)


def unit() -> dict[str, list[str]]:
    """The words of each setting of the systemd unit."""
    text = Path("deploy/systemd/fk20d.service").read_text()
    settings: dict[str, list[str]] = {}
    for key, value in re.findall(r"^(\w+)=(.*)", text, re.MULTILINE):
        settings.setdefault(key, []).extend(shlex.split(value))
    return settings


def free_address() -> str:
    """For the programs that cannot pick a port and say which."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"127.0.0.1:{listener.getsockname()[1]}"
