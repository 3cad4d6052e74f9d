import sys
from importlib import import_module

SUITES = ["core", "closure", "policy", "deciding", "explaining", "tools", "analogy", "recall"]
SUITES += ["induction", "speedup", "networks", "classifiers", "concepts", "associations", "laws"]
SUITES += ["revision", "kbann", "streams", "reinforcement", "selfplay", "reuse", "neighbors"]
SUITES += ["bags", "ranking", "sweep", "stress"]

print("| Work | mlrules | Beside | Result | Target |\n|---|---|---|---|---|")
for suite in sys.argv[1:] or SUITES:
    import_module(f"benchmarks.{suite}").run()
