:- module(commitment,
          [ committed_rules/4           % +Theory, +Head, -Rule, -Helpers
          ]).
:- use_module(builtins, [comparison/4]).
:- use_module(dependencies, [reachable/3]).
:- use_module(goals).
:- use_module(store, [defined/3]).
:- use_module(variables, [others/3, shared/3]).
:- use_module(verdicts, [unfoldable/2]).
:- use_module(library(lists), [append/3, member/2]).

/** <module> The gains that need no examples: one proof for a ground goal, and tests early

Each predicate gets a copy that finds the same distinct solutions in the same order. A call in it is
not proved twice unless a second proof could bind something that matters. A test is also tried as
soon as its variables have occurred, where it only prunes, and only if they are bound by then.
*/

%!  committed_rules(+Theory, +Head, -Rule, -Helpers) is det.
%
%   Rule is a verdict rule for Head, which calls the clauses Helpers.

committed_rules(Theory, Head, (Head = Verdict :- Body), Helpers) :-
    Body = ( Copy -> Verdict = true ; Verdict = false ),
    copied(Theory, Head, Copy),
    reachable(Theory, Head, Predicates),
    findall(Helper, ( member(Predicate, Predicates), helper(Theory, Predicate, Helper) ), Helpers).

copied(Theory, Goal, Copy) :-
    Goal =.. [Name|Arguments],
    once(spare_suffix(Theory, Suffix)),
    atom_concat(Name, Suffix, NewName),
    Copy =.. [NewName|Arguments].

%   All copies have the same suffix, so that no two predicates share one.

spare_suffix(Theory, Suffix) :-
    between(1, inf, Number),
    ( Number == 1 -> Suffix = '_once' ; atom_concat('_once', Number, Suffix) ),
    \+ ( defined(Theory, Head, _), functor(Head, Taken, _), sub_atom(Taken, _, _, 0, Suffix) ).

helper(Theory, Name/Arity, (Copy :- Body)) :-
    functor(Head, Name, Arity),
    unfoldable(Theory, Head),
    definition(Theory, rule(Head, Body0, _, _)),
    copied(Theory, Head, Copy),
    conjuncts(Body0, Goals0),
    tests_early(Goals0, Theory, [], Goals1),
    committed(Goals1, Theory, Head, Goals),
    conjunction(Goals, Body).

%   committed(+Goals0, +Theory, +Live, -Goals): Live has the variables that may be read afterwards.
%   Those of an earlier goal are among them, since it may have made them part of any other.

committed([], _, _, []).
committed([Goal0|Goals0], Theory, Live, [Goal|Goals]) :-
    goal_kind(Theory, Goal0, Kind),
    (   unfoldable(Theory, Goal0)
    ->  copied(Theory, Goal0, Copy),
        term_variables(Goal0, Variables),
        shared(Variables, Live-Goals0, Read),
        (   Goals0 == []
        ->  Goal = Copy
        ;   Read == []
        ->  Goal = once(Copy)
        ;   Goal = ( ground(Read) -> once(Copy) ; Copy )
        )
    ;   Kind = control(Spec),
        Goal0 \= findall(_, _, _)
    ->  map_subgoals(inner(Theory, Live-Goals0-Goal0), Spec, Goal0, Goal)
    ;   Goal = Goal0
    ),
    committed(Goals0, Theory, Live-Goal0, Goals).

inner(Theory, Live, Goal0, Goal) :-
    conjuncts(Goal0, Goals0),
    committed(Goals0, Theory, Live, Goals1),
    conjunction(Goals1, Goal).

%   tests_early(+Goals0, +Theory, +Seen, -Goals): nothing moves across a cut.

tests_early([], _, _, []).
tests_early([Goal|Goals0], Theory, Seen, Goals) :-
    (   is_search(Theory, Goal)
    ->  early_tests(Goals0, Theory, Seen, Goal, Early, Later),
        append(Early, [Goal|Rest], Goals)
    ;   Goals = [Goal|Rest],
        Later = Goals0
    ),
    tests_early(Later, Theory, Seen-Goal, Rest).

%   A test may come before the Passed goals unless one of them is the first to mention a variable.

early_tests([], _, _, _, [], []).
early_tests([Goal|Goals], Theory, Seen, Passed, Early, Later) :-
    (   has_cut(Goal)
    ->  Early-Later = []-[Goal|Goals]
    ;   is_test(Theory, Goal),
        others(Goal, Seen, New),
        shared(New, Passed, [])
    ->  term_variables(Goal, Variables),
        Early = [( ground(Variables) -> Goal, Done = true ; Done = false )|Tests],
        Later = [( Done == true -> true ; Goal )|Rest],
        early_tests(Goals, Theory, Seen, Passed, Tests, Rest)
    ;   Later = [Goal|Rest],
        early_tests(Goals, Theory, Seen, Passed-Goal, Early, Rest)
    ).

is_search(Theory, Goal) :-
    goal_kind(Theory, Goal, Kind),
    memberchk(Kind, [rules, facts, pure]).

is_test(Theory, Goal) :-
    (   negation(Goal, Negated)
    ->  goal_kind(Theory, Negated, Kind),
        memberchk(Kind, [arithmetic, facts, test])
    ;   nonvar(Goal),
        ( comparison(Goal, _, _, _) ; memberchk(Goal, [_ \= _, _ \== _]) )
    ->  true
    ).
