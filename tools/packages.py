"""Programs that cannot live in the toolchain. `python -m tools.packages` installs Debian's."""

import fcntl
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

_REPOSITORY = Path(__file__).resolve().parents[1]
_CACHE = _REPOSITORY / ".cache"

# The core package has MariaDB's server without the system service.
_DEBIAN_PACKAGES = [
    "mariadb-server-core",
    "mariadb-client",
    "odbc-mariadb",
    "odbc-postgresql",
    "libsqliteodbc",
]


def cached(name: str, make: Callable[[Path], object]) -> Path:
    """The folder `.cache/NAME`. `make` creates it once, however many processes ask."""
    folder, done = _CACHE / name, _CACHE / f"{name}.done"
    _CACHE.mkdir(exist_ok=True)
    with (_CACHE / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (done.exists() and folder.exists()):
            shutil.rmtree(folder, ignore_errors=True)
            make(folder)
            done.touch()
    return folder


def conda_environment(name: str, *packages: str) -> Path:
    """An environment of its own with these packages from conda-forge, installed on first use."""

    def install(folder: Path) -> None:
        options = ["--yes", "--quiet", "--override-channels", "--channel=conda-forge"]
        command = [package_manager(), "create", *options, f"--prefix={folder}", *packages]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

    return cached(name, install)


def debian_file(pattern: str) -> Path:
    """The installed file whose path below /usr matches `pattern`."""
    for path in Path("/usr").glob(pattern):
        return path
    raise FileNotFoundError(f"/usr/{pattern} is missing; `./dev test --all` installs it")


def install_debian_packages() -> None:
    missing = [package for package in _DEBIAN_PACKAGES if not _is_installed(package)]
    if not missing:
        return
    print(f"Installing with apt-get: {' '.join(missing)}", file=sys.stderr)
    as_root = [] if os.geteuid() == 0 else ["sudo"]
    apt = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    for arguments in (["update"], ["install", "--no-install-recommends", *missing]):
        subprocess.run([*apt, *arguments], check=True, stdout=subprocess.DEVNULL)


def _is_installed(package: str) -> bool:
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status}", package]
    return subprocess.run(query, capture_output=True, check=False).stdout == b"installed"


def package_manager() -> str:
    for name in ("micromamba", "mamba", "conda"):
        if path := shutil.which(name):
            return path
    fetch = _REPOSITORY / "tools" / "fetch-micromamba"
    return subprocess.check_output([fetch, _CACHE], text=True).strip()


if __name__ == "__main__":
    install_debian_packages()
