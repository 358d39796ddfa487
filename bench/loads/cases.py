"""What is timed, and the goals."""

from collections.abc import Collection
from dataclasses import dataclass

from bench import totals
from bench.loads import changes


@dataclass(frozen=True)
class Workload:
    """A project (files of projects/), the tables that it reads, and what it must come to."""

    parts: tuple[str, ...]
    tables: tuple[str, ...]
    checks: tuple[totals.Totals, ...]


@dataclass(frozen=True)
class Goal:
    """At most `ratio` times the time of the case named `of`, or else of the raw COPY."""

    ratio: float
    of: str | None = None


@dataclass(frozen=True)
class Case:
    """With no `change`, a first load. Otherwise the warehouse is up to date before the change."""

    name: str
    summary: str
    workload: Workload
    change: changes.Change | None = None
    command: str = "run"
    goal: Goal | None = None
    on_request: bool = False


DIMENSION = Workload(("dimension",), ("customer",), (totals.CUSTOMER_FEED, totals.CUSTOMER_DIM))
COPY = Workload(("copy",), ("sales_order",), (totals.ORDER_FEED,))
STAR = Workload(
    ("star",),
    ("customer", "product", "sales_order"),
    (totals.CUSTOMER_DIM, totals.FACTS, totals.ROLLUP),
)
STAR_BY_STATE = Workload(("star", "by_state"), STAR.tables, STAR.checks)

# In running order. First loads lead, so that they see the shop as it was built.
CASES = (
    Case("dimension", "first load of the customer dimension and its feed", DIMENSION, goal=Goal(5)),
    Case("copy", "first load of the orders' feed", COPY, goal=Goal(1.6)),
    Case("star", "first load of the whole star, with an hourly rollup", STAR),
    Case(
        "dimension-day",
        "a day of customer changes, by snapshot",
        DIMENSION,
        changes.a_day,
        goal=Goal(1),
    ),
    Case("dimension-idle", "no customer changed", DIMENSION, changes.a_write_elsewhere),
    Case(
        "star-day",
        "a day of changes on the whole star",
        STAR,
        changes.a_day,
        goal=Goal(0.1, of="star"),
    ),
    Case(
        "backdated",
        "one customer moved a year ago; the star, with a second rollup by state",
        STAR_BY_STATE,
        changes.a_backdated_move,
    ),
    Case("verify", "verify the star", STAR, changes.untouched, "verify", on_request=True),
    Case("rebuild", "rebuild the star", STAR, changes.untouched, "rebuild", on_request=True),
)


def select(names: Collection[str]) -> list[Case]:
    """The named cases, and those that their goals refer to."""
    yardsticks = {case.goal.of for case in CASES if case.name in names and case.goal}
    return [case for case in CASES if case.name in names or case.name in yardsticks]
