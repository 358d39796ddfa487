"""Examples in --help, completion in a shell, and NO_COLOR."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from tests.harness.project import PROGRAM, Project
from tests.harness.samples import create_customers
from tests.harness.sources import SqliteSource


def test_every_command_has_examples_that_use_its_real_options(project: Project) -> None:
    overview = project.command("--help").expect(0).stdout
    commands = re.findall(r"^  (\w+)  +[A-Z]", overview.partition("COMMANDS:")[2], re.MULTILINE)
    assert {"init", "run", "completion"} <= set(commands)
    for command in commands:
        usage, _, examples = project.command(command, "--help").stdout.partition("EXAMPLES:")
        lines = re.findall(rf"^  tidemark {command}\b(.*)", examples, re.MULTILINE)
        assert lines, f"{command} has no example"
        for option in re.findall(r"--\w+", " ".join(lines)):
            assert option in usage or option == "--format"


# Prints what the Tab key would offer at the end of the line.
TAB = """
    source <(tidemark completion bash)
    COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
    _tidemark tidemark; printf '%s\\n' "${{COMPREPLY[@]}}"
"""


@pytest.mark.parametrize(
    ("line", "offers"),
    [
        ("tidemark re", "rebuild rejects resume"),
        ("tidemark run --f", "--format --from --full"),
        ("tidemark status --format ", "csv json table"),
        ("tidemark -C project run --full cus", "customer customer_dim"),
        ("tidemark -C project history customer_dim ", ""),
        ("tidemark -C nowhere run ", ""),
        ("tidemark completion z", "zsh"),
    ],
)
def test_completion(
    line: str, offers: str, project: Project, sqlite: SqliteSource, tmp_path: Path
) -> None:
    create_customers(project, sqlite)
    (tmp_path / "tidemark").symlink_to(PROGRAM)
    script = TAB.format(words=shlex.join(line.split(" ")))
    environment = {**os.environ, "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    output = subprocess.check_output(
        ["bash", "-c", script], cwd=tmp_path, env=environment, text=True
    )
    assert output.split() == offers.split()


@pytest.mark.parametrize(
    ("variables", "is_plain"),
    [({"NO_COLOR": "1"}, True), ({"TERM": "dumb"}, True), ({"NO_COLOR": ""}, False)],
)
def test_a_terminal_gets_plain_lines_on_request(
    variables: dict[str, str], is_plain: bool, project: Project, sqlite: SqliteSource
) -> None:
    create_customers(project, sqlite)
    screen, program_side = os.openpty()
    project.command("run", env={"TERM": "xterm", **variables}, stderr=program_side).expect(0)
    os.write(program_side, b".")
    shown = os.read(screen, 65536)
    os.close(program_side)
    os.close(screen)
    assert (b"\x1b" not in shown and b"customer_dim" in shown) == is_plain
