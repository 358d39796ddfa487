"""After a kill, the next run gives the undisturbed result."""

from collections import Counter

from tests.harness.cells import Servers
from tests.model.crashes import play_amending_sweep, play_kills, play_sweep


def test_a_kill_at_each_write_probe(servers: Servers) -> None:
    counts: Counter[str] = Counter()
    play_sweep(57, servers, counts)
    assert counts["kills at write.begin"] > 0
    assert counts["kills at write.before_commit"] > 0
    assert counts["kills at write.after_commit"] > 0


def test_a_kill_in_every_round(servers: Servers) -> None:
    counts: Counter[str] = Counter()
    for seed in (14, 33, 38, 53):
        play_kills(seed, servers, counts)
    assert counts["kills at a random moment"] > 0
    assert counts["kills inside a write"] > 0
    assert counts["kills of undo"] > 0


def test_a_kill_at_each_write_of_a_forget_and_an_undo(servers: Servers) -> None:
    counts: Counter[str] = Counter()
    play_amending_sweep(21, servers, counts)
    assert counts["kills of forget"] > 6
    assert counts["kills of undo"] > 6
    assert counts["rounds after an import"] > 0
