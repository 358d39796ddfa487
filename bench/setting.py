"""The hardware, versions and sizes that a set of figures belongs to."""

import os
import platform
import re
from pathlib import Path

from bench.process import measure
from bench.shop import FULL_SIZE, Shop


def describe(binary: Path, shop: Shop, repeat: int) -> str:
    [(postgres,)] = shop.query("SHOW server_version")
    sizes = shop.sizes
    lines = [
        f"Hardware  {hardware()}",
        f"Versions  {version(binary)}, PostgreSQL {postgres}, Linux {platform.release()}",
        f"Source    {sizes.customers:,} customers, {sizes.products:,} products, "
        f"{sizes.orders:,} orders",
        f"Times     {method(repeat)}",
    ]
    if sizes.orders < FULL_SIZE.orders:
        lines.append("Goals     are set for the default size; at this one, start-up weighs more")
    return "\n".join(lines)


def version(binary: Path) -> str:
    return measure([binary, "--version"]).output.strip()


def method(repeat: int) -> str:
    return f"whole processes, median of {repeat}, each result checked against the source"


def hardware() -> str:
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return f"{_processor()}, {os.process_cpu_count()} cores, {memory / 2**30:.0f} GiB"


def _processor() -> str:
    model = re.search(r"^model name\s*: (.+)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return model[1] if model else platform.machine()
