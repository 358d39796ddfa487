"""Runs the contests. Contestants take turns, and each result is judged before its time counts."""

import socket
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager

import psycopg

from bench.loads.cases import COPY, DIMENSION, STAR
from bench.peers import report
from bench.peers.contestants import CONTESTANTS, Contestant, Peer, Task
from bench.peers.contests import BASELINE, CONTESTS, DAY, FIRST_LOAD, Contest
from bench.peers.referee import Referee
from bench.peers.report import Entry, Round
from bench.peers.warehouses import DuckdbFile, PostgresDatabase
from bench.process import BenchError, during
from bench.server import SETTINGS
from bench.suite import Bench, Suite
from tools.daemon import LOOPBACK
from tools.postgres_server import PostgresServer

_TABLES = {"copy": COPY.tables, "dimension": DIMENSION.tables, "star": STAR.tables}
# All get the `work_mem` that tidemark would choose for itself.
_WAREHOUSE_SETTINGS = SETTINGS | {"work_mem": "128MB"}


def _entrants(bench: Bench, contest: Contest) -> list[str]:
    chosen = bench.options.against or CONTESTANTS
    return ["tidemark", *(name for name in (BASELINE, *contest.peers) if name in chosen)]


@contextmanager
def _contestants(bench: Bench, case: str) -> Iterator[dict[str, Contestant]]:
    contest, contestants = CONTESTS[case], {}
    with ExitStack() as stack:
        deaf = stack.enter_context(socket.socket())
        deaf.bind((LOOPBACK, 0))
        proxy = f"http://{LOOPBACK}:{deaf.getsockname()[1]}"
        server = PostgresServer(_WAREHOUSE_SETTINGS, durable=True)
        if contest.is_in_postgres:
            stack.enter_context(server)
        for name in _entrants(bench, contest):
            folder = bench.folder / case / name
            file = DuckdbFile(folder / "warehouse.duckdb")
            warehouse = PostgresDatabase(server) if contest.is_in_postgres else file
            task = Task(contest.workload, bench.shop.url, warehouse, folder, bench.binary, proxy)
            contestants[name] = CONTESTANTS[name](task)
        yield contestants


def _take_turn(name: str, contestant: Contestant, referee: Referee, entry: Entry) -> None:
    """A peer that fails is left out from then on. Our own two must be right."""
    is_ours = name in ("tidemark", BASELINE)
    try:
        with during(name):
            run = contestant.load()
            contestant.task.warehouse.rest()
            flaw = referee.flaw(contestant)
            if flaw and is_ours:
                raise BenchError(flaw)
    except (BenchError, psycopg.Error) as error:
        if is_ours:
            raise
        print(error, file=sys.stderr)
        entry.has_failed = True
    else:
        entry.runs.append(run)
        entry.flaw = entry.flaw or flaw


def _play(bench: Bench, contest: Contest, contestants: Mapping[str, Contestant]) -> Iterator[Round]:
    referee, names, failed = Referee(bench.shop, contest.workload), list(contestants), set[str]()
    for kind, goal in contest.goals.items():
        entries = {name: Entry(has_failed=name in failed) for name in names}
        played = Round(f"{contest.title}, {kind}", goal, entries)
        for turn in range(bench.repeat):
            if kind == DAY:
                referee.pass_day()
            bench.shop.flush()
            played.copies.append(bench.shop.raw_copy(_TABLES[contest.workload]))
            first = turn % len(names)  # so that no one is always the first to read the new rows
            for name in names[first:] + names[:first]:
                if entries[name].has_failed:
                    continue
                if kind == FIRST_LOAD:
                    contestants[name].start_afresh()
                _take_turn(name, contestants[name], referee, entries[name])
        failed = {name for name, entry in entries.items() if entry.has_failed}
        yield played


def _run(bench: Bench, cases: list[str]) -> None:
    kinds = [CONTESTANTS[name] for case in cases for name in _entrants(bench, CONTESTS[case])]
    with bench.shop.kept_busy():
        report.print_versions([kind.environment_name for kind in kinds if issubclass(kind, Peer)])
        figures, rounds = report.Figures(), []
        for case in cases:
            with during(case), _contestants(bench, case) as contestants:
                for played in _play(bench, CONTESTS[case], contestants):
                    figures.add(played)
                    rounds.append(played)
    report.print_goals(rounds)


SUITE = Suite(
    "peers",
    "beside other tools, which it installs from PyPI, and beside hand-written SQL",
    {case: f"{each.title}: {', '.join(each.peers)}" for case, each in CONTESTS.items()},
    _run,
)
