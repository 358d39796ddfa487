"""Fixtures: each file server once per worker, and a fresh folder on it per test."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from tests.harness.drop import Drop
from tests.harness.project import Project
from tests.harness.remotes import REMOTE_KINDS, FtpRemote, Remote, S3Remote, SftpRemote
from tools import ftp_server, s3_server, sftp_server
from tools.proxy import Proxy


@pytest.fixture
def drop(project: Project) -> Drop:
    return Drop(project)


@pytest.fixture
def second(tmp_path: Path) -> Drop:
    """Another project, in a folder beside the first one's."""
    return Drop(Project(tmp_path / "second"))


@pytest.fixture(scope="session")
def ftp_daemon() -> Iterator[ftp_server.FtpServer]:
    with ftp_server.ftp_server() as server:
        yield server


@pytest.fixture(scope="session")
def ftps_daemon() -> Iterator[ftp_server.FtpServer]:
    with ftp_server.ftp_server(tls=True) as server:
        yield server


@pytest.fixture(scope="session")
def sftp_daemon() -> Iterator[sftp_server.SftpServer]:
    with sftp_server.sftp_server() as server:
        yield server


@pytest.fixture(scope="session")
def s3_daemon() -> Iterator[s3_server.S3Server]:
    with s3_server.s3_server() as server:
        yield server


def _as_source[R: Remote](remote: R, drop: Drop) -> R:
    """Makes it the project's source `server`."""
    drop.project.environment |= remote.environment
    drop.configure(sources={"server": remote.source})
    return remote


@pytest.fixture
def ftp(ftp_daemon: ftp_server.FtpServer, drop: Drop) -> FtpRemote:
    return _as_source(FtpRemote(ftp_daemon), drop)


@pytest.fixture
def ftps(ftps_daemon: ftp_server.FtpServer, drop: Drop) -> FtpRemote:
    return _as_source(FtpRemote(ftps_daemon), drop)


@pytest.fixture
def sftp(sftp_daemon: sftp_server.SftpServer, drop: Drop, tmp_path: Path) -> Iterator[SftpRemote]:
    with Proxy(sftp_daemon.port) as proxy:
        yield _as_source(SftpRemote(sftp_daemon, proxy, tmp_path / "home"), drop)


@pytest.fixture
def s3(s3_daemon: s3_server.S3Server, drop: Drop) -> Iterator[S3Remote]:
    with Proxy(s3_daemon.port) as proxy:
        yield _as_source(S3Remote(s3_daemon, proxy), drop)


@pytest.fixture(params=REMOTE_KINDS)
def remote(request: pytest.FixtureRequest) -> Remote:
    """Each kind of server in turn."""
    remote: Remote = request.getfixturevalue(request.param)
    return remote
