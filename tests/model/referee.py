"""What must hold after a run."""

from collections import defaultdict
from collections.abc import Collection

from tests.model.contract.dimensions import Dimension
from tests.model.contract.model import Model
from tests.model.contract.steps import Command, Run, SourceTable, Tables
from tests.model.contract.tables import Table
from tests.model.differences import Difference, differing_rows
from tests.model.surrogates import Ledger


class Referee:
    """Keeps the model in step with tidemark, and raises `Difference` where they part."""

    def __init__(self, source_shows_transactions: bool) -> None:
        self.source_shows_transactions = source_shows_transactions
        self.model = Model()
        self.ledgers: dict[str, Ledger] = defaultdict(Ledger)

    def table_names(self) -> list[str]:
        return [name for step in self.model.steps.values() for name in step.tables()]

    def judge(
        self,
        command: Command,
        source: dict[str, SourceTable],
        statuses: dict[str, str],
        warehouse: Tables,
        loaded_twice: Collection[str] = (),
    ) -> None:
        """Runs the command on the model. The statuses and the warehouse are tidemark's result."""
        steps, zones = self.model.steps, self.model.zones
        run = Run(command, zones, source, self.source_shows_transactions, steps, warehouse)
        expected = self.model.run(run, loaded_twice)
        if statuses != expected:
            raise Difference(f"the steps ended {statuses}, not {expected}")

        for step in steps.values():
            lines = []
            for name, rows in step.tables().items():
                found = warehouse[name]
                if isinstance(step, Table) and name.startswith("rejects."):
                    found = [{column: row.get(column) for column in step.key} for row in found]
                lines += differing_rows(name, rows, found)
            if lines:
                raise Difference("\n".join(lines))
            if isinstance(step, Dimension) and expected.get(step.name) == "ok":
                self.ledgers[step.name].record(step)
