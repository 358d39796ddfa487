"""Runs the benchmark as a user does, on a tiny shop, and reads its tables."""

import subprocess
import sys
from collections.abc import Mapping
from os import environ
from pathlib import Path

from tests.harness.project import REPOSITORY

TINY = ("--customers=2000", "--products=50", "--orders=10000", "--repeat=1")


def bench(folder: Path, *args: str, status: int = 0, variables: Mapping[str, str] = {}) -> str:
    """What it printed: its results or, if it is to fail, its messages."""
    result = subprocess.run(
        [sys.executable, "-m", "bench", *TINY, *args, f"--folder={folder}"],
        cwd=REPOSITORY,
        env={**environ, **variables},
        capture_output=True,
        encoding="utf-8",
    )
    assert result.returncode == status, result.stderr
    return result.stderr if status else result.stdout


def rows(output: str) -> list[list[str]]:
    """The cells of all tables, without their headings."""
    tables = [part.splitlines()[2:] for part in output.split("\n\n") if part.startswith("|")]
    return [[cell.strip() for cell in line.split("|")[1:-1]] for each in tables for line in each]


def first_cells(output: str) -> list[str]:
    return [row[0] for row in rows(output)]
