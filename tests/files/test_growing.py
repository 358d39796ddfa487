"""A file that is still being written is not loaded."""

import threading
import time

from tests.files.samples import STOCK, stock
from tests.harness.drop import Drop

LINES = [f"{n},1\n" for n in range(1000)]


def test_no_load_shows_the_first_half_of_a_file_whose_writer_pauses(drop: Drop) -> None:
    drop.configure(feeds={"item": {"files": "*.csv", "fields": STOCK}})
    path = drop.put("a.csv", stock() + "".join(LINES[:500]))
    with drop.project.start("run") as running:
        time.sleep(2)
        with path.open("a") as file:
            file.writelines(LINES[500:])
        running.finish().expect(0)
    assert len(drop.rows()) in (0, 1000)
    drop.declare(fields=STOCK)
    drop.run()
    assert len(drop.rows()) == 1000


def test_a_fresh_file_that_stays_still_is_loaded_by_the_same_run(drop: Drop) -> None:
    assert drop.load("a.csv", stock("1,5"), fields=STOCK, settle="1s") == [(1, 5)]


def test_a_file_that_keeps_growing_is_left_and_holds_no_other_back(drop: Drop) -> None:
    drop.put("a.csv", stock("1,5"))
    growing = drop.put("b.csv", stock())
    drop.declare(fields=STOCK, settle="2s")
    finished = threading.Event()

    def grow() -> None:
        with growing.open("ab", buffering=0) as file:
            while not finished.wait(0.02):
                file.write(b"2,6\n")

    writer = threading.Thread(target=grow)
    writer.start()
    try:
        drop.project.command("run").expect(0, "b.csv")
    finally:
        finished.set()
        writer.join()
    assert drop.rows() == [(1, 5)]
