"""What the contestants are asked to do, and tidemark's goals."""

from collections.abc import Mapping
from dataclasses import dataclass

FIRST_LOAD, DAY, IDLE = "first load", "a day of changes", "nothing changed"
BASELINE = "sql"


@dataclass(frozen=True)
class Goal:
    """`faster` than the fastest peer with the same result, and `within` the raw COPY's time."""

    faster: float
    within: float | None = None


@dataclass(frozen=True)
class Contest:
    """`goals` also gives the rounds, in their order."""

    title: str
    workload: str
    peers: tuple[str, ...]
    goals: Mapping[str, Goal]
    is_in_postgres: bool = False


_HISTORY = ("dlt", "dlt-pyarrow", "dlt-cursor", "ingestr", "dbt")
_FIRST_LOAD_AND_DAY = {FIRST_LOAD: Goal(2), DAY: Goal(10)}

CONTESTS = {
    "peers-copy": Contest(
        "plain copy of the orders",
        "copy",
        ("dlt", "dlt-pyarrow", "ingestr", "sling"),
        {FIRST_LOAD: Goal(2, 1.25)},
    ),
    "peers-dimension": Contest(
        "customer dimension",
        "dimension",
        (*_HISTORY, "sqlmesh"),
        {FIRST_LOAD: Goal(2, 3), DAY: Goal(10, 0.6), IDLE: Goal(10, 0.35)},
    ),
    "peers-star": Contest("whole star", "star", ("dbt", "sqlmesh"), _FIRST_LOAD_AND_DAY),
    "peers-pg-dimension": Contest(
        "customer dimension in PostgreSQL", "dimension", _HISTORY, _FIRST_LOAD_AND_DAY, True
    ),
    "peers-pg-star": Contest(
        "whole star in PostgreSQL", "star", ("dbt",), _FIRST_LOAD_AND_DAY, True
    ),
}
