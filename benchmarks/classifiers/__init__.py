"""The decision tree and the rule list, with default settings, beside their peers.

MLRULES_DATA names the folder that holds tables/, and WEKA_JAR names Weka's jar.
"""

import sys

from benchmarks.classifiers import adult, data, folds, scaling, weka


def run() -> None:
    if not data.DATA.is_dir():
        print(
            f"Public tables are skipped: {data.DATA} is absent. Set MLRULES_DATA.", file=sys.stderr
        )
    elif not weka.JAR:
        print("J48 and JRip are skipped. Set WEKA_JAR.", file=sys.stderr)
        adult.tree()
    else:
        adult.tree()
        adult.rule_list()
        folds.run()
    scaling.run()
