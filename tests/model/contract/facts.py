"""Facts: one row for each live input row, with the surrogate keys in force at its time."""

import re
from dataclasses import dataclass

from tests.model.contract.expressions import select
from tests.model.contract.steps import Key, Keyed, Run, Step, named_columns, pick


@dataclass(frozen=True)
class Role:
    """One entry of a fact's `dimensions`."""

    column: str
    dimension: str
    member_columns: list[str]
    time: str | None

    def target(self, run: Run) -> Keyed:
        dimension = run.steps[self.dimension]
        assert isinstance(dimension, Keyed)
        return dimension


class Fact(Step):
    def roles(self) -> list[Role]:
        roles = []
        for column, text in self.entry.get("dimensions", {}).items():
            dimension, columns, time = re.findall(r"(\w+)\((.+)\)(?: at (\w+))?", text)[0]
            roles.append(
                Role(column, dimension, columns.split(", "), time or self.entry.get("time"))
            )
        return roles

    def inputs(self) -> list[str]:
        return [self.entry["from"], *(role.dimension for role in self.roles())]

    def load(self, run: Run) -> None:
        source = run.staged(self.entry["from"])
        time = [self.entry["time"]] if "time" in self.entry else []
        columns = named_columns(source.key + time + self.entry.get("columns", []))
        roles = self.roles()
        self.rows = []
        for row in source.live().values():
            fact = select(columns, row)
            for role in roles:
                instant = run.zones.last_instant(row[role.time] if role.time else None)
                member = pick(row, role.member_columns)
                fact[role.column] = role.target(run).surrogate_for(member, instant, run)
            self.rows.append(fact)


def requests(dimension: str, run: Run) -> set[Key]:
    """The members of a dimension that the live rows of any fact's input name."""
    members = set()
    for fact in run.steps.values():
        if isinstance(fact, Fact):
            rows = run.staged(fact.entry["from"]).live().values()
            for role in fact.roles():
                if role.dimension == dimension:
                    members |= {pick(row, role.member_columns) for row in rows}
    return {member for member in members if None not in member}
