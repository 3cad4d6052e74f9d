"""Structure mapping by its definition, slowly, sharing no code with the product.

An expression is a tuple of its predicate and its arguments. Anything else is an entity.
"""

from dataclasses import dataclass, field
from functools import cache
from itertools import permutations, product

import pytest

import mlrules as ml
from mlrules.language.statements import Case, expand


@dataclass
class Rules:
    functions: set
    commutative: set
    ubiquitous: set
    parents: dict
    identical_functions: bool = False
    required: list = field(default_factory=list)
    excluded: list = field(default_factory=list)

    @classmethod
    def of(cls, theory, **options):
        kinds = (set(theory.declared(kind)) for kind in ("function", "commutative", "ubiquitous"))
        families = (each.args for each in theory.declared("taxonomy"))
        return cls(*kinds, {k: parent for parent, ks in families for k in ks}, **options)

    def plain(self, term):
        if not isinstance(term, ml.Term):
            return Number(repr(term)) if not isinstance(term, str) else term
        parts = [self.plain(part) for part in term.args]
        return (term.name, *(sorted(parts, key=repr) if term.name in self.commutative else parts))

    def expressions(self, theory):
        cases = [each.statements for each in theory.statements if isinstance(each, Case)]
        facts = expand(cases[0]) if cases else theory.clauses
        return {part for fact in facts for part in within(self.plain(fact.head))}

    def lineage(self, name):
        return [name, *self.lineage(self.parents[name])] if name in self.parents else [name]

    def steps(self, own, other):
        ours, theirs = self.lineage(own), self.lineage(other)
        return min((max(ours.index(n), theirs.index(n)) for n in ours if n in theirs), default=None)

    def rate(self, base, target):
        """What a unit of weight scores, or 0 if the two may not match."""
        if len(base) != len(target):
            return 0
        if (steps := self.steps(base[0], target[0])) is not None:
            return 0.0005 * 0.8**steps
        are_functions = {base[0], target[0]} <= self.functions
        return 0.0002 if are_functions and not self.identical_functions else 0

    def orders(self, expression):
        arguments = expression[1:]
        return permutations(arguments) if expression[0] in self.commutative else [arguments]

    def proposed(self, bases, targets):
        """Pairs of the same or near predicates, and the pairs of their arguments that may match."""
        names = product({b[0] for b in bases} - self.ubiquitous, {t[0] for t in targets})
        kin = {pair for pair in names if self.steps(*pair) is not None}
        pending = [(b, t) for b, t in product(bases, targets) if (b[0], t[0]) in kin]
        found = set()
        while pending:
            b, t = pair = pending.pop()
            if is_expression(b) and is_expression(t) and self.rate(b, t) and pair not in found:
                found.add(pair)
                pending += (product if b[0] in self.commutative else zip)(b[1:], t[1:])
        return found

    def ways(self, base, target):
        """Each set of pairs of entities and of predicates under which the two are the same."""
        if not (is_expression(base) or is_expression(target)):
            yield frozenset({(base, target)})
        elif is_expression(base) and is_expression(target) and self.rate(base, target):
            heads = frozenset({((base[0],), (target[0],))})
            for order in self.orders(target):
                for parts in product(*map(self.ways, base[1:], order)):
                    yield heads.union(*parts)


@dataclass(frozen=True)
class Number:
    """Unlike Python's numbers, 1 is not 1.0."""

    text: str


def is_expression(item):
    return isinstance(item, tuple)


def within(item):
    if is_expression(item):
        yield item
        for part in item[1:]:
            yield from within(part)


@cache
def weight(item):
    return 1 + 8 * sum(map(weight, set(item[1:]))) if is_expression(item) else 1


def is_one_to_one(pairs):
    return len({own for own, _ in pairs}) == len({other for _, other in pairs}) == len(pairs)


def check(mappings, base, target, **options):
    """Assert that each of the `mappings` is one, and that it has the score that it claims."""
    rules = Rules.of(base + target, **options)
    admissible = rules.proposed(rules.expressions(base), rules.expressions(target))
    for mapping in mappings:
        check_one(mapping, rules, admissible)


def check_one(mapping, rules, admissible):
    matches = [tuple(map(rules.plain, pair)) for pair in mapping.expressions]
    entities = [tuple(map(rules.plain, pair)) for pair in mapping.symbols("entity")]
    assert is_one_to_one(matches + entities)
    assert is_one_to_one({(own[0], other[0]) for own, other in matches})
    assert set(matches) <= admissible
    assert set(rules.required) <= set(entities)
    assert not set(rules.excluded) & set(entities)
    counterparts = dict(matches + entities)
    for own, other in matches:
        arguments = [counterparts[part] for part in own[1:]]
        arrange = (lambda parts: sorted(parts, key=repr)) if own[0] in rules.commutative else list
        assert arrange(arguments) == arrange(other[1:])
    score = sum(weight(own) * rules.rate(own, other) for own, other in matches)
    assert mapping.score == pytest.approx(score, rel=1e-7)


def best_score(base, target, **options):
    """The score of the best of all consistent sets of matches."""
    rules = Rules.of(base + target, **options)
    scores = {frozenset(rules.required): 0}
    pairs = rules.proposed(rules.expressions(base), rules.expressions(target))
    for own, other in sorted(pairs, key=repr):
        ways = {way for way in rules.ways(own, other) if not way & set(rules.excluded)}
        for (held, score), way in product(list(scores.items()), ways):
            if is_one_to_one(both := held | way):
                gained = score + weight(own) * rules.rate(own, other)
                scores[both] = max(scores.get(both, 0), gained)
    return max(scores.values())
