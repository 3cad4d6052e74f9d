"""The command line. Standard output holds the result alone; remarks go to standard error.

Exit status: 0 for success or true, 1 for no answer or findings, 2 for an error.
"""

import atexit
import gc
import os
import sys

from mlrules.engine.worker import warm_up
from mlrules.language.errors import Error

_THEORIES = (".rules", ".pl", ".b")


def _needs_prolog(words: list[str]) -> bool:
    """A guess, made before anything slow is imported. A wrong one only costs a little time."""
    match words:
        case [] | ["fmt", *_]:
            return False
        case ["learn" | "decide", *rest]:
            return any(word.endswith(_THEORIES) or os.path.isdir(word) for word in rest)
    return True


def main() -> None:
    gc.set_threshold(100_000)  # imports and examples make many objects, and little garbage
    atexit.register(gc.freeze)  # or the last collections visit every object of every module
    if _needs_prolog(sys.argv[1:]):
        warm_up()  # SWI-Prolog starts while Python imports and parses
    from mlrules.cli.commands import mlrules

    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    try:
        mlrules(prog_name="mlrules")
    except Error as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python complains again at exit
        print(f"error: {error.strerror}", file=sys.stderr)
        sys.exit(2)
