"""A mistake in the project file is reported with its line and a remedy, before anything runs."""

import pytest

from tests.harness.project import Project, Result
from tests.harness.sources import SqliteSource

SOUND = """\
timezone: Europe/Berlin
memory: 1GB
sources:
  shop: ${SOURCE_URL}
feeds:
  customer:
    from: shop.customer
  sale: {from: shop.sale, deletes: keep, capture: watermark, watermark: sold_on, lookback: 2h}
tables:
  flat_sale:
    from: sale
    lookups:
      - {from: customer, match: {customer_id: id}, take: [city], at: sold_on}
    checks: {paid: amount > 0}
    reject_limit: 1%
dimensions:
  customer_dim:
    from: customer
    history: [city]
    names: {valid_to: until}
  date_dim: {calendar: {from: 2025-01-01, to: 2025-12-31}}
facts:
  sale_fact:
    from: flat_sale
    time: sold_on
    dimensions:
      customer_sk: customer_dim(customer_id)
    columns: [amount]
rollups:
  monthly:
    from: sale_fact
    every: month
    by: [customer_dim.city]
    measures: {amount: sum(amount)}
"""

# Text of the sound project, what is written instead, and what the message must hold.
type Mistake = tuple[str, str, list[str]]

IN_THE_FILE_ALONE: dict[str, Mistake] = {
    "section": ("dimensions:\n  c", "dimentions:\n  c", ["dimentions", "dimensions"]),
    "key": ("history:", "histroy:", ["histroy", "history"]),
    "nested key": ("take:", "taek:", ["taek", "take"]),
    "bookkeeping column": ("{valid_to:", "{valid_too:", ["valid_too", "valid_to"]),
    "capture": ("capture: watermark", "capture: watermrak", ["watermrak", "watermark"]),
    "period": ("every: month", "every: mnth", ["mnth", "month"]),
    "source": ("shop.customer", "shpo.customer", ["shpo", "shop"]),
    "input": ("from: flat_sale", "from: flat_sael", ["flat_sael", "flat_sale"]),
    "dimension": ("customer_dim(", "custmer_dim(", ["custmer_dim", "customer_dim"]),
    "zone": ("Europe/Berlin", "Europe/Berlni", ["Europe/Berlni", "Europe/Berlin"]),
    "duration": ("2h", "2 fortnights", ["2 fortnights", "7d"]),
    "size": ("1GB", "plenty", ["plenty", "GB"]),
    "limit": ("1%", "-1", ["unlimited"]),
    "date": ("2025-12-31", "2025-02-30", ["2025-02-30"]),
    "backward calendar": ("2025-12-31", "2024-12-31", ["from", "to"]),
    "variable": ("SOURCE_URL", "NO_SUCH_VARIABLE", ["NO_SUCH_VARIABLE"]),
    "name used twice": ("  monthly:", "  customer:", ["customer"]),
    "key given twice": ("    names: {valid_to: until}", "    history: [name]", ["history"]),
    "column in two lists": ("names: {valid_to: until}", "overwrite: [city]", ["city"]),
    "lookup syntax": ("customer_dim(customer_id)", "customer_dim(customer_id", ["customer_dim("]),
    "wrong kind of input": ("from: flat_sale", "from: date_dim", ["date_dim"]),
    "no watermark": (" watermark: sold_on,", "", ["watermark"]),
    "deletes unsaid": (" deletes: keep,", "", ["deletes", "apply", "keep"]),
    "at unsaid": (", at: sold_on", "", ["at", "latest"]),
    "not YAML": ("every: month", "every: month: year", []),
}
AGAINST_THE_SOURCE: dict[str, Mistake] = {
    "attribute": ("history: [city]", "history: [city, nmae]", ["nmae", "name"]),
    "time": ("time: sold_on", "time: sold_no", ["sold_no", "sold_on"]),
    "time that is none": ("time: sold_on", "time: amount", ["amount"]),
    "taken column": ("take: [city]", "take: [citty]", ["citty", "city"]),
    "check": ("amount > 0", "amuont > 0", ["amuont"]),
    "parts of a key": ("dim(customer_id)", "dim(customer_id, id)", ["customer_dim"]),
    "group": ("customer_dim.city", "customer_dim.ctiy", ["ctiy", "city"]),
    "measure": ("sum(amount)", "summ(amount)", ["summ"]),
    "aggregate in a fact": ("[amount]", "{all: sum(amount)}", ["each row", "`measures`"]),
    "rows in a fact": ("[amount]", "{part: 'unnest(ARRAY[1, 2])'}", ["each row"]),
    "aggregate in a check": ("amount > 0", "max(amount) > 0", ["each row"]),
    "aggregate as a group": ("[customer_dim.city]", "{top: max(amount)}", ["each row"]),
    "chance in a check": ("amount > 0", "amount > random()", ["its row alone", "`sql`"]),
    "chance in a table": ("reject_limit: 1%", "columns: ['*', luck: random()]", ["its row alone"]),
    "subquery in a table": (
        "reject_limit: 1%",
        "columns: ['*', most: (SELECT max(n) FROM range(3) t(n))]",
        ["its row alone", "`lookups`"],
    ),
}


