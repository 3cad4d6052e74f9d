"""How one clause uses its values: the calls that it makes, and the evidence of its built-ins."""

from collections.abc import Callable, Container, Sequence
from functools import partial
from typing import NamedTuple

from mlrules.language.evidence import Clue, Kind, Slot, clues, names
from mlrules.language.statements import Clause
from mlrules.language.syntax import AGGREGATES
from mlrules.language.terms import Term, Value, Var, chain, indicator, is_term, operands, subterms

Predicate = tuple[str, int]


def _table(rows: dict[str, str]) -> dict[Predicate, str]:
    return {(name, len(marks)): marks for marks, row in rows.items() for name in row.split()}


# A mark for each argument: a kind's initial, `=` for values or lists of values that are alike, `e`
# for expressions that are alike, `a` for an aggregate's template, `g` for a goal, a digit for a
# closure that lacks so many arguments, and `_` for any other.
_KINDS: dict[str, Kind] = {"n": "number", "d": "date", "t": "text", "?": "any"}
_BUILTINS = _table(
    {
        "": "true fail false ! repeat",
        "_": "var nonvar ground atomic compound callable is_list throw",
        "?": "atom string number integer float rational",
        "==": r"= \= == \== dif @< @> @=< @>= =@= \=@= member memberchk ord_memberchk last reverse"
        " sort msort list_to_set subset max_list min_list max_member min_member",
        "===": "append select selectchk delete subtract intersection union",
        "_==": "nth0 nth1 compare",
        "ee": r"is < > =< >= =:= =\=",
        "_n": "length",
        "nn": "succ sum_list sumlist",
        "nnn": "between plus numlist",
        "dnd": "date_add",
        "ddn": "days_between months_between years_between",
        "tt": "starts_with ends_with contains equals_ignoring_case upcase_atom downcase_atom"
        " string_lower string_upper",
        "tt_": "starts_with ends_with contains",
        "ttt": "atom_concat string_concat",
        "tn": "atom_length string_length atom_number",
        "nt": "number_string",
        "t_": "atom_chars atom_codes string_chars string_codes",
        "t__t": "split_string",
        "tnnnt": "sub_atom sub_string",
        "g": r"\+ not once ignore distinct",
        "_g": "^ : limit offset order_by distinct",
        "gn": "call_nth",
        "g_g": "catch",
        "=g=": "findall bagof setof",
        "=g==": "findall",
        "ag=": "aggregate_all aggregate",
        "a_g=": "aggregate_all",
        "1=": "maplist",
        "2__": "maplist convlist map_list_to_pairs",
        "3___": "maplist foldl",
        "4____": "maplist foldl",
        "1==": "include exclude",
        "1===": "partition",
        "3==": "predsort",
    }
)
_FUNCTIONS = _table(  # the first mark is the result's
    {
        "===": "min max",
        "dnnn": "date",
        "ddn": "date_add",
        "ndd": "days_between months_between years_between",
        "nnn_": "round",
    }
)


class Call(NamedTuple):
    """`unbound` are the places of the arguments that no earlier goal has given a value."""

    predicate: Predicate
    arguments: Sequence[Value]
    slots: list[Slot]
    unbound: list[int]


