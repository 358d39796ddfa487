"""`tidemark jobs` on chosen schedules: the notations, clock changes, and mistakes."""

import json

import pytest

from tests.harness.project import Project

FEED = "feeds: {item: {files: item.csv}}\n"


def coming(project: Project, now: str, count: int, **job: str) -> list[str]:
    project.write(FEED + f"jobs: {json.dumps({'job': job})}")
    return [row["at"] for row in project.rows("jobs", "--now", now, "--next", str(count))]


def days(times: list[str]) -> list[str]:
    return [time[:10] for time in times]


def test_oracles_last_working_day_of_the_month(project: Project) -> None:
    rule = "FREQ=MONTHLY; BYDAY=MON,TUE,WED,THU,FRI; BYSETPOS=-1"
    runs = coming(project, "2004-01-01", 5, schedule=rule, start="2004-06-10")
    assert days(runs) == ["2004-06-30", "2004-07-30", "2004-08-31", "2004-09-30", "2004-10-29"]


@pytest.mark.parametrize(
    "schedule",
    [
        "FREQ=WEEKLY;BYDAY=TUE;BYHOUR=4;BYMINUTE=0;BYSECOND=0",
        "freq = weekly; byday = tue; byhour = 4;",
        "RRULE:FREQ=WEEKLY;BYDAY=TU;BYHOUR=4",
        "0 4 * * tue",
    ],
)
def test_the_notations_agree(project: Project, schedule: str) -> None:
    assert coming(project, "2025-03-01", 2, schedule=schedule, timezone="US/Central") == [
        "2025-03-04T04:00:00-06:00",
        "2025-03-11T04:00:00-05:00",
    ]


@pytest.mark.parametrize("schedule", ["FREQ=DAILY;BYHOUR=2;BYMINUTE=15", "15 2 * * *"])
def test_a_fixed_time_runs_once_when_the_clocks_change(project: Project, schedule: str) -> None:
    job = {"schedule": schedule, "timezone": "Europe/Berlin"}
    assert coming(project, "2025-03-29T12:00Z", 2, **job) == [
        "2025-03-30T03:00:00+02:00",
        "2025-03-31T02:15:00+02:00",
    ]
    assert coming(project, "2025-10-25T12:00Z", 2, **job) == [
        "2025-10-26T02:15:00+02:00",
        "2025-10-27T02:15:00+01:00",
    ]
    assert coming(project, "2025-10-26T01:05Z", 1, **job) == ["2025-10-27T02:15:00+01:00"]


def test_times_in_one_gap_become_one_run(project: Project) -> None:
    runs = coming(project, "2025-03-30T00:00Z", 2, schedule="0,30 2,3 * * *", timezone="CET")
    assert runs == ["2025-03-30T03:00:00+02:00", "2025-03-30T03:30:00+02:00"]


@pytest.mark.parametrize("schedule", ["FREQ=HOURLY", "0 * * * *", "@hourly", "every 1h"])
def test_hourly_follows_elapsed_time(project: Project, schedule: str) -> None:
    job = {"schedule": schedule, "timezone": "Europe/Berlin"}
    autumn = [time[11:] for time in coming(project, "2025-10-25T23:30Z", 3, **job)]
    assert autumn == ["02:00:00+02:00", "02:00:00+01:00", "03:00:00+01:00"]
    spring = [time[11:] for time in coming(project, "2025-03-29T23:30Z", 2, **job)]
    assert spring == ["01:00:00+01:00", "03:00:00+02:00"]


def test_hours_begin_on_the_local_hour(project: Project) -> None:
    runs = coming(project, "2025-01-01T00:00Z", 1, schedule="@hourly", timezone="Asia/Kathmandu")
    assert runs == ["2025-01-01T06:00:00+05:45"]


def test_start_gives_what_the_rule_leaves_open_and_end_includes_its_day(project: Project) -> None:
    job = {"schedule": "FREQ=DAILY;INTERVAL=2", "start": "2025-05-01 06:30:10", "end": "2025-05-03"}
    assert coming(project, "2025-01-01", 5, **job) == [
        "2025-05-01T06:30:10+00:00",
        "2025-05-03T06:30:10+00:00",
    ]


@pytest.mark.parametrize(
    ("schedule", "expected"),
    [
        ("FREQ=YEARLY;BYDATE=0110,20250301", ["2025-01-10", "2025-03-01", "2026-01-10"]),
        ("FREQ=YEARLY;BYDATE=0205-14D", ["2025-01-22", "2026-01-22"]),
        ("FREQ=YEARLY;BYDATE=0205+OFFSET:1W", ["2025-02-12", "2026-02-12"]),
        ("FREQ=YEARLY;BYDATE=0110+SPAN:2D", ["2025-01-10", "2025-01-11", "2026-01-10"]),
        ("FREQ=YEARLY;BYDATE=0110-SPAN:2D", ["2025-01-09", "2025-01-10", "2026-01-09"]),
        ("FREQ=YEARLY;BYDATE=0110^SPAN:3D", ["2025-01-09", "2025-01-10", "2025-01-11"]),
        ("FREQ=YEARLY;BYMONTH=FEB;BYMONTHDAY=29", ["2028-02-29", "2032-02-29"]),
        ("FREQ=MONTHLY;BYDAY=-1 FRI,1 MON", ["2025-01-06", "2025-01-31", "2025-02-03"]),
        ("0 0 L * *", ["2025-01-31", "2025-02-28"]),
        ("0 0 * * 5L", ["2025-01-31", "2025-02-28", "2025-03-28"]),
        ("0 0 * * fri#2", ["2025-01-10", "2025-02-14"]),
        ("0 0 * * sat-sun", ["2025-01-04", "2025-01-05", "2025-01-11"]),
        ("0 0 */10 * 1", ["2025-03-31", "2025-04-21"]),
        ("every 7d", ["2025-01-06", "2025-01-13"]),
    ],
)
def test_days(project: Project, schedule: str, expected: list[str]) -> None:
    assert days(coming(project, "2025-01-01", len(expected), schedule=schedule)) == expected