@pytest.fixture(autouse=True)
def tables(sqlite: SqliteSource) -> None:
    sqlite.execute("""
        CREATE TABLE customer (id integer PRIMARY KEY, name text, city text);
        CREATE TABLE sale (id integer PRIMARY KEY, customer_id integer, sold_on date, amount real);
    """)


def place_of(text: str) -> str:
    line = SOUND.count("\n", 0, SOUND.index(text)) + 1
    return f"tidemark.yml, line {line}:"


def with_mistake(project: Project, right: str, wrong: str, command: str) -> Result:
    assert SOUND.count(right) == 1
    project.write(SOUND.replace(right, wrong))
    return project.command(command)


def test_the_project_is_sound_without_them(project: Project) -> None:
    project.write(SOUND)
    assert {row["status"] for row in project.rows("check")} == {"ok"}


@pytest.mark.sanitized
@pytest.mark.parametrize("mistake", IN_THE_FILE_ALONE)
def test_a_mistake_in_the_file(mistake: str, project: Project) -> None:
    right, wrong, words = IN_THE_FILE_ALONE[mistake]
    with_mistake(project, right, wrong, "run").expect(2, place_of(right), *words)
    assert not project.warehouse.exists()


@pytest.mark.parametrize("mistake", AGAINST_THE_SOURCE)
def test_a_mistake_about_columns(mistake: str, project: Project) -> None:
    right, wrong, words = AGAINST_THE_SOURCE[mistake]
    with_mistake(project, right, wrong, "check").expect(2, place_of(right), *words)
    project.command("run").expect(2, place_of(right), *words)
    assert not project.warehouse.exists()


OVER_SQL = """
    sources: {{shop: "${{SOURCE_URL}}"}}
    feeds:
      sale: {{from: shop.sale, {feed}}}
    tables:
      paid: {{sql: SELECT * FROM staging.sale WHERE amount > 0, inputs: sale, key: id, {table}}}
      clean: {{from: paid}}
    facts:
      sale_fact: {{from: clean, columns: amount}}
"""


@pytest.mark.parametrize("command", ["check", "run"])
def test_counting_an_sql_table_warns_until_deletes_is_said(command: str, project: Project) -> None:
    project.write(OVER_SQL.format(feed="", table=""))
    project.command(command).expect(0, "sale_fact: warning", "vanish from sale", "deletes: keep")
    for feed, table in [("deletes: keep", ""), ("", "deletes: apply")]:
        project.write(OVER_SQL.format(feed=feed, table=table))
        assert "warning" not in project.command(command).expect(0).stderr


def test_a_circle_of_tables(project: Project) -> None:
    project.write("tables: {hen: {from: egg}, egg: {from: hen}}")
    project.command("run").expect(2, "hen", "egg")


@pytest.mark.parametrize("text", ["", "- a list", "feeds: 7", "feeds: {a: }", "\0\1\2"])
def test_a_file_of_another_shape(text: str, project: Project) -> None:
    project.write(text)
    project.command("run").expect(2, "tidemark.yml")


def test_no_project_file(project: Project) -> None:
    project.command("run").expect(2, "tidemark.yml")


def test_a_file_saved_on_windows(project: Project) -> None:
    (project.folder / "tidemark.yml").write_text(SOUND, encoding="utf-8-sig", newline="\r\n")
    assert len(project.rows("check")) == 7
