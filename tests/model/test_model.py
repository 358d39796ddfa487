"""Random histories give the same tables in tidemark and in the model."""

from collections import Counter

import pytest

from tests.model.history import play_rounds
from tests.model.probed import MODEL_COUNTS
from tools.postgres_server import PostgresServer


def test_random_histories_match_the_model(postgres_server: PostgresServer) -> None:
    counts: Counter[str] = Counter()
    for seed in range(1, 7):
        play_rounds(seed, postgres_server, counts)
    assert [name for name in MODEL_COUNTS if not counts[name]] == []


@pytest.mark.sanitized
def test_one_whole_star_matches_the_model(postgres_server: PostgresServer) -> None:
    counts: Counter[str] = Counter()
    play_rounds(7, postgres_server, counts)
    assert counts["fact.rekeyed"] > 0
