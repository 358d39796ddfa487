"""What the viewer sees: a few words, a command, and that command's own output."""

import os
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path

WIDTH = 100
BOLD = "1"
CYAN = "36"


class Screen:
    """Runs the tidemark at `binary` in `folder`, and narrates."""

    def __init__(self, binary: Path, folder: Path) -> None:
        self.binary = binary
        self._folder = folder
        self._coloured = sys.stdout.isatty() and not os.environ.get("NO_COLOR")

    def heading(self, text: str) -> None:
        self._print(f"── {text} ".ljust(WIDTH, "─"), BOLD)

    def say(self, text: str) -> None:
        self._print(textwrap.fill(text, WIDTH))

    def suggest(self, *commands: str) -> None:
        self._print(textwrap.indent("\n".join(commands), "  "), CYAN)

    def tidemark(self, *arguments: str) -> None:
        """Shows the command as a shell would take it, and runs it. A failure ends the demo."""
        self._print(f"$ tidemark {shlex.join(arguments)}".replace("\n", "\n    "), CYAN)
        status = subprocess.run([self.binary, *arguments], cwd=self._folder).returncode
        if status != 0:
            sys.exit(f"The demo stops here: tidemark ended with status {status}.")

    def _print(self, paragraph: str, style: str | None = None) -> None:
        if style and self._coloured:
            paragraph = f"\033[{style}m{paragraph}\033[0m"
        print(f"\n{paragraph}", flush=True)
