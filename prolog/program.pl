:- module(program,
          [ prepare/3,                  % +Theory, +Case, +Version
            predicate_code/4,           % +Version, +Context, +Head, -Clause
            table_spec/4,               % +Theory, +Prefix, +Head, -Spec
            group/3,                    % +Theory, +Goal, -Group
            opaque/2,                   % +Theory, +Goal
            ordered/2                   % :Tabled, ?Answer
          ]).
:- use_module(dependencies, [tabled_groups/2]).
:- use_module(goals, [definition/2]).
:- use_module(store).
:- use_module(translate, [code/3, renamed/4, running/3]).
:- use_module(library(lists), [member/2]).

:- meta_predicate ordered(0, ?).
:- multifile
    predicate_code/4,
    forget/2.

/** <module> The code of a theory, kept up to date

Code is generated on demand, in versions: `plain` answers queries, and other modules add their own
through predicate_code/4, as proof.pl adds `proof`. A theory pays only for the versions it uses.
*/

%!  prepare(+Theory, +Case, +Version) is det.
%
%   Make Theory ready to run Version of its code, in Case.

prepare(Theory, Case, Version) :-
    enter_case(Theory, Case),
    (   Theory:'$changed'(_)
    ->  sig_atomic(refresh(Theory))
    ;   true
    ),
    (   Theory:'$compiled'(Version)
    ->  true
    ;   sig_atomic(compile(Theory, Version))
    ).

%!  forget(+Theory, +What) is nondet.
%
%   Hook: drop whatever was derived from What, which is as in changed/2.

refresh(Theory) :-
    (   Theory:'$changed'(program)
    ->  forall(retract(Theory:'$generated'(Head, _)), retractall(Theory:Head)),
        retractall(Theory:'$compiled'(_)),
        regroup(Theory),
        compile(Theory, plain)
    ;   forall(( Theory:'$changed'(predicate(Head)), Theory:'$compiled'(Version) ),
               generate(Theory, Version, Head))
    ),
    forall(( retract(Theory:'$changed'(What)), forget(Theory, What) ), true),
    (   Theory:'$group'(_, _)
    ->  abolish_all_tables
    ;   true
    ).

regroup(Theory) :-
    retractall(Theory:'$group'(_, _)),
    tabled_groups(Theory, Groups),
    forall(( member(Group, Groups), member(Name/Arity, Group), functor(Head, Name, Arity) ),
           assertz(Theory:'$group'(Head, Group))).

%!  group(+Theory, +Goal, -Group) is semidet.
%
%   True when Goal is tabled, together with the predicates in Group.

group(Theory, Goal, Group) :-
    Theory:'$group'(Goal, Group).

compile(Theory, Version) :-
    forall(defined(Theory, Head, rules), generate(Theory, Version, Head)),
    assertz(Theory:'$compiled'(Version)).

generate(Theory, Version, Head) :-
    forall(Theory:'$generated'(Old, Version-Head), retractall(Theory:Old)),
    running(Theory, query, Context),
    forall(predicate_code(Version, Context, Head, Item), install(Item, Theory, Version-Head)).

install(dynamic(Head), Theory, Version-Goal) :-
    !,
    most_general(Head, General),
    most_general(Goal, Owner),
    retractall(Theory:General),
    (   Theory:'$generated'(General, _)
    ->  true
    ;   assertz(Theory:'$generated'(General, Version-Owner))
    ).
install(table(Spec), Theory, _) :-
    !,
    most_general(Spec, Head),
    (   predicate_property(Theory:Head, tabled)
    ->  true
    ;   table(Theory:Spec)
    ).
install(Clause, Theory, _) :-
    setup_call_cleanup(set_prolog_flag(optimise, true),
                       catch(assertz(Theory:Clause), error(_, _), fail),
                       set_prolog_flag(optimise, false)),
    !.
install(Clause, Theory, _) :-               % the optimiser refuses a variable that cannot be bound
    assertz(Theory:Clause).

%!  predicate_code(+Version, +Context, +Head, -Item) is nondet.
%
%   The Items of a Version of the predicate Head, in order: dynamic(Head) for each predicate that
%   is generated, table(Spec), and clauses.

predicate_code(plain, _, Head, dynamic(Head)).
predicate_code(plain, Context, Head, Item) :-
    (   group(Context.theory, Head, Group)
    ->  renamed('$tabled', Head, [], Tabled),
        (   Item = dynamic(Tabled)
        ;   table_spec(Context.theory, '$tabled', Head, Spec),
            Item = table(Spec)
        ;   Item = (Head :- program:ordered(Context.theory:Tabled, Head))
        ;   plain_clause(Context.put(group, Group), Head, Tabled, Item)
        )
    ;   plain_clause(Context, Head, Head, Item)
    ).

plain_clause(Context, Head, Generated, (Generated :- Code)) :-
    definition(Context.theory, rule(Head, Body, Id, Names)),
    ignore(get_dict(names, Context, Names)),
    code(Context.put(where, Id), Body, Code).

%!  table_spec(+Theory, +Prefix, +Head, -Spec) is det.
%
%   Spec is the argument of table/1 for the version Prefix of Head, with its answer modes.

table_spec(Theory, Prefix, Head, Spec) :-
    functor(Head, Name, Arity),
    (   declared(Theory, tabled(Name/Arity, Modes))
    ->  true
    ;   most_general(Head, Modes)
    ),
    renamed(Prefix, Modes, [], Spec).

%!  ordered(:Tabled, ?Answer) is nondet.
%
%   The answers of a tabled goal, in standard order.

ordered(Tabled, Answer) :-
    findall(Answer, (call_delays(Tabled, Delays), well_founded(Delays, Answer)), Answers),
    sort(Answers, Sorted),
    member(Answer, Sorted).

well_founded(Delays, Answer) :-
    (   Delays == true
    ->  true
    ;   throw(error(paradox(Answer), _))
    ).

%!  opaque(+Theory, +Goal) is semidet.
%
%   True when no single clause accounts for an answer of Goal, as in a table that aggregates.

opaque(Theory, Goal) :-
    functor(Goal, Name, Arity),
    declared(Theory, tabled(Name/Arity, Modes)),
    \+ most_general_term(Modes),
    !.

most_general_term(Term) :-
    most_general(Term, General),
    Term =@= General.
