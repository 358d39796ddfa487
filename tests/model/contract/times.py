"""Instants, days and periods."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

BEGINNING = datetime(1900, 1, 1, tzinfo=UTC)
END = datetime(9999, 12, 31, tzinfo=UTC)
TICK = timedelta(microseconds=1)


def duration(text: str) -> timedelta:
    unit = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days"}[text[-1]]
    return timedelta(**{unit: int(text[:-1])})


@dataclass(frozen=True)
class Zones:
    """Reads dates and zoneless times as instants. All instants are in UTC."""

    project: ZoneInfo
    source: ZoneInfo

    def first_instant(self, value: date | datetime) -> datetime:
        if not isinstance(value, datetime):
            value = datetime.combine(value, time(), self.project)
        if value.tzinfo is None:
            value = value.replace(tzinfo=self.source)
        return value.astimezone(UTC)

    def last_instant(self, value: date | datetime | None) -> datetime:
        """The instant that a lookup sees: a date means the end of that day, and NULL the latest."""
        if value is None:
            return END - TICK
        if isinstance(value, datetime):
            return self.first_instant(value)
        return self.first_instant(value + timedelta(days=1)) - TICK

    def day(self, value: date | datetime) -> date:
        return self.first_instant(value).astimezone(self.project).date()

    def period_start(self, value: date | datetime, every: str) -> datetime:
        local = self.first_instant(value).astimezone(self.project)
        day = local.date()
        starts = {
            "minute": local.replace(second=0, microsecond=0),
            "hour": local.replace(minute=0, second=0, microsecond=0),
            "day": day,
            "week": day - timedelta(days=day.weekday()),
            "month": day.replace(day=1),
            "quarter": day.replace(month=day.month - (day.month - 1) % 3, day=1),
            "year": day.replace(month=1, day=1),
        }
        return self.first_instant(starts[every])

    def period_end(self, start: datetime, every: str) -> datetime:
        later = start
        while self.period_start(later, every) == start:
            later += duration({"minute": "1m", "hour": "1h"}.get(every, "12h"))
        return self.period_start(later, every)
