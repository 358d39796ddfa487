"""The whole model: the steps of a project, and which of them a run takes."""

from collections.abc import Collection, Iterable
from copy import copy
from zoneinfo import ZoneInfo

from tests.model.contract.calendars import Calendar
from tests.model.contract.dimensions import Dimension
from tests.model.contract.facts import Fact
from tests.model.contract.feeds import Captured, RecordedFeed, SnapshotFeed, SqlTable, WatermarkFeed
from tests.model.contract.rollups import Rollup
from tests.model.contract.steps import Command, Entry, Key, Run, Step, Stop
from tests.model.contract.tables import Table
from tests.model.contract.times import Zones

SECTIONS = ("feeds", "tables", "dimensions", "facts", "rollups")
FEEDS: dict[str, type[Step]] = {
    "snapshot": SnapshotFeed,
    "watermark": WatermarkFeed,
    "trigger": RecordedFeed,
    "log": RecordedFeed,
}


def step_class(section: str, entry: Entry) -> type[Step]:
    match section:
        case "feeds":
            return FEEDS[entry.get("capture", "snapshot")]
        case "tables":
            return SqlTable if "sql" in entry else Table
        case "dimensions":
            return Calendar if "calendar" in entry else Dimension
        case "facts":
            return Fact
        case _:
            return Rollup


class Model:
    def __init__(self) -> None:
        self.steps: dict[str, Step] = {}  # each after its inputs
        self.paused: set[str] = set()
        self.zones = Zones(ZoneInfo("UTC"), ZoneInfo("UTC"))

    def define(self, project: Entry) -> None:
        """Takes in a new or edited project. Steps keep what they hold."""
        zone = project["timezone"]
        source_zone = project["sources"]["shop"].get("timezone", zone)
        self.zones = Zones(ZoneInfo(zone), ZoneInfo(source_zone))
        known, self.steps = self.steps, {}
        for section in SECTIONS:
            for name, entry in project.get(section, {}).items():
                self.steps[name] = known.get(name) or step_class(section, entry)(name, entry)
                self.steps[name].entry = entry

    def upstream(self, names: Iterable[str]) -> set[str]:
        return set(names).union(*(self.upstream(self.steps[name].inputs()) for name in names))

    def downstream(self, names: Iterable[str]) -> set[str]:
        return {name for name in self.steps if self.upstream([name]).intersection(names)}

    def taking_part(self, command: Command) -> set[str]:
        """A run takes what the names need, and is alone in taking feeds.

        The others take what needs the names; a rebuild also what those need.
        """
        names = set(command.names or self.steps)
        if command.verb == "run":
            return self.upstream(names)
        names = self.downstream(names)
        feeds = {name for name, step in self.steps.items() if isinstance(step, SnapshotFeed)}
        return (self.upstream(names) if command.verb == "rebuild" else names) - feeds

    def remember(self) -> dict[str, Step]:
        """The steps as they are now, for `undo`."""
        return {name: copy(step) for name, step in self.steps.items()}

    def undo(self, before: dict[str, Step]) -> None:
        for name, step in self.steps.items():
            step.take_back(before.get(name) or type(step)(name, step.entry))

    def forget(self, feed: str, key: Key) -> None:
        for name in self.downstream([feed]):
            if isinstance(step := self.steps[name], Captured):
                step.forget(key, self.steps[feed].entry["personal"])

    def run(
        self, run: Run, wanted: Collection[str], loaded_twice: Collection[str]
    ) -> dict[str, str]:
        """Loads the `wanted` steps, and returns the status of each.

        `loaded_twice` are the steps that a killed attempt at the same command had committed.
        """
        statuses: dict[str, str] = {}
        for name, step in self.steps.items():
            if name not in wanted:
                continue
            if name in self.paused:
                statuses[name] = "paused"
            elif any(statuses.get(needed) in ("failed", "skipped") for needed in step.inputs()):
                statuses[name] = "skipped"
            else:
                try:
                    step.load(run)
                    if name in loaded_twice:
                        step.load(run)
                    statuses[name] = "ok"
                except Stop:
                    statuses[name] = "failed"
        return statuses
