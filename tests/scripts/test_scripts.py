"""Every script, on every kind of source that it applies to."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from tests.harness.project import Project
from tests.harness.sources import SOURCE_KINDS, Source
from tests.scripts.runner import Runner
from tests.scripts.script import Script

FOLDER = Path(__file__).parent


def cases() -> Iterator[object]:
    for path in sorted(FOLDER.rglob("*.test")):
        script = Script.read(path)
        name = path.relative_to(FOLDER).with_suffix("")
        marks = [getattr(pytest.mark, mark) for mark in script.words_after("mark")]
        for kind in script.words_after("only") or SOURCE_KINDS:
            yield pytest.param(script, kind, id=f"{name}-{kind}", marks=marks)


@pytest.mark.parametrize(("script", "source"), list(cases()), indirect=["source"])
def test_script(script: Script, source: Source, project: Project) -> None:
    Runner(project, source).run(script)
