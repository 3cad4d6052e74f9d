"""The exported SQL on a PostgreSQL server of the test's own, which listens on a Unix socket."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from exported_sql import Checks

psycopg = pytest.importorskip("psycopg", reason="psycopg is missing: install the extra `databases`")


class Postgres:
    def __init__(self, connection):
        self.connection = connection

    def load(self, name, types, rows):
        columns = ", ".join(f'"{column}" {kind}' for column, kind in types.items())
        self.connection.execute(f'DROP TABLE IF EXISTS "{name}"')
        self.connection.execute(f'CREATE TABLE "{name}" ({columns.replace("DOUBLE", "FLOAT8")})')
        with self.connection.cursor().copy(f'COPY "{name}" FROM STDIN') as copy:
            for row in rows:
                copy.write_row(row)
        self.connection.execute(f'ANALYZE "{name}"')

    def fetch(self, query):
        return self.connection.execute(query).fetchall()


def programs():
    """The folder of the server's programs, which Debian keeps off the PATH."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=""
    )
    return Path(found).resolve().parent if found else pytest.skip("PostgreSQL is not installed")


@pytest.fixture(scope="module")
def database():
    folder, user = programs(), "nobody" if os.geteuid() == 0 else None  # it will not run as root
    with tempfile.TemporaryDirectory() as home:
        if user:
            shutil.chown(home, user)

        def run(program, *args):
            command = [folder / program, "-D", "data", *args]
            subprocess.run(command, cwd=home, user=user, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "-U", "test", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8", "--no-sync")
        run("pg_ctl", "-l", "log", "-o", f"-k {home} -p 5432 -h '' -F", "start")
        try:
            address = {"host": home, "port": 5432, "user": "test", "dbname": "postgres"}
            with psycopg.connect(**address, autocommit=True) as connection:
                yield Postgres(connection)
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


class TestPostgres(Checks):
    dialect, seeds = "postgres", range(40)
