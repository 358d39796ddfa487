"""Rollups: a GROUP BY over the whole input, for the periods that are published."""

from datetime import datetime
from typing import Any, Self

from tests.model.contract.expressions import aggregate
from tests.model.contract.facts import Fact
from tests.model.contract.steps import Entry, Key, Row, Run, Step
from tests.model.contract.times import BEGINNING, END, duration


class Rollup(Step):
    def __init__(self, name: str, entry: Entry) -> None:
        super().__init__(name, entry)
        self.published_before = BEGINNING
        self.key: list[str] = []

    def take_back(self, before: Self) -> None:
        self.published_before = before.published_before

    def load(self, run: Run) -> None:
        source = run.steps[self.entry["from"]]
        rows = source.rows if isinstance(source, Fact) else run.staged(source.name).live().values()
        time = self.entry.get("time") or source.entry["time"]
        by = self.entry.get("by", [])

        groups: dict[Key, list[Row]] = {}
        for row in rows:
            start = row[time] and run.zones.period_start(row[time], self.entry["every"])
            values = [self.group_value(name, row, source, run) for name in by]
            groups.setdefault((start, *values), []).append(row)

        self.published_before = self.next_bound({start for start, *_ in groups if start}, run)
        self.key = ["period_start", *column_names(by)]
        self.rows = [
            dict(zip(self.key, group, strict=True))
            | {name: aggregate(measure, rows) for name, measure in self.entry["measures"].items()}
            for group, rows in groups.items()
            if group[0] is None or group[0] < self.published_before
        ]

    def group_value(self, name: str, row: Row, source: Step, run: Run) -> Any:
        if "." not in name:
            return row[name]
        owner, attribute = name.split(".")
        assert isinstance(source, Fact)
        (role,) = (role for role in source.roles() if owner in (role.column, role.dimension))
        dimension = role.target(run)
        for version in dimension.rows:
            if version[dimension.surrogate_key] == row[role.column]:
                return version[attribute]
        return None

    def next_bound(self, starts: set[datetime], run: Run) -> datetime:
        """The start of the first period that this run leaves unpublished."""
        every, zones = self.entry["every"], run.zones
        bound, before = END, self.published_before
        if "lag" in self.entry:
            bound = zones.period_start(run.now - duration(self.entry["lag"]), every)
        if BEGINNING < before < END:
            before = zones.period_start(before, every)  # `every` may have been edited
        if "max_span" not in self.entry or before >= bound:
            return bound

        waiting = [start for start in starts if before <= start < bound]
        if not waiting or (run.command.verb == "rebuild" and before > BEGINNING):
            return before
        reach = zones.period_start(min(waiting) + duration(self.entry["max_span"]), every)
        return min(bound, max(reach, zones.period_end(min(waiting), every)))


def column_names(by: list[str]) -> list[str]:
    """An attribute gives its name to a column, with its role in front if two would share one."""
    short = [name.rpartition(".")[2] for name in by]
    return [
        last if short.count(last) == 1 else name.replace(".", "_")
        for name, last in zip(by, short, strict=True)
    ]
