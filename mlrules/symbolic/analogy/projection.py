"""The parts of one case in the terms of another, and what that other says of them."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from mlrules.language.terms import Term, Value
from mlrules.symbolic.analogy.store import Stored, built


class Projection:
    """One direction of a mapping. Parts go by their numbers, and 0 is one that a case lacks."""

    def __init__(self, source: Stored, other: Stored, symbols: Iterable[tuple[int, int]]) -> None:
        self.source, self._other = source, other
        self._partners = dict(symbols)
        self._expressions, self._quantities = source.index.expressions, source.index.quantities
        self._changed = {
            own
            for own in self._quantities.keys() & self._partners.keys()
            if self._quantities[own] != other.index.quantities.get(self._partners[own])
        }
        self._images = dict(self._partners)
        self._spelt = {n: other.terms[m] for n, m in self._partners.items()}
        self._spelt.update((n, source.terms[n]) for n in self._changed)

    def spell(self, number: int) -> Value:
        """A part as it is conjectured. Outside a matched expression, a quantity stays itself."""
        spelt = self._spelt
        if number not in self._expressions:
            term = self.source.terms[number]
            term = Term("skolem", term) if isinstance(term, str) else term
        elif not (arguments := self._expressions[number][2]):
            term = self.source.terms[number]
        elif not self._changed.isdisjoint(arguments) and (image := self._image(number)):
            term = self._other.terms[image]
        else:
            parts = [spelt[n] if n in spelt else self.spell(n) for n in arguments]
            term = built(self._name(number), parts)
        spelt[number] = term
        return term

    def is_open(self, fact: int) -> bool:
        """Whether the fact bears on the other case, which neither states nor denies it, and has no
        other value in its place.
        """
        if self._changed and not self._is_anchored(fact):
            return False
        if self._located(self.source.index.undenied(fact)) in self._other.index.settled:
            return False
        return not any(self._rivals(fact))

    def other_values(self, matches: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int]]:
        """The `matches`, and the pairs of unmatched facts, that have different values."""
        unmatched = (fact for fact in self.source.roots if not self._image(fact))
        for own, other in (*matches, *((n, m) for n in unmatched for m in self._rivals(n))):
            ours, theirs = _values(self.source, own), _values(self._other, other)
            if ours and theirs and ours != theirs:
                yield own, other

    def _name(self, number: int) -> Value:
        name, functor, _ = self._expressions[number]
        return self._spelt.get(functor, name)

    def _image(self, number: int) -> int:
        """The part of the other case in which every symbol is the partner of this one's."""
        if number not in self._images and number in self._expressions:
            _, functor, arguments = self._expressions[number]
            images = [*map(self._image, arguments)]
            is_paired = all(images) and (not functor or functor in self._partners)
            self._images[number] = is_paired and self._other.index.find(self._name(number), images)
        return self._images.get(number, 0)

    def _located(self, number: int) -> int:
        """The part of the other case that `spell` gives."""
        if number in self._quantities:
            return self._other.index.of_quantity.get(self._quantities[number], 0)
        if number not in self._expressions:
            return self._partners.get(number, 0)
        arguments = self._expressions[number][2]
        if not self._changed.isdisjoint(arguments) and (image := self._image(number)):
            return image
        found = []
        for argument in arguments:
            if not (located := self._located(argument)):
                return 0
            found.append(located)
        return self._other.index.find(self._name(number), found)

    def _is_anchored(self, number: int) -> bool:
        """Whether some part has a counterpart, besides quantities that stay themselves."""
        if number not in self._expressions:
            return number in self._partners and number not in self._changed
        _, functor, arguments = self._expressions[number]
        return any(map(self._is_anchored, (functor, *arguments))) or bool(self._image(number))

    def _rivals(self, fact: int) -> list[int]:
        """The other case's unmatched facts that say the same but for one value."""
        ours, theirs = self.source.index, self._other.index.facts_by_slot
        if not (theirs and ours.values(fact)):
            return []
        arguments = [*map(self._located, self._expressions[fact][2])]
        slots = ours.slots(fact, self._name(fact), arguments)
        return [n for slot in slots for n in theirs.get(slot, ()) if not self._back._image(n)]

    @cached_property
    def _back(self) -> "Projection":
        return Projection(self._other, self.source, ((m, n) for n, m in self._partners.items()))


def _values(case: Stored, expression: int) -> list[Value]:
    values = [case.terms[n] for n in case.index.values(expression)]
    is_commutative = ("commutative", str(case.index.expressions[expression][0])) in case.vocabulary
    return sorted(values, key=str) if is_commutative else values
