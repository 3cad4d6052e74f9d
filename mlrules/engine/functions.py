"""Python functions as predicates."""

from collections.abc import Callable, Iterator
from inspect import Parameter, signature
from itertools import islice

from mlrules.engine.session import Function
from mlrules.language.errors import Error, InputError, LimitError
from mlrules.language.terms import Term, Value

MAX_RESULTS = 1_000_000


def input_count(function: Callable[..., object]) -> int:
    """The number of arguments that `function` needs."""
    try:
        parameters = signature(function).parameters.values()
    except (TypeError, ValueError):
        raise InputError(f"cannot tell what {function!r} takes", "say so with inputs=") from None
    positional = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
    return sum(p.kind in positional and p.default is p.empty for p in parameters)


def as_predicate(name: str, function: Callable[..., object]) -> Function:
    def answers(inputs: list[Value], has_output: bool) -> list[list[Value]]:
        try:
            result = function(*inputs)
            many = result if isinstance(result, Iterator) else [result]
            results = list(islice(many, MAX_RESULTS + 1))
            if not has_output:
                return [[]] if any(results) else []
        except Exception as error:
            raise Error(f"the Python function {Term(name, *inputs)} raised {error!r}") from error
        if len(results) > MAX_RESULTS:
            raise LimitError(f"the Python function {name} gave over {MAX_RESULTS:,} results")
        return [[each] for each in results if each is not None]

    return answers
