"""Runs tidemark, kills it, and counts what its probes report."""

import signal
import subprocess
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

from tests.harness.project import Project, Result

SHORTCUTS = [
    "shortcut.empty_feed",
    "shortcut.row_versions",
    "shortcut.counts_agree",
    "shortcut.key_ranges",
    "shortcut.checksums",
    "shortcut.empty_target",
    "shortcut.single_versions",
    "shortcut.append_only",
    "shortcut.nothing_due",
]

# A test that never got to one of these has not shown what it claims to.
MODEL_COUNTS = [
    "rounds",
    "rebuilds by name",
    "undo",
    "forget",
    "rounds after an import",
    "fact.rekeyed",
    "rollup.periods",
    *SHORTCUTS,
]
CRASH_COUNTS = [
    "kills",
    "kills inside a write",
    "kills at write.begin",
    "kills at write.before_commit",
    "kills at write.after_commit",
    "kills at a random moment",
    "kills of undo",
    "kills of forget",
]


@dataclass(frozen=True)
class Kill:
    """At the write probe of that number, from 1, or else after that many seconds."""

    probe: int | None = None
    seconds: float | None = None

    def __str__(self) -> str:
        return f"at write probe {self.probe}" if self.probe else f"after {self.seconds:.3f} s"


class Probed:
    def __init__(self, project: Project, counts: Counter[str]) -> None:
        self.project, self.counts = project, counts
        self.trace = project.folder / "trace"
        # Of the last command that ran to its end, as a guess for the next.
        self.seconds, self.write_probes = 0.2, 12

    def run(self, arguments: list[str], kill: Kill | None = None) -> Result | None:
        """Returns None if the command was killed before it ended."""
        self.trace.write_text("")
        environment = {"TIDEMARK_TRACE": str(self.trace)}
        if kill and kill.probe:
            environment["TIDEMARK_KILL_AT"] = str(kill.probe)
        started = time.monotonic()
        with self.project.start("--format", "json", *arguments, env=environment) as running:
            if kill and kill.seconds is not None:
                with suppress(subprocess.TimeoutExpired):
                    running.wait(kill.seconds)
                running.kill()
            result = running.finish()

        probes = [line.split() for line in self.trace.read_text().splitlines()]
        writes = [name for name, *_ in probes if name.startswith("write.")]
        if kill and result.status == -signal.SIGKILL:
            self._count_kill(kill, writes[-1] if writes else None)
            return None
        self.seconds, self.write_probes = time.monotonic() - started, len(writes)
        if arguments[0] != "verify":
            for name, *count in probes:
                self.counts[name] += int(count[0]) if count else 1
        return result

    def _count_kill(self, kill: Kill, last_probe: str | None) -> None:
        self.counts["kills"] += 1
        self.counts[f"kills at {last_probe if kill.probe else 'a random moment'}"] += 1
        self.counts["kills inside a write"] += last_probe in ("write.begin", "write.before_commit")
