:- use_module('../../prolog/loading', [load/2]).
:- use_module('../../prolog/revision', [revise/5]).
:- use_module('../../prolog/revision_programs', []).
:- use_module('../../prolog/revision_scales', []).
:- use_module('../../prolog/revision_variants', [threshold/5]).
:- use_module('../../prolog/store', [with_theory/2]).

:- begin_tests(revision).

revised(Clauses, Signs, Fixed, Edits) :-
    findall(Id-clause(Head, Body, []), nth1(Id, Clauses, Head-Body), Items),
    findall(Number, nth1(Number, Signs, _), Numbers),
    Options = [ columns([]), classes([]), fixed(Fixed), max_edits(5), seed(0), seconds(60),
                memory(100000000), validating(false)
              ],
    with_theory(Theory,
                ( loading:load(Theory, Items),
                  revision:revise(p, examples([Numbers], Signs, [[]]), Options, Theory, Result)
                )),
    arg(1, Result, Edits).

small([p(X)-(\+ big(X)), big(Y)-(Y > 3)]).

test(a_fault_under_negation_is_mended_there, Id-Body-Fixes = 2-(_ > 5)-[4, 5]) :-
    small(Clauses),
    revised(Clauses, [1, 1, 1, 1, 1, 0, 0, 0], [], [edit(_, Id, _, clause(_, Body, _), Fixes, [])]).

test(a_right_theory_is_left_alone, Edits == []) :-
    small(Clauses),
    revised(Clauses, [1, 1, 1, 0, 0, 0, 0, 0], [], Edits).

test(what_is_fixed_is_left_alone, Edits == []) :-
    small(Clauses),
    revised(Clauses, [1, 1, 1, 1, 1, 0, 0, 0], [p/1, big/1], Edits).

test(the_roundest_threshold_in_a_gap,
     [ forall(member(Operator-Low-High-Round,
                     [(>=)-698-703-700, (>)-17-18-17, (<)-17-18-18, (<)-0.3971-0.4012-0.4,
                      (>)-(-7)-3-0])),
       Threshold == Round
     ]) :-
    revision_scales:roundest(Operator, Low, High, 1, Threshold, _).

test(a_factor_is_a_threshold_on_a_ratio, all(Found == [(debt/income < 1)-(1*income > debt)])) :-
    threshold(0.4*income > debt, Quantity, Operator, 1, Moved),
    Comparison =.. [Operator, Quantity, 1],
    Found = Comparison-Moved.

test(what_was_dropped_leaves_no_trace, Goal == (a, at_least(1, [c]))) :-
    revision_programs:simplified((true, (a ; fail), at_least(1, [fail, c])), Goal).

:- end_tests(revision).
