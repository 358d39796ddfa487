"""Each type arrives without loss, and the same by every method."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import pytest
from psycopg.sql import quote

from tests.harness.capture import Capture
from tests.harness.cells import METHODS, RECORDING, on_cells, on_kinds
from tests.harness.probes import traced
from tests.harness.project import Project
from tests.harness.samples import write_feeds
from tests.harness.sources import Source
from tests.sources import mysql_types, postgres_types

type Literals = Mapping[str, Iterable[str]]

SQLITE_LITERALS = {
    "integer": ["-9223372036854775808", "0"],
    "real": ["0.1 + 0.2", "1e308", "5e-324"],
    "decimal(10,2)": ["0.99", "2", "'1.10'"],
    "text": ["''", "'汉字 🌊 ''q'''", "7"],
    "blob": ["x'00ff'", "x''"],
    "boolean": ["1", "0"],
    "date": ["'2025-05-01'"],
    "datetime": ["'2025-05-01T09:30:00.5'", "1746091800", "2460796.5"],
    "": ["1", "'one'", "1.5"],
}

# What every ODBC driver must manage: the warehouse's type, and each literal with its text.
COMMON = {
    "bigint": ("BIGINT", {"-9223372036854775807": "-9223372036854775807"}),
    "decimal(38,9)": ("DECIMAL(38,9)", {f"{'9' * 29}.999999999": f"{'9' * 29}.999999999"}),
    "decimal(10,2)": ("DECIMAL(10,2)", {"-0.05": "-0.05", "10000": "10000.00"}),
    "double precision": ("DOUBLE", {"0.30000000000000004": "0.30000000000000004"}),
    "text": ("VARCHAR", {"'é ''q'' 汉字 🌊 '": "é 'q' 汉字 🌊 "}),
    "date": ("DATE", {"'1899-12-31'": "1899-12-31"}),
    "timestamp": ("TIMESTAMP", {"'1969-12-31 23:59:59.000001'": "1969-12-31 23:59:59.000001"}),
}


@dataclass
class Samples:
    """The table `sample`: a column for each type, with its values and then NULLs."""

    source: Source
    literals: Literals
    is_native: bool = True

    def __post_init__(self) -> None:
        self.columns = {f"c{index}": name for index, name in enumerate(self.literals)}
        self.count = max(len(list(each)) for each in self.literals.values()) + 1
        self._run = self.source.native if self.is_native else self.source.execute
        if self.source.system == "mysql":
            self.source.native("SET sql_mode = ''")  # for zero dates
        definitions = ", ".join(f"{column} {name}" for column, name in self.columns.items())
        self._run(f"CREATE TABLE sample (id integer PRIMARY KEY, n integer, {definitions})")
        self.insert(0)

    def insert(self, first_id: int) -> None:
        for index in range(self.count):
            row = (([*each] + ["NULL"] * self.count)[index] for each in self.literals.values())
            self._run(f"INSERT INTO sample VALUES ({first_id + index}, 0, {', '.join(row)})")

    def types(self, project: Project, feed: str = "sample") -> dict[str, str]:
        types = project.column_types(f"staging.{feed}")
        return {name: types[column] for column, name in self.columns.items()}

    def texts(self, project: Project, rows: str = "staging.sample") -> dict[str, list[str]]:
        texts = ", ".join(f"{column}::VARCHAR AS {column}" for column in self.columns)
        found = project.query(f"SELECT {texts} FROM {rows} ORDER BY id")
        return {
            name: [row[column] for row in found if row[column] is not None]
            for column, name in self.columns.items()
        }


def every_type(source: Source, by_log: bool = False) -> Samples:
    if source.system == "sqlite":
        return Samples(source, SQLITE_LITERALS)
    if source.system == "postgres":
        source.native(postgres_types.OWN_TYPES)
        texts = {name: [*each] for name, (_, each) in postgres_types.NATIVE.items()}
        texts |= postgres_types.OTHER
        return Samples(source, {name: [*map(quote, each)] for name, each in texts.items()})
    exact = mysql_types.BOTH | mysql_types.ONLY[source.kind.removeprefix("odbc_")]
    literals = {name: each for name, (_, each) in exact.items()} | mysql_types.STRAINED
    if by_log:
        literals = {name: literals[name] for name in literals if name not in mysql_types.UNLOGGED}
    return Samples(source, literals)


@on_kinds("mysql", "mariadb")
@pytest.mark.sampled
def test_the_types_of_mysql(project: Project, source: Source) -> None:
    samples = every_type(source)
    write_feeds(project, sample="from: shop.sample")
    project.command("run").expect(0, "text")
    exact = mysql_types.BOTH | mysql_types.ONLY[source.kind]
    types = samples.types(project)
    assert {name: types[name] for name in exact} == {name: to for name, (to, _) in exact.items()}
    texts = {name: each for name, (_, each) in exact.items()} | mysql_types.STRAINED
    assert samples.texts(project) == {name: [*each.values()] for name, each in texts.items()}


@on_kinds("mysql", "mariadb")
def test_both_sides_of_a_checksum_spell_each_type_alike(project: Project, source: Source) -> None:
    samples = every_type(source)
    source.execute("DELETE FROM sample WHERE id > 0")
    # A row with a padded number always seems to differ, and is read again.
    [padded] = [column for column, name in samples.columns.items() if "zerofill" in name]
    write_feeds(project, sample=f"from: shop.sample, exclude: {padded}")
    project.run()
    assert traced(project, "run")[1]["shortcut.checksums"] == 1


@on_kinds(*(kind for kind in METHODS if "sqlite" not in kind))
@pytest.mark.sampled
def test_the_common_types(project: Project, source: Source) -> None:
    samples = Samples(source, {name: each for name, (_, each) in COMMON.items()}, is_native=False)
    write_feeds(project, sample="from: shop.sample")
    project.run()
    assert samples.texts(project) == {name: [*each.values()] for name, (_, each) in COMMON.items()}
    assert samples.types(project) == {name: to for name, (to, _) in COMMON.items()}


@on_cells(kinds=[kind for kind in METHODS if kind != "external"])
def test_no_type_looks_changed_when_it_is_not(
    capture: Capture, project: Project, source: Source
) -> None:
    every_type(source)
    capture.start(sample="")
    source.execute("UPDATE sample SET n = 1 WHERE id = 1")
    assert project.run() == {"sample": (0, 1, 0)}
    assert project.run("--full") == {"sample": (0, 0, 0)}
    assert project.rows("verify") == []


@on_cells(*RECORDING, kinds=[kind for kind in METHODS if kind != "external"])
@pytest.mark.sampled
@pytest.mark.sanitized
def test_a_recorded_value_equals_the_one_that_is_read(
    capture: Capture, project: Project, source: Source
) -> None:
    samples = every_type(source, by_log=capture.method == "log")
    capture.start(sample="")
    read = samples.texts(project)
    # These rows are gone again when the run comes, so only their records can bring them.
    samples.insert(100)
    source.commit_each("UPDATE sample SET n = 1; DELETE FROM sample WHERE id >= 100")
    notices = project.command("run").expect(0).stderr
    for kind, rows in [("insert", "id >= 100"), ("update", "id >= 100"), ("update", "id < 100")]:
        recorded = samples.texts(project, f"changes.sample WHERE _change = '{kind}' AND {rows}")
        differing = {name: texts for name, texts in recorded.items() if texts != read[name]}
        assert not differing, f"{kind} of {rows}: {notices}"
    assert project.run("--full") == {"sample": (0, 0, 0)}
