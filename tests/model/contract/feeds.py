"""Feeds: what a run captures from a source, and when each change takes effect."""

from collections import Counter, defaultdict
from dataclasses import replace
from datetime import datetime
from itertools import pairwise
from typing import Self

from tests.model.contract.expressions import QUERIES, evaluate
from tests.model.contract.steps import Change, Entry, Key, Row, Run, Staged, Stop, pick
from tests.model.contract.times import BEGINNING, TICK, duration


class Captured(Staged):
    """Records the difference between the rows that it holds and the rows that it reads."""

    def __init__(self, name: str, entry: Entry) -> None:
        super().__init__(name, entry)
        self.captured_at = BEGINNING
        self.filled: list[str] = []  # the columns that have had their first values

    def take_back(self, before: Self) -> None:
        emptied = dict.fromkeys(name for name in self.columns if name not in before.filled)
        kept = self.changes[: len(before.changes)]
        self.changes = [replace(change, row=change.row | emptied) for change in kept]
        self.captured_at, self.filled = before.captured_at, before.filled

    def forget(self, key: Key, personal: list[str]) -> None:
        self.forgotten = self.forgotten | {key: personal}
        self.changes = [replace(change, row=self.erased(change.row)) for change in self.changes]

    def capture(self, columns: list[str], rows: list[Row], run: Run) -> None:
        rows = [self.erased(row) for row in rows]
        keys = [pick(row, self.key) for row in rows]
        if self.key and (len(set(keys)) < len(keys) or any(None in key for key in keys)):
            raise Stop("a key is NULL or occurs twice")
        before = self.changes
        self.changes = self.filled_in([name for name in columns if name not in self.filled], rows)
        had_rows = bool(self.live())
        self.replay(run)
        self.changes += (self.difference if self.key else self.bag_difference)(rows, run)
        if had_rows and not self.live() and not run.command.allow_deletes:
            self.changes = before
            raise Stop("it would be emptied")
        self.columns, self.filled, self.captured_at = columns, columns, run.now

    def replay(self, run: Run) -> None:
        """Takes in what the source recorded since the last run."""

    def filled_in(self, new_columns: list[str], rows: list[Row]) -> list[Change]:
        """The changes, with those of each row read given the first known value of a new column."""
        found = {pick(row, self.key): row for row in rows}
        changes = []
        for change in self.changes:
            values = {name: found.get(change.key, {}).get(name) for name in new_columns}
            changes.append(replace(change, row=change.row | values) if values else change)
        return changes

    def difference(self, rows: list[Row], run: Run) -> list[Change]:
        latest, changes = self.latest(), []
        found = {pick(row, self.key): row for row in rows}
        for key, row in found.items():
            last, deleted = latest.get(key), self.counts_as_deleted(row)
            if self.differs(row, last) and self.reads(row, run):
                changes.append(Change(key, self.effective_time(row, last, run), row, deleted))
        if self.reads_all(run) and self.entry.get("deletes") != "keep":
            for key, row in self.live().items():
                if key not in found:
                    changes.append(Change(key, run.now, row, deleted=True))
        return changes

    def bag_difference(self, rows: list[Row], run: Run) -> list[Change]:
        unmatched, changes = list(rows), []
        for key, row in self.live().items():
            if row in unmatched:
                unmatched.remove(row)
            elif self.entry.get("deletes") != "keep" and self.reads(row, run):
                changes.append(Change(key, run.now, row, deleted=True))
        for row in unmatched:
            if self.reads(row, run):
                serial = (len(self.changes) + len(changes),)
                changes.append(Change(serial, self.effective_time(row, None, run), row))
        return changes

    def differs(self, row: Row, last: Change | None) -> bool:
        deleted = self.counts_as_deleted(row)
        return not last or last.deleted != deleted or (not deleted and last.row != row)

    def counts_as_deleted(self, row: Row) -> bool:
        return "deleted_when" in self.entry and bool(evaluate(self.entry["deleted_when"], row))

    def effective_time(self, row: Row, last: Change | None, run: Run) -> datetime:
        if self.changed_at == "previous_run":
            stamp = self.captured_at
        elif self.changed_at and row[self.changed_at] is not None:
            stamp = max(run.zones.first_instant(row[self.changed_at]), BEGINNING)
        else:
            return run.now
        return stamp if stamp <= run.now and (not last or stamp > last.at) else run.now

    def reads(self, row: Row, run: Run) -> bool:
        """Whether this run looks at a row that differs from what is held."""
        return True

    def reads_all(self, run: Run) -> bool:
        """Whether this run notices keys that have vanished."""
        return True


class SqlTable(Captured):
    def inputs(self) -> list[str]:
        return list(self.entry["inputs"])

    def load(self, run: Run) -> None:
        (name,) = self.inputs()
        self.key = self.entry["key"]
        self.capture([], QUERIES[self.entry["sql"]](list(run.staged(name).live().values())), run)


class SnapshotFeed(Captured):
    """Reads the source table of its own name."""

    def inputs(self) -> list[str]:
        return []

    def load(self, run: Run) -> None:
        table = run.source[self.name]
        self.key = table.key
        self.changed_at = self.entry.get("changed_at", self.default_changed_at())
        columns = [name for name in table.columns if name not in self.entry.get("exclude", [])]
        rows = [{name: row[name] for name in columns} for row in table.rows if self.wants(row)]
        self.capture(columns, rows, run)

    def default_changed_at(self) -> str | None:
        return None

    def wants(self, row: Row) -> bool:
        condition = self.entry.get("where")
        return not condition or bool(evaluate(condition, row))


