"""A group of cases, and what every group works with."""

import argparse
from collections.abc import Callable, Collection, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bench import setting
from bench.project import Project, project_text
from bench.server import fresh_shop
from bench.shop import Shop, Sizes


class Bench(ExitStack):
    """The options, and what is too slow to set up twice. The context ends its servers."""

    def __init__(self, binary: Path, options: argparse.Namespace) -> None:
        super().__init__()
        self.binary, self.options = binary, options
        self.folder: Path = options.folder.resolve()
        self.repeat: int = options.repeat
        self.sizes = Sizes(options.customers, options.products, options.orders)
        self._projects: dict[tuple[str, ...], Project] = {}

    @cached_property
    def shop(self) -> Shop:
        """Built on first use."""
        url = self.options.source
        shop = Shop(url) if url else self.enter_context(fresh_shop(self.sizes))
        shop.require_built()
        print(f"\n{setting.describe(self.binary, shop, self.repeat)}", flush=True)
        return shop

    def project(self, *parts: str) -> Project:
        """Those files of projects/ over the shop, as the last case that used them left it."""
        if parts not in self._projects:
            folder = self.folder / "-".join(parts)
            text = project_text(*parts)
            self._projects[parts] = Project(text, self.binary, folder, self.shop.url)
        return self._projects[parts]


@dataclass(frozen=True)
class Suite:
    """`name` chooses all of `cases`, which maps their names to summaries, in running order."""

    name: str
    summary: str
    cases: Mapping[str, str]
    run: Callable[[Bench, list[str]], None]
    usual: Collection[str] = ()  # those that run when none is named

    def select(self, names: Collection[str]) -> list[str]:
        return [case for case in self.cases if case in (names or self.usual) or self.name in names]
