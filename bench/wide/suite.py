"""Runs the cases, and lists their results by distance from their floors."""

from bench.process import Measurement, during, typical
from bench.project import Project
from bench.source import Source
from bench.suite import Bench, Suite
from bench.wide.commands import time_commands
from bench.wide.pages import time_pages
from bench.wide.results import Results
from bench.wide.shapes import SHAPES, Change, Shape

_ON_THE_STAR = {
    "commands": ("plan, verify, rebuild, status and history on the shop's star", time_commands),
    "pages": ("each web page on the shop's star", time_pages),
}


def time_shape(bench: Bench, name: str, shape: Shape, results: Results) -> None:
    """Leaves the database bench_NAME and the project wide/NAME, for profiling."""
    source = Source(bench.shop.new_database(name.replace("-", "_")))
    source.run_script("pick.sql")
    source.change(shape.build)
    source.change("VACUUM ANALYZE")
    text = f"sources:\n  shop: ${{SHOP_URL}}\n{shape.project}"
    project = Project(text, bench.binary, bench.folder / "wide" / name, source.url)
    project.tidemark("setup", "--apply")

    def load(change: Change | None) -> Measurement:
        if change:
            source.change(change.sql)
        else:
            project.drop_warehouse()
        source.flush()
        run = project.tidemark("run")
        for totals in shape.checks:
            totals.check(source, project)
        return run

    turns = range(bench.repeat)
    copy = typical(source.raw_copy(shape.tables) for _ in turns)
    for change in (None, *shape.changes):
        label, floor = (f"{name} {change.name}", change.floor) if change else (name, shape.floor)
        run = typical(load(change) for _ in turns)
        results.add(label, run, floor or "raw COPY", results[floor] if floor else copy)


def _run(bench: Bench, names: list[str]) -> None:
    shapes = {name: make(bench.shop.sizes) for name, (_, make) in SHAPES.items()}
    floors = {shapes[name].floor for name in names if name in shapes}
    results = Results()
    for name, shape in shapes.items():
        if name in names or name in floors:
            with during(name):
                time_shape(bench, name, shape, results)
    for name, (_, time_them) in _ON_THE_STAR.items():
        if name in names:
            with during(name):
                time_them(bench, results)
    results.print_worst_first()


SUITE = Suite(
    "wide",
    "unusual data and the other commands, listed by distance from a floor",
    {name: case[0] for cases in (SHAPES, _ON_THE_STAR) for name, case in cases.items()},
    _run,
)
