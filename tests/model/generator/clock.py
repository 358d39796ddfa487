"""The time of a history, and the times in its rows."""

from datetime import UTC, date, datetime, timedelta
from random import Random
from zoneinfo import ZoneInfo

from tests.model.contract.times import TICK, Zones

ZONES = ["UTC", "UTC", "Europe/Berlin", "America/New_York", "Asia/Kolkata"]

# Shortly before a new year, and before the clock changes in those zones.
STARTS = [date(2023, 12, 28), date(2024, 3, 7), date(2024, 3, 28), date(2024, 10, 24)]

HOUR = timedelta(hours=1)
PAUSES = [timedelta(0), HOUR / 3600, HOUR / 6, HOUR, HOUR, 5 * HOUR, 11 * HOUR, 24 * HOUR]
DISTANCES = [HOUR / 2, 2 * HOUR, 7 * HOUR, 24 * HOUR, 72 * HOUR]


class Clock:
    def __init__(self, random: Random) -> None:
        self.random = random
        project = random.choice(ZONES)
        source = random.choice(ZONES) if random.random() < 0.25 else project
        self.zones = Zones(ZoneInfo(project), ZoneInfo(source))
        self.first_day = random.choice(STARTS)
        self.now = self.zones.first_instant(self.first_day) + random.randrange(24) * HOUR
        self.last_run = self.now - 48 * HOUR
        self.landmarks = [self.now]  # instants at which a version may begin

    def advance(self) -> None:
        pause = 8 * 24 * HOUR if self.random.random() < 0.03 else self.random.choice(PAUSES)
        self.last_run, self.now = self.now, self.now + pause
        self.landmarks.append(self.now)

    def change_zone(self) -> None:
        """To one without clock changes, so that no stored time becomes ambiguous."""
        zone = ZoneInfo(self.random.choice(["UTC", "Asia/Kolkata", "Asia/Tokyo"]))
        self.zones = Zones(zone, self.random.choice([zone, self.zones.source]))

    def recent(self) -> datetime:
        """An instant since the last run, both ends included."""
        return self.last_run + (self.now - self.last_run) * self.random.randint(0, 4) / 4

    def backdated(self, stamp: date | datetime) -> datetime:
        """An instant after a row's stamp, and mostly before facts that are already loaded."""
        last = self.zones.last_instant(stamp)
        since = [instant for instant in self.landmarks if last < instant < self.last_run]
        if since and self.random.random() < 0.5:
            return self.random.choice(since)
        return last + self.random.choice([TICK, HOUR / 2, 2 * HOUR])

    def stale(self, stamp: date | datetime) -> datetime:
        """An instant too early to be believed of the row's next change."""
        return self.zones.first_instant(stamp) - self.random.choice([timedelta(0), TICK, 30 * HOUR])

    def long_ago(self) -> datetime:
        """A first stamp that leaves room to backdate the row's next changes."""
        return self.now - self.random.choice([4, 6, 9]) * 24 * HOUR

    def anytime(self) -> datetime:
        """An instant that is often on, or next to, one that has been used before."""
        match self.random.choice(["landmark", "landmark", "past", "future", "midnight"]):
            case "landmark":
                instant = self.random.choice(self.landmarks[-20:])
            case "past":
                instant = self.now - self.random.choice(DISTANCES)
            case "future":
                instant = self.now + self.random.choice(DISTANCES)
            case _:
                instant = self.zones.period_start(self.now, "day")
        return instant + self.random.choice([-1, 0, 0, 0, 1]) * TICK

    def value(self, instant: datetime, sql_type: str) -> date | datetime:
        """The instant as a column of that type holds it."""
        self.landmarks.append(instant)
        if sql_type == "date":
            return self.zones.day(instant)
        if sql_type == "timestamptz":
            return instant.astimezone(UTC)
        local = instant.astimezone(self.zones.source)
        if local.replace(fold=0).utcoffset() != local.replace(fold=1).utcoffset():
            # A time that the clock repeats names no one instant.
            return self.value(instant + HOUR, sql_type)
        return local.replace(tzinfo=None)
