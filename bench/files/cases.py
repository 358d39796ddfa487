"""What is timed, and the goals."""

from dataclasses import dataclass

FULL_SIZE = 10_000_000


@dataclass(frozen=True)
class Case:
    """A first load of `file`, or an export to it. `duckdb` is the statement that does the same."""

    name: str
    summary: str
    file: str
    duckdb: str | None = None
    goal: float | None = None
    has_key: bool = True
    is_export: bool = False

    def rows(self, size: int) -> int:
        return max(1, size // 10) if self.file.endswith((".xml", ".xlsx")) else size


def _read(function: str, *options: str) -> str:
    arguments = ", ".join(["'{file}'", *options])
    return f"CREATE TABLE orders AS FROM {function}({arguments})"


def _export(extension: str, duckdb_format: str | None = None) -> Case:
    copy = duckdb_format and f"COPY orders TO '{{file}}' (FORMAT {duckdb_format})"
    summary = f"export a feed to {extension}"
    return Case(f"{extension}-out", summary, f"orders.{extension}", copy, is_export=True)


_TYPES = "columns = {columns}"
_CSV = _read("read_csv", _TYPES, "header = true")
_CSV_WITH_REJECTS = _read("read_csv", _TYPES, "header = true", "store_rejects = true")
_PARQUET = _read("read_parquet")

CASES = (
    Case("csv-in", "first load of a CSV file, with a key", "orders.csv", _CSV, 1.25),
    Case("csv-keyless", "the same without a key", "orders.csv", _CSV, 1.25, has_key=False),
    Case("csv-rejects", "the same with one bad row in 10,000", "flawed.csv", _CSV_WITH_REJECTS),
    Case("csv-gz-in", "first load of a gzipped CSV file", "orders.csv.gz", _CSV),
    Case("parquet-in", "first load of a Parquet file", "orders.parquet", _PARQUET, 1.25),
    Case("jsonl-in", "first load of JSON Lines", "orders.jsonl", _read("read_ndjson", _TYPES)),
    Case("fixed-in", "first load of a fixed-width file", "orders.dat"),
    Case("xml-in", "first load of an XML file", "orders.xml"),
    Case("xlsx-in", "first load of a spreadsheet", "orders.xlsx"),
    _export("csv", "csv"),
    _export("parquet", "parquet"),
    _export("jsonl", "json"),
    _export("xml"),
)
