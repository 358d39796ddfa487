"""What the throw-away file servers share: a scratch folder, a process, and the wait for it."""

import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

LOOPBACK = "127.0.0.1"


@contextmanager
def scratch_folder(name: str) -> Iterator[Path]:
    folder = Path(tempfile.mkdtemp(prefix=f"tidemark-{name}-"))
    try:
        yield folder
    finally:
        shutil.rmtree(folder)


@contextmanager
def daemon(
    command: Sequence[str | Path],
    folder: Path,
    probe: Callable[[], object],
    start_seconds: int = 60,
) -> Iterator[None]:
    """Runs `command` in `folder`. The context opens once `probe` stops raising OSError."""
    log_path = folder / "log"
    with (
        log_path.open("wb") as log,
        subprocess.Popen(
            command, cwd=folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        ) as process,
    ):
        try:
            if not _comes_up(process, probe, start_seconds):
                raise RuntimeError(f"{command[0]} did not start:\n{log_path.read_text()}")
            yield
        finally:
            process.kill()


def _comes_up(process: subprocess.Popen[bytes], probe: Callable[[], object], seconds: int) -> bool:
    deadline = time.monotonic() + seconds
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError):
            probe()
            return True
        time.sleep(0.05)
    return False
