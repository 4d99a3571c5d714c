"""Runs the examples of docs/api.md, and compares what they print with what the page shows."""

import os
import re
import subprocess
from pathlib import Path

from fk20.v1 import kzg_service_pb2 as pb
from tests.service.server import PATIENCE


def test_the_examples_print_what_the_page_shows(server, tmp_path):
    script = "".join(re.findall(r"```sh\n(.*?)```", Path("docs/api.md").read_text(), re.DOTALL))
    for method in pb.DESCRIPTOR.services_by_name["KzgService"].methods:
        assert f"rpc {method.name}" in script

    done = subprocess.run(
        ["bash", "-euc", script.replace("127.0.0.1:50051", server.address)],
        cwd=tmp_path,
        env=os.environ | {"no_proxy": "*", "NO_PROXY": "*"},
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines() == re.findall(r"^#> (.*)", script, re.MULTILINE)
