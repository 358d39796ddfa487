"""Rows that are posted to the server."""

import json
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import duckdb
import pytest

from tests.harness.probes import killed_at_write, paused_at, resume, traced
from tests.harness.project import Project
from tests.serve.receivers import Webhook
from tests.serve.server import TOKEN, Server, eventually

PROJECT = """
feeds:
  item: {capture: push, key: id, fields: {id: integer, name: text}}
  click: {capture: push, fields: {page: text, at: timestamp}}
dimensions:
  item_dim: {from: item, history: [name]}
rollups:
  clicks: {from: click, time: at, every: day, by: [page], measures: {n: count(*)}}
"""
CLICK = "page,at\nhome,2025-01-01 10:00\n"


@pytest.fixture(autouse=True)
def feeds(project: Project) -> None:
    project.write(PROJECT)


def lines(*rows: dict[str, Any]) -> str:
    return "".join(json.dumps(row) + "\n" for row in rows)


def items(project: Project) -> list[tuple[Any, ...]]:
    return project.tuples("SELECT * FROM staging.item ORDER BY id")


def inbox(project: Project) -> list[Path]:
    return list(project.folder.glob(".tidemark/inbox/*/*"))


def leave_in_inbox(project: Project, server: Server, feed: str, *bodies: str) -> None:
    project.command("pause", feed).expect(0)
    server.start()
    for body in bodies:
        server.push(feed, body).expect(200)
    server.stop()
    project.command("resume", feed).expect(0)


def test_three_formats_and_deletes(tmp_path: Path, project: Project, server: Server) -> None:
    parquet = tmp_path / "items.parquet"
    duckdb.execute(f"COPY (SELECT 4 AS id, 'pin' AS name) TO '{parquet}'")
    receipt = server.start().push("item", "id,name\n1,bolt\n2,nut\n", "text/csv").expect(200)
    assert receipt.json() == {"rows": 2, "rejected": 0, "repeated": False}
    server.push("ITEM", lines({"id": 3, "name": "rivet"}, {"id": 1, "_change": "delete"})).expect(
        200
    )
    server.push("item", iter([parquet.read_bytes()])).expect(200)
    server.push("item", "id,name,_change\n2,,delete\n9,,delete\n").expect(200)
    server.settle()
    assert items(project) == [(3, "rivet"), (4, "pin")]
    assert project.tuples("SELECT id, name FROM item_dim WHERE is_deleted ORDER BY id") == [
        (1, "bolt"),
        (2, "nut"),
    ]
    assert inbox(project) == []
    project.command("verify", "item_dim").expect(0)


def test_every_change_between_two_runs_is_kept(project: Project, server: Server) -> None:
    bodies = ["id,name\n1,a\n1,b\n", lines({"id": 1, "name": "b"}), "id,name\n1,c\n"]
    leave_in_inbox(project, server, "item", *bodies)
    assert project.rows("plan", "item")[0]["changed"] == 2
    result, probes = traced(project, "run")
    assert (result.status, probes["capture.pushes"]) == (0, 3)
    history = project.tuples("SELECT name FROM item_dim WHERE id = 1 ORDER BY version")
    assert history == [("a",), ("b",), ("c",)]


def test_changed_at_dates_a_pushed_row(project: Project, server: Server) -> None:
    project.write(PROJECT.replace("name: text}", "name: text, t: date}, changed_at: t"))
    server.start().push("item", "id,name,t\n1,a,2025-01-01\n1,b,2025-02-01\n").expect(200)
    server.expect("done")
    assert project.value("SELECT valid_from FROM item_dim WHERE version = 2")[:10] == "2025-02-01"


def test_new_fields_become_columns(project: Project, server: Server) -> None:
    late = [{"id": 2, "name": "nut"}] * 1500 + [{"id": 3, "weight": 7}]
    bodies = ["id,name\n1,bolt\n", "colour,id,name\nred,4,pin\n", lines(*late), "id,name\n5,rod\n"]
    leave_in_inbox(project, server, "item", *bodies)
    project.run()
    assert project.tuples("SELECT id, colour, weight FROM staging.item ORDER BY id") == [
        (1, None, None),
        (2, None, None),
        (3, None, "7"),
        (4, "red", None),
        (5, None, None),
    ]


def test_a_feed_that_declares_nothing(project: Project, server: Server) -> None:
    project.write("feeds: {item: {capture: push, key: id}}")
    project.command("run").expect(1, "nothing has been pushed")
    server.start().push("item", lines({"id": 1, "name": "bolt"})).expect(200)
    server.expect("done")
    assert items(project) == [("1", "bolt")]


def test_a_resend_is_harmless_even_after_its_load(project: Project, server: Server) -> None:
    server.start()
    with ThreadPoolExecutor(4) as pool:
        answers = pool.map(lambda _: server.push("click", CLICK, key="a").json(), range(8))
    assert sorted(answer["repeated"] for answer in answers) == [False] + [True] * 7
    server.settle()
    server.stop(signal.SIGKILL)
    assert server.start().push("click", CLICK, key="a").json()["repeated"]
    server.push("click", CLICK + "shop,\n", key="a").expect(409, "another body")
    server.push("click", CLICK, key="b").expect(200)
    server.push("click", CLICK).expect(200)
    server.settle()
    assert project.value("SELECT n FROM clicks") == 3


