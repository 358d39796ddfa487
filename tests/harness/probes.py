"""Watching, pausing and killing tidemark at its named probes."""

import os
import signal
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from tests.harness.project import Project, Result, Running


def traced(project: Project, *args: str) -> tuple[Result, Counter[str]]:
    """Runs a command and totals its probes. One that reports no count of its own counts 1."""
    trace = project.folder.parent / "trace"
    trace.write_text("")
    result = project.command(*args, env={"TIDEMARK_TRACE": str(trace)})
    totals: Counter[str] = Counter()
    for line in trace.read_text().splitlines():
        name, _, count = line.partition(" ")
        totals[name] += int(count or 1)
    return result, totals


def killed_at_write(project: Project, number: int, *args: str) -> bool:
    """Runs a command until its `number`th write probe. False if it finished before that."""
    result = project.command(*args, env={"TIDEMARK_KILL_AT": str(number)})
    assert result.status in (0, -signal.SIGKILL), str(result)
    return result.status != 0


@contextmanager
def paused_at(project: Project, probe: str, *args: str) -> Iterator[Running]:
    """Starts a command and yields it once it stands still at `probe`."""
    with project.start(*args, env={"TIDEMARK_PAUSE_AT": probe}) as running:
        event = os.waitid(os.P_PID, running.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        stopped = event is not None and event.si_code == os.CLD_STOPPED
        assert stopped, f"ended without reaching {probe}:\n{running.finish()}"
        yield running


def resume(running: Running) -> Result:
    """Lets a paused command finish."""
    running.send_signal(signal.SIGCONT)
    return running.finish()
