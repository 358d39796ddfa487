"""The table of results, printed a row at a time."""

from bench.cases import Case, Goal
from bench.runner import Result

ROW = "{:<16}{:>10}{:>10}{:>8}{:>9}  {}"


class Report:
    def __init__(self) -> None:
        self._seconds: dict[str, float] = {}
        _print_row("case", "tidemark", "raw COPY", "ratio", "peak MB", "goal")

    def add(self, case: Case, result: Result) -> None:
        self._seconds[case.name] = result.seconds
        _print_row(
            case.name,
            f"{result.seconds:.2f} s",
            f"{result.copy_seconds:.2f} s",
            f"{result.seconds / result.copy_seconds:.2f}x",
            f"{result.peak_bytes / 1e6:,.0f}",
            self._verdict(case.goal, result) if case.goal else "",
        )
        for remark in result.remarks:
            print(f"  {remark}", flush=True)

    def _verdict(self, goal: Goal, result: Result) -> str:
        ratio = result.seconds / (self._seconds[goal.of] if goal.of else result.copy_seconds)
        verdict = "met" if ratio <= goal.ratio else "MISSED"
        if goal.of:
            return f"{goal.ratio:g}x {goal.of}: {verdict} ({ratio:.3f}x)"
        return f"{goal.ratio:g}x: {verdict}"


def _print_row(*cells: str) -> None:
    print(ROW.format(*cells).rstrip(), flush=True)
