:- module(store,
          [ with_theory/2,              % -Theory, :Goal
            declare/2,                  % +Theory, +Declaration
            withdraw/2,                 % +Theory, +Declaration
            declared/2,                 % +Theory, ?Declaration
            add_fact/2,                 % +Theory, +Fact
            add_partial_fact/3,         % +Theory, +Fact, +Gaps
            partial_fact/3,             % +Theory, ?Fact, -Gaps
            stored_fact/2,              % +Theory, ?Fact
            may_lack_cells/1,           % +Theory
            add_rule/2,                 % +Theory, +Rule
            add_case_fact/3,            % +Theory, +Case, +Fact
            case_fact/3,                % +Theory, ?Case, ?Fact
            check_head/1,               % +Head
            remove_clauses/4,           % +Theory, +Head, +Body, -Count
            with_facts/3,               % +Theory, +Facts, :Goal
            enter_case/2,               % +Theory, +Case
            defined/3,                  % +Theory, ?Head, ?Storage
            stored_rule/2,              % +Theory, ?Rule
            declared_for/3,             % +Theory, +Kind, +Goal
            varies/2,                   % +Theory, +Head
            fact_place/3,               % +Theory, +Fact, -Place
            place_fact/3,               % +Theory, +Fact, +Place
            most_general/2,             % +Goal, -Head
            tables_changed/1,           % +Theory
            changed/2                   % +Theory, +What
          ]).
:- use_module(builtins, [reserved/1]).
:- use_module(library(modules), [in_temporary_module/3]).

:- meta_predicate with_theory(-, 0), with_facts(+, +, 0).

/** <module> A theory's clauses, cases and declarations

A theory is a temporary module, and holds all of its own state. A predicate made of ground facts
alone is stored as itself, so that Prolog indexes it. Any other is stored as source, in records

    rule(Head, Body, Id, VariableNames)

from which program.pl generates the code. Id is the host's number for the clause, or `fact`.
Names that start with `$` are ours.

A row of an imported table that has empty cells stands in its place among the facts, with a variable
for each. Its body throws, so compiled code pays nothing until a call matches that very row.
*/

%!  with_theory(-Theory, :Goal) is semidet.
%
%   Run Goal with a new, empty Theory, and leave nothing of it behind.

with_theory(Theory, Goal) :-
    in_temporary_module(Theory, store:initialise(Theory), call_cleanup(Goal, store:free(Theory))).

:- public initialise/1, free/1, gaps/1.

free(Theory) :-
    abolish_all_tables,
    forall(Theory:'$places'(Places), trie_destroy(Places)).

initialise(Theory) :-
    set_module(Theory:base(system)),
    dynamic(Theory:[ '$defined'/2, '$rule'/4, '$declared'/1, '$case'/1, '$case_fact'/2,
                     '$entered'/2, '$places'/1, '$changed'/1, '$compiled'/1, '$generated'/2,
                     '$group'/2, '$shape'/4, '$shortcut'/1, '$hole'/1, '$watched'/0
                   ]),
    trie_new(Places),
    assertz(Theory:'$places'(Places)),
    assertz(Theory:'$case'([])),
    changed(Theory, program).

%!  changed(+Theory, +What) is det.
%
%   Note that the `program`, the `facts`, the `knowledge` outside cases or the facts among the
%   rules of predicate(Head) have changed since code was generated.

changed(Theory, What) :-
    (   Theory:'$changed'(What)
    ->  true
    ;   assertz(Theory:'$changed'(What))
    ).

%!  most_general(+Goal, -Head) is det.

most_general(Goal, Head) :-
    functor(Goal, Name, Arity, Type),
    functor(Head, Name, Arity, Type).

%!  defined(+Theory, ?Head, ?Storage) is nondet.
%
%   True when Theory defines or declares Head. Storage is `facts`, `rules` or `python`.

