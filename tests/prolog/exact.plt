:- begin_tests(exact).
:- use_module('../../prolog/exact').

value(0.1 + 0.2, 0.3).
value(4 / 2, 2).
value(1 / 4, 0.25).
value(0.5 * 4, 2.0).
value(2 ^ -2, 0.25).
value(2 ** 70, 1180591620717411303424).
value(max(1, 0.5), 1).
value(7 mod 4, 3).
value(round(16.75 * 0.06, 2), 1.01).
value(round(0.125, 2, half_even), 0.12).
value(round(-0.125, 2, half_down), -0.12).
value(round(1250, -2), 1300).

test(value, [forall(value(Expression, Expected)), true(Value == Expected)]) :-
    exact_is(Value, Expression).
test(boundary) :-
    exact_compare(=:=, 1200.38 / 3000.95, 0.4),
    \+ exact_compare(>, 1200.38 / 3000.95, 0.4).
test(stored_third) :-
    exact_is(Third, 1 / 3),
    exact_compare(=:=, Third * 3, 1).
test(decimal, Small-Large == 1r10000000-1500000000000) :-
    decimal(1.0e-7, Small),
    decimal(1.5e12, Large).
test(unbound, error(instantiation_error)) :- exact_is(_, _ + 1).
test(text, error(type_error(number, tall))) :- exact_is(_, tall + 1).
test(zero, error(evaluation_error(zero_divisor))) :- exact_is(_, 1.5 / 0).

:- end_tests(exact).
