"""Feeds and exports on real FTP, FTPS, SFTP and S3 servers."""

import json

from tests.files.samples import FIELDS, ROWS, STOCK, sample, stock, unquoted
from tests.harness.drop import Drop
from tests.harness.remotes import FtpRemote, Remote

COUNT = 100_000
LARGE = stock(*(f"{n},{n}" for n in range(COUNT))).encode()


def test_new_replaced_and_vanished_files(drop: Drop, remote: Remote) -> None:
    remote.put("a 1#%.csv", stock("1,5", "2,6").encode())
    remote.put("other.txt", b"not a table")
    drop.declare(source="server", fields=STOCK, key="id")
    assert drop.run() == (2, 0, 0)
    remote.put("a 1#%.csv", stock("1,50").encode())
    remote.put("产品.csv", stock("3,7").encode())
    assert drop.run() == (1, 1, 1)
    remote.delete("产品.csv")
    assert drop.run() == (0, 0, 0)
    assert drop.rows() == [(1, 50), (3, 7)]


def test_two_feeds_at_once(drop: Drop, remote: Remote) -> None:
    remote.put("a.csv", stock("1,5").encode())
    feed = {"source": "server", "files": "a.csv", "fields": STOCK, "settle": "0s"}
    project = {"sources": {"server": remote.source}, "feeds": {"one": feed, "two": feed}}
    drop.project.write(json.dumps(project))
    assert drop.project.run() == {"one": (1, 0, 0), "two": (1, 0, 0)}


def test_binary_files_in_folders(drop: Drop, remote: Remote) -> None:
    remote.put("may/parts.parquet", sample("parquet"))
    remote.put("june/parts.xlsx", sample("xlsx"))
    drop.declare("*/parts.*", source="server", fields=FIELDS)
    drop.run()
    assert drop.rows() == [row for row in ROWS for _ in range(2)]


def test_an_unchanged_file_is_downloaded_once_unless_the_run_is_full(
    drop: Drop, remote: Remote
) -> None:
    remote.put("a.csv", LARGE)
    drop.declare(source="server", fields=STOCK)

    def downloads(*args: str) -> int:
        before = remote.bytes_sent()
        drop.run(*args)
        return round((remote.bytes_sent() - before) / len(LARGE))

    assert [downloads(), downloads(), downloads("--full")] == [1, 0, 1]


def test_a_download_that_is_cut_halfway_never_loads_half(drop: Drop, remote: Remote) -> None:
    remote.put("a.csv", LARGE)
    drop.declare(source="server", fields=STOCK, reject_limit="unlimited")
    with remote.breaking_after(len(LARGE) // 2):
        result = drop.project.command("run")
    # A client may try again by itself.
    assert (result.status, len(drop.rows())) in [(1, 0), (0, COUNT)], str(result)
    drop.run()
    assert (len(drop.rows()), drop.rejects()) == (COUNT, [])


def test_an_export_reaches_a_second_project(drop: Drop, second: Drop, remote: Remote) -> None:
    export = {"from": "item", "source": "server", "to": "stock.parquet", "parts": 3}
    drop.configure(exports={"out": export})
    drop.load("a.csv", stock("1,5", "2,6"), fields=STOCK, key="id")
    export["parts"] = 2
    rows = drop.load("a.csv", stock("1,5", "2,7", "3,8"), fields=STOCK, key="id")
    assert remote.names() == ["stock-1.parquet", "stock-2.parquet"]

    second.project.environment |= remote.environment
    second.configure(sources={"server": remote.source})
    second.declare("stock*.parquet", source="server", key="id")
    second.run()
    assert second.rows() == rows


def test_an_export_to_a_url_makes_its_folder(drop: Drop, ftp: FtpRemote) -> None:
    drop.configure(exports={"out": {"from": "item", "to": f"{ftp.source['url']}/new/stock.csv"}})
    drop.load("a.csv", stock("1,5"))
    assert unquoted(ftp.get("new/stock.csv")) == stock("1,5")


def test_an_upload_that_is_cut_halfway_leaves_the_old_export(drop: Drop, ftp: FtpRemote) -> None:
    drop.configure(exports={"out": {"from": "item", "source": "server", "to": "stock.csv"}})
    drop.load("a.csv", stock("1,5"))
    drop.put("a.csv", LARGE)
    with ftp.breaking_after(len(LARGE) // 2):
        drop.fail("stock.csv")
    assert unquoted(ftp.get("stock.csv")) == stock("1,5")
    drop.run()
    assert set(unquoted(ftp.get("stock.csv")).splitlines()) == set(LARGE.decode().splitlines())
    assert ftp.names() == ["stock.csv"]
