"""A script's text, split into steps."""

import textwrap
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Step:
    place: str
    verb: str
    argument: str
    body: str

    @classmethod
    def parse(cls, place: str, heading: str, body: str) -> "Step":
        verb, _, argument = heading.strip().partition(" ")
        return cls(place, verb, argument.strip(), textwrap.dedent(body).strip("\n"))


@dataclass(frozen=True)
class Script:
    steps: list[Step]

    @classmethod
    def read(cls, path: Path) -> "Script":
        blocks: list[tuple[int, list[str]]] = []
        for number, line in enumerate(path.read_text().splitlines(), start=1):
            if line.startswith(" "):
                blocks[-1][1].append(line)
            elif line and not line.startswith("#"):
                blocks.append((number, [line]))
        return cls(
            [
                Step.parse(f"{path}:{number}", heading, "\n".join(body))
                for number, (heading, *body) in blocks
            ]
        )

    def words_after(self, verb: str) -> list[str]:
        return [word for step in self.steps if step.verb == verb for word in step.argument.split()]
