"""`tidemark serve` on a free port of loopback, with its log and, if wanted, a clock to set."""

import http.client
import json
import os
import re
import signal
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from tests.harness.project import PATIENCE_SECONDS, Project, Running

TOKEN = "a-token-for-tests"
BEARER = {"Authorization": f"Bearer {TOKEN}"}

type Event = dict[str, Any]
type Body = str | bytes | Iterable[bytes] | None


def eventually[T](look: Callable[[], T]) -> T:
    """The first thing that `look` finds."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


@dataclass(frozen=True)
class Response:
    status: int
    headers: http.client.HTTPMessage
    text: str

    def expect(self, status: int, *parts: str) -> Self:
        assert self.status == status, f"status {self.status}, not {status}: {self.text}"
        for part in parts:
            assert part in self.text, f"no {part!r} in {self.text}"
        return self

    def json(self) -> Any:
        return json.loads(self.text)


class Server:
    """It can be started again after it was stopped or killed."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.log: list[Event] = []
        self.port = 0
        self.process: Running | None = None
        self._clock = project.folder.parent / "clock"
        self._read = 0
        self.environment = {"TIDEMARK_TOKEN": TOKEN, "TIDEMARK_CLOCK": str(self._clock)}

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def set_clock(self, time: str) -> None:
        """Schedules go by this time, which stands still, instead of by the real one."""
        draft = self._clock.with_suffix(".draft")
        draft.write_text(time)
        draft.replace(self._clock)

    def start(self, *args: str, **environment: str) -> Self:
        """Returns once it listens, on the port that it had before."""
        self._read = len(self.log)
        self.process = self.project.start(
            *["--format", "json", "serve", "--listen", f"127.0.0.1:{self.port}", *args],
            env=self.environment | environment,
            process_group=0,
        )
        self._listener = threading.Thread(target=self._listen, args=[self.process])
        self._listener.start()
        address = re.search(r":(\d+)/", self.expect("listening")["message"])
        assert address
        self.port = int(address[1])
        return self

    def _listen(self, process: Running) -> None:
        assert process.stderr
        for line in process.stderr:
            self.log.append(json.loads(line) if line.startswith("{") else {"event": line})

    def stop(self, how: signal.Signals = signal.SIGTERM, with_children: bool = False) -> int:
        """Returns its exit status, once its children have gone too."""
        assert self.process
        with self.process as process:
            self.process = None
            (os.killpg if with_children else os.kill)(process.pid, how)
            status = process.wait(PATIENCE_SECONDS)
            self._listener.join()
        return status

    def wait_until_paused(self) -> None:
        """For a server that was started with TIDEMARK_PAUSE_AT."""
        assert self.process
        os.waitid(os.P_PID, self.process.pid, os.WSTOPPED | os.WNOWAIT)

    def expect(self, kind: str) -> Event:
        """Waits for the next event of that kind, and passes over those before it."""

        def find() -> Event | None:
            is_over = not self._listener.is_alive()
            while self._read < len(self.log):
                self._read += 1
                if self.log[self._read - 1]["event"] == kind:
                    return self.log[self._read - 1]
            assert not is_over, f"it ended without {kind!r}: {self.log}"
            return None

        event = eventually(find)
        assert event
        return event

    def count(self, kind: str) -> int:
        return sum(event["event"] == kind for event in self.log)

    def request(
        self, method: str, path: str, body: Body = None, headers: Mapping[str, str] | None = None
    ) -> Response:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)
        try:
            content = body.encode() if isinstance(body, str) else body
            connection.request(method, path, content, headers or {})
            response = connection.getresponse()
            return Response(response.status, response.headers, response.read().decode())
        finally:
            connection.close()

    def get(self, path: str) -> str:
        return self.request("GET", path).expect(200).text

    def order(self, path: str) -> None:
        self.request("POST", path, headers=BEARER).expect(202)

    def push(self, feed: str, body: Body, content_type: str = "", key: str = "") -> Response:
        extra = {"Content-Type": content_type, "Idempotency-Key": key}
        headers = BEARER | {name: value for name, value in extra.items() if value}
        return self.request("POST", f"/feeds/{feed}", body, headers)

    def metrics(self) -> dict[str, float]:
        lines = [line for line in self.get("/metrics").splitlines() if not line.startswith("#")]
        return {line.rpartition(" ")[0]: float(line.rpartition(" ")[2]) for line in lines}

    def settle(self) -> None:
        """Waits until it is idle, has stored what it remembers, and has read the warehouse anew."""
        began = time.monotonic()

        def is_fresh() -> bool:
            metrics = self.metrics()
            age = metrics.get("tidemark_survey_age_seconds", PATIENCE_SECONDS)
            return not metrics["tidemark_running"] and age < time.monotonic() - began - 0.5

        eventually(is_fresh)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.process:
            self.stop(signal.SIGKILL, with_children=True)
