"""The equations worth trying: products, which are sums of logarithms, and short sums."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from itertools import chain, combinations, islice, product
from typing import NamedTuple

import numpy as np

from mlrules.fitting.arrays import Floats
from mlrules.statistical.laws.fitting import (
    FITTED_POWER_PRICE,
    Form,
    Measurements,
    Verdict,
    judge,
    power_price,
    single_term,
    term_price,
)
from mlrules.statistical.laws.law import ONE, Factor, Product, columns_in
from mlrules.statistical.laws.pursuit import ENOUGH_ROWS, Pursuit, Subset, solve

_POWERS = sorted({Fraction(top, low) for low in (1, 2, 3, 4) for top in range(-6, 7)} - {0})
_POWER_VALUES = np.array(_POWERS, dtype=float)
_POWER_PRICES = np.array([power_price(power) for power in _POWERS])
_HALF = Fraction(1, 2)
_SINGLE = (ONE, -ONE, 2 * ONE, -2 * ONE, 3 * ONE, _HALF)
_MOST_FACTORS, _SHORTLIST, _PAIRED, _FINALISTS = 7, 7, 40, 3
_OFFSETS, _MODERATE_OFFSET = 60, 20  # how many are tried, and the one that stands for all
_FEATURE_PRICES = (1, 3.5, 4, 0)  # of a power, an exponential, an offset and a constant
_NEGLIGIBLE_POWER = 0.1


class _View(NamedTuple):
    """An outer power, what a sum must then equal, and the weight of each row."""

    power: Fraction
    target: Floats
    weights: Floats


def best_equation(data: Measurements, max_terms: int) -> Verdict | None:
    """The equation that describes `data.y` most briefly."""
    forms = [form for group in (None, *data.groups) for form in _Products(data, group).forms()]
    verdicts = _ranked([judge(form, data) for form in forms])
    if max_terms > 1:
        leads = [each.form.terms[0] for each in verdicts[:_FINALISTS]]
        verdicts = _ranked(verdicts + [judge(form, data) for form in _sums(data, leads, max_terms)])
    return verdicts[0] if verdicts else None


def _ranked(verdicts: list[Verdict]) -> list[Verdict]:
    return sorted(verdicts, key=lambda each: -each.merit)


class _Products:
    """The logarithm of a product is linear in those of its columns, and `exp` in its column."""

    def __init__(self, data: Measurements, group: str | None) -> None:
        self._data, self._group = data, group
        members = data.members(group)
        self._target = np.where(members.any(axis=0), np.log(np.abs(data.y)), np.nan)
        self._names = [*data.numbers] * 3
        cells = [*data.numbers.values()]
        shifted = [np.log(each + _offsets(each)[_MODERATE_OFFSET]) for each in cells]
        centred = [each - np.nanmedian(each) for each in cells]
        self._features = np.array(
            [*np.log(np.abs(cells)), *centred, *shifted, *members[members.any(axis=1)]]
        )
        self._fixed = tuple(range(len(self._names), len(self._features)))

    def forms(self) -> Iterator[Form]:
        count = len(self._data.numbers)
        prices = np.repeat(_FEATURE_PRICES, [count] * 3 + [len(self._fixed)]) + np.log(count + 1)
        plain = np.where(prices == prices[0], prices, np.inf)
        plain[[*self._fixed]] = 0
        subsets = {
            subset.chosen: subset
            for each in (plain, prices)
            for subset in Pursuit(self._features, each, self._target).best(
                self._fixed, _MOST_FACTORS
            )[:_FINALISTS]
        }
        terms = [term for subset in subsets.values() for term in self._rounded(subset)]
        for subset in sorted(subsets.values(), key=lambda each: each.length)[:2]:
            terms += self._with_offset(subset)
        for term in filter(None, dict.fromkeys(terms)):
            yield single_term(term, self._data, self._group)

    def _rounded(self, subset: Subset) -> Iterator[Product]:
        """With the likeliest small powers, with whole ones, and with fitted ones if need be."""
        chosen = subset.chosen[: -len(self._fixed)]
        for caution in (1, 4):
            yield self._factors(chosen, subset.values, subset.doubts * caution)
        yield self._factors(chosen, subset.values, subset.doubts, may_fit=True)

    def _factors(
        self, chosen: tuple[int, ...], values: Floats, doubts: Floats, may_fit: bool = False
    ) -> Product:
        factors = {}
        for feature, value, doubt in zip(chosen, values, doubts, strict=False):
            name = self._names[feature]
            if feature // len(self._data.numbers) == 1:
                factors[name, "rate"] = Factor(name, rate=float(value))
            elif power := _power(float(value), doubt, may_fit):
                factors[name, "power"] = Factor(name, power)
        return tuple(factors.values())

    def _with_offset(self, subset: Subset) -> Iterator[Product]:
        """With each column in turn given the power and the offset that suit it best."""
        chosen, weights = subset.chosen[: -len(self._fixed)], subset.weights
        for name in dict.fromkeys(self._names[feature] for feature in chosen):
            others = tuple(feature for feature in chosen if self._names[feature] != name)
            cells, rows = self._data.numbers[name], weights > 0
            design = (self._features[[*others, *self._fixed]] * weights).T[rows]
            offsets = _offsets(cells)
            logs = (np.log(cells + offsets[:, None]) * weights)[:, rows]
            target = (self._target * weights)[rows]
            basis = solve(design, target).basis
            novel, left = logs - logs @ basis @ basis.T, target - basis @ (basis.T @ target)
            squares = left @ left - 2 * np.outer(_POWER_VALUES, novel @ left)
            squares += np.outer(_POWER_VALUES**2, (novel**2).sum(axis=1))
            misfit = np.log(np.maximum(squares, 1e-300)) * min(len(target), ENOUGH_ROWS) / 2
            lengths = np.nan_to_num(misfit, nan=np.inf).min(axis=1) + _POWER_PRICES
            best = int(np.argmin(lengths))
            for power in dict.fromkeys((best, _POWERS.index(ONE if _POWERS[best] > 0 else -ONE))):
                place = np.argmin(misfit[power])
                rest = solve(design, target - _POWER_VALUES[power] * logs[place])
                doubts = subset.deviation * np.sqrt(rest.covariance.diagonal())
                shifted = Factor(name, _POWERS[power], float(offsets[place]))
                yield (*self._factors(others, rest.values, doubts), shifted)


def _power(value: float, doubt: float, may_fit: bool) -> Fraction | float:
    """The small power that `value` stands for or, if it `may_fit` and all are too far, itself."""
    lengths = ((_POWER_VALUES - value) / doubt) ** 2 / 2 + _POWER_PRICES
    if may_fit and min(lengths.min(), (value / doubt) ** 2 / 2) > FITTED_POWER_PRICE:
        return value
    return _POWERS[np.argmin(lengths)] if abs(value) > _NEGLIGIBLE_POWER else 0


def _offsets(cells: Floats) -> Floats:
    """Offsets that keep every cell positive, from barely to far."""
    least = np.nanmin(cells)
    return np.asarray((np.nanmean(cells) - least) * np.geomspace(3e-3, 300, _OFFSETS) - least)


def _sums(data: Measurements, leads: list[Product], most: int) -> Iterator[Form]:
    """Simple terms of all columns give a shortlist, whose richer terms are then tried.

    `leads` are the best products, which suggest columns, and may be terms themselves.
    """
    names, views = [*data.numbers], [*_views(data)]
    direct = [view for view in views if view.power == 1]
    yield from _pursued(data, _terms(names, (ONE,)), direct, most, 1)
    if len(names) > _SHORTLIST:
        terms = _terms(names, (ONE, -ONE, 2 * ONE)) + _terms(names[:_PAIRED], (ONE,), 2)
        found = _ranked([judge(form, data) for form in _pursued(data, terms, views, most, 1)])
        yield from (each.form for each in found[:1])
        first, *later = [each.form.terms for each in found] or [()]
        names = columns_in((*first, *leads[:1], *chain(*later), *leads))[:_SHORTLIST]
    yield from _pursued(data, _decays(data, names), direct, 2, 1)
    terms = _terms(names, _SINGLE) + _terms(names, _SINGLE[:4], 2) + _terms(names, _SINGLE[:2], 3)
    terms += [term for term in leads if all(not f.parameter and 2 * f.power % 1 == 0 for f in term)]
    yield from _pursued(data, terms, views, most, _FINALISTS)


def _terms(names: list[str], powers: tuple[Fraction, ...], size: int = 1) -> list[Product]:
    choices = [[Factor(name, power) for power in powers] for name in names]
    return [term for some in combinations(choices, size) for term in product(*some)]


def _decays(data: Measurements, names: list[str]) -> list[Product]:
    spans = {name: np.nanmax(data.numbers[name]) - np.nanmin(data.numbers[name]) for name in names}
    return [(Factor(name, rate=-rate / spans[name]),) for name in names for rate in (1, 2, 4, 8)]


def _is_plausible(terms: tuple[Product, ...]) -> bool:
    """Unless it is a polynomial, a sum with many powers of one column only traces a curve."""
    factors = {factor for term in terms for factor in term}
    counts = Counter(each.column for each in factors)
    return bool(factors) and all(
        counts[each.column] <= (3 if each.power in (1, 2, 3) else 2) for each in factors
    )


def _pursued(
    data: Measurements, terms: list[Product], views: list[_View], most: int, count: int
) -> Iterator[Form]:
    """The `count` best sums of at `most` so many `terms`, for each view of the target."""
    terms, columns = [*dict.fromkeys([*terms, ()])], len(data.numbers)
    features = np.ones((len(terms), len(data.y)))
    for row, term in zip(features, terms, strict=True):
        for factor in term:
            row *= factor.of(data.numbers)
    prices = np.array([term_price(term, columns, is_summand=True) for term in terms])
    for power, target, weights in views:
        pursuit = Pursuit(features * weights, prices, target * weights)
        forms = (
            Form(tuple(terms[each] for each in subset.chosen), subset.values, power)
            for subset in pursuit.best((), most)
            if power == 1 or len(subset.chosen) > 1
        )
        yield from islice((form for form in forms if _is_plausible(form.terms)), count)


def _views(data: Measurements) -> Iterator[_View]:
    """The target, its reciprocal and its square with relative noise, and with absolute noise."""
    is_positive = np.mean(data.y > 0) > 0.9
    for power in (ONE, -ONE, _HALF) if is_positive else (ONE, -ONE):
        target = data.y ** float(1 / power)
        sizes = np.abs(target)
        least = np.sort(sizes)[len(sizes) // (10 if is_positive else 2)]
        yield _View(power, target, 1 / np.maximum(sizes, least or data.unit))
    yield _View(ONE, data.y, np.full(len(data.y), 1 / data.unit))
