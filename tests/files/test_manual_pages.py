"""The examples on the manual's pages about files and exports give what they show."""

import os
import re

from tests.files.samples import unquoted
from tests.harness.drop import Drop
from tests.harness.project import REPOSITORY


def blocks(page: str) -> list[str]:
    text = (REPOSITORY / "docs" / page).read_text()
    return re.findall(r"^```\w*\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


def run_without_waiting(drop: Drop, *folders: Drop) -> None:
    for each in (drop, *folders):
        for path in each.project.folder.rglob("*.csv"):
            os.utime(path, (0, path.stat().st_mtime - 60))
    drop.project.run()


def test_files(drop: Drop) -> None:
    project_file, content, staged, raw_rejects, *_ = blocks("files.md")
    drop.project.write(project_file)
    drop.put("stock1.csv", content)
    run_without_waiting(drop)
    printed = drop.project.command("--format", "csv", "sql", "FROM staging.stock ORDER BY id")
    assert printed.stdout == staged
    assert drop.project.command("rejects", "stock", "--raw").stdout == raw_rejects


def test_exports(drop: Drop, second: Drop) -> None:
    project_file, before, after, changes, second_project_file = blocks("exports.md")
    drop.project.write(project_file)
    for content in (before, after):
        drop.put("stock.csv", content)
        run_without_waiting(drop)
    written = unquoted((drop.project.folder / "out/stock-000002.csv").read_bytes())
    assert sorted(written.splitlines()) == sorted(unquoted(changes.encode()).splitlines())

    second.project.write(second_project_file)
    run_without_waiting(second, drop)
    assert second.rows("staging.stock") == drop.rows("staging.stock")