class Uses:
    """`own` are the theory's predicates, which hide built-ins of the same name.

    A clause `is_late` if it builds a goal at run time, which may call whatever is `mentioned`.
    """

    def __init__(self, clause: Clause, own: Container[Predicate]) -> None:
        self.arguments: Sequence[Value] = getattr(clause.head, "args", ())
        self.calls: list[Call] = []
        self.mentioned: set[str] = set()
        self.is_late = False
        self._own = own
        self._variables: dict[str, Slot] = {}
        self._bound: dict[str, None] = {}
        self._steps: list[Callable[[], object]] = []
        self.slots = [self._value(argument) for argument in self.arguments]
        self._then(partial(self._goal, clause.body))
        while self._steps:
            self._steps.pop()()

    def place_of(self, term: Value) -> int | None:
        """Which argument of the head the variable `term` is."""
        is_argument = isinstance(term, Var) and term.name != "_" and term in self.arguments
        return self.arguments.index(term) if is_argument else None

    def _then(self, *steps: Callable[[], object]) -> None:
        """Take `steps` next. An agenda stands in for recursion, as terms may be very deep."""
        self._steps += reversed(steps)

    def _goal(self, goal: Value) -> None:
        predicate = indicator(goal)
        match goal:
            case Var():
                self.is_late = True
            case Term("," | "->" | "*->", (left, right)):
                self._then(partial(self._goal, left), partial(self._goal, right))
            case Term(";" | "|", (left, right)):
                self._branches(left, right)
            case Term("forall", (each, test)):
                self._apart(Term(",", each, test))
            case Term("call", (closure, *extra)):
                self._then(partial(self._goal, _extended(closure, extra)))
            case Term("phrase", (body, *_)):
                self.is_late = True
                self.mentioned.update(names(body))
            case Term() | str() if predicate in self._own:
                self._call(goal)
            case Term(">>", (parameters, body, *extra)):
                self._lambda(parameters, body, extra)
            case Term("missing", (row, column)):
                for each in column if isinstance(column, list) else [column]:
                    self._apart(_extended(each, [row, Var("_")]))
            case Term("at_least", (least, [*goals])):
                each = chain([*goals, "fail"], ";")
                self._then(
                    partial(self._goal, Term(">=", Term("count", Term("for", 1, each)), least))
                )
            case Term("member" | "memberchk", (Var() as member, [*members])):
                self._builtin("=" * (1 + len(members)), [member, *members])
            case Term("=", (left, right)) if _is_aggregate(left) or _is_aggregate(right):
                self._builtin("ee", goal.args)
            case Term() | str() if predicate in _BUILTINS:
                self._builtin(_BUILTINS[predicate], getattr(goal, "args", ()))
            case Term() | str():
                self._call(goal)

    def _call(self, goal: Value) -> None:
        arguments = getattr(goal, "args", ())
        unbound = [
            place
            for place, argument in enumerate(arguments)
            if any(isinstance(t, Var) and t.name not in self._bound for t in subterms(argument))
        ]
        self.calls.append(Call(indicator(goal), arguments, [*map(self._value, arguments)], unbound))
        self._bind(arguments)

    def _builtin(self, marks: str, arguments: Sequence[Value]) -> None:
        alike = Slot()
        pairs = list(zip(marks, arguments, strict=True))
        self._then(partial(self._bind, [each for mark, each in pairs if mark in "=endt"]))
        for mark, argument in pairs:
            if mark == "g":
                self._apart(argument)
            elif mark.isdigit():  # it is called on the members of the lists that follow
                members = [self._member_of(each) for each in (*arguments[1:], Var("_"))]
                self._apart(_extended(argument, members[: int(mark)]))
            elif mark == "e":
                self._then(partial(self._expression, argument, alike))
            elif mark == "a":
                self._template(argument, alike)
            elif mark == "=":
                alike.join(self._value(argument))
            elif mark in _KINDS:
                self._value(argument).add(Clue(_KINDS[mark]))

    def _member_of(self, members: Value) -> Var:
        """A new variable, for a member of a list."""
        variable = Var(f" {len(self._variables)}")
        self._variables[variable.name] = self._value(members)
        return variable

    def _lambda(self, parameters: Value, body: Value, extra: list[Value]) -> None:
        """Its parameters have the slots of the arguments, and hide those of other lambdas."""
        if is_term(parameters, "/", 2):
            parameters = parameters.args[1]
        parameters = parameters if isinstance(parameters, list) else []
        given = zip(parameters, [*map(self._value, extra)], strict=False)
        slots = {p.name: slot for p, slot in given if isinstance(p, Var)}
        hidden = {name: self._variables.get(name) or Slot() for name in slots}
        self._variables |= slots
        self._bind(parameters)
        goal = _extended(body, extra[len(parameters) :])
        self._then(partial(self._goal, goal), partial(self._variables.update, hidden))

    def _template(self, template: Value, result: Slot) -> None:
        match template:
            case Term("min" | "max", (value,)):
                self._then(partial(self._expression, value, result))
            case Term("sum" | "mean", (value,)):
                result.add(Clue("number"))
                self._then(partial(self._expression, value, Slot(Clue("number"))))
            case "count" | Term("count"):
                result.add(Clue("number"))
            case Term("bag" | "set", (value,)):
                result.join(self._value(value))

    def _expression(self, term: Value, slot: Slot) -> None:
        if isinstance(term, Var):
            slot.join(self._value(term))
        elif _is_aggregate(term):
            value, each = term.args[0].args
            self._template(Term(term.name, value), slot)
            self._apart(each)
        else:
            arguments = getattr(term, "args", ())
            name = term.name if isinstance(term, Term) else ""
            marks = _FUNCTIONS.get((name, len(arguments) + 1), "n" * (len(arguments) + 1))
            if marks[0] != "=":
                slot.add(Clue(_KINDS[marks[0]]))
            for mark, argument in zip(marks[1:], arguments, strict=True):
                if mark != "_":
                    inner = slot if mark == "=" else Slot(Clue(_KINDS[mark]))
                    self._then(partial(self._expression, argument, inner))

    def _value(self, term: Value) -> Slot:
        """The slot of a term that is data. A list has the slot of its members."""
        if isinstance(term, Var):
            return Slot() if term.name == "_" else self._variables.setdefault(term.name, Slot())
        self.mentioned.update(names(term))
        if is_term(term, "[|]", 2) and all(isinstance(each, Var) for each in term.args):
            head, tail = map(self._value, term.args)
            head.join(tail)
            return head
        is_tuple = isinstance(term, list) and any(isinstance(each, Var) for each in term)
        return Slot(Clue("any")) if is_tuple else Slot(*clues(term))

    def _bind(self, terms: Sequence[Value]) -> None:
        variables = (t.name for t in subterms([*terms]) if isinstance(t, Var) and t.name != "_")
        self._bound |= dict.fromkeys(variables)

    def _unbind(self, count: int) -> set[str]:
        """Forget, and return, all but the first `count` bound variables."""
        return {self._bound.popitem()[0] for _ in range(len(self._bound) - count)}

    def _apart(self, goal: Value) -> None:
        """Read a goal whose bindings do not last."""
        self._then(partial(self._goal, goal), partial(self._unbind, len(self._bound)))

    def _branches(self, left: Value, right: Value) -> None:
        count, by_left = len(self._bound), set[str]()
        self._then(
            partial(self._goal, left),
            lambda: by_left.update(self._unbind(count)),
            partial(self._goal, right),
            lambda: self._bind([*map(Var, by_left & self._unbind(count))]),
        )


def _is_aggregate(term: Value) -> bool:
    is_named = isinstance(term, Term) and term.name in AGGREGATES and len(term.args) == 1
    return is_named and is_term(term.args[0], "for", 2)


def _extended(closure: Value, extra: Sequence[Value]) -> Value:
    closure = operands(closure, ":")[-1]
    if extra and isinstance(closure, str | Term):
        return Term(indicator(closure)[0], *getattr(closure, "args", ()), *extra)
    return closure
