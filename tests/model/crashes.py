"""Plays a seed's rounds with kills. The next run must give the undisturbed result."""

from collections import Counter
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from itertools import count
from random import Random

from tests.harness.cells import Cell, Servers
from tests.model.amendments import Amendment, amend, draw_amendment, draw_forget, draw_undo
from tests.model.contract.steps import Command, Step, Tables
from tests.model.differences import Difference, bag, differing_rows
from tests.model.generator.rounds import Round
from tests.model.history import History, arguments, open_history
from tests.model.probed import Kill

ROUNDS = 12
TASKS = "tidemark.tasks"


def play_kills(seed: int, servers: Servers, counts: Counter[str], cell: Cell | None = None) -> None:
    """Kills each round once, so that damage which shows only later has time to show."""
    random = Random(f"kills {seed}")
    with open_history(seed, servers, counts, cell, replay="kills") as history:
        for round_ in history.rounds(ROUNDS):
            share, probed = random.random(), history.probed
            if random.random() < 0.5:
                kill = Kill(probe=1 + int(share * probed.write_probes))
            else:
                # Leans to the end, as the program does nothing to the warehouse while it starts.
                kill = Kill(seconds=share**0.5 * probed.seconds)
            kill_and_recover(history, round_, kill)
            if amendment := draw_amendment(history, 0.3):
                amend(history, amendment, Kill(probe=random.randint(1, probed.write_probes)))


def play_sweep(seed: int, servers: Servers, counts: Counter[str], cell: Cell | None = None) -> None:
    """Kills the first load, and one later run, at each of their write probes in turn."""
    with open_history(seed, servers, counts, cell, replay="sweep") as history:
        for round_ in history.rounds(5):
            if history.round_number in (1, 5):
                sweep(history, round_)
            else:
                history.judge(round_, history.run(round_.command))


def play_amending_sweep(
    seed: int, servers: Servers, counts: Counter[str], cell: Cell | None = None
) -> None:
    """Kills a forget and an undo at each of their write probes. A run follows each kill."""
    with open_history(seed, servers, counts, cell, replay="amending") as history:
        for round_ in history.rounds(4):
            history.judge(round_, history.run(round_.command))
        if not history.settled:
            return
        run = replace(round_, command=Command("run", round_.command.now, allow_deletes=True))
        amendments: list[Amendment | None] = [draw_forget(history), draw_undo(history)]
        for amendment in [each for each in amendments if each]:
            for probe in attempts(history):
                was_killed = amend(history, amendment, Kill(probe=probe))
                history.judge(run, history.run(run.command))
                if not was_killed:
                    break


def attempts(history: History) -> Iterator[int]:
    """Counts from 1, and each time puts the warehouse and the model back to where they are now."""
    referee = history.referee
    restore = history.project.store.back_up()
    for attempt in count(1):
        history.referee = deepcopy(referee)
        restore()
        yield attempt


def sweep(history: History, round_: Round) -> None:
    for probe in attempts(history):
        if not kill_and_recover(history, round_, Kill(probe=probe)):
            return


def kill_and_recover(history: History, round_: Round, kill: Kill) -> bool:
    """Returns whether the kill came before the command's end."""
    before = history.read(TASKS)
    if result := history.probed.run(arguments(round_.command), kill):
        history.judge(round_, result)
        return False

    history.log.append(f"-- killed {kill}, and started again")
    between = history.read(TASKS)
    committed = {name for name, _ in last_runs(between) - last_runs(before)}
    after = history.judge(round_, history.run(round_.command), loaded_twice=committed)
    for step in history.referee.model.steps.values():
        check_whole(step, before, between, after)
    return True


def last_runs(tables: Tables) -> set[tuple[str, int]]:
    return {(task["name"], task["last_run"]) for task in tables[TASKS] if task["status"] == "ok"}


def check_whole(step: Step, before: Tables, between: Tables, after: Tables) -> None:
    """A killed run leaves a step as it was, or done. Only steps that go in slices stop between."""
    if "window" in step.entry or "max_span" in step.entry:
        return
    names = list(step.tables())
    for state in (before, after):
        if all(bag(between[name]) == bag(state[name]) for name in names):
            return
    lines = [line for name in names for line in differing_rows(name, after[name], between[name])]
    raise Difference("\n".join([f"the kill left half of {step.name}", *lines]))
