"""Makes a relocatable archive and a conda package of the built program."""

import argparse
import os
import sys
from pathlib import Path

from tools.release.archive import make_archive
from tools.release.conda import make_conda_package
from tools.release.program import REPOSITORY, Program
from tools.release.toolchain import Toolchain


def main() -> None:
    build = REPOSITORY / os.environ.get("TIDEMARK_BUILD", "build")
    parser = argparse.ArgumentParser(prog="./dev package", description=__doc__)
    parser.add_argument(
        "--folder",
        type=Path,
        default=build / "packages",
        help="where to leave them (default: build/packages)",
    )
    folder = parser.parse_args().folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    program = Program(build / "tidemark", Toolchain(Path(sys.prefix)))
    for make in (make_archive, make_conda_package):
        package = make(program, folder)
        print(f"{package}  {package.stat().st_size / 1e6:.1f} MB", flush=True)


if __name__ == "__main__":
    main()
