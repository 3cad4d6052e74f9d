:- begin_tests(bounds).
:- use_module('../../prolog/bounds').

comparison(X, Limit, Goal) :-
    member(Operator, [<, >, =<, >=, =:=, =\=]),
    ( Goal =.. [Operator, X, Limit] ; Goal =.. [Operator, Limit, X] ).

pair(X, One, Other) :-
    comparison(X, 2, One),
    member(Limit, [0, 2, 4]),
    comparison(X, Limit, Other).

test(implies_exactly_when_no_value_refutes, [forall(pair(X, One, Other)), true(Said == Truth)]) :-
    ( implies(One, Other) -> Said = true ; Said = false ),
    ( between(-1, 5, X), One, \+ Other -> Truth = false ; Truth = true ).
test(other_expression, fail) :- implies(_ > 2, _ > 1).
test(opposite, forall(( between(1, 3, X), comparison(X, 2, Goal) ))) :-
    opposite(Goal, Opposite),
    ( Goal -> \+ Opposite ; Opposite ).
test(stronger_takes_the_earlier_place, Merged == [X > 5, p(X), X < 9]) :-
    merge_bounds([X > 0, p(X), X < 9, X > 5, 3 =< X], Merged).

:- end_tests(bounds).
