"""Measures a whole process, from its start to its exit."""

import os
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass


class BenchError(Exception):
    """A program failed or gave a wrong result, so its time does not count."""


@dataclass(frozen=True)
class Measurement:
    seconds: float
    peak_bytes: int
    output: str


def measure(
    command: Sequence[str], *, variables: Mapping[str, str] = {}, discard_output: bool = False
) -> Measurement:
    """Runs `command` with `variables` added to the environment.

    Linux never reports a child's peak memory as less than its parent's, so the benchmark's own
    process must stay small.
    """
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        with subprocess.Popen(
            command,
            env={**os.environ, **variables},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL if discard_output else output,
            stderr=errors,
        ) as process:
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - started
            process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode != 0:
            raise BenchError(
                f"{command[0]} ended with status {process.returncode}:\n"
                f"{errors.read()}{output.read()}".rstrip()
            )
        return Measurement(seconds, usage.ru_maxrss * 1024, output.read())
