"""Every case of the benchmark runs, and passes its own checks of the result."""

import subprocess
import sys
from pathlib import Path

import pytest

from bench.capture import cases as capture_cases
from bench.cases import CASES
from tests.harness.project import REPOSITORY


def bench(folder: Path, *args: str) -> str:
    result = subprocess.run(
        [sys.executable, "-m", "bench", *args, "--repeat=1", f"--folder={folder}"],
        cwd=REPOSITORY,
        capture_output=True,
        encoding="utf-8",
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


def reported(output: str, names: list[str]) -> list[str]:
    return [word for line in output.splitlines() if (word := line.partition(" ")[0]) in names]


def test_every_case_reports_a_row(tmp_path: Path) -> None:
    names = [case.name for case in CASES]
    output = bench(tmp_path, *names, "--customers=2000", "--products=50", "--orders=10000")
    assert reported(output, names) == names
    assert "no others" in output


@pytest.mark.slow
def test_every_capture_case_reports_a_row(tmp_path: Path) -> None:
    names = [case.name for case in capture_cases.CASES]
    assert reported(bench(tmp_path, "capture", "--capture-rows=2000"), names) == names
