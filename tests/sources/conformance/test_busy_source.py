"""Two writers commit throughout, the first read included, while the loader is killed at random."""

import itertools
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from random import Random

import pytest

from tests.harness.capture import Capture
from tests.harness.cells import RECORDING, on_cells
from tests.harness.project import Project
from tests.harness.samples import insert_rows
from tests.harness.sources import Session, Source
from tests.model.probed import Kill, Probed

ROUNDS = 8
ACCOUNTS, VISITORS = range(1, 21), range(21, 31)
DELETED = None


class Bank:
    """Moves money between accounts, so that the total is 0 after each commit. Visitors come and go.

    Each writer has its own rows. `written` lists each row's revisions, from just before the commit.
    """

    def __init__(self, source: Source, deletes: bool) -> None:
        source.execute("CREATE TABLE account (id integer PRIMARY KEY, balance int, revision int)")
        insert_rows(source, "account", ((number, 0, 0) for number in ACCOUNTS))
        self.written: dict[int, list[int | None]] = {number: [0] for number in ACCOUNTS}
        self.written |= {number: [DELETED] for number in VISITORS}
        self._source, self._deletes = source, deletes
        self._revisions = itertools.count(1)
        self._closing = threading.Event()

    @contextmanager
    def open(self) -> Iterator[None]:
        with ThreadPoolExecutor() as pool:
            writers = [pool.submit(self._write, self._source.session(), half) for half in (0, 1)]
            try:
                yield
            finally:
                self._closing.set()
            for writer in writers:
                writer.result()

    def _write(self, session: Session, half: int) -> None:
        random = Random(half)
        while not self._closing.wait(random.uniform(0, 0.04)):
            session.execute("BEGIN")
            revision = next(self._revisions)
            changes: dict[int, int | None] = {}
            for number, amount in zip(random.sample(ACCOUNTS[half::2], 2), (7, -7), strict=True):
                edit = f"balance = balance + {amount}, revision = {revision}"
                session.execute(f"UPDATE account SET {edit} WHERE id = {number}")
                changes[number] = revision
                time.sleep(random.uniform(0, 0.01))  # lets the other writer overtake
            visitor = random.choice(VISITORS[half::2])
            if self.written[visitor][-1] is DELETED:
                session.execute(f"INSERT INTO account VALUES ({visitor}, 0, {revision})")
                changes[visitor] = revision
            elif self._deletes:
                session.execute(f"DELETE FROM account WHERE id = {visitor}")
                changes[visitor] = DELETED
            if random.random() < 0.1:
                session.execute("ROLLBACK")
                continue
            for number, change in changes.items():
                self.written[number].append(change)
            session.execute("COMMIT")


@on_cells()
@pytest.mark.sampled
def test_the_feed_ends_equal_to_its_source(
    capture: Capture, project: Project, source: Source
) -> None:
    by_watermark = capture.method == "watermark"
    bank = Bank(source, deletes=not by_watermark)
    capture.define(account="watermark: revision, reconcile: never" if by_watermark else "")
    random, probed = Random(f"{source.kind} {capture.method}"), Probed(project, Counter())
    after_first_read: dict[int, int] = {}
    with bank.open():
        capture.set_up()
        for _ in range(ROUNDS):
            at_a_write = Kill(probe=random.randint(1, probed.write_probes))
            at_any_time = Kill(seconds=random.random() ** 0.5 * probed.seconds)
            probed.run(["run"], random.choice([at_a_write, at_any_time]))
            if random.random() < 0.5 and after_first_read:
                continue
            result = probed.run(["run"])
            assert result and result.expect(0)
            assert project.value("SELECT sum(balance) FROM staging.account") == 0
            if not after_first_read:
                after_first_read = {number: len(each) for number, each in bank.written.items()}
    project.run()
    assert probed.counts["kills"] > 0
    capture.assert_in_step("account")
    if capture.method in RECORDING:
        held: dict[int, list[int | None]] = defaultdict(list)
        for change, number, revision in capture.history("account", "id, revision"):
            held[number].append(DELETED if change == "delete" else revision)
        for number, written in bank.written.items():
            first = min(after_first_read[number], len(written) - len(held[number]))
            assert held[number] == written[first:], f"account {number}"