@pytest.mark.parametrize(("point", "kept"), [("drafted", False), ("stored", True)])
def test_a_server_that_dies_while_it_stores(
    project: Project, server: Server, point: str, kept: bool
) -> None:
    server.start(TIDEMARK_PAUSE_AT=f"write.push_{point}")
    with ThreadPoolExecutor() as pool:
        unanswered = pool.submit(server.push, "click", CLICK, key="a")
        server.wait_until_paused()
        server.stop(signal.SIGKILL)
    assert isinstance(unanswered.exception(), ConnectionError)
    assert server.start().push("click", CLICK, key="a").json()["repeated"] == kept
    server.settle()
    assert (project.value("SELECT n FROM clicks"), inbox(project)) == (1, [])


def test_a_load_that_dies_at_any_write(project: Project, server: Server) -> None:
    leave_in_inbox(project, server, "click", CLICK, CLICK)
    pushes = {path: path.read_bytes() for path in inbox(project)}
    warehouse = project.warehouse.read_bytes()
    kills = 0
    while killed_at_write(project, kills + 1, "run", "click"):
        kills += 1
        project.run("click")
        assert (project.value("SELECT count(*) FROM staging.click"), inbox(project)) == (2, [])
        project.warehouse.write_bytes(warehouse)
        for path, content in pushes.items():
            path.write_bytes(content)
    assert kills >= 9


def test_it_accepts_while_a_run_holds_the_warehouse(project: Project, server: Server) -> None:
    server.start().settle()
    with paused_at(project, "write.begin", "run", "item") as running:
        server.push("click", CLICK).expect(200)
        assert server.metrics()['tidemark_step_waiting_pushes{step="click",kind="feed"}'] == 1
        resume(running).expect(0)
    server.expect("done")
    assert project.value("SELECT n FROM clicks") == 1


def test_its_load_reads_no_other_feed_again(project: Project, server: Server) -> None:
    project.write("""
        feeds:
          page: {files: pages.csv, key: page, settle: 0s}
          click: {capture: push}
        dimensions: {page_dim: {from: page}}
        facts: {click_fact: {from: click, dimensions: {page_sk: page_dim(page)}}}
    """)
    (project.folder / "pages.csv").write_text("page\nhome\n")
    server.start()
    for _ in range(2):
        server.push("click", CLICK).expect(200)
        server.expect("done")
    assert project.tuples("SELECT run FROM tidemark.steps WHERE name = 'page'") == [(1,)]
    assert project.value("SELECT count(*) FROM click_fact WHERE page_sk > 0") == 2


@pytest.mark.parametrize(
    ("feed", "body", "status", "message"),
    [
        ("item", "id,name\n1,a\nx,b\n", 422, "line 3: field id"),
        ("item", "id,name\n,a\n", 422, "a row has no id"),
        ("item", "name\na\n", 422, "lacks 'id'"),
        ("item", '{"id": 1}\n{"id": ', 422, "line 2"),
        ("item", lines({"id": 1, "_seq": 1}), 422, "_seq"),
        ("item", b"PAR1 and no more", 422, "body.parquet"),
        ("item", lines({"id": 1, "_change": "D"}), 422, "a row's _change is"),
        ("item", lines({"id": 1, "_deleted": True}), 422, "_deleted would delete nothing"),
        ("item", "id,nmae,_change\n1,a,update\n", 422, "lacks 'name'"),
        ("item", "id\n1\n", 422, "lacks 'name'"),
        ("item", "", 400, "empty"),
        ("click", lines({"_change": "delete"}), 422, "no key"),
        ("item_dim", CLICK, 404, "capture: push"),
        ("../itme", CLICK, 404, "unknown name"),
    ],
)
def test_a_bad_body_is_refused_whole(
    project: Project, server: Server, feed: str, body: str | bytes, status: int, message: str
) -> None:
    server.start().push(feed, body).expect(status, message)
    assert inbox(project) == []


def test_rejects_are_listed_until_their_key_comes(project: Project, server: Server) -> None:
    project.write(PROJECT.replace("name: text}", "name: text, n: integer}, reject_limit: 2"))
    leave_in_inbox(
        project, server, "item", "id,name,n\n1,a,x\n2,b,y\n3,c,3\n", "id,name,n\n1,a,1\n"
    )
    project.run()
    assert [(row["row"], row["line"]) for row in project.rows("rejects")] == [("2,b,y", 3)]
    assert server.start().push("item", "id,name,n\n2,b,2\n4,d,z\n").json()["rejected"] == 1
    server.expect("done")
    assert [row["row"] for row in project.rows("rejects")] == ["4,d,z"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ("Content-Length: 67108865", 413),
        ("Content-Length: 67108865\r\nExpect: 100-continue", 413),
        ("Content-Length: 99", 400),
    ],
)
def test_a_body_that_is_too_large_or_cut_short(
    project: Project, server: Server, headers: str, status: int
) -> None:
    head = f"POST /feeds/click HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {TOKEN}"
    with socket.create_connection(("127.0.0.1", server.start().port)) as connection:
        connection.sendall(f"{head}\r\n{headers}\r\n\r\n{CLICK}".encode())
        assert connection.recv(100).startswith(f"HTTP/1.1 {status}".encode())
    assert inbox(project) == []


