"""Random histories give the same tables in tidemark and in the model."""

from collections import Counter

import pytest

from tests.harness.cells import Servers
from tests.model.plays import play_rounds
from tests.model.probed import MODEL_COUNTS

# Between them, these have both sources and each kind of step. A change to the generator gives
# them other meanings; the counts show whether they still reach every shortcut.
SEEDS = [14, 23, 51, 52, 56, 59]


def test_random_histories_match_the_model(servers: Servers) -> None:
    counts: Counter[str] = Counter()
    for seed in SEEDS:
        play_rounds(seed, servers, counts)
    assert [name for name in MODEL_COUNTS if not counts[name]] == []


@pytest.mark.sanitized
def test_one_whole_star_matches_the_model(servers: Servers) -> None:
    counts: Counter[str] = Counter()
    play_rounds(37, servers, counts)
    assert counts["rollup.periods"] > 0