defined(Theory, Head, Storage) :-
    Theory:'$defined'(Head, Storage).

%!  check_head(+Head) is det.
%
%   Raise an error unless a theory can define Head.

check_head(Head) :-
    functor(Head, Name, Arity, Type),
    (   ( reserved(Head) ; Type-Arity == compound-0 )
    ->  throw(error(reserved(Name/Arity), _))
    ;   true
    ).

storage(Theory, Goal, Storage) :-
    (   Theory:'$defined'(Goal, Storage0)
    ->  Storage = Storage0
    ;   check_head(Goal),
        most_general(Goal, Head),
        functor(Head, Name, Arity),
        (   current_predicate(system:Name/Arity)
        ->  redefine_system_predicate(Theory:Head)
        ;   true
        ),
        dynamic(Theory:Name/Arity),
        Storage = facts,
        assertz(Theory:'$defined'(Head, Storage)),
        changed(Theory, program)
    ).

store_as(Theory, Goal, Storage) :-
    most_general(Goal, Head),
    storage(Theory, Head, Old),
    (   Old == Storage
    ->  true
    ;   declared_for(Theory, partial, Head)
    ->  partial_with_rules(Head)
    ;   Old == facts,
        \+ ( Storage == python, clause(Theory:Head, _) )
    ->  forall(retract(Theory:Head), assertz(Theory:'$rule'(Head, true, fact, []))),
        retractall(Theory:'$defined'(Head, _)),
        assertz(Theory:'$defined'(Head, Storage))
    ;   defined_twice(Head)
    ),
    changed(Theory, program).

defined_twice(Head) :-
    functor(Head, Name, Arity),
    throw(error(defined_twice(Name/Arity), _)).

%!  declare(+Theory, +Declaration) is det.

declare(Theory, Declaration) :-
    (   declares(Declaration, Name/Arity, Storage)
    ->  functor(Head, Name, Arity),
        (   Storage == facts
        ->  storage(Theory, Head, _)
        ;   store_as(Theory, Head, Storage)
        )
    ;   true
    ),
    assertz(Theory:'$declared'(Declaration)),
    changed(Theory, program).

declares(operational(Name/Arity), Name/Arity, facts).
declares(imported(Indicator), Indicator, facts).
declares(input(Indicator), Indicator, facts).
declares(first(Indicator), Indicator, rules).
declares(in_case(Indicator), Indicator, facts).
declares(dynamic(Indicator), Indicator, facts).
declares(tabled(Indicator, _), Indicator, rules).
declares(python(Indicator, _), Indicator, python).

%!  withdraw(+Theory, +Declaration) is det.

withdraw(Theory, Declaration) :-
    retractall(Theory:'$declared'(Declaration)),
    changed(Theory, program).

%!  declared(+Theory, ?Declaration) is nondet.

declared(Theory, Declaration) :-
    Theory:'$declared'(Declaration).

%!  declared_for(+Theory, +Kind, +Goal) is semidet.
%
%   True when Goal's predicate is declared to be of Kind, such as `first` or `input`.

declared_for(Theory, Kind, Goal) :-
    functor(Goal, Name, Arity),
    Declaration =.. [Kind, Name/Arity],
    Theory:'$declared'(Declaration),
    !.

%!  add_fact(+Theory, +Fact) is det.
%
%   Add a ground Fact. The caller notes that the facts have changed, once for many.

add_fact(Theory, Fact) :-
    (   Theory:'$defined'(Fact, facts)
    ->  assertz(Theory:Fact)
    ;   add_clause(Theory, Fact, _)
    ).

add_clause(Theory, Fact, Reference) :-
    storage(Theory, Fact, Storage),
    (   Storage == facts
    ->  assertz(Theory:Fact, Reference)
    ;   Storage == rules
    ->  assertz(Theory:'$rule'(Fact, true, fact, []), Reference),
        rules_changed(Theory, Fact)
    ;   defined_twice(Fact)
    ).

