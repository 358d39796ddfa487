"""The built program, and the part of its installation that both kinds of package have."""

import re
import shutil
import subprocess
from pathlib import Path

from tools.packages import conda_environment
from tools.release.toolchain import Package, Toolchain

REPOSITORY = Path(__file__).resolve().parents[2]

# Libraries of headers alone, which the dynamic linker cannot tell of.
_COMPILED_IN = ("cli11", "cpp-httplib", "inja", "nlohmann_json")
_MANUAL = ("README.md", "CHANGELOG.md", "ARCHITECTURE.md", "CONTRIBUTING.md", "LICENSE")


def packaging_tool(name: str) -> Path:
    return conda_environment("packaging", "patchelf", "rattler-build") / "bin" / name


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


class Program:
    def __init__(self, path: Path, toolchain: Toolchain) -> None:
        self.path = path
        self.toolchain = toolchain
        self.version = output_of(path, "--version").split()[-1]

    def libraries(self, *plugins: Path) -> set[Path]:
        """All of the toolchain's that it and the plugins load, by the names that they ask for."""
        found = map(Path, re.findall(r"=> (/.*) \(0x", output_of("ldd", self.path, *plugins)))
        paths = {path.parent.resolve() / path.name for path in found}
        return {path for path in paths if path.is_relative_to(self.toolchain.prefix)}

    def direct_libraries(self) -> set[Path]:
        names = output_of(packaging_tool("patchelf"), "--print-needed", self.path).split()
        return {path for path in self.libraries() if path.name in names}

    def oldest_glibc(self) -> str:
        symbols = output_of("readelf", "--version-info", self.path)
        return f"2.{max(map(int, re.findall(r'GLIBC_2\.(\d+)', symbols)))}"

    def install(self, prefix: Path, bundled: list[Package]) -> None:
        """The program, its manual, and the licences of what is in it or `bundled` beside it."""
        installed = prefix / "bin/tidemark"
        installed.parent.mkdir(parents=True)
        output_of("strip", "-o", installed, self.path)
        # A RUNPATH would not count for the libraries that drivers and plugins ask for.
        rpath = ["--force-rpath", "--set-rpath", "$ORIGIN/../lib:$ORIGIN/../lib/mariadb"]
        output_of(packaging_tool("patchelf"), *rpath, installed)

        manual = prefix / "share/doc/tidemark"
        shutil.copytree(REPOSITORY / "docs", manual / "docs")
        results = shutil.ignore_patterns("*.db", "*.duckdb*", ".tidemark", "out", ".gitignore")
        shutil.copytree(REPOSITORY / "examples", manual / "examples", ignore=results)
        for name in _MANUAL:
            shutil.copy(REPOSITORY / name, manual)
        _write_licences(manual / "licences", self.toolchain.named(*_COMPILED_IN) + bundled)
        # GCC's libraries come with their exception to this licence, but not with its text.
        (binutils,) = self.toolchain.named("binutils")
        for package in bundled:
            if package.licence.startswith("GPL-3.0"):
                shutil.copy(binutils.licence_text("COPYING3"), manual / "licences" / package.name)


def _write_licences(folder: Path, packages: list[Package]) -> None:
    lines = [
        "# Other people's work in this package",
        "",
        "Each folder here holds the licence texts that come with one of these. They are",
        "conda-forge's builds, whose recipes name the sources. Shared libraries are stripped,",
        "have their build paths blanked, and may be replaced by your own.",
        "",
        "| package | version | licence | home |",
        "|---|---|---|---|",
    ]
    for package in sorted(packages, key=lambda each: each.name):
        package.copy_licences(folder / package.name)
        lines.append(
            f"| {package.name} | {package.version} | {package.licence} | {package.home()} |"
        )
    (folder / "README.md").write_text("\n".join(lines) + "\n")
