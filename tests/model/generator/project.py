"""Random projects. A step's name says what it is; its entry is drawn anew at each edit."""

from datetime import timedelta
from random import Random
from typing import Any

from tests.model.contract.expressions import KNOWN_CITIES
from tests.model.contract.steps import Entry
from tests.model.generator.amendments import IMPORT, PERSONAL
from tests.model.generator.clock import Clock
from tests.model.generator.feeds import draw_feed, edit_feed
from tests.model.generator.schema import draw_tables

# The steps of a project, each after its inputs, and how often that project is drawn.
LAYOUTS = {
    "customer customer_dim": 2,
    "contract customer_dim": 2,
    "sale totals": 3,
    "sale sale_dim sale_fact": 1,
    "sale date_dim sale_fact totals": 2,
    "customer sale customer_dim sale_fact": 3,
    "customer sale customer_dim sale_fact totals": 6,
    "contract sale customer_dim sale_fact totals": 4,
    "customer clean_customer customer_dim": 2,
    "city customer clean_customer customer_dim": 2,
    "country city customer clean_customer": 2,
    "country city customer clean_city clean_customer": 1,
    "city customer known_city clean_customer": 1,
    "city sale clean_sale sale_fact": 2,
    "city sale clean_sale totals": 1,
    "city customer sale clean_customer customer_dim sale_fact totals": 2,
    "city customer sale clean_customer clean_sale customer_dim date_dim sale_fact totals": 1,
}
MEASURES = {
    "total": "sum(amount)",
    "sales": "count(*)",
    "priced": "count(amount)",
    "prices": "count(DISTINCT amount)",
    "lowest": "min(amount)",
    "highest": "max(amount)",
}


