:- module(probing,
          [ enumerated/3,               % +Theory, +Goal, -Rows
            probed_modes/5              % +Theory, +Predicate, -Modes, +Types0, -Types
          ]).
:- use_module(background, [bounded_call/3, ready_for_unknowns/1]).
:- use_module(column_types, [table_columns/3, values_type/3]).
:- use_module(picks, [drawn/2]).
:- use_module(store, [defined/3]).
:- use_module(translate, [query_code/5]).
:- use_module(watchdog, [watched/2]).
:- use_module(library(apply), [foldl/5, maplist/2, maplist/3]).
:- use_module(library(lists), [append/3, member/2, nth1/3]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(library(terms), [term_size/2]).

/** <module> The modes of a predicate that rules define, found by calling it

One that lists its solutions is as good as a table. Any other is given values of each type in its
first argument, then in its first two, and so on, until it has solutions that bind the rest.
*/

tries(24).                                  % for each choice of types
most_choices(50).
most_cells(200000).                         % of memory, in all the solutions of a call

%!  enumerated(+Theory, +Goal, -Rows) is semidet.

enumerated(Theory, Goal, Rows) :-
    defined(Theory, Goal, rules),
    solutions(Theory, Goal, 5000, 300000, Rows).

solutions(Theory, Goal, Most, Inferences, Rows) :-
    ready_for_unknowns(Theory),
    query_code(Theory, 0, Goal, Goal, Code),
    Used = cells(0),
    functor(Goal, Name, Arity),
    watched(Name/Arity,
            bounded_call(findall(Goal, ( limit(Most, Code), as_row(Goal, Used) ), Rows),
                         Inferences, Verdict)),
    Verdict == true.

%   Solutions that grow without end, such as all the lists of birds, cost few inferences each.

as_row(Goal, Used) :-
    term_size(Goal, Size),
    arg(1, Used, Before),
    After is Before+Size,
    most_cells(Most),
    ( After =< Most, ground(Goal) -> nb_setarg(1, Used, After) ; throw(no_table) ).

%!  probed_modes(+Theory, +Predicate, -Modes, +Types0, -Types) is det.
%
%   Types gains those of outputs that are like no known values. A predicate that never succeeds
%   is still offered as a test, since it may hold of values that were not tried.

probed_modes(Theory, Name/Arity, Modes, Types0, Types) :-
    functor(Goal, Name, Arity),
    most_choices(Most),
    (   defined(Theory, Goal, facts)
    ->  Modes-Types = []-Types0
    ;   between(1, Arity, Count),
        length(Inputs, Count),
        findall(Names-Rows,
                ( limit(Most, choice(Types0, Inputs)),
                  rows(Theory, Goal, Inputs, Rows),
                  maplist(arg(1), Inputs, Names)
                ),
                Found),
        Found \== []
    ->  foldl(mode(Name/Arity), Found, Modes, Types0, Types)
    ;   length(Marks, Arity),
        maplist(=(+(any)), Marks),
        Mode =.. [Name|Marks],
        ( Arity =< 2 -> Modes = [Mode] ; Modes = [] ),
        Types = Types0
    ).

choice(_, []).
choice(Types, [Type|Inputs]) :-
    member(Type, Types),
    choice(Types, Inputs).

rows(Theory, Goal, Inputs, Rows) :-
    Goal =.. [_|Arguments],
    maplist(pool, Inputs, Pools),
    tries(Tries),
    findall(Goal,
            ( between(1, Tries, _),
              maplist(drawn, Pools, Values),
              append(Values, _, Arguments),
              solutions(Theory, Goal, 20, 5000, Solutions),
              member(Goal, Solutions)
            ),
            Rows),
    Rows \== [].

pool(type(_, _, Values, _), Pool) :-
    compound_name_arguments(Pool, pool, Values).

mode(Predicate, Inputs-Rows, Mode, Types0, Types) :-
    table_columns(Predicate, Rows, Columns),
    foldl(mark(Inputs), Columns, Marks, Types0, Types),
    Predicate = Name/_,
    Mode =.. [Name|Marks].

mark(Inputs, Column, Mark, Types0, Types) :-
    Column = column(Name/_, Place, Kind, Values, Distinct),
    (   nth1(Place, Inputs, Type)
    ->  Mark-Types = +(Type)-Types0
    ;   values_type(Types0, Values, Type)
    ->  Mark-Types = -(Type)-Types0
    ;   atomic_list_concat([Name, Place], '_', Type),
        ( Kind == thing, Distinct =< 8 -> Mark = #(Type) ; Mark = -(Type) ),
        Types = [type(Type, Kind, Values, [Column])|Types0]
    ).
