"""Each result beside its floor: the least that such work could sensibly cost."""

import sys
from dataclasses import dataclass

from bench import table
from bench.process import Measurement
from bench.table import Table

COLUMNS = {
    "case": "<36",
    "tidemark": ">8",
    "processor": ">9",
    "peak": ">8",
    "floor": "<15",
    "its time": ">8",
    "distance": ">8",
}


@dataclass(frozen=True)
class Result:
    name: str
    run: Measurement
    floor_name: str
    floor: Measurement


class Results:
    def __init__(self) -> None:
        self._results: dict[str, Result] = {}

    def add(self, name: str, run: Measurement, floor_name: str, floor: Measurement) -> None:
        self._results[name] = Result(name, run, floor_name, floor)
        print(f"{name}: {table.seconds(run)}", file=sys.stderr)

    def __getitem__(self, name: str) -> Measurement:
        return self._results[name].run

    def print_worst_first(self) -> None:
        report = Table(COLUMNS)
        for each in sorted(self._results.values(), key=lambda r: r.floor.seconds / r.run.seconds):
            run, floor = each.run, each.floor
            costs = table.seconds(run), f"{run.cpu_seconds:.2f} s", table.megabytes(run)
            against = each.floor_name, table.seconds(floor), table.ratio(run, floor)
            report.add(each.name, *costs, *against)
