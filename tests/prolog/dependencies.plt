:- begin_tests(dependencies).
:- use_module('../../prolog/dependencies').
:- use_module('../../prolog/store', [add_fact/2, add_rule/2, with_theory/2]).

%   Run Query, which takes the theory first, on Rules and a fact of e/2.

given(Rules, Query) :-
    with_theory(Theory, plunit_dependencies:asked(Theory, Rules, Query)).

asked(Theory, Rules, Query) :-
    add_fact(Theory, e(a, b)),
    forall(nth1(Id, Rules, (Head :- Body)), add_rule(Theory, rule(Head, Body, Id, []))),
    Query =.. [Name|Arguments],
    Goal =.. [Name, Theory|Arguments],
    call(Goal).

recursion((p(X, Y) :- p(X, Z), e(Z, Y)), [[p/2]]).
recursion((p(X, Y) :- e(X, Y)), []).
recursion((p(X, Y) :- e(X, Z), !, p(Z, Y)), []).
recursion((p(s(X), Y) :- p(X, Y)), []).
recursion((p(X, Y) :- Z is X + 1, p(Z, Y)), []).

test(reachable_callers_first, Found == [p/0, q/1, e/2]) :-
    given([(p :- \+ maplist(q, [])), (q(X) :- e(X, _)), (other :- p)], reachable(p, Found)).
test(components_callees_first, Sorted == [[even/0, odd/0], [top/0]]) :-
    given([(top :- even), (even :- odd), (odd :- even)], components(Components)),
    maplist(msort, Components, Sorted).
test(only_datalog_is_tabled, [forall(recursion(Rule, Expected)), true(Groups == Expected)]) :-
    given([Rule], tabled_groups(Groups)).
test(a_cut_below_prevents_tabling, Groups == []) :-
    given([(p(X) :- q(X), p(X)), (q(X) :- e(X, _), !)], tabled_groups(Groups)).

:- end_tests(dependencies).
