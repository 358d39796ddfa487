"""Carries out a script's steps against one project and one source."""

import re
import shlex
from collections.abc import Callable

from tests.harness.probes import traced
from tests.harness.project import Project, Row
from tests.harness.sources import Source
from tests.scripts.script import Script, Step
from tests.scripts.table import Table

_DEFAULT_SOURCES = "sources:\n  shop: ${SOURCE_URL}\n"
_COLLECTION_VERBS = ("only", "not", "mark")
_COMMAND_CLAUSES = ("exit ", "says ", "probe ")


class Runner:
    def __init__(self, project: Project, source: Source) -> None:
        self._project = project
        self._source = source
        self._project_text = ""
        self._remembered: dict[str, list[Row]] = {}
        self._closing_verify: list[str] | None = None
        self._verbs: dict[str, Callable[[Step], None]] = {
            "project": self._write_project,
            "edit": self._edit_project,
            "source": self._run_in_source,
            "rows": self._replace_source_rows,
            "warehouse": self._run_in_warehouse,
            "tidemark": self._run_command,
            "expect": self._expect_rows,
            "columns": self._expect_columns,
            "remember": self._remember,
            "unchanged": self._expect_unchanged,
        }

    def run(self, script: Script) -> None:
        for step in script.steps:
            if step.verb in _COLLECTION_VERBS:
                continue
            try:
                self._verbs[step.verb](step)
            except Exception as error:
                error.add_note(f"at {step.place}: {step.verb} {step.argument}")
                raise
        if self._closing_verify:
            self._project.command(*self._closing_verify).expect(0)

    def _write_project(self, step: Step) -> None:
        has_sources = re.search(r"^sources:", step.body, re.MULTILINE)
        self._project_text = f"{step.body}\n{'' if has_sources else _DEFAULT_SOURCES}"
        self._save_project(self._project_text)

    def _edit_project(self, step: Step) -> None:
        lines = step.body.splitlines()
        old, new = ("\n".join(line[2:] for line in lines if line[0] == sign) for sign in "-+")
        assert self._project_text.count(old) == 1, f"{old!r} must occur once in the project file"
        self._project_text = self._project_text.replace(old, new)
        self._save_project(self._project_text)

    def _save_project(self, text: str) -> None:
        self._project.write(text)

    def _execute(self, sql: str, is_native: bool = False) -> None:
        (self._source.native if is_native else self._source.execute)(sql)

    def _run_in_source(self, step: Step) -> None:
        if not step.argument:
            self._execute(step.body)
        elif step.argument == self._source.system:
            self._execute(step.body, is_native=True)

    def _replace_source_rows(self, step: Step) -> None:
        name, _, definition = step.argument.partition(" ")
        self._execute(f"CREATE TABLE {name} {definition}" if definition else f"DELETE FROM {name}")
        if step.body:
            table = Table.parse(step.body.splitlines())
            columns = ", ".join(table.header)
            self._execute(f"INSERT INTO {name} ({columns}) VALUES {table.as_sql_values()}")

    def _run_in_warehouse(self, step: Step) -> None:
        self._project.tamper(step.body)

    def _run_command(self, step: Step) -> None:
        lines = step.body.splitlines()

        def clauses(word: str) -> list[str]:
            return [line.removeprefix(word) for line in lines if line.startswith(word)]

        args = shlex.split(step.argument)
        status = int(next(iter(clauses("exit ")), 0))
        result, probes = traced(self._project, "--format", "json", *args)
        result.expect(status, *clauses("says "))
        for name, count in map(str.split, clauses("probe ")):
            assert probes[name] == int(count), f"probe {name} counted {probes[name]}, not {count}"
        if table_lines := [line for line in lines if not line.startswith(_COMMAND_CLAUSES)]:
            table = Table.parse(table_lines)
            table.check([row[name] for name in table.header] for row in result.rows())

        now = args[args.index("--now") :][:2] if "--now" in args else []
        self._closing_verify = ["verify", *now] if args[0] == "run" and status == 0 else None

    def _expect_rows(self, step: Step) -> None:
        table = Table.parse(step.body.splitlines())
        select_list = ", ".join(f"{cell} AS c{index}" for index, cell in enumerate(table.header))
        rows = self._project.query(f"SELECT {select_list} FROM {step.argument}")
        table.check(row.values() for row in rows)

    def _expect_columns(self, step: Step) -> None:
        expected = sorted(name.strip() for name in step.body.split(","))
        actual = sorted(self._project.column_types(step.argument))
        assert actual == expected, f"the columns are {actual}, not {expected}"

    def _remember(self, step: Step) -> None:
        self._remembered[step.argument] = self._sorted_rows(step.argument)
        assert self._remembered[step.argument], "there is nothing to remember"

    def _expect_unchanged(self, _: Step) -> None:
        assert self._remembered, "nothing was remembered"
        for query, before in self._remembered.items():
            after = self._sorted_rows(query)
            assert after == before, f"{query}\ngave {before}\nand now gives {after}"

    def _sorted_rows(self, query: str) -> list[Row]:
        return sorted(self._project.query(query), key=repr)
