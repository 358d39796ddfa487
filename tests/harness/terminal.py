"""A pseudo-terminal, for what tidemark shows only to a person."""

import os
import re
import select
import termios
from typing import Self

from tests.harness.project import PATIENCE_SECONDS, Project


class Terminal:
    """Runs a command with its output and messages on a terminal of 120 columns."""

    def __init__(self, project: Project, *args: str) -> None:
        self._screen, program_side = os.openpty()
        termios.tcsetwinsize(program_side, (24, 120))
        self._shown = b""
        self._running = project.start(
            *args, env={"TERM": "xterm"}, stdout=program_side, stderr=program_side
        )
        os.close(program_side)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._running.__exit__(*exception)
        os.close(self._screen)

    @property
    def text(self) -> str:
        """All that was shown so far, without control sequences."""
        return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", self._shown.decode(errors="replace"))

    def wait_for(self, pattern: str) -> None:
        while not re.search(pattern, self.text):
            assert self._read(), f"ended without showing {pattern!r}:\n{self.text}"

    def finish(self) -> int:
        """Reads to the end and returns the exit status."""
        while self._read():
            pass
        return self._running.finish().status

    def _read(self) -> bool:
        ready, _, _ = select.select([self._screen], [], [], PATIENCE_SECONDS)
        assert ready, f"nothing more was shown after:\n{self.text}"
        try:
            data = os.read(self._screen, 65536)
        except OSError:  # Linux reports the closing of the other side as EIO.
            return False
        self._shown += data
        return bool(data)
