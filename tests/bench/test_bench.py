"""Every case of the benchmark runs, and passes its own checks of the result."""

import subprocess
import sys
from pathlib import Path

from bench.cases import CASES
from tests.harness.project import REPOSITORY


def test_every_case_reports_a_row(tmp_path: Path) -> None:
    names = [case.name for case in CASES]
    sizes = ["--customers=2000", "--products=50", "--orders=10000"]
    bench = subprocess.run(
        [sys.executable, "-m", "bench", *names, *sizes, "--repeat=1", f"--folder={tmp_path}"],
        cwd=REPOSITORY,
        capture_output=True,
        encoding="utf-8",
    )
    assert bench.returncode == 0, bench.stderr
    first_words = [line.partition(" ")[0] for line in bench.stdout.splitlines()]
    assert [word for word in first_words if word in names] == names
    assert "no others" in bench.stdout
