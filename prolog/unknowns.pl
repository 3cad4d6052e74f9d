:- module(unknowns,
          [ or_unknown/3,               % @Term, :Solve, -Doubts
            unknown/3,                  % ?Term, +Cells, -Doubts
            matching/3,                 % @Term, :Unify, -Doubts
            mark/2,                     % +Doubts, -Variable
            unmark/1,                   % -Variable
            marks/3,                    % @Term, -Unknowns, -Cells
            with_marks/3                % @Term, +Doubts0, -Doubts
          ]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(ordsets), [ord_union/2, ord_union/3]).
:- meta_predicate or_unknown(?, 1, -), matching(?, 0, -).

/** <module> Unknown values

The value of an empty cell is a variable that is marked with its doubts: the ordered set of the
cells that it depends on. Binding it to a term marks the variables of that term in turn.
*/

%!  or_unknown(@Term, :Solve, -Doubts) is nondet.
%
%   Solve, unless Term holds an unknown value.

or_unknown(Term, Solve, Doubts) :-
    marks(Term, _, Cells),
    (   Cells == []
    ->  call(Solve, Doubts)
    ;   unknown(Term, Cells, Doubts)
    ).

%!  unknown(?Term, +Cells, -Doubts) is det.
%
%   The variables of Term become unknown values.

unknown(Term, Cells, Doubts) :-
    with_marks(Term, Cells, Doubts),
    term_variables(Term, Variables),
    maplist(mark(Doubts), Variables).

mark(Doubts, Variable) :-
    put_attr(Variable, unknowns, Doubts).

unmark(Variable) :-
    del_attr(Variable, unknowns).

with_marks(Term, Doubts0, Doubts) :-
    marks(Term, _, Cells),
    ord_union(Doubts0, Cells, Doubts).

marks(Term, Unknowns, Cells) :-
    term_attvars(Term, Unknowns),
    maplist(doubts_of, Unknowns, Sets),
    ord_union(Sets, Cells).

doubts_of(Variable, Doubts) :-
    ( get_attr(Variable, unknowns, Marked) -> Doubts = Marked ; Doubts = [] ).

%!  matching(@Term, :Unify, -Doubts) is nondet.
%
%   A unification is in doubt if it binds an unknown of Term.

matching(Term, Unify, Doubts) :-
    marks(Term, Unknowns, Cells),
    call(Unify),
    term_variables(Unknowns, Remaining),
    ( Remaining == Unknowns -> Doubts = [] ; Doubts = Cells ).

attr_unify_hook(Doubts, Value) :-
    unknown(Value, Doubts, _).
