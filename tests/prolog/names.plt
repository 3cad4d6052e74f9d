:- begin_tests(names).
:- use_module('../../prolog/names').

test(first_wish, Names == ['Weight'=X]) :-
    variable_names(f(X, X), ['Weight'=X, 'W'=X], anonymous, Names).
test(taken, Names == ['W'=X, 'W2'=Y]) :-
    variable_names(f(X, Y), ['W'=X, 'W'=Y], named, Names).
test(taken_with_digit, Names == ['P1'=X, 'P1_2'=Y]) :-
    variable_names(f(X, Y), ['P1'=X, 'P1'=Y], named, Names).
test(singleton, Names == ['_'=X, 'Rest'=Y]) :-
    variable_names(f(X, Y, Y), ['X'=X, '_Rest'=Y], anonymous, Names).
test(no_wish, Names == ['B'=X, 'A'=Y]) :-
    variable_names(f(X, Y), ['A'=Y, 'Bound'=1], named, Names).
test(all_distinct, Count == 30) :-
    length(Variables, 30),
    variable_names(Variables, [], named, Names),
    sort(1, @<, Names, Distinct),
    length(Distinct, Count).

:- end_tests(names).