rules_changed(Theory, Goal) :-
    most_general(Goal, Head),
    changed(Theory, predicate(Head)).

%!  add_partial_fact(+Theory, +Fact, +Gaps) is det.
%!  partial_fact(+Theory, ?Fact, -Gaps) is nondet.
%
%   Gaps has a pair Variable-cell(Column, Row) for each empty cell of Fact. partial_fact/3 also
%   gives the facts that have none, all in their order.

add_partial_fact(Theory, Fact, Gaps) :-
    (   declared_for(Theory, partial, Fact)
    ->  true
    ;   storage(Theory, Fact, Storage),
        Storage == facts
    ->  functor(Fact, Name, Arity),
        declare(Theory, partial(Name/Arity))
    ;   partial_with_rules(Fact)
    ),
    assertz(Theory:(Fact :- store:gaps(Gaps))).

partial_fact(Theory, Fact, Gaps) :-
    (   declared_for(Theory, partial, Fact)
    ->  clause(Theory:Fact, Body),
        ( Body = store:gaps(Empty) -> Gaps = Empty ; Gaps = [] )
    ;   Gaps = [],
        call(Theory:Fact)
    ).

gaps([_-cell(Column, _)|_]) :-
    throw(error(empty_cell(Column), _)).

partial_with_rules(Head) :-
    functor(Head, Name, Arity),
    throw(error(partial_with_rules(Name/Arity), _)).

%!  stored_fact(+Theory, ?Fact) is nondet.
%
%   True when Fact, whose predicate is stored as facts, holds and has no empty cell.

stored_fact(Theory, Fact) :-
    partial_fact(Theory, Fact, []).

%!  may_lack_cells(+Theory) is semidet.
%
%   True when the code of Theory may meet an empty cell.

may_lack_cells(Theory) :-
    once(( declared(Theory, input(_)) ; declared(Theory, partial(_)) )).

%!  add_rule(+Theory, +Rule) is det.

add_rule(Theory, rule(Head, Body, Id, Names)) :-
    store_as(Theory, Head, rules),
    assertz(Theory:'$rule'(Head, Body, Id, Names)).

%!  stored_rule(+Theory, ?Rule) is nondet.
%
%   True when Rule is a clause of Theory, be it a rule or a fact. Clauses come in their order.

stored_rule(Theory, rule(Head, Body, Id, Names)) :-
    defined(Theory, Head, Storage),
    (   Storage == facts
    ->  rule(Body, Id, Names) = rule(true, fact, []),
        stored_fact(Theory, Head)
    ;   Theory:'$rule'(Head, Body, Id, Names)
    ).

%!  remove_clauses(+Theory, +Head, +Body, -Count) is det.
%
%   Remove the rules that are variants of Head :- Body or, if Body is `true`, the facts that are
%   instances of Head.

remove_clauses(Theory, Head, Body, Count) :-
    findall(Reference, matching_clause(Theory, Head, Body, Reference), References),
    length(References, Count),
    maplist(erase, References),
    changed(Theory, facts),
    (   defined(Theory, Head, rules)
    ->  changed(Theory, program)
    ;   true
    ).

matching_clause(Theory, Head, true, Reference) :-
    defined(Theory, Head, facts),
    !,
    clause(Theory:Head, true, Reference).
matching_clause(Theory, Head, Body, Reference) :-
    most_general(Head, Stored),
    clause(Theory:'$rule'(Stored, StoredBody, _, _), true, Reference),
    (   Body == true
    ->  StoredBody == true,
        subsumes_term(Head, Stored)
    ;   Stored-StoredBody =@= Head-Body
    ).

%!  add_case_fact(+Theory, +Case, +Fact) is det.

add_case_fact(Theory, Case, Fact) :-
    functor(Fact, Name, Arity),
    (   declared(Theory, in_case(Name/Arity))
    ->  true
    ;   declare(Theory, in_case(Name/Arity))
    ),
    assertz(Theory:'$case_fact'(Case, Fact)).

