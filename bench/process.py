"""Measures a whole process and its children, from its start to its exit."""

import os
import re
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median

_SAMPLE_SECONDS = 0.2


class BenchError(Exception):
    """A program failed or gave a wrong result, so its time does not count."""


@contextmanager
def during(case: str) -> Iterator[None]:
    """Names the case in any error."""
    try:
        yield
    except BenchError as error:
        raise BenchError(f"{case}: {error}") from error


@dataclass(frozen=True)
class Measurement:
    """Processor time and memory leave out those of any server."""

    seconds: float
    cpu_seconds: float = 0
    peak_bytes: int = 0
    output: str = ""

    def then(self, other: "Measurement") -> "Measurement":
        """The two as one, when `other` ran afterwards."""
        return Measurement(
            self.seconds + other.seconds,
            self.cpu_seconds + other.cpu_seconds,
            max(self.peak_bytes, other.peak_bytes),
            self.output + other.output,
        )


def typical(runs: Iterable[Measurement]) -> Measurement:
    """Median times, and the highest peak of memory."""
    times, cpu_times, peaks = zip(
        *((run.seconds, run.cpu_seconds, run.peak_bytes) for run in runs), strict=True
    )
    return Measurement(median(times), median(cpu_times), max(peaks))


def measure(
    command: Sequence[str | Path],
    *,
    variables: Mapping[str, str] = {},
    folder: Path | None = None,
    discard_output: bool = False,
) -> Measurement:
    """Runs `command` in `folder`, with `variables` added to the environment.

    Linux records the exact peak of the largest single process. What several hold at once is
    sampled, and the higher figure counts. The record is never below this process's own memory,
    which must therefore stay small.
    """
    has_ended = threading.Event()
    with (
        tempfile.TemporaryFile("w+") as output,
        tempfile.TemporaryFile("w+") as errors,
        ThreadPoolExecutor(max_workers=1) as sampler,
    ):
        started = time.perf_counter()
        with subprocess.Popen(
            command,
            env={**os.environ, **variables},
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL if discard_output else output,
            stderr=errors,
        ) as process:
            joint_peak = sampler.submit(_joint_peak, process.pid, has_ended)
            try:
                _, status, usage = os.wait4(process.pid, 0)
                seconds = time.perf_counter() - started
            finally:
                has_ended.set()
            process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode != 0:
            raise BenchError(
                f"{command[0]} ended with status {process.returncode}:\n"
                f"{errors.read()}{output.read()}".rstrip()
            )
        peak = max(usage.ru_maxrss * 1024, joint_peak.result())
        return Measurement(seconds, usage.ru_utime + usage.ru_stime, peak, output.read())


def _joint_peak(pid: int, has_ended: threading.Event) -> int:
    peak = 0
    while not has_ended.wait(_SAMPLE_SECONDS):
        with suppress(OSError):  # one of them has just ended
            if len(family := _family(pid)) > 1:
                peak = max(peak, sum(map(_own_bytes, family)))
    return peak


def _family(pid: int) -> list[int]:
    lists = [path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")]
    return [pid, *(member for child in " ".join(lists).split() for member in _family(int(child)))]


def _own_bytes(pid: int) -> int:
    """A page that several processes share is divided among them."""
    size = re.search(r"^Pss: +(\d+) kB", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.M)
    return int(size[1]) * 1024 if size else 0
