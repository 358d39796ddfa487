"""A throw-away OpenSSH server that offers SFTP, and nothing else, to one new key."""

import getpass
import os
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tools.daemon import LOOPBACK, daemon, scratch_folder
from tools.postgres_server import free_port, program

_SETTINGS = """\
ListenAddress {address}
HostKey {folder}/host_key
AuthorizedKeysFile {folder}/user_key.pub
AuthenticationMethods publickey
StrictModes no
PidFile none
PerSourcePenalties no
DisableForwarding yes
Subsystem sftp internal-sftp
ForceCommand internal-sftp -d {folder}/files
"""


@dataclass(frozen=True)
class SftpServer:
    """`root` is the login folder. `host_key` is written as a known_hosts file holds it."""

    port: int
    user: str
    private_key: Path
    host_key: str
    root: Path


def new_key(path: Path) -> str:
    """Writes a key pair, and returns its public half."""
    subprocess.run(
        [program("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", path], check=True
    )
    return path.with_suffix(".pub").read_text().strip()


@contextmanager
def sftp_server() -> Iterator[SftpServer]:
    # As root, sshd wants a system account and a folder of its own. As anyone else it wants neither.
    is_root = os.geteuid() == 0
    disguise = ["unshare", "--user", "--map-user=nobody"] if is_root else []
    user = "nobody" if is_root else getpass.getuser()
    with scratch_folder("sftp") as folder:
        port = free_port()
        host_key = new_key(folder / "host_key")
        new_key(folder / "user_key")
        (folder / "files").mkdir()
        settings = folder / "sshd_config"
        settings.write_text(_SETTINGS.format(address=f"{LOOPBACK}:{port}", folder=folder))
        with daemon(
            [*disguise, program("sshd"), "-D", "-e", "-f", settings],
            folder,
            lambda: socket.create_connection((LOOPBACK, port)).close(),
        ):
            yield SftpServer(port, user, folder / "user_key", host_key, folder / "files")
