"""The history that a dimension takes over from an old table."""

from dataclasses import dataclass, replace
from datetime import datetime

from tests.model.contract.steps import Change, Entry, Key, Row, Run, Staged, pick
from tests.model.contract.times import TICK


@dataclass(frozen=True)
class OldMember:
    versions: list[Change]
    taken: datetime  # when the captured history takes over
    ends: datetime  # if there is none

    def followed_by(self, captured: list[Change], source: Staged, run: Run) -> list[Change]:
        """The member's states: the imported ones, and then those that were captured."""
        last = self.versions[-1]
        later = [state for state in captured if state.at > last.at]
        earlier = [state for state in captured if state.at <= last.at]
        if earlier and not (later and later[0].at <= self.taken):
            later.insert(0, replace(earlier[-1], at=self.taken))
        old = list(self.versions)
        if not later or later[0].at > self.taken:
            old.append(Change(last.key, self.ends, last.row, deleted=True))

        lacking: Row = later[0].row if later else dict.fromkeys(source.columns)
        origin = source.origin(run)
        return [replace(state, row=lacking | origin.erased(state.row)) for state in old] + later


def read_old_table(entry: Entry, key: list[str], source: Staged, run: Run) -> dict[Key, OldMember]:
    rows = run.source[entry["from"].removeprefix("shop.")].rows
    instant = run.zones.first_instant
    members = {}
    for member in {pick(row, key) for row in rows}:
        own = [row for row in rows if pick(row, key) == member]
        own.sort(key=lambda row: row[entry["effective"]])
        versions = [
            Change(
                member,
                instant(row[entry["effective"]]),
                {name: row[name] for name in row if name in source.columns},
                old_key=row[entry["surrogate_key"]],
            )
            for row in own
        ]
        earliest, expires = versions[-1].at + TICK, own[-1][entry["expires"]]
        taken = max(run.now, earliest)
        ends = taken if expires is None else max(min(instant(expires), taken), earliest)
        members[member] = OldMember(versions, taken, ends)
    return members
