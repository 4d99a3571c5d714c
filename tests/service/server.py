"""Starts a real fk20d on loopback for a test.

Paths are relative to the working directory, which holds the binaries under their workspace paths.
FK20_TEST_ENGINE (cpu or cuda; default cpu) picks the engine, and FK20_TEST_TABLE_MIB its tables.
"""

import os
import select
import signal
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self

import grpc
from grpc_standard import health_pb2, health_pb2_grpc

from fk20.v1 import kzg_service_pb2_grpc

FK20D = "server/fk20d"
ENGINE = os.environ.get("FK20_TEST_ENGINE", "cpu")
# Small tables start quickly, and leave a GPU room for several servers.
TABLE_MIB = os.environ.get("FK20_TEST_TABLE_MIB", "32" if ENGINE == "cpu" else "2048")
ENGINE_FLAGS = (f"--engine={ENGINE}", f"--table_mib={TABLE_MIB}")
PATIENCE = 120  # Seconds that anything may take, on a busy machine.
MEMORY_BOUND_MIB = 2 * 2048 + 520  # How much a server with the default limits may grow.
ANY_SIZE = (("grpc.max_receive_message_length", -1),)

Options = Sequence[tuple[str, Any]]


def wait_until(condition: Callable[[], object]) -> None:
    """Polls until `condition()` is true."""
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)


class Server:
    """A running server, and a context manager that stops it.

    `flags` follow the defaults (a free port, ENGINE_FLAGS), so they override them. `address` is
    where it listens; `health_address` and `metrics_address` are set if their flags were given.
    `stub` is a plaintext client that takes replies of any size.
    """

    def __init__(self, *flags: str, binary: str = FK20D, env: dict[str, str] | None = None):
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._channels: list[grpc.Channel] = []
        self._output, stdout = os.pipe()
        self.process = subprocess.Popen(
            [binary, "--listen=127.0.0.1:0", *ENGINE_FLAGS, *flags],
            stdout=stdout,
            stderr=self._log,
            env=os.environ | (env or {}),
        )
        os.close(stdout)
        # One write holds "fk20d ready on ADDRESS", and a line like it for each other port.
        readable, _, _ = select.select([self._output], [], [], PATIENCE)
        lines = os.read(self._output, 4096).decode() if readable else ""
        addresses = dict(line.removeprefix("fk20d ").split(" on ") for line in lines.splitlines())
        if "ready" not in addresses:
            self.kill()
            raise RuntimeError(f"{binary} did not start:\n{self.log()}")
        self.address = addresses["ready"]
        self.health_address = addresses.get("health")
        self.metrics_address = addresses.get("metrics")
        self.stub = self.connect(options=ANY_SIZE)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        for channel in self._channels:
            channel.close()
        # A server that the test has not seen exit must still be able to stop cleanly.
        if error_type is None and self.process.returncode is None:
            assert self.stop() == 0, self.log()
        self.kill()
        print(self.log())
        self._log.close()
        os.close(self._output)

    def channel(
        self, credentials: Any = None, options: Options = (), address: str | None = None
    ) -> grpc.Channel:
        """A channel with a connection of its own, and gRPC's stock limits."""
        options = [*options, ("grpc.use_local_subchannel_pool", 1), ("grpc.enable_http_proxy", 0)]
        address = address or self.address
        self._channels.append(
            grpc.secure_channel(address, credentials, options)
            if credentials
            else grpc.insecure_channel(address, options)
        )
        return self._channels[-1]

    def connect(self, credentials: Any = None, options: Options = ()) -> Any:
        return kzg_service_pb2_grpc.KzgServiceStub(self.channel(credentials, options))

    def health(self, service: str = "", **channel_arguments: Any) -> str:
        """SERVING or NOT_SERVING."""
        with self.channel(**channel_arguments) as channel:
            request = health_pb2.HealthCheckRequest(service=service)
            response = health_pb2_grpc.HealthStub(channel).Check(request, timeout=PATIENCE)
        return health_pb2.HealthCheckResponse.ServingStatus.Name(response.status)

    def metrics(self) -> dict[str, float]:
        """Each series and its value, as in {'fk20_queued_blobs{priority="bulk"}': 0.0}."""
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"http://{self.metrics_address}/metrics") as page:
            lines = page.read().decode().splitlines()
        samples = (line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
        return {series: float(value) for series, value in samples}

    def resident_mib(self) -> int:
        pages = Path(f"/proc/{self.process.pid}/statm").read_text().split()[1]
        return int(pages) * os.sysconf("SC_PAGESIZE") >> 20

    def log(self) -> str:
        size = os.fstat(self._log.fileno()).st_size
        return os.pread(self._log.fileno(), size, 0).decode()

    def wait(self) -> int:
        """The exit status."""
        return self.process.wait(PATIENCE)

    def stop(self) -> int:
        """Drains the server, and returns its exit status."""
        self.process.send_signal(signal.SIGTERM)
        return self.wait()

    def kill(self) -> None:
        self.process.kill()
        self.wait()
