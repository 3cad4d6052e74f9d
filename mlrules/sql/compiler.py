"""Goals to paths: the rules are run once, on the columns of a row in place of its cells."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from mlrules.language.terms import Term, Value, Var, conjuncts, indicator, is_term, variables
from mlrules.sql import dates
from mlrules.sql.aggregates import aggregate
from mlrules.sql.arithmetic import COMPARISONS, Calculation
from mlrules.sql.catalog import Catalog, Relation, known, of_facts
from mlrules.sql.expressions import FALSE, Sql, Unsupported, and_, not_, or_, sql
from mlrules.sql.fallback import is_alone, referred
from mlrules.sql.paths import (
    Bindings,
    Path,
    Steps,
    Test,
    any_of,
    closed,
    committed,
    exclusive,
    negated,
    resolved,
)
from mlrules.sql.texts import TEXT_TESTS, text_test
from mlrules.sql.values import Scalar, constant, same

_MANY = 64  # paths through one body, or facts in one predicate
_TOO_MANY = 5000
_MAX_GOALS = 100_000
_DATE_FUNCTIONS = ("date_add", "days_between", "months_between", "years_between")


class Definition(NamedTuple):
    """A predicate's clauses, as heads and bodies in the normal form of prolog/goals.pl."""

    clauses: Sequence[tuple[Value, Value]]
    is_first: bool = False
    is_tabled: bool = False


Definitions = Callable[[str, int], Definition | None]
_Call = tuple[str, tuple[Scalar | Var, ...]]


class _Scope(NamedTuple):
    """`live` is what comes after a goal or encloses it. In an aggregate, every solution counts."""

    live: tuple[Value, ...] = ()
    is_counting: bool = False

    def before(self, *goals: Value) -> "_Scope":
        return _Scope(goals + self.live, self.is_counting)


