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


def test_the_readme_lists_every_page() -> None:
    readme = (REPOSITORY / "README.md").read_text()
    assert [page.name for page in PAGES if f"(docs/{page.name})" not in readme] == []


def test_the_reference_has_every_command_and_option(project: Project) -> None:
    reference = (DOCS / "commands.md").read_text()
    overview = project.command("--help").stdout.partition("COMMANDS:")[2]
    commands = re.findall(r"^  (\w+)  +[A-Z]", overview, re.MULTILINE)
    assert "run" in commands
    for command in commands:
        assert re.search(rf"`{command}\b", reference), command
        for option in re.findall(r"--[a-z-]+", project.command(command, "--help").stdout):
            assert option in reference, f"{command} {option}"


def test_the_files_named_for_contributors_exist() -> None:
    paths = re.findall(r"`((?:src|tests)/[\w/.]+)`", (REPOSITORY / "CONTRIBUTING.md").read_text())
    assert paths
    assert [path for path in paths if not (REPOSITORY / path).exists()] == []


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_to_pages_and_headings() -> None:
    for page in [*PAGES, *REPOSITORY.glob("*.md"), *REPOSITORY.glob("examples/**/*.md")]:
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name} links to {file}"
            assert not anchor or anchor in anchors(target), f"{page.name} links to {file}#{anchor}"
