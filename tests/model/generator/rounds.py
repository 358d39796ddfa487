"""Random rounds: what happens to the source and the project, and which command follows."""

from dataclasses import dataclass, field, replace
from random import Random

from tests.model.contract.steps import Command, Entry, SourceTable
from tests.model.generator.amendments import OLD_TABLE, draw_old_table
from tests.model.generator.clock import Clock
from tests.model.generator.project import RandomProject
from tests.model.generator.source import RandomTable


@dataclass
class Round:
    statements: list[str]  # for the source
    source: dict[str, SourceTable]  # what it has committed after them
    command: Command
    project: Entry | None = None  # if it is new or edited
    pause: list[str] = field(default_factory=list)
    resume: list[str] = field(default_factory=list)
    plan: bool = False  # before the command
    verify: bool = False  # after it


class RandomRounds:
    def __init__(self, seed: int, system: str, recording: str | None) -> None:
        self.system, self.recording = system, recording
        self.random = Random(seed)
        self.clock = Clock(self.random)
        self.amending = Random(f"amending {seed}")
        self.project = RandomProject(self.clock, recording, self.amending)
        self.statements: list[str] = []
        self.tables = {
            name: RandomTable(name, table, system, self.clock, self.statements)
            for name, table in self.project.tables.items()
        }
        self.paused: list[str] = []
        self.in_transaction = False
        self.old_tables: dict[str, SourceTable] = {}
        if "customer_dim" in self.project.names and self.amending.random() < 0.5:
            old = draw_old_table(self.amending, self.project.member, self.clock)
            self.old_tables[OLD_TABLE] = old
            RandomTable(OLD_TABLE, old, system, self.clock, self.statements)
            self.project.imports = self.amending.random() < 0.5

    def first(self) -> Round:
        for table in self.tables.values():
            for _ in range(self.random.choice([0, 3, 6, 10, 20, 20])):
                table.add()
        source = self._rows()
        command = Command("run", self.clock.now, self._names())
        return Round(self._take_statements(), source, command, self.project.document())

    def next(self, settled: bool) -> Round:
        """`settled` says that every step has been loaded as the project now defines it."""
        self.clock.advance()
        source = self._change_source()
        round_ = Round(self._take_statements(), source, self._command(settled))
        if self.paused:
            if self._chance(0.4):
                round_.resume, self.paused = self.paused, []
        elif self._chance(0.1):
            self.project.edit()
            round_.project = self.project.document()
        elif self._chance(0.015) and not self.project.has_watermark():
            self.clock.change_zone()
            round_.project, round_.command = self.project.document(), Command("run", self.clock.now)
        elif settled and self._chance(0.04):
            round_.pause = self.paused = [self.random.choice(list(self.project.entries))]
        elif self.old_tables and not self.project.imports and self.amending.random() < 0.3:
            self.project.imports = True
            round_.project = self.project.document()
        round_.plan = round_.command.verb == "run" and self._chance(0.02)
        round_.verify = self._chance(0.3 if round_.command.full else 0.02)
        return round_

    def _change_source(self) -> dict[str, SourceTable]:
        """Returns what a reader then sees. Some changes stay uncommitted until the next round."""
        if self.in_transaction:
            self.statements.append("COMMIT")
        for table in self.tables.values():
            table.mend_key()
        # What is recorded around a new column depends on the source.
        customer = None if self.recording else self.tables.get("customer")
        if customer and "note" not in customer.table.columns and self._chance(0.015):
            customer.add_column("note")

        committed = self._rows()
        self.in_transaction = self._chance(0.06)
        if self.in_transaction:
            self.statements.append("BEGIN")
        for table in self.tables.values():
            commits = table.table.commits
            before = len(commits)
            self._change_table(table)
            if self.in_transaction and self.system != "sqlite":  # whose triggers see statements
                del commits[before:-1]
        return committed if self.in_transaction else self._rows()

    def _change_table(self, table: RandomTable) -> None:
        only_adds = self._chance(0.25)
        for _ in range(self.random.choice([0, 1, 1, 2, 3, 5])):
            table.add() if only_adds else table.change()
        # A backdated change needs facts to land under.
        if table.name == "sale" and self._chance(0.5):
            for _ in range(5):
                table.add()
        if self._chance(0.005):
            table.empty()
        if self._chance(0.05) and "capture" not in self.project.entries[table.name]:
            table.break_key()

    def _command(self, settled: bool) -> Command:
        if settled and self._chance(0.05):
            return Command("rebuild", self.clock.now, self._names(0.6))
        full, allow_deletes = self._chance(0.06), self._chance(0.5)
        return Command("run", self.clock.now, self._names(), full, allow_deletes)

    def _names(self, probability: float = 0.2) -> tuple[str, ...]:
        """One step with that probability, and otherwise none, which stands for all."""
        steps = list(self.project.entries)
        return (self.random.choice(steps),) if self._chance(probability) else ()

    def _rows(self) -> dict[str, SourceTable]:
        tables = self.project.tables | self.old_tables
        return {
            name: replace(table, rows=list(table.rows), commits=list(table.commits))
            for name, table in tables.items()
        }

    def _take_statements(self) -> list[str]:
        statements = list(self.statements)
        self.statements.clear()
        return statements

    def _chance(self, probability: float) -> bool:
        return self.random.random() < probability
