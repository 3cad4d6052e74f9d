"""The search for a short, accurate decision list.

Rules are grown as in FOIL and put wherever in the list they do most good, so that a narrow rule
may become an exception to a broad one. Each is then revised with the others in place. Every step
must pay for itself: the errors that it saves are set against the bits that it takes to describe.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import combinations
from math import prod, sqrt

import numpy as np

from mlrules.fitting.arrays import Floats
from mlrules.statistical.rule_lists.cost import ExactJudge, Judge, Rule, Rules, Tally
from mlrules.statistical.rule_lists.rows import Examples, Rows, Tests
from mlrules.statistical.rule_lists.scan import Scanner

_MOST_TESTS = 10
_ROUNDS = 3
_SPARE_RULES = 20  # A list may pass its limit for a while, so that the best rules can be kept.
_STRICTNESS = 4  # A new rule's errors count so many times: revision can broaden it later.
_FEW_ROWS, _FEW_BITS = 16, 42  # In so few rows, so short a list is believed if it is exact.
_FEW_VALUES = 5  # But not if it tests a column with more, which could fit any labels.
_MANY_ROWS, _MANY_RULES = 10_000, 50  # Past these, only the most promising start is followed up.
_LUCK = 0.9  # In standard deviations
_TINY = 1e-9


def search(examples: Examples, given: Rules, max_rules: int) -> Rules:
    """The shortest list that is found or, in a textbook's table, a short one without errors."""
    judge = Judge(examples)
    rules = _shortest(examples, judge, given, max_rules)
    is_complete = examples.size == prod(map(len, examples.present))  # as a truth table is
    if examples.size > _FEW_ROWS * (1 + is_complete) or not judge.errors(rules):
        return rules
    exact = _shortest(examples, ExactJudge(examples), given, max_rules)
    values = [len(examples.present[test.column]) for rule in exact for test in rule.tests]
    is_short = judge.bits(exact) <= _FEW_BITS and max(values, default=0) <= _FEW_VALUES
    return exact if is_short and not judge.errors(exact) else rules


def _shortest(examples: Examples, judge: Judge, given: Rules, max_rules: int) -> Rules:
    """Either of the two commonest classes may be the default."""
    scanner = Scanner(examples)
    sizes = [examples.weight(rows) for rows in examples.classes]
    labels = sorted(range(len(sizes)), key=lambda label: -sizes[label])
    searches = [
        _Search(examples, judge, scanner, [*head, Rule(label)], max_rules)
        for head in ([given, []] if given else [given])
        for label in labels[:2]
    ]
    for each in searches:
        each.extend(labels[::-1])
    searches.sort(key=lambda each: judge.length(each.rules))
    is_small = examples.size < _MANY_ROWS and len(searches[0].rules) < _MANY_RULES
    found = [each.finish(labels[::-1]) for each in searches[: 2 if is_small else 1]]
    return min([[Rule(labels[0])], *found], key=judge.length)


