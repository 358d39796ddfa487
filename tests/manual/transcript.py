"""Types the `sh` blocks of a page into one shell. A `text` block right after one is its output."""

import os
import re
import subprocess
from pathlib import Path

from tests.harness.project import PATIENCE_SECONDS, PROGRAM
from tools.packages import conda_environment

_BLOCK = re.compile(r"^```sh\n(.*?)^```\n(?:\n?```text\n(.*?)^```$)?", re.MULTILINE | re.DOTALL)
_END_OF_BLOCK = "\f"


def follow(page: Path, folder: Path, environment: dict[str, str] | None = None) -> None:
    """Every command must succeed. What the page shows must be the end of what its block prints."""
    programs = folder.parent / "programs"
    programs.mkdir(exist_ok=True)
    (programs / "tidemark").symlink_to(PROGRAM)
    (programs / "sqlite3").symlink_to(conda_environment("sqlite", "sqlite>=3.40") / "bin/sqlite3")
    blocks = _BLOCK.findall(page.read_text())
    assert any(shown for _, shown in blocks), f"{page} shows no output"
    script = f"printf '{_END_OF_BLOCK}'\n".join(commands for commands, _ in blocks)
    shell = subprocess.run(
        ["bash", "-eu", "-c", script],
        cwd=folder,
        env={**os.environ, **(environment or {}), "PATH": f"{programs}:{os.environ['PATH']}"},
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
    )
    assert shell.returncode == 0, shell.stdout + shell.stderr
    for (commands, shown), printed in zip(blocks, shell.stdout.split(_END_OF_BLOCK), strict=True):
        tidy = re.sub(r" +$", "", printed, flags=re.MULTILINE)
        assert tidy.endswith(shown), f"{commands}prints\n{tidy}and not\n{shown}"
