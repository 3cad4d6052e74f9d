"""`map_analogy`, and the mappings that it gives."""

from collections import abc
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from mlrules.engine.session import check_timeout
from mlrules.language.errors import InputError, suggest
from mlrules.language.terms import Term, Value
from mlrules.symbolic.analogy.projection import Projection
from mlrules.symbolic.analogy.situations import (
    Situation,
    Vocabulary,
    situation,
    theory_of,
    vocabulary_of,
)
from mlrules.symbolic.analogy.store import Stored, store

TIMEOUT = 10.0
_UNIT = 1e-8  # of the scores in prolog/descriptions.pl
_FOREVER = 1e9

Pairs = abc.Mapping[Value, Value] | Iterable[tuple[Value, Value]]


class Inference(Term):
    """A conjecture: the fact `source` of one case, carried over to the other. `support` is the
    share of its parts that have counterparts. An entity that has none becomes `skolem(Entity)`.
    """

    __slots__ = ("source", "support")
    source: Value
    support: float

    def __reduce__(self) -> tuple[Any, ...]:
        return _inference, (Term(self.name, *self.args), self.source, self.support)


def _inference(term: Term, source: Value, support: float) -> Inference:
    inference = Inference(term.name, *term.args)
    inference.source, inference.support = source, support
    return inference


class Correspondence(NamedTuple):
    base: Value
    target: Value


class Mapping:
    """One way in which `base` corresponds to `target`. `score` is SME's, and `normalized` is 1 for
    cases of the same structure. If it `is_cut_short`, it is the best that the time allowed.
    """

    def __init__(
        self, base: Stored, target: Stored, found: list[Value], ideal: int, is_cut_short: bool
    ) -> None:
        self._base, self._target = base, target
        self._symbols: list[int] = found[1]
        self._conjectures: list[int] = found[2]
        self.score: float = round(found[0] * _UNIT, 8)
        self.normalized: float = found[0] / ideal
        self.is_cut_short = is_cut_short

    @property
    def base(self) -> Situation:
        return self._base.situation

    @property
    def target(self) -> Situation:
        return self._target.situation

    @cached_property
    def entities(self) -> dict[Value, Value]:
        """Each entity of the base that has a counterpart, with that."""
        return dict(self.symbols("entity"))

    @cached_property
    def functions(self) -> dict[str, str]:
        """The functions and near predicates that correspond to others of different names."""
        return {own: other for own, other in self.symbols("functor") if own != other}

    @cached_property
    def near_predicates(self) -> dict[str, str]:
        """Those of `functions` that correspond through the taxonomy."""
        kinds = {name for kind, *names in self._base.vocabulary if kind == "kind" for name in names}
        return {own: other for own, other in self.functions.items() if own in kinds}

    def symbols(self, kind: str) -> list[Correspondence]:
        """The pairs of one kind, `entity` or `functor`. Unlike a dict, this tells 1 from 1.0."""
        items = self._base.items
        return self._pairs(pair for pair in _in_twos(self._symbols) if items[pair[0]].name == kind)

    @cached_property
    def expressions(self) -> list[Correspondence]:
        """The expressions that match, parts before wholes."""
        return self._pairs(sorted(_in_twos(self._details[0])))

    @cached_property
    def inferences(self) -> list[Inference]:
        """What the base suggests of the target, with the most matched structure first."""
        return _inferences(self._conjectures, self._forward())

    @cached_property
    def reverse_inferences(self) -> list[Inference]:
        """What the target suggests of the base."""
        pairs = _in_twos(self._symbols[::-1])
        return _inferences(self._details[1], Projection(self._target, self._base, pairs))

    @cached_property
    def differences(self) -> list[Correspondence]:
        """Expressions that say different things of corresponding entities."""
        in_value = self._forward().other_values(_in_twos(self._details[0]))
        return self._pairs(sorted({*map(tuple, self._details[2]), *in_value}))

    def _forward(self) -> Projection:
        return Projection(self._base, self._target, _in_twos(self._symbols))

    @cached_property
    def _details(self) -> list[Value]:
        options = f"options(1,{_FOREVER},{[*map(list, _in_twos(self._symbols))]},[],details)"
        return store().compare(self._base, self._target, options, 0).args[2][0][2:]  # type: ignore[no-any-return]

    def _pairs(self, numbers: Iterable[Sequence[int]]) -> list[Correspondence]:
        ours, theirs = self._base.terms, self._target.terms
        return [Correspondence(ours[own], theirs[other]) for own, other in numbers]

    def to_svg(self) -> str:
        """The two cases side by side, with their correspondences."""
        from mlrules.render.analogies import mapping_svg

        return mapping_svg(self)

    _repr_svg_ = to_svg

    def __str__(self) -> str:
        from mlrules.render.analogies import mapping_text

        return mapping_text(self)

    def __repr__(self) -> str:
        return f"<Mapping of {self.base.name} to {self.target.name}, score {self.score:g}>"


