:- module(column_types,
          [ table_columns/3,            % +Predicate, +Rows, -Columns
            column_types/3,             % +Columns, +Declared, -Types
            column_type/4,              % +Types, +Predicate, +Place, -Type
            values_type/3,              % +Types, +Values, -Name
            values_kind/2               % +Values, -Kind
          ]).
:- use_module(library(apply), [foldl/4, maplist/2, maplist/3, partition/4]).
:- use_module(library(lists), [append/2, member/2]).
:- use_module(library(ordsets), [ord_intersection/3]).
:- set_prolog_flag(optimise, true).

/** <module> Types, as the groups of columns that hold the same values

A column is column(Predicate, Place, Kind, Values, Distinct), where Values is an ordered set of
Distinct members. The examples' predicate is called `head`, and the members of their lists
`members`. A type is type(Name, Kind, Values, Columns).
*/

%!  table_columns(+Predicate, +Rows, -Columns) is det.
%
%   Rows are goals, at least one. A variable in them is an empty cell.

table_columns(Predicate, Rows, Columns) :-
    Rows = [First|_],
    functor(First, _, Arity),
    findall(column(Predicate, Place, Kind, Values, Distinct),
            ( between(1, Arity, Place),
              cells(Rows, Place, Cells),
              sort(Cells, Values),
              length(Values, Distinct),
              values_kind(Values, Kind)
            ),
            Columns).

cells([], _, []).
cells([Row|Rows], Place, Cells) :-
    arg(Place, Row, Cell),
    ( var(Cell) -> Cells = Rest ; Cells = [Cell|Rest] ),
    cells(Rows, Place, Rest).

%!  values_kind(+Values, -Kind) is det.

values_kind(Values, Kind) :-
    (   maplist(number, Values)
    ->  Kind = number
    ;   maplist(is_list, Values)
    ->  Kind = list
    ;   Kind = thing
    ).

%!  column_types(+Columns, +Declared, -Types) is det.
%
%   Declared has pairs (Predicate-Place)-Name. A type takes such a name from any of its columns.

column_types(Columns, Declared, Types) :-
    (   memberchk(column(head, _, list, _, _), Columns)
    ->  Numbers = alike
    ;   findall(Predicate, has_numbered_rows(Columns, Predicate), Keyed),
        Numbers = apart(Keyed)
    ),
    foldl(grouped(Declared, Numbers), Columns, [], Groups),
    foldl(named(Declared), Groups, [], Types).

has_numbered_rows(Columns, Predicate) :-
    member(column(Predicate, 1, number, _, Distinct), Columns),
    \+ ( member(column(Predicate, Place, number, _, Others), Columns),
         Place > 1,
         2*Others > Distinct
       ).

grouped(Declared, Numbers, Column, Groups0, [Group|Others]) :-
    partition(belongs(Declared, Numbers, Column), Groups0, Related, Others),
    append(Related, Earlier),
    append([Earlier, [Column]], Group).

belongs(Declared, Numbers, Column, Group) :-
    member(Other, Group),
    (   declared_name(Declared, Column, Name),
        declared_name(Declared, Other, OtherName)
    ->  Name == OtherName
    ;   alike(Numbers, Column, Other)
    ),
    !.

declared_name(Declared, column(Predicate, Place, _, _, _), Name) :-
    memberchk((Predicate-Place)-Name, Declared),
    Name \== any.

%   Numbers meet by chance, as ages do with keys. So a few among many must be in a key's place,
%   and a handful are not taken for the numbers of rows.

alike(Numbers, Column, Other) :-
    sort(5, @=<, [Column, Other], [Few, Many]),
    Few = column(Predicate, Place, Kind, Values, Distinct),
    Many = column(OtherPredicate, OtherPlace, OtherKind, OtherValues, OtherDistinct),
    (   Kind == OtherKind,
        ( Kind == list ; Kind-Numbers == number-alike )
    ->  true
    ;   ord_intersection(Values, OtherValues, Common),
        length(Common, Shared),
        Shared > 0,
        (   Kind == number
        ->  Shared >= 0.6*Distinct,
            (   2*Distinct >= OtherDistinct
            ->  true
            ;   once(( Place == 1 ; Predicate == head )),
                \+ ( Distinct =< 12,
                     Predicate-Place \== head-1,
                     OtherPlace == 1,
                     Numbers = apart(Keyed),
                     memberchk(OtherPredicate, Keyed)
                   )
            )
        ;   Shared >= 0.2*Distinct
        )
    ).

named(Declared, Columns, Types, [type(Name, Kind, Values, Columns)|Types]) :-
    maplist(arg(4), Columns, Sets),
    append(Sets, All),
    sort(All, Values),
    values_kind(Values, Kind),
    (   member(Column, Columns),
        declared_name(Declared, Column, Name)
    ->  true
    ;   stem(Columns, Kind, Values, Stem),
        between(1, inf, Number),
        ( Number =:= 1 -> Name = Stem ; atomic_list_concat([Stem, Number], '_', Name) ),
        \+ memberchk(type(Name, _, _, _), Types),
        \+ memberchk(_-Name, [_-any|Declared])
    ->  true
    ).

%   A type is called after a predicate that lists its members, or one that gives them as values.

stem(Columns, Kind, Values, Stem) :-
    length(Values, Count),
    (   Kind == list
    ->  Stem = list
    ;   member(column(Name/1, _, _, _, Count), Columns)
    ->  Stem = Name
    ;   \+ memberchk(column(head, 1, _, _, _), Columns),
        member(column(Name/2, 2, _, _, _), Columns),
        \+ memberchk(column(Name/2, 1, _, _, _), Columns)
    ->  ( atom_concat(has_, Part, Name) -> Stem = Part ; Stem = Name )
    ;   Stem = Kind
    ).

%!  column_type(+Types, +Predicate, +Place, -Type) is semidet.

column_type(Types, Predicate, Place, Type) :-
    member(Type, Types),
    arg(4, Type, Columns),
    memberchk(column(Predicate, Place, _, _, _), Columns),
    !.

%!  values_type(+Types, +Values, -Name) is semidet.
%
%   Name is the type of their kind that has most of the ordered set Values. Things must share some.

values_type(Types, Values, Name) :-
    values_kind(Values, Kind),
    findall(Shared-Candidate,
            ( member(type(Candidate, Kind, Known, _), Types),
              ord_intersection(Values, Known, Common),
              length(Common, Shared),
              once(( Shared > 0 ; Kind == list ; memberchk(type(_, list, _, _), Types) ))
            ),
            Rated),
    sort(1, @>=, Rated, [_-Name|_]).
