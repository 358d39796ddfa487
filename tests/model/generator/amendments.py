"""What a project needs for `forget` and `import`."""

from datetime import timedelta
from itertools import pairwise
from random import Random

from tests.model.contract.steps import Entry, Row, SourceTable
from tests.model.generator.clock import Clock
from tests.model.generator.schema import VALUES, draw_type

PERSONAL = {
    "country": [["country_name"]],
    "city": [["city_name"]],
    "customer": [["name"], ["name", "tier"], ["name", "city_id"]],
    "contract": [["name"], ["name", "tier"]],
    "sale": [["payer_id"], ["city_id", "shipped"]],
}
OLD_TABLE = "old_dim"
IMPORT: Entry = {
    "from": f"shop.{OLD_TABLE}",
    "effective": "since",
    "expires": "until",
    "surrogate_key": "old_sk",
}


def draw_old_table(random: Random, member: list[str], clock: Clock) -> SourceTable:
    """A type 2 table whose keys and times lie among those that the history will have."""
    time_type = random.choice(["date", "timestamptz"])
    values = ["name", "tier"][: random.randint(1, 2)]
    columns = {name: draw_type(random, name) for name in member + values}
    columns |= {"old_sk": "integer", "since": time_type, "until": time_type}
    start = clock.first_day if time_type == "date" else clock.now
    keys = random.sample(range(1, 30), 16)
    rows: list[Row] = []
    for key in sorted({tuple(random.choice(VALUES[name]) for name in member) for _ in range(4)}):
        days = sorted(random.sample([-40, -20, -9, -5, -2, -1, 0, 2], random.randint(2, 4)))
        for since, until in pairwise(start + timedelta(days=day) for day in days):
            row = dict(zip(member, key, strict=True))
            row |= {name: random.choice(VALUES[name]) for name in values}
            ends = random.choice([until, None])
            rows.append(row | {"old_sk": keys.pop(), "since": since, "until": ends})
    return SourceTable(columns, ["old_sk"], has_primary_key=True, rows=rows)
