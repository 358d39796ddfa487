"""Where the data sets lie."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.harness.project import REPOSITORY
from tests.harness.sources import PostgresSource
from tools.postgres_server import program


def data_set(name: str) -> Path:
    """The data set's folder. Skips the test if there is none."""
    folder = REPOSITORY / os.environ.get("TIDEMARK_TEST_DATA", "../shared/data") / name
    if not folder.is_dir():
        pytest.skip(f"no {name} folder in $TIDEMARK_TEST_DATA; see tests/datasets/README.md")
    return folder


def load_pagila(postgres: PostgresSource) -> None:
    folder = data_set("pagila")
    files = [f"--file={folder / name}" for name in ("schema.sql", "data.sql")]
    subprocess.run(
        [program("psql"), "--no-psqlrc", "--set=ON_ERROR_STOP=1", *files, postgres.url],
        check=True,
        stdout=subprocess.DEVNULL,
    )
