"""Runs the model test and the crash test for as long as asked, and prints what they covered."""

import argparse
import itertools
import math
import random
import sys
import time
from collections import Counter

from tests.harness.cells import Servers, cells
from tests.model.crashes import play_amending_sweep, play_kills, play_sweep
from tests.model.differences import Difference
from tests.model.plays import play_rounds
from tests.model.probed import CRASH_COUNTS, MODEL_COUNTS

PLAYS = {
    "rounds": play_rounds,
    "kills": play_kills,
    "sweep": play_sweep,
    "amending": play_amending_sweep,
}
CELLS = {str(cell): cell for cell in cells() if cell.method != "watermark"}
ROUNDS, KILLS = 10_000, 500
PROGRESS_SECONDS = 30


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev soak", description=__doc__)
    add = parser.add_argument
    add("--rounds", type=int, metavar="N", help=f"compare at least N runs (default {ROUNDS})")
    add("--kills", type=int, metavar="N", help=f"kill at least N runs (default {KILLS})")
    add("--minutes", type=float, metavar="M", help="stop after M minutes; alone, go on until then")
    add("--seed", type=int, metavar="N", help="the seed of the first history (default: random)")
    add("--cell", choices=CELLS, help="one source and method (default: PostgreSQL and SQLite)")
    add("--replay", choices=PLAYS, help="play only that seed's history, as a failure's report says")
    options = parser.parse_args()
    if options.replay and options.seed is None:
        parser.error("--replay needs --seed")
    options.endless = bool(options.minutes) and options.rounds is None and options.kills is None
    options.rounds = ROUNDS if options.rounds is None else options.rounds
    options.kills = KILLS if options.kills is None else options.kills
    options.seed = random.randrange(10**9) if options.seed is None else options.seed
    return options


def soak(options: argparse.Namespace, servers: Servers, counts: Counter[str]) -> None:
    """Plays seed after seed, each for whichever of the two tests is further from its goal."""
    reported = time.monotonic()
    deadline = reported + 60 * (options.minutes or math.inf)
    crash_plays = itertools.cycle(
        [play_kills] * 4 + [play_sweep] + [play_kills] * 4 + [play_amending_sweep]
    )
    for seed in itertools.count(options.seed):
        rounds = counts["rounds"] / options.rounds if options.rounds else math.inf
        kills = counts["kills"] / options.kills if options.kills else math.inf
        if time.monotonic() >= deadline or (min(rounds, kills) >= 1 and not options.endless):
            return
        play = play_rounds if rounds <= kills else next(crash_plays)
        play(seed, servers, counts, CELLS.get(options.cell))
        if time.monotonic() >= reported + PROGRESS_SECONDS:
            reported = time.monotonic()
            print(f"{counts['rounds']} rounds, {counts['kills']} kills", file=sys.stderr)


def main() -> int:
    options = parse_options()
    counts: Counter[str] = Counter()
    required = []
    print(f"Starting from seed {options.seed}", file=sys.stderr)
    with Servers() as servers:
        try:
            if options.replay:
                PLAYS[options.replay](options.seed, servers, counts, CELLS.get(options.cell))
            else:
                soak(options, servers, counts)
                required += MODEL_COUNTS if options.rounds and not options.cell else []
                required += CRASH_COUNTS if options.kills else []
        except Difference as difference:
            print(difference, file=sys.stderr)
            return 1

    for name in [*MODEL_COUNTS, "plans", "verifications", *CRASH_COUNTS]:
        print(f"{name:<30}{counts[name]:>8}")
    if missing := [name for name in required if not counts[name]]:
        print(f"No difference, but none of: {', '.join(missing)}. Run longer.", file=sys.stderr)
        return 1
    print("No difference.", file=sys.stderr)
    return 0


if __name__ == "__main__":
    sys.exit(main())