class RecordedFeed(SnapshotFeed):
    """Trigger or log capture of a table with a key.

    Run times lie before the commits, so a key's last change is captured at the run time, and each
    earlier one a microsecond before the next.
    """

    def __init__(self, name: str, entry: Entry) -> None:
        super().__init__(name, entry)
        self.commits_seen: int | None = None

    def take_back(self, before: Self) -> None:
        """If it loses changes, it passes over the record and compares the table."""
        if len(self.changes) > len(before.changes):
            self.commits_seen = None
        super().take_back(before)

    def load(self, run: Run) -> None:
        super().load(run)
        self.commits_seen = len(run.source[self.name].commits)

    def replay(self, run: Run) -> None:
        if self.commits_seen is None:
            return
        states = [[], *run.source[self.name].commits][self.commits_seen :]
        written: dict[Key, list[Row | None]] = defaultdict(list)
        for before, after in pairwise(map(self.selected, states)):
            for key in before | after:
                if before.get(key) != after.get(key):
                    written[key].append(after.get(key))

        for key, rows in written.items():
            last = self.latest().get(key)
            changes = self.that_count(key, rows, last)
            earliest = last.at if last else BEGINNING
            for index, (change, has_vanished) in enumerate(changes, start=1):
                captured = max(run.now - (len(changes) - index) * TICK, earliest)
                as_of = replace(run, command=replace(run.command, now=captured))
                at = captured if has_vanished else self.effective_time(change.row, last, as_of)
                last = replace(change, at=at)
                self.changes = [*self.changes, last]

    def selected(self, rows: list[Row]) -> dict[Key, Row]:
        wanted = [self.erased(row) for row in rows if self.wants(row)]
        return {pick(row, self.key): {name: row[name] for name in self.columns} for row in wanted}

    def that_count(
        self, key: Key, rows: list[Row | None], last: Change | None
    ) -> list[tuple[Change, bool]]:
        """The undated changes that these states of a key make, and whether each is a vanishing."""
        changes = []
        for row in rows:
            if row and self.differs(row, last):
                last = Change(key, BEGINNING, row, self.counts_as_deleted(row))
            elif not row and last and not last.deleted and self.entry["deletes"] != "keep":
                last = replace(last, deleted=True)
            else:
                continue
            changes.append((last, row is None))
        return changes


class WatermarkFeed(SnapshotFeed):
    def __init__(self, name: str, entry: Entry) -> None:
        super().__init__(name, entry)
        self.time_mark, self.revision_mark = BEGINNING, 0
        self.reconciled_at: datetime | None = None

    def take_back(self, before: Self) -> None:
        super().take_back(before)
        self.time_mark, self.revision_mark = before.time_mark, before.revision_mark
        self.reconciled_at = before.reconciled_at

    def default_changed_at(self) -> str | None:
        return "stamp" if self.entry["watermark"] == "stamp" else None

    def load(self, run: Run) -> None:
        reconciles = self.reads_all(run)
        super().load(run)
        if reconciles:
            self.reconciled_at = run.now
        if self.entry["watermark"] == "stamp":
            self.time_mark = self.horizon(run) or run.now
        else:
            revisions = [row["revision"] or 0 for row in run.source[self.name].rows]
            self.revision_mark = max([self.revision_mark, *revisions])

    def reads_all(self, run: Run) -> bool:
        if run.command.full or self.reconciled_at is None:
            return True
        interval = self.entry.get("reconcile", "7d")
        return interval != "never" and run.now >= self.reconciled_at + duration(interval)

    def reads(self, row: Row, run: Run) -> bool:
        stamp, horizon = row[self.entry["watermark"]], self.horizon(run)
        if stamp is None:
            return True
        if horizon and run.zones.first_instant(stamp) >= horizon:
            return False
        return self.reads_all(run) or self.is_recent(row, run) or self.came_across(row, run)

    def horizon(self, run: Run) -> datetime | None:
        """With `lag`, rows are read only if their stamp is before this."""
        if "lag" not in self.entry:
            return None
        horizon = run.now - duration(self.entry["lag"])
        window = self.entry.get("window")
        return run.zones.period_start(horizon, window) if window else horizon

    def is_recent(self, row: Row, run: Run) -> bool:
        """Whether the row may have been stamped since the last run, and so must be found."""
        if self.entry["watermark"] == "stamp":
            lookback = self.entry.get("lookback", "0s" if run.source_shows_transactions else "1h")
            return run.zones.last_instant(row["stamp"]) >= self.time_mark - duration(lookback)
        lookback = self.entry.get("lookback", 0 if run.source_shows_transactions else 10000)
        return bool(row["revision"] >= self.revision_mark - lookback)

    def came_across(self, row: Row, run: Run) -> bool:
        """A row with an old stamp may wait for a reconcile, or be found sooner: tidemark's call."""
        columns = self.key or list(row)

        def times_recorded(journal: list[Row]) -> int:
            return Counter(pick(change, columns) for change in journal)[pick(row, columns)]

        return times_recorded(run.warehouse[f"changes.{self.name}"]) > times_recorded(
            self.journal()
        )
