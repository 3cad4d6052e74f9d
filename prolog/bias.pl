:- module(bias,
          [ bias/5,                     % +Theory, +Settings, +Examples, +Deadline, -Bias
            type_values/4               % +Theory, +Bias, +Type, -Values
          ]).
:- use_module(dependencies, [calls/3, reachable/3]).
:- use_module(deadlines, [is_over/1]).
:- use_module(goals, [goal_kind/3, indicator/2]).
:- use_module(store, [defined/3, most_general/2, partial_fact/3]).
:- use_module(library(apply),
              [exclude/3, foldl/4, foldl/5, include/3, maplist/2, maplist/3, partition/4]).
:- use_module(library(lists), [append/2, append/3, list_to_set/2, member/2, subtract/3]).
:- autoload(column_types, [column_type/4, column_types/3, table_columns/3]).
:- autoload(probing, [enumerated/3, probed_modes/5]).

/** <module> The bias of induction: which predicates a rule may call, and with what

Declared modes are taken as they are. The others follow from the values in the facts and examples.
A column of a few values that repeat holds constants, one of numbers that are not keys holds
measures, and any other holds things, on which a rule may join in either direction.
*/

most_categories(30).

%!  bias(+Theory, +Settings, +Examples, +Deadline, -Bias) is det.
%
%   Bias is a dict of the `head` and the body's `modes`; the `ordered` types; the `types` that were
%   inferred; whether some body mode `is_inferred`; and the `undefined` predicates asked for.
%   The predicates that Settings lists as `stuck` are left out.

bias(Theory, Settings, Examples, Deadline, Bias) :-
    Examples = [Example|_],
    indicator(Example, Target),
    Declared = Settings.modes,
    candidates(Theory, Settings.use, Declared, Target, Candidates, Undefined),
    subtract(Candidates, Settings.stuck, Usable),
    include(is_among(Usable), Declared, Given),
    exclude(has_mode(Declared), Usable, Open),
    include(is_among([Target]), Declared, Heads),
    (   Open == [],
        Heads = [_|_]
    ->  Types-Inferred = []-[]
    ;   foldl(table(Theory, Deadline), Usable, Tables, []),
        types(Tables, Examples, Heads, Given, Types0),
        partition(has_table(Tables), Open, Listed, Computed),
        findall(Mode, ( member(Each, Listed), table_mode(Tables, Types0, Each, Mode) ), Direct),
        foldl(probed(Theory, Deadline), Computed, Lists, Types0, Types),
        append([Direct|Lists], Inferred)
    ),
    head_mode(Heads, Examples, Types, Head),
    maplist(attached(Types, [Head|Given]), Given, Attached),
    append(Attached, Inferred, Modes),
    ( Open == [] -> IsInferred = false ; IsInferred = true ),
    ( Heads == [] -> IsAnyInferred = true ; IsAnyInferred = IsInferred ),
    ordered(Settings.thresholds, IsAnyInferred, Types, [Head|Modes], Ordered),
    Bias = bias{head:Head, modes:Modes, ordered:Ordered, types:Types, is_inferred:IsInferred,
                undefined:Undefined}.

%   An input's declared type may be one that nothing gives, as the others' types were inferred.

attached(Types, Declared, Mode0, Mode) :-
    Mode0 =.. [Name|Marks0],
    maplist(attached_mark(Types, Declared), Marks0, Marks),
    Mode =.. [Name|Marks].

attached_mark(Types, [Head|Modes], Mark0, Mark) :-
    (   Types \== [],
        Mark0 = +(Type),
        \+ memberchk(type(Type, _, _, _), Types),
        \+ ( member(Mode, [Head|Modes]), arg(_, Mode, Other), Other \= +(_), arg(1, Other, Type) )
    ->  Mark = +(any)
    ;   Mark = Mark0
    ).

is_among(Predicates, Mode) :-
    indicator(Mode, Predicate),
    memberchk(Predicate, Predicates).

