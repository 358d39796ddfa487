"""What all steps have in common: rows, changes, and what a run gives them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Self

from tests.model.contract.times import Zones

type Row = dict[str, Any]
type Key = tuple[Any, ...]
type Entry = dict[str, Any]  # one step's part of tidemark.yml
type Tables = dict[str, list[Row]]  # by qualified name, such as staging.customer


def pick(row: Row, columns: Iterable[str]) -> Key:
    return tuple(row[column] for column in columns)


class Stop(Exception):
    """The step fails."""


@dataclass
class SourceTable:
    columns: dict[str, str]  # name and SQL type
    key: list[str]
    has_primary_key: bool
    rows: list[Row] = field(default_factory=list)
    commits: list[list[Row]] = field(default_factory=list)  # the rows after each


@dataclass(frozen=True)
class Command:
    verb: str  # run, rebuild, undo or forget
    now: datetime
    names: tuple[str, ...] = ()
    full: bool = False
    allow_deletes: bool = False


@dataclass(frozen=True)
class Run:
    command: Command
    zones: Zones
    source: dict[str, SourceTable]
    source_shows_transactions: bool
    steps: dict[str, "Step"]
    warehouse: Tables  # as tidemark left it, for the choices that are tidemark's to make

    @property
    def now(self) -> datetime:
        return self.command.now

    def staged(self, name: str) -> "Staged":
        step = self.steps[name]
        assert isinstance(step, Staged)
        return step


class Step:
    """A step holds what it last loaded. Only its own methods change that."""

    def __init__(self, name: str, entry: Entry) -> None:
        self.name = name
        self.entry = entry
        self.rows: list[Row] = []

    def inputs(self) -> list[str]:
        return [self.entry["from"]] if "from" in self.entry else []

    def load(self, run: Run) -> None:
        raise NotImplementedError

    def take_back(self, before: Self) -> None:
        """Undoes the runs since it was `before`. What it computes follows at its next `load`."""

    def tables(self) -> Tables:
        """What the warehouse must show of this step."""
        return {f"main.{self.name}": self.rows}


class Keyed(Step):
    """A dimension or a calendar: what facts take their surrogate keys from."""

    @property
    def surrogate_key(self) -> str:
        return str(self.entry.get("surrogate_key", f"{self.name}_sk"))

    def surrogate_for(self, member: Key, instant: datetime, run: Run) -> int:
        raise NotImplementedError


@dataclass(frozen=True)
class Change:
    key: Key
    at: datetime
    row: Row
    deleted: bool = False
    old_key: int | None = None  # the surrogate key of an imported version


class Staged(Step):
    """A feed or a table: a list of changes, each key's in the order of their times."""

    def __init__(self, name: str, entry: Entry) -> None:
        super().__init__(name, entry)
        self.key: list[str] = []  # none for a bag, whose changes have serial numbers as keys
        self.columns: list[str] = []
        self.changed_at: str | None = None
        self.changes: list[Change] = []
        self.forgotten: dict[Key, list[str]] = {}  # the columns that are erased, by key

    def origin(self, run: Run) -> "Staged":
        """The step that captures the rows which this one has."""
        return self

    def erased(self, row: Row) -> Row:
        """The row without what is forgotten."""
        key = tuple(row.get(name) for name in self.key)
        return row | {name: None for name in self.forgotten.get(key, []) if name in row}

    def latest(self) -> dict[Key, Change]:
        return {change.key: change for change in self.changes}

    def live(self) -> dict[Key, Row]:
        return {key: change.row for key, change in self.latest().items() if not change.deleted}

    def timelines(self) -> dict[Key, list[Change]]:
        """Each key's states, as later steps see them.

        Of the changes at one instant the last stands, and a delete keeps the values before it.
        """
        timelines: dict[Key, list[Change]] = {}
        for change in self.changes:
            states = timelines.setdefault(change.key, [])
            if states and change.deleted:
                change = replace(change, row=states[-1].row)
            if states and states[-1].at == change.at:
                states.pop()
            states.append(change)
        return timelines

    def journal(self) -> list[Row]:
        journal: list[Row] = []
        live: set[Key] = set()
        for change in self.changes:
            if change.deleted:
                kind = "delete"
                live.discard(change.key)
            else:
                kind = "update" if change.key in live else "insert"
                live.add(change.key)
            journal.append(change.row | {"_at": change.at, "_change": kind})
        return journal

    def tables(self) -> Tables:
        return {
            f"staging.{self.name}": list(self.live().values()),
            f"changes.{self.name}": self.journal(),
        }


def state_at(states: list[Change], instant: datetime) -> Change | None:
    """The state in force at an instant, or None if the first comes later."""
    return next((state for state in reversed(states) if state.at <= instant), None)


def named_columns(entries: list[str | dict[str, str]]) -> dict[str, str]:
    """Reads a list of names and of `name: expression` as one mapping."""
    columns: dict[str, str] = {}
    for entry in entries:
        columns |= {entry: entry} if isinstance(entry, str) else entry
    return columns
