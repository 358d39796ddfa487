from pathlib import Path

import pytest

from tests.serve.soak import soak


@pytest.mark.slow
def test_a_short_soak_loses_and_repeats_nothing(tmp_path: Path) -> None:
    outcome = soak(tmp_path, seconds=10, kills=8, seed=1)
    assert outcome.resends > 0
    assert all(outcome.delays.values())
    assert outcome.megabytes[-1] < outcome.megabytes[4] + 10