@pytest.mark.parametrize(
    ("schedule", "expected"),
    [
        ("FREQ=DAILY; BYTIME=174510,093000", ["01T09:30:00", "01T17:45:10", "02T09:30:00"]),
        ("FREQ=HOURLY;BYTIME=1005,4000", ["01T00:10:05", "01T00:40:00", "01T01:10:05"]),
        ("FREQ=DAILY;BYHOUR=4,5;BYTIME=1005", ["01T04:10:05", "01T05:10:05", "02T04:10:05"]),
    ],
)
def test_bytime_lists_whole_times(project: Project, schedule: str, expected: list[str]) -> None:
    assert [run[8:19] for run in coming(project, "2025-01-01", 3, schedule=schedule)] == expected


def test_runs_of_all_jobs_are_listed_in_order(project: Project) -> None:
    project.write(FEED + "jobs: {a: {schedule: every 45s}, b: {schedule: every 1m}, c: {}}")
    rows = project.rows("jobs", "--now", "2025-01-01", "--next", "2")
    assert [(row["job"], row["at"][14:19]) for row in rows] == [
        ("a", "00:45"),
        ("b", "01:00"),
        ("a", "01:30"),
        ("b", "02:00"),
    ]


@pytest.mark.parametrize(
    ("job", "message"),
    [
        ("{schedule: 'FREQ=DAILY;EXCLUDE=holidays'}", "EXCLUDE is not supported"),
        ("{schedule: 'FREQ=YEARLY;PERIODS=4;BYPERIOD=2'}", "PERIODS is not supported"),
        ("{schedule: 'DTSTART:20250101T000000 RRULE:FREQ=DAILY'}", "Give the job a `start`"),
        ("{schedule: 'FREQ=DAILY;BYHOUR=24'}", "BYHOUR cannot be '24'"),
        ("{schedule: 'FREQ=DAILY;BYHOUR='}", "BYHOUR cannot be ''"),
        ("{schedule: 'FREQ=DAILY;BYDATE=1301'}", "BYDATE cannot be '1301'"),
        ("{schedule: 'FREQ=DAILY;BYTIME=240000'}", "BYTIME cannot be '240000'"),
        ("{schedule: 'FREQ=DAILY;BYTIME=040000,3000'}", "BYTIME cannot be '3000'"),
        ("{schedule: 'FREQ=DAILY;BYTIME=040000;BYHOUR=5'}", "BYTIME and BYHOUR exclude"),
        ("{schedule: 'FREQ=HOURLY;BYTIME=040000'}", "needs FREQ=DAILY"),
        ("{schedule: 'FREQ=DAYLY'}", "Did you mean 'DAILY'"),
        ("{schedule: 'BYHOUR=4'}", "FREQ is missing"),
        ("{schedule: 'FREQ=WEEKLY;BYDAY=2TU'}", "needs FREQ=MONTHLY"),
        ("{schedule: 'FREQ=DAILY;COUNT=3'}", "nothing to count from"),
        ("{schedule: '0 0 30 2 *'}", "never due"),
        ("{schedule: 'FREQ=MINUTELY;BYMONTH=2;BYMONTHDAY=30'}", "never due"),
        ("{schedule: '60 * * * *'}", "the minute cannot be '60'"),
        ("{schedule: '*/0 * * * *'}", "the minute cannot be '*/0'"),
        ("{schedule: '0 0 4 * * ?'}", "five fields"),
        ("{schedule: every 0s}", "not an interval"),
        ("{schedule: every 1s, timezone: US/Centrl}", "unknown time zone"),
        ("{schedule: every 1s, timezone: berlin}", "Did you mean 'Europe/Berlin'"),
        ("{run: itme}", "Did you mean 'item'"),
        ("{retries: many}", "not a count"),
        ("{notify: ops@example.com}", "not an address"),
        ("{notify: 'mailto:ops@example.com'}", "no server to send mail through"),
        ("{wait_for: {feed: item}}", "has no 'schedule'"),
        ("{schedule: every 1h, wait_for: {feed: item, until: noon}}", "not a deadline"),
        ("{}, Item: {}", "used twice"),
    ],
)
def test_a_mistake_is_named_with_its_line(project: Project, job: str, message: str) -> None:
    project.write(FEED + f"jobs: {{job: {job}}}")
    project.command("jobs").expect(2, "line 2", message)
