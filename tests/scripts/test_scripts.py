"""Every script, on every kind of source and with every capture method that it applies to."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from tests.harness.cells import METHODS, RECORDING, cells, marks, system_of
from tests.harness.project import Project
from tests.harness.sources import SOURCE_KINDS, Source
from tests.scripts.recording import RecordingRunner, has_snapshot_of_a_table
from tests.scripts.runner import Runner
from tests.scripts.script import Script

FOLDER = Path(__file__).parent
SCRIPTS = {
    str(path.relative_to(FOLDER).with_suffix("")): Script.read(path)
    for path in sorted(FOLDER.rglob("*.test"))
}

# The other folders are about what follows a feed, which is the same for all sources and methods.
ABOUT_CAPTURE = (
    "columns/",
    "edits/feed",
    "edits/del",
    "effective_time/",
    "feeds/",
    "keyless/",
    "names/",
    "operating/plan",
    "operating/pause_a_feed",
    "snapshot/",
    "stops/",
    "watermark/",
)


def applies(script: Script, kind: str, method: str = "") -> bool:
    names = {kind, system_of(kind), method, f"{kind}-{method}"}
    only = script.words_after("only")
    return (not only or not names.isdisjoint(only)) and names.isdisjoint(script.words_after("not"))


def as_written() -> Iterator[object]:
    for name, script in SCRIPTS.items():
        own_marks = [getattr(pytest.mark, mark) for mark in script.words_after("mark")]
        for kind in METHODS if name.startswith(ABOUT_CAPTURE) else SOURCE_KINDS:
            if applies(script, kind):
                yield pytest.param(script, kind, id=f"{name}-{kind}", marks=own_marks + marks(kind))


def under_recording() -> Iterator[object]:
    for name, script in SCRIPTS.items():
        if name.startswith(ABOUT_CAPTURE) and has_snapshot_of_a_table(script):
            for cell in cells(RECORDING):
                if applies(script, cell.kind, cell.method):
                    yield pytest.param(script, cell.kind, cell.method, id=f"{name}-{cell}")


@pytest.mark.parametrize(("script", "kind"), list(as_written()))
def test_script(script: Script, source: Source, project: Project) -> None:
    Runner(project, source).run(script)


@pytest.mark.slow
@pytest.mark.parametrize(("script", "kind", "method"), list(under_recording()))
def test_recorded(script: Script, source: Source, method: str, project: Project) -> None:
    RecordingRunner(project, source, method).run(script)
