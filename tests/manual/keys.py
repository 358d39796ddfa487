"""Writes docs/keys.md from the program's schema: `python -m tests.manual.keys`."""

from collections.abc import Iterator
from typing import Any

from tests.harness.project import REPOSITORY
from tests.harness.schema import schema

PAGE = REPOSITORY / "docs/keys.md"

_OPENING = """# Every key of the project file

[The project file](project-file.md) says how values are written. Keys in **bold** are required.
This page is made from `tidemark schema`.
"""

# In the order of the page: where each kind of mapping stands, and the page that explains it.
_PLACES = {
    "project": ("At the top", "project-file.md"),
    "source": ("Under `sources`", "sources.md"),
    "feed": ("Under `feeds`", "feeds.md"),
    "file feed": ("Under `feeds`, with `files`", "files.md"),
    "field": ("Under a feed's `fields`", "files.md#fields"),
    "pushed feed": ("Under `feeds`, with `capture: push`", "push.md"),
    "table": ("Under `tables`", "tables.md"),
    "lookup": ("Under a table's `lookups`", "tables.md#lookups-and-rejects"),
    "SQL table": ("Under `tables`, with `sql`", "tables.md#sql-tables"),
    "dimension": ("Under `dimensions`", "dimensions.md"),
    "bookkeeping names": ("A dimension's `names`", "dimensions.md#bookkeeping-columns"),
    "import": ("A dimension's `import`", "recipes.md#there-is-an-old-warehouse"),
    "calendar": ("Under `dimensions`, with `calendar`", "dimensions.md#calendar"),
    "range of days": ("The value of `calendar`", "dimensions.md#calendar"),
    "fact": ("Under `facts`", "facts.md"),
    "rollup": ("Under `rollups`", "rollups.md"),
    "export": ("Under `exports`", "exports.md"),
    "job": ("Under `jobs`", "jobs.md"),
    "wait for a file": ("A job's `wait_for`", "jobs.md#waiting-for-a-file"),
    "mail server": ("The value of `mail`", "jobs.md#alerts"),
}


def mappings() -> Iterator[dict[str, Any]]:
    yield schema()
    for mapping in schema()["definitions"].values():
        while "else" in mapping:
            mapping = mapping["else"]
        yield mapping


def page() -> str:
    lines = [_OPENING]
    first_told: dict[tuple[str, str], str] = {}
    for mapping in sorted(mappings(), key=lambda each: list(_PLACES).index(each["title"])):
        title = mapping["title"]
        place, topic = _PLACES[title]
        lines += [f"## {title[0].upper()}{title[1:]}\n", f"{place}. See [{topic}]({topic}).\n"]
        lines += ["| key | meaning |", "|---|---|"]
        repeated: dict[str, list[str]] = {}
        for name, key in mapping["properties"].items():
            shown = f"**`{name}`**" if name in mapping.get("required", []) else f"`{name}`"
            owner = first_told.setdefault((name, key["description"]), title)
            if owner == title:
                lines.append(f"| {shown} | {key['description']} |")
            else:
                repeated.setdefault(owner, []).append(shown)
        for owner, names in repeated.items():
            link = f"[{owner}](#{owner.lower().replace(' ', '-')})"
            lines.append(f"| {', '.join(names)} | As for a {link}. |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page())
