"""Jobs by hand and on schedule: pausing, missed runs, retries, reloading and stopping."""

import os
import signal
from pathlib import Path

import pytest

from tests.harness.project import Project
from tests.harness.sources import SqliteSource
from tests.serve.receivers import Webhook
from tests.serve.server import Server, eventually

PROJECT = """
sources:
  shop: ${SOURCE_URL}
feeds:
  item: {from: shop.item}
  other: {from: shop.other}
dimensions:
  item_dim: {from: item, history: [name]}
jobs:
  hourly:
    run: item_dim
    schedule: every 1h
    retries: 2
    retry_delay: 1m
    notify: ${WEBHOOK}
"""


@pytest.fixture(autouse=True)
def shop(project: Project, sqlite: SqliteSource, server: Server, webhook: Webhook) -> None:
    sqlite.execute("""
        CREATE TABLE item (id INTEGER PRIMARY KEY, name TEXT);
        CREATE TABLE other (id INTEGER PRIMARY KEY);
        INSERT INTO item VALUES (1, 'bolt')
    """)
    project.write(PROJECT)
    server.set_clock("2025-01-01 00:30")


def runs(project: Project) -> list[tuple[str, str]]:
    return project.tuples("SELECT command, status FROM tidemark.runs ORDER BY run")


def children(server: Server) -> list[int]:
    assert server.process
    tasks = Path(f"/proc/{server.process.pid}/task")
    return [int(pid) for file in tasks.glob("*/children") for pid in file.read_text().split()]


def stopped_child(server: Server) -> int:
    def find() -> list[int]:
        states = {pid: Path(f"/proc/{pid}/stat") for pid in children(server)}
        return [pid for pid, stat in states.items() if stat.exists() and ") T " in stat.read_text()]

    return eventually(find)[0]


def test_a_job_runs_at_once_by_name(project: Project) -> None:
    del project.environment["WEBHOOK"]
    assert list(project.run("Hourly")) == ["item", "item_dim"]
    assert runs(project) == [("run hourly", "ok")]
    project.command("run", "hourlz").expect(2, "Did you mean 'hourly'")
    project.command("serve").expect(2, "WEBHOOK is not set")


def test_a_paused_job_is_skipped_but_its_steps_are_not(project: Project) -> None:
    project.command("pause", "hourly").expect(0)
    project.command("run", "hourly").expect(0, "hourly is paused")
    assert list(project.run("hourly", "other")) == ["other"]
    assert list(project.run("item")) == ["item"]
    project.command("resume", "hourly").expect(0)
    assert list(project.run("hourly")) == ["item", "item_dim"]


def test_it_runs_by_the_real_clock_and_leaves_the_file_free(
    project: Project, sqlite: SqliteSource, server: Server
) -> None:
    project.write(PROJECT.replace("every 1h", "every 1s"))
    server.start(TIDEMARK_CLOCK="").expect("done")
    sqlite.execute("INSERT INTO item VALUES (2, 'nut')")
    eventually(lambda: project.value("SELECT count(*) FROM item_dim WHERE is_current") == 2)


def test_runs_missed_while_it_was_down_become_one(project: Project, server: Server) -> None:
    server.start().settle()
    assert server.stop() == 0
    server.set_clock("2025-01-03 07:30")
    server.start().expect("done")
    server.settle()
    server.stop()
    server.start().settle()
    assert runs(project) == [("run hourly", "ok")]


def test_a_paused_job_catches_up(project: Project, server: Server) -> None:
    server.start().settle()
    project.command("pause", "hourly").expect(0)
    server.set_clock("2025-01-01 03:30")
    server.settle()
    assert server.metrics()['tidemark_job_paused{name="hourly"}'] == 1
    assert runs(project) == []
    server.order("/resume?name=hourly")
    server.settle()
    server.set_clock("2025-01-01 03:31")
    server.expect("done")
    assert runs(project) == [("run hourly", "ok")]


