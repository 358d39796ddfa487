"""The benchmark's cases run and pass their own checks, and those checks can fail."""

import sys
from pathlib import Path

import pytest

from bench.capture import suite as capture
from bench.loads import suite as loads
from bench.peers.contestants import CONTESTANTS
from bench.process import measure
from bench.wide.shapes import SHAPES
from tests.bench.running import bench, first_cells, rows
from tests.harness.project import PROGRAM

ON_TIME = "order_number <= 10070 OR order_date = entry_date"


def test_every_load_reports_a_row(tmp_path: Path) -> None:
    output = bench(tmp_path, "loads")
    assert first_cells(output) == list(loads.SUITE.cases)
    assert "no others" in output


def test_a_shape_brings_its_floor_and_the_worst_comes_first(tmp_path: Path) -> None:
    results = rows(bench(tmp_path, "every-row"))
    assert {"plain", "plain day", "every-row changed"} < {row[0] for row in results}
    distances = [float(row[-1].removesuffix("x")) for row in results]
    assert distances == sorted(distances, reverse=True)


def test_the_hand_written_star_equals_that_of_tidemark(tmp_path: Path) -> None:
    output = bench(tmp_path, "peers-pg-star", "--against=sql")
    assert [row[1] for row in rows(output) if row[-1] == "same"] == ["tidemark", "sql"] * 2


@pytest.mark.slow
def test_growth_is_reported(tmp_path: Path) -> None:
    assert len(rows(bench(tmp_path, "growth", "--days=2"))) == 6


@pytest.mark.parametrize(
    ("case", "right", "wrong", "complaint"),
    [
        ("copy", "deletes: keep", "deletes: keep, where: order_number > 1", "the source has"),
        ("peers-pg-star", "deletes: keep}", f"deletes: keep, where: {ON_TIME}}}", "misses late"),
        ("plain", r"history: \[number, city", "overwrite: [number, city", "versions: the source"),
        (
            "peers-pg-dimension",
            "updated_at}",
            "updated_at, deletes: keep}",
            "tidemark: misses deletes",
        ),
    ],
)
def test_a_wrong_result_is_caught(
    tmp_path: Path, case: str, right: str, wrong: str, complaint: str
) -> None:
    """A stand-in for the program spoils the project file before each command."""
    stand_in = tmp_path / "tidemark"
    stand_in.write_text(f"""#!/bin/sh
        [ "$1" = -C ] && sed -i 's/{right}/{wrong}/' "$2/tidemark.yml"
        exec '{PROGRAM.with_name("tidemark")}' "$@"
    """)
    stand_in.chmod(0o755)
    variables = {"TIDEMARK_BUILD": str(tmp_path)}
    options = ["--against=sql", "--orders=10070"]  # the next order is a late one
    assert complaint in bench(tmp_path, case, *options, status=1, variables=variables)


def test_the_peak_of_memory_adds_up_children_that_run_together() -> None:
    hold = f"{sys.executable} -c 'import time; held = b\"x\" * 300_000_000; time.sleep(2)'"
    assert measure(["bash", "-c", f"{hold} & {hold}; wait"]).peak_bytes > 600_000_000


@pytest.mark.slow
def test_every_peer_gives_the_result_that_it_is_known_for(tmp_path: Path) -> None:
    figures = [row for row in rows(bench(tmp_path, "peers")) if row[1] in CONTESTANTS]
    assert {row[1] for row in figures} == set(CONTESTANTS)
    flaws = {(row[1], row[-1]) for row in figures if row[-1] != "same"}
    assert flaws == {("dlt-cursor", "misses deletes")}


@pytest.mark.slow
def test_every_wide_case_reports_a_row(tmp_path: Path) -> None:
    names = set(first_cells(bench(tmp_path, "wide")))
    assert {*SHAPES, "plan", "verify", "rebuild", "status", "`/`", "`/metrics`"} < names


@pytest.mark.slow
def test_every_capture_case_reports_a_row(tmp_path: Path) -> None:
    names = first_cells(bench(tmp_path, "capture", "--capture-rows=2000"))
    assert [name for name in names if "-" in name] == list(capture.SUITE.cases)


def test_undo_forget_and_import_report_a_row(tmp_path: Path) -> None:
    assert first_cells(bench(tmp_path, "amending")) == ["undo", "forget", "import"]
