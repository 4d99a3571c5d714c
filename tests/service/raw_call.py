"""One call on a connection of its own, in HTTP/2 by hand, since gRPC sends no half message."""

import contextlib
import socket
import struct
import threading

DATA, HEADERS, SETTINGS, PING, WINDOW_UPDATE = 0, 1, 4, 6, 8
END_STREAM, END_HEADERS, ACK = 1, 4, 1
INITIAL_WINDOW_SIZE = 4
FRAME_BYTES = 16384
PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"


def headers_of(path: str, token: str = "") -> bytes:
    headers = {":method": "POST", ":scheme": "http", ":authority": "fk20d", ":path": path}
    headers |= {"te": "trailers", "content-type": "application/grpc"}
    headers |= {"authorization": f"Bearer {token}"} if token else {}
    return "".join(f"\0{len(n):c}{n}{len(v):c}{v}" for n, v in headers.items()).encode()


def frame(kind: int, flags: int, stream: int, payload: bytes | memoryview = b"") -> bytes:
    return len(payload).to_bytes(3) + struct.pack(">BBI", kind, flags, stream) + payload


class RawCall:
    """It answers pings and keeps to the server's windows, so it looks alive. It opens no window."""

    def __init__(self, address: str, path: str, token: str = ""):
        host, port = address.rsplit(":", 1)
        self._socket = socket.create_connection((host, int(port)))
        self._windows, self._initial = {0: 65535, 1: 65535}, 65535
        self._changed, self._writing = threading.Condition(), threading.Lock()
        self._ended = False
        self._socket.sendall(PREFACE)
        self._write(SETTINGS, 0, 0, b"")
        self._write(HEADERS, END_HEADERS, 1, headers_of(path, token))
        threading.Thread(target=self._listen, daemon=True).start()

    def send(self, message: bytes, short_by: int = 0) -> None:
        """Returns once it is sent, or the call has ended."""
        prefix = struct.pack(">BI", 0, len(message))
        with contextlib.suppress(OSError):
            for rest in [memoryview(prefix), memoryview(message)[: len(message) - short_by]]:
                while rest and (size := self._reserve(min(len(rest), FRAME_BYTES))):
                    self._write(DATA, 0, 1, rest[:size])
                    rest = rest[size:]

    def has_ended(self) -> bool:
        return self._ended

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def _reserve(self, most: int) -> int:
        with self._changed:
            self._changed.wait_for(lambda: self._ended or min(self._windows.values()) > 0)
            size = 0 if self._ended else min(most, *self._windows.values())
            self._windows = {stream: window - size for stream, window in self._windows.items()}
        return size

    def _write(self, kind: int, flags: int, stream: int, payload: bytes | memoryview) -> None:
        with self._writing:
            self._socket.sendall(frame(kind, flags, stream, payload))

    def _listen(self) -> None:
        with contextlib.suppress(OSError, struct.error), self._socket.makefile("rb") as source:
            while not self._ended:
                header = source.read(9)
                kind, flags, stream = struct.unpack(">BBI", header[3:])
                payload = source.read(int.from_bytes(header[:3]))
                with self._changed:
                    self._take(kind, flags, stream, payload)
                    self._changed.notify_all()
                if kind in (PING, SETTINGS) and not flags & ACK:
                    self._write(kind, ACK, 0, payload * (kind == PING))
        with self._changed:
            self._ended = True
            self._changed.notify_all()
        self._socket.close()

    def _take(self, kind: int, flags: int, stream: int, payload: bytes) -> None:
        if kind == WINDOW_UPDATE:
            self._windows[stream] += int.from_bytes(payload)
        elif kind == SETTINGS:
            initial = dict(struct.iter_unpack(">HI", payload)).get(
                INITIAL_WINDOW_SIZE, self._initial
            )
            self._windows[1] += initial - self._initial
            self._initial = initial
        elif kind == HEADERS and flags & END_STREAM:
            self._ended = True
