:- module(revision_fixed,
          [ guarded/3,                  % +World, -Fixed, -Predicate
            bypassed/3,                 % +World, +Changes, -Fixed
            infringed/3                 % +World, +Changes, -Fixed
          ]).
:- use_module(goals, [indicator/2]).
:- use_module(revision_programs, [program_after/3, reached/3]).
:- use_module(library(lists), [append/3, member/2]).

/** <module> What `@fixed` protects: a rule keeps its text, and the target goes on calling it
*/

%!  guarded(+World, -Fixed, -Predicate) is nondet.
%
%   True when Fixed is Predicate or the id of one of its rules, and the target reaches that.

guarded(World, Fixed, Predicate) :-
    member(Fixed, World.fixed),
    member(def(Predicate, Rules, _, _), World.written),
    ( Fixed == Predicate -> true ; memberchk(rule(_, _, Fixed, _), Rules) ),
    in_force(World, World.written, Predicate).

in_force(World, Program, Predicate) :-
    indicator(World.goal, Target),
    reached(Program, [Target], Reached),
    memberchk(Predicate-_, Reached).

%!  bypassed(+World, +Changes, -Fixed) is nondet.
%
%   True when Changes leave Fixed without any effect, since nothing calls it any more.

bypassed(World, Changes, Fixed) :-
    guarded(World, Fixed, Predicate),
    program_after(World, Changes, Program),
    \+ in_force(World, Program, Predicate).

%!  infringed(+World, +Changes, -Fixed) is nondet.
%
%   True when Changes bypass Fixed, edit it, or put a rule ahead of it.

infringed(World, Changes, Fixed) :-
    bypassed(World, Changes, Fixed).
infringed(World, Changes, Fixed) :-
    guarded(World, Fixed, Predicate),
    member(change(Predicate, Action, _, _), Changes),
    (   Fixed == Predicate
    ;   Action = put(Fixed, _, _, _, _)
    ;   Action = rule(Next, _, _, _),
        memberchk(def(Predicate, Rules, _, _), World.written),
        append(_, Later, Rules),
        Later = [rule(_, _, Next, _)|_],
        memberchk(rule(_, _, Fixed, _), Later)
    ).
