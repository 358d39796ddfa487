"""The benchmark's cases run and pass their own checks, and those checks can fail."""

import sys
from pathlib import Path

import pytest

from bench.capture import suite as capture
from bench.loads import suite as loads
from bench.process import measure
from bench.wide.shapes import SHAPES
from tests.bench.running import bench, first_cells, rows


def test_every_load_reports_a_row(tmp_path: Path) -> None:
    output = bench(tmp_path, "loads")
    assert first_cells(output) == list(loads.SUITE.cases)
    assert "no others" in output


def test_a_shape_brings_its_floor_and_the_worst_comes_first(tmp_path: Path) -> None:
    results = rows(bench(tmp_path, "every-row"))
    assert {"plain", "plain day", "every-row changed"} < {row[0] for row in results}
    distances = [float(row[-1].removesuffix("x")) for row in results]
    assert distances == sorted(distances, reverse=True)


def test_the_peak_of_memory_adds_up_children_that_run_together() -> None:
    hold = f"{sys.executable} -c 'import time; held = b\"x\" * 300_000_000; time.sleep(2)'"
    assert measure(["bash", "-c", f"{hold} & {hold}; wait"]).peak_bytes > 600_000_000


@pytest.mark.slow
def test_every_wide_case_reports_a_row(tmp_path: Path) -> None:
    names = set(first_cells(bench(tmp_path, "wide", "--customers=400")))
    assert {*SHAPES, "plan", "verify", "rebuild", "status", "`/`", "`/metrics`"} < names


@pytest.mark.slow
def test_every_capture_case_reports_a_row(tmp_path: Path) -> None:
    names = first_cells(bench(tmp_path, "capture", "--capture-rows=2000"))
    assert [name for name in names if "-" in name] == list(capture.SUITE.cases)
