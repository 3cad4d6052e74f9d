:- begin_tests(modes).
:- use_module('../../prolog/modes').
:- use_module('../../prolog/store', [add_fact/2, with_theory/2]).

%   The modes after Goals, in a rule for Head whose example is Example.

modes(Head, Example, Goals, Modes) :-
    initial_modes(Head, Example, Modes0),
    with_theory(Theory, plunit_modes:walk(Theory, Goals, Modes0, Modes)).

walk(Theory, Goals, Modes0, Modes) :-
    add_fact(Theory, fact(a)),
    foldl(after(Theory), Goals, Modes0, Modes).

test(likely_follows_the_example, Ground-Likely == [X, Y]-[Y]) :-
    modes(p(X, Y), p(a, _), [], Modes),
    unbound(ground, Modes, X-Y, Ground),
    unbound(likely, Modes, X-Y, Likely).
test(facts_and_arithmetic_ground, Open == [Z]) :-
    modes(p(X, Y, Z), _, [fact(X), Y is X + 1, \+ fact(Z)], Modes),
    unbound(ground, Modes, X-Y-Z, Open).
test(binding_passes_a_fact) :-
    modes(p(X), _, [fact(X), X \== b], Modes),
    movable(Modes, X, a).
test(binding_stops_at_a_negation, fail) :-
    modes(p(X), _, [\+ fact(X)], Modes),
    movable(Modes, X, a).
test(binding_stops_for_a_possible_alias, fail) :-
    modes(p(X, Y), _, [var(X)], Modes),
    movable(Modes, Y, a).
test(only_local_bindings_move_in_a_guard) :-
    modes(p(X), _, [], Outer),
    enclosed_modes(Outer, [Later], Modes),
    movable(Modes, _, a),
    \+ movable(Modes, X, a),
    \+ movable(Modes, Later, a).
test(no_cycle, fail) :-
    modes(p(X), _, [], Modes),
    movable(Modes, X, f(X)).

:- end_tests(modes).
