"""Finding what a stored case says, by the numbers of its items."""

from collections.abc import Iterator, Sequence
from typing import Any

from mlrules.language.terms import Value
from mlrules.symbolic.analogy.situations import Vocabulary


class Index:
    """`quantities` are the entities that are numbers or dates. `settled` are the expressions that
    the case states or denies. The number 0 stands for what the case lacks.
    """

    def __init__(self, items: list[Any], roots: list[int], vocabulary: Vocabulary) -> None:
        self._commutative = {each[1] for each in vocabulary if each[0] == "commutative"}
        attributes = {each[1] for each in vocabulary if each[0] == "attribute"}
        self._attributes = attributes - self._commutative
        self.expressions: dict[int, tuple[Value, int, list[int]]] = {
            n: item.args for n, item in enumerate(items) if item and item.name == "expression"
        }
        self.quantities = {
            n: repr(item.args[0])
            for n, item in enumerate(items)
            if item and item.name == "entity" and not isinstance(item.args[0], str | list)
        }
        self.of_quantity = {text: n for n, text in self.quantities.items()}
        self._numbers = {self._key(e[0], e[2]): n for n, e in self.expressions.items()}
        self.settled = set(map(self.undenied, roots))
        self.facts_by_slot: dict[tuple[Any, ...], list[int]] = {}
        for root in roots:
            name, _, arguments = self.expressions[root]
            for slot in self.slots(root, name, arguments):
                self.facts_by_slot.setdefault(slot, []).append(root)

    def find(self, name: Value, arguments: Sequence[int]) -> int:
        return self._numbers.get(self._key(name, arguments), 0)

    def _key(self, name: Value, arguments: Sequence[int]) -> tuple[Any, ...]:
        name = str(name)
        return name, *(sorted(arguments) if name in self._commutative else arguments)

    def undenied(self, number: int) -> int:
        """The expression within any `not`s."""
        match self.expressions.get(number):
            case ("not", _, [denied]):
                return self.undenied(denied)
        return number

    def values(self, number: int) -> list[int]:
        """The arguments that are values: quantities, and the second of a declared attribute."""
        name, _, arguments = self.expressions[number]
        is_valued = len(arguments) == 2 and str(name) in self._attributes
        if is_valued and arguments[1] not in self.expressions:
            return arguments[1:]
        return [n for n in arguments if n in self.quantities]

    def slots(self, fact: int, name: Value, arguments: list[int]) -> Iterator[tuple[Any, ...]]:
        """`name` and `arguments`, with a gap at each place in turn where `fact` has a value of its
        first argument.
        """
        values = self.values(fact)
        for place, own in enumerate(self.expressions[fact][2]):
            if place and own in values:
                yield str(name), *arguments[:place], None, *arguments[place + 1 :]
