:- module(unfold,
          [ unfold_guard/3              % +Theory, +Condition0, -Condition
          ]).
:- use_module(dependencies, [calls/3, reachable/3]).
:- use_module(goals).
:- use_module(program, [group/3]).
:- use_module(regress, [equations/3, split_at_cut/3]).
:- use_module(store, [declared_for/3, most_general/2, varies/2]).

/** <module> Making guards operational

A proof shows one way in which a goal succeeds, but a negation, an aggregate or a commitment depends
on all of them. Inside those, a call is replaced by the whole definition of its predicate, which has
the same solutions in the same order. A call stays as it is if its predicate is recursive or
`@first`, or if the guard would be too long to read; the learned theory then carries that
definition along.
*/

max_clauses(60).

%!  unfold_guard(+Theory, +Condition0, -Condition) is det.

unfold_guard(Theory, Condition0, Condition) :-
    max_clauses(Max),
    catch(inside(Theory, room(Max), Condition0, Condition), too_long, Condition = Condition0).

inside(Theory, Room, Goal0, Goal) :-
    goal_kind(Theory, Goal0, Kind),
    (   ( Kind = control(Spec) ; Kind = meta(Spec), \+ sees_variables(Spec) )
    ->  map_subgoals(unfold(Theory, Room), Spec, Goal0, Goal)
    ;   Goal = Goal0
    ).

%   The variables that a definition brings along would change what these goals group by.

sees_variables(distinct(0)).
sees_variables(Spec) :- arg(_, Spec, ^).

unfold(Theory, Room, Goal0, Goal) :-
    (   unfoldable(Theory, Goal0),
        most_general(Goal0, Head),
        findall(Head-Body, matching(Theory, Room, Goal0, Head, Body), Clauses),
        alternatives(Clauses, Goal0, Definition)
    ->  unfold(Theory, Room, Definition, Goal)
    ;   inside(Theory, Room, Goal0, Goal)
    ).

unfoldable(Theory, Goal) :-
    goal_kind(Theory, Goal, Kind),
    memberchk(Kind, [facts, rules]),
    \+ varies(Theory, Goal),
    \+ group(Theory, Goal, _),
    \+ declared_for(Theory, first, Goal),
    functor(Goal, Name, Arity),
    \+ ( calls(Theory, Name/Arity, Callee),
         reachable(Theory, Callee, Predicates),
         memberchk(Name/Arity, Predicates)
       ).

matching(Theory, Room, Goal, Head, Body) :-
    definition(Theory, rule(Head, Body, _, _)),
    \+ Head \= Goal,
    arg(1, Room, Left0),
    (   succ(Left, Left0)
    ->  nb_setarg(1, Room, Left)
    ;   throw(too_long)
    ).

%   alternatives(+Clauses, +Goal, -Definition) fails on a cut inside a choice.

alternatives([], _, fail).
alternatives([Head-Body|Clauses], Goal, Definition) :-
    equations(Goal, Head, Equations),
    conjunction(Equations, Match),
    conjuncts((Match, Body), Goals),
    alternatives(Clauses, Goal, Others),
    (   committing(Goals, Test, Then)
    ->  Definition = (Test -> Then ; Others)
    ;   \+ has_cut(Body),
        Definition = (Match, Body ; Others)
    ).

committing(Goals, Test, Then) :-
    split_at_cut(Goals, Before, After),
    conjunction(Before, Test),
    \+ has_cut(Test),
    (   committing(After, Next, Last)
    ->  Then = (once(Next), Last)
    ;   conjunction(After, Then),
        \+ has_cut(Then)
    ).
