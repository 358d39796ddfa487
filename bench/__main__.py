"""Runs the benchmark; see --help."""

import argparse
import os
import signal
import sys
from contextlib import nullcontext
from pathlib import Path

import psycopg

from bench import cases, options, setting
from bench.capture import cases as capture_cases
from bench.capture import report as capture_report
from bench.files import cases as file_cases
from bench.files import report as file_report
from bench.process import BenchError
from bench.report import Report
from bench.runner import Runner
from bench.server import fresh_shop
from bench.shop import Shop, Sizes
from bench.warehouses import report as warehouses


def serve(sizes: Sizes) -> None:
    with fresh_shop(sizes) as shop:
        print(shop.url, flush=True)
        print("Pass that as --source. Ctrl-C removes the database.", file=sys.stderr)
        signal.pause()


def run_cases(arguments: argparse.Namespace, sizes: Sizes) -> None:
    binary = Path(os.environ.get("TIDEMARK_BUILD", options.BUILD)).resolve() / "tidemark"
    if not binary.is_file():
        raise BenchError(f"{binary} is missing. `./dev build` makes it.")
    if cases.select(arguments.cases):
        run_database_cases(arguments, sizes, binary)
    for name in warehouses.select(arguments.cases):
        warehouses.run(name, binary, arguments.folder, sizes, arguments.repeat)
    if chosen := file_cases.select(arguments.cases):
        file_report.run(chosen, binary, arguments.folder, arguments.file_rows, arguments.repeat)
    if methods := capture_cases.select(arguments.cases):
        rows = arguments.capture_rows
        capture_report.run(methods, binary, arguments.folder, rows, arguments.repeat)


def run_database_cases(arguments: argparse.Namespace, sizes: Sizes, binary: Path) -> None:
    with nullcontext(Shop(arguments.source)) if arguments.source else fresh_shop(sizes) as shop:
        shop.require_built()
        print(setting.describe(binary, shop, arguments.repeat), end="\n\n")
        runner = Runner(shop, binary, arguments.folder)
        report = Report()
        for case in cases.select(arguments.cases):
            try:
                report.add(case, runner.run(case, arguments.repeat))
            except BenchError as error:
                raise BenchError(f"{case.name}: {error}") from error


def main() -> None:
    arguments = options.parse()
    sizes = Sizes(arguments.customers, arguments.products, arguments.orders)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the server is removed
    try:
        if arguments.serve:
            serve(sizes)
        else:
            run_cases(arguments, sizes)
    except (BenchError, psycopg.Error) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
