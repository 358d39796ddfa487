"""Says by name that the suite has not met a SQL Server or an Oracle, unless one was given."""

import pytest

from tests.harness.cells import METHODS
from tests.harness.external import VARIABLE, ExternalSource


@pytest.mark.slow
@pytest.mark.skipif("external" not in METHODS, reason=f"no SQL Server or Oracle in ${VARIABLE}")
def test_the_named_server_takes_the_tests_sql() -> None:
    with ExternalSource() as source:
        source.execute(
            "CREATE TABLE item (id integer, name text); INSERT INTO item VALUES (1, 'é')"
        )
        source.execute("BEGIN; DELETE FROM item; ROLLBACK")
        assert source.query("SELECT id, name FROM item") == [(1, "é")]
