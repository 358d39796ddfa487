"""Results as a Markdown table, printed a row at a time."""

from collections.abc import Mapping

from bench.process import Measurement


class Table:
    """`columns` gives each heading's alignment and width, such as `<16` or `>8`."""

    def __init__(self, columns: Mapping[str, str]) -> None:
        self._formats = list(columns.values())
        print()
        self.add(*columns)
        self.add(*("-" * (int(each[1:]) - 1) + "-:"[each[0] == ">"] for each in self._formats))

    def add(self, *cells: str) -> None:
        """Cells that are left off the end stay empty."""
        filled = [*cells, *[""] * (len(self._formats) - len(cells))]
        print(f"| {' | '.join(map(format, filled, self._formats))} |", flush=True)


def seconds(run: Measurement | None) -> str:
    return f"{run.seconds:.2f} s" if run else ""


def megabytes(run: Measurement | None) -> str:
    return f"{run.peak_bytes / 1e6:,.0f} MB" if run and run.peak_bytes else ""


def ratio(run: Measurement, other: Measurement | None) -> str:
    if not other:
        return ""
    share = run.seconds / other.seconds
    return f"{share:.{2 if share >= 0.1 else 3}f}x"


def verdict(goal: str, is_met: bool) -> str:
    return f"{goal}: {'met' if is_met else 'MISSED'}"


def within(most: float, run: Measurement, other: Measurement, of: str) -> str:
    """The verdict on taking at most `most` times as long as `other`, which is called `of`."""
    is_met = run.seconds <= most * other.seconds
    return f"{verdict(f'{most:g}x {of}', is_met)} ({ratio(run, other)})"
