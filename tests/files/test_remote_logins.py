"""Servers must prove who they are, and secrets stay out of sight."""

import shutil
import socket
from pathlib import Path

from tests.files.samples import STOCK, stock
from tests.harness.drop import Drop
from tests.harness.remotes import FtpRemote, Remote, S3Remote, SftpRemote
from tools.sftp_server import new_key

WRONG = "not-the-s3cret"


def offer_a_file(drop: Drop, remote: Remote) -> None:
    remote.put("a.csv", stock("1,5").encode())
    drop.declare(source="server", fields=STOCK)


def assert_hidden(secret: str, drop: Drop, status: int) -> None:
    """Neither a run, which must end with `status`, nor what it leaves behind shows the secret."""
    results = [drop.project.command("run").expect(status)]
    results += [drop.project.command(command) for command in ("check", "status", "rejects")]
    assert all(secret not in str(result) for result in results)
    files = [path for path in drop.project.folder.rglob("*") if path.is_file()]
    assert [path for path in files if secret.encode() in path.read_bytes()] == []


def test_an_ftp_password_is_not_kept_with_files_rejects_or_exports(
    drop: Drop, ftp: FtpRemote
) -> None:
    ftp.put("a.csv", stock("1,5", "2,x").encode())
    drop.declare(source="server", fields=STOCK, reject_limit=1)
    drop.configure(exports={"out": {"from": "item", "to": f"{ftp.source['url']}/out.jsonl"}})
    assert_hidden(ftp.server.password, drop, 0)


def test_a_wrong_ftp_password_is_not_shown(drop: Drop, ftp: FtpRemote) -> None:
    drop.project.environment["FTP_PASSWORD"] = WRONG
    offer_a_file(drop, ftp)
    assert_hidden(WRONG, drop, 1)


def test_a_wrong_s3_key_is_not_shown(drop: Drop, s3: S3Remote) -> None:
    drop.project.environment["AWS_SECRET_ACCESS_KEY"] = WRONG
    offer_a_file(drop, s3)
    assert_hidden(WRONG, drop, 1)


def test_a_server_that_is_down_is_named_without_its_password(drop: Drop) -> None:
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        drop.configure(sources={"server": f"ftp://loader:{WRONG}@{address}/"})
        drop.declare(source="server", fields=STOCK)
        assert WRONG not in str(drop.fail("127.0.0.1"))


def test_the_s3_endpoint_may_come_from_the_environment(drop: Drop, s3: S3Remote) -> None:
    s3.source["url"] = s3.bucket_url
    offer_a_file(drop, s3)
    assert drop.run() == (1, 0, 0)


def test_an_untrusted_certificate_is_refused(drop: Drop, ftps: FtpRemote) -> None:
    del ftps.source["ca_file"]
    offer_a_file(drop, ftps)
    drop.fail("certificate", "ca_file")
    drop.project.environment["SSL_CERT_FILE"] = str(ftps.server.certificate)
    assert drop.run() == (1, 0, 0)


def test_ftps_does_not_fall_back_to_plain_text(drop: Drop, ftp: FtpRemote) -> None:
    ftp.source["url"] = ftp.source["url"].replace("ftp:", "ftps:")
    offer_a_file(drop, ftp)
    drop.fail()
    assert drop.rows() == []


def test_a_changed_host_key_is_refused(drop: Drop, sftp: SftpRemote, tmp_path: Path) -> None:
    sftp.trust(new_key(tmp_path / "other_key"))
    offer_a_file(drop, sftp)
    drop.fail("host key", "known_hosts")
    assert drop.rows() == []


def test_an_unknown_host_is_refused_and_not_remembered(drop: Drop, sftp: SftpRemote) -> None:
    sftp.known_hosts.write_text("")
    offer_a_file(drop, sftp)
    drop.fail("host key", "known_hosts")
    assert sftp.known_hosts.read_text() == ""


def test_a_missing_list_of_hosts_trusts_none(drop: Drop, sftp: SftpRemote) -> None:
    sftp.known_hosts.unlink()
    del sftp.source["known_hosts"]
    offer_a_file(drop, sftp)
    drop.fail("known_hosts")


def test_a_wrong_private_key_is_refused(drop: Drop, sftp: SftpRemote, tmp_path: Path) -> None:
    new_key(tmp_path / "other_key")
    sftp.source["private_key"] = str(tmp_path / "other_key")
    offer_a_file(drop, sftp)
    drop.fail("server", "password or key")


def test_sftp_defaults_to_the_users_own_files(drop: Drop, sftp: SftpRemote) -> None:
    shutil.copy(sftp.server.private_key, sftp.known_hosts.with_name("id_ed25519"))
    drop.configure(sources={"server": f"{sftp.address}/~/{sftp.folder.name}"})
    offer_a_file(drop, sftp)
    assert drop.run() == (1, 0, 0)
