import sys
from importlib import import_module

print("| Work | mlrules | Beside | Result | Target |\n|---|---|---|---|---|")
for suite in sys.argv[1:] or ["core", "closure", "policy", "deciding", "explaining", "tools"]:
    import_module(f"benchmarks.{suite}").run()
