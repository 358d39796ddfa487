"""A seed's rounds on a real source, tidemark and the model."""

import json
import shutil
import tempfile
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import yaml  # type: ignore[import-untyped]

from tests.harness.capture import set_up
from tests.harness.cells import RECORDING, Cell, Servers
from tests.harness.project import Project, Result
from tests.harness.sources import PostgresSource, Source
from tests.model.contract.dimensions import Dimension
from tests.model.contract.steps import Command, Entry, Tables
from tests.model.differences import Difference, differing_rows
from tests.model.generator.rounds import RandomRounds, Round
from tests.model.probed import Probed
from tests.model.referee import Referee
from tests.model.warehouse import read_tables

# A step that stays stopped, such as by its reject limit, leaves little more to test.
FAILED_RUNS_IN_A_ROW = 5


def arguments(command: Command) -> list[str]:
    flags = {"--full": command.full, "--allow-deletes": command.allow_deletes}
    chosen = [flag for flag, is_set in flags.items() if is_set]
    return [command.verb, *command.names, *chosen, "--now", command.now.isoformat()]


class History:
    def __init__(
        self, seed: int, folder: Path, source: Source, counts: Counter[str], method: str
    ) -> None:
        self.source, self.counts, self.method = source, counts, method
        self.project = Project(folder)
        self.project.environment["SOURCE_URL"] = source.reader_url
        self.probed = Probed(self.project, counts)
        self.generator = RandomRounds(seed, source.system, method if method in RECORDING else None)
        self.referee = Referee(source_shows_transactions=source.kind == PostgresSource.kind)
        self.round_number = 0
        self.statuses: dict[str, str] = {}
        self.settled = False
        self.log: list[str] = []

    def rounds(self, count: int) -> Iterator[Round]:
        """Prepares each round, for the caller to run and judge."""
        failed_runs = 0
        while self.round_number < count and failed_runs < FAILED_RUNS_IN_A_ROW:
            generator = self.generator
            round_ = generator.next(self.settled) if self.round_number else generator.first()
            self.round_number += 1
            self._prepare(round_)
            yield round_
            failed_runs = failed_runs + 1 if "failed" in self.statuses.values() else 0

    def run(self, command: Command) -> Result:
        result = self.probed.run(arguments(command))
        assert result
        return result

    def plan(self, command: Command) -> Result:
        before = self.read()
        result = self.project.command("--format", "json", *arguments(replace(command, verb="plan")))
        for name, rows in self.read().items():
            if lines := differing_rows(name, before[name], rows):
                raise Difference("\n".join(["plan changed the warehouse", *lines]))
        self.counts["plans"] += 1
        return result

    def read(self, *more: str) -> Tables:
        return read_tables(self.project.store, [*self.referee.table_names(), *more])

    def judge(self, round_: Round, result: Result, loaded_twice: Collection[str] = ()) -> Tables:
        """Holds a finished command to the model, and returns the tables that it left."""
        self.log += [f"-- {line}" for line in result.stderr.splitlines()]
        if result.status not in (0, 1) or not result.stdout:
            raise Difference(f"exit status {result.status}:\n{result}")
        self.statuses = {row["name"]: row["status"] for row in result.rows()}
        tables = self.read()
        try:
            self.referee.judge(round_.command, round_.source, self.statuses, tables, loaded_twice)
        except Difference as difference:
            raise Difference(f"{difference}\n{result.stderr}") from None
        result.expect(1 if "failed" in self.statuses.values() else 0)
        self.settled |= self._loaded_everything()
        steps = self.referee.model.steps.values()
        self.counts["rounds after an import"] += any(
            isinstance(step, Dimension) and bool(step.imported) for step in steps
        )
        return tables

    def verify(self, after: Command) -> None:
        """`verify` must find nothing, unless a step is behind or a watermark has missed rows."""
        is_complete = after.full or not self.generator.project.has_watermark()
        if is_complete and self._loaded_everything():
            self._command("verify", "--now", after.now.isoformat())
            self.counts["verifications"] += 1

    def _loaded_everything(self) -> bool:
        return all(self.statuses.get(name) == "ok" for name in self.referee.model.steps)

    def _prepare(self, round_: Round) -> None:
        self.log.append(f"\n-- round {self.round_number}")
        for statement in round_.statements:
            self.log.append(f"{statement};")
            self.source.execute(statement)
        if round_.project:
            self._define(round_.project)
        if self.round_number == 1:
            set_up(self.project, self.source, self.method)
        for name in round_.pause:
            self._command("pause", name)
            self.referee.model.paused.add(name)
        for name in round_.resume:
            self._command("resume", name)
            self.referee.model.paused.remove(name)
        self.log.append(f"-- tidemark {' '.join(arguments(round_.command))}")

    def _define(self, project: Entry) -> None:
        unshared = json.loads(json.dumps(project, default=str))  # so that YAML needs no aliases
        text = yaml.safe_dump(unshared, sort_keys=False, default_flow_style=None, width=1000)
        self.log += [f"-- {line}" for line in text.splitlines()]
        self.project.write(text)
        self.referee.model.define(project)
        self.settled = False

    def _command(self, *words: str) -> None:
        self.log.append(f"-- tidemark {' '.join(words)}")
        self.project.command(*words).expect(0)


@contextmanager
def open_history(
    seed: int, servers: Servers, counts: Counter[str], cell: Cell | None, replay: str
) -> Iterator[History]:
    """With no `cell`, odd seeds read PostgreSQL and even ones SQLite. A failure leaves its folder.

    A project mixes snapshots and watermarks. Under trigger or log, that replaces the snapshots.
    """
    cell = cell or Cell("postgres" if seed % 2 else "sqlite", "snapshot")
    folder = Path(tempfile.mkdtemp(prefix=f"tidemark-seed-{seed}-"))
    with servers.new_source(cell.kind, folder) as source:
        history = History(seed, folder, source, counts, cell.method)
        try:
            yield history
        except Exception as error:
            (folder / "history.sql").write_text("\n".join(history.log) + "\n")
            raise Difference(
                f"Seed {seed}, round {history.round_number}, on {cell}: {error}\n"
                f"{(folder / 'tidemark.yml').read_text()}\n"
                f"The warehouse, and all that happened (history.sql), are in {folder}\n"
                f"To see it again: ./dev soak --seed {seed} --cell {cell} --replay {replay}"
            ) from error
    shutil.rmtree(folder)
