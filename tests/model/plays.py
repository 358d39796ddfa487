"""Plays a seed's rounds undisturbed."""

from collections import Counter

from tests.harness.cells import Cell, Servers
from tests.harness.project import Result
from tests.model.amendments import amend, draw_amendment
from tests.model.contract.steps import Row
from tests.model.differences import Difference, differing_rows
from tests.model.history import open_history

ROUNDS = 30


def play_rounds(
    seed: int, servers: Servers, counts: Counter[str], cell: Cell | None = None
) -> None:
    with open_history(seed, servers, counts, cell, replay="rounds") as history:
        for round_ in history.rounds(ROUNDS):
            plan = history.plan(round_.command) if round_.plan else None
            result = history.run(round_.command)
            history.judge(round_, result)
            if plan and (lines := differing_rows("plan", outcomes(result), outcomes(plan))):
                raise Difference("\n".join(lines))
            if round_.verify:
                history.verify(round_.command)
            counts["rounds"] += 1
            counts["rebuilds by name"] += round_.command.verb == "rebuild" and bool(
                round_.command.names
            )
            if amendment := draw_amendment(history, 0.15):
                amend(history, amendment)


def outcomes(result: Result) -> list[Row]:
    """What `run` did to each step, or `plan` says that it would."""
    return [{name: row[name] for name in row if name != "seconds"} for row in result.rows()]
