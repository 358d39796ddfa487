"""Two tables: every contestant's figures, and tidemark's goals."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from bench import table
from bench.peers.contests import BASELINE, Goal
from bench.peers.environments import PACKAGES
from bench.process import Measurement, typical
from bench.table import Table

FIGURES = {
    "case": "<51",
    "contestant": "<11",
    "time": ">8",
    "over tidemark": ">13",
    "processor": ">9",
    "peak": ">9",
    "result": "<16",
}
GOALS = {
    "case": "<51",
    "tidemark": ">8",
    "fastest peer": "<20",
    "hand-written SQL": ">16",
    "raw COPY": ">8",
    "against the peer": "<27",
    "against COPY": "<26",
}


@dataclass
class Entry:
    """One contestant in one round. After a failure, none of its times count."""

    runs: list[Measurement] = field(default_factory=list)
    flaw: str | None = None
    has_failed: bool = False


@dataclass
class Round:
    title: str
    goal: Goal
    entries: dict[str, Entry]
    copies: list[Measurement] = field(default_factory=list)

    def same_results(self) -> dict[str, Measurement]:
        return {
            name: typical(entry.runs)
            for name, entry in self.entries.items()
            if not entry.flaw and not entry.has_failed
        }


def print_versions(environments: Collection[str]) -> None:
    pins = dict.fromkeys(pin for name in PACKAGES if name in environments for pin in PACKAGES[name])
    print("\nPeers     " + ", ".join(pin.replace("==", " ") for pin in pins))


class Figures:
    def __init__(self) -> None:
        self._table = Table(FIGURES)

    def add(self, played: Round) -> None:
        ours, copy = played.same_results()["tidemark"], typical(played.copies)
        self._table.add(played.title, "raw COPY", table.seconds(copy), table.ratio(copy, ours))
        for name, entry in played.entries.items():
            if entry.has_failed:
                self._table.add("", name, "", "", "", "", "failed")
                continue
            run = typical(entry.runs)
            costs = f"{run.cpu_seconds:.2f} s", table.megabytes(run)
            times = table.seconds(run), table.ratio(run, ours)
            self._table.add("", name, *times, *costs, entry.flaw or "same")


def print_goals(rounds: Sequence[Round]) -> None:
    report = Table(GOALS)
    for each in rounds:
        results, copy, goal = each.same_results(), typical(each.copies), each.goal
        ours, by_hand = results.pop("tidemark"), results.get(BASELINE)
        peers = {name: run for name, run in results.items() if name != BASELINE} or results
        rival = against_rival = ""
        if peers:
            name = min(peers, key=lambda name: peers[name].seconds)
            rival = f"{name} {table.seconds(peers[name])}"
            is_met = ours.seconds * goal.faster <= peers[name].seconds
            verdict = table.verdict(f"{goal.faster:g}x faster", is_met)
            against_rival = f"{verdict} ({table.ratio(peers[name], ours)})"
        against_copy = table.within(goal.within, ours, copy, "COPY") if goal.within else ""
        times = table.seconds(ours), rival, table.seconds(by_hand), table.seconds(copy)
        report.add(each.title, *times, against_rival, against_copy)
