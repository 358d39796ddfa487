"""What undo, forget and publish do to files, and after a crash."""

from pathlib import Path

import duckdb
import pytest

from tests.harness.probes import paused_at
from tests.harness.project import Project
from tests.harness.samples import write_feeds
from tests.harness.sources import SqliteSource
from tests.serve.server import Server

SECRET = "q7-zebra-k2"

PEOPLE = """
    publish: bi.duckdb
    feeds:
      person: {files: "people*.csv", key: id, settle: 0s, personal: [name], reject_limit: unlimited,
               fields: {id: integer, name: text, age: integer}}
    tables:
      tidy: {from: person, columns: [name, age]}
    dimensions:
      person_dim: {from: tidy, history: [name, age]}
"""


def deliver(project: Project, name: str, *lines: str) -> None:
    (project.folder / name).write_text("\n".join(["id,name,age", *lines, ""]))


def published(project: Project, sql: str) -> list[tuple[object, ...]]:
    with duckdb.connect(project.folder / "bi.duckdb", read_only=True) as copy:
        return copy.execute(sql).fetchall()


def files_with_the_secret(project: Project) -> list[str]:
    """Among all that tidemark wrote. The CSV files are its source."""
    ours = (path for path in project.folder.rglob("*") if path.is_file() and path.suffix != ".csv")
    return sorted(path.name for path in ours if SECRET.encode() in path.read_bytes())


@pytest.fixture
def people(project: Project) -> Project:
    project.write(PEOPLE)
    deliver(project, "people1.csv", f"1,{SECRET},30", "2,other,40")
    project.run()
    return project


@pytest.mark.parametrize("crash", [None, "publish.replaced", "compaction.due"])
def test_forget_leaves_no_bytes(people: Project, crash: str | None) -> None:
    deliver(people, "people2.csv", f"1,{SECRET}x,31")
    deliver(people, "people3.csv", f"1,{SECRET},old")
    people.run()
    assert files_with_the_secret(people) == ["bi.duckdb", "warehouse.duckdb"]

    if crash:
        with paused_at(people, crash, "forget", "person", "1", "--yes"):
            pass
        people.run()
    else:
        people.command("forget", "person", "1", "--yes").expect(0)
    assert files_with_the_secret(people) == []

    people.run("--full")
    assert files_with_the_secret(people) == []
    ages = "SELECT name, age FROM person_dim WHERE is_current ORDER BY id"
    assert published(people, ages) == [(None, 31), ("other", 40)]


def test_forget_reaches_a_step_that_never_loaded(people: Project) -> None:
    strict = "strict: {from: person, checks: {is_old: age > 35}}\n      tidy:"
    people.write(PEOPLE.replace("tidy:", strict))
    people.command("run").expect(1, "is_old")
    assert SECRET in str(people.rows("rejects"))
    people.command("forget", "person", "1", "--yes").expect(0)
    assert files_with_the_secret(people) == []


def test_a_step_that_fails_keeps_its_rows_and_is_erased_later(people: Project) -> None:
    checked = "columns: [name, age, label: upper(name)], checks: {labelled: label IS NOT NULL}"
    people.write(PEOPLE.replace("columns: [name, age]", checked))
    people.run()
    people.command("forget", "person", "1", "--yes").expect(1, "not reached: tidy")
    assert people.value("SELECT count(*) FROM staging.tidy") == 2

    written = people.warehouse.stat().st_ino
    people.command("run").expect(1)
    assert people.warehouse.stat().st_ino == written

    people.write(PEOPLE)
    people.run()
    assert files_with_the_secret(people) == []


def test_forget_says_when_it_costs_a_table_rows(people: Project) -> None:
    checked = "columns: [name, age, label: upper(name)], checks: {labelled: label IS NOT NULL}"
    people.write(PEOPLE.replace("columns: [name, age]", f"{checked}, reject_limit: 5"))
    people.run()
    people.command("forget", "person", "1", "--yes").expect(0, "tidy now rejects more rows")


def test_forget_empties_the_inbox(project: Project) -> None:
    project.write("""
        feeds:
          person: {capture: push, key: id, personal: [name], fields: {id: integer, name: text}}
    """)
    with Server(project) as server:
        server.start().push("person", f"id,name\n1,{SECRET}\n").expect(200)
        server.settle()
        project.command("pause", "person").expect(0)
        server.push("person", f"id,name\n1,{SECRET}x\n2,other\n").expect(200)
        server.stop()
    assert list(project.folder.glob(".tidemark/inbox/*/*"))
    project.command("forget", "person", "1", "--yes").expect(2, "paused")

    project.command("resume", "person").expect(0)
    project.command("forget", "person", "1", "--yes").expect(0)
    assert list(project.folder.glob(".tidemark/inbox/*/*")) == []
    assert files_with_the_secret(project) == []
    assert project.tuples("SELECT * FROM staging.person ORDER BY id") == [(1, None), (2, "other")]


def test_an_answer_is_read_from_standard_input(people: Project, tmp_path: Path) -> None:
    for answer, status in [("no", 1), ("y", 0)]:
        (tmp_path / "answer").write_text(answer + "\n")
        with (tmp_path / "answer").open() as typed:
            people.command("forget", "person", "1", stdin=typed).expect(status, "for good?")
        assert (people.value("SELECT name FROM staging.person WHERE id = 1") is None) == (
            status == 0
        )


def test_forget_refuses_a_column_that_decides(people: Project) -> None:
    people.write(PEOPLE.replace("settle: 0s", "settle: 0s, deleted_when: name IS NULL"))
    people.command("forget", "person", "1", "--yes").expect(2, "decides which rows")


