"""Data of unusual shapes: how each is built, loaded, changed and checked.

Every change can be repeated. A member counts its `moves`, so the source knows how many versions a
dimension must hold.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from bench.shop import MID_HISTORY, Sizes
from bench.totals import Totals, same

MOST_VERSIONS = 10_000
FEEDS = 200
COLUMNS = 200
LOOKUPS = 5


@dataclass(frozen=True)
class Change:
    """`floor` names an earlier result to compare with; by default it is the raw COPY."""

    name: str
    sql: str
    floor: str | None = None


@dataclass(frozen=True)
class Shape:
    """A first load, whose `floor` is as a change's, and then each of `changes`."""

    build: str
    project: str
    tables: Sequence[str]
    checks: Sequence[Totals]
    changes: Sequence[Change]
    floor: str | None = None


_A_FEW = "number % 1000 = 1"
_BETWEEN_ORDERS = "timestamp '2025-01-01' + n * (interval '700 days' / {count})"
_VERSIONS = Totals(
    "versions",
    "SELECT count(*) + sum(moves) FROM member",
    "SELECT count(*) FROM member_dim WHERE member_sk > 0",
)


def _move(where: str, at: str = "localtimestamp") -> str:
    return f"""
        UPDATE member SET city = 'Town ' || moves, moves = moves + 1, updated_at = {at}
        WHERE {where};"""


def _members(count: int, columns: str = "n AS id", key: str = "id") -> str:
    return f"""
        CREATE TABLE member AS
        SELECT {columns}, n AS number, 'City ' || pick(n, 1, 5000) AS city, 0 AS moves,
               timestamp '2024-01-01' AS updated_at
        FROM generate_series(1, {count}) AS n;
        ALTER TABLE member ADD PRIMARY KEY ({key});"""


def _current(sums: str = "", source: str = "member") -> Totals:
    select = f"SELECT count(*), sum(number::bigint * ascii(md5(city))){sums}"
    return same("member_dim", select, source, "member_dim WHERE is_current")


