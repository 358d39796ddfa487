"""The command line."""

import argparse
import textwrap
from pathlib import Path

from bench.capture import cases as capture_cases
from bench.cases import CASES
from bench.files import cases as file_cases
from bench.shop import FULL_SIZE
from bench.warehouses import report as warehouses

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


def parse() -> argparse.Namespace:
    cases = "\n".join(
        f"  {case.name:<16}{case.summary}{' (only when named)' if case.on_request else ''}"
        for case in CASES
    )
    cases += "".join(f"\n  {name:<16}{summary}" for name, summary in warehouses.CASES.items())
    cases += "".join(f"\n  {case.name:<16}{case.summary}" for case in file_cases.CASES)
    cases += f"\n  {file_cases.ALL:<16}all of the cases from {file_cases.CASES[0].name} on"
    cases += f"\n  {capture_cases.ALL:<16}each capture method on each source, or any of these:\n"
    cases += textwrap.fill(
        ", ".join(case.name for case in capture_cases.CASES),
        initial_indent=" " * 18,
        subsequent_indent=" " * 18,
        break_on_hyphens=False,
    )
    names = [*(case.name for case in CASES), *file_cases.NAMES, *capture_cases.NAMES]
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description="Times loads from PostgreSQL beside a raw binary COPY of the same tables,\n"
        "and files in and out beside DuckDB's own reader and writer.\n"
        "A wrong result ends it with status 1; a missed goal is only reported.",
        epilog=f"cases:\n{cases}\n\n{PROFILING}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "cases", nargs="*", metavar="CASE", choices=[*names, *warehouses.CASES], help="see below"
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
