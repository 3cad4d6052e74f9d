:- module(frames,
          [ root_frame/3,               % +Task, +Examples, -Frame
            child_frame/4,              % +Task, +Parent, +Join, -Child
            column_set/3,               % +Frame, +Column, -Set
            each_row/5,                 % +Frame, +Columns, -Row, -Place, -Code
            rows_where/4,               % +Frame, +Columns, :Goal, -Set
            literal/5,                  % +Task, +Columns, +Newest, ?Outputs, -Literal
            bound/5,                    % +Frame, +Literal, -Goal, -Inputs, -Outputs
            needs/3,                    % +Column, +Needs0, -Needs
            needs_only/2,               % +Bits, +Column
            same_type/2                 % +Type, +Other
          ]).
:- use_module(background, [background_rows/4]).
:- use_module(bitsets, [bitset/2]).
:- use_module(deadlines, [is_over/1]).
:- use_module(limits, [note_limit/2]).
:- use_module(library(apply), [foldl/4, foldl/5, include/3, maplist/2, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, max_list/2, member/2, nth0/3, nth1/3, numlist/3]).
:- use_module(library(pairs), [pairs_keys_values/3, pairs_values/2]).
:- set_prolog_flag(optimise, true).

:- meta_predicate rows_where(+, +, 0, -).

/** <module> Frames: the bindings that a rule's variables take on the examples

A frame is a table with a column for each variable. The root has a row for each example. A child
joins one literal that can have several solutions, and has a row for each. Every frame also takes in
all determinate literals, which have one solution at most, as columns that may hold '$none'.
An empty cell is '$none' too, in any column.

Row J of example E has the place J*Width+E, so a set of rows folds into the set of their examples.
A frame is a dict of:

  - width, planes: the number of examples, and the most rows that one has
  - places: a term with the place of each row, in ascending order
  - columns: column(Number, Variable, Type, Needs, Cells). Needs has a bit for each literal that
    binds it, directly or not. A type is of(Name), or constant(Name) if it may be fixed to a value.
    Cells is cells(Count, Rows, Values), where the term Rows has the Count rows that hold a value
  - literals: those that bind the columns, in order, and base: the bits of the joins
  - joins: the literals that children may join, as literal(Mode, Inputs), with column numbers
  - first: the number of its first own column, and shared: of the first that the root lacks

A task is a dict of background, head, modes, single, deadline and the switches of induction.pl.
*/

