"""Dimensions: each member's states, folded into versions."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Self

from tests.model.contract.facts import requests
from tests.model.contract.imports import OldMember, read_old_table
from tests.model.contract.steps import Change, Entry, Key, Keyed, Row, Run, Staged, Tables, pick
from tests.model.contract.times import BEGINNING, END


@dataclass(frozen=True)
class Version:
    member: Key
    opened: datetime | None  # by a change at this time; None for an inferred member
    row: Row


class Dimension(Keyed):
    def __init__(self, name: str, entry: Entry) -> None:
        super().__init__(name, entry)
        self.key: list[str] = []
        self.versions: list[Version] = []
        self.names: dict[str, str] = {}
        self.loaded_key_name = ""
        self.inferred: set[Key] = set()
        self.imported: dict[Key, OldMember] = {}

    def take_back(self, before: Self) -> None:
        self.inferred, self.imported = before.inferred, before.imported

    @property
    def surrogate_key(self) -> str:
        return self.loaded_key_name

    def tables(self) -> Tables:
        rows = [{self.names.get(name, name): row[name] for name in row} for row in self.rows]
        return {f"main.{self.name}": rows}

    def surrogate_for(self, member: Key, instant: datetime, run: Run) -> int:
        for version in self.versions:
            row = version.row
            if version.member == member and row["valid_from"] <= instant < row["valid_to"]:
                return int(row[self.surrogate_key])
        return 0

    def load(self, run: Run) -> None:
        source = run.staged(self.entry["from"])
        self.key, self.names = self.entry.get("key", source.key), self.entry.get("names", {})
        self.loaded_key_name = super().surrogate_key
        lists = self.column_lists(source)
        members = self.periods(source, run) if "effective" in self.entry else source.timelines()
        if "import" in self.entry and not self.imported and run.command.verb == "run":
            self.imported = read_old_table(self.entry["import"], self.key, source, run)
        for member, old in self.imported.items():
            members[member] = old.followed_by(members.get(member, []), source, run)
        self.inferred = (self.inferred | requests(self.name, run)) - set(members)

        self.versions = []
        for member, states in members.items():
            self.versions += self.versions_of(member, states, lists, run)
        for member in self.inferred:
            row = self.placeholder(member, lists) | {"is_inferred": True}
            self.versions.append(Version(member, None, row))
        self.take_surrogate_keys(run)
        unknown = self.placeholder((None,) * len(self.key), lists) | {self.surrogate_key: 0}
        self.rows = [unknown, *(version.row for version in self.versions)]

    def column_lists(self, source: Staged) -> dict[str, dict[str, str]]:
        """For each list, the dimension's columns and the input columns that they come from."""
        plain = {kind: self.entry.get(kind, []) for kind in ("history", "overwrite", "fixed")}
        listed = {*self.key, source.changed_at, self.entry.get("effective")}.union(*plain.values())
        rest = [name for name in source.columns if name not in listed]
        lists = {kind: self.entry.get(kind, {}) for kind in ("previous", "current")}
        for kind, names in plain.items():
            lists[kind] = {name: name for name in (rest if names == ["*"] else names)}
        return lists

    def periods(self, source: Staged, run: Run) -> dict[Key, list[Change]]:
        """Under `effective`, a member's states are its live rows, or else its last period."""

        def start(change: Change) -> datetime:
            value = change.row[self.entry["effective"]]
            return BEGINNING if value is None else run.zones.first_instant(value)

        rows: dict[Key, list[Change]] = {}
        for *_, latest in source.timelines().values():
            rows.setdefault(pick(latest.row, self.key), []).append(latest)

        members = {}
        for member, changes in rows.items():
            changes.sort(key=lambda change: (start(change), change.at, change.key))
            standing = [change for change in changes if not change.deleted] or changes[-1:]
            by_start = {start(change): change for change in standing}
            members[member] = [replace(by_start[at], at=at) for at in sorted(by_start)]
        return members

    def versions_of(
        self, member: Key, states: list[Change], lists: dict[str, dict[str, str]], run: Run
    ) -> list[Version]:
        first, latest = states[0].row, states[-1].row
        shared = self.placeholder(member, lists)
        shared |= {name: first[name] for name in lists["fixed"]}
        shared |= {name: latest[name] for name in lists["overwrite"]}
        shared |= {name: latest[column] for name, column in lists["current"].items()}
        for name, column in lists["previous"].items():
            others = [state.row[column] for state in states if state.row[column] != latest[column]]
            shared[name] = others[-1] if others else None

        def tracked(state: Change) -> Row:
            values = {name: state.row[name] for name in lists["history"]}
            return values | {"is_deleted": state.deleted}

        openers = [states[0]]
        if not lists["history"]:
            openers = [replace(states[0], deleted=states[-1].deleted)]
        else:
            for state in states[1:]:
                if state.old_key or tracked(state) != tracked(openers[-1]):
                    openers.append(state)

        versions = []
        bounds = [BEGINNING, *(opener.at for opener in openers[1:]), END]
        for number, opener in enumerate(openers, start=1):
            start, end = bounds[number - 1], bounds[number]
            row = shared | tracked(opener)
            row |= {"valid_from": start, "valid_to": end, "version": number}
            row["is_current"] = start <= run.now < end and not opener.deleted
            versions.append(Version(member, opener.at, row))
        return versions

    def placeholder(self, member: Key, lists: dict[str, dict[str, str]]) -> Row:
        """A member of which nothing is known but its key."""
        return {
            **dict(zip(self.key, member, strict=True)),
            **{name: None for columns in lists.values() for name in columns},
            "valid_from": BEGINNING,
            "valid_to": END,
            "version": 1,
            "is_current": False,
            "is_deleted": False,
            "is_inferred": False,
        }

    def take_surrogate_keys(self, run: Run) -> None:
        """Their values are tidemark's choice; the comparison holds it to the rules."""
        number = self.names.get("version", "version")
        chosen = {
            (pick(row, self.key), row.get(number)): row.get(self.surrogate_key)
            for row in run.warehouse[f"main.{self.name}"]
        }
        for version in self.versions:
            version.row[self.surrogate_key] = chosen.get((version.member, version.row["version"]))