def _star(
    sizes: Sizes,
    *,
    id_of: str = "{}",
    has_region: bool = False,
    buyer: str = "NULL",
    dimension: str = "",
    feed: str = "",
) -> Shape:
    """Members and their sales. Keys are `id_of` a number; `buyer` may pick sale n's member."""
    members, sales = max(1, sizes.customers // 4), max(1, sizes.orders // 10)

    def key(number: str, prefix: str = "") -> str:
        region = f"'Region ' || {number} % 50 AS {prefix}region, " if has_region else ""
        return f"{region}{id_of.format(number)} AS {prefix}id"

    def new_sales(numbers: str, time: str) -> str:
        return f"""
            SELECT {key("n")}, {key("buyer", "member_")}, n AS serial, buyer, {time} AS sold_at,
                   (pick(n, 3, 99900) / 100.0)::numeric(10, 2) AS amount
            FROM {numbers} AS n, coalesce({buyer}, 1 + pick(n, 2, {members})) AS buyer;"""

    own, foreign = ("region, id", "member_region, member_id") if has_region else ("id", "member_id")
    today = f"""
        (SELECT max(serial) FROM sale) AS s(last),
        generate_series(last + 1, last + {max(1, sales // 1000)})"""
    return Shape(
        build=f"""
            {_members(members, key("n"), own)}
            CREATE TABLE sale AS
            {new_sales(f"generate_series(1, {sales})", _BETWEEN_ORDERS.format(count=sales))}
            ALTER TABLE sale ADD PRIMARY KEY ({own});
            CREATE INDEX ON sale (sold_at);""",
        project=f"""
feeds:
  member: {{from: shop.member, changed_at: updated_at, {feed}}}
  sale: {{from: shop.sale, capture: watermark, watermark: sold_at, deletes: keep}}
dimensions:
  member_dim: {{from: member, surrogate_key: member_sk, history: [number, city], {dimension}}}
facts:
  sale_fact:
    from: sale
    time: sold_at
    dimensions:
      member_sk: member_dim({foreign})
    columns: [amount]
""",
        tables=("member", "sale"),
        checks=(
            _current(),
            _VERSIONS,
            Totals(
                "sale_fact",
                "SELECT count(*), sum(amount), sum(buyer) FROM sale",
                """SELECT count(*), sum(amount), sum(number)
                   FROM sale_fact JOIN member_dim USING (member_sk)
                   WHERE sold_at >= valid_from AND sold_at < valid_to""",
            ),
        ),
        changes=(
            Change(
                "backdated",
                _move("number = 1", f"{MID_HISTORY} + moves * interval '1 second'"),
                "plain backdated",
            ),
            Change(
                "day",
                f"{_move(_A_FEW)} INSERT INTO sale {new_sales(today, 'localtimestamp')}",
                "plain day",
            ),
        ),
        floor="plain",
    )


def plain(sizes: Sizes) -> Shape:
    star = _star(sizes)
    return replace(star, changes=[replace(each, floor=None) for each in star.changes], floor=None)


def every_row(sizes: Sizes) -> Shape:
    return replace(_star(sizes), changes=[Change("changed", _move("true"), "plain")])


def text_keys(sizes: Sizes) -> Shape:
    return _star(sizes, id_of="md5({}::text)")


def composite_keys(sizes: Sizes) -> Shape:
    return _star(sizes, id_of="{} / 50", has_region=True)


def one_customer(sizes: Sizes) -> Shape:
    star = _star(sizes, buyer="CASE WHEN n % 2 = 0 THEN 1 END")
    backdated, day = star.changes  # the first rewrites a quarter of the facts
    return replace(star, changes=[replace(backdated, floor="plain"), day])


def _versions(sizes: Sizes) -> int:
    return min(MOST_VERSIONS, sizes.customers)


def many_periods(sizes: Sizes) -> Shape:
    """The source keeps a row for each period. The member has one sale in a hundred."""
    count = _versions(sizes)
    star = _star(
        sizes,
        buyer="CASE WHEN n % 100 = 0 THEN 1 END",
        dimension="key: [id], effective: updated_at",
    )
    periods = f"""
        ALTER TABLE member DROP CONSTRAINT member_pkey, ADD PRIMARY KEY (id, moves);
        INSERT INTO member
        SELECT 1, 1, 'Town ' || n, n, {_BETWEEN_ORDERS.format(count=count)}
        FROM generate_series(1, {count - 1}) AS n;
        CREATE VIEW latest AS SELECT DISTINCT ON (id) * FROM member ORDER BY id, moves DESC;"""
    one_more = f"""
        INSERT INTO member SELECT id, number, 'Town ' || moves + 1, moves + 1, localtimestamp
        FROM latest WHERE {_A_FEW}"""
    versions = replace(_VERSIONS, in_source="SELECT count(*) FROM member")
    return replace(
        star,
        build=star.build + periods,
        checks=[_current(source="latest"), versions, star.checks[-1]],
        changes=[Change("day", one_more, "plain day")],
    )


def many_changes(sizes: Sizes) -> Shape:
    """A trigger records each of one member's changes."""
    star = _star(sizes, feed="capture: trigger")
    burst = f"""
        DO $$ BEGIN FOR n IN 1..{_versions(sizes)} LOOP
            SET LOCAL synchronous_commit = off;
            {_move("id = 1", "clock_timestamp()")} COMMIT;
        END LOOP; END $$"""
    return replace(star, changes=[Change("burst", burst, "plain day"), star.changes[-1]])


def _dimension(count: int, columns: Sequence[str], sums: str) -> Shape:
    return Shape(
        build=_members(max(1, count), ", ".join(["n AS id", *columns])),
        project="""
feeds:
  member: {from: shop.member, changed_at: updated_at}
dimensions:
  member_dim: {from: member, surrogate_key: member_sk, history: "*"}
""",
        tables=["member"],
        checks=[_current(f", {sums}"), _VERSIONS],
        changes=[Change("day", _move(_A_FEW))],
    )


def many_columns(sizes: Sizes) -> Shape:
    kinds = [
        ("pick(n, {}, 1000000)", "sum(c{})"),
        ("'Text ' || pick(n, {}, 1000000)", "sum(ascii(md5(c{})))"),
        ("(pick(n, {}, 1000000) / 100.0)::numeric(10, 2)", "sum(c{})"),
        ("date '2020-01-01' + pick(n, {}, 2000)", "sum(c{} - date '2020-01-01')"),
    ]
    added = {number: kinds[number % len(kinds)] for number in range(COLUMNS - 5)}
    return _dimension(
        sizes.customers // 20,
        [f"{value.format(number)} AS c{number}" for number, (value, _) in added.items()],
        ", ".join(total.format(number) for number, (_, total) in added.items()),
    )


def long_text(sizes: Sizes) -> Shape:
    """About 10 kB to a row, and 1 MB in one row of 1,000."""
    words = f"generate_series(1, CASE WHEN {_A_FEW.replace('number', 'n')} THEN 30000 ELSE 300 END)"
    note = f"(SELECT string_agg(md5(n || '-' || word), ' ') FROM {words} AS word) AS note"
    return _dimension(sizes.customers // 200, [note], "sum(length(note) * ascii(md5(note)))")


def many_feeds(_: Sizes) -> Shape:
    names = [f"list_{number}" for number in range(FEEDS)]

    def totals(schema: str) -> str:
        rows = " UNION ALL ".join(f"SELECT * FROM {schema}.{name}" for name in names)
        return f"SELECT count(*), sum(id * amount) FROM ({rows}) AS lists"

    return Shape(
        build="".join(
            f"""CREATE TABLE {name} (id int PRIMARY KEY, label text, amount int);
                INSERT INTO {name}
                SELECT n, 'Item ' || n, pick(n, {salt}, 1000) FROM generate_series(1, 100) AS n;"""
            for salt, name in enumerate(names)
        ),
        project="feeds:\n" + "".join(f"  {name}: {{from: shop.{name}}}\n" for name in names),
        tables=names,
        checks=[Totals("the feeds", totals("public"), totals("staging"))],
        changes=[
            Change(name, "".join(f"UPDATE {t} SET amount = amount + 1 WHERE id = 1;" for t in some))
            for name, some in (("one changed", names[:1]), ("all changed", names))
        ],
    )


def lookups(sizes: Sizes) -> Shape:
    """Each level has a quarter of the rows of the one before, which refers to it."""
    counts = [max(1, sizes.customers // 4 ** (level + 1)) for level in range(LOOKUPS + 2)]
    levels = range(1, LOOKUPS + 1)
    tables = [f"level_{level}" for level in range(LOOKUPS + 1)]
    chain = "".join(
        f"      - {{from: level_{n}, match: {{up_{n - 1}: id}}, take: [up_{n}, label_{n}]}}\n"
        for n in levels
    )
    joins = " ".join(f"JOIN level_{n} ON level_{n}.id = up_{n - 1}" for n in levels)
    labels = ", ".join(f"sum(ascii(md5(label_{n})))" for n in levels)
    return Shape(
        build="".join(
            f"""CREATE TABLE {name} AS
                SELECT n AS id, 1 + pick(n, {n}, {counts[n + 1]}) AS up_{n},
                       'Label ' || n AS label_{n}
                FROM generate_series(1, {counts[n]}) AS n;
                ALTER TABLE {name} ADD PRIMARY KEY (id);"""
            for n, name in enumerate(tables)
        ),
        project="feeds:\n"
        + "".join(f"  {name}: {{from: shop.{name}}}\n" for name in tables)
        + f"tables:\n  flat:\n    from: level_0\n    lookups:\n{chain}",
        tables=tables,
        checks=[same("flat", f"SELECT count(*), {labels}", f"level_0 {joins}", "staging.flat")],
        changes=[
            Change(name, f"UPDATE level_{n} SET label_{n} = label_{n} || '+' WHERE id % 1000 = 1")
            for name, n in (("near end", 0), ("far end", LOOKUPS))
        ],
    )


SHAPES: dict[str, tuple[str, Callable[[Sizes], Shape]]] = {
    "plain": ("a small star: a quarter of the customers, a tenth of the orders", plain),
    "every-row": ("the same, and then every member changes", every_row),
    "text-keys": ("the same with keys of 32 characters", text_keys),
    "composite-keys": ("the same with keys of a text and a number", composite_keys),
    "one-customer": ("the same, where one member has half of the facts", one_customer),
    "many-periods": (f"the same, where one has {MOST_VERSIONS:,} `effective` rows", many_periods),
    "many-changes": (f"the same, where a trigger sees {MOST_VERSIONS:,} of one", many_changes),
    "many-columns": (f"a dimension of {COLUMNS} columns, a twentieth of the rows", many_columns),
    "long-text": ("a dimension with 10 kB of text to a row, 1 in 200 of the rows", long_text),
    "many-feeds": (f"{FEEDS} feeds of 100 rows", many_feeds),
    "lookups": (f"a chain of {LOOKUPS} lookups, for a quarter of the customers", lookups),
}
