"""The JSON Schema takes the projects that the program takes, and objects to wrong ones."""

import ast
import json
import re
import textwrap
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

import pytest
import yaml  # type: ignore[import-untyped]
from jsonschema import Draft7Validator  # type: ignore[import-untyped]

from tests.commands.test_project_errors import IN_THE_FILE_ALONE, SOUND
from tests.harness.project import REPOSITORY, Project
from tests.harness.schema import objections, schema
from tests.manual import keys
from tests.model.generator.clock import Clock
from tests.model.generator.project import RandomProject
from tests.scripts.script import Script


def files(pattern: str, *folders: str) -> list[Path]:
    return sorted(path for folder in folders for path in (REPOSITORY / folder).rglob(pattern))


def project_files() -> Iterator[tuple[Path, str]]:
    for path in files("*.yml", "bench", "demo", "examples", "tests"):
        if "feeds:" in (text := path.read_text()):  # The benchmarks also have loose entries.
            yield path, text


def samples_in_pages() -> Iterator[tuple[Path, str]]:
    for page in [REPOSITORY / "README.md", *files("*.md", "docs", "examples")]:
        for text in re.findall(r"^```yaml\n(.*?)^```$", page.read_text(), re.M | re.S):
            yield page, text


def projects_of_scripts() -> Iterator[tuple[Path, str]]:
    for path in files("*.test", "tests"):
        yield from ((path, step.body) for step in Script.read(path).steps if step.verb == "project")


def projects_in_python() -> Iterator[tuple[Path, str]]:
    """Those that are written out whole, and not put together."""
    for path in files("*.py", "tests"):
        for node in ast.walk(ast.parse(path.read_text())):
            match node:
                case (
                    ast.Assign(value=ast.Constant(str(text)))
                    | ast.Call(args=[ast.Constant(str(text))])
                ):
                    if re.search(r"^ *feeds:\s", text, re.M) and not re.search(
                        r"\{\w*\}|\{\{", text.replace("${", "")
                    ):
                        yield path, textwrap.dedent(text)


def random_projects() -> Iterator[tuple[int, str]]:
    for seed in range(30):
        yield (
            seed,
            yaml.safe_dump(RandomProject(Clock(Random(seed)), None, Random(seed)).document()),
        )


type Finder = Callable[[], Iterator[tuple[object, str]]]

# With the least number that each must find.
PROJECTS: dict[Finder, int] = {
    project_files: 10,
    samples_in_pages: 20,
    projects_of_scripts: 150,
    projects_in_python: 20,
    random_projects: 30,
}


@pytest.mark.parametrize("kind", PROJECTS, ids=lambda kind: kind.__name__)
def test_it_takes_the_projects_of_this_repository(kind: Finder) -> None:
    projects = list(kind())
    assert len(projects) >= PROJECTS[kind]
    assert [(place, found) for place, text in projects if (found := objections(text))] == []


WRONG = {
    name: SOUND.replace(*IN_THE_FILE_ALONE[name][:2])
    for name in (
        "section",
        "key",
        "nested key",
        "bookkeeping column",
        "capture",
        "period",
        "duration",
        "size",
        "limit",
    )
} | {
    "required key": "facts: {a: {time: at}}",
    "key of another kind of feed": "feeds: {a: {files: a.csv, watermark: id}}",
    "key of a file feed": "feeds: {a: {capture: push, sheet: one}}",
    "key of a plain table": "tables: {a: {sql: SELECT 1, inputs: [], checks: {}}}",
    "calendar": "dimensions: {a: {calendar: {from: 2025-01-01, to: 2025-02-01}, key: a}}",
    "type": "feeds: {a: {files: a.csv, fields: {id: intger}}}",
    "key of a field": "feeds: {a: {files: a.csv, fields: {id: {tpye: text}}}}",
    "flag": "feeds: {a: {files: a.csv, header: maybe}}",
    "list for a value": "feeds: {a: {files: a.csv, sheet: [one, two]}}",
    "key of a job": "feeds: {a: {files: a.csv}}\njobs: {b: {retrys: 2}}",
    "count": "feeds: {a: {files: a.csv}}\njobs: {b: {retries: -2}}",
    "source without a URL": "sources: {s: {timezone: UTC}}\nfeeds: {a: {files: a.csv}}",
}


@pytest.mark.parametrize("mistake", WRONG)
def test_it_objects_where_the_program_does(mistake: str, project: Project) -> None:
    assert objections(WRONG[mistake])
    project.write(WRONG[mistake])
    project.command("jobs").expect(2, "tidemark.yml, line")


def test_it_is_a_schema_that_describes_every_key() -> None:
    Draft7Validator.check_schema(schema())
    for mapping in keys.mappings():
        for name, key in mapping["properties"].items():
            assert key["description"].endswith("."), f"{name} of a {mapping['title']}"


def test_init_points_editors_at_it(project: Project) -> None:
    project.command("init").expect(0)
    text = (project.folder / "tidemark.yml").read_text()
    pointer = re.match(r"# yaml-language-server: \$schema=(.*)\n", text)
    assert pointer
    assert json.loads((project.folder / pointer[1]).read_text()) == schema()
    assert objections(text) == []


def test_the_manual_lists_its_keys() -> None:
    assert keys.PAGE.read_text() == keys.page(), "run `python -m tests.manual.keys`"
