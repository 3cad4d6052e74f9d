"""The exported SQL on local Spark, in ANSI mode."""

import os
import shutil
import sys

import pytest
from exported_sql import Checks

spark = pytest.importorskip(
    "pyspark.sql", reason="pyspark is missing: install the extra `databases`"
)
WHOLE_STAGE = "spark.sql.codegen.wholeStage"
SETTINGS = {
    "spark.driver.memory": "2g",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.ansi.enabled": "true",
    "spark.sql.shuffle.partitions": "1",
}


class Spark:
    def __init__(self, session):
        self.session = session

    def load(self, name, types, rows):
        schema = ", ".join(f"`{c}` {kind.replace('TEXT', 'STRING')}" for c, kind in types.items())
        frame = self.session.createDataFrame(rows, schema).localCheckpoint()
        frame.createOrReplaceTempView(f"`{name}`")

    def fetch(self, query):
        return self.session.sql(query).collect()


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        pytest.skip("Java is not installed")
    settings = SETTINGS | {"spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse"))}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        with spark.SparkSession.builder.master("local[1]").config(map=settings).getOrCreate() as s:
            yield Spark(s)


class TestSpark(Checks):
    dialect, seeds = "spark", range(1, 9)

    def test_random_policies(self):
        """Their dozens of subqueries make one Java method that is too large to compile."""
        self.database.session.conf.set(WHOLE_STAGE, "false")
        try:
            super().test_random_policies()
        finally:
            self.database.session.conf.unset(WHOLE_STAGE)
