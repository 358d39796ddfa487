"""Running init, and reading what it proposed."""

from dataclasses import dataclass
from typing import Any

import yaml  # type: ignore[import-untyped]

from tests.harness.project import Project
from tests.harness.schema import objections


@dataclass(frozen=True)
class Proposal:
    text: str
    messages: str
    uses: dict[str, str]  # what becomes of each table

    def __getitem__(self, section: str) -> dict[str, Any]:
        entries: dict[str, Any] = yaml.safe_load(self.text).get(section, {})
        return entries

    def comments(self) -> str:
        """As one line."""
        lines = [line.strip() for line in self.text.splitlines()]
        return "".join(line[1:] for line in lines if line.startswith("#"))


def propose(project: Project, url: str = "${SOURCE_URL}") -> Proposal:
    result = project.command("init", url, "--format", "json").expect(0)
    uses = {row["table"]: row["becomes"] for row in result.rows()}
    text = (project.folder / "tidemark.yml").read_text()
    assert objections(text) == []
    return Proposal(text, result.stderr, uses)


def propose_and_run(project: Project, url: str = "${SOURCE_URL}") -> Proposal:
    proposal = propose(project, url)
    project.run()
    return proposal
