"""How `check` and `fmt` grow with the number of rules."""

import random
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import best, duration, row


def theory(rules: int) -> str:
    """Layers of concepts with four rules each, badly laid out."""
    rng = random.Random(rules)
    lines = ["@operational " + ",".join(f"a{i}/2" for i in range(50)) + "."]
    for i in range(rules):
        below = f",c{rng.randrange(i // 4)}(X)" if i >= 4 else ""
        lines.append(f"c{i // 4}(X) if a{i % 50}(X,V),V>{rng.randrange(100)}{below}.")
    return "\n".join(lines) + "\n"


def seconds(command: str, rules: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "large.rules")

        def once() -> None:
            path.write_text(theory(rules))
            words = [sys.executable, "-m", "mlrules", command, path]
            assert subprocess.run(words, capture_output=True).returncode < 2

        return best(once, 2)


def run() -> None:
    for command in ("check", "fmt"):
        small, large = seconds(command, 1000), seconds(command, 10_000)
        work, beside = f"`mlrules {command}`, 10,000 rules", f"1,000: {duration(small)}"
        result = f"{large / small:.1f}× the time"
        row(work, duration(large), beside, result, "linear", large < 12 * small)