class RandomProject:
    def __init__(self, clock: Clock, recording: str | None, amending: Random) -> None:
        """`recording` is the method that takes the place of each snapshot of a keyed table."""
        self.recording = recording
        self.clock, self.random = clock, clock.random
        self.names = self.random.choices(list(LAYOUTS), list(LAYOUTS.values()))[0].split()
        self.tables = draw_tables(self.random, self.names, "sale_dim" not in self.names)
        has_region = any("region" in table.columns for table in self.tables.values())
        self.member = ["region", "customer_id"] if has_region else ["customer_id"]
        self.has_payer = self._chance(0.4)
        keyed = [name for name, table in self.tables.items() if table.key]
        self.personal = {name: amending.choice(PERSONAL[name]) for name in keyed}
        self.imports = False
        self.entries: dict[str, Entry] = {}
        for name in self.names[: -1 if self._chance(0.15) else None]:
            self.entries[name] = self._draw(name)

    def edit(self) -> None:
        """Adds the last step if it is still missing, and otherwise changes one."""
        name = self.names[-1]
        if name in self.entries:
            weights = [1 if name in self.tables else 4 for name in self.names]
            (name,) = self.random.choices(self.names, weights)
        if name in self.tables:
            self.entries[name] = edit_feed(self.random, self.entries[name])
        else:
            self.entries[name] = self._draw(name)

    def has_watermark(self) -> bool:
        return any("watermark" in entry for entry in self.entries.values())

    def document(self) -> Entry:
        """The content of tidemark.yml."""
        zones = self.clock.zones
        shop: Entry = {"url": "${SOURCE_URL}"}
        if zones.source != zones.project:
            shop["timezone"] = zones.source.key
        document: Entry = {"timezone": zones.project.key, "sources": {"shop": shop}}
        for name, entry in self.entries.items():
            more: Entry = {"personal": self.personal[name]} if name in self.personal else {}
            if self.imports and name == "customer_dim" and "history" in entry:
                more = {"import": IMPORT}
            document.setdefault(self._section(name), {})[name] = entry | more
        return document

    def _section(self, name: str) -> str:
        if name in self.tables:
            return "feeds"
        if name.endswith("_dim"):
            return "dimensions"
        return {"sale_fact": "facts", "totals": "rollups"}.get(name, "tables")

    def _draw(self, name: str) -> Entry:
        if name in self.tables:
            feed = draw_feed(self.random, name, self.tables[name])
            if self.recording and "from" in feed and self.tables[name].key:
                feed.setdefault("capture", self.recording)
            return feed
        entry: Entry = getattr(self, f"_draw_{name}")()
        return entry

    def _draw_known_city(self) -> Entry:
        return {"sql": KNOWN_CITIES, "inputs": ["city"], "key": ["city_id"]}

    def _draw_clean_city(self) -> Entry:
        entry = {"from": "city", "lookups": [self._country_lookup()]}
        return entry | self._checks(["city_name <> 'Metz'"])

    def _draw_clean_customer(self) -> Entry:
        entry: Entry = {"from": "customer"}
        checks = ["name IS NOT NULL", "tier <> 'trial'"]
        if "clean_city" in self.names:
            entry["lookups"] = [self._city_lookup(["city_name", "country_name"])]
        elif "country" in self.names:
            city = self._city_lookup(["city_name", "country_id"])
            entry["lookups"] = [city, self._country_lookup()]
        elif "city" in self.names:
            entry["lookups"] = [self._city_lookup(["city_name"])]
        taken = [name for lookup in entry.get("lookups", []) for name in lookup["take"]]
        if taken:
            checks.append("city_name <> 'Metz'")
        if self._chance(0.6):
            computed = {"label": self.random.choice(["upper(name)", "coalesce(tier, name)"])}
            entry["columns"] = [*self.member, "name", "tier", *taken, *self._some([computed])]
        return entry | self._checks(checks)

    def _draw_clean_sale(self) -> Entry:
        # Which of two twins a delete takes is open, so their results must not depend on their age.
        times = ["sold", "shipped", "latest"] if self.tables["sale"].key else ["sold", "shipped"]
        lookup = self._city_lookup({"town": "city_name"}) | {"at": self.random.choice(times)}
        return {"from": "sale", "lookups": [lookup]} | self._checks(["amount > 0"])

    def _city_lookup(self, take: list[str] | dict[str, str]) -> Entry:
        column = "city_code" if self._chance(0.25) else "city_id"
        source = self._first_of("clean_city", "known_city", "city")
        return {"from": source, "match": {column: column}, "take": take} | self._missing()

    def _country_lookup(self) -> Entry:
        match = {"country_id": "country_id"}
        return {"from": "country", "match": match, "take": ["country_name"]} | self._missing()

    def _missing(self) -> Entry:
        return self._options(0.7, missing=["keep", "reject"])

    def _checks(self, conditions: list[str]) -> Entry:
        checks = {f"check_{n}": text for n, text in enumerate(conditions) if self._chance(0.35)}
        limit = self.random.choice([3, "50%"]) if self._chance(0.15) else "unlimited"
        return {"reject_limit": limit} | ({"checks": checks} if checks else {})

    def _draw_customer_dim(self) -> Entry:
        source = self._first_of("clean_customer", "contract", "customer")
        entry: Entry = {"from": source} | self._options(0.5, surrogate_key=["customer_sk"])
        if source == "contract":
            entry |= {"key": self.member, "effective": "starts"}
        columns = ["name", "tier"]
        if "city" in self.names:
            columns.append("city_name")
        return entry | self._column_lists(columns)

    def _draw_sale_dim(self) -> Entry:
        return {"from": "sale"} | self._column_lists(self._some(["amount", "city_id"]))

    def _column_lists(self, columns: list[str]) -> Entry:
        entry: Entry = {}
        # Facts move only between versions.
        weights = {"history": 7 if "sale_fact" in self.names else 3, "overwrite": 2, "fixed": 1}
        for column in columns:
            (kind,) = self.random.choices(list(weights), list(weights.values()))
            entry.setdefault(kind, []).append(column)
        if entry and self._chance(0.2):
            entry[self.random.choice(list(entry))] = ["*"]
        for kind in ("previous", "current"):
            if columns and self._chance(0.3):
                entry[kind] = {f"{kind}_value": self.random.choice(columns)}
        names = [{"valid_from": "since", "is_current": "is_latest"}, {"version": "edition"}]
        return entry | self._options(0.15, names=names)

    def _draw_date_dim(self) -> Entry:
        first = self.clock.first_day + timedelta(days=self.random.randint(-2, 2))
        days = {"from": first, "to": first + timedelta(days=self.random.randint(0, 5))}
        return {"calendar": days, "surrogate_key": "date_sk"}

    def _draw_sale_fact(self) -> Entry:
        entry: Entry = {"from": self._first_of("clean_sale", "sale")}
        if "totals" in self.names or self._chance(0.85):
            entry["time"] = self.random.choice(["sold", "sold", "shipped"])

        def role(dimension: str, columns: list[str]) -> str:
            own_time = " at shipped" if self._chance(0.25) else ""
            return f"{dimension}({', '.join(columns)}){own_time}"

        roles = {}
        if "customer_dim" in self.names:
            roles["buyer_sk"] = role("customer_dim", self.member)
            if self.has_payer:
                roles["payer_sk"] = role("customer_dim", [*self.member[:-1], "payer_id"])
        if "sale_dim" in self.names:
            roles["sale_sk"] = role("sale_dim", self.tables["sale"].key)
        if "date_dim" in self.names:
            roles["date_sk"] = f"date_dim({self.random.choice(['sold', 'shipped'])})"
        computed = {"extra": self.random.choice(["amount * 2", "amount + 1"])}
        entry["columns"] = ["amount", "city_id", *self._some([computed])]
        if "clean_sale" in self.names:
            entry["columns"].append("town")
        return entry | ({"dimensions": roles} if roles else {})

    def _draw_totals(self) -> Entry:
        entry: Entry = {"from": self._first_of("sale_fact", "clean_sale", "sale")}
        if entry["from"] != "sale_fact":
            entry["time"] = self.random.choice(["sold", "shipped"])
        periods = ["minute", "hour", "hour", "day", "day", "week", "month", "quarter", "year"]
        entry["every"] = self.random.choice(periods)

        by = ["town" if "clean_sale" in self.names else "city_id"]
        if "customer_dim" in self.names and self.has_payer:
            by += ["buyer_sk.tier", "payer_sk.tier", "payer_sk.name"]
        elif "customer_dim" in self.names:
            by += ["customer_dim.tier", "customer_dim.name"]
        if "date_dim" in self.names:
            by.append("date_dim.day_name")
        if by := self._some(by):
            entry["by"] = by
        entry["measures"] = dict(self.random.sample(list(MEASURES.items()), 3))
        return entry | self._options(0.25, lag=["90s", "2h", "1d"], max_span=["5m", "6h", "2d"])

    def _first_of(self, *names: str) -> str:
        return next(name for name in names if name in self.names)

    def _chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def _some[T](self, items: list[T]) -> list[T]:
        return [item for item in items if self._chance(0.5)]

    def _options(self, probability: float, **choices: list[Any]) -> Entry:
        """Each option with that probability, set to one of its choices."""
        return {
            option: self.random.choice(values)
            for option, values in choices.items()
            if self._chance(probability)
        }
