"""Every file case of the benchmark runs, and passes its own check of the result."""

from pathlib import Path

from bench.files.suite import SUITE
from tests.bench.running import bench, first_cells


def test_every_case_reports_a_row(tmp_path: Path) -> None:
    assert first_cells(bench(tmp_path, "files", "--file-rows=10000")) == list(SUITE.cases)
