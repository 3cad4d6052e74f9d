:- module(cells,
          [ cell_code/2,                % +Theory, -Item
            empty_cell/2                % +Theory, ?Goal
          ]).
:- use_module(store, [declared/2, declared_for/3, defined/3, varies/2]).
:- use_module(translate, [renamed/4, same_value_code/3]).

/** <module> Rows, columns and empty cells

A column is a predicate that `@input` declares. It has a value for every row, so a row without a
fact for it has an empty cell, and not a "no". Compiled code is two-valued. It reads a column
through a generated predicate that throws on an empty cell, and kleene.pl takes over from there.
An answer that is found before that happens is one that no filling of the cell could change.
*/

%!  cell_code(+Theory, -Item) is nondet.
%
%   The code that reads columns and lists rows, in the form of predicate_code/4.

cell_code(Theory, Item) :-
    once(( declared(Theory, input(_)) ; declared(Theory, first(_)) )),
    (   Item = dynamic('$any row'(_))
    ;   Item = ('$any row'(Row) :- Fact),
        row_of(Theory, Fact, Row)
    ;   Item = ('$any row'(Row) :- true),
        declared(Theory, blank(Row))
    ;   Item = ('$any row'(_) :- fail)
    ;   setof(Name, declared(Theory, input(Name/2)), Columns),
        lists:member(Column, Columns),
        column_code(Column, Item)
    ).

%   A row is the first argument of an operational fact. Where there are columns, so is any other
%   argument of a declared relation: a member of a household may have no cell at all.

row_of(Theory, Goal, Row) :-
    defined(Theory, Fact, facts),
    compound(Fact),
    varies(Theory, Fact),
    (   declared_for(Theory, partial, Fact)
    ->  Lookup = (system:clause(Theory:Fact, _), nonvar(Row))
    ;   Lookup = Fact
    ),
    (   arg(1, Fact, Row),
        Goal = Lookup
    ;   once(declared(Theory, input(_))),
        \+ declared_for(Theory, input, Fact),
        once(( lists:member(Kind, [operational, in_case, imported]),
               declared_for(Theory, Kind, Fact)
             )),
        arg(Place, Fact, Row),
        Place > 1,
        Goal = (Lookup, ( atom(Row) ; integer(Row) ))
    ).

column_code(Column, Item) :-
    Asked =.. [Column, Row, Wanted],
    Found =.. [Column, Row, Value],
    Other =.. [Column, Lacking, _],
    renamed('$cell', Asked, [], Head),
    (   Item = dynamic(Head)
    ;   builtins:builtin(Asked, pure),        % a column called `length`, and the length of a list
        Item = (Head :- ( is_list(Row) ; is_list(Wanted) ), !, builtins:Asked)
    ;   Item = (Head :- (   var(Row), '$any row'(Lacking), \+ Other
                        ->  system:throw(error(empty_cell(Column), _))
                        ;   Found
                        *-> Match
                        ;   nonvar(Row), system:throw(error(empty_cell(Column), _))
                        )),
        same_value_code(Wanted, Value, Match)
    ).

%!  empty_cell(+Theory, ?Goal) is nondet.
%
%   True when Goal could be the fact of an empty cell: one of a column, or one that the host has
%   listed as a hole. This binds the arguments that are known.

empty_cell(Theory, Goal) :-
    (   declared_for(Theory, input, Goal)
    ->  Goal =.. [Column, Row, _],
        (   var(Row)
        ->  findall(Each, known_row(Theory, Each), All),
            sort(All, Rows),
            lists:member(Row, Rows)
        ;   \+ is_list(Row)
        ),
        Cell =.. [Column, Row, _],
        \+ Theory:Cell
    ;   Theory:'$hole'(Goal)
    ).

%   A row whose cells are all empty has no fact, so it is known only by a hole.

known_row(Theory, Row) :-
    (   Theory:'$any row'(Row)
    ;   Theory:'$hole'(Hole),
        declared_for(Theory, input, Hole),
        arg(1, Hole, Row)
    ).
