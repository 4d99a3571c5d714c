"""What stands between a client and its replicas, on loopback: a name server and a balancer."""

import contextlib
import socket
import struct
import threading
from typing import Self


def split(address: str) -> tuple[str, int]:
    host, port = address.rsplit(":", 1)
    return host, int(port)


class NameServer:
    """Answers every query for an IPv4 address with `hosts`, which a test may change."""

    def __init__(self, *hosts: str):
        self.hosts = list(hosts)
        self._socket = socket.socket(type=socket.SOCK_DGRAM)
        self._socket.bind(("127.0.0.1", 0))
        threading.Thread(target=self._serve, daemon=True).start()

    def target(self, port: int) -> str:
        return f"dns://127.0.0.1:{self._socket.getsockname()[1]}/fk20d.test.:{port}"

    def _serve(self) -> None:
        while True:
            query, asker = self._socket.recvfrom(512)
            question = query[12 : query.index(0, 12) + 5]
            hosts = list(self.hosts) if question.endswith(b"\0\1\0\1") else []
            header = query[:2] + struct.pack(">5H", 0x8180, 1, len(hosts), 0, 0)
            record = struct.pack(">3HIH", 0xC00C, 1, 1, 0, 4)  # The question's name, A, IN, no TTL.
            answers = b"".join(record + socket.inet_aton(host) for host in hosts)
            self._socket.sendto(header + question + answers, asker)


class ConnectionBalancer:
    """A TCP balancer that hands each connection to the first backend that takes it.

    Taking turns would leave it to chance who gets the work: a client may open several connections
    at once, and keep any one of them.
    """

    def __init__(self, *backends: str):
        self._backends = backends
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._serve, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._listener.shutdown(socket.SHUT_RDWR)

    def _serve(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                self._forward(self._listener.accept()[0])

    def _forward(self, caller: socket.socket) -> None:
        for address in self._backends:
            with contextlib.suppress(ConnectionRefusedError):
                backend = socket.create_connection(split(address))
                for ends in [(caller, backend), (backend, caller)]:
                    threading.Thread(target=self._pump, args=ends, daemon=True).start()
                return
        caller.close()

    def _pump(self, source: socket.socket, sink: socket.socket) -> None:
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                sink.sendall(data)
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)
