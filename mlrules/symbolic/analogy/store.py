"""The worker that compares situations, and keeps those that it has seen lately."""

from collections import OrderedDict
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from itertools import count
from typing import Any

from mlrules.engine import wire
from mlrules.engine.session import TIMEOUT, Session
from mlrules.language.errors import Error, InputError, suggest
from mlrules.language.terms import Term, Value
from mlrules.language.theory import Theory
from mlrules.symbolic.analogy.lookup import Index
from mlrules.symbolic.analogy.situations import Situation, Vocabulary, check_taxonomy

_MOST_CASES = 2000
_names = count()


class Stored:
    """A situation under one vocabulary. `items` are as in prolog/descriptions.pl, from 1, and
    `roots` are the numbers of its facts.
    """

    def __init__(self, name: int, situation: Situation, vocabulary: Vocabulary) -> None:
        self.name, self.situation, self.vocabulary = name, situation, vocabulary
        self.items: list[Any] = []
        self.roots: list[int] = []

    def __setstate__(self, state: dict[str, Any]) -> None:
        """The name that it had in another process may be taken in this one."""
        vars(self).update(state, name=next(_names))

    @cached_property
    def terms(self) -> list[Value]:
        """What each item stands for: an entity, the name of a functor, or an expression."""
        terms: list[Value] = [None]
        for item in self.items[1:]:
            name, *rest = item.args
            if rest and rest[1]:
                terms.append(built(name, [terms[n] for n in rest[1]]))
            else:
                terms.append(Term(name) if rest and name not in self.situation.facts else name)
        return terms

    @cached_property
    def index(self) -> Index:
        return Index(self.items, self.roots, self.vocabulary)

    def symbol(self, value: Value) -> int:
        """The number of an entity or, failing that, of a function."""
        symbols = [n for n, item in enumerate(self.items) if item and item.name != "expression"]
        for number in sorted(symbols, key=lambda n: self.items[n].name):
            if self.terms[number] == value:
                return number
        hint = suggest(str(value), (str(self.terms[number]) for number in symbols))
        raise InputError(f"{self.situation.name} has no entity or function {value}", hint)


def built(name: Value, arguments: Sequence[Value]) -> Value:
    return list(arguments) if name == [] else Term(name, *arguments) if arguments else name


class Store:
    def __init__(self) -> None:
        self._session = Session(Theory())
        self._held: OrderedDict[Stored, None] = OrderedDict()
        self.entry = lru_cache(maxsize=_MOST_CASES)(self._entry)
        self._shared = lru_cache(maxsize=_MOST_CASES)(self._new)

    def _entry(self, situation: Situation, vocabulary: Vocabulary) -> Stored:
        """A situation is stored once for all vocabularies that say the same of it."""
        names = situation.predicates
        own = frozenset(entry for entry in vocabulary if len(entry) != 2 or entry[1] in names)
        return self._shared(situation, own)

    def _new(self, situation: Situation, vocabulary: Vocabulary) -> Stored:
        check_taxonomy(vocabulary)
        stored = Stored(next(_names), situation, vocabulary)
        with self._session.lock:
            self._hold(stored)
        return stored

    def _hold(self, stored: Stored) -> None:
        if stored in self._held:
            return self._held.move_to_end(stored)
        if len(self._held) >= _MOST_CASES:
            self._call(f"forget_case({self._held.popitem(last=False)[0].name})", TIMEOUT)
        declared = [built(name, rest) for name, *rest in sorted(stored.vocabulary)]
        storing = Term("store_case", stored.name, [*stored.situation.facts], declared)
        items, stored.roots = self._call(wire.encode(storing), TIMEOUT)
        stored.items = [None, *items]
        self._held[stored] = None
        return None

    def compare(self, base: Stored, target: Stored, options: str, seconds: float) -> Term:
        """A worker that was lost has lost its cases, which are then stored again."""
        request = f"compare_cases({base.name},{target.name},{options})"
        with self._session.lock:
            for _ in range(2):
                self._hold(base)
                self._hold(target)
                if (reply := self._call(request, seconds + TIMEOUT)) != "absent":
                    return reply  # type: ignore[no-any-return]
                self._held.clear()
        raise Error("the worker keeps losing its cases")

    def _call(self, closure: str, timeout: float) -> Value:
        return self._session.call(wire.request(f"whole(service(analogy,{closure}))"), timeout)[0]


@cache
def store() -> Store:
    return Store()
