:- module(rote,
          [ start/2,                    % +Theory, -Done
            solve/6,                    % +Case, +Goal, +Row, +Capacity, +Theory, -Result
            invalidate/3,               % +Changes, +Theory, -Count
            matching/4,                 % +Patterns, +Clauses, +Theory, -Places
            trim/3,                     % +Capacity, +Theory, -Evicted
            size/2,                     % +Theory, -Size
            snapshot/2,                 % +Theory, -Snapshot
            restore/3                   % +Snapshot, +Theory, -Dropped
          ]).
:- use_module(answers, [answers/5]).
:- use_module(builtins, [builtin/2]).
:- use_module(dependencies, [calls/3]).
:- use_module(prelude, [with_trie/2]).
:- use_module(program, [group/3, prepare/3]).
:- use_module(rote_notes, [had_effect/0, note_effect/0, start_notes/1, watch_calls/1]).
:- use_module(store).
:- use_module(library(apply), [maplist/2]).
:- use_module(library(lists), [member/2, nth0/3]).

/** <module> Rote learning: solved problems, and what their answers rest on

While a problem is solved, rote_notes.pl notes the pattern of each call. A clause whose head matches
none of those patterns cannot have had a part in the answers, so it can come or go.

The theory's module holds '$solved'(Key, Values), least recently used first, '$rests'(Pattern, Key)
and '$size'(Count). It holds '$tampered' once a trusted goal has updated the theory's clauses.
*/

%!  start(+Theory, -Done) is det.
%
%   Give Theory an empty store, and code that notes its calls.

start(Theory, true) :-
    dynamic(Theory:['$solved'/2, '$rests'/2, '$size'/1, '$tampered'/0]),
    assertz(Theory:'$size'(0)),
    watch_calls(Theory).

%!  solve(+Case, +Goal, +Row, +Capacity, +Theory, -Result) is det.
%
%   Result is [How, Evicted, Invalidated|Values], with How `hit` or `miss` and Values as answers/5
%   gives them.

solve(Case, Goal, Row, Capacity, Theory, [How, Evicted, Invalidated|Values]) :-
    variant_sha1(Case-Goal-Row, Key),
    (   sig_atomic(recall(Theory, Key, Values))
    ->  How-Evicted-Invalidated = hit-0-0
    ;   How = miss,
        size(Theory, Before),
        prepare(Theory, Case, plain),
        with_trie(Notes, learn(Theory, Key, Goal, Row, Notes, Values)),
        ( Theory:'$tampered' -> Invalidated = Before ; Invalidated = 0 ),
        trim(Capacity, Theory, Evicted)
    ).

recall(Theory, Key, Values) :-
    retract(Theory:'$solved'(Key, Values)),
    !,
    assertz(Theory:'$solved'(Key, Values)).

%   A table that is already full would hide calls, as would the fast paths for a lone goal.

learn(Theory, Key, Goal, Row, Notes, Values) :-
    ( group(Theory, _, _) -> abolish_all_tables ; true ),
    start_notes(Notes),
    setup_call_cleanup(world(Theory, World),
                       once(answers(Theory, (true, Goal), Row, all, Values)),
                       check_world(Theory, World)),
    (   ( had_effect ; Theory:'$tampered' )
    ->  true
    ;   findall(Pattern, trie_gen(Notes, Pattern), Patterns),
        sig_atomic(remember(Theory, solved(Key, Values, Patterns)))
    ).

remember(Theory, solved(Key, Values, Patterns)) :-
    assertz(Theory:'$solved'(Key, Values)),
    forall(member(Pattern, Patterns), assertz(Theory:'$rests'(Pattern, Key))),
    resize(Theory, 1).

forget(Theory, Key) :-
    retractall(Theory:'$solved'(Key, _)),
    retractall(Theory:'$rests'(_, Key)),
    resize(Theory, -1).

resize(Theory, Step) :-
    once(retract(Theory:'$size'(Old))),
    New is Old+Step,
    assertz(Theory:'$size'(New)).

%!  size(+Theory, -Size) is det.

size(Theory, Size) :-
    once(Theory:'$size'(Size)).

%!  trim(+Capacity, +Theory, -Evicted) is det.
%
%   Evict the problems that were used least recently, until at most Capacity are left.

trim(Capacity, Theory, Evicted) :-
    size(Theory, Size),
    Evicted is max(0, Size-Capacity),
    forall(between(1, Evicted, _),
           ( once(Theory:'$solved'(Key, _)), sig_atomic(forget(Theory, Key)) )).

                 /*******************************
                 *         SIDE EFFECTS         *
                 *******************************/

%   world(+Theory, -World): the state that a trusted goal may change.

world(Theory, World) :-
    (   declared(Theory, trusted)
    ->  random_property(state(Random)),
        findall(Generation,
                ( defined(Theory, Head, _),
                  \+ declared_for(Theory, dynamic, Head),
                  predicate_property(Theory:Head, last_modified_generation(Generation))
                ),
                Generations),
        World = Random-Generations
    ;   World = []-[]
    ).

