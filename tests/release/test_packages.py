"""Each package works where it is installed, with the checkout and its toolchain out of sight."""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import pytest

from tests.harness import project as harness
from tests.harness.cells import on_kinds
from tests.harness.drop import Drop
from tests.harness.project import REPOSITORY, Project
from tests.harness.remotes import FtpRemote
from tests.harness.sources import Source
from tools.ftp_server import ftp_server
from tools.packages import conda_environment, package_manager

pytestmark = pytest.mark.slow

BUILD_PLACES = (Path(sys.prefix).resolve(), REPOSITORY)


@pytest.fixture(scope="module")
def packages(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("packages")
    command = [sys.executable, "-m", "tools.release", f"--folder={folder}"]
    subprocess.run(command, cwd=REPOSITORY, check=True)
    return folder


@pytest.fixture(scope="module")
def unpacked(packages: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("a folder with spaces")
    (archive,) = packages.glob("*.tar.gz")
    subprocess.run(["tar", "-xf", archive, "--strip-components=1", "-C", folder], check=True)
    return folder


@pytest.fixture(scope="module")
def environment(packages: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    prefix = tmp_path_factory.mktemp("conda") / "environment"
    channels = ["--override-channels", f"--channel={packages}/channel", "--channel=conda-forge"]
    create = [package_manager(), "create", "--yes", "--quiet", f"--prefix={prefix}"]
    subprocess.run([*create, *channels, "tidemark"], check=True)
    return prefix


def confine(program: Path, folder: Path, *mounts: str) -> Path:
    """A `tidemark` in `folder` that runs `program` with empty folders over the build's."""
    hidden = [f for place in BUILD_PLACES for f in ("--tmpfs", str(place))]
    bwrap = conda_environment("bubblewrap", "bubblewrap") / "bin/bwrap"
    command = [str(bwrap), "--dev-bind", "/", "/", *hidden, *mounts, str(program)]
    folder.mkdir(exist_ok=True)
    script = folder / "tidemark"
    script.write_text(f'#!/bin/sh\nPATH=/usr/bin:/bin exec {shlex.join(command)} "$@"\n')
    script.chmod(0o755)
    return script


@pytest.fixture(params=["unpacked", "environment"])
def installed(
    request: pytest.FixtureRequest, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> Path:
    """The script that runs the installed program, as the test's projects now do."""
    prefix = request.getfixturevalue(request.param)
    script = confine(prefix / "bin/tidemark", tmp_path / "bin")
    monkeypatch.setattr(harness, "PROGRAM", script)
    monkeypatch.chdir(tmp_path)
    return script


def test_the_built_program_does_not_start_in_that_confinement(tmp_path: Path) -> None:
    copy = tmp_path / "built"
    copy.write_bytes(harness.PROGRAM.read_bytes())
    copy.chmod(0o755)
    result = subprocess.run([confine(copy, tmp_path), "--version"], capture_output=True, text=True)
    assert "error while loading shared libraries" in result.stderr


def test_the_demo(installed: Path, project: Project) -> None:
    subprocess.run(
        [sys.executable, "-m", "demo", "--folder", project.folder],
        cwd=REPOSITORY,
        env={**os.environ, "TIDEMARK_BUILD": str(installed.parent)},
        check=True,
    )
    totals = project.tuples("SELECT city, amount FROM sales_by_city ORDER BY city")
    assert totals == [("Bath", 45.5), ("Leeds", 260), ("Wells", 300), ("York", 200)]


@pytest.mark.usefixtures("installed")
def test_zones_encodings_and_formats(project: Project) -> None:
    drop = Drop(project)
    drop.put("a.csv", "name,at\n茶,2025-07-01 08:00\n".encode("gbk"))
    drop.configure(
        timezone="Asia/Shanghai",
        exports={name: {"from": "item", "to": f"out/a.{name}"} for name in ("parquet", "jsonl")},
    )
    drop.declare("a.csv", encoding="GBK", fields={"name": "text", "at": "timestamptz"})
    drop.run()
    assert project.tuples('SELECT name, epoch("at") FROM staging.item') == [("茶", 1751328000)]
    assert drop.select(f"SELECT name FROM '{project.folder}/out/a.parquet'") == [("茶",)]


# MySQL's way of logging in is a plugin of the client library.
@on_kinds("postgres", "mysql", "odbc_sqlite")
@pytest.mark.usefixtures("installed")
def test_a_database(project: Project, source: Source) -> None:
    source.execute("CREATE TABLE item (id integer PRIMARY KEY)")
    source.execute("INSERT INTO item VALUES (7)")
    project.write("sources:\n  shop: ${SOURCE_URL}\nfeeds:\n  item: {from: shop.item}")
    project.run()
    assert project.tuples("SELECT id FROM staging.item") == [(7,)]


@pytest.fixture
def ftps() -> Iterator[FtpRemote]:
    with ftp_server(tls=True) as server:
        yield FtpRemote(server)


def test_the_archive_trusts_the_authorities_of_the_system(
    unpacked: Path, ftps: FtpRemote, project: Project, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.chdir(project.folder)
    ftps.put("a.csv", b"id\n7\n")
    drop = Drop(project)
    project.environment |= ftps.environment
    drop.configure(sources={"drop": ftps.source["url"]})
    drop.declare(source="drop")
    program, scripts = unpacked / "bin/tidemark", project.folder / "bin"
    monkeypatch.setattr(harness, "PROGRAM", confine(program, scripts))
    drop.fail("certificate")
    bundle = "/etc/ssl/certs/ca-certificates.crt"
    confine(program, scripts, "--tmpfs", "/etc/ssl", "--bind", str(ftps.server.certificate), bundle)
    assert drop.run() == (1, 0, 0)


def test_the_archive_names_no_folder_of_the_build(unpacked: Path) -> None:
    for file in unpacked.rglob("*"):
        if file.is_file():
            assert bytes(BUILD_PLACES[0]) not in file.read_bytes(), file


def test_the_archive_has_the_licences(unpacked: Path) -> None:
    folder = unpacked / "share/doc/tidemark/licences"
    rows = re.findall(r"^\| (\S+) \| \d\S* \| (.+?) \|", (folder / "README.md").read_text(), re.M)
    assert {"libarrow", "libduckdb", "libiconv", "openssl", "cli11"} <= dict(rows).keys()
    # SQLite is in the public domain.
    assert [name for name, _ in rows if not any((folder / name).iterdir())] == ["libsqlite"]
