:- module(termination,
          [ is_pure/2,                  % +Theory, +Goal
            surely_ends/2               % +Theory, +Goal
          ]).
:- use_module(dependencies, [calls/3, reachable/3]).
:- use_module(exact, [impure/1]).
:- use_module(goals, [goal_kind/3]).
:- use_module(program, [group/3, opaque/2]).
:- use_module(store, [declared/2]).
:- use_module(support, [reached/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).

/** <module> Which goals may be run out of their turn

A learned rule may call a goal that the theory would have called later, or never. An error there is
harmless, since the theory's own rules then take over. A side effect or an endless search is not.
*/

%!  is_pure(+Theory, +Goal) is semidet.

is_pure(Theory, Goal) :-
    \+ ( reached(Theory, Goal, Inner),
         goal_kind(Theory, Inner, Kind),
         has_effect(Kind, Theory, Inner)
       ).

has_effect(foreign, Theory, _) :- declared(Theory, trusted).
has_effect(late, Theory, _) :- declared(Theory, trusted).
has_effect(python, _, _).
has_effect(arithmetic, _, Goal) :- sub_term(Function, Goal), nonvar(Function), impure(Function).

%!  surely_ends(+Theory, +Goal) is semidet.
%
%   True when Goal has finitely many solutions, and the search for them ends.

surely_ends(Theory, Goal) :-
    \+ ( reached(Theory, Goal, Inner),
         goal_kind(Theory, Inner, Kind),
         may_not_end(Kind, Theory, Inner)
       ).

may_not_end(late, _, _).
may_not_end(foreign, _, _).
may_not_end(meta(_), _, Goal) :-
    \+ memberchk(Goal, [ignore(_), aggregate_all(_, _, _), bagof(_, _, _), setof(_, _, _)]).
may_not_end(pure, _, Goal) :-
    (   Goal = between(_, Last, _)
    ->  \+ integer(Last)
    ;   memberchk(Goal, [member(_, List), memberchk(_, List)])
    ->  \+ is_list(List)
    ;   memberchk(Goal, [repeat, length(_, _)])
    ->  true
    ;   predicate_property(builtins:Goal, imported_from(lists))
    ).
may_not_end(rules, Theory, Goal) :-
    functor(Goal, Name, Arity),
    (   group(Theory, Goal, _)
    ->  ( opaque(Theory, Goal) ; declared(Theory, tabled(Name/Arity, _)) )
    ;   calls(Theory, Name/Arity, Callee),
        reachable(Theory, Callee, Predicates),
        member(Name/Arity, Predicates)
    ).
