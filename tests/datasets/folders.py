"""Where the data sets lie."""

import os
from pathlib import Path

import pytest

from tests.harness.project import REPOSITORY


def data_set(name: str) -> Path:
    """The data set's folder. Skips the test if there is none."""
    folder = REPOSITORY / os.environ.get("TIDEMARK_TEST_DATA", "../shared/data") / name
    if not folder.is_dir():
        pytest.skip(f"no {name} folder in $TIDEMARK_TEST_DATA; see tests/datasets/README.md")
    return folder
