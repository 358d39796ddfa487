"""A loopback relay in front of a test's own server, to count, hold back or cut its answers."""

import re
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Self

from tools.daemon import LOOPBACK

_PATIENCE_SECONDS = 120


class Proxy:
    """Relays `port` to `server_port` while the context is open, and counts the client's bytes."""

    def __init__(self, server_port: int) -> None:
        self.received = self.sent = 0
        self._server_port = server_port
        self._listener = socket.create_server((LOOPBACK, 0))
        self.port: int = self._listener.getsockname()[1]
        self._sockets: list[socket.socket] = []
        self._lock = threading.Lock()
        self._limit: int | None = None
        self._holding = threading.Event()
        self._released = threading.Event()

    def __enter__(self) -> Self:
        _in_background(self._accept)
        return self

    def __exit__(self, *_: object) -> None:
        self._listener.shutdown(socket.SHUT_RDWR)
        self.cut()
        for each in [self._listener, *self._sockets]:
            each.close()

    def reroute(self, url: str) -> str:
        """For a URL, or an ODBC connection string."""
        return re.sub(rf"(:|Port=){self._server_port}\b", rf"\g<1>{self.port}", url)

    def hold_after(self, byte_count: int) -> None:
        """Passes that many more bytes, and then none until `release` or `cut`."""
        self._limit = self.received + byte_count
        self._holding.clear()
        self._released.clear()

    def wait_until_holding(self) -> None:
        assert self._holding.wait(_PATIENCE_SECONDS), "the server never sent that much"

    def release(self) -> None:
        self._limit = None
        self._released.set()

    def cut(self) -> None:
        """Breaks the open connections. New ones work."""
        for each in self._sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
        self.release()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                server = socket.create_connection((LOOPBACK, self._server_port))
                for each in (client, server):
                    each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    self._sockets.append(each)
                _in_background(self._relay, client, server, False)
                _in_background(self._relay, server, client, True)

    def _relay(self, origin: socket.socket, target: socket.socket, is_answer: bool) -> None:
        with suppress(OSError):
            while data := origin.recv(65536):
                if is_answer:
                    self._admit(len(data))
                else:
                    with self._lock:
                        self.sent += len(data)
                target.sendall(data)
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)

    def _admit(self, byte_count: int) -> None:
        with self._lock:
            self.received += byte_count
            limit = self._limit
            over = limit is not None and self.received > limit
        if over:
            self._holding.set()
            self._released.wait()


def _in_background(function: Callable[..., None], *args: object) -> None:
    threading.Thread(target=function, args=args, daemon=True).start()
