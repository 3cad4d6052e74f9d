:- use_module('../../prolog/induction', []).

:- begin_tests(induction).

test(an_undecided_negative_costs_half_a_wrong_one, true(Open-Sure =:= (Wrong-Sure)/2)) :-
    induction:cost(2, 10-10, counts(10, 0, 0, 10, 0), Sure),
    induction:cost(2, 10-10, counts(10, 0, 0, 10, undecided(0, 4, 0)), Open),
    induction:cost(2, 10-10, counts(10, 0, 4, 6, 0), Wrong),
    Wrong > Sure.

:- end_tests(induction).