has_mode(Modes, Name/Arity) :-
    functor(Mode, Name, Arity),
    memberchk(Mode, Modes).

has_table(Tables, Predicate) :-
    memberchk(table(Predicate, _, _), Tables).

probed(Theory, Deadline, Predicate, Modes, Types0, Types) :-
    (   is_over(Deadline)
    ->  Modes-Types = []-Types0
    ;   probed_modes(Theory, Predicate, Modes, Types0, Types)
    ).

%   A predicate that calls the target would change its meaning with each rule that is learned.

candidates(Theory, Use, Declared, Target, Usable, Undefined) :-
    (   Use == all
    ->  findall(Goal, ( defined(Theory, Goal, _) ; member(Goal, Declared) ), Goals),
        maplist(indicator, Goals, All)
    ;   All = Use
    ),
    list_to_set(All, Distinct),
    exclude(is_barred(Theory, Target), Distinct, Allowed),
    partition(is_undefined(Theory), Allowed, Undefined, Usable).

is_barred(_, Target, Target).
is_barred(_, _, _/0).
is_barred(Theory, Target, Name/Arity) :-
    functor(Goal, Name, Arity),
    defined(Theory, Goal, rules),
    reachable(Theory, Goal, Reached),
    member(Caller, Reached),
    calls(Theory, Caller, Called),
    callable(Called),
    indicator(Called, Target).

is_undefined(Theory, Name/Arity) :-
    functor(Goal, Name, Arity),
    goal_kind(Theory, Goal, foreign),
    \+ ( current_prolog_flag(mlrules_pure, false), predicate_property(Theory:Goal, defined) ).

                 /*******************************
                 *            TABLES            *
                 *******************************/

table(Theory, Deadline, Name/Arity, Tables, Rest) :-
    functor(Goal, Name, Arity),
    (   (   defined(Theory, Goal, facts)
        ->  findall(Goal, partial_fact(Theory, Goal, _), Rows)
        ;   \+ is_over(Deadline),
            enumerated(Theory, Goal, Rows)
        ),
        Rows \== []
    ->  length(Rows, Count),
        table_columns(Name/Arity, Rows, Columns),
        Tables = [table(Name/Arity, Count, Columns)|Rest]
    ;   Tables = Rest
    ).

types(Tables, Examples, Heads, Given, Types) :-
    table_columns(head, Examples, Own),
    findall(member(Member),
            ( member(column(_, _, list, Lists, _), Own),
              member(List, Lists),
              member(Member, List)
            ),
            Members),
    ( Members == [] -> Inner = [] ; table_columns(members, Members, Inner) ),
    maplist(arg(3), Tables, Others),
    append([Own, Inner|Others], Columns),
    findall((Predicate-Place)-Name,
            ( ( member(Mode, Heads), Predicate = head
              ; member(Mode, Given), indicator(Mode, Predicate), has_table(Tables, Predicate)
              ),
              arg(Place, Mode, Mark),
              arg(1, Mark, Name)
            ),
            Declared),
    column_types(Columns, Declared, Types).

%   A category that the examples mention is also offered as a thing.

table_mode(Tables, Types, Predicate, Mode) :-
    Table = table(Predicate, _, Columns),
    memberchk(Table, Tables),
    maplist(role(Table, Types), Columns, Roles0),
    (   Roles = Roles0
    ;   maplist(as_thing(Types), Roles0, Roles),
        Roles \== Roles0
    ),
    include(subsumes_term(thing-_), Roles, Things),
    length(Things, Count),
    maplist(mark(Count), Roles, Marks),
    Predicate = Name/_,
    Mode =.. [Name|Marks].

role(Table, Types, Column, Role-Name) :-
    Column = column(Predicate, Place, _, _, _),
    column_type(Types, Predicate, Place, Type),
    arg(1, Type, Name),
    (   is_category(Table, Type, Column)
    ->  Role = category
    ;   Place > 1,
        is_measure(Type),
        \+ column_type(Types, Predicate, 1, Type)
    ->  Role = measure
    ;   Role = thing
    ).

