"""Fitting the constants of an equation, and weighing the evidence for it.

Evidence is the number of nats that an equation saves in describing the target, less those that
describe the equation. A search of more columns makes each dearer to name, and so pays for its size.
"""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.arrays import Floats
from mlrules.statistical.laws.law import ONE, Factor, Numbers, Product, columns_in, product_of
from mlrules.statistical.laws.pursuit import ENOUGH_ROWS, Solution, solve, trust, typical

_OUTLIERS, _STEPS, _PARSIMONY = 0.03, 6, 1.2
FITTED_POWER_PRICE = 5.0
_PLAUSIBLE = 3.5  # standard errors
_NOISES = (0.0, 0.3, 1e3)
"""The absolute part of the noise beside its relative part, in units of a typical target."""


@dataclass(frozen=True)
class Measurements:
    """`groups` has the codes of each text column, with -1 for an empty cell."""

    y: Floats
    numbers: Numbers
    groups: dict[str, NDArray[np.int32]]

    def take(self, rows: NDArray[np.intp]) -> "Measurements":
        numbers = {name: cells[rows] for name, cells in self.numbers.items()}
        return Measurements(self.y[rows], numbers, {k: v[rows] for k, v in self.groups.items()})

    def members(self, group: str | None) -> NDArray[np.bool_]:
        """A mask of the rows for each category. Without a `group`, all rows are of one."""
        codes = self.groups[group] if group else np.zeros(len(self.y), np.int32)
        return np.asarray(codes == np.arange(max(codes.max(), 0) + 1)[:, None])

    @cached_property
    def unit(self) -> float:
        return float(np.median(np.abs(self.y[self.y != 0]))) if self.y.any() else 1.0

    @cached_property
    def resolution(self) -> float:
        """The least error that counts, as the target was written with only so many digits."""
        least = float(np.abs(self.y[self.y != 0]).min(initial=self.unit))
        for step in 10.0 ** (np.floor(np.log10(least)) - np.arange(9)):
            if np.allclose(self.y / step, np.round(self.y / step), rtol=0, atol=1e-4):
                return float(step / 8)
        return 1e-9 * least

    @cached_property
    def chance(self) -> Floats:
        """The density of each target with no law: a bell, on a plain or a logarithmic scale."""
        options = []
        for knee in (1e-9, 0.3, 1e3):
            warped = np.arcsinh(self.y / (knee * self.unit))
            slope = 1 / np.hypot(self.y, knee * self.unit)
            errors = warped - np.median(warped)
            for spread in (typical(errors), errors.std()):
                width = np.maximum(spread / slope, self.resolution)
                options.append(0.38 / width / (1 + (errors / slope / width) ** 2 / 5) ** 3)
        return np.asarray(np.maximum(max(options, key=lambda each: np.log(each).sum()), 1e-300))

    @cached_property
    def clumped_chance(self) -> Floats:
        """The same, judged by the other rows, as targets may repeat or come in clumps."""
        gaps = np.abs(self.y - self.y[:, None]) + np.diag(np.full(len(self.y), np.inf))
        widths = np.geomspace(self.resolution, max(self.unit, np.ptp(self.y) / 4), 16)
        near = [_bell(gaps, width).sum(axis=1) / (len(self.y) - 1) for width in widths]
        options = (np.maximum(near[0], 0.2 * self.chance + 0.8 * each) for each in near)
        return np.asarray(max(options, key=lambda each: np.log(each).sum()))


def _bell(errors: Floats, widths: Floats) -> Floats:
    return np.asarray(np.exp(-np.minimum((errors / widths) ** 2, 600) / 2) / (2.5066 * widths))


def power_price(power: Fraction | float) -> float:
    if isinstance(power, float):
        return FITTED_POWER_PRICE
    return 0.7 * (abs(power.numerator) + 1.5 * (power.denominator - 1))


