"""The command line."""

import argparse
import textwrap
from collections.abc import Sequence
from pathlib import Path

from bench.capture import cases as capture_cases
from bench.files import cases as file_cases
from bench.peers.contestants import CONTESTANTS
from bench.shop import FULL_SIZE
from bench.suite import Suite

BUILD = Path(__file__).parent.parent / "build"

PROFILING = """\
to profile without building the source each time:
  ./dev bench --serve                  prints a URL, and keeps that database until Ctrl-C
  ./dev bench --source URL CASE        leaves the case's project in build/bench/
  SHOP_URL=URL build/tidemark -C build/bench/PROJECT run"""


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def _listing(suite: Suite) -> str:
    if any(suite.cases.values()):
        cases = "\n".join(
            f"  {'*' if name in suite.usual else ' '} {name:<20}{summary}"
            for name, summary in suite.cases.items()
        )
    else:
        names = textwrap.fill(", ".join(suite.cases), 90, break_on_hyphens=False)
        cases = textwrap.indent(names, " " * 4)
    return f"{suite.name}: {suite.summary}\n{cases}"


def parse(suites: Sequence[Suite]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description="Times tidemark beside baselines and other tools, and checks each result.\n"
        "A wrong result ends it with status 1; a missed goal is only reported.",
        epilog="\n\n".join([*map(_listing, suites), PROFILING]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "cases",
        nargs="*",
        metavar="CASE",
        choices=[name for suite in suites for name in (suite.name, *suite.cases)],
        help="a case or a group from below (default: those with a *)",
    )
    for table, rows in vars(FULL_SIZE).items():
        parser.add_argument(
            f"--{table}", type=positive, default=rows, metavar="N", help=f"default: {rows:,}"
        )
    parser.add_argument(
        "--file-rows",
        type=positive,
        default=file_cases.FULL_SIZE,
        metavar="N",
        help=f"default: {file_cases.FULL_SIZE:,}; XML and xlsx get a tenth",
    )
    parser.add_argument(
        "--capture-rows",
        type=positive,
        default=capture_cases.FULL_SIZE,
        metavar="N",
        help=f"default: {capture_cases.FULL_SIZE:,}; a backlog changes half of them",
    )
    parser.add_argument(
        "--memory", default="1GB", metavar="SIZE", help="for the growth cases (default: 1GB)"
    )
    parser.add_argument(
        "--days", type=positive, default=365, metavar="N", help="for grow-days (default: 365)"
    )
    parser.add_argument(
        "--against",
        action="append",
        choices=[name for name in CONTESTANTS if name != "tidemark"],
        metavar="PEER",
        help="only this of: %(choices)s; may be repeated",
    )
    parser.add_argument(
        "--repeat", type=positive, default=3, metavar="N", help="runs of each case (default: 3)"
    )
    parser.add_argument(
        "--folder",
        type=Path,
        default=BUILD / "bench",
        help="where to leave the projects and warehouses (default: build/bench)",
    )
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--serve", action="store_true", help="only build the source, and keep it")
    source.add_argument(
        "--source", metavar="URL", help="use, and change, a source that is already built"
    )
    return parser.parse_args()
