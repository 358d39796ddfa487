"""The conda packages that the program was built with: their files, pins and licences."""

import json
import shutil
from collections.abc import Iterable
from pathlib import Path


class Package:
    def __init__(self, prefix: Path, record: Path) -> None:
        facts = json.loads(record.read_text())
        self.name: str = facts["name"]
        self.version: str = facts["version"]
        self.licence: str = facts.get("license", "")
        self.files = [prefix / name for name in facts["files"]]
        self._unpacked = Path(facts["extracted_package_dir"])

    def requirements(self) -> list[str]:
        """The versions with which a program that was linked against this one runs."""
        exports = self._info() / "run_exports.json"
        pins: list[str] = json.loads(exports.read_text()).get("weak") if exports.exists() else []
        return pins or [f"{self.name} >={self.version}"]

    def home(self) -> str:
        return str(json.loads((self._info() / "about.json").read_text()).get("home", ""))

    def licence_text(self, name: str) -> Path:
        return self._info() / "licenses" / name

    def copy_licences(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        if (texts := self._info() / "licenses").is_dir():
            shutil.copytree(texts, folder, dirs_exist_ok=True)
        for file in self.files:
            if "/share/licenses/" in file.as_posix():
                shutil.copy(file, folder)

    def _info(self) -> Path:
        if not self._unpacked.is_dir():
            raise SystemExit(
                f"The licence of {self.name} has left conda's package cache.\n"
                "Remove the toolchain's folder, and ./dev will install it anew."
            )
        return self._unpacked / "info"


class Toolchain:
    def __init__(self, prefix: Path) -> None:
        self.prefix = prefix.resolve()
        records = sorted(self.prefix.glob("conda-meta/*.json"))
        self._packages = [Package(self.prefix, record) for record in records]

    def named(self, *names: str) -> list[Package]:
        by_name = {package.name: package for package in self._packages}
        return [by_name[name] for name in names]

    def owners(self, files: Iterable[Path]) -> list[Package]:
        wanted = {file.resolve() for file in files}
        return [package for package in self._packages if not wanted.isdisjoint(package.files)]
