"""The server under a steady load: log capture every second, and four senders who push.

It is first left alone, for the delays and its memory, and then killed again and again. At the end,
the warehouse must hold each committed and each acknowledged row exactly once.
"""

import argparse
import bisect
import itertools
import os
import random
import signal
import statistics
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime
from http.client import HTTPException
from pathlib import Path

from tests.harness.project import Project
from tests.harness.sources import PostgresSource
from tests.serve.server import Server, eventually
from tools.postgres_server import PostgresServer

SENDERS = 4
PAUSE_SECONDS = 0.1
PROJECT = """
sources:
  shop: ${SOURCE_URL}
feeds:
  sale: {from: shop.sale, capture: log, deletes: apply}
  click: {capture: push, fields: {id: integer, at: timestamptz}}
facts:
  sale_fact: {from: sale, time: at, columns: [amount]}
rollups:
  sales: {from: sale_fact, every: minute, measures: {n: count(*)}}
  clicks: {from: click, time: at, every: minute, measures: {n: count(*)}}
jobs:
  sales_job: {run: sales, schedule: every 1s}
"""


@dataclass(frozen=True)
class Outcome:
    rows: dict[str, int]
    delays: dict[str, list[float]]
    """By feed, in seconds, for the rows that came while the server was left alone."""
    megabytes: list[float]
    kills: int
    resends: int


class Soak:
    def __init__(self, source: PostgresSource, server: Server, seed: int) -> None:
        self.source, self.server, self.project, self.seed = source, server, server.project, seed
        self.over = threading.Event()
        self.ids = itertools.count(1)
        self.sent_at: dict[str, dict[int, float]] = {"sale": {}, "click": {}}
        self.resends = 0

    def sell(self) -> None:
        while not self.over.wait(PAUSE_SECONDS / 2):
            number, began = next(self.ids), time.time()
            self.source.execute(f"INSERT INTO sale VALUES ({number}, now(), 10)")
            self.sent_at["sale"][number] = began

    def push(self, sender: int) -> None:
        """The feed has no key, so a push that is loaded twice would show."""
        rng = random.Random(self.seed + sender)
        while not self.over.wait(PAUSE_SECONDS):
            numbers, began = [next(self.ids) for _ in range(rng.randint(1, 20))], time.time()
            now = datetime.now().astimezone().isoformat()
            body = "id,at\n" + "".join(f"{number},{now}\n" for number in numbers)
            while not self.is_acknowledged(body, str(numbers[0])):
                self.resends += 1
                time.sleep(PAUSE_SECONDS)
            self.sent_at["click"].update(dict.fromkeys(numbers, began))

    def is_acknowledged(self, body: str, key: str) -> bool:
        try:
            self.server.push("click", body, key=key).expect(200)
        except (OSError, HTTPException):
            return False
        return True

    def watch_memory(self, seconds: float) -> list[float]:
        assert self.server.process
        samples = []
        for _ in range(10):
            time.sleep(seconds / 10)
            self.server.get("/")
            pages = Path(f"/proc/{self.server.process.pid}/statm").read_text().split()[1]
            samples.append(int(pages) * os.sysconf("SC_PAGE_SIZE") / 1e6)
        return samples

    def kill(self, times: int) -> None:
        rng = random.Random(self.seed)
        for _ in range(times):
            time.sleep(rng.uniform(0, 3))
            self.server.stop(signal.SIGKILL, with_children=rng.random() < 0.5)
            self.server.start()

    def delays(self, feed: str, before: float) -> list[float]:
        """Until the process that loaded a row and its rollup had ended, and the file was free."""
        done = [event["time"] for event in self.server.log if event["event"] == "done"]
        ends = [datetime.fromisoformat(text).timestamp() for text in done]
        finished = self.project.tuples(f"""
            SELECT id, epoch(finished_at) FROM changes.{feed} JOIN tidemark.runs ON run = _run
            WHERE run > 1 AND status = 'ok'
        """)
        return [
            ends[later] - self.sent_at[feed][number]
            for number, at in finished
            if self.sent_at[feed][number] < before
            and (later := bisect.bisect(ends, float(at))) < len(ends)
        ]

    def check(self, feed: str, rollup: str) -> None:
        sent = self.sent_at[feed]
        eventually(lambda: self.project.value(f"SELECT sum(n) FROM {rollup}") >= len(sent))
        loaded = self.project.tuples(f"SELECT id FROM changes.{feed}")
        assert Counter(number for (number,) in loaded) == Counter(sent.keys())
        assert self.project.value(f"SELECT sum(n) FROM {rollup}") == len(sent)

    def play(self, seconds: float, kills: int) -> Outcome:
        self.source.execute("CREATE TABLE sale (id bigint PRIMARY KEY, at timestamptz, amount int)")
        self.project.environment["SOURCE_URL"] = self.source.url
        self.project.write(PROJECT)
        self.project.command("setup", "--apply").expect(0)
        self.project.run()
        self.server.start()
        with ThreadPoolExecutor(SENDERS + 1) as pool:
            writers = [pool.submit(self.sell), *(pool.submit(self.push, n) for n in range(SENDERS))]
            try:
                megabytes = self.watch_memory(seconds)
                calm_until = time.time()
                # The rows from the calm are through before the first kill.
                loads = self.server.count("done")
                eventually(lambda: self.server.count("done") > loads + 8)
                self.kill(kills)
            finally:
                self.over.set()
        for writer in writers:
            writer.result()
        self.check("sale", "sales")
        self.check("click", "clicks")
        assert self.server.stop() == 0
        troubles = [event for event in self.server.log if event.get("level") != "info"]
        assert not troubles, troubles
        return Outcome(
            rows={feed: len(sent) for feed, sent in self.sent_at.items()},
            delays={feed: self.delays(feed, calm_until) for feed in self.sent_at},
            megabytes=megabytes,
            kills=kills,
            resends=self.resends,
        )


def soak(folder: Path, seconds: float, kills: int, seed: int) -> Outcome:
    with (
        PostgresServer({"wal_level": "logical"}, durable=True) as database,
        PostgresSource(database) as source,
        Server(Project(folder / "project")) as server,
    ):
        return Soak(source, server, seed).play(seconds, kills)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tests.serve.soak", description=__doc__)
    parser.add_argument("--seconds", type=float, default=300, help="how long it is left alone")
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        outcome = soak(Path(folder), options.seconds, options.kills, options.seed)
    print(f"{outcome.kills} kills, {outcome.resends} resends; no row is lost or repeated.")
    for feed, delays in outcome.delays.items():
        cuts = statistics.quantiles(delays, n=100)
        print(
            f"{feed}: {outcome.rows[feed]} rows; delay of {len(delays)}: median {cuts[49]:.2f} s,"
            f" 99th percentile {cuts[98]:.2f} s, longest {max(delays):.2f} s"
        )
    print("The server's memory, in MB:", *(f"{sample:.1f}" for sample in outcome.megabytes))


if __name__ == "__main__":
    main()
