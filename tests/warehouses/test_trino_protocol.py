"""The client's side of Trino's protocol, against a server that answers as it is told."""

import base64
import json
import signal
import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import pytest

from tests.harness.project import Project
from tools.certificates import new_certificate
from tools.daemon import LOOPBACK

COLUMNS = [{"name": "n", "type": "bigint"}]

# A page, an HTTP status, or None to hang up.
type Reply = dict[str, Any] | int | None


@dataclass
class Coordinator:
    """Gives `replies` to the requests of the statement `SELECT n`, and a 1 to any other."""

    replies: list[Reply] = field(default_factory=list)
    requests: list[tuple[str, str]] = field(default_factory=list)
    logins: set[str | None] = field(default_factory=set)
    is_polled: threading.Event = field(default_factory=threading.Event)
    root: str = ""

    def answer(self, method: str, path: str, body: bytes) -> Reply:
        if method == "POST" and body != b"SELECT n":
            return {"columns": COLUMNS, "data": [[1]]}
        self.requests.append((method, path))
        if method == "DELETE":
            return 204
        reply = self.replies.pop(0) if self.replies else {"nextUri": "/waiting"}
        if path == "/waiting":
            self.is_polled.set()
        if isinstance(reply, dict) and "nextUri" in reply:
            return reply | {"nextUri": self.root + reply["nextUri"]}
        return reply


@contextmanager
def serving(project: Project, certificate: Path | None = None) -> Iterator[Coordinator]:
    coordinator = Coordinator()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            coordinator.logins.add(self.headers["Authorization"])
            body = self.rfile.read(int(self.headers["Content-Length"] or 0))
            reply = coordinator.answer(self.command, self.path, body)
            if reply is None:
                return
            self.send_response(reply if isinstance(reply, int) else 200)
            if reply == 429:
                self.send_header("Retry-After", "1")
            page = json.dumps({"id": "query", **reply}) if isinstance(reply, dict) else ""
            self.send_header("Content-Length", str(len(page)))
            self.end_headers()
            self.wfile.write(page.encode())

        do_POST = do_DELETE = do_GET

        def log_message(self, *_: Any, **__: Any) -> None:
            pass

    with ThreadingHTTPServer((LOOPBACK, 0), Handler) as server:
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate, certificate.with_suffix(".key"))
            server.socket = context.wrap_socket(server.socket, server_side=True)
        place = f"{LOOPBACK}:{server.server_port}"
        coordinator.root = f"{'https' if certificate else 'http'}://{place}"
        project.environment["URL"] = f"trino://me@{place}/iceberg/star?staging=rows"
        project.write("warehouse: ${URL}\nfeeds: {item: {files: item.csv}}")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield coordinator
        finally:
            server.shutdown()


def test_pages_are_followed_and_asked_for_again(project: Project) -> None:
    with serving(project) as trino:
        trino.replies = [
            503,
            {"nextUri": "/1"},
            {"nextUri": "/2", "columns": COLUMNS, "data": [[1], [2]]},
            *(502, 504, 429, None),
            {"nextUri": "/3", "columns": COLUMNS},
            {"columns": COLUMNS, "data": [[2**63 - 1]]},
        ]
        assert project.tuples("SELECT n") == [(1,), (2,), (2**63 - 1,)]
    assert [path for _, path in trino.requests] == [*["/v1/statement"] * 2, "/1", *["/2"] * 5, "/3"]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ({"error": {"message": "a worker died", "errorType": "INTERNAL_ERROR"}}, "a worker died"),
        (500, "HTTP status 500"),
    ],
)
def test_a_failure_after_rows_fails_the_command(
    project: Project, reply: Reply, message: str
) -> None:
    with serving(project) as trino:
        trino.replies = [{"nextUri": "/1", "columns": COLUMNS, "data": [[1]]}, reply]
        project.command("sql", "SELECT n").expect(1, message)


def test_ctrl_c_cancels_the_statement(project: Project) -> None:
    with serving(project) as trino, project.start("sql", "SELECT n") as running:
        assert trino.is_polled.wait(60)
        running.send_signal(signal.SIGINT)
        running.finish().expect(130)
    assert trino.requests[-1] == ("DELETE", "/waiting")


def test_passwords_and_tokens_travel_over_tls(project: Project) -> None:
    with serving(project, new_certificate(project.folder)) as trino:
        url = project.environment["URL"]
        with_password = url.replace("me@", "me:se%40cret@")
        refused = project.command("sql", "SELECT 1", env={"URL": with_password})
        refused.expect(1, "cannot be trusted")
        assert trino.logins == set()
        for login in (with_password, url + "&token=se.cret"):
            project.rows("sql", "SELECT 1", env={"URL": login + "&ca_file=server.pem"})
        trino.replies = [401]
        denied = project.command(
            "sql", "SELECT n", env={"URL": with_password + "&ca_file=server.pem"}
        )
        denied.expect(1, "password or token")
    assert trino.logins == {"Basic " + base64.b64encode(b"me:se@cret").decode(), "Bearer se.cret"}
    assert "cret" not in f"{refused}{denied}"


def test_a_password_is_never_sent_in_the_clear(project: Project) -> None:
    with serving(project) as trino:
        url = project.environment["URL"].replace("me@", "me:secret@") + "&tls=false"
        project.command("sql", "SELECT 1", env={"URL": url}).expect(1, "cannot reach")
    assert trino.logins == set()


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("trino://me:se/cret@127.0.0.1:1/iceberg/star?staging=rows", "is not valid"),
        ("trino://me@127.0.0.1:1/iceberg?staging=rows", "CATALOG/SCHEMA"),
        ("trino://me@127.0.0.1:1/iceberg/star", "staging=FOLDER"),
        ("trino://me@127.0.0.1:1/iceberg/star?staging=rows&tokn=secret", "unknown option"),
    ],
)
def test_a_wrong_url(project: Project, url: str, message: str) -> None:
    project.write(f"warehouse: {url}\nfeeds: {{item: {{files: item.csv}}}}")
    assert "cret" not in str(project.command("status").expect(2, message))