class _Search:
    def __init__(
        self, examples: Examples, judge: Judge, scanner: Scanner, rules: Rules, max_rules: int
    ) -> None:
        self._examples, self._judge, self._scanner = examples, judge, scanner
        self._max_rules, self._room = max_rules, max_rules + _SPARE_RULES
        self._adopt(rules)

    def extend(self, labels: list[int]) -> None:
        """Add rules for each of `labels` in turn, for as long as they pay."""
        for label in labels:
            added = 0
            while added < self._room and self._add(label):
                added += 1
            if len(self.rules) > self._room:
                self._prune(self._room)
        self._prune(self._room)

    def finish(self, labels: list[int]) -> Rules:
        self._revise()
        for _ in range(_ROUNDS):
            if len(before := self.rules) > self._max_rules:
                break
            self.extend(labels)
            if self.rules == before:
                break
            self._revise()
        if len(self.rules) > self._max_rules:
            self._prune(self._max_rules)
            self._revise()
        return self.rules

    def _add(self, label: int) -> bool:
        """Try a rule for the rows that no rule has taken, and then an exception to any rule."""
        judge, rules, members = self._judge, self.rules, self._examples.classes[label]
        others = self._examples.all ^ judge.labelled(rules, label)
        for rows in dict.fromkeys([others & judge.left(rules[:-1]), others]):
            tests = self._grown(rows & members, rows & ~members)
            if tests and self._try([judge.inserted(rules, Rule(label, tests), judge.right(rules))]):
                return True
        return False

    def _grown(self, wanted: Rows, unwanted: Rows) -> Tests:
        """As many tests, in the order of FOIL's gain, as are worth having; none for mere chance."""
        tests: Tests = ()
        best, most, rule_bits = tests, 0.0, self._judge.bits([Rule(0)])
        good, bad, bits = tally = self._tally(tests, wanted, unwanted)
        broader, is_sure = [tally], good > 9 * bad
        while good - self._price * (rule_bits + bits) > most and len(tests) < _MOST_TESTS:
            rows, gain_of = self._examples.covered(tests), partial(_foil_gain, good / (good + bad))
            test = self._scanner.best(wanted & rows, unwanted & rows, gain_of)
            if test is None or test in tests:
                break
            tests = (*tests, test)
            good, bad, bits = tally = self._tally(tests, wanted, unwanted)
            gain = good - bad - self._price * (rule_bits + bits)
            worth = max(gain - (_STRICTNESS - 1) * bad, gain / 1000)  # impure, for want of better
            if worth > most and all(self._is_evident(tally, b) for b in broader[is_sure:]):
                best, most = tests, worth
            if not bad:
                break
            broader.append(tally)
        return best

    def _tally(self, tests: Tests, wanted: Rows, unwanted: Rows) -> Tally:
        rows, weight = self._examples.covered(tests), self._examples.weight
        bits = sum(map(self._examples.bits, tests))
        return Tally(weight(rows & wanted), weight(rows & unwanted), bits)

    def _revise(self) -> None:
        for place in range(len(self.rules) - 1):
            if not self.rules[place].is_given:
                self._retest(place)
        for rule in self.rules[:-1]:
            self._try(self._moves(rule))
        while self._try(self._mergers()):
            pass
        self._try([*self.rules[:-1], Rule(label)] for label in range(len(self._examples.classes)))
        self._prune(len(self.rules))

    def _retest(self, place: int) -> None:
        """Drop, replace or add tests, by what that does to the rows which this rule can sway."""
        examples, (label, tests, _) = self._examples, self.rules[place]
        before, after = self.rules[:place], self.rules[place + 1 :]
        reaching, right = self._judge.left(before), self._judge.right(after)
        members = examples.classes[label]
        wanted, unwanted = reaching & members & ~right, reaching & right & ~members

        tally = partial(self._tally, wanted=wanted, unwanted=unwanted)

        def worth(tests: Tests) -> float:
            good, bad, bits = tally(tests)
            return good - bad - self._price * bits

        def narrowed(tests: Tests) -> Tests:
            rows = examples.covered(tests)
            if not unwanted & rows:
                return tests
            test = self._scanner.best(wanted & rows, unwanted & rows, self._net_gain, is_exact=True)
            if test and self._is_evident(tally((*tests, test)), tally(tests)):
                return (*tests, test)
            return tests

        def replaced(tests: Tests, rest: Tests) -> Tests:
            """A new test must beat the old one by more than the luck of the rows they differ on."""
            other = narrowed(rest)
            swayed = (examples.covered(other) ^ examples.covered(tests)) & (wanted | unwanted)
            luck = _LUCK * sqrt(examples.weight(swayed))
            return other if worth(other) - worth(tests) >= luck else tests

        for old in tests:
            rest = tuple(test for test in tests if test != old)
            options = [rest, tests, replaced(tests, rest), (*rest, examples.filled(old))]
            tests = max(filter(None, options), key=worth)
        if len(tests) < _MOST_TESTS:
            tests = max(tests, narrowed(tests), key=worth)
        self._adopt([*before, Rule(label, tests), *after])

    def _net_gain(self, good: Floats, bad: Floats, bits: Floats) -> Floats:
        return good - bad - self._price * bits

    def _moves(self, rule: Rule) -> Iterator[Rules]:
        """Lists with `rule` at its best place, whole or less a test that the place makes idle."""
        rest = self._without(rule)
        right, count = self._judge.right(rest), len(rule.tests)
        for tests in filter(None, [rule.tests, *combinations(rule.tests, count - 1)]):
            yield self._judge.inserted(rest, rule._replace(tests=tests), right)

    def _mergers(self) -> Iterator[Rules]:
        """Lists in which two rules for one class have given way to what they have in common."""
        learned = [rule for rule in self.rules[:-1] if not rule.is_given]
        for one, other in combinations(learned, 2):
            tests = (
                self._examples.common(one.tests, other.tests) if one.label == other.label else ()
            )
            if tests and len(tests) + 1 >= min(len(one.tests), len(other.tests)):
                for kept, lost in (one, other), (other, one):
                    yield [Rule(r.label, tests) if r is kept else r for r in self._without(lost)]

    def _prune(self, limit: int) -> None:
        """Drop the rule that is least missed, while it does not pay or there are too many."""
        while len(self.rules) > 1:
            savings = zip(self.rules[:-1], self._judge.savings(self.rules), strict=True)
            worth = [saved - self._price * self._judge.bits([rule]) for rule, saved in savings]
            if min(worth) >= 0 and len(self.rules) <= limit:
                return
            self._adopt(self._without(self.rules[worth.index(min(worth))]))

    def _without(self, rule: Rule) -> Rules:
        return [other for other in self.rules if other is not rule]

    def _try(self, options: Iterable[Rules]) -> bool:
        """Adopt the cheapest of `options`, if it is cheaper than the present list."""
        best = min(options, key=self._cost, default=self.rules)
        if is_better := self._cost(best) < self._cost(self.rules) - _TINY:
            self._adopt(best)
        return is_better

    def _adopt(self, rules: Rules) -> None:
        self.rules, self._price = rules, self._judge.price(rules)
        self._is_evident = partial(self._judge.is_evident, errors=self._judge.errors(rules))

    def _cost(self, rules: Rules) -> float:
        return self._judge.errors(rules) + self._price * self._judge.bits(rules)


def _foil_gain(share: float, good: Floats, bad: Floats, bits: Floats) -> Floats:
    """The bits that a test gains on rows of which a `share` were wanted, less its own."""
    return good * np.log2((good + _TINY) / ((good + bad + _TINY) * share)) - bits
