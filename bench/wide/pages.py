"""Each page of `tidemark serve`, on the shop's star."""

import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path

from bench.loads.cases import STAR
from bench.process import BenchError, Measurement, typical
from bench.project import Project
from bench.suite import Bench
from bench.wide.commands import OPENING, opening
from bench.wide.results import Results
from tools.daemon import LOOPBACK
from tools.postgres_server import free_port

_CACHE_SECONDS = 1.05  # the server reuses its figures for a second
_TROUBLE = "notice paused"  # on a page that gave up waiting for the warehouse


class _Server:
    def __init__(self, pid: int, port: int) -> None:
        self._pid, self._port = pid, port

    def get(self, path: str, expected: str) -> Measurement:
        time.sleep(_CACHE_SECONDS)
        started, cpu_before = time.perf_counter(), self._cpu_seconds()
        with closing(HTTPConnection(LOOPBACK, self._port)) as connection:
            connection.request("GET", path)
            response = connection.getresponse()
            page = response.read().decode()
        run = Measurement(time.perf_counter() - started, self._cpu_seconds() - cpu_before)
        if response.status != 200 or expected not in page or _TROUBLE in page:
            raise BenchError(f"{path} should show {expected}, and no notice:\n{page}")
        return run

    def _cpu_seconds(self) -> float:
        """Its own, and those of its children that have ended."""
        fields = Path(f"/proc/{self._pid}/stat").read_text().rpartition(")")[2].split()
        return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


@contextmanager
def _serving(project: Project, source_url: str) -> Iterator[_Server]:
    port = free_port()
    command = project.command("serve", "--listen", f"{LOOPBACK}:{port}")
    variables = os.environ | {"SHOP_URL": source_url}
    with subprocess.Popen(command, env=variables, stderr=subprocess.PIPE, text=True) as process:
        try:
            if not any("listening" in line for line in process.stderr or ()):
                raise BenchError("the server did not start")
            yield _Server(process.pid, port)
        finally:
            process.terminate()


def time_pages(bench: Bench, results: Results) -> None:
    project = bench.project(*STAR.parts)
    project.tidemark("run")
    [(orders, customer)] = bench.shop.query(
        "SELECT count(*), min(customer_number) FROM sales_order"
    )
    pages = {
        "/": f"{orders:,}",
        "/metrics": f"}} {orders}\n",
        "/step?name=sales_order_fact": f"{orders:,}",
        "/step?name=sales_by_hour": "Position",
        "/step?name=sales_order&key0=1": "order_amount",
        f"/step?name=customer_dim&key0={customer}": "customer_city",
        "/rejects.csv?name=customer": "reason",
    }
    floor = opening(project, bench.repeat)
    with _serving(project, bench.shop.url) as server:
        for path, expected in pages.items():
            run = typical(server.get(path, expected) for _ in range(bench.repeat))
            results.add(f"`{path}`", run, OPENING, floor)
