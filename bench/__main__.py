"""Runs the benchmark; see --help."""

import os
import signal
import sys
from pathlib import Path

import psycopg

from bench import options
from bench.amending import suite as amending
from bench.capture import suite as capture
from bench.files import suite as files
from bench.growth import suite as growth
from bench.loads import suite as loads
from bench.peers import suite as peers
from bench.process import BenchError
from bench.server import fresh_shop
from bench.suite import Bench
from bench.warehouses import suite as warehouses
from bench.wide import suite as wide

SUITES = (
    loads.SUITE,
    peers.SUITE,
    growth.SUITE,
    wide.SUITE,
    amending.SUITE,
    warehouses.SUITE,
    files.SUITE,
    capture.SUITE,
)


def serve(bench: Bench) -> None:
    print(bench.enter_context(fresh_shop(bench.sizes)).url, flush=True)
    print("Pass that as --source. Ctrl-C removes the database.", file=sys.stderr)
    signal.pause()


def run_cases(bench: Bench) -> None:
    if not bench.binary.is_file():
        raise BenchError(f"{bench.binary} is missing. `./dev build` makes it.")
    for suite in SUITES:
        if names := suite.select(bench.options.cases):
            suite.run(bench, names)


def main() -> None:
    arguments = options.parse(SUITES)
    binary = Path(os.environ.get("TIDEMARK_BUILD", options.BUILD)).resolve() / "tidemark"
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are removed
    try:
        with Bench(binary, arguments) as bench:
            (serve if arguments.serve else run_cases)(bench)
    except (BenchError, psycopg.Error) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
