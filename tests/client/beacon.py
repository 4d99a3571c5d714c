"""A beacon node's API on loopback, with the paths and the replies of the specification."""

import contextlib
import ssl
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from tests.client import documents as docs
from tests.service.oracle import Known

PATHS = {
    "/eth/v2/beacon/blocks": "block",
    "/eth/v1/beacon/blobs": "blobs",
    "/eth/v1/beacon/blob_sidecars": "sidecars",
    "/eth/v1/debug/beacon/data_column_sidecars": "columns",
}
TYPES = {"json": "application/json", "ssz": "application/octet-stream"}


@dataclass(frozen=True)
class Reply:
    """A body that is not bytes is sent piece by piece, and the connection is closed after it."""

    body: bytes | Iterable[bytes]
    form: str = "json"
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


def refusal(status: int, message: str = "no", **headers: str) -> Reply:
    return Reply(docs.encoded({"code": status, "message": message}), "json", status, headers)


def cut(reply: Reply) -> Reply:
    assert isinstance(reply.body, bytes)
    return Reply([reply.body[:-100]], reply.form, headers={"Content-Length": str(len(reply.body))})


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: "Node"

    def do_GET(self) -> None:
        path, _, name = self.path.partition("?")[0].removeprefix(self.server.prefix).rpartition("/")
        reply = self.server.answer(PATHS.get(path, path), name, self.headers)
        self.send_response(reply.status)
        whole = isinstance(reply.body, bytes)
        length = {"Content-Length": str(len(reply.body))} if isinstance(reply.body, bytes) else {}
        for header in ({"Content-Type": TYPES[reply.form]} | length | reply.headers).items():
            self.send_header(*header)
        self.end_headers()
        self.close_connection = not whole
        with contextlib.suppress(OSError):
            for piece in [reply.body] if isinstance(reply.body, bytes) else reply.body:
                self.wfile.write(piece)

    def log_message(self, *_: Any) -> None:
        pass


class Node(ThreadingHTTPServer):
    """`replies` has, for a kind and a slot, what comes in place of the truth: a list is used up,
    and one reply is given for ever. `requests` has the kind, the slot and the headers of each."""

    request_queue_size = 128

    def __init__(
        self,
        chain: dict[int, Sequence[Known]],
        form: str = "ssz",
        fork: str = "fulu",
        held: Iterable[int] = (),
        kinds: Iterable[str] = ("block", "blobs", "columns"),
        tls: ssl.SSLContext | None = None,
    ):
        super().__init__(("127.0.0.1", 0), Handler)
        self.chain, self.form, self.fork = chain, form, fork
        self.held, self.kinds, self.prefix = list(held), set(kinds), ""
        self.replies: dict[tuple[str, int], Reply | list[Reply]] = {}
        self.requests: list[tuple[str, str, Any]] = []
        self.check: Callable[[Any], Reply | None] = lambda _: None
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"http{'s' * bool(tls)}://127.0.0.1:{self.server_port}"
        self.flag = f"--beacon={self.url}"

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def asked(self, kind: str) -> list[int]:
        return sorted(
            int(name) for each, name, _ in self.requests if each == kind and name.isdigit()
        )

    def answer(self, kind: str, name: str, headers: Any) -> Reply:
        self.requests.append((kind, name, headers))
        if refused := self.check(headers):
            return refused
        slot = int(name) if name.isdigit() else (max if name == "head" else min)(self.chain)
        if name.isdigit() and (given := self.replies.get((kind, slot))):
            return given.pop(0) if isinstance(given, list) else given
        if kind not in self.kinds or slot not in self.chain:
            return refusal(404, "NOT_FOUND")
        return self.truth(kind, slot, self.form if TYPES["ssz"] in headers["Accept"] else "json")

    def truth(self, kind: str, slot: int, form: str = "ssz") -> Reply:
        blobs, as_ssz = self.chain[slot], form == "ssz"
        content: object
        if kind == "block":
            content = (docs.block_ssz if as_ssz else docs.block_reply)(blobs, slot, self.fork)
        elif kind == "columns":
            content = docs.columns_file(blobs, self.held, self.fork, form, slot)
        elif kind == "blobs":
            bare = [b.blob for b in blobs]
            content = b"".join(bare) if as_ssz else {"data": docs.hexes(bare)}
        elif as_ssz:
            content = b"".join(docs.sidecars_ssz(blobs, slot)[::-1])
        else:
            content = {"data": docs.sidecars_json(blobs, slot)[::-1]}
        return Reply(docs.encoded(content), form)