is_category(table(Predicate, Rows, Columns), type(_, Kind, _, Own), Column) :-
    Column = column(_, Place, _, _, Distinct),
    most_categories(Most),
    (   ( Kind == number ; member(column(_/Arity, 1, _, _, _), Own), Arity > 1 )
    ->  Distinct =< Most//3
    ;   Distinct =< Most
    ),
    Rows >= 1.5*Distinct,
    \+ memberchk(column(head, 1, _, _, _), Own),
    member(column(_, Other, _, _, More), Columns),
    \+ memberchk(column(Predicate, Other, _, _, _), Own),
    ( Place =:= 1 -> More >= 8*Distinct ; More >= Distinct ),
    !.

%   Numbers that other values are looked up by are keys, and their order means nothing.

is_measure(type(_, number, Values, Columns)) :-
    \+ ( maplist(integer, Values),
         member(column(Name/Arity, 1, _, _, Distinct), Columns),
         between(2, Arity, Place),
         \+ memberchk(column(Name/Arity, Place, _, _, _), Columns),
         Distinct > 2
       ).

as_thing(Types, Role0-Name, Role-Name) :-
    (   Role0 == category,
        memberchk(type(Name, thing, _, Columns), Types),
        memberchk(column(head, _, _, _, _), Columns)
    ->  Role = thing
    ;   Role = Role0
    ).

mark(Things, Role-Type, Mark) :-
    (   Role == thing
    ->  ( Things =:= 1 -> Mark = +(Type) ; Mark = ?(Type) )
    ;   Things =:= 0
    ->  Mark = ?(Type)
    ;   Role == category
    ->  Mark = #(Type)
    ;   Mark = -(Type)
    ).

                 /*******************************
                 *           THE HEAD           *
                 *******************************/

head_mode([Head|_], _, _, Head).
head_mode([], Examples, Types, Head) :-
    Examples = [Example|_],
    length(Examples, Count),
    functor(Example, Name, Arity),
    findall(Mark, ( between(1, Arity, Place), head_mark(Types, Count, Place/Arity, Mark) ), Marks),
    Head =.. [Name|Marks].

head_mark(Types, Count, Place/Arity, Mark) :-
    column_type(Types, head, Place, type(Name, Kind, Values, Columns)),
    length(Values, Distinct),
    most_categories(Most),
    (   Kind \== list,
        Distinct =< Most//3,
        Count >= 3*Distinct,
        \+ ( member(column(head, Other, _, _, _), Columns), Other \== Place ),
        \+ memberchk(column(members, _, _, _, _), Columns)
    ->  Mark = #(Name)
    ;   ( Arity =:= 1 ; Place-Kind == 1-list )
    ->  Mark = +(Name)
    ;   Mark = ?(Name)
    ).

ordered(Wanted, IsInferred, Types, Modes, Ordered) :-
    findall(Name,
            ( memberchk(Wanted-IsInferred, [true-_, auto-true]),
              member(Mode, Modes),
              arg(_, Mode, Mark),
              arg(1, Mark, Name),
              Type = type(Name, _, _, _),
              ( memberchk(Type, Types) -> is_measure(Type) ; Wanted == true )
            ),
            Names),
    sort(Names, Ordered).

%!  type_values(+Theory, +Bias, +Type, -Values) is det.
%
%   Values are those that the facts have of Type, as an ordered set.

type_values(Theory, Bias, Type, Values) :-
    (   memberchk(type(Type, _, Known, _), Bias.types)
    ->  Values = Known
    ;   findall(Value,
                ( member(Mode, Bias.modes),
                  arg(Place, Mode, Mark),
                  arg(1, Mark, Type),
                  most_general(Mode, Fact),
                  defined(Theory, Fact, facts),
                  partial_fact(Theory, Fact, []),
                  arg(Place, Fact, Value)
                ),
                All),
        sort(All, Values)
    ).
