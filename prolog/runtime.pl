:- module(runtime,
          [ at/3,                       % +Where, +Goal, :Code
            late_goal/3                 % +Theory, +Goal0, -Goal
          ]).
:- use_module(builtins, [in_swipl/1]).
:- use_module(goals, [goal_kind/3, normal_form/3]).
:- use_module(translate, [code/3, running/3]).
:- use_module(library(lists), [append/3]).

:- meta_predicate at(+, +, 0).

/** <module> What generated code calls

It places errors, refuses what is not allowed, and translates the goals that are built as it runs.
*/

:- public foreign/3, run/3, run/4, run/5, run/6, run/7.

%!  at(+Where, +Goal, :Code) is nondet.
%
%   Run Code. An error that has no place yet is placed at Goal in the clause Where.

at(Where, Goal, Code) :-
    catch(Code, error(Formal, Place), relocate(Formal, Place, at(Where, Goal))).

relocate(Formal, Place, Here) :-
    (   subsumes_term(at(_, _), Place)
    ->  throw(error(Formal, Place))
    ;   throw(error(Formal, Here))
    ).

foreign(Theory, Where, Goal) :-
    Here = at(Where, Goal),
    (   \+ callable(Goal)
    ->  throw(error(type_error(callable, Goal), Here))
    ;   current_prolog_flag(mlrules_pure, false)
    ->  at(Where, Goal, Theory:Goal),
        side_effect(Theory, Goal)
    ;   functor(Goal, Name, Arity, _),
        (   in_swipl(Name/Arity)
        ->  throw(error(forbidden(Name/Arity), Here))
        ;   throw(error(undefined(Name/Arity), Here))
        )
    ).

side_effect(Theory, Goal) :-
    (   functor(Goal, Name, _),
        memberchk(Name, [assert, asserta, assertz, retract, retractall])
    ->  abolish_module_tables(Theory)
    ;   true
    ).

run(Theory, Where, Goal0) :-
    at(Where, Goal0, late_goal(Theory, Goal0, Goal)),
    running(Theory, Where, Context),
    code(Context, Goal, Code),
    call(Theory:Code).

run(Theory, Where, Closure, A) :- run(Theory, Where, call(Closure, A)).
run(Theory, Where, Closure, A, B) :- run(Theory, Where, call(Closure, A, B)).
run(Theory, Where, Closure, A, B, C) :- run(Theory, Where, call(Closure, A, B, C)).
run(Theory, Where, Closure, A, B, C, D) :- run(Theory, Where, call(Closure, A, B, C, D)).

%!  late_goal(+Theory, +Goal0, -Goal) is semidet.
%
%   Goal is the normal form of Goal0 now that it is about to run, with lambda expressions applied.

late_goal(Theory, Goal0, Goal) :-
    normal_form(Theory, Goal0, Normal),
    (   \+ goal_kind(Theory, Normal, late)
    ->  Goal = Normal
    ;   nonvar(Normal),
        Normal =.. [>>, Parameters, Body|Arguments]
    ->  applied(Parameters, Body, Arguments, Applied),
        late_goal(Theory, Applied, Goal)
    ;   compound(Normal), arg(1, Normal, Closure), number(Closure)
    ->  throw(error(type_error(callable, Closure), _))
    ;   throw(error(instantiation_error, _))
    ).

applied(Parameters0, Body0, Arguments, Goal) :-
    (   nonvar(Parameters0),
        Parameters0 = Free/List0
    ->  copy_term(Free/List0-Body0, Free/List-Body)
    ;   copy_term(Parameters0-Body0, List-Body)
    ),
    must_be(list, List),
    append(List, Extra, Arguments),
    Goal =.. [call, Body|Extra].
