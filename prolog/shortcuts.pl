:- module(shortcuts,
          [ seal/4,                     % +Theory, +Head, +Body, -Seal
            shortcut/2                  % +Theory, +Goal
          ]).
:- use_module(dependencies, [reachable/3]).
:- use_module(prelude, [guarded_catch/3]).
:- use_module(store).
:- use_module(translate, [query_code/4]).
:- use_module(library(lists), [member/2]).

/** <module> Learned rules as shortcuts

A learned rule is never one more clause of its predicate: that would double answers and change their
order. It is tried only where a single proof settles the matter, which is a ground query. Its seal
is a hash of the rule and of all that its predicate rests on, so an edit retires it.
*/

%!  seal(+Theory, +Head, +Body, -Seal) is det.

seal(Theory, Head, Body, Seal) :-
    reachable(Theory, Head, Predicates0),
    sort(Predicates0, Predicates),
    findall(Basis, (member(Predicate, Predicates), basis(Theory, Predicate, Basis)), Bases),
    variant_sha1([Head, Body|Bases], Hash),
    sub_atom(Hash, 0, 12, _, Seal).

basis(Theory, Name/Arity, Basis) :-
    functor(Head, Name, Arity),
    (   varies(Theory, Head)
    ->  (   Basis = varies(Head)
        ;   defined(Theory, Head, rules),
            stored_rule(Theory, rule(Head, Body, Id, _)),
            Id \== fact,
            Basis = (Head :- Body)
        )
    ;   stored_rule(Theory, rule(Head, Body, _, _)),
        Basis = (Head :- Body)
    ).
basis(Theory, Predicate, Declaration) :-
    member(Declaration, [tabled(Predicate, _), first(Predicate)]),
    once(declared(Theory, Declaration)).

%!  shortcut(+Theory, +Goal) is semidet.
%
%   True when a learned rule whose seal is intact proves the ground Goal.

shortcut(Theory, Goal) :-
    \+ \+ declared(Theory, learned(Goal, _, _)),
    (   Theory:'$shortcut'(verified)
    ->  true
    ;   sig_atomic(verify(Theory))
    ),
    guarded_catch(Theory:'$shortcut'(rule(Goal)), error(_, _), fail),
    !.

verify(Theory) :-
    forall(( declared(Theory, learned(Head, Body, Seal)), seal(Theory, Head, Body, Seal) ),
           ( query_code(Theory, query, Body, Theory:Code),
             assertz(Theory:('$shortcut'(rule(Head)) :- Code))
           )),
    asserta(Theory:'$shortcut'(verified)).

:- multifile program:forget/2.

program:forget(Theory, What) :-
    memberchk(What, [program, knowledge]),
    retractall(Theory:'$shortcut'(_)).
