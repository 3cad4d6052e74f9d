:- module(check_calls,
          [ call_finding/3              % +Theory, +Entries, -Finding
          ]).
:- use_module(builtins, [builtin_name/1, in_swipl/1]).
:- use_module(check_clauses).
:- use_module(goals, [goal_kind/3, indicator/2, subgoal/3]).
:- use_module(store).
:- use_module(library(lists), [member/2]).
:- use_module(store, [case_fact/3]).

/** <module> Calls that nothing answers, and names with the wrong number of arguments
*/

%!  call_finding(+Theory, +Entries, -Finding) is nondet.

call_finding(Theory, Entries, finding(Place, Problem, [])) :-
    set_of(Indicator, ( defined(Theory, Head, _), indicator(Head, Indicator) ), Defined),
    (   ( takes_columns(Theory) -> Columns = open ; Columns = closed ),
        called(Theory, Entries, Place, Goal),
        goal_kind(Theory, Goal, foreign),
        unanswered(Theory, Defined, Columns, Goal, Problem)
    ;   member(entry(Kind, Place, Goal), Entries),
        memberchk(Kind, [target, first]),
        \+ stored_rule(Theory, rule(Goal, _, _, _)),
        other_arities(Defined, Goal, Problem)
    ;   stray_fact(Theory, Entries, Place, Problem)
    ).

called(Theory, Entries, Place, Goal) :-
    (   normal_rule(Theory, rule(_, Body, Place, _))
    ;   member(Entry, Entries),
        Entry = entry(Kind, Place, _),
        memberchk(Kind, [positive, negative, expect]),
        entry_goal(Theory, Entry, Body)
    ),
    subgoal(Theory, Body, Goal),
    nonvar(Goal).

%   Rules alone, with no fact and nothing declared, get their columns from whoever runs them.

takes_columns(Theory) :-
    \+ ( member(Declaration, [input(_), operational(_/_), in_case(_)]),
         declared(Theory, Declaration)
       ),
    \+ global_fact(Theory, _).

unanswered(Theory, Defined, Columns, Goal, Problem) :-
    (   \+ callable(Goal)
    ->  Problem = not_a_goal(Goal)
    ;   declared(Theory, trusted),
        ( Goal = _:_ ; predicate_property(Theory:Goal, visible) )
    ->  fail
    ;   other_arities(Defined, Goal, Problem)
    ->  true
    ;   indicator(Goal, Name/Arity),
        (   in_swipl(Name/Arity)
        ->  Problem = forbidden(Name, Arity)
        ;   Columns-Arity == open-2
        ->  Problem = column(Name)
        ;   setof(Other, builtin_name(Name/Other), Others)
        ->  Problem = wrong_arity(Name, Arity, Others)
        ;   Problem = undefined(Name, Arity)
        )
    ).

other_arities(Known, Goal, wrong_arity(Name, Arity, Others)) :-
    indicator(Goal, Name/Arity),
    setof(Other, ( trie_gen(Known, Name/Other), Other \== Arity ), Others).

%   A fact that nothing asks for, where its name is in use with another number of arguments.

stray_fact(Theory, Entries, Place, Problem) :-
    set_of(Indicator, in_use(Theory, Entries, Indicator), Used),
    defined(Theory, Fact, facts),
    indicator(Fact, Own),
    \+ in_set(Own, Used),
    other_arities(Used, Fact, Problem),
    (   global_fact(Theory, Fact),
        fact_place(Theory, Fact, Place)
    ;   case_fact(Theory, Case, Fact),
        fact_place(Theory, Case:Fact, Place)
    ).

in_use(Theory, Entries, Indicator) :-
    (   called(Theory, Entries, _, Goal)
    ;   member(entry(target, _, Goal), Entries)
    ),
    defined(Theory, Goal, _),
    indicator(Goal, Indicator).
in_use(Theory, _, Name/Arity) :-
    member(Kind, [input, operational, imported, dynamic]),
    Declaration =.. [Kind, Name/Arity],
    declared(Theory, Declaration).
