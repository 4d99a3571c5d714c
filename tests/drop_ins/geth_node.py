"""A geth with a chain of its own, on loopback and with no peers."""

import json
import re
import subprocess
import urllib.request
from pathlib import Path
from typing import Any, Self

from tests.drop_ins.commands import Command
from tests.service.server import PATIENCE, wait_until

FLAGS = "--dev --nodiscover --maxpeers=0 --ipcdisable --http --http.addr=127.0.0.1 --http.port=0"


class Refused(Exception):
    pass


class Geth:
    def __init__(self, program: Path, log: Path, **variables: str):
        self.log = log
        with log.open("w") as errors:
            self.process = Command([program, *FLAGS.split()]).start(variables, stderr=errors)

    def __enter__(self) -> Self:
        def endpoints() -> list[str]:
            assert self.process.poll() is None, self.log.read_text()
            return re.findall(
                r"HTTP server started +endpoint=(\S+) auth=false", self.log.read_text()
            )

        wait_until(endpoints)
        self.url = f"http://{endpoints()[0]}"
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        try:
            assert self.process.wait(PATIENCE) == 0
        except subprocess.TimeoutExpired:
            self.process.kill()
            raise

    def call(self, method: str, *parameters: object) -> Any:
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters})
        request = urllib.request.Request(
            self.url, body.encode(), {"Content-Type": "application/json"}
        )
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(request, timeout=PATIENCE) as page:
            reply = json.load(page)
        if "error" in reply:
            raise Refused(reply["error"]["message"])
        return reply["result"]

    def wait_for_nonce(self, account: str, nonce: int) -> None:
        wait_until(
            lambda: int(self.call("eth_getTransactionCount", account, "latest"), 16) == nonce
        )

    def fund(self, account: str) -> None:
        [rich] = self.call("eth_accounts")
        self.call("eth_sendTransaction", {"from": rich, "to": account, "value": hex(10**22)})
        self.wait_for_nonce(rich, 1)

    def peak_mib(self) -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) >> 10
