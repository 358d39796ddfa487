"""Runs a case: tidemark and its baseline by turns, each result checked before its time counts."""

import os
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from bench import changes
from bench.cases import Case, Workload
from bench.project import Project
from bench.shop import Shop

PROJECTS = Path(__file__).parent / "projects"


@dataclass(frozen=True)
class Result:
    """Median times, and the highest peak of memory."""

    seconds: float
    copy_seconds: float
    peak_bytes: int
    remarks: list[str]


class Runner:
    """Cases of one workload share a project in `folder`, which is left there afterwards."""

    def __init__(self, shop: Shop, binary: Path, folder: Path) -> None:
        self._shop = shop
        self._binary = binary
        self._folder = folder
        self._projects: dict[Workload, Project] = {}

    def run(self, case: Case, repeat: int) -> Result:
        project = self._project(case.workload)
        if case.change:
            project.tidemark("run")

        copies, runs, remarks = [], [], []
        for _ in range(repeat):
            if not case.change:
                project.drop_warehouse()
            audit = (case.change or changes.untouched)(self._shop)
            os.sync()  # so that neither side pays for earlier writes
            copies.append(self._shop.raw_copy(case.workload.tables))
            runs.append(project.tidemark(case.command))
            for totals in case.workload.checks:
                totals.check(self._shop, project)
            if remark := audit(runs[-1]):
                remarks.append(remark)

        return Result(
            seconds=median(run.seconds for run in runs),
            copy_seconds=median(copy.seconds for copy in copies),
            peak_bytes=max(run.peak_bytes for run in runs),
            remarks=remarks,
        )

    def _project(self, workload: Workload) -> Project:
        if workload not in self._projects:
            text = "".join((PROJECTS / f"{part}.yml").read_text() for part in workload.parts)
            folder = self._folder / "-".join(workload.parts)
            self._projects[workload] = Project(text, self._binary, folder, self._shop.url)
        return self._projects[workload]
