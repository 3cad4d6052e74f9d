"""Weka's J48 and JRip with their default settings, in a JVM within this process.

WEKA_JAR names the jar, which Debian's package weka puts at /usr/share/java/weka.jar.
"""

import os

import jpype
import numpy as np
import pandas as pd

from benchmarks.classifiers.data import Task
from benchmarks.classifiers.scores import Score, mean
from benchmarks.measure import best

JAR = os.environ.get("WEKA_JAR")
LEARNERS = {"J48": "weka.classifiers.trees.J48", "JRip": "weka.classifiers.rules.JRip"}


def score(learner: str, task: Task, rounds: int = 1) -> Score:
    """The mean over the task's folds. Each is timed at the best of `rounds` fits."""
    if not jpype.isJVMStarted():
        jpype.startJVM("-XX:+UseSerialGC", classpath=[JAR])
    header, lines = _arff(task.X.assign(**{"the label": task.y}))
    return mean(
        _score(learner, *(_instances(header, lines[rows]) for rows in fold), rounds)
        for fold in task.folds
    )


def _score(learner: str, train, test, rounds: int) -> Score:
    model = jpype.JClass(LEARNERS[learner])()
    seconds = best(lambda: model.buildClassifier(train), rounds)
    evaluation = jpype.JClass("weka.classifiers.Evaluation")(train)
    evaluation.evaluateModel(model, test)
    conditions = str(model).count("(column") if learner == "JRip" else 0
    size = model.getMeasure("measureNumRules")
    return Score(evaluation.pctCorrect() / 100, size, conditions, seconds)


def _arff(frame: pd.DataFrame) -> tuple[str, np.ndarray]:
    """The header, and a line for each row. Categories are numbered, so none needs quoting."""
    header, columns = ["@relation task"], {}
    for j, (name, column) in enumerate(frame.items()):
        kind = "numeric"
        if column.dtype != float:
            codes, values = pd.factorize(column, sort=True)
            column = pd.Series(codes, dtype="Int64").mask(codes < 0)
            kind = "{" + ",".join(map(str, range(len(values)))) + "}"
        header.append(f"@attribute column{j} {kind}")
        columns[name] = column
    text = pd.DataFrame(columns).to_csv(header=False, index=False, na_rep="?")
    return "\n".join([*header, "@data"]), np.array(text.splitlines())


def _instances(header: str, lines: np.ndarray):
    reader = jpype.JClass("java.io.StringReader")("\n".join([header, *lines]))
    instances = jpype.JClass("weka.core.Instances")(reader)
    instances.setClassIndex(instances.numAttributes() - 1)
    return instances
