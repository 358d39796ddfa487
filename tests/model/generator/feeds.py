"""Random entries for `feeds`."""

from random import Random

from tests.model.contract.steps import Entry, SourceTable


def draw_feed(random: Random, name: str, table: SourceTable) -> Entry:
    entry: Entry = {"from": f"shop.{name}"}
    if random.random() < 0.15:
        entry = {"source": "shop", "query": f"SELECT * FROM {name}"}
    elif random.random() < 0.15:
        entry["where"] = "hidden = 0"
    if table.key and ("query" in entry or not table.has_primary_key):
        entry["key"] = table.key
    entry["deletes"] = random.choice(["apply", "apply", "apply", "keep"])
    if table.key and random.random() < 0.25:
        entry["deleted_when"] = "gone = 1"

    if random.random() < 0.3:
        return entry | draw_watermark(random)
    changed_at = random.choice([None, "stamp", "stamp", "stamp", "stamp", "previous_run"])
    if changed_at:
        entry["changed_at"] = changed_at
    if random.random() < 0.4:
        entry["exclude"] = ["revision"] if changed_at == "stamp" else ["stamp", "revision"]
    return entry


def draw_watermark(random: Random) -> Entry:
    entry: Entry = {"capture": "watermark", "watermark": "stamp"}
    choices: dict[str, list[str | int]] = {
        "reconcile": ["0s", "6h", "1d", "never"],
        "lookback": ["0s", "3h"],
        "lag": ["90s", "2h"],
        "window": ["day", "day", "hour"],
    }
    if random.random() < 0.35:
        entry["watermark"] = "revision"
        choices = {"reconcile": choices["reconcile"], "lookback": [0, 3], "changed_at": ["stamp"]}
    for option, values in choices.items():
        if random.random() < (0.2 if option in ("lag", "window") else 0.5):
            entry[option] = random.choice(values)
    return entry


def edit_feed(random: Random, entry: Entry) -> Entry:
    """The entry with other rows wanted, or another answer to rows that vanish."""
    if entry.get("capture") == "watermark":
        return entry | {"reconcile": random.choice(["0s", "1d", "never"])}
    if "query" in entry or random.random() < 0.5:
        return entry | {"deletes": "keep" if entry["deletes"] == "apply" else "apply"}
    if "where" in entry:
        return {option: value for option, value in entry.items() if option != "where"}
    return entry | {"where": "hidden = 0"}
