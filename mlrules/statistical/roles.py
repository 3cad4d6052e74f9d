"""What a column is for: quantities, categories, or nothing that a rule should test."""

import re

import numpy as np

from mlrules.fitting.column import Column
from mlrules.language.needs import Need
from mlrules.tables.mixed import CANONICAL

_NAMES_A_ROW = re.compile(
    r"(.*_)?(id|uuid|key|no|nr|num|number|code)|id_.*|index|row|unnamed_\d+|.*(编号|序号|学号|工号)"
)
_MEASURES = re.compile(r"(.*_)?(age|(year|month|week|day|hour)s?|time|[txy]\d*)|.*[年月日龄]份?")
_WITH_UNIT = re.compile(r"[-+]?\d[\d.,]* ?([^\d.,@]{1,10})")
_MOMENT = re.compile(r"[\d/.-]{8,10}[ T]\d\d?:\d\d.{,20}")
_CHINESE_DATE = re.compile(r"\d{4}年\d\d?月\d\d?日")
_FEW, _NUMBERING, _SHUFFLED_NUMBERING = 10, 30, 200


def second_reading(column: Column) -> Need | None:
    """How to read text again that may be something else. Among many numbers, a few words are
    slips or mark empty cells; otherwise all are categories.
    """
    if column.values and all(map(_CHINESE_DATE.fullmatch, column.values)):
        return Need("date")
    if not column.is_mixed:
        return None
    is_number = np.array([bool(re.fullmatch(CANONICAL, value)) for value in column.values])
    counts = column.counts
    is_numeric = is_number.sum() > _FEW and counts[is_number].sum() >= 0.7 * counts.sum()
    return Need("number" if is_numeric and (~is_number).sum() <= _FEW else "text")


def why_incomparable(column: Column) -> str | None:
    """For quantities on which a rule can set no threshold, the cause and the remedy."""
    if column.kind == "number":
        low, high = np.fmin.reduce(column.numbers), np.fmax.reduce(column.numbers)
        if abs(high) >= 2**53 and 0 < high - low < abs(high) * 1e-9:
            return "its numbers differ only in their last digits; subtract the least"
    if len(column.values) <= _FEW:
        return None
    if all(map(_MOMENT.fullmatch, column.values)):
        return f"{column.values[0]} has a time of day; give the date or the hour alone"
    units = (found and found[1].lower() for found in map(_WITH_UNIT.fullmatch, column.values))
    if (unit := next(units)) and all(each == unit for each in units):
        return f"{column.values[0]} is not a plain number; move the {unit} to the header"
    return None


def is_identifier(name: str, column: Column, keep_counters: bool) -> bool:
    if name == "id":
        return True
    if column.kind == "text":
        filled, distinct = int(column.counts.sum()), len(column.values)
        return distinct == len(column) > _FEW / 2 or distinct > max(2 * _FEW, 0.8 * filled)
    if column.kind == "date":
        return False
    numbers = column.numbers[~column.is_empty]
    if _NAMES_A_ROW.fullmatch(name):
        return not (numbers % 1).any() and len(np.unique(numbers)) > max(3, len(numbers) / 2)
    if keep_counters or len(numbers) < _NUMBERING or np.ptp(numbers) != len(numbers) - 1:
        return False
    in_order = numbers if len(numbers) < _SHUFFLED_NUMBERING else np.sort(numbers)
    return bool((np.diff(in_order) == 1).all()) and not _MEASURES.fullmatch(name)
