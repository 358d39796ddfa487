"""Plays `undo` and `forget` between the rounds of a history."""

from dataclasses import dataclass

from tests.model.contract.feeds import SnapshotFeed
from tests.model.contract.steps import Command, Key
from tests.model.differences import Difference
from tests.model.history import History
from tests.model.probed import Kill
from tests.model.referee import RUNS, Referee

STEPS = "tidemark.steps"


@dataclass(frozen=True)
class Undo:
    run: int

    def words(self) -> list[str]:
        return ["undo", str(self.run)]

    def make(self, referee: Referee) -> Command:
        """Edits the model's captured history. The command brings the rest in line."""
        referee.undo(self.run)
        return Command("undo", referee.last_run_time)


@dataclass(frozen=True)
class Forget:
    feed: str
    key: Key

    def words(self) -> list[str]:
        return ["forget", self.feed, *map(str, self.key)]

    def make(self, referee: Referee) -> Command:
        referee.model.forget(self.feed, self.key)
        return Command("forget", referee.last_run_time, (self.feed,))


type Amendment = Undo | Forget


def draw_undo(history: History) -> Undo:
    random, beginnings = history.generator.amending, history.referee.beginnings
    return Undo(random.choice(beginnings[-random.choice([1, 2, 4, 30]) :]).run)


def draw_forget(history: History) -> Forget | None:
    model = history.referee.model
    choices = [
        Forget(name, key)
        for name, step in model.steps.items()
        if isinstance(step, SnapshotFeed) and step.key
        if not model.downstream([name]) & model.paused
        for key in step.latest()
    ]
    if not choices:
        return None
    random = history.generator.amending
    feed = random.choice(sorted({choice.feed for choice in choices}))
    return random.choice([choice for choice in choices if choice.feed == feed])


def draw_amendment(history: History, probability: float) -> Amendment | None:
    random = history.generator.amending
    if not history.settled or random.random() >= probability:
        return None
    return draw_undo(history) if random.random() < 0.6 else draw_forget(history)


def amend(history: History, amendment: Amendment, kill: Kill | None = None) -> bool:
    """Returns whether it was killed. What it then left undone is for the next rounds to finish."""
    referee, words = history.referee, amendment.words()
    history.log.append(f"-- tidemark {' '.join(words)}")
    result = history.probed.run([*words, "--yes"], kill)
    tables = history.read(STEPS)
    if result is None:
        history.log.append(f"-- killed {kill}")
        history.counts[f"kills of {words[0]}"] += 1
    if all(row["run"] <= referee.last_run for row in tables[RUNS]):
        if result:
            raise Difference(f"{words} did nothing:\n{result}")
        referee.compare(tables)
        return True

    command = amendment.make(referee)
    # Each step is logged with the amendment itself, and takes time only in its own turn.
    statuses = {
        row["name"]: row["status"]
        for row in tables[STEPS]
        if row["run"] > referee.last_run and row["name"] in referee.model.taking_part(command)
        if result or row["seconds"] > 0 or row["status"] != "ok"
    }
    try:
        referee.judge(command, {}, statuses, tables, is_cut_short=result is None)
    except Difference as difference:
        raise Difference(f"after {words}, {difference}\n{result}") from None
    if result:
        result.expect(1 if "failed" in statuses.values() else 0)
    history.counts[words[0]] += 1
    return result is None
