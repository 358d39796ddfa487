"""Random changes to a source, made both to its rows in memory and as SQL."""

from datetime import date, datetime
from random import Random
from typing import Any

from tests.model.contract.steps import Row, SourceTable, pick
from tests.model.generator.clock import Clock
from tests.model.generator.schema import REFERENCES, TIMES, TRACKED, VALUES


def literal(value: Any) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, str | date):
        return "'" + str(value).replace("'", "''") + "'"
    return str(value)


class RandomTable:
    """Changes one table. The SQL for each change is appended to `statements`."""

    def __init__(
        self, name: str, table: SourceTable, system: str, clock: Clock, statements: list[str]
    ) -> None:
        self.name, self.table, self.system = name, table, system
        self.clock, self.statements = clock, statements
        self.random: Random = clock.random
        self.revision = 0
        self.removed: list[Row] = []
        self.offender: Row | None = None
        parts = [f"{column} {sql_type}" for column, sql_type in table.columns.items()]
        if table.has_primary_key:
            parts.append(f"PRIMARY KEY ({', '.join(table.key)})")
        statements.append(f"CREATE TABLE {name} ({', '.join(parts)})")
        rows, table.rows = table.rows, []
        for row in rows:
            self._insert(row)

    def change(self) -> None:
        if not self.table.rows or self.random.random() < 0.3:
            self.add()
            return
        row = self.random.choice(self.table.rows)
        actions = {self.edit: 12, self.remove: 3, self.bring_back: 2, self.rekey: 1, self.touch: 1}
        self.random.choices(list(actions), list(actions.values()))[0](row)

    def add(self) -> None:
        if not self.table.key and self.table.rows and self.random.random() < 0.3:
            self._insert(self.random.choice(self.table.rows))
            return
        row = {column: self._value(column) for column in self.table.columns}
        if self.random.random() < 0.4:
            row["stamp"] = self._stamp(self.clock.long_ago())
        if self._is_free(row):
            self._insert(row)

    def edit(self, row: Row) -> None:
        others = [column for column in self.table.columns if column not in self.table.key]
        columns = self.random.sample(others[:-2], self.random.randint(1, 2))
        columns += [name for name in others if name in TRACKED and self.random.random() < 0.4]
        values = {column: self._value(column) for column in columns} | self._stamps()
        if row["stamp"] and self.random.random() < 0.6:
            misdate = self.clock.backdated if self.random.random() < 0.8 else self.clock.stale
            values["stamp"] = self._stamp(misdate(row["stamp"]))
        self._update(row, values)

    def touch(self, row: Row) -> None:
        """Writes a row without changing anything but, perhaps, its stamps."""
        self._update(row, {"gone": row["gone"]} | self._stamps())

    def rekey(self, row: Row) -> None:
        key = {column: self._value(column) for column in self.table.key}
        if key and self._is_free(key):
            self._update(row, key | self._stamps())

    def remove(self, row: Row) -> None:
        self._delete(row)
        self.removed.append(row)

    def bring_back(self, _: Row) -> None:
        if self.removed and self._is_free(self.removed[-1]):
            self._insert(dict.fromkeys(self.table.columns) | self.removed.pop() | self._stamps())

    def empty(self) -> None:
        for row in list(self.table.rows):
            self.remove(row)

    def break_key(self) -> None:
        """Adds a row whose key is NULL or taken, until `mend_key`."""
        if self.table.key and self.table.rows and not self.table.has_primary_key:
            row = self.random.choice(self.table.rows)
            self.offender = row | self.random.choice([{}, {"hidden": 0}, {self.table.key[0]: None}])
            self._insert(self.offender)

    def mend_key(self) -> None:
        if self.offender:
            self._delete(self.offender)
            self.offender = None

    def add_column(self, column: str) -> None:
        default = self.random.choice(VALUES[column])
        self.table.columns = {column: "text"} | self.table.columns
        self.table.rows = [row | {column: default} for row in self.table.rows]
        self.statements.append(
            f"ALTER TABLE {self.name} ADD COLUMN {column} text DEFAULT {literal(default)}"
        )

    def _stamp(self, instant: datetime) -> date | datetime:
        return self.clock.value(instant, self.table.columns["stamp"])

    def _stamps(self) -> Row:
        if self.random.random() < 0.08:
            return {}
        return {column: self._value(column) for column in ("stamp", "revision")}

    def _value(self, column: str) -> Any:
        chance = self.random.random()
        if column == "revision":
            self.revision += self.random.choice([0, 1, 1, 5])
            return None if chance < 0.05 else self.revision
        if column in TIMES:
            if chance < 0.07:
                return None
            usual = chance < (0.75 if column == "stamp" else 0.4)
            instant = self.clock.recent() if usual else self.clock.anytime()
            return self.clock.value(instant, self.table.columns[column])
        if column in REFERENCES.get(self.name, []) and chance < 0.1:
            return None
        if (self.name, column) == ("city", "city_code") and chance < 0.97:
            taken = [row[column] for row in self.table.rows]
            return self.random.choice([code for code in VALUES[column] if code not in taken])
        return self.random.choice(VALUES[column])

    def _is_free(self, row: Row) -> bool:
        key = self.table.key
        return not key or all(pick(row, key) != pick(other, key) for other in self.table.rows)

    def _insert(self, row: Row) -> None:
        self.table.rows.append(row)
        values = ", ".join(map(literal, row.values()))
        self._write(f"INSERT INTO {self.name} ({', '.join(row)}) VALUES ({values})")

    def _update(self, row: Row, values: Row) -> None:
        self.table.rows[self.table.rows.index(row)] = row | values
        settings = ", ".join(f"{column} = {literal(value)}" for column, value in values.items())
        self._write(f"UPDATE {self.name} SET {settings} WHERE {self._one(row)}")

    def _delete(self, row: Row) -> None:
        self.table.rows.remove(row)
        self._write(f"DELETE FROM {self.name} WHERE {self._one(row)}")

    def _write(self, statement: str) -> None:
        self.statements.append(statement)
        self.table.commits.append(list(self.table.rows))

    def _one(self, row: Row) -> str:
        """A condition that one row meets, even if it has twins."""
        columns = self.table.key if self.table.has_primary_key else row
        same = " AND ".join(f"{name} IS NOT DISTINCT FROM {literal(row[name])}" for name in columns)
        if self.table.has_primary_key:
            return same
        if self.system == "mysql":
            return f"{same} LIMIT 1"
        row_id = "ctid" if self.system == "postgres" else "rowid"
        return f"{row_id} = (SELECT {row_id} FROM {self.name} WHERE {same} LIMIT 1)"