class Compiler:
    def __init__(self, definitions: Definitions, catalog: Catalog) -> None:
        self._definitions, self._catalog = definitions, catalog
        self._calls: dict[tuple[_Call, bool], list[Path]] = {}
        self._tables: dict[tuple[str, int], Relation | None] = {}
        self._active: list[tuple[str, int]] = []
        self._goals = 0

    def paths(self, goal: Value, key: Var, wanted: Value = ()) -> list[Path]:
        """The solutions of `goal` for the row `key`, with the values of the `wanted` variables."""
        self._goals = 0
        try:
            return self._solve(goal, {key: self._catalog.key.of("r")}, _Scope((wanted,)))
        except RecursionError:
            raise Unsupported("the rules are nested too deeply") from None

    def _solve(self, goal: Value, bindings: Bindings, scope: _Scope) -> list[Path]:
        if not isinstance(goal, str | Term):
            raise Unsupported("a goal is built as the rules run")
        self._goals += 1
        if self._goals > _MAX_GOALS:
            raise Unsupported("the rules unfold into too many conditions")
        name, arity = indicator(goal)
        args: Sequence[Value] = getattr(goal, "args", ())
        if name in self._catalog.columns and arity == 2 and not isinstance(args[1], list):
            if isinstance(row := _term(args[0], bindings), Var):
                hint = f"if it is a table of its own, declare it with @import {name}(...)"
                raise Unsupported(f"the column {name} is searched for its rows", hint)
            value, test = self._catalog.cell(name, row)
            return self._unify([(args[1], value)], Path((test,), bindings))
        if relation := self._relation(name, arity):
            return self._join(relation, args, bindings)
        if self._definitions(name, arity):
            return self._surest(goal, self._call(name, args, bindings, scope), bindings, scope)
        return self._control(goal, bindings, scope)

    def _control(self, goal: Value, bindings: Bindings, scope: _Scope) -> list[Path]:
        match goal:
            case "true":
                return [Path((), bindings)]
            case "fail" | "false":
                return []
            case Term(",", (_, _)):
                return self._all(conjuncts(goal), [Path((), bindings)], scope)
            case Term(";", (Term("->", (test, then)), otherwise)):
                tests = self._solve(test, bindings, scope.before(then))
                taken = committed(tests, _open(test, bindings))
                others = [Path((negated(any_of(tests))._replace(hazard=FALSE),), bindings)]
                return self._all([then], taken, scope) + self._all([otherwise], others, scope)
            case Term(";", (left, right)):
                paths = self._solve(left, bindings, scope) + self._solve(right, bindings, scope)
                return self._surest(goal, paths, bindings, scope)
            case Term("->", (_, _)):
                return self._solve(Term(";", goal, "fail"), bindings, scope)
            case Term("once" | "ignore" as name, (test,)):
                otherwise = "fail" if name == "once" else "true"
                return self._solve(Term(";", Term("->", test, "true"), otherwise), bindings, scope)
            case Term("\\+", (inner,)):
                paths = self._solve(inner, bindings, _Scope((), scope.is_counting))
                return [Path((negated(any_of(paths)),), bindings)]
            case Term("forall", (each, test)):
                return self._solve(Term("\\+", Term(",", each, Term("\\+", test))), bindings, scope)
            case Term("aggregate_all", (template, each, total)):
                return self._aggregate(template, each, total, bindings)
        return self._builtin(goal, bindings)

    def _all(self, goals: Sequence[Value], starts: list[Path], scope: _Scope) -> list[Path]:
        """Each goal multiplies the paths. If they grow too many, start again with fewer."""
        for is_thrifty in (False, True):
            paths = starts
            for place, goal in enumerate(goals):
                inner, before = scope.before(*goals[place + 1 :]), len(paths)
                paths = [p for path in paths for p in self._extend(path, goal, inner, is_thrifty)]
                if len(paths) > before > 1 and len(paths) > (_TOO_MANY if is_thrifty else _MANY):
                    break
            else:
                return paths
        raise Unsupported("the rules have too many ways to succeed")

    def _extend(self, path: Path, goal: Value, scope: _Scope, is_thrifty: bool) -> list[Path]:
        if path.is_dead:
            return [path]
        further = self._solve(goal, path.bindings, scope)
        if is_thrifty:
            further = exclusive(further, _open(goal, path.bindings))
        failure = [Path((Test(FALSE),), path.bindings)]
        return _telling(each.after(path.steps) for each in further or failure)

    def _surest(
        self, goal: Value, paths: list[Path], bindings: Bindings, scope: _Scope
    ) -> list[Path]:
        """A goal whose variables nothing else reads has one solution at most."""
        unbound = _open(goal, bindings)
        if scope.is_counting or (unbound and set(unbound) & set(_open(list(scope.live), bindings))):
            return [Path(path.steps, self._narrowed(goal, path.bindings)) for path in paths]
        return _telling([Path((any_of(paths),), self._narrowed(goal, bindings))])

    def _call(
        self, name: str, args: Sequence[Value], bindings: Bindings, scope: _Scope
    ) -> list[Path]:
        given = [_term(arg, bindings) for arg in args]
        slots = {v: Var(f"#{given.index(v)}") for v in given if isinstance(v, Var)}
        call = name, tuple(slots[v] if isinstance(v, Var) else v for v in given)
        if (paths := self._calls.get((call, scope.is_counting))) is None:
            paths = self._resolve(call, scope.is_counting)
            if not (slots or scope.is_counting):
                paths = [Path((any_of(paths),), {})]
            if not any(path.joins for path in paths):  # whose aliases cannot serve twice
                paths = self._calls[call, scope.is_counting] = [
                    Path((closed(path),), path.bindings) for path in paths
                ]
        return [Path(path.steps, {**bindings, **_outputs(slots, path)}) for path in paths]

    def _resolve(self, call: _Call, is_counting: bool) -> list[Path]:
        name, args = call
        definition = self._definitions(name, len(args))
        assert definition
        if (name, len(args)) in self._active or definition.is_tabled:
            raise Unsupported(f"{name}/{len(args)} is recursive, or tabled")
        self._active.append((name, len(args)))
        try:
            if not definition.is_first:
                return self._clauses(definition, args, is_counting)
            *keys, asked = args
            if any(isinstance(key, Var) for key in keys):
                raise Unsupported(f"the @first predicate {name} is asked to list its keys")
            value = Var("#value")
            paths = committed(self._clauses(definition, (*keys, value), is_counting), [value])
            return _telling(
                each
                for path in paths
                for each in ([path] if path.is_dead else self._unify([(asked, value)], path))
            )
        finally:
            self._active.pop()

    def _clauses(
        self, definition: Definition, args: Sequence[Scalar | Var], is_counting: bool
    ) -> list[Path]:
        paths: list[Path] = []
        uncut: Steps = ()
        for head, body in definition.clauses:
            scope, goals = _Scope((head,), is_counting), conjuncts(body)
            found = self._unify(zip(getattr(head, "args", ()), args, strict=True), Path((), {}))
            guards = uncut
            with _blaming(head):
                while "!" in goals:
                    guard, goals = goals[: goals.index("!")], goals[goals.index("!") + 1 :]
                    found = self._all(guard, found, scope.before(*goals))
                    if guards is uncut:
                        uncut += (negated(any_of(found))._replace(hazard=FALSE),)
                    found = committed(found, variables([head, body, *args]))
                paths += _telling(path.after(guards) for path in self._all(goals, found, scope))
        return paths

    def _relation(self, name: str, arity: int) -> Relation | None:
        """An imported table, or the facts of a predicate that has many."""
        imported = self._catalog.relations.get(name)
        if imported and len(imported.columns) == arity:
            return imported
        if (name, arity) not in self._tables:
            found = self._definitions(name, arity)
            clauses = found.clauses if found and not (found.is_first or found.is_tabled) else ()
            is_table = len(clauses) > _MANY and arity and all(b == "true" for _, b in clauses)
            rows = [[*head.args] for head, _ in clauses] if is_table else []
            self._tables[name, arity] = of_facts(rows) if rows and not variables(rows) else None
        return self._tables[name, arity]

    def _join(self, relation: Relation, args: Sequence[Value], bindings: Bindings) -> list[Path]:
        given = [None if is_term(arg, "date", 3) else _term(arg, bindings) for arg in args]
        join, cells, matched = self._catalog.join(
            relation, [value if isinstance(value, Scalar) else None for value in given]
        )
        others = [pair for i, pair in enumerate(zip(args, cells, strict=True)) if i not in matched]
        return self._unify(others, Path((join,), bindings))

    def _aggregate(
        self, template: Value, each: Value, total: Value, bindings: Bindings
    ) -> list[Path]:
        name, arity = indicator(template)
        if not (
            template == "count" or (name in ("count", "sum", "min", "max", "mean") and arity == 1)
        ):
            raise Unsupported(f"SQL has no aggregate like {template}")
        inputs = _inputs([template, each], bindings)
        value, test = aggregate(
            name,
            getattr(template, "args", [1])[0],
            self._solve(each, bindings, _Scope((template,), is_counting=True)),
            lambda path: self._calculation(path.bindings),
            or_(*(value.is_unknown for value in inputs)),
        )
        return self._unify([(total, value)], Path((_wary(test, inputs),), bindings))

    def _builtin(self, goal: Value, bindings: Bindings) -> list[Path]:
        inputs, calculation = _inputs(goal, bindings), self._calculation(bindings)
        match goal:
            case Term("=", (left, right)):
                paths = self._unify([(left, right)], Path((), bindings))
                return [Path(path.steps, self._narrowed(goal, path.bindings)) for path in paths]
            case Term("member" | "memberchk" as name, (item, [*members])) if not variables(members):
                paths = [p for m in members for p in self._builtin(Term("=", item, m), bindings)]
                if name == "member" and (len(set(map(repr, members))) < len(members) or not inputs):
                    return paths
                if isinstance(_term(item, bindings), Var):
                    return paths[:1]
                return [Path((any_of(paths),), bindings)]
            case Term("is", (result, expression)):
                value, inputs = calculation.result(expression), _inputs(expression, bindings)
                test = Test(known(*inputs), hazard=_met(calculation, inputs))
                value = value._replace(is_narrowed=any(each.is_narrowed for each in inputs))
                return self._unify([(result, value)], Path((test,), bindings))
            case Term(name, (start, other, result)) if name in _DATE_FUNCTIONS:
                return self._builtin(Term("is", result, Term(name, start, other)), bindings)
            case Term("missing", (row, str(name))) if name in self._catalog.columns:
                owner = self._bound(row, bindings)
                cell, _ = self._catalog.cell(name, owner)
                holds = cell.is_unknown
                if not self._catalog.is_own(owner):
                    holds = and_(known(owner), or_(owner.is_unknown, holds))
            case Term(operator, (left, right)) if operator in COMPARISONS:
                holds = calculation.compare(operator, *map(calculation.evaluate, (left, right)))
            case Term("between", (low, high, Var() as x)) if (
                inputs and type(low) is type(high) is int
            ):
                calculation.whole(x)
                holds = sql(f"({{0}} BETWEEN {low} AND {high})", calculation.evaluate(x).sql)
            case Term("==" | "\\==" | "\\=" as operator, (left, right)):
                test = self._equal(self._bound(left, bindings), self._bound(right, bindings))
                return [Path((test if operator == "==" else negated(test),), bindings)]
            case Term(name, args) if (name, len(args)) in TEXT_TESTS:
                test = text_test(name, *(self._bound(arg, bindings) for arg in args))
                return [Path((_wary(test, inputs),), bindings)]
            case _:
                raise Unsupported("SQL has nothing like {}/{}".format(*indicator(goal)))
        return [Path((_wary(Test(holds, hazard=_met(calculation, inputs)), inputs),), bindings)]

    def _unify(self, pairs: Iterable[tuple[Value, Value]], path: Path) -> list[Path]:
        steps, bindings = list(path.steps), dict(path.bindings)
        pending = list(pairs)[::-1]
        while pending:
            left, right = pending.pop()
            if _is_pattern(left):
                left, right = right, left
            if _is_pattern(right):
                if (day := self._bound(left, bindings)).kind != "date":
                    raise Unsupported("what may be no date is matched with one")
                steps.append(Test(known(day), hazard=referred(day.is_unknown)))
                parts = (
                    Scalar(dates.part(p, day.sql), "number", 0) for p in ("YEAR", "MONTH", "DAY")
                )
                pending += zip(right.args, parts, strict=True)
                continue
            x, y = _term(left, bindings), _term(right, bindings)
            if isinstance(y, Var) and (not isinstance(x, Var) or x.name[0] == "#"):
                x, y = y, x
            if isinstance(x, Scalar) and isinstance(y, Scalar):
                steps.append(self._equal(x, y))
            elif isinstance(x, Var) and x != y:
                bindings[x] = y
        return _telling([Path(tuple(steps), bindings)])

    def _equal(self, x: Scalar, y: Scalar) -> Test:
        if x.sql is y.sql:
            return Test(known(x), hazard=referred(x.is_unknown))
        if x.kind == y.kind == "number":
            calculation = self._calculation({})
            if x.places != 0 or y.places != 0:
                calculation.note_large(x, y)
            holds = calculation.compare("=:=", x, y)
            return _wary(Test(holds, hazard=or_(*calculation.hazards)), [x, y])
        return _wary(Test(same(x, y)), [x, y])

    def _narrowed(self, goal: Value, bindings: Bindings) -> Bindings:
        """Prolog remembers what an unknown was matched with, and SQL does not."""
        matched = {
            value.sql
            for value in _inputs(goal, bindings)
            if value.sql.gaps and not self._catalog.is_own(value)
        }
        if not matched:
            return bindings
        return {
            name: v._replace(is_narrowed=True) if isinstance(v, Scalar) and v.sql in matched else v
            for name, v in bindings.items()
        }

    def _calculation(self, bindings: Bindings) -> Calculation:
        return Calculation(lambda variable: self._bound(variable, bindings))

    def _bound(self, term: Value, bindings: Bindings) -> Scalar:
        if isinstance(value := _term(term, bindings), Var):
            raise Unsupported("a variable is used before a condition has given it a value")
        return value


