"""Plays a script that was written for snapshots with its tables under trigger or log capture."""

import re
from typing import Any

import yaml  # type: ignore[import-untyped]

from tests.harness.project import Project
from tests.harness.sources import Source
from tests.scripts.runner import Runner
from tests.scripts.script import Script, Step

_DEFINITION = re.compile(r"\b(CREATE|ALTER|DROP)\b")


def has_snapshot_of_a_table(script: Script) -> bool:
    projects = [yaml.safe_load(step.body) for step in script.steps if step.verb == "project"]
    return any(_snapshots_of_tables(project) for project in projects)


def _snapshots_of_tables(project: dict[str, Any]) -> list[dict[str, Any]]:
    feeds = project.get("feeds", {}).values()
    return [feed for feed in feeds if "from" in feed and "capture" not in feed]


class RecordingRunner(Runner):
    """Sets up after each change of definitions. What happens between commands is one transaction.

    A script's run times lie in the past, so each change takes effect when a snapshot's would.
    """

    def __init__(self, project: Project, source: Source, method: str) -> None:
        super().__init__(project, source)
        self._method = method
        self._needs_setup = self._in_transaction = False
        if method == "log":
            source.allow_log()

    def _save_project(self, text: str) -> None:
        project = yaml.safe_load(text)
        for feed in _snapshots_of_tables(project):
            feed["capture"] = self._method
        super()._save_project(yaml.safe_dump(project, allow_unicode=True, sort_keys=False))
        self._needs_setup = True

    def _execute(self, sql: str, is_native: bool = False) -> None:
        if _DEFINITION.search(sql):
            self._commit()
            self._needs_setup = True
        elif not self._in_transaction:
            super()._execute("BEGIN")
            self._in_transaction = True
        super()._execute(sql, is_native)

    def _run_command(self, step: Step) -> None:
        self._commit()
        if self._needs_setup:
            # Where the project is wrong on purpose, the script's own command must say so.
            self._source.apply(self._project.command("setup").stdout)
            self._needs_setup = False
        super()._run_command(step)

    def _commit(self) -> None:
        if self._in_transaction:
            super()._execute("COMMIT")
            self._in_transaction = False
