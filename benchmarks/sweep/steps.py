"""A program that runs named statements, given as JSON, and prints the CPU seconds of each."""

import csv
import json
import sys
from contextlib import suppress
from pathlib import Path
from time import process_time

import mlrules as ml


def lines(path: str) -> list[str]:
    return Path(path).read_text().splitlines()


def first(path: str) -> dict[str, object]:
    """The first row of a table, as a program would hold it."""
    with open(path) as file:
        row = next(csv.DictReader(file))
    for name, cell in row.items():
        with suppress(ValueError):
            row[name] = json.loads(cell or "null")
    return dict(row)


if __name__ == "__main__":
    names, seconds = {"ml": ml, "lines": lines, "first": first}, {}
    for step, statement in json.loads(sys.argv[1]).items():
        start = process_time()
        exec(statement, names)
        seconds[step] = process_time() - start
    print(json.dumps(seconds))