most_new_columns(Rows, Most) :-
    Most is max(24, min(150, 60000//Rows)).
most_rows(Examples, Most) :-
    Most is 20000+8*Examples.
most_places(300000).

%!  root_frame(+Task, +Examples, -Frame) is det.

root_frame(Task, Examples, Frame) :-
    length(Examples, Width),
    Last is Width-1,
    numlist(0, Last, Numbers),
    Places =.. [places|Numbers],
    Task.head =.. [_|Marks],
    foldl(head_column(Examples), Marks, Columns, 1, _),
    Bare = frame{width:Width, planes:1, places:Places, columns:Columns, literals:[], base:0,
                 joins:[], first:1},
    saturated(3, Task, 1, Bare, Full),
    length(Full.columns, Count),
    Shared is Count+1,
    Frame = Full.put(shared, Shared).

head_column(Examples, Mark, column(Number, _, Type, 0, Cells), Number, Next) :-
    Next is Number+1,
    marked_type(Mark, Type),
    maplist(arg(Number), Examples, Values),
    cells(Values, Cells).

cells(List, cells(Count, Rows, Values)) :-
    filled(List, 1, Numbers),
    length(Numbers, Count),
    compound_name_arguments(Rows, rows, Numbers),
    compound_name_arguments(Values, values, List).

filled([], _, []).
filled([Value|Values], Row, Rows) :-
    ( Value == '$none' -> Rows = Later ; Rows = [Row|Later] ),
    Next is Row+1,
    filled(Values, Next, Later).

marked_type(Mark, Type) :-
    arg(1, Mark, Name),
    ( Mark = #(_) -> Type = constant(Name) ; Type = of(Name) ).

%!  same_type(+Type, +Other) is semidet.

same_type(Type, Other) :-
    arg(1, Type, Name),
    arg(1, Other, OtherName),
    ( Name == OtherName ; Name == any ; OtherName == any ),
    !.

%!  literal(+Task, +Columns, +Newest, ?Outputs, -Literal) is nondet.
%
%   Literal is literal(Mode, Inputs), where Inputs has for each argument a column's number, or 0 for
%   a new variable. Some column is Newest or later. Outputs is `some` or `none`.

literal(Task, Columns, Newest, Outputs, literal(Mode, Inputs)) :-
    member(Mode, Task.modes),
    Mode =.. [_|Marks],
    inputs(Marks, Task.single, Columns, Outputs, [], Inputs),
    max_list(Inputs, Latest),
    Latest >= Newest,
    ( memberchk(0, Inputs) -> Outputs = some ; Outputs = none ).

inputs([], _, _, _, _, []).
inputs([Mark|Marks], Single, Columns, Outputs, Used, [Input|Inputs]) :-
    (   Outputs \== none,
        Mark \= +(_),
        \+ ( arg(1, Mark, Name), memberchk(Name, Single) ),
        Input = 0
    ;   Mark \= #(_),
        member(column(Input, _, Type, _, _), Columns),
        same_type(Type, Mark),
        \+ memberchk(Input, Used)
    ),
    inputs(Marks, Single, Columns, Outputs, [Input|Used], Inputs).

%   bound(+Frame, +Literal, -Goal, -Inputs, -Outputs): Inputs are columns, Outputs Variable-Type.

bound(Frame, literal(Mode, Numbers), Goal, Inputs, Outputs) :-
    Mode =.. [Name|Marks],
    arguments(Numbers, Marks, Frame.columns, Arguments, Inputs, Outputs),
    Goal =.. [Name|Arguments].

arguments([], [], _, [], [], []).
arguments([Number|Numbers], [Mark|Marks], Columns, [Variable|Variables], Inputs, Outputs) :-
    (   Number =:= 0
    ->  marked_type(Mark, Type),
        Inputs-Outputs = Later-[Variable-Type|Rest]
    ;   nth1(Number, Columns, Column),
        arg(2, Column, Variable),
        Inputs-Outputs = [Column|Later]-Rest
    ),
    arguments(Numbers, Marks, Columns, Variables, Later, Rest).

%!  rows_where(+Frame, +Columns, :Goal, -Set) is det.
%!  column_set(+Frame, +Column, -Set) is det.
%
%   Set has the rows that have values in Columns, for which Goal holds. It succeeds once at most.

rows_where(Frame, Columns, Goal, Set) :-
    each_row(Frame, Columns, _, Place, Code),
    findall(Place, ( Code, Goal ), Found),
    bitset(Found, Set).

column_set(Frame, Column, Set) :-
    rows_where(Frame, [Column], true, Set).

%!  each_row(+Frame, +Columns, -Row, -Place, -Code) is det.
%
%   Code binds the variables of Columns for each Row that has them, led by the sparsest column.

each_row(Frame, Columns, Row, Place, (Start, arg(Row, Places, Place), Fetch)) :-
    Places = Frame.places,
    foldl(sparser(Row), Columns, inf-true, _-Start),
    foldl(fetching(Row), Columns, true, Fetch).

sparser(Row, column(_, _, _, _, cells(Count, Rows, _)), Least-Start, Best) :-
    ( Count < Least -> Best = Count-arg(_, Rows, Row) ; Best = Least-Start ).

fetching(Row, column(_, Variable, _, _, cells(_, _, Values)), Rest, Code) :-
    Code = (arg(Row, Values, Variable), Variable \== '$none', Rest).

                 /*******************************
                 *     DETERMINATE LITERALS     *
                 *******************************/

%   saturated(+Depth, +Task, +Newest, +Frame0, -Frame): try each literal on the newest columns.

saturated(Depth, Task, Newest, Frame0, Frame) :-
    length(Frame0.columns, Count),
    (   ( Depth =:= 0 ; Newest > Count )
    ->  Frame = Frame0
    ;   findall(Literal, literal(Task, Frame0.columns, Newest, some, Literal), Literals),
        foldl(tried(Task), Literals, Frame0, Frame1),
        Next is Count+1,
        Less is Depth-1,
        saturated(Less, Task, Next, Frame1, Frame)
    ).

tried(Task, Literal, Frame0, Frame) :-
    (   is_over(Task.deadline)
    ->  Frame = Frame0
    ;   solving(Task, Frame0, Literal, Goal, Inputs, Outputs, Row, Values, Code),
        Seen = seen(0),
        (   catch(findall(Row-Values, ( Code, once_for(Row, Seen) ), Solutions), several, fail)
        ->  determinate(Task, Solutions, Goal, Inputs, Outputs, Frame0, Frame)
        ;   append(Frame0.joins, [Literal], Joins),
            Frame = Frame0.put(joins, Joins)
        )
    ).

solving(Task, Frame, Literal, Goal, Inputs, Outputs, Row, Values, (Code, Call)) :-
    bound(Frame, Literal, Goal, Inputs, Outputs),
    pairs_keys_values(Outputs, Values, _),
    background_rows(Task.background, Goal, Values, Call),
    each_row(Frame, Inputs, Row, _, Code).

once_for(Row, Seen) :-
    ( arg(1, Seen, Row) -> throw(several) ; nb_setarg(1, Seen, Row) ).

%   A literal is left out if it binds nothing new, or binds it in hardly any rows.

determinate(Task, Solutions, Goal, Inputs, Outputs, Frame0, Frame) :-
    functor(Frame0.places, _, Rows),
    length(Frame0.columns, Count),
    most_new_columns(Rows, Most),
    (   Solutions = [_, _|_],
        length(Solutions, Filled),
        ( Frame0.base =:= 0 -> Filled*200 > Rows ; Filled*50 > Rows ),
        ( Count-Frame0.first < Most -> true ; note_limit(Task, columns), fail ),
        nth1(Place, Outputs, _-Type),
        \+ ( member(column(_, _, Type, _, cells(_, _, Known)), Frame0.columns),
             \+ ( member(Row-Values, Solutions),
                  nth1(Place, Values, Value),
                  \+ arg(Row, Known, Value)
                )
           )
    ->  findall('$none', member(_, Outputs), None),
        spread(Solutions, 1, Rows, None, Tuples),
        with_columns(Goal, Inputs, Outputs, Tuples, Frame0, _, Frame)
    ;   Frame = Frame0
    ).

spread(Solutions, Row, Rows, None, Tuples) :-
    (   Row > Rows
    ->  Tuples = []
    ;   ( Solutions = [Row-Values|Later] -> true ; Later-Values = Solutions-None ),
        Tuples = [Values|Rest],
        Next is Row+1,
        spread(Later, Next, Rows, None, Rest)
    ).

with_columns(Goal, Inputs, Outputs, Tuples, Frame0, New, Frame) :-
    length(Frame0.literals, Bit),
    Own is 1<<Bit,
    foldl(needs, Inputs, Own, Needs),
    length(Frame0.columns, Count),
    foldl(new_column(Tuples, Count, Needs), Outputs, New, 1, _),
    append(Frame0.columns, New, Columns),
    append(Frame0.literals, [Goal], Literals),
    Frame = Frame0.put(_{columns:Columns, literals:Literals}).

needs(column(_, _, _, Own, _), Needs0, Needs) :-
    Needs is Needs0 \/ Own.

%!  needs_only(+Bits, +Column) is semidet.
%
%   True when the literals of Bits are enough to bind Column.

needs_only(Bits, column(_, _, _, Needs, _)) :-
    Needs /\ \Bits =:= 0.

new_column(Tuples, Count, Needs, Variable-Type, Column, Place, Next) :-
    Next is Place+1,
    Number is Count+Place,
    maplist(field(Place), Tuples, Values),
    cells(Values, Cells),
    Column = column(Number, Variable, Type, Needs, Cells).

field(Place, [First|Later], Value) :-
    ( Place =:= 1 -> Value = First ; nth0(Place, [_, First|Later], Value) ).

                 /*******************************
                 *            JOINS             *
                 *******************************/

%!  child_frame(+Task, +Parent, +Join, -Child) is semidet.
%
%   It fails if many examples would have more rows than a frame has room for. A few are cut short.
%   The child may join again what its parent could from Join onwards, so no order is tried twice.

child_frame(Task, Parent, Join, Child) :-
    solving(Task, Parent, Join, Goal, Inputs, Outputs, Row, Values, Code),
    Width = Parent.width,
    Places = Parent.places,
    most_rows(Width, Enough),
    most_places(Most),
    once(findnsols(Enough,
                   Example-(Row-Values),
                   ( Code, arg(Row, Places, Place), Example is Place mod Width ),
                   Solutions)),
    length(Solutions, Count),
    ( Count < Enough -> true ; note_limit(Task, rows), fail ),
    keysort(Solutions, ByExample),
    Room is max(8, Most//Width),
    placed(ByExample, -1, 0, Width, Room, Placed, 0, Planes),
    length(Placed, Kept),
    ( Kept < Count -> note_limit(Task, rows) ; true ),
    Kept*2 > Count,
    keysort(Placed, Sorted),
    pairs_keys_values(Sorted, Numbers, Rows),
    pairs_keys_values(Rows, Origins, Tuples),
    NewPlaces =.. [places|Numbers],
    maplist(gathered(Origins), Parent.columns, Columns),
    length(Columns, Old),
    First is Old+1,
    once(append(_, [Join|Later], Parent.joins)),
    Moved = Parent.put(_{places:NewPlaces, planes:Planes, columns:Columns, joins:[Join|Later],
                         first:First}),
    with_columns(Goal, Inputs, Outputs, Tuples, Moved, [column(_, _, _, Needs, _)|_], Joined),
    Base is Parent.base \/ Needs,
    saturated(2, Task, First, Joined.put(base, Base), Child).

placed([], _, _, _, _, [], Planes, Planes).
placed([Example-Row|Rows], Previous, Plane0, Width, Room, Placed, Planes0, Planes) :-
    ( Example =:= Previous -> Plane is Plane0+1 ; Plane = 0 ),
    (   Plane < Room
    ->  Place is Plane*Width+Example,
        Placed = [Place-Row|Later],
        Planes1 is max(Planes0, Plane+1)
    ;   Placed-Planes1 = Later-Planes0
    ),
    placed(Rows, Example, Plane, Width, Room, Later, Planes1, Planes).

gathered(Origins, column(Number, Variable, Type, Needs, cells(_, _, Old)), Column) :-
    values_at(Origins, Old, Values),
    cells(Values, Cells),
    Column = column(Number, Variable, Type, Needs, Cells).

values_at([], _, []).
values_at([Row|Rows], Values, [Cell|Cells]) :-
    arg(Row, Values, Cell),
    values_at(Rows, Values, Cells).