%!  case_fact(+Theory, ?Case, ?Fact) is nondet.

case_fact(Theory, Case, Fact) :-
    Theory:'$case_fact'(Case, Fact).

%!  enter_case(+Theory, +Case) is det.
%
%   Make the facts of Case hold, after the global clauses, and those of no other. `[]` is no case.

enter_case(Theory, Case) :-
    Theory:'$case'(Case),
    !.
enter_case(Theory, Case) :-
    sig_atomic(switch_case(Theory, Case)).

switch_case(Theory, Case) :-
    forall(retract(Theory:'$entered'(Fact, Reference)), withdraw(Theory, Fact, Reference)),
    forall(Theory:'$case_fact'(Case, Fact),
           ( add_clause(Theory, Fact, Reference),
             assertz(Theory:'$entered'(Fact, Reference))
           )),
    retractall(Theory:'$case'(_)),
    assertz(Theory:'$case'(Case)),
    changed(Theory, facts).

withdraw(Theory, Fact, Reference) :-
    ( erase(Reference) -> true ; true ),
    (   defined(Theory, Fact, rules)
    ->  rules_changed(Theory, Fact)
    ;   true
    ).

%!  with_facts(+Theory, +Facts, :Goal) is semidet.
%
%   Run Goal once while Facts hold. They are gone afterwards, however Goal ends.

with_facts(Theory, Facts, Goal) :-
    setup_call_cleanup(add_clauses(Facts, Theory, Added), once(Goal), withdraw_all(Added, Theory)).

add_clauses([], Theory, []) :-
    tables_changed(Theory).
add_clauses([Fact|Facts], Theory, [Entry|Added]) :-
    (   Theory:'$defined'(Fact, facts)
    ->  assertz(Theory:Fact, Entry)
    ;   add_clause(Theory, Fact, Reference),
        Entry = Fact-Reference
    ),
    add_clauses(Facts, Theory, Added).

withdraw_all([], Theory) :-
    tables_changed(Theory).
withdraw_all([Entry|Added], Theory) :-
    (   Entry = Fact-Reference
    ->  withdraw(Theory, Fact, Reference)
    ;   erase(Entry)
    ),
    withdraw_all(Added, Theory).

%!  tables_changed(+Theory) is det.
%
%   Note that the facts have changed, if any table could rest on them.

tables_changed(Theory) :-
    (   Theory:'$group'(_, _)
    ->  changed(Theory, facts)
    ;   true
    ).

%!  varies(+Theory, +Goal) is semidet.
%
%   True when the facts of Goal's predicate vary from problem to problem: it is operational.

varies(Theory, Goal) :-
    functor(Goal, Name, Arity),
    (   declared(Theory, operational(Name/Arity))
    ;   declared(Theory, in_case(Name/Arity))
    ;   declared(Theory, input(Name/Arity))
    ;   declared(Theory, imported(Name/Arity))
    ;   \+ declared(Theory, operational(_/_)),
        most_general(Goal, Head),
        defined(Theory, Head, Storage),
        Storage \== python,
        \+ ( Theory:'$rule'(Head, _, Id, _), Id \== fact )
    ),
    !.

%!  place_fact(+Theory, +Fact, +Place) is det.
%!  fact_place(+Theory, +Fact, -Place) is semidet.
%
%   Place is the integer from which the host finds where Fact was written. A case's fact is
%   entered as Case:Fact.

place_fact(Theory, Fact, Place) :-
    Theory:'$places'(Places),
    trie_update(Places, Fact, Place).

fact_place(Theory, Fact, Place) :-
    Theory:'$places'(Places),
    Theory:'$case'(Case),
    (   trie_lookup(Places, Case:Fact, Place)
    ->  true
    ;   trie_lookup(Places, Fact, Place)
    ).
