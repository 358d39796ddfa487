"""The peers' packages, each set in a Python environment of its own."""

import os
import sys
from pathlib import Path

from bench.process import measure

FOLDER = Path(os.environ.get("TIDEMARK_PEERS", Path(__file__).parents[2] / ".cache" / "peers"))

_DUCKDB = "duckdb==1.5.1"  # the version that tidemark links
# What DuckDB's `INSTALL` would download. It checks its makers' signature on each.
_SCANNER = "duckdb-extension-postgres-scanner==1.5.1"
_FOR_SLING = ["duckdb-extension-json==1.5.1", "duckdb-extension-httpfs==1.5.1"]

# dbt-core, ingestr and Sling have later versions, which fetch a program from outside PyPI.
PACKAGES = {
    "sql": [_DUCKDB, _SCANNER],
    "dlt": [
        "dlt[duckdb,postgres,sql_database,parquet]==1.31.0",
        "connectorx==0.4.6",
        "pyarrow==27.0.0",
        "adbc-driver-postgresql==1.13.0",
        _DUCKDB,
    ],
    "dbt": ["dbt-core==1.11.17", "dbt-duckdb==1.11.1", "dbt-postgres==1.11.0", _DUCKDB, _SCANNER],
    "sqlmesh": ["sqlmesh==0.236.4", _DUCKDB, _SCANNER],
    "ingestr": ["ingestr==0.15.9"],
    "sling": ["sling-linux-amd64==1.4.11", "duckdb-cli==1.5.1", _DUCKDB, *_FOR_SLING],
}


class Environment:
    """It is also its programs' home, so the user's stays as it is."""

    def __init__(self, name: str) -> None:
        self.home = FOLDER.resolve() / name
        self.python = self.home / "bin" / "python"
        self.packages = PACKAGES[name]

    def install_if_needed(self) -> None:
        receipt, wanted = self.home / "installed.txt", "\n".join(self.packages)
        if not receipt.exists() or receipt.read_text() != wanted:
            self._install()
            receipt.write_text(wanted)

    def packaged(self, pattern: str) -> Path:
        """The one file of that pattern among the installed packages."""
        [path] = self.home.glob(f"lib/python*/site-packages/{pattern}")
        return path

    def _install(self) -> None:
        print(f"Installing {', '.join(self.packages)} into {self.home}", file=sys.stderr)
        measure([sys.executable, "-m", "venv", "--without-pip", self.home])
        pip = [sys.executable, "-m", "pip", "--python", str(self.python)]
        measure([*pip, "install", "--quiet", *self.packages])
        for extension in self.home.glob("lib/python*/site-packages/*/*/*/*.duckdb_extension"):
            script = f"import duckdb; duckdb.install_extension({str(extension)!r})"
            measure([self.python, "-c", script], variables={"HOME": str(self.home)})