def term_price(term: Product, columns: int, is_summand: bool) -> float:
    """The nats that name a term. Powers cost more in a sum, where they can mimic any curve."""
    shapes = sum(power_price(f.power) + 2.5 * bool(f.offset) + 4.5 * bool(f.rate) for f in term)
    shapes += is_summand * sum(power_price(each.power) - power_price(ONE) for each in term)
    return 2 + len(term) * log(columns + 1) + shapes if term else 1


class Form(NamedTuple):
    """An equation. With a `group`, it has one term, and a constant for each category."""

    terms: tuple[Product, ...]
    constants: Floats
    power: Fraction = ONE
    group: str | None = None

    @property
    def adjustable(self) -> list[Factor]:
        """The factors with a number to fit."""
        return [each for term in self.terms for each in term if each.parameter]

    @property
    def parameters(self) -> Floats:
        others = (getattr(each, str(each.parameter)) for each in self.adjustable)
        return np.array([*self.constants, *others])

    def having(self, parameters: Floats) -> "Form":
        constants, others = np.split(parameters, [len(self.constants)])
        changed = {
            each: replace(each, **{str(each.parameter): value})
            for each, value in zip(self.adjustable, others.tolist(), strict=True)
        }
        terms = tuple(tuple(changed.get(each, each) for each in term) for term in self.terms)
        return self._replace(terms=terms, constants=constants)

    def price(self, columns: int) -> float:
        extras = 2 * (self.power != 1) + bool(self.group) * (log(columns) + len(self.constants))
        return sum(term_price(term, columns, len(self.terms) > 1) for term in self.terms) + extras

    def rows_in(self, data: Measurements) -> NDArray[np.intp]:
        """The rows that have every cell that it reads."""
        known = [np.isfinite(data.numbers[name]) for name in columns_in(self.terms)]
        grouped = [data.groups[self.group] >= 0] if self.group else []
        return np.flatnonzero(np.all([np.isfinite(data.y), *known, *grouped], axis=0))

    def linearized(self, data: Measurements) -> tuple[Floats, Floats]:
        """The predictions, and their slopes in the parameters. A row with none is an outlier."""
        design = np.array([product_of(term, data.numbers, len(data.y)) for term in self.terms])
        if self.group:
            design = design * (data.groups[self.group] == np.arange(len(self.constants))[:, None])
        total = self.constants @ design
        slopes = [*design]
        for each in self.adjustable:
            growth = each.growth(data.numbers)
            slopes.append(
                (self.constants * [each in term for term in self.terms]) @ design * growth
            )
        power = float(self.power)
        predicted, jacobian = total**power, np.array(slopes) * power * total ** (power - 1)
        is_finite = np.isfinite(predicted) & np.isfinite(jacobian).all(axis=0)
        far = 1e3 * (np.abs(data.y) + data.unit)
        return np.where(is_finite, predicted, far), np.where(is_finite, jacobian, 0).T


def single_term(term: Product, data: Measurements, group: str | None) -> Form:
    """With the median ratio of the target to the `term` as the constant of each category."""
    ratios = data.y / product_of(term, data.numbers, len(data.y))
    categories = (ratios[rows & np.isfinite(ratios)] for rows in data.members(group))
    constants = [np.median(each) if len(each) else 0.0 for each in categories]
    return Form((term,), np.array(constants), group=group)


class Fit(NamedTuple):
    """`errors` are those of each of `rows` when left out, and `widths` those that noise gives."""

    form: Form
    rows: NDArray[np.intp]
    errors: Floats
    widths: Floats
    solution: Solution


