"""What must hold after a run."""

from collections import defaultdict
from collections.abc import Collection
from copy import copy
from dataclasses import dataclass
from datetime import datetime

from tests.model.contract.dimensions import Dimension
from tests.model.contract.model import Model
from tests.model.contract.steps import Command, Run, SourceTable, Step, Tables
from tests.model.contract.tables import Table
from tests.model.contract.times import BEGINNING
from tests.model.differences import Difference, differing_rows
from tests.model.surrogates import Ledger

RUNS = "tidemark.runs"


@dataclass(frozen=True)
class Beginning:
    """How things stood when a command began that can still be undone."""

    run: int
    now: datetime
    steps: dict[str, Step]
    ledgers: dict[str, Ledger]


class Referee:
    """Keeps the model in step with tidemark, and raises `Difference` where they part."""

    def __init__(self, source_shows_transactions: bool) -> None:
        self.source_shows_transactions = source_shows_transactions
        self.model = Model()
        self.ledgers: dict[str, Ledger] = defaultdict(Ledger)
        self.beginnings: list[Beginning] = []
        self.last_run = 0

    @property
    def last_run_time(self) -> datetime:
        return self.beginnings[-1].now if self.beginnings else BEGINNING

    def undo(self, run: int) -> None:
        [first] = [each for each in self.beginnings if each.run == run]
        del self.beginnings[self.beginnings.index(first) :]
        self.model.undo(first.steps)
        for name, ledger in self.ledgers.items():
            ledger.take_back(first.ledgers.get(name, Ledger()))

    def table_names(self) -> list[str]:
        return [RUNS, *(name for step in self.model.steps.values() for name in step.tables())]

    def judge(
        self,
        command: Command,
        source: dict[str, SourceTable],
        statuses: dict[str, str],
        warehouse: Tables,
        loaded_twice: Collection[str] = (),
        is_cut_short: bool = False,
    ) -> None:
        """Runs the command on the model. The statuses and the warehouse are tidemark's result.

        One that was cut short has only got to the steps that have a status.
        """
        ledgers = {name: copy(ledger) for name, ledger in self.ledgers.items()}
        self.beginnings.append(
            Beginning(self.last_run + 1, command.now, self.model.remember(), ledgers)
        )
        self.last_run = max(row["run"] for row in warehouse[RUNS])

        steps, zones = self.model.steps, self.model.zones
        run = Run(command, zones, source, self.source_shows_transactions, steps, warehouse)
        wanted = statuses if is_cut_short else self.model.taking_part(command)
        expected = self.model.run(run, wanted, loaded_twice)
        if statuses != expected:
            raise Difference(f"the steps ended {statuses}, not {expected}")

        self.compare(warehouse)
        for step in steps.values():
            if isinstance(step, Dimension) and expected.get(step.name) == "ok":
                self.ledgers[step.name].record(step)

    def compare(self, warehouse: Tables) -> None:
        for step in self.model.steps.values():
            lines = []
            for name, rows in step.tables().items():
                found = warehouse[name]
                if isinstance(step, Table) and name.startswith("rejects."):
                    found = [{column: row.get(column) for column in step.key} for row in found]
                lines += differing_rows(name, rows, found)
            if lines:
                raise Difference("\n".join(lines))
