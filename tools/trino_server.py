"""A throw-away Trino with an Iceberg catalog. `python -m tools.trino_server` runs one."""

import argparse
import json
import signal
import sys
import urllib.request
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote, unquote, urlsplit

from tools.daemon import LOOPBACK, daemon, scratch_folder
from tools.packages import conda_environment
from tools.postgres_server import free_port

CATALOG, SCHEMA, USER = "iceberg", "warehouse", "tidemark"

type Properties = dict[str, object]

# A short-lived server never earns back what the optimising compiler costs. Without that compiler,
# Java keeps too little room for Trino's code, and compiles it over and over.
_JAVA_OPTIONS = [
    *("-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=512M"),
    *("-XX:+UseSerialGC", "-Xms1500M", "-Xmx3G", "-XX:MetaspaceSize=600M"),
    "-Djdk.attach.allowAttachSelf=true",
]
_FOR_TINY_TABLES: Properties = {
    "task.concurrency": 1,
    "enable-dynamic-filtering": False,
    "optimizer.optimize-hash-generation": False,
    "optimizer.join-reordering-strategy": "ELIMINATE_CROSS_JOINS",
    "scale-writers": False,
    "task.scale-writers.enabled": False,
}
_START_SECONDS = 240
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class TrinoError(Exception):
    pass


class TrinoServer:
    """Runs on loopback while the context is open, and leaves nothing behind.

    With `workers`, the coordinator does none of the work. `settings` go to the coordinator, `files`
    into its `etc`, and `storage` to both catalogs. A `tiny` one does without what pays only for
    large tables.
    """

    def __init__(
        self,
        workers: int = 0,
        settings: Properties | None = None,
        files: dict[str, Properties] | None = None,
        storage: Properties | None = None,
        tiny: bool = False,
    ) -> None:
        self.port = free_port()
        self._workers, self._tiny = workers, tiny
        self._settings, self._files, self._storage = settings or {}, files or {}, storage or {}
        self._running = ExitStack()

    def __enter__(self) -> Self:
        self._home = conda_environment("trino", "trino-server=434")
        with ExitStack() as running:
            self.folder = running.enter_context(scratch_folder("trino"))
            self._running = running
            alone = {
                "node-scheduler.include-coordinator": self._workers == 0,
                "query-manager.required-workers": max(self._workers, 1),
            }
            self._start("coordinator", self.port, alone | self._settings)
            for number in range(1, self._workers + 1):
                self._start(f"worker-{number}", free_port(), {"coordinator": False})
            self._running = running.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._running.close()

    @classmethod
    def running_at(cls, url: str) -> Self:
        """The one whose `url` that is, which another process started."""
        parts = urlsplit(url)
        server = cls()
        server.port = parts.port or 0
        server.folder = Path(unquote(parts.query.removeprefix("staging="))).parent
        if server.url != url or not (server.folder / "coordinator").is_dir():
            raise ValueError("that is not the URL of a running `./dev trino`")
        return server

    @property
    def tables(self) -> Path:
        return self.folder / "tables"

    @property
    def staging(self) -> Path:
        return self.folder / "staging"

    @property
    def url(self) -> str:
        """All that a project needs."""
        place = f"{LOOPBACK}:{self.port}/{CATALOG}/{SCHEMA}"
        return f"trino://{USER}@{place}?staging={quote(str(self.staging))}"

    def query(self, sql: str) -> tuple[list[dict[str, Any]], list[list[Any]]]:
        """The columns and the rows, as the protocol has them."""
        headers = {
            "X-Trino-User": USER,
            "X-Trino-Catalog": CATALOG,
            "X-Trino-Schema": SCHEMA,
            "X-Trino-Time-Zone": "UTC",
            "X-Trino-Client-Capabilities": "PARAMETRIC_DATETIME",
        }
        address, body = f"http://{LOOPBACK}:{self.port}/v1/statement", sql.encode()
        request: urllib.request.Request | None = urllib.request.Request(address, body, headers)
        columns: list[dict[str, Any]] = []
        rows: list[list[Any]] = []
        while request:
            with _DIRECT.open(request) as reply:
                page = json.load(reply)
            if "error" in page:
                raise TrinoError(f"{page['error']['errorName']}: {page['error']['message']}")
            columns = page.get("columns", columns)
            rows += page.get("data", [])
            following = page.get("nextUri")
            request = urllib.request.Request(following, headers=headers) if following else None
        return columns, rows

    def drop_schemas(self) -> None:
        for [schema] in self.query("SHOW SCHEMAS")[1]:
            if schema != "information_schema":
                self.query(f'DROP SCHEMA "{schema}" CASCADE')

    def _start(self, name: str, port: int, settings: Properties) -> None:
        folder = self.folder / name
        installed = self._home / "opt" / "trino-server"
        (folder / "plugin").mkdir(parents=True)
        for plugin in ["iceberg", "hive", *(["password-authenticators"] if self._files else [])]:
            (folder / "plugin" / plugin).symlink_to(installed / "plugin" / plugin)
        for file, properties in self._configuration(name, port, settings).items():
            path = folder / "etc" / f"{file}.properties"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("".join(f"{key}={_text(value)}\n" for key, value in properties.items()))

        def is_ready() -> None:
            with _DIRECT.open(f"http://{LOOPBACK}:{port}/v1/info") as reply:
                if json.load(reply)["starting"]:
                    raise ConnectionError

        command: list[str | Path] = [self._home / "lib/jvm/bin/java", *_JAVA_OPTIONS]
        command += ["-Dconfig=etc/config.properties"]
        command += ["-cp", f"{installed}/lib/*", "io.trino.server.TrinoServer"]
        self._running.enter_context(daemon(command, folder, is_ready, _START_SECONDS))

    def _configuration(self, name: str, port: int, settings: Properties) -> dict[str, Properties]:
        config: Properties = {
            "node.id": name,
            "node.environment": "tidemark",
            "node.bind-ip": LOOPBACK,
            "node.internal-address": LOOPBACK,
            "http-server.http.port": port,
            "http-server.log.enabled": False,
            "discovery.uri": f"http://{LOOPBACK}:{self.port}",
            # Trino looks at every finished task five times a second, until it forgets it.
            "task.info.max-age": "10s",
            "query.min-expire-age": "10s",
        }
        iceberg: Properties = {
            "connector.name": "iceberg",
            "iceberg.catalog.type": "testing_file_metastore",
            "iceberg.table-statistics-enabled": not self._tiny,
            "iceberg.expire_snapshots.min-retention": "0s",
            "iceberg.remove_orphan_files.min-retention": "0s",
            "hive.metastore.catalog.dir": self.tables.as_uri(),
        }
        hive: Properties = {
            "connector.name": "hive",
            "hive.metastore": "file",
            "hive.allow-drop-table": True,
            "hive.metastore.catalog.dir": (self.folder / "hive").as_uri(),
        }
        return {
            "config": config | (_FOR_TINY_TABLES if self._tiny else {}) | settings,
            f"catalog/{CATALOG}": iceberg | self._storage,
            "catalog/hive": hive | self._storage,
            **(self._files if name == "coordinator" else {}),
        }


def _text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev trino", description="Runs Trino until Ctrl-C.")
    parser.add_argument("--workers", type=int, default=0, help="nodes beside the coordinator")
    parser.add_argument("--tiny", action="store_true", help="tuned for tables of a few rows")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), TrinoServer(options.workers, tiny=options.tiny) as server:
        print(server.url, flush=True)
        print("Write that after `warehouse:`. Ctrl-C stops Trino and deletes all.", file=sys.stderr)
        signal.pause()


if __name__ == "__main__":
    main()
