"""How each contestant is started, and where its result is found."""

import os
import shutil
import sys
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from bench.peers.environments import Environment
from bench.peers.warehouses import PostgresDatabase, Warehouse
from bench.process import Measurement, measure
from bench.project import Project, project_text
from bench.source import Row, psql

SETUPS = Path(__file__).parent / "setups"
_LIBRARIES = Path(sys.prefix) / "lib"  # the toolchain's

_NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "RUNTIME__DLTHUB_TELEMETRY": "false",
    "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
    "SQLMESH__DISABLE_ANONYMIZED_ANALYTICS": "true",
    "INGESTR_DISABLE_TELEMETRY": "true",
    "SLING_DISABLE_TELEMETRY": "true",
}


@dataclass(frozen=True)
class Task:
    """`workload` is `dimension`, `copy` or `star`, like the files of projects/."""

    workload: str
    source_url: str
    warehouse: Warehouse
    folder: Path
    binary: Path
    dead_proxy: str  # which refuses whatever a peer has no switch for, such as an update check

    @property
    def is_in_postgres(self) -> bool:
        return isinstance(self.warehouse, PostgresDatabase)

    @property
    def table(self) -> str:
        """The one that is read, unless the workload is the star."""
        return "customer" if self.workload == "dimension" else "sales_order"


class Contestant(ABC):
    # Whether a new name starts a version, which is less work than writing it to all of them.
    versions_renames = True
    # The queries for a customer's versions with `is_current`, and for the copy of the orders.
    versions = "SELECT * FROM customer_dim"
    orders = "SELECT * FROM sales_order"

    def __init__(self, task: Task) -> None:
        self.task = task
        shutil.rmtree(task.folder, ignore_errors=True)
        task.folder.mkdir(parents=True)

    def start_afresh(self) -> None:
        self.task.warehouse.empty()

    @abstractmethod
    def load(self) -> Measurement:
        """Brings the warehouse up to date, extraction included."""

    def query(self, sql: str) -> list[Row]:
        """`sql` may read `versions` and `orders`, whichever the workload has."""
        name = "orders" if self.task.workload == "copy" else "versions"
        return self.task.warehouse.query(f"WITH {name} AS ({getattr(self, name)}) {sql}")


class Tidemark(Contestant):
    versions_renames = False
    versions = (
        "SELECT * FROM customer_dim WHERE customer_sk > 0 AND NOT (is_deleted OR is_inferred)"
    )
    orders = "SELECT * FROM staging.sales_order"

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        text = f"{project_text(task.workload)}warehouse: {task.warehouse.location}\n"
        self._project = Project(text, task.binary, task.folder, task.source_url)

    def load(self) -> Measurement:
        return self._project.tidemark("run")


class Peer(Contestant):
    environment_name: str

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self.environment = Environment(self.environment_name)
        if self.needs_packages():
            self.environment.install_if_needed()

    def needs_packages(self) -> bool:
        return True

    def run(self, *command: str | Path, variables: Mapping[str, str] = {}) -> Measurement:
        task = self.task
        common = {
            "SHOP_URL": task.source_url,
            "WAREHOUSE": task.warehouse.location,
            "CORES": str(os.process_cpu_count()),
            "HOME": str(self.environment.home),
            "TZ": "UTC",
            **dict.fromkeys(
                ("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"), task.dead_proxy
            ),
            **dict.fromkeys(("no_proxy", "NO_PROXY"), "localhost,127.0.0.1"),
        }
        return measure(
            command, variables={**common, **_NO_TELEMETRY, **variables}, folder=task.folder
        )

    def run_sql(self, *scripts: str) -> Measurement:
        """Those files of setups/sql, in one process."""
        paths = [SETUPS / "sql" / f"{script}.sql" for script in scripts]
        if self.task.is_in_postgres:
            files = (f"--file={path}" for path in paths)
            return self.run(*psql(self.task.warehouse.location, "--single-transaction", *files))
        return self.run(self.environment.python, SETUPS / "sql" / "duckdb" / "scripts.py", *paths)

    def extraction(self) -> list[str]:
        """The scripts that bring the source's rows within reach of SQL in the warehouse."""
        system = "postgres" if self.task.is_in_postgres else "duckdb"
        parts = ["customers", "orders"] if self.task.workload == "star" else ["customers"]
        return [f"{system}/{part}" for part in parts]


class HandWritten(Peer):
    environment_name = "sql"
    versions_renames = False

    def needs_packages(self) -> bool:
        return not self.task.is_in_postgres

    def load(self) -> Measurement:
        if self.task.workload == "copy":
            return self.run_sql("duckdb/copy")
        scripts = self.extraction()
        for part in ["dimension", "star"] if self.task.workload == "star" else ["dimension"]:
            scripts += [part, f"postgres/{part}_indexes"] if self.task.is_in_postgres else [part]
        return self.run_sql(*scripts)