check_world(Theory, Random0-Generations0) :-
    world(Theory, Random-Generations),
    ( Random == Random0 -> true ; note_effect ),
    (   ( Generations == Generations0 ; Theory:'$tampered' )
    ->  true
    ;   assertz(Theory:'$tampered'),
        invalidate([declaration], Theory, _)
    ).

                 /*******************************
                 *            CHANGES           *
                 *******************************/

%!  invalidate(+Changes, +Theory, -Count) is det.
%
%   Forget the Count problems that the coming Changes may affect. A change is add(Head, Body),
%   remove(Head, Body) or `declaration`.

invalidate(Changes, Theory, Count) :-
    findall(Key,
            (   member(Change, Changes),
                affected(Change, Theory, Pattern),
                ( var(Pattern) -> Theory:'$solved'(Key, _) ; Theory:'$rests'(Pattern, Key) )
            ),
            Found),
    sort(Found, Keys),
    length(Keys, Count),
    sig_atomic(maplist(forget(Theory), Keys)).

%   A rule decides whether its callers are tabled, and so the order of their answers, even if
%   they never come to call it.

affected(declaration, _, _).
affected(Change, Theory, Pattern) :-
    Change =.. [Verb, Head, Body],
    (   Body == true,
        only_fact(Verb, Theory, Head)
    ->  Pattern = Head
    ;   \+ defined(Theory, Head, _),
        builtin(Head, _)
    ->  true
    ;   functor(Head, Name0, Arity0),
        with_trie(Seen, findall(Each, dependent(Theory, Seen, Name0/Arity0, Each), Dependents)),
        member(Name/Arity, Dependents),
        functor(Pattern, Name, Arity)
    ).

only_fact(Verb, Theory, Head) :-
    (   defined(Theory, Head, facts)
    ->  ( Verb == remove -> true ; ground(Head) )
    ;   defined(Theory, Head, rules),
        ground(Head),
        \+ declared(Theory, learned(_, _, _))
    ).

dependent(Theory, Seen, Name/Arity, Dependent) :-
    trie_insert(Seen, Name/Arity),
    (   Dependent = Name/Arity
    ;   defined(Theory, Head, rules),
        functor(Head, Caller, Count),
        once(( calls(Theory, Caller/Count, Goal), nonvar(Goal), functor(Goal, Name, Arity, _) )),
        dependent(Theory, Seen, Caller/Count, Dependent)
    ).

%!  matching(+Patterns, +Clauses, +Theory, -Places) is det.
%
%   Places are those of the Clauses that removing Patterns takes away. Both are pairs Head-Body.

matching(Patterns, Clauses, _, Places) :-
    findall(Place,
            ( nth0(Place, Clauses, Clause), member(Pattern, Patterns), removes(Pattern, Clause) ),
            Places).

removes(Pattern, Clause) :-
    copy_term(Pattern, Head-Body),
    ( Body == true -> subsumes_term(Head-Body, Clause) ; Head-Body =@= Clause ).

                 /*******************************
                 *            SAVING            *
                 *******************************/

%!  snapshot(+Theory, -Snapshot) is det.
%!  restore(+Snapshot, +Theory, -Dropped) is det.
%
%   Snapshot is the store and a hash of the theory. A theory with another hash, as when a table
%   that it imports was edited, drops all of the problems.

snapshot(Theory, [Hash|Problems]) :-
    fingerprint(Theory, Hash),
    findall(solved(Key, Values, Patterns),
            (   Theory:'$solved'(Key, Values),
                findall(Pattern, Theory:'$rests'(Pattern, Key), Patterns)
            ),
            Problems).

restore([Hash|Problems], Theory, Dropped) :-
    (   fingerprint(Theory, Hash)
    ->  sig_atomic(maplist(remember(Theory), Problems)),
        Dropped = 0
    ;   length(Problems, Dropped)
    ).

fingerprint(Theory, Hash) :-
    enter_case(Theory, []),
    findall(Digest, ( part(Theory, Part), variant_sha1(Part, Digest) ), Digests),
    sort(Digests, Sorted),
    variant_sha1(Sorted, Hash).

part(Theory, Declaration) :-
    declared(Theory, Declaration),
    \+ memberchk(Declaration, [trusted, dynamic(_)]).
part(Theory, Facts) :-
    findall(Case-Fact, case_fact(Theory, Case, Fact), Facts).
part(Theory, Head-Clauses) :-
    defined(Theory, Head, Storage),
    findall(Head-Body, stored_clause(Storage, Theory, Head, Body), Clauses).
part(Theory, facts(Head)) :-                % these list the keys of a `@first` predicate
    once(declared(Theory, first(_))),
    defined(Theory, Head, facts).

stored_clause(facts, Theory, Head, Body) :-
    clause(Theory:Head, Body).
stored_clause(rules, Theory, Head, Body) :-
    stored_rule(Theory, rule(Head, Body, _, _)).
