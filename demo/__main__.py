"""Loads a small shop, lets a few days pass, and shows its history."""

import argparse
import os
import sys
from pathlib import Path

from demo.screen import Screen
from demo.shop import Shop
from demo.story import tell

BUILD = Path(__file__).parent.parent / "build"


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev demo", description=__doc__)
    parser.add_argument(
        "--folder",
        type=Path,
        default=BUILD / "demo",
        help="where to leave the shop and its warehouse (default: build/demo)",
    )
    folder = parser.parse_args().folder.resolve()
    binary = Path(os.environ.get("TIDEMARK_BUILD", BUILD)).resolve() / "tidemark"
    if not binary.is_file():
        sys.exit(f"{binary} is missing. `./dev build` makes it.")
    tell(Screen(binary, folder), Shop(folder))


if __name__ == "__main__":
    main()