def fit(form: Form, data: Measurements) -> Fit:
    """Gauss-Newton steps, weighted for the kind of noise that the errors show."""
    rows = form.rows_in(data)
    known = data if len(rows) == len(data.y) else data.take(rows)
    for _ in range(_STEPS):
        predicted, jacobian = form.linearized(known)
        errors = known.y - predicted
        widths = _widths(errors, predicted, data, jacobian.shape[1])
        weights = trust(errors / widths) / widths
        solution = solve(np.nan_to_num(jacobian * weights[:, None]), errors * weights)
        form = form.having(form.parameters + solution.values)
        if np.abs(solution.basis.T @ (errors * weights)).max() < 0.1:
            break
    leverage = np.minimum((solution.basis**2).sum(axis=1), 0.99)
    errors = (known.y - form.linearized(known)[0]) / (1 - leverage)
    return Fit(form, rows, errors, _widths(errors, predicted, data, 0), solution)


def _widths(errors: Floats, predicted: Floats, data: Measurements, constants: int) -> Floats:
    """The likeliest deviation of each row: in proportion to its size, alike in all, or between."""
    options = []
    for absolute in _NOISES:
        shape = np.hypot(predicted, absolute * data.unit + data.resolution)
        shares = np.abs(errors) / shape
        clipped = np.minimum(shares, 3 * typical(shares, constants))
        deviation = np.sqrt(np.mean(clipped**2)) + 1e-10 / (1 + absolute)
        options.append(np.maximum(shape * deviation, data.resolution))
    lengths = (np.log(options) + np.minimum((errors / options) ** 2, 16) / 2).sum(axis=1)
    return np.asarray(options[lengths.argmin()])


class Verdict(NamedTuple):
    """`merit` ranks equations, `evidence` tests one, and `strength` is a robust R²."""

    merit: float
    evidence: float
    strength: float
    form: Form


def judge(form: Form, data: Measurements) -> Verdict:
    count, constants = len(form.rows_in(data)), len(form.parameters)
    if count < max(constants + 3, len(data.y) / 4) or not np.isfinite(form.parameters).all():
        return Verdict(-np.inf, -np.inf, 0, form)
    form, rows, errors, widths, _ = fit(form, data)
    odds = _bell(errors, widths) / [data.chance[rows], data.clumped_chance[rows]]
    savings = np.sort(np.log((1 - _OUTLIERS) * odds + _OUTLIERS))
    if np.isnan(savings).any():
        return Verdict(-np.inf, -np.inf, 0, form)
    plain, price = savings[0], form.price(len(data.numbers) + len(data.groups))
    length = price + constants * max(np.median(plain), 0)
    merit = plain.mean() * min(len(data.y), ENOUGH_ROWS) - _PARSIMONY * length
    evidence = savings[:, :-constants].sum(axis=1).min() - price  # a constant can buy any one row
    is_general = np.mean(np.abs(errors) < 4 * widths) >= 0.75
    strength = is_general * (1 - np.exp(-2 * min(plain[count // 10 :].mean(), np.median(plain))))
    return Verdict(float(merit), float(evidence), float(strength), form)


def rounded(fitted: Fit) -> Form:
    """Each parameter to the first digit of its standard error. The rest make up for the change.

    An exponent gets as few digits as the measurements allow.
    """
    fields = [None] * len(fitted.form.constants) + [f.parameter for f in fitted.form.adjustable]
    values, basis = fitted.form.parameters, fitted.solution.covariance
    for index in reversed(range(len(values))):
        doubt = np.sqrt(basis[index, index])
        is_measured = values[index] != 0 and 0 < doubt < np.inf
        places = np.log10([abs(values[index]), doubt]) // 1 if is_measured else (5, 0)
        digits = int(np.clip(places[0] - places[1], 1, 11))
        value = float(f"{values[index]:.{digits}e}")
        if fields[index] == "power":
            shorter = (float(f"{values[index]:.{fewer}e}") for fewer in range(digits))
            value = next((v for v in shorter if abs(v - values[index]) < _PLAUSIBLE * doubt), value)
        if is_measured:
            pull = basis[:index, index] / basis[index, index]
            values[:index] += pull * (value - values[index])
            basis = basis[:index, :index] - np.outer(pull, basis[index, :index])
        values[index] = value
    return fitted.form.having(values)
