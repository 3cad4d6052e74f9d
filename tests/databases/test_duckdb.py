"""The exported SQL on DuckDB, for more random policies than the quick suite has time for."""

import pytest
from exported_sql import Checks
from test_export_sql import DuckDB


@pytest.fixture(scope="module")
def database():
    return DuckDB()


class TestDuckDB(Checks):
    dialect, seeds = "duckdb", range(40)