def test_a_body_without_a_length_has_the_same_limit(project: Project, server: Server) -> None:
    server.start().push("click", (b"x" * 2**20 for _ in range(65))).expect(413)
    assert inbox(project) == []


def test_a_forgotten_row_stays_so_when_it_is_pushed_again(project: Project, server: Server) -> None:
    project.write(PROJECT.replace("name: text}", "name: text}, personal: name"))
    server.start().push("item", "id,name\n1,Ada\n2,Bo\n").expect(200)
    server.expect("done")
    project.command("forget", "item", "1", "--yes").expect(0)
    server.push("item", "id,name\n1,Ada\n").expect(200)
    server.expect("done")
    assert items(project) == [(1, None), (2, "Bo")]


def test_a_list_of_deletes_needs_only_keys(project: Project, server: Server) -> None:
    server.start().push("item", "id,_change\n9,delete\n").expect(200)
    server.expect("done")
    server.push("item", "id,name\n1,bolt\n2,nut\n").expect(200)
    server.push("item", "_change,id\ndelete,1\n").expect(200)
    server.settle()
    assert items(project) == [(2, "nut")]


def test_the_feed_may_say_what_marks_a_delete(project: Project, server: Server) -> None:
    project.write("""
        feeds:
          item: {capture: push, key: id, fields: {id: integer}, deleted_when: _change = 'D'}
          part: {capture: push, key: id, fields: {id: integer, _op: text}, deleted_when: _op = 'D'}
    """)
    server.start()
    for feed, mark in [("item", "_change"), ("part", "_op")]:
        server.push(feed, f"id,{mark}\n1,I\n2,I\n1,D\n").expect(200)
        server.expect("done")
        assert project.tuples(f"SELECT id FROM staging.{feed}") == [(2,)]


@pytest.mark.parametrize("opening", ["\ufeff", "\n  "])
def test_json_is_told_by_its_first_sign(server: Server, opening: str) -> None:
    assert server.start().push("item", opening + lines({"id": 1})).json()["rows"] == 1


def test_where_keeps_rows_out_and_takes_keys_away(project: Project, server: Server) -> None:
    text = PROJECT.replace("name: text}", "name: text}, where: name <> 'test'")
    project.write(text.replace("timestamp}", "timestamp}, where: page = 'home'"))
    server.start().push("item", "id,name\n1,bolt\n2,nut\n3,test\n4,\n").expect(200)
    server.push("item", "id,name\n1,test\n").expect(200)
    for _ in range(2):
        server.push("click", CLICK.replace("home", "shop,\nhome")).expect(200)
        server.settle()
    assert items(project) == [(2, "nut")]
    assert project.value("SELECT count(*) FROM changes.item WHERE id > 2") == 0
    assert project.tuples("SELECT page, n FROM clicks") == [("home", 2)]

    project.write(text.replace("name <>", "nmae <>"))
    project.command("check").expect(2, "nmae")


def test_a_restart_finishes_what_follows_a_loaded_push(project: Project, server: Server) -> None:
    leave_in_inbox(project, server, "click", CLICK)
    project.run("click")
    assert inbox(project) == []
    server.start().expect("done")
    assert project.value("SELECT n FROM clicks") == 1
    server.stop()
    done = server.count("done")
    server.start().settle()
    assert server.count("done") == done


def test_pushes_load_when_their_feed_is_resumed(project: Project, server: Server) -> None:
    project.run()
    project.command("pause", "click").expect(0)
    server.start().push("click", CLICK).expect(200)
    server.settle()
    assert (len(inbox(project)), server.count("failed")) == (1, 0)
    project.command("resume", "click").expect(0)
    eventually(lambda: project.rows("sql", "SELECT n FROM clicks") == [{"n": 1}])


def test_a_failed_load_is_shown_and_told_once_across_restarts(
    project: Project, server: Server, webhook: Webhook
) -> None:
    text = """
        feeds: {item: {capture: push, key: id, deleted_when: gone = 'y'}}
        jobs: {all: {notify: "${WEBHOOK}"}}
    """
    project.write(text)
    server.start().push("item", lines({"id": 1})).expect(200)
    server.expect("alerted")
    server.settle()
    assert "<h1>Failed: " in server.get("/")
    server.stop()
    server.start().expect("failed")
    server.stop()
    project.write(text.replace("key: id,", "key: id, fields: {id: integer, gone: text},"))
    server.start().expect("alerted")
    assert (webhook.events(), items(project)) == (["failed", "recovered"], [(1, None)])
