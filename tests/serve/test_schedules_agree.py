"""Thousands of random schedules, against python-dateutil and croniter.

The libraries give times on the wall. `placed` applies the rule for clock changes to them.
"""

import json
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

import pytest
from croniter import croniter  # type: ignore[import-untyped]
from dateutil.rrule import rrulestr  # type: ignore[import-untyped]

from tests.harness.project import Project

RULES, RUNS = 500, 6
ZONES = ["UTC", "Europe/Berlin", "US/Central", "Australia/Lord_Howe", "America/Santiago"]
DAYS = ["MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN"]
FAST = ["SECONDLY", "MINUTELY", "HOURLY"]

type Job = dict[str, str]


def placed(wall: datetime, zone: ZoneInfo) -> datetime:
    """The first instant at which the clock shows that time, or a later one."""
    while (instant := wall.replace(tzinfo=zone).astimezone(UTC)).astimezone(zone).time() != (
        wall.time()
    ):
        wall = wall.replace(second=0) + timedelta(minutes=1)
    return instant


def after(now: datetime, walls: Iterable[datetime], zone: ZoneInfo) -> Iterator[datetime]:
    for wall in walls:
        if (instant := placed(wall, zone)) > now:
            now = instant
            yield instant


def some(rng: random.Random, values: Iterable[object], most: int = 3) -> str:
    return ",".join(map(str, rng.sample(list(values), rng.randint(1, most))))


def either_end(most: int) -> list[int]:
    return [number for number in range(-most, most + 1) if number]


def random_days(rng: random.Random, frequency: str) -> dict[str, str]:
    """Never so narrow that no day is left, for which dateutil would search for minutes."""
    weekdays = {"BYDAY": some(rng, DAYS, 5)}
    months = {"BYMONTH": some(rng, range(1, 13), 4)}
    month_days = {"BYMONTHDAY": some(rng, either_end(28))}
    numbered = {"BYDAY": some(rng, [f"{nth}{day}" for nth in either_end(4) for day in DAYS])}
    choices = [{}, weekdays]
    if frequency in ("DAILY", "WEEKLY"):
        choices += [months, months | weekdays, month_days]
    if frequency in ("MONTHLY", "YEARLY"):
        choices += [numbered, month_days, month_days | weekdays, {"BYMONTHDAY": "31,-30"}]
    if frequency == "YEARLY":
        choices += [
            months | numbered,
            months | month_days,
            {"BYYEARDAY": some(rng, either_end(366))},
            {"BYWEEKNO": some(rng, [1, 2, 20, 52, -1, -2])} | weekdays,
        ]
    return rng.choice(choices)


def random_rule(rng: random.Random, now: datetime) -> tuple[Job, Iterable[datetime]]:
    frequency = rng.choice([*FAST, "DAILY", "DAILY", "WEEKLY", "MONTHLY", "MONTHLY", "YEARLY"])
    clauses = {"FREQ": frequency}
    if frequency != "SECONDLY":
        clauses |= random_days(rng, frequency)
    if rng.random() < 0.5:
        clauses["INTERVAL"] = str(rng.choice([11, 13]))
        if frequency in ("WEEKLY", "MONTHLY", "YEARLY") and "BYMONTHDAY" not in clauses:
            clauses["INTERVAL"] = rng.choice("23")
    for name, values in [("BYHOUR", range(5)), ("BYMINUTE", range(60)), ("BYSECOND", range(60))]:
        if rng.random() < 0.5 and (frequency, name) != ("SECONDLY", "BYHOUR"):
            clauses[name] = some(rng, values)
    if rng.random() < 0.3:
        clauses["WKST"] = rng.choice(DAYS)
    reach = {"SECONDLY": 600, "MINUTELY": 20_000}.get(frequency, 2_000_000)
    start = now.replace(tzinfo=None) + timedelta(seconds=rng.randint(-reach, reach // 4))
    # dateutil begins the first week at the start, and so counts positions from there.
    if len(clauses.keys() - {"FREQ", "INTERVAL", "WKST"}) and frequency != "WEEKLY":
        clauses |= rng.choice([{}, {}, {"BYSETPOS": rng.choice(["1", "-1", "2,-1", "1,-3"])}])
    # dateutil knows no elapsed time, and would count two times in one gap as two runs.
    zone = "Asia/Kolkata" if frequency in FAST else rng.choice(ZONES)
    until = f"{now + timedelta(days=rng.randint(3000, 30000)):%Y%m%dT%H%M%S}"
    counted = {"COUNT": str(rng.randint(1, 40))} if zone in ("UTC", "Asia/Kolkata") else {}
    clauses |= rng.choice([{}, {}, counted, {"UNTIL": until} if frequency != "YEARLY" else {}])

    oracle = rfc = ";".join(f"{name}={value}" for name, value in clauses.items())
    for day in DAYS:
        rfc = rfc.replace(day, day[:2]).replace("MOTH", "MONTH")
    job = {"schedule": rng.choice([oracle, rfc]), "timezone": zone, "start": start.isoformat()}
    return job, rrulestr(rfc, dtstart=start)


def random_cron(rng: random.Random, now: datetime) -> tuple[Job, Iterable[datetime]]:
    def field(least: int, most: int) -> str:
        first, last = sorted(rng.sample(range(least + 1, most + 1), 2))
        step = rng.randint(2, 5)
        listed = some(rng, range(least, most + 1))
        return rng.choice(
            ["*", "*", f"*/{step}", listed, f"{first}-{last}", f"{first}-{last}/{step}"]
        )

    fields = [field(0, 59), field(0, 23), field(1, 28), field(1, 12), field(0, 6)]
    is_fast = fields[0].startswith("*") or fields[1] == "*"
    zone = "Asia/Kolkata" if is_fast else rng.choice(ZONES)
    wall = now.astimezone(ZoneInfo(zone)).replace(tzinfo=None) - timedelta(hours=2)
    line = " ".join(fields)
    walls = croniter(line, wall, implement_cron_bug=True).all_next(datetime)
    return {"schedule": line, "timezone": zone}, walls


# Each is a day or two before the clocks change in some of the zones.
@pytest.mark.parametrize("day", ["2025-03-08", "2025-03-29", "2025-09-05", "2026-10-24"])
@pytest.mark.parametrize("notation", ["rule", "cron"])
def test_random_schedules(project: Project, notation: str, day: str) -> None:
    rng = random.Random(notation + day)
    now = datetime.fromisoformat(day + "T11:22:33Z")
    jobs, expected = {}, {}
    for number in range(RULES):
        job, walls = (random_rule if notation == "rule" else random_cron)(rng, now)
        jobs[f"job{number}"] = job
        expected[f"job{number}"] = list(islice(after(now, walls, ZoneInfo(job["timezone"])), RUNS))
    project.write(json.dumps({"feeds": {"item": {"files": "item.csv"}}, "jobs": jobs}, indent=1))

    actual = defaultdict(list)
    for row in project.rows("jobs", "--now", now.isoformat(), "--next", str(RUNS)):
        actual[row["job"]].append(datetime.fromisoformat(row["at"]).astimezone(UTC))
    for name, job in jobs.items():
        assert actual[name] == expected[name], job
    assert sum(len(runs) == RUNS for runs in actual.values()) > RULES / 2
