"""Every file case of the benchmark runs, and passes its own check of the result."""

import subprocess
import sys
from pathlib import Path

from bench.files.cases import ALL, CASES
from tests.harness.project import REPOSITORY


def test_every_case_reports_a_row(tmp_path: Path) -> None:
    options = ["--file-rows=10000", "--repeat=1", f"--folder={tmp_path}"]
    bench = subprocess.run(
        [sys.executable, "-m", "bench", ALL, *options],
        cwd=REPOSITORY,
        capture_output=True,
        encoding="utf-8",
    )
    assert bench.returncode == 0, bench.stderr
    first_words = [line.partition(" ")[0] for line in bench.stdout.splitlines()]
    assert first_words[-len(CASES) :] == [case.name for case in CASES]
