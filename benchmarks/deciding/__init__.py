"""Policies over whole tables, beside zen-engine, CLIPS and clingo."""

from benchmarks.deciding import files, frames
from benchmarks.deciding.policies import LOAN, MORTGAGE


def run() -> None:
    for suite in (frames, files):
        for workload in (LOAN, MORTGAGE):
            suite.compare(workload)
