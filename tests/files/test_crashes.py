"""A run that is killed at any write shows no half of anything, and the next one finishes it."""

import itertools
import shutil
from pathlib import Path

from tests.files.samples import STOCK, stock, unquoted
from tests.harness.drop import Drop
from tests.harness.probes import killed_at_write
from tests.harness.project import Project

EXPORTS = {
    "whole": {"from": "item", "to": "out/whole.csv"},
    "changed": {"from": "item", "to": "out/changes.csv", "changes_only": True},
}
BEFORE, AFTER = ["1,5", "2,6"], ["2,7", "3,8"]


def lines(path: Path) -> list[str]:
    return sorted(unquoted(path.read_bytes()).splitlines()[1:])


def test_a_run_killed_at_each_write(drop: Drop, tmp_path: Path) -> None:
    drop.put("a.csv", stock(*BEFORE))
    drop.declare(fields=STOCK, key="id", reject_limit=1)
    drop.configure(exports=EXPORTS)
    drop.run()
    drop.put("a.csv", stock("2,7"))
    drop.put("b.csv", stock("3,8", "4,x"))

    for number in itertools.count(1):
        copy = Drop(Project(shutil.copytree(drop.project.folder, tmp_path / str(number))))
        out = copy.project.folder / "out"
        if not killed_at_write(copy.project, number, "run"):
            break
        assert lines(out / "whole.csv") in (BEFORE, AFTER)
        copy.run()
        assert (copy.rows(), copy.rejected_lines()) == ([(2, 7), (3, 8)], [3])
        assert lines(out / "whole.csv") == AFTER
        assert lines(out / "changes-000002.csv") == ["1,,delete", "2,7,update", "3,8,insert"]
        assert len(list(out.iterdir())) == 3
    assert number > 3
