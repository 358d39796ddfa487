"""The calendar dimension."""

import calendar
from datetime import date, datetime, timedelta
from typing import Self

from tests.model.contract.facts import requests
from tests.model.contract.steps import Entry, Key, Keyed, Row, Run


def day_number(day: date) -> int:
    return day.year * 10000 + day.month * 100 + day.day


def describe(day: date) -> Row:
    iso_year, iso_week, iso_weekday = day.isocalendar()
    return {
        "date": day,
        "year": day.year,
        "quarter": (day.month + 2) // 3,
        "month": day.month,
        "month_name": calendar.month_name[day.month],
        "day": day.day,
        "day_name": calendar.day_name[day.weekday()],
        "iso_year": iso_year,
        "iso_week": iso_week,
        "iso_weekday": iso_weekday,
        "is_weekend": iso_weekday >= 6,
    }


class Calendar(Keyed):
    def __init__(self, name: str, entry: Entry) -> None:
        super().__init__(name, entry)
        self.made_for: object = None
        self.days: set[date] = set()

    def take_back(self, before: Self) -> None:
        self.made_for = None

    def surrogate_for(self, member: Key, instant: datetime, run: Run) -> int:
        """A day's key is known even while a paused calendar lacks that day."""
        return 0 if member[0] is None else day_number(run.zones.day(member[0]))

    def load(self, run: Run) -> None:
        declared = self.entry["calendar"]
        if self.made_for != (declared, run.zones.project):
            self.made_for = (declared, run.zones.project)
            first, last = declared["from"], declared["to"]
            self.days = {first + timedelta(days=n) for n in range((last - first).days + 1)}
        self.days |= {run.zones.day(time) for (time,) in requests(self.name, run)}
        self.rows = [{self.surrogate_key: day_number(day)} | describe(day) for day in self.days]
        self.rows.append(dict.fromkeys(self.rows[0]) | {self.surrogate_key: 0})