def test_an_undone_file_counts_as_new(people: Project) -> None:
    rows = "SELECT id, age FROM staging.person ORDER BY id"
    deliver(people, "people2.csv", "1,wrong,99", "3,new,50", "4,bad,x")
    people.run()
    people.command("undo", "2", "--yes").expect(0)
    assert people.tuples(rows) == [(1, 30), (2, 40)]
    assert people.rows("rejects") == []

    deliver(people, "people2.csv", "3,new,50")
    people.run()
    assert people.tuples(rows) == [(1, 30), (2, 40), (3, 50)]
    assert people.value("SELECT max(version) FROM person_dim") == 1

    # The key is the first file's again.
    deliver(people, "people1.csv", "2,other,40")
    people.run()
    assert people.tuples(rows) == [(2, 40), (3, 50)]


def test_undo_lists_what_a_trigger_cannot_bring_again(
    project: Project, sqlite: SqliteSource
) -> None:
    sqlite.execute(
        "CREATE TABLE item (id integer PRIMARY KEY, price integer); INSERT INTO item VALUES (1, 10)"
    )
    project.write(f"""
        sources: {{shop: "{sqlite.url}"}}
        feeds:
          item: {{from: shop.item, capture: trigger}}
    """)
    project.command("setup", "--apply").expect(0)
    project.run()
    sqlite.execute("UPDATE item SET price = 0")
    project.run()
    sqlite.execute("UPDATE item SET price = 11")

    lost = [row["lost"] for row in project.rows("undo", "2", "--yes") if row["lost"]]
    assert len(lost) == 1
    assert lost[0].startswith("id=1, price=0,")
    project.run()
    assert project.tuples("SELECT price FROM changes.item ORDER BY _run") == [(10,), (11,)]


def test_undo_leaves_the_record_of_a_feed_that_loses_nothing(
    project: Project, sqlite: SqliteSource
) -> None:
    sqlite.execute(
        "CREATE TABLE item (id integer PRIMARY KEY, price integer); INSERT INTO item VALUES (1, 10)"
    )
    write_feeds(project, item="from: shop.item, capture: trigger")
    project.command("setup", "--apply").expect(0)
    project.run()
    project.run()
    sqlite.execute("UPDATE item SET price = 11; UPDATE item SET price = 12")
    project.command("undo", "2", "--yes").expect(0)
    project.run()
    assert project.tuples("SELECT price FROM changes.item ORDER BY _at") == [(10,), (11,), (12,)]


def test_drop_leaves_no_private_table(people: Project) -> None:
    private = "SELECT table_name FROM information_schema.tables WHERE table_name LIKE '%:%'"
    people.command("forget", "person", "1", "--yes").expect(0)
    people.command("undo", "2", "--yes").expect(0)
    assert len(people.query(private)) == 10
    people.write("feeds: {other: {files: none.csv, fields: {id: integer}}}")
    for name in ("person", "tidy", "person_dim"):
        people.command("drop", name, "--yes").expect(0)
    assert people.query(private) == []


def test_a_dimension_follows_a_new_feed_of_a_dropped_name(project: Project) -> None:
    star = """
        feeds:
          person: {files: a.csv, key: id, settle: 0s}
        dimensions:
          person_dim: {from: person, overwrite: [name]}
    """
    (project.folder / "a.csv").write_text("id,name\n1,old\n")
    project.write(star)
    project.run()
    project.write("feeds: {other: {files: none.csv, fields: {id: integer}}}")
    project.command("drop", "person", "--yes").expect(0)
    (project.folder / "a.csv").write_text("id,name\n1,new\n")
    project.write(star)
    project.run()
    assert project.tuples("SELECT name FROM person_dim WHERE is_current") == [("new",)]


def test_a_reader_keeps_its_copy_while_loads_go_on(people: Project) -> None:
    count = "SELECT count(*) FROM person_dim WHERE is_current"
    with duckdb.connect(people.folder / "bi.duckdb", read_only=True) as held:
        deliver(people, "people2.csv", "3,new,50")
        people.run()
        assert held.execute(count).fetchall() == [(2,)]
    assert published(people, count) == [(3,)]
    assert published(people, "SHOW TABLES") == [("person_dim",)]


def test_the_copy_is_written_only_when_it_is_stale(people: Project) -> None:
    copy = people.folder / "bi.duckdb"
    first = copy.stat().st_ino
    people.run()
    assert copy.stat().st_ino == first
    copy.unlink()
    people.run()
    assert published(people, "SELECT count(*) FROM person_dim") == [(3,)]


def test_publish_replaces_no_file_of_another(project: Project) -> None:
    project.write(PEOPLE)
    deliver(project, "people1.csv", "1,a,30")
    (project.folder / "bi.duckdb").write_text("mine")
    project.command("run").expect(1, "bi.duckdb", "publish")
    assert (project.folder / "bi.duckdb").read_text() == "mine"


def test_the_run_log_is_pruned(people: Project) -> None:
    people.run()
    people.tamper("UPDATE _tidemark.runs SET run = 10099 WHERE run = 2")
    people.run()
    assert people.tuples("SELECT run FROM tidemark.runs ORDER BY run") == [(10099,), (10100,)]
    people.command("undo", "10099", "--yes").expect(0)
    assert people.value("SELECT count(*) FROM staging.person") == 2


def test_idle_runs_log_no_states(people: Project) -> None:
    people.run()
    people.run()
    states = "SELECT count(state) FROM _tidemark.steps"
    before = people.value(states)
    people.run()
    assert people.value(states) == before > 0
