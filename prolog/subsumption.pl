:- module(subsumption,
          [ rule_subsumes/2,            % +General, +Specific
            fix_locals/4                % +Goals, +Theory, +Head, -Conditions
          ]).
:- use_module(bounds, [implies/2]).
:- use_module(goals, [goal_kind/3]).
:- use_module(variables, [others/3]).
:- use_module(library(lists), [member/2]).

/** <module> Theta-subsumption between rules, with numeric bounds
*/

%!  rule_subsumes(+General, +Specific) is semidet.
%
%   True when, under one substitution, General has the head of Specific, and each of its conditions
%   is among those of Specific or is implied by one. Rules are Head-Conditions. The problem is
%   NP-complete, so a long search counts as "no".

rule_subsumes(General0, Specific0) :-
    \+ \+ ( copy_term(General0, Head-Conditions),
            copy_term(Specific0, Specific),
            numbervars(Specific, 0, _),
            Specific = Head-Known,
            call_with_inference_limit(follow(Conditions, Known), 100000, Result),
            Result \== inference_limit_exceeded
          ).

follow([], _).
follow([Condition|Conditions], Known) :-
    member(Given, Known),
    (   Given = Condition
    ->  true
    ;   implies(Given, Condition)
    ),
    follow(Conditions, Known).

%!  fix_locals(+Goals, +Theory, +Head, -Conditions) is det.
%
%   Conditions are Goals as rule_subsumes/2 should see them.
%   `not p(X, _)` is stronger than `not p(X, a)`, so a variable that is local to a negation or an
%   aggregate must match only its like.

fix_locals([], _, _, []).
fix_locals([Goal|Goals], Theory, Before, [Condition|Conditions]) :-
    goal_kind(Theory, Goal, Kind),
    (   var(Goal)
    ->  Condition = call(Goal)
    ;   ( memberchk(Kind, [control(_), meta(_)]) ; Goal = (_ \= _) )
    ->  others(Goal, Before+Goals, Locals),
        others(Goal, Locals, Shared),
        copy_term(Shared-Locals-Goal, Shared-Copies-Condition),
        numbervars(Copies, 0, _, [functor_name('$local')])
    ;   Condition = Goal
    ),
    fix_locals(Goals, Theory, Before+Goal, Conditions).