def test_retries_back_off_and_an_incident_is_told_once(
    tmp_path: Path, server: Server, webhook: Webhook
) -> None:
    server.start().settle()
    (tmp_path / "source.db").rename(tmp_path / "away.db")
    for now, again in [("01:00", "01:01"), ("01:01", "01:03")]:
        server.set_clock(f"2025-01-01 {now}")
        assert f"again at 2025-01-01 {again}:00" in server.expect("retrying")["message"]
    assert webhook.calls == []
    server.set_clock("2025-01-01 01:03")
    server.expect("alerted")
    [call] = webhook.calls
    assert (call["event"], call["job"], call["project"]) == ("failed", "hourly", "project")
    assert "hourly failed at item" in call["text"]
    server.settle()

    server.stop(signal.SIGKILL)
    server.start()
    for now, event in [("02:00", "retrying"), ("02:01", "retrying"), ("02:03", "failed")]:
        server.set_clock(f"2025-01-01 {now}")
        server.expect(event)
    (tmp_path / "away.db").rename(tmp_path / "source.db")
    for now in ["03:00", "04:00"]:
        server.set_clock(f"2025-01-01 {now}")
        server.expect("done")
    server.settle()
    assert webhook.events() == ["failed", "recovered"]


def test_bad_rows_are_not_retried_nor_quoted(
    project: Project, sqlite: SqliteSource, server: Server, webhook: Webhook
) -> None:
    project.write(
        PROJECT.replace("{from: shop.item}", "{from: shop.item, key: name}").replace(
            "[name]", "[id]"
        )
    )
    sqlite.execute("INSERT INTO item VALUES (2, 'bolt')")
    server.start().set_clock("2025-01-01 01:00")
    assert "bolt" in server.expect("failed")["message"]
    [call] = eventually(lambda: webhook.calls)
    assert "break a rule" in call["text"]
    assert "bolt" not in str(call)
    assert server.count("retrying") == 0


def test_it_outlives_a_load_that_is_killed(project: Project, server: Server) -> None:
    server.start(TIDEMARK_PAUSE_AT="shortcut.empty_feed").set_clock("2025-01-01 01:00")
    os.kill(stopped_child(server), signal.SIGKILL)
    assert "signal 9" in server.expect("retrying")["message"]


def test_a_load_that_hangs_is_ended(project: Project, server: Server, webhook: Webhook) -> None:
    project.write(PROJECT.replace("retries: 2", "timeout: 1s"))
    server.start(TIDEMARK_PAUSE_AT="shortcut.empty_feed").set_clock("2025-01-01 01:00")
    assert "ran past its `timeout`" in server.expect("failed")["message"]
    assert eventually(webhook.events) == ["failed"]


def test_the_page_answers_and_it_stops_cleanly_during_a_run(
    project: Project, server: Server, webhook: Webhook
) -> None:
    server.start(TIDEMARK_PAUSE_AT="shortcut.empty_feed").set_clock("2025-01-01 01:00")
    child = stopped_child(server)
    eventually(lambda: "hourly, at item" in server.get("/"))
    assert server.get("/healthz") == "ok\n"
    assert server.metrics()["tidemark_running"] == 1
    assert server.stop() == 0
    assert not Path(f"/proc/{child}").exists()
    assert (server.log[-1]["event"], webhook.calls) == ("stopped", [])
    server.start().expect("done")
    assert runs(project) == [("run hourly", "interrupted"), ("run hourly", "ok")]