class Dlt(Peer):
    environment_name = "dlt"
    method = "connectorx"
    versions = "SELECT *, _dlt_valid_to IS NULL AS is_current FROM shop.customer"
    orders = "SELECT * FROM shop.sales_order"

    def start_afresh(self) -> None:
        super().start_afresh()
        shutil.rmtree(self.task.folder / "pipelines", ignore_errors=True)

    def load(self) -> Measurement:
        script = SETUPS / "dlt" / "pipeline.py"
        return self.run(self.environment.python, script, self.task.table, self.method)


class DltPyarrow(Dlt):
    method = "pyarrow"


class DltCursor(Dlt):
    method = "cursor"


class Dbt(Peer):
    environment_name = "dbt"

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        shutil.copytree(SETUPS / "dbt", task.folder, dirs_exist_ok=True)
        self._dbt("parse")  # which a deployed project has done once

    def load(self) -> Measurement:
        extraction = (
            self.run_sql(*self.extraction()) if self.task.is_in_postgres else Measurement(0)
        )
        selection = ["--select", "+customer_dim"] if self.task.workload == "dimension" else []
        return extraction.then(self._dbt("build", *selection))

    def _dbt(self, *command: str) -> Measurement:
        url = urlsplit(self.task.warehouse.location)
        login = {"PORT": str(url.port), "PASSWORD": str(url.password), "DATABASE": url.path[1:]}
        target = "postgres" if self.task.is_in_postgres else "duckdb"
        program = self.environment.home / "bin" / "dbt"
        return self.run(program, *command, "--target", target, "--no-write-json", variables=login)


class Sqlmesh(Peer):
    environment_name = "sqlmesh"

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._days = 0
        shutil.copytree(SETUPS / "sqlmesh", task.folder, dirs_exist_ok=True)
        if task.workload == "dimension":
            shutil.rmtree(task.folder / "models" / "star")

    def start_afresh(self) -> None:
        super().start_afresh()
        self._days = 0

    def load(self) -> Measurement:
        day, self._days = self._days, self._days + 1
        # Forking workers to read a few models takes longer than reading them.
        variables = {"MAX_FORK_WORKERS": "1"}
        return self.run(self.environment.python, "daily.py", str(day), variables=variables)


class Ingestr(Peer):
    environment_name = "ingestr"
    versions = "SELECT *, _scd_is_current AS is_current FROM customer"

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        # Given DuckDB's ADBC driver, it does not download one.
        library = _LIBRARIES / "libduckdb.so"
        manifest = f'[Driver]\nentrypoint = "duckdb_adbc_init"\nshared = "{library}"\n'
        (task.folder / "duckdb.toml").write_text(manifest)

    def load(self) -> Measurement:
        task = self.task
        history = ["--incremental-strategy=scd2", "--primary-key=customer_number"]
        scheme = "" if task.is_in_postgres else "duckdb:///"
        return self.run(
            self.environment.home / "bin" / "ingestr",
            *["ingest", "--yes", "--progress=log", "--page-size=100000"],
            *[f"--source-uri={task.source_url}", f"--source-table=public.{task.table}"],
            f"--dest-uri={scheme}{task.warehouse.location}",
            f"--dest-table={'public' if task.is_in_postgres else 'main'}.{task.table}",
            *(history if task.workload == "dimension" else []),
            variables={"ADBC_DRIVER_PATH": str(task.folder), "LD_LIBRARY_PATH": str(_LIBRARIES)},
        )


class Sling(Peer):
    environment_name = "sling"

    def load(self) -> Measurement:
        task = self.task
        return self.run(
            self.environment.packaged("sling_linux_amd64/bin/sling-linux-amd64"),
            *["run", "--mode=full-refresh", f"--src-conn={task.source_url}?sslmode=disable"],
            *["--src-stream=public.sales_order", "--tgt-object=main.sales_order"],
            f"--tgt-conn=duckdb://{task.warehouse.location}",
            variables={
                "DUCKDB_PATH": str(self.environment.packaged("duckdb_cli/duckdb")),
                "SLING_DIRECT_INSERT": "true",
                "SLING_LOADED_AT_COLUMN": "false",
            },
        )


CONTESTANTS: dict[str, type[Contestant]] = {
    "tidemark": Tidemark,
    "sql": HandWritten,
    "dlt": Dlt,
    "dlt-pyarrow": DltPyarrow,
    "dlt-cursor": DltCursor,
    "dbt": Dbt,
    "sqlmesh": Sqlmesh,
    "ingestr": Ingestr,
    "sling": Sling,
}
