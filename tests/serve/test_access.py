"""Who may read and change, and that rows stay text."""

import csv
import io
import stat

import pytest

from tests.harness.project import Project
from tests.serve.server import BEARER, TOKEN, Server

CHANGES = ["/run", "/pause?name=item", "/resume?name=item", "/feeds/item"]
PAGES = ["/", "/step?name=item", "/rejects.csv?name=item", "/metrics", "/healthz"]
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(autouse=True)
def items(project: Project) -> None:
    project.write("""
        feeds:
          item: {files: "*.csv", key: id, fields: {qty: integer}, reject_limit: 9, settle: 0s}
    """)
    rows = f"id,qty,name\n{MARKUP},1,{MARKUP}\n=1+1,many,x\n@2,{MARKUP},;=2+2\n"
    (project.folder / "=<b>.csv").write_text(rows)
    project.run()


def test_every_change_needs_the_token(server: Server) -> None:
    server.start()
    for path in CHANGES:
        server.request("POST", path).expect(401)
        for wrong in ["", TOKEN[:-1], TOKEN + TOKEN]:
            server.request("POST", path, headers={"Authorization": f"Bearer {wrong}"}).expect(401)
        server.request("GET", path, headers=BEARER).expect(404)
        server.request("PUT", path, "x", BEARER).expect(405)
    assert server.count("requested") == 0


@pytest.mark.parametrize("elsewhere", [{"X-Forwarded-For": "192.0.2.1"}, {"Host": "etl.example"}])
def test_reading_from_elsewhere_needs_it(server: Server, elsewhere: dict[str, str]) -> None:
    server.start("--host", "etl.example")
    for path in PAGES:
        server.request("GET", path).expect(200)
        refused = server.request("GET", path, headers=elsewhere | {"Accept": "text/html"})
        assert "item" not in refused.expect(401, "Sign in").text
        server.request("GET", path, headers=elsewhere | BEARER).expect(200)


def test_a_foreign_host_is_refused_even_with_it(server: Server) -> None:
    server.start()
    for host in ["other.example", "127.0.0.1.other.example", "localhost.other.example:80"]:
        server.request("GET", "/", headers={"Host": host} | BEARER).expect(403, "--host")
    server.request("GET", "/", headers={"Host": f"localhost:{server.port}"}).expect(200)


def test_a_cookie_serves_only_the_servers_own_pages(server: Server) -> None:
    own = {"Origin": server.start().url}
    assert (
        "Set-Cookie" not in server.request("POST", "/sign-in", "token=no", own).expect(401).headers
    )
    issued = server.request("POST", "/sign-in", f"token={TOKEN}", own).headers["Set-Cookie"]
    assert "HttpOnly; SameSite=Strict" in issued and TOKEN not in issued
    cookie = {"Cookie": issued.partition(";")[0]}
    server.request("POST", "/run", headers=cookie).expect(401)
    for origin in ["https://other.example", "http://127.0.0.1:1", "null"]:
        server.request("POST", "/run", headers=cookie | {"Origin": origin}).expect(403)
    server.request("POST", "/run", headers=BEARER | {"Sec-Fetch-Site": "cross-site"}).expect(403)
    assert server.count("requested") == 0
    server.request("POST", "/run", headers=cookie | own).expect(202)


def test_a_token_is_made_and_kept_private(project: Project, server: Server) -> None:
    del server.environment["TIDEMARK_TOKEN"]
    server.start().stop()
    file = project.folder / ".tidemark" / "token"
    token = file.read_text().strip()
    assert len(token) == 48 and stat.S_IMODE(file.stat().st_mode) == 0o600
    server.start().request("POST", "/run", headers={"Authorization": f"Bearer {token}"}).expect(202)
    assert token not in str(server.log)
    server.stop()
    project.command("serve", env={"TIDEMARK_TOKEN": " "}).expect(2, "there is no token")


def test_rows_and_names_are_escaped(server: Server) -> None:
    server.start().settle()
    member = "%3Cimg+src%3Dx+onerror%3Dalert(1)%3E"
    page = server.get(f"/step?name=item&key0={member}")
    assert "Run 1" in page and page.count("&lt;img src=x") >= 5
    assert MARKUP not in page and "<b>" not in page
    unknown = server.request("GET", f"/step?name={member}", headers={"Accept": "text/html"})
    assert MARKUP not in unknown.expect(404, "&lt;img").text
    assert "default-src 'none'" in unknown.headers["Content-Security-Policy"]


def test_the_rejects_file_starts_no_formula(server: Server) -> None:
    text = server.start().get("/rejects.csv?name=item")
    rows = list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))
    assert [(row["row"], row["file"], row["line"]) for row in rows] == [
        ("'=1+1,many,x", "'=<b>.csv", "3"),
        (f"'@2,{MARKUP},;=2+2", "'=<b>.csv", "4"),
    ]
