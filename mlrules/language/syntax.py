"""The operators of the language, shared by the parser and the printer."""

from typing import NamedTuple

MOST_DIGITS = 20_000  # of a number: converting it takes quadratic time
TOO_MANY_DIGITS = f"a number has at most {MOST_DIGITS:,} digits", "put quotes around text"


class Operator(NamedTuple):
    """`left` and `right` are the highest priorities that the operands may have."""

    functor: str
    priority: int
    left: int
    right: int


def _table(*rows: tuple[int, str, str]) -> dict[str, Operator]:
    """Operators from rows of `op/3` arguments; `word→functor` is another spelling of a functor."""
    return {
        entry.split("→")[0]: Operator(
            entry.split("→")[-1],
            priority,
            priority - (kind[0] == "x"),
            priority - (kind[-1] == "x"),
        )
        for priority, kind, entries in rows
        for entry in entries.split()
    }


INFIX = _table(
    (1200, "xfx", ":- --> =>"),
    (1105, "xfy", "|"),
    (1100, "xfy", ";"),
    (1050, "xfy", "-> *->"),
    (1000, "xfy", ","),
    (800, "xfx", ":="),
    (700, "xfx", r"< = =.. =@= \=@= =:= =< == =\= > >= @< @=< @> @>= \= \== as is >:< :<"),
    (600, "xfy", ":"),
    (500, "yfx", r"+ - /\ \/"),
    (400, "yfx", "* / // mod rem div rdiv xor << >>"),
    (200, "xfx", "**"),
    (200, "xfy", "^"),
)
PREFIX = _table(
    (1200, "fx", ":- ?-"),
    (1150, "fx", "dynamic discontiguous initialization meta_predicate module_transparent"),
    (1150, "fx", "multifile public table thread_local thread_initialization volatile"),
    (900, "fy", r"\+"),
    (200, "fy", "- + \\"),
    (1, "fx", "$"),
)
AGGREGATES = ("sum", "count", "min", "max", "mean")

# What the rule language adds to SWI-Prolog's operators above. A prefix `if` builds no term.
RULES_INFIX = INFIX | _table(
    (1200, "xfx", "if→:-"),
    (1150, "xfx", "for"),
    (1100, "xfy", "or→; else→;"),
    (1050, "xfy", "then→->"),
    (1000, "xfy", "and→,"),
    (700, "xfx", r"<=→=< ≤→=< ≥→>= ≠→\="),
    (450, "xfx", ".."),
    (400, "yfx", "×→* ÷→/"),
)
RULES_PREFIX = PREFIX | _table((1100, "fy", "if→"), (900, "fy", r"not→\+"), (200, "fy", "#"))