@contextmanager
def _blaming(head: Value) -> Iterator[None]:
    try:
        yield
    except Unsupported as error:
        error.head = error.head or head
        raise


def _met(calculation: Calculation, inputs: Iterable[Scalar]) -> Sql:
    """The hazards of `calculation`. Prolog meets none if it lacks an input."""
    gaps = (value.is_unknown for value in inputs if is_alone() and not value.is_narrowed)
    return and_(or_(*calculation.hazards), not_(or_(*gaps)))


def _wary(test: Test, inputs: Iterable[Scalar]) -> Test:
    unknowns: list[Sql] = [value.is_unknown for value in inputs if value.is_narrowed]
    return test._replace(hazard=or_(test.hazard, *map(referred, unknowns)))


def _telling(paths: Iterable[Path]) -> list[Path]:
    """`paths` without those that neither succeed nor have a hazard."""
    return [path for path in paths if not path.is_dead or closed(path).hazard is not FALSE]


def _outputs(slots: Mapping[Var, Var], path: Path) -> dict[Var, Scalar | Var]:
    ends = {variable: resolved(slot, path.bindings) for variable, slot in slots.items()}
    first = {end: variable for variable, end in reversed(ends.items()) if isinstance(end, Var)}
    outputs = {v: first[end] if isinstance(end, Var) else end for v, end in ends.items()}
    return {variable: value for variable, value in outputs.items() if value != variable}


def _term(term: Value, bindings: Bindings) -> Scalar | Var:
    return resolved(term, bindings) if isinstance(term, Var | Scalar) else constant(term)


def _is_pattern(term: Value) -> bool:
    return is_term(term, "date", 3) and bool(variables(term))


def _open(term: Value, bindings: Bindings) -> list[Var]:
    ends = (resolved(variable, bindings) for variable in variables(term))
    return [end for end in ends if isinstance(end, Var)]


def _inputs(term: Value, bindings: Bindings) -> list[Scalar]:
    ends = (resolved(variable, bindings) for variable in variables(term))
    return [end for end in ends if isinstance(end, Scalar)]
