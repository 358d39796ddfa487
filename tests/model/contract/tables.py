"""Tables: lookups, checks and rejects. A table's history is a function of its inputs' histories."""

from dataclasses import dataclass
from datetime import datetime

from tests.model.contract.expressions import evaluate, select
from tests.model.contract.steps import (
    Change,
    Entry,
    Row,
    Run,
    Staged,
    Stop,
    Tables,
    named_columns,
    pick,
    state_at,
)


class Ambiguous(Stop):
    """Several rows match, and still do."""


@dataclass
class Lookup:
    entry: Entry
    timelines: list[list[Change]]

    @property
    def take(self) -> dict[str, str]:
        take = self.entry["take"]
        return take if isinstance(take, dict) else {name: name for name in take}

    @property
    def time_column(self) -> str | None:
        return None if self.entry.get("at") == "latest" else self.entry.get("at")

    def find(self, row: Row, instant: datetime) -> Row | None:
        """The looked-up row's values, all NULL for a NULL in `match`, or None for a miss."""
        wanted = pick(row, self.entry["match"])
        if None in wanted:
            return dict.fromkeys(self.take)

        def matches(state: Change) -> bool:
            return not state.deleted and pick(state.row, self.entry["match"].values()) == wanted

        def in_force(at: datetime) -> list[Change]:
            states = [state_at(states, at) for states in self.timelines]
            return [state for state in states if state and matches(state)]

        found = in_force(instant)
        if not found:  # a row's first state reaches back
            firsts = [first.at for first, *_ in self.timelines if matches(first)]
            instant = min((at for at in firsts if at > instant), default=instant)
            found = in_force(instant)
        if len(found) > 1:  # what the source later settled on stands
            times = sorted(state.at for states in self.timelines for state in states)
            later = (in_force(at) for at in times if at > instant)
            found = next((rows for rows in later if len(rows) <= 1), found)
        if len(found) > 1:
            raise Ambiguous
        if found:
            return {name: found[0].row[column] for name, column in self.take.items()}
        return dict.fromkeys(self.take) if self.entry.get("missing") == "keep" else None


class Table(Staged):
    def __init__(self, name: str, entry: Entry) -> None:
        super().__init__(name, entry)
        self.rejects: list[Row] = []

    def inputs(self) -> list[str]:
        return [self.entry["from"], *(lookup["from"] for lookup in self.entry.get("lookups", []))]

    def origin(self, run: Run) -> Staged:
        return run.staged(self.entry["from"]).origin(run)

    def tables(self) -> Tables:
        return super().tables() | {f"rejects.{self.name}": self.rejects}

    def load(self, run: Run) -> None:
        source = run.staged(self.entry["from"])
        lookups = [
            Lookup(entry, list(run.staged(entry["from"]).timelines().values()))
            for entry in self.entry.get("lookups", [])
        ]
        everything = source.columns + [name for lookup in lookups for name in lookup.take]
        columns = named_columns(source.key + self.entry.get("columns", everything))

        changes, rejects = [], []
        for states in source.timelines().values():
            history, rejected = self.history(states, lookups, columns, run)
            changes += history
            if rejected:
                rejects.append({name: states[-1].row[name] for name in source.key})

        self.key, self.rejects = source.key, rejects
        if len(rejects) > self.reject_limit(len(source.live())):
            raise Stop("too many rejects")
        self.columns, self.changed_at, self.changes = list(columns), source.changed_at, changes

    def history(
        self, states: list[Change], lookups: list[Lookup], columns: dict[str, str], run: Run
    ) -> tuple[list[Change], bool]:
        """One key's changes, and whether it is now listed as rejected."""
        instants = {state.at for state in states}
        for lookup in lookups:
            if not lookup.time_column:
                instants |= {state.at for others in lookup.timelines for state in others}

        history: list[Change] = []
        rejected = False
        for instant in sorted(instant for instant in instants if instant >= states[0].at):
            state = state_at(states, instant) or states[0]
            if not state.deleted or instant == states[0].at:
                try:
                    row = self.conform(state.row, instant, lookups, columns, run)
                except Ambiguous:
                    if instant == max(instants) and not state.deleted:
                        raise
                    row = None
            else:
                row = history[-1].row if history else None
            rejected = row is None and not state.deleted
            repeats = history and (history[-1].row, history[-1].deleted) == (row, state.deleted)
            if row is not None and not repeats:
                history.append(Change(state.key, instant, row, state.deleted))
        return history, rejected

    def conform(
        self, row: Row, instant: datetime, lookups: list[Lookup], columns: dict[str, str], run: Run
    ) -> Row | None:
        """What one state of an input row becomes at an instant, or None if it is rejected."""
        for lookup in lookups:
            column = lookup.time_column
            taken = lookup.find(row, run.zones.last_instant(row[column]) if column else instant)
            if taken is None:
                return None
            row = row | taken
        result = select(columns, row)
        origin = self.origin(run)
        erased = origin.forgotten.get(pick(row, origin.key), [])
        for check in self.entry.get("checks", {}).values():
            is_excused = any(column in check.split() for column in erased)
            if evaluate(check, row | result) is False and not is_excused:
                return None
        return result

    def reject_limit(self, live_rows: int) -> float:
        limit = str(self.entry.get("reject_limit", 0))
        if limit == "unlimited":
            return float("inf")
        return live_rows * int(limit[:-1]) / 100 if limit.endswith("%") else int(limit)
