"""What a decision list gets right, and what it costs: its errors, and the bits that describe it."""

from collections.abc import Sequence
from math import log2
from typing import NamedTuple, TypeAlias

from mlrules.statistical.rule_lists.rows import Examples, Rows, Tests

_RULE_BITS = 2.0
_LEAST_BITS_PER_ERROR = 0.7  # or a list that is no better than a guess could never start
_EXACT_PRICE = 0.01
_FIRST_PROOF, _MOST_PROOF = 0.9, 1.8  # Bits of evidence that tests need for each of their own
_DOUBT = 2.0  # How much more a bit counts for in a test's proof than in its price


class Tally(NamedTuple):
    """The weights of the wanted and unwanted rows that pass some tests, and the bits of those."""

    good: float
    bad: float
    bits: float = 0.0

    @property
    def entropy(self) -> float:
        return sum(part * log2((self.good + self.bad) / part) for part in self[:2] if part > 1e-9)


class Rule(NamedTuple):
    """A rule that `is_given` is the user's: it may be dropped, but is never changed."""

    label: int
    tests: Tests = ()
    is_given: bool = False


Rules: TypeAlias = Sequence[Rule]


class Judge:
    """Judges lists, whose last rule has no tests, on the `examples`."""

    def __init__(self, examples: Examples) -> None:
        self._examples = examples
        sizes = sorted(map(examples.weight, examples.classes))
        self._total = sum(sizes)
        # The number of classes that an error may belong to, with rare ones counting for less.
        self._rivals = sum(sizes[:-1]) / sizes[-2] if sizes[-2] else 1.0

    def length(self, rules: Rules) -> float:
        """The bits that describe the list and its errors."""
        errors = self.errors(rules)
        share = min(errors / self._total, self._rivals / (1 + self._rivals))
        per_row = Tally(share, 1 - share).entropy + share * log2(self._rivals)
        return self._total * per_row + _caution(errors) * self.bits(rules)

    def price(self, rules: Rules) -> float:
        """The errors that one more bit must save, if it is to make `rules` shorter."""
        errors = self.errors(rules)
        where = max(log2((self._total - errors + 1) / (errors + 1)), _LEAST_BITS_PER_ERROR)
        return _caution(errors) / (where + log2(self._rivals))

    def is_evident(self, part: Tally, whole: Tally, errors: float) -> bool:
        """Whether the tests that pick `part` out of `whole` tell more than a search finds by luck.

        A list with few `errors` has a low price, which is no guard where they are all in `whole`.
        """
        rest, mixed = Tally(whole.good - part.good, whole.bad - part.bad), min(whole[:2])
        excess = 1 - errors / self._total * (whole.good + whole.bad) / max(mixed, 1e-9)
        proof = min(_DOUBT * _caution(mixed), _MOST_PROOF) * max(excess, 0) ** 2
        proof = proof if whole.bits else max(proof, _FIRST_PROOF)
        return whole.entropy - part.entropy - rest.entropy >= proof * (part.bits - whole.bits)

    def errors(self, rules: Rules) -> float:
        return self._examples.weight(self._examples.all ^ self.right(rules))

    def bits(self, rules: Rules) -> float:
        learned = [test for rule in rules if not rule.is_given for test in rule.tests]
        return _RULE_BITS * len(rules) + sum(map(self._examples.bits, learned))

    def right(self, rules: Rules) -> Rows:
        """The rows to which `rules` give their own class."""
        right, classes, covered = 0, self._examples.classes, self._examples.covered
        for rule in reversed(rules):
            right ^= (right ^ classes[rule.label]) & covered(rule.tests)
        return right

    def labelled(self, rules: Rules, label: int) -> Rows:
        """The rows to which `rules` give this `label`."""
        rows = 0
        for rule in reversed(rules):
            cover = self._examples.covered(rule.tests)
            rows = rows | cover if rule.label == label else rows ^ (rows & cover)
        return rows

    def left(self, rules: Rules) -> Rows:
        """The rows to which none of `rules` applies."""
        rows = self._examples.all
        for rule in rules:
            rows ^= rows & self._examples.covered(rule.tests)
        return rows

    def savings(self, rules: Rules) -> list[float]:
        """For each rule but the last, how many more errors the list would make without it."""
        examples, rows, taken = self._examples, self._examples.all, []
        for rule in rules[:-1]:
            taken.append(rows & examples.covered(rule.tests))
            rows ^= taken[-1]
        right, savings = examples.classes[rules[-1].label], []
        for rule, rows in zip(rules[-2::-1], reversed(taken), strict=True):
            members = examples.classes[rule.label]
            savings.append(examples.weight(rows & members) - examples.weight(rows & right))
            right ^= (right ^ members) & examples.covered(rule.tests)
        return savings[::-1]

    def inserted(self, rules: Rules, rule: Rule, right: Rows) -> Rules:
        """`rules`, which get the rows `right`, with `rule` at the last place where it does best."""
        weight, covered = self._examples.weight, self._examples.covered
        rows, members = covered(rule.tests), self._examples.classes[rule.label]
        gains = []
        for other in rules:
            gains.append(weight(rows & members) - weight(rows & right))
            rows ^= rows & covered(other.tests)
        place = len(gains) - 1 - gains[::-1].index(max(gains))
        return [*rules[:place], rule, *rules[place:]]


class ExactJudge(Judge):
    """Takes every label as true, so that any rule is worth an error."""

    def length(self, rules: Rules) -> float:
        return self.errors(rules) + _EXACT_PRICE * self.bits(rules)

    def price(self, rules: Rules) -> float:
        return _EXACT_PRICE

    def is_evident(self, part: Tally, whole: Tally, errors: float) -> bool:
        return True


def _caution(errors: float) -> float:
    """What a bit of a rule counts for: little in clean data, where a few rows are evidence, and
    much among many errors, where saving a few more is not worth a reader's time.
    """
    return 0.15 + 0.21 * log2(1 + errors / 3)
