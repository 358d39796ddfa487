"""The script that a page of the manual spells out.

A comment such as `<!-- expect customer_dim -->` is a step of tests/scripts/README.md, and the table
or fenced block on the very next line is its body. A `project` step starts a new example.
"""

import re
from pathlib import Path

from tests.scripts.script import Script, Step

_STEP = re.compile(
    r"^<!-- (?P<heading>.+) -->\n(?:```\w*\n(?P<code>(?s:.*?))^```$|(?P<table>(?:\|.*\n)+))?",
    re.MULTILINE,
)
_TABLE_RULE = re.compile(r"[-:| ]+")


def examples(page: Path) -> list[Script]:
    text = page.read_text()
    scripts: list[Script] = []
    for match in _STEP.finditer(text):
        line_number = text.count("\n", 0, match.start()) + 1
        body = match["code"] or _plain_table(match["table"] or "")
        step = Step.parse(f"{page}:{line_number}", match["heading"], body)
        if step.verb == "project":
            scripts.append(Script([]))
        scripts[-1].steps.append(step)
    return scripts


def _plain_table(markdown: str) -> str:
    """Drops the rule, the outer bars and the bold type that marks what changed."""
    lines = markdown.replace("**", "").splitlines()
    return "\n".join(line[1:-1].strip() for line in lines if not _TABLE_RULE.fullmatch(line))
