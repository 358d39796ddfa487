"""A throw-away S3 server (SeaweedFS) with one bucket and one account."""

import json
import secrets
import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import quote

from tools.daemon import LOOPBACK, daemon, scratch_folder
from tools.postgres_server import free_port, program

BUCKET = "drop"

_SERVICES = ("master", "volume", "filer", "s3")


@dataclass(frozen=True)
class S3Server:
    """S3 is served on `port`. The methods reach the bucket by the server's own file interface."""

    port: int
    filer_port: int
    access_key: str
    secret_key: str

    def put(self, key: str, content: bytes) -> None:
        self._request("PUT", key, content)

    def get(self, key: str) -> bytes:
        return self._request("GET", key)

    def delete(self, key: str) -> None:
        self._request("DELETE", key)

    def names(self, folder: str) -> list[str]:
        entries = json.loads(self._request("GET", f"{folder}/"))["Entries"] or []
        return sorted(entry["FullPath"].rpartition("/")[2] for entry in entries)

    def _request(self, method: str, key: str, body: bytes | None = None) -> bytes:
        with closing(HTTPConnection(LOOPBACK, self.filer_port)) as connection:
            path = quote(f"/buckets/{BUCKET}/{key}")
            connection.request(method, path, body, {"Accept": "application/json"})
            response = connection.getresponse()
            content = response.read()
        if response.status >= 300:
            raise OSError(f"{method} {key}: {response.status} {content!r}")
        return content


@contextmanager
def s3_server() -> Iterator[S3Server]:
    ports = _port_options()
    server = S3Server(ports["s3.port"], ports["filer.port"], "loader", secrets.token_hex(12))

    def probe() -> None:
        server.put("ready", b"yes")
        socket.create_connection((LOOPBACK, server.port)).close()

    with scratch_folder("s3") as folder:
        (folder / "accounts.json").write_text(_accounts(server))
        options = ports | {
            "dir": folder,
            "ip": LOOPBACK,
            "ip.bind": LOOPBACK,
            "master.telemetry": "false",
            "master.peers": "none",
            "master.volumeSizeLimitMB": 64,
            "volume.max": 32,
            "volume.minFreeSpace": 0,
            "filer.localSocket": folder / "filer.socket",
            "s3": "true",
            "s3.config": folder / "accounts.json",
            "s3.localSocket": folder / "s3.socket",
            "s3.port.iceberg": 0,
        }
        arguments = [f"-{name}={value}" for name, value in options.items()]
        command = [program("weed"), f"-logdir={folder}", "server", *arguments]
        try:
            with daemon(command, folder, probe):
                yield server
        finally:
            for service in _SERVICES:  # No option moves these into the scratch folder.
                port = ports[f"{service}.port.grpc"]
                Path(f"/tmp/seaweedfs-{service}-grpc-{port}.sock").unlink(missing_ok=True)


def _port_options() -> dict[str, int]:
    names = [f"{service}.{port}" for service in _SERVICES for port in ("port", "port.grpc")]
    ports: set[int] = set()
    while len(ports) < len(names):
        ports.add(free_port())
    return dict(zip(names, ports, strict=True))


def _accounts(server: S3Server) -> str:
    account = {
        "name": server.access_key,
        "credentials": [{"accessKey": server.access_key, "secretKey": server.secret_key}],
        "actions": ["Admin", "Read", "Write", "List"],
    }
    return json.dumps({"identities": [account]})
