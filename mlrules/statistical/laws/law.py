"""`Law`: an equation that gives one column from others."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from mlrules.fitting.arrays import Floats
from mlrules.learner import saved

Numbers = Mapping[str, Floats]
ONE = Fraction(1)


@saved
@dataclass(frozen=True)
class Factor:
    """`(column + offset) ** power` or, if it has a `rate`, `exp(rate * column)`.

    A `power` that is a float was fitted, and one that is a fraction was chosen.
    """

    column: str
    power: Fraction | float = ONE
    offset: float = 0.0
    rate: float = 0.0

    @property
    def parameter(self) -> str | None:
        """The field that is fitted to the measurements, if one is."""
        if isinstance(self.power, float):
            return "power"
        if self.rate:
            return "rate"
        return "offset" if self.offset else None

    def growth(self, numbers: Numbers) -> Floats:
        """The slope of its logarithm in its `parameter`."""
        cells = numbers[self.column]
        if self.parameter == "power":
            return np.log(np.where(cells == 0, 1, cells))
        return cells if self.rate else float(self.power) / (cells + self.offset)

    def of(self, numbers: Numbers) -> Floats:
        cells = numbers[self.column]
        if self.rate:
            return np.exp(self.rate * cells)
        return (cells + self.offset) ** float(self.power)


Product = tuple[Factor, ...]


def product_of(factors: Product, numbers: Numbers, size: int) -> Floats:
    values = np.ones(size)
    for factor in factors:
        values *= factor.of(numbers)
    return values


def columns_in(terms: tuple[Product, ...]) -> list[str]:
    return list({factor.column: None for term in terms for factor in term})


@dataclass(frozen=True)
class Law:
    """`target = (constants[0] * terms[0] + constants[1] * terms[1] + ...) ** power`.

    A law with a `case`, a text column and one of its values, holds for those rows only. `error` is
    the median relative error over `rows` rows, each predicted by constants fitted without it.
    """

    target: str
    constants: tuple[float, ...]
    terms: tuple[Product, ...]
    power: Fraction = ONE
    case: tuple[str, str] | None = None
    error: float = 0.0
    rows: int = 0

    @property
    def columns(self) -> list[str]:
        """The columns of numbers that it reads."""
        return columns_in(self.terms)

    @property
    def constant(self) -> float:
        """The constant of the first term."""
        return self.constants[0]

    @property
    def exponents(self) -> dict[str, float]:
        """The power of each column in the first term."""
        return {each.column: float(each.power) for each in self.terms[0] if not each.rate}

    def of(self, numbers: Numbers, size: int) -> Floats:
        """The target in each of `size` rows, or NaN where it has no value."""
        with np.errstate(all="ignore"):
            products = [product_of(term, numbers, size) for term in self.terms]
            values = np.dot(self.constants, products) ** float(self.power)
        return np.where(np.isfinite([values, *products]).all(axis=0), values, np.nan)

    def __str__(self) -> str:
        from mlrules.render.laws import equation_text
        from mlrules.statistical.laws.rules import formula

        return equation_text(self.target, formula(self), self.case)
