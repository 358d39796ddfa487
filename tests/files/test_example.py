"""examples/product_file does what its README says."""

import os
import shutil
from pathlib import Path

from tests.harness.drop import Drop
from tests.harness.project import REPOSITORY, Project
from tests.harness.remotes import FtpRemote

STAGED = [(1, "Bicycle", 1), (2, "Camps", 2), (3, "Wearings", 3), (4, "Gloves", 3), (5, "Food", 4)]


def backdate(folder: Path) -> None:
    """Spares the wait for fresh files to settle."""
    for path in folder.rglob("*"):
        os.utime(path, (0, path.stat().st_mtime - 60))


def test_a_product_file_goes_from_an_ftp_server_to_a_second_project(
    ftp: FtpRemote, tmp_path: Path
) -> None:
    results = shutil.ignore_patterns("*.duckdb*", "out")
    example = shutil.copytree(REPOSITORY / "examples/product_file", tmp_path / "x", ignore=results)
    warehouse, reader = (Drop(Project(example / name)) for name in ("warehouse", "reader"))
    url = ftp.source["url"].replace("${FTP_PASSWORD}", ftp.server.password)
    warehouse.project.environment["DROP_URL"] = url

    def run_both() -> None:
        for each in (warehouse, reader):
            backdate(example)
            each.project.run()

    ftp.put("product1.dat", (example / "outbox/product1.dat").read_bytes())
    run_both()
    assert warehouse.rows("staging.stg_product") == STAGED
    [reject] = warehouse.rejects()
    assert "Shoes" in reject["row"]
    exported = sorted(path.name for path in (example / "warehouse/out").iterdir())
    assert exported == ["tgt_product-1.parquet", "tgt_product-2.parquet"]
    assert reader.rows("staging.product") == STAGED
    assert reader.columns("staging.product") == warehouse.columns("staging.stg_product")

    ftp.put("product2.dat", b"6,Shoes,YunNan\n")
    run_both()
    assert reader.rows("staging.product") == [*STAGED, (6, "Shoes", 4)]
    assert warehouse.rejects() == []
