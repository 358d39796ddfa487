"""The scripts, the model test and the crash test, as they are, on the other warehouses.

Any other test runs there too with `--warehouse postgres` or `--warehouse trino`.
"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import pytest

from tests.harness.cells import Cell, Servers
from tests.harness.project import Project, Result
from tests.harness.sources import PostgresSource
from tests.model import crashes, plays
from tests.model.probed import Kill, Probed
from tests.scripts.recording import RecordingRunner
from tests.scripts.runner import Runner
from tests.scripts.test_scripts import SCRIPTS, applies
from tests.warehouses.samples import on_postgres, on_servers

# PostgreSQL plays these in every test run, and the rest with the slow tests.
SELECTION = [
    "amending/forget_a_person",
    "amending/undo_a_wrong_update",
    "columns/widened",
    "dimensions/calendar",
    "dimensions/effective_in_any_order",
    "dimensions/fixed_previous_and_current",
    "edits/feed_key",
    "facts/late_and_after_a_delete",
    "keyless/twins",
    "names/quotes_spaces_and_reserved_words",
    "operating/plan",
    "rollups/clock_change",
    "rollups/null_group",
    "stops/duplicate_key",
    "tables/expression_fails_on_a_row",
    "tables/late_change_in_a_lookup",
    "tables/reject_limit",
    "tables/sql",
]

# A script takes Trino half a minute. These have SQL that its other tests do not reach.
ON_TRINO = [
    "amending/undo_returns_the_keys",
    "dimensions/calendar",
    "keyless/twins",
    "names/quotes_spaces_and_reserved_words",
    "rollups/clock_change",
    "stops/duplicate_key",
    "tables/expression_fails_on_a_row",
    "tables/sql",
]


def cases() -> Iterator[object]:
    for name in SELECTION:
        yield pytest.param(name, "postgres")
    for name in ON_TRINO:
        yield pytest.param(name, "trino", marks=pytest.mark.slow)
    for name, script in SCRIPTS.items():
        if name not in SELECTION and applies(script, "postgres"):
            yield pytest.param(name, "postgres", marks=pytest.mark.slow)


@pytest.mark.parametrize(("name", "warehouse"), list(cases()), indirect=["warehouse"])
def test_script(name: str, project: Project, postgres: PostgresSource) -> None:
    Runner(project, postgres).run(SCRIPTS[name])


@on_servers
@pytest.mark.parametrize(
    ("name", "method"),
    [("snapshot/composite_key", "trigger"), ("snapshot/inserts_updates_and_deletes", "log")],
)
def test_recorded(name: str, method: str, project: Project, postgres: PostgresSource) -> None:
    RecordingRunner(project, postgres, method).run(SCRIPTS[name])


@pytest.fixture
def few_rounds_on_trino(warehouse: str, monkeypatch: pytest.MonkeyPatch) -> None:
    if warehouse == "trino":
        monkeypatch.setattr(plays, "ROUNDS", 3)
        monkeypatch.setattr(crashes, "ROUNDS", 3)


@pytest.fixture
def commits_are_finished(warehouse: str, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    """The crash test reads whole steps after a kill. On Trino, the next command makes them so."""
    if warehouse != "trino":
        return
    bystander = Project(tmp_path / "bystander")
    bystander.write("feeds: {absent: {files: absent*.csv, fields: {id: integer}}}")
    run = Probed.run

    def run_and_finish(probed: Probed, words: list[str], kill: Kill | None = None) -> Result | None:
        result = run(probed, words, kill)
        if result is None:
            bystander.command("plan").expect(0)
        return result

    monkeypatch.setattr(Probed, "run", run_and_finish)


@on_servers
@pytest.mark.usefixtures("few_rounds_on_trino")
def test_a_random_history_matches_the_model(servers: Servers) -> None:
    counts: Counter[str] = Counter()
    plays.play_rounds(37, servers, counts)
    assert counts["rounds"] >= 3


@on_postgres
@pytest.mark.slow
@pytest.mark.parametrize("seed", [14, 23, 51, 52, 56, 59])
def test_more_random_histories(seed: int, servers: Servers) -> None:
    counts: Counter[str] = Counter()
    plays.play_rounds(seed, servers, counts)
    assert counts["rounds"] >= 5


@on_servers
@pytest.mark.usefixtures("few_rounds_on_trino", "commits_are_finished")
def test_a_kill_in_every_round(servers: Servers) -> None:
    counts: Counter[str] = Counter()
    crashes.play_kills(14, servers, counts)
    assert counts["kills"] > 0


@on_postgres
@pytest.mark.slow
def test_a_kill_at_each_write_probe(servers: Servers) -> None:
    counts: Counter[str] = Counter()
    crashes.play_sweep(57, servers, counts)
    assert counts["kills at write.before_commit"] > 0


@on_postgres
@pytest.mark.slow
@pytest.mark.parametrize(("seed", "method"), [(33, "snapshot"), (38, "trigger"), (53, "log")])
def test_more_kills(seed: int, method: str, servers: Servers) -> None:
    counts: Counter[str] = Counter()
    crashes.play_kills(seed, servers, counts, Cell("postgres", method))
    assert counts["kills"] > 0