def test_an_edit_is_followed_unless_it_is_wrong(project: Project, server: Server) -> None:
    server.start().settle()
    project.write(PROJECT.replace("every 1h", "every 1y"))
    assert "line 11" in server.expect("not_reloaded")["message"]
    project.write(PROJECT.replace("[name]", "[nmae]"))
    assert "nmae" in server.expect("not_reloaded")["message"]
    assert "nmae" in server.get("/")
    server.set_clock("2025-01-01 01:00")
    server.expect("done")

    project.write(PROJECT.replace("every 1h", "every 10m").replace("run: item_dim", "run: other"))
    server.expect("reloaded")
    assert server.metrics()["tidemark_project_refused"] == 0
    server.set_clock("2025-01-01 01:10")
    server.expect("done")
    assert project.tuples("SELECT name FROM tidemark.steps WHERE run = 2") == [("other",)]


def test_one_server_for_a_project_and_for_a_port(
    tmp_path: Path, project: Project, server: Server
) -> None:
    server.start()
    project.command("serve", "--listen", "127.0.0.1:0").expect(1, "another server is running")
    other = Project(tmp_path / "other")
    other.write("feeds: {item: {files: item.csv}}")
    other.command("serve", "--listen", f"127.0.0.1:{server.port}").expect(2, "cannot listen")


def test_metrics(project: Project, server: Server) -> None:
    project.run("hourly")
    server.start().settle()
    metrics = server.metrics()
    assert metrics['tidemark_step_rows{step="item",kind="feed"}'] == 1
    assert metrics['tidemark_step_rejects{step="item",kind="feed"}'] == 0
    assert 0 < metrics['tidemark_step_freshness_seconds{step="item",kind="feed"}'] < 3600
    assert 'tidemark_step_freshness_seconds{step="other",kind="feed"}' not in metrics
    assert metrics['tidemark_job_next_run_timestamp_seconds{name="hourly"}'] == 1735693200


def test_a_run_from_the_command_line_ends_an_incident(
    tmp_path: Path, project: Project, server: Server, webhook: Webhook
) -> None:
    project.write(PROJECT.replace("retries: 2", "retries: 0"))
    project.run()
    server.start().settle()
    (tmp_path / "source.db").rename(tmp_path / "away.db")
    server.set_clock("2025-01-01 01:00")
    server.expect("alerted")
    (tmp_path / "away.db").rename(tmp_path / "source.db")
    for command in ["pause item item_dim", "resume item item_dim", "run item"]:
        project.command(*command.split()).expect(0)
        server.settle()
        assert server.metrics()['tidemark_job_failed{name="hourly"}'] == 1
    project.run("hourly")
    server.expect("alerted")  # Though nobody looks at the page.
    assert webhook.events() == ["failed", "recovered"]
    assert "Everything has loaded" in server.get("/")


def test_a_job_that_backs_off_holds_up_no_other(
    tmp_path: Path, project: Project, server: Server
) -> None:
    (project.folder / "note.csv").write_text("id\n1\n")
    text = PROJECT.replace("feeds:", "feeds:\n  note: {files: note.csv, settle: 0s}")
    project.write(text + "  often: {run: note, schedule: every 10s}\n")
    server.start().settle()
    (tmp_path / "source.db").unlink()
    server.set_clock("2025-01-01 01:00")
    server.expect("retrying")
    server.set_clock("2025-01-01 01:00:10")
    assert server.expect("done")["name"] == "often"


def test_a_refused_edit_is_taken_once_the_source_fits(
    project: Project, sqlite: SqliteSource, server: Server
) -> None:
    server.start().settle()
    project.write(PROJECT.replace("[name]", "[name, colour]"))
    server.expect("not_reloaded")
    sqlite.execute("ALTER TABLE item ADD colour TEXT")
    server.set_clock("2025-01-01 00:31")
    server.expect("reloaded")


def test_sighup_does_not_end_it(server: Server) -> None:
    server.start()
    assert server.process
    server.process.send_signal(signal.SIGHUP)
    server.settle()
    assert server.stop() == 0


def test_everything_can_be_run_while_a_step_is_paused(project: Project, server: Server) -> None:
    project.command("pause", "other").expect(0)
    server.start().order("/run")
    server.expect("done")
    assert project.value("SELECT count(*) FROM item_dim WHERE is_current") == 1
