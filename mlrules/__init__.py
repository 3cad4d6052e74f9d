"""mlrules: a rule engine that learns.

Each public name is imported when it is first used, so that `import mlrules` costs nothing.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_MODULES = {
    "checks": "Finding check",
    "decisions.decision": "UNKNOWN Decision",
    "decisions.expectations": "Failure verify",
    "decisions.policy": "Policy",
    "engine.engine": "Engine",
    "formats": "load",
    "language.errors": "Error InputError LimitError ParseError Source UnknownError",
    "language.explanations": "Change Explanation",
    "language.parser": "parse",
    "language.proofs": "Step",
    "language.statements": "Clause Example",
    "language.terms": "Term Var",
    "language.theory": "Theory",
    "learner": "Learner NotFittedError",
    "models": "load_model",
    "neural.perceptron": "Correction Perceptron",
    "symbolic.ebg": "Derivation EBG",
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names.split()}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"mlrules has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"mlrules.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