def _in_twos(numbers: list[int]) -> Iterator[tuple[int, int]]:
    return zip(numbers[::2], numbers[1::2], strict=True)


def _inferences(found: list[int], projection: Projection) -> list[Inference]:
    """Spell out those conjectures of prolog/conjectures.pl that the other case leaves open."""
    ranked = sorted(zip(found[1::3], found[2::3], found[::3], strict=True), key=_most_matched)
    return [
        _inference(projection.spell(n), projection.source.terms[n], part / whole)
        for part, whole, n in ranked
        if projection.is_open(n)
    ]


def _most_matched(conjecture: tuple[int, ...]) -> tuple[int, int]:
    return -conjecture[0], conjecture[1]


def map_analogy(
    base: Any,
    target: Any,
    *,
    vocabulary: Any = None,
    identical_functions: bool = False,
    required: Pairs = (),
    excluded: Pairs = (),
    limit: int = 3,
    timeout: float | None = TIMEOUT,
) -> list[Mapping]:
    """Up to `limit` mappings from `base` to `target`, best first. See docs/analogy.md."""
    check_timeout(timeout)
    if type(limit) is not int or limit < 1:
        raise InputError(f"limit must be a whole number from 1, not {limit!r}")
    sides = situation(base), situation(target)
    declared = vocabulary_for(sides, vocabulary, identical_functions)
    ours, theirs = (store().entry(side, declared) for side in sides)
    wanted, unwanted = (_numbers(pairs, ours, theirs) for pairs in (required, excluded))
    _check_required(wanted, unwanted, ours, theirs)
    seconds = min(timeout or _FOREVER, _FOREVER)
    options = f"options({limit},{seconds:f},{wanted},{unwanted},conjectures)"
    ideal, is_cut_short, found = store().compare(ours, theirs, options, seconds).args
    return [Mapping(ours, theirs, each, ideal, is_cut_short == "true") for each in found]


def vocabulary_for(sides: Sequence[Situation], vocabulary: Any, identical: bool) -> Vocabulary:
    """All that is declared. Unless the sides use a declared function, any predicate of one entity
    may be one. Sides without facts stand for any cases, which may use them all.
    """
    extra = frozenset() if vocabulary is None else vocabulary_of(theory_of(vocabulary))
    declared = extra.union(*(side.vocabulary for side in sides))
    if identical:
        return declared | {("identical_functions",)}
    functions = {entry[1] for entry in declared if entry[0] == "function"}
    if any(side.facts for side in sides):
        functions = {name for side in sides for name in side.predicates & functions}
    return declared if functions else declared | {("unary_functions",)}


def why_no_mapping(
    base: Any, target: Any, required: Pairs = (), excluded: Pairs = (), **settings: Any
) -> list[str]:
    """Sentences that say why `map_analogy` gave nothing for the same arguments."""
    sides = situation(base), situation(target)
    if (required or excluded) and map_analogy(*sides, **settings):
        if not map_analogy(*sides, required=required, **settings):
            return ["The required pairs rule out every match."]
        return [f"The {'required and ' if required else ''}excluded pairs rule out every match."]
    used = sides[0].predicates | sides[1].predicates
    declared = vocabulary_for(sides, settings.get("vocabulary"), False)
    unused = sorted({name for _, *names in declared for name in names} - used)
    slips = ((name, suggest(name, sorted(used))) for name in unused)
    return [
        "The cases have no structure in common.",
        *(f"{name} is declared, but neither case uses it: {hint}" for name, hint in slips if hint),
    ]


def _numbers(pairs: Pairs, base: Stored, target: Stored) -> list[list[int]]:
    if pairs == ():
        return []
    given: Any = pairs.items() if isinstance(pairs, abc.Mapping) else pairs
    listed = list(given) if isinstance(given, Iterable) else [given]
    if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in listed):
        raise InputError("required and excluded take pairs", 'as in {"sun": "nucleus"}')
    return [[base.symbol(own), target.symbol(other)] for own, other in listed]


def _check_required(
    wanted: list[list[int]], unwanted: list[list[int]], base: Stored, target: Stored
) -> None:
    for own, other in wanted:
        clashes = (pair for pair in wanted if (pair[0] == own) != (pair[1] == other))
        is_odd = base.items[own].name != target.items[other].name
        names = f"{base.terms[own]} to {target.terms[other]}"
        if [own, other] in unwanted:
            raise InputError(f"mapping {names} is both required and excluded", "keep one")
        if is_odd or any(clashes):
            hint = "an entity cannot pair with a function" if is_odd else "pairs are one-to-one"
            raise InputError(f"no mapping can take {names} as required", hint)
