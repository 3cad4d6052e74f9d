:- module(check_clauses,
          [ written_rule/2,             % +Theory, ?Rule
            normal_rule/2,              % +Theory, ?Rule
            global_fact/2,              % +Theory, ?Fact
            entry_goal/3,               % +Theory, +Entry, -Goal
            set_of/3,                   % ?Member, :Goal, -Set
            in_set/2                    % +Member, +Set
          ]).
:- use_module(goals, [extended/3, normal_form/3]).
:- use_module(store, [defined/3, stored_rule/2]).

:- meta_predicate set_of(?, 0, -).

/** <module> A theory's clauses, as the checks read them
*/

%!  written_rule(+Theory, ?Rule) is nondet.
%!  normal_rule(+Theory, ?Rule) is nondet.
%
%   True when Rule is a clause other than a ground fact, as it was written or in normal form.

written_rule(Theory, rule(Head, Body, Id, Names)) :-
    defined(Theory, Head, rules),
    stored_rule(Theory, rule(Head, Body, Id, Names)),
    Id \== fact.

normal_rule(Theory, rule(Head, Body, Id, Names)) :-
    written_rule(Theory, rule(Head, Written, Id, Names)),
    normal_form(Theory, Written, Body).

%!  global_fact(+Theory, ?Fact) is nondet.

global_fact(Theory, Fact) :-
    stored_rule(Theory, rule(Fact, true, fact, _)).

%!  entry_goal(+Theory, +Entry, -Goal) is det.
%
%   Goal is what Entry calls. The left side of an `@expect` may lack its value.

entry_goal(Theory, entry(Kind, _, Written), Goal) :-
    (   Kind == expect,
        extended(Written, [_], Goal),
        defined(Theory, Goal, _)
    ->  true
    ;   normal_form(Theory, Written, Goal)
    ).

%!  set_of(?Member, :Goal, -Set) is det.
%!  in_set(+Member, +Set) is semidet.
%
%   Set holds each Member for which Goal is true, for look-up in constant time.

set_of(Member, Goal, Set) :-
    trie_new(Set),
    forall(Goal, ignore(trie_insert(Set, Member))).

in_set(Member, Set) :-
    trie_lookup(Set, Member, _).
