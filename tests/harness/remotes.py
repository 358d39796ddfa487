"""A test's own folder on an FTP, SFTP or S3 server, behind one interface."""

import os
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Protocol

from tools.daemon import LOOPBACK
from tools.ftp_server import FtpServer
from tools.proxy import Proxy
from tools.s3_server import BUCKET, S3Server
from tools.sftp_server import SftpServer

REMOTE_KINDS = ("ftp", "ftps", "sftp", "s3")


class Remote(Protocol):
    """`source` is its entry in a project file, and `environment` what that project needs."""

    source: dict[str, str]
    environment: dict[str, str]

    def put(self, name: str, content: bytes) -> None: ...

    def get(self, name: str) -> bytes: ...

    def delete(self, name: str) -> None: ...

    def names(self) -> list[str]: ...

    def bytes_sent(self) -> int: ...

    def breaking_after(self, byte_count: int) -> AbstractContextManager[None]:
        """Meanwhile, a download breaks off after about that many bytes."""


class _ServedFolder:
    """Files are dated well in the past, and each later than the one before."""

    def __init__(self, root: Path) -> None:
        self.folder = root / secrets.token_hex(4)
        self.folder.mkdir()
        self._modified = time.time() - 86_400

    def put(self, name: str, content: bytes) -> None:
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
        self._modified += 120
        os.utime(path, (self._modified, self._modified))

    def get(self, name: str) -> bytes:
        return (self.folder / name).read_bytes()

    def delete(self, name: str) -> None:
        (self.folder / name).unlink()

    def names(self) -> list[str]:
        return sorted(path.name for path in self.folder.iterdir())


class _Relayed:
    def __init__(self, proxy: Proxy) -> None:
        self._proxy = proxy

    def bytes_sent(self) -> int:
        return self._proxy.received

    @contextmanager
    def breaking_after(self, byte_count: int) -> Iterator[None]:
        was_cut = threading.Event()

        def cut() -> None:
            self._proxy.wait_until_holding()
            was_cut.set()
            self._proxy.cut()

        self._proxy.hold_after(byte_count)
        threading.Thread(target=cut, daemon=True).start()
        yield
        assert was_cut.is_set(), "no transfer came that far"


class FtpRemote(_ServedFolder):
    def __init__(self, server: FtpServer) -> None:
        super().__init__(server.root)
        self.server = server
        scheme = "ftps" if server.certificate else "ftp"
        address = f"{server.user}:${{FTP_PASSWORD}}@{LOOPBACK}:{server.port}"
        self.source = {"url": f"{scheme}://{address}/{self.folder.name}"}
        if server.certificate:
            self.source["ca_file"] = str(server.certificate)
        self.environment = {"FTP_PASSWORD": server.password}

    def bytes_sent(self) -> int:
        return self.server.bytes_sent

    @contextmanager
    def breaking_after(self, byte_count: int) -> Iterator[None]:
        self.server.break_after = byte_count
        try:
            yield
        finally:
            self.server.break_after = None


class SftpRemote(_ServedFolder, _Relayed):
    """`home` stands in for the user's, so that no real key or list of hosts is read."""

    def __init__(self, server: SftpServer, proxy: Proxy, home: Path) -> None:
        _ServedFolder.__init__(self, server.root)
        _Relayed.__init__(self, proxy)
        self.server = server
        self.known_hosts = home / ".ssh" / "known_hosts"
        self.known_hosts.parent.mkdir(parents=True)
        self.trust(server.host_key)
        self.address = f"sftp://{server.user}@{LOOPBACK}:{proxy.port}"
        self.source = {
            "url": f"{self.address}{self.folder}",
            "known_hosts": str(self.known_hosts),
            "private_key": str(server.private_key),
        }
        self.environment = {"HOME": str(home), "SSH_AUTH_SOCK": ""}

    def trust(self, host_key: str) -> None:
        self.known_hosts.write_text(f"[{LOOPBACK}]:{self._proxy.port} {host_key}\n")


class S3Remote(_Relayed):
    def __init__(self, server: S3Server, proxy: Proxy) -> None:
        super().__init__(proxy)
        self._server = server
        self._prefix = secrets.token_hex(4)
        self.bucket_url = f"s3://{BUCKET}/{self._prefix}"
        options = f"endpoint_override={LOOPBACK}:{proxy.port}&scheme=http&region=us-east-1"
        self.source = {"url": f"{self.bucket_url}?{options}"}
        self.environment = {
            "AWS_ACCESS_KEY_ID": server.access_key,
            "AWS_SECRET_ACCESS_KEY": server.secret_key,
            "AWS_REGION": "us-east-1",
            "AWS_ENDPOINT_URL": f"http://{LOOPBACK}:{proxy.port}",
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def put(self, name: str, content: bytes) -> None:
        self._server.put(f"{self._prefix}/{name}", content)

    def get(self, name: str) -> bytes:
        return self._server.get(f"{self._prefix}/{name}")

    def delete(self, name: str) -> None:
        self._server.delete(f"{self._prefix}/{name}")

    def names(self) -> list[str]:
        return self._server.names(self._prefix)
