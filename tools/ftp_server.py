"""A throw-away FTP or FTPS server (pyftpdlib) that counts its downloads and can break one."""

import errno
import io
import logging
import secrets
import threading
from collections.abc import Buffer, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pyftpdlib import (  # type: ignore[import-untyped]
    authorizers,
    filesystems,
    handlers,
    ioloop,
    servers,
)

from tools.certificates import new_certificate
from tools.daemon import LOOPBACK, scratch_folder


@dataclass
class FtpServer:
    """`root` is the login folder. While `break_after` is set, transfers fail at that many bytes."""

    root: Path
    certificate: Path | None
    port: int = 0
    user: str = "loader"
    password: str = field(default_factory=lambda: secrets.token_hex(12))
    bytes_sent: int = 0
    break_after: int | None = None


@contextmanager
def ftp_server(tls: bool = False) -> Iterator[FtpServer]:
    """With `tls`, it demands explicit TLS on both connections, under a self-signed certificate."""
    logging.getLogger("pyftpdlib").addHandler(logging.NullHandler())
    with scratch_folder("ftp") as folder:
        server = FtpServer(folder / "files", new_certificate(folder) if tls else None)
        server.root.mkdir()
        listener = servers.FTPServer((LOOPBACK, 0), _handler(server), ioloop=ioloop.IOLoop())
        server.port = listener.address[1]
        stopping = threading.Event()

        def serve() -> None:
            while not stopping.is_set():
                listener.ioloop.loop(timeout=0.05, blocking=False)
            listener.close_all()

        thread = threading.Thread(target=serve)
        thread.start()
        try:
            yield server
        finally:
            stopping.set()
            thread.join()


class _MeteredFile(io.FileIO):
    def __init__(self, server: FtpServer, path: str, mode: str) -> None:
        super().__init__(path, mode)
        self._server = server

    def read(self, size: int | None = -1, /) -> bytes:
        self._break_if_due()
        content = super().read(size)
        self._server.bytes_sent += len(content)
        return content

    def write(self, content: Buffer, /) -> int:
        self._break_if_due()
        return super().write(content)

    def _break_if_due(self) -> None:
        if self._server.break_after is not None and self.tell() >= self._server.break_after:
            raise OSError(errno.EIO, "the transfer broke")


def _handler(server: FtpServer) -> type:
    def open_file(_: object, path: str, mode: str) -> _MeteredFile:
        return _MeteredFile(server, path, mode)

    accounts = authorizers.DummyAuthorizer()
    accounts.add_user(server.user, server.password, str(server.root), perm="elradfmw")
    settings: dict[str, Any] = {
        "authorizer": accounts,
        "abstracted_fs": type("Files", (filesystems.AbstractedFS,), {"open": open_file}),
        "use_sendfile": False,
        "auth_failed_timeout": 0,
    }
    if server.certificate is None:
        return type("Handler", (handlers.FTPHandler,), settings)
    settings |= {
        "certfile": str(server.certificate),
        "keyfile": str(server.certificate.with_suffix(".key")),
        "tls_control_required": True,
        "tls_data_required": True,
    }
    return type("Handler", (handlers.TLS_FTPHandler,), settings)
