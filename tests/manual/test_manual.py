"""The manual's examples give the tables that it shows, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

from tests.harness.project import REPOSITORY, Project
from tests.harness.sources import SqliteSource
from tests.manual.markdown import examples
from tests.scripts.runner import Runner

DOCS = REPOSITORY / "docs"
PAGES = sorted(DOCS.glob("*.md"))
EXAMPLES = {
    f"{page.stem}-{number}": script
    for page in PAGES
    for number, script in enumerate(examples(page), start=1)
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_example(name: str, project: Project, sqlite: SqliteSource) -> None:
    Runner(project, sqlite).run(EXAMPLES[name])


@pytest.mark.parametrize("page", ["dimensions", "facts", "rollups", "tables"])
def test_a_teaching_page_has_checked_tables(page: str) -> None:
    verbs = [step.verb for script in examples(DOCS / f"{page}.md") for step in script.steps]
    assert verbs.count("expect") >= 2


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_to_pages_and_headings() -> None:
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name} links to {file}"
            assert not anchor or anchor in anchors(target), f"{page.name} links to {file}#{anchor}"
