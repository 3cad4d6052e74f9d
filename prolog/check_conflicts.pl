:- module(check_conflicts,
          [ conflict_finding/2,         % +Theory, -Finding
            conflict/3,                 % +Theory, +Conditions, -Problem
            join_cells/2,               % +Conditions, +Theory
            column_type/4               % +Theory, @Condition, -Value, -Type
          ]).
:- use_module(bounds, [bound/4, implies/2, opposite/2]).
:- use_module(check_clauses).
:- use_module(goals, [conjuncts/2, has_cut/1]).
:- use_module(store).
:- use_module(library(apply), [include/3]).
:- use_module(library(lists), [append/3, member/2]).

/** <module> Rules that can never fire
*/

%!  conflict_finding(+Theory, -Finding) is nondet.

conflict_finding(Theory, finding(Id, Problem, Names)) :-
    normal_rule(Theory, rule(_, Body, Id, Names)),
    conjuncts(Body, Goals),
    \+ fails_on_purpose(Theory, Body, Goals),
    include(callable, Goals, Conditions),
    join_cells(Conditions, Theory),
    once(conflict(Theory, Conditions, Problem)).

fails_on_purpose(Theory, Body, Goals) :-
    member(Goal, Goals),
    ( Goal == fail ; Goal == false ),
    ( has_cut(Body) ; declared(Theory, trusted) ; Goals = [_] ).

%!  join_cells(+Conditions, +Theory) is det.
%
%   A cell has one value, so two variables that are read from it are the same.

join_cells([], _).
join_cells([Condition|Later], Theory) :-
    (   member(Other, Later),
        same_cell(Theory, Condition, Other, X, Y),
        var(X), var(Y)
    ->  X = Y
    ;   true
    ),
    join_cells(Later, Theory).

same_cell(Theory, A, B, X, Y) :-
    A =.. [Column, Row, X],
    B =.. [Column, Same, Y],
    Row == Same,
    declared_for(Theory, input, A).

%!  conflict(+Theory, +Conditions, -Problem) is nondet.
%
%   True when Problem keeps Conditions from holding together.

conflict(_, Conditions, never(Condition)) :-
    member(Condition, Conditions),
    impossible(Condition).
conflict(Theory, Conditions, contradiction(A, B)) :-
    append(_, [A|Later], Conditions),
    member(B, Later),
    ( excludes(Theory, A, B) ; excludes(Theory, B, A) ).
conflict(Theory, Conditions, out_of_range(Condition, Column, Type)) :-
    member(Cell, Conditions),
    column_type(Theory, Cell, Value, Type),
    Type = '..'(Low, High),
    (   number(Value)
    ->  Condition = Cell, Test = (Value =:= Value)
    ;   member(Condition, Conditions), Test = Condition
    ),
    ( implies(Test, Value < Low) ; implies(Test, Value > High) ),
    functor(Cell, Column, _).
conflict(Theory, Conditions, no_match(Condition)) :-
    member(Condition, Conditions),
    unmatched(Theory, Condition).

impossible(fail).
impossible(false).
impossible(X = Y) :- X \= Y.
impossible(X \= Y) :- X == Y.
impossible(X \== Y) :- X == Y.
impossible(X < Y) :- X == Y.
impossible(X > Y) :- X == Y.
impossible(Condition) :-
    bound(Condition, Number, _, _),
    number(Number),
    \+ Condition.

excludes(_, A, \+ Negated) :-
    ( A == Negated, A \= var(_) ; implies(A, Negated) ).
excludes(_, A, B) :-
    opposite(B, Opposite),
    ( A == Opposite ; implies(A, Opposite) ).
excludes(_, X = One, Y = Other) :-
    X == Y,
    One \= Other.
excludes(_, X = One, Y \= Other) :-
    X-One == Y-Other.
excludes(Theory, A, B) :-
    same_cell(Theory, A, B, X, Y),
    atomic(X), atomic(Y),
    ( number(X), number(Y) -> X =\= Y ; X \== Y ).

%!  column_type(+Theory, @Condition, -Value, -Type) is semidet.
%
%   True when Condition reads Value from a column that `@input` gives Type.

column_type(Theory, Condition, Value, Type) :-
    compound(Condition),
    compound_name_arguments(Condition, Column, [_, Value]),
    once(declared(Theory, type(Column, Type))).

%   The predicate has clauses, no more are to come, and none has the constants that Goal asks for.
%   Numbers are left alone, since 1 may match 1.0.

unmatched(Theory, Goal) :-
    compound(Goal),
    once(( arg(_, Goal, Constant), atom(Constant) )),
    \+ ( arg(_, Goal, Number), number(Number) ),
    defined(Theory, Goal, _),
    \+ varies(Theory, Goal),
    \+ declared_for(Theory, dynamic, Goal),
    \+ stored_rule(Theory, rule(Goal, _, _, _)),
    most_general(Goal, Head),
    once(stored_rule(Theory, rule(Head, _, _, _))).
