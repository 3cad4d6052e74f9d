:- module(rote_notes,
          [ watch_calls/1,              % +Theory
            start_notes/1,              % +Notes
            note_effect/0,
            had_effect/0
          ]).
:- use_module(goals, [keys_value/3, with_value/3]).
:- use_module(program, [opaque/2]).
:- use_module(store, [changed/2, declared/2, declared_for/3, most_general/2]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(occurs), [sub_term/2]).

/** <module> What an answer rests on: the calls that were made to find it

The code of a watched theory notes the pattern of each call, be it answered or not. The pattern that
is a variable stands for an answer that rests on everything.
*/

:- public note/1, note_clock/1.
:- multifile translate:watch/4.

%!  watch_calls(+Theory) is det.
%
%   Give Theory code that notes its calls.

watch_calls(Theory) :-
    assertz(Theory:'$watched'),
    changed(Theory, program).

%!  start_notes(+Notes) is det.
%
%   From now on, patterns go to the trie Notes.

start_notes(Notes) :-
    nb_setval(rote_notes, Notes),
    nb_setval(rote_volatile, false).

translate:watch(Kind, Theory, Goal, Code) :-
    once(watch(Kind, Theory, Goal, Code)).

%   Only a trusted theory can read the clock, or have clauses that are not translated. The
%   three-valued interpreter notes nothing, and a row that is not given may be that of any fact.

watch(Kind, Theory, Goal, rote_notes:note_effect) :-
    declared(Theory, trusted),
    ( Kind == foreign ; memberchk(Kind, [facts, rules]), declared_for(Theory, dynamic, Goal) ).
watch(arithmetic, Theory, Goal, rote_notes:note_clock(Goal)) :-
    declared(Theory, trusted).
watch(three_valued, _, _, rote_notes:note(_)).
watch(missing, _, missing(Row, Column), rote_notes:note(Cell)) :-
    Cell =.. [Column, Row, _].
watch(Kind, Theory, Goal, ( ground(Keys) -> rote_notes:note(Open) ; rote_notes:note(_) )) :-
    ( Kind-Declared = facts-input ; Kind-Declared = rules-first ),
    declared_for(Theory, Declared, Goal),
    keys_value(Goal, Keys, _),
    with_value(Goal, _, Open).
watch(rules, Theory, Goal, rote_notes:note(Head)) :-
    opaque(Theory, Goal),
    most_general(Goal, Head).
watch(Kind, _, Goal, rote_notes:note(Goal)) :-
    memberchk(Kind, [facts, rules, foreign]).

%   note(@Goal): a pattern keeps only atomic arguments, and none once there are very many patterns.

note(Goal) :-
    (   nb_current(rote_notes, Notes),
        is_trie(Notes),
        pattern(Goal, Notes, Pattern),
        trie_insert(Notes, Pattern)
    ->  true
    ;   true
    ).

pattern(Goal, Notes, Pattern) :-
    (   \+ compound(Goal)
    ->  constant(Goal, Pattern)
    ;   trie_property(Notes, value_count(Count)),
        Count >= 1000
    ->  most_general(Goal, Pattern)
    ;   compound_name_arguments(Goal, Name, Arguments),
        maplist(constant, Arguments, Constants),
        compound_name_arguments(Pattern, Name, Constants)
    ).

constant(Term, Constant) :-
    ( atomic(Term) -> Constant = Term ; true ).

note_clock(Goal) :-
    (   acyclic_term(Goal),
        sub_term(Word, Goal),
        ( Word == cputime ; Word == realtime )
    ->  note_effect
    ;   true
    ).

%!  note_effect is det.
%!  had_effect is semidet.
%
%   Note, and ask, whether a call since start_notes/1 might turn out otherwise if it were repeated.

note_effect :-
    nb_setval(rote_volatile, true).

had_effect :-
    nb_getval(rote_volatile, true).
