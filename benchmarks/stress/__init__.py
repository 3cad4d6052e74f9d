"""mlrules under strain: no crash, hang, orphan process, wrong answer or traceback.

`MLRULES_STRESS_ONLY=fuzz,saves` chooses parts, `MLRULES_STRESS_SCALE=0.1` shortens them, and
`MLRULES_STRESS_SEED=1` gives other mutations. Each fault is described on standard error.
"""

import os
from importlib import import_module

PARTS = "soak,threads,kills,saves,fuzz,oversized"


def run() -> None:
    scale = float(os.environ.get("MLRULES_STRESS_SCALE", 1))
    seed = int(os.environ.get("MLRULES_STRESS_SEED", 0))
    for part in os.environ.get("MLRULES_STRESS_ONLY", PARTS).split(","):
        import_module(f"benchmarks.stress.{part}").run(scale, seed)
