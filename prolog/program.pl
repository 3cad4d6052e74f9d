:- module(program,
          [ prepare/3,                  % +Theory, +Case, +Version
            ensure/2,                   % +Theory, +Version
            predicate_code/4,           % +Version, +Context, +Head, -Clause
            table_spec/4,               % +Theory, +Prefix, +Head, -Spec
            group/3,                    % +Theory, +Goal, -Group
            first_code/4,               % +Context, +Head, +Rules, -Code
            optimised/1,                % +Clause
            opaque/2,                   % +Theory, +Goal
            ordered/2,                  % :Tabled, ?Answer
            sorted_table/4              % :Tabled, +Answer, +Pair, -Groups
          ]).
:- use_module(cells, [cell_code/2]).
:- use_module(dependencies, [tabled_groups/2]).
:- use_module(goals, [definition/2, keys_value/3, with_value/3]).
:- use_module(store).
:- use_module(translate, [code/3, renamed/4, running/3, same_value_code/3]).
:- use_module(library(lists), [member/2]).
:- autoload(verdicts, [verdict_code/3]).

:- meta_predicate
    ordered(0, ?),
    sorted_table(0, +, +, -).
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
    ensure(Theory, Version).

%!  ensure(+Theory, +Version) is det.
%
%   As prepare/3, in the case that Theory is in.

ensure(Theory, Version) :-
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
    (   (   Theory:'$changed'(program)
        ;   Theory:'$changed'(predicate(Own)),      % which may break the seal of a verdict rule
            \+ \+ declared(Theory, learned(_ = _, _, _)),
            \+ varies(Theory, Own)
        )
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
    (   Version == plain
    ->  forall(cell_code(Theory, Item), install(Item, Theory, cells-cells))
    ;   true
    ),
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
    optimised(Theory:Clause).

%!  optimised(+Clause) is det.
%
%   Add the qualified Clause, with its arithmetic inline.

optimised(Clause) :-
    setup_call_cleanup(set_prolog_flag(optimise, true),
                       catch(assertz(Clause), error(_, _), fail),
                       set_prolog_flag(optimise, false)),
    !.
optimised(Clause) :-                        % the optimiser refuses a variable that cannot be bound
    assertz(Clause).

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
    ;   declared_for(Context.theory, first, Head)
    ->  renamed('$first', Head, [], Rules),
        (   Item = dynamic(Rules)
        ;   first_code(Context, Head, '$first'-[], Code),
            Item = (Head :- Code)
        ;   plain_clause(Context, Head, Rules, Item)
        )
    ;   \+ \+ declared(Context.theory, learned(Head = _, _, _))
    ->  renamed('$given', Head, [], Given),
        (   Item = dynamic(Given)
        ;   verdict_code(Context, Head, Item)
        ;   plain_clause(Context.put(given, Head), Head, Given, Item)
        )
    ;   plain_clause(Context, Head, Head, Item)
    ).

%!  first_code(+Context, +Head, +Rules, -Code) is det.
%
%   Code gives Head the value of the first of its rules that applies to its keys. The value is
%   compared last, so that asking for another cannot bypass that rule. Rules is Prefix-Extra, which
%   names their version as for renamed/4.

first_code(Context, Head, Prefix-Extra, (Bind, ( Rules -> Match ))) :-
    same_value_code(Asked, Value, Match),
    keys_value(Head, Keys, Asked),
    with_value(Head, Value, Open),
    renamed(Prefix, Open, Extra, Rules),
    with_value(Head, _, Any),
    renamed('$first', Any, [], Candidates),
    Theory = Context.theory,
    ( Keys = [Key] -> Given = Key ; Given = Keys ),
    Bind = ( ground(Given) -> true ; prelude:each_key(Theory:Candidates, Theory:'$any row', Keys) ).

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
    term_variables(Answer, Variables),
    as_pair(Variables, First-Rest),
    sorted_table(Tabled, Answer, First-Rest, Groups),
    member(First-Rests, Groups),
    member(Rest, Rests).

as_pair([], []-[]).
as_pair([First|Others], Pair) :-
    (   Others == []
    ->  Pair = []-First
    ;   Others = [Second]
    ->  Pair = First-Second
    ;   Pair = First-Others
    ).

%!  sorted_table(:Tabled, +Answer, +Pair, -Groups) is det.
%
%   Groups are the instances of Pair for which Tabled holds, as Key-Values, all in standard order.
%   A table gives equal keys together, so this is several times quicker than one sort of it all.

sorted_table(Tabled, Answer, Pair, Groups) :-
    findall(Pair, well_founded(Tabled, Answer), Pairs),
    keysort(Pairs, ByKey),
    sorted_groups(ByKey, Groups).

sorted_groups([], []).
sorted_groups([Key-Value|Pairs], [Key-Sorted|Groups]) :-
    same_key(Pairs, Key, Values, Later),
    sort([Value|Values], Sorted),
    sorted_groups(Later, Groups).

same_key(Pairs, Key, Values, Later) :-
    (   Pairs = [Next-Value|Rest],
        Next == Key
    ->  Values = [Value|More],
        same_key(Rest, Key, More, Later)
    ;   Values = [],
        Later = Pairs
    ).

well_founded(Tabled, Answer) :-
    call_delays(Tabled, Delays),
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
