"""The model test and the crash test, on each source with each method."""

from collections import Counter

import pytest

from tests.harness.cells import METHODS, RECORDING, Cell, Servers, on_cells
from tests.model.crashes import play_kills
from tests.model.plays import play_rounds

# Each history mixes watermark feeds in.
pytestmark = [
    pytest.mark.slow,
    on_cells("snapshot", *RECORDING, kinds=[kind for kind in METHODS if kind != "external"]),
]


@pytest.mark.parametrize("seed", [14, 53])
def test_a_random_history(seed: int, kind: str, method: str, servers: Servers) -> None:
    counts: Counter[str] = Counter()
    play_rounds(seed, servers, counts, Cell(kind, method))
    assert counts["capture.replayed" if method in RECORDING else "rounds"] > 0


def test_a_kill_in_every_round(kind: str, method: str, servers: Servers) -> None:
    counts: Counter[str] = Counter()
    play_kills(33, servers, counts, Cell(kind, method))
    assert counts["kills"] > 0
