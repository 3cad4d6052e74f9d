:- module(row_code,
          [ row_clause/6                % +Theory, +Columns, ?Key, +Goal, -Row, -Body
          ]).
:- use_module(goals, [conjunction/2, conjuncts/2, definition/2, goal_kind/3, has_cut/1]).
:- use_module(program, [group/3, optimised/1]).
:- use_module(store, [declared_for/3]).
:- use_module(translate, [call_code/2, code/3, renamed/4, running/3, same_value_code/3]).
:- use_module(variables, [among/2]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(pairs), [pairs_keys_values/3]).

/** <module> Code for a row that has no empty cell

The row r(Key, Cell...) is passed in place of its key. A clause takes it apart once, so that reading
a column costs nothing, and all rules of a predicate become one clause, which stops at the first
that holds if it has no value to give. A goal that does not fit this scheme runs as usual.

A scope is scope(Theory, Key, Row, Cells), where Cells are pairs Column-Variable.
*/

%!  row_clause(+Theory, +Columns, ?Key, +Goal, -Row, -Body) is det.
%
%   Body runs Goal, which is in normal form, for the Row whose key is Key.

row_clause(Theory, Columns, Key, Goal, Row, (Row = Pattern, Code)) :-
    pairs_keys_values(Cells, Columns, Variables),
    Pattern =.. [r, Key|Variables],
    goal_code(scope(Theory, Key, Row, Cells), Goal, Code).

goal_code(Scope, Goal, Code) :-
    Scope = scope(Theory, Key, Row, Cells),
    goal_kind(Theory, Goal, Kind),
    (   Kind = control(_),
        Goal =.. [Name|Goals],
        memberchk(Name, [',', ;, ->, \+, once])
    ->  maplist(goal_code(Scope), Goals, Codes),
        Code =.. [Name|Codes]
    ;   cell(Scope, Goal, Value, Cell)
    ->  ( atomic(Value) -> Code = (Cell == Value) ; Code = (Value = Cell) )
    ;   Kind == rules,
        Goal =.. [Name, First|Others],
        First == Key,
        compiled(Theory, Cells, Goal)
    ->  Given =.. [Name, Row|Others],
        renamed('$row', Given, [], Call),
        call_code(Call, Code)
    ;   running(Theory, row, Context),
        code(Context, Goal, Code)
    ).

cell(scope(_, Key, _, Cells), Goal, Value, Cell) :-
    compound(Goal),
    Goal =.. [Column, Row, Value],
    Row == Key,
    \+ is_list(Value),
    memberchk(Column-Cell, Cells).

%   compiled(+Theory, +Cells, @Goal): its predicate has a version for rows, made now if need be.

compiled(Theory, Cells, Goal) :-
    functor(Goal, Name, Arity),
    (   Theory:'$row version'(Name/Arity, Exists)
    ->  Exists == true
    ;   functor(Head, Name, Arity),
        findall(Head-Body, definition(Theory, rule(Head, Body, _, _)), Rules),
        ( suits(Theory, Head, Rules) -> Exists = true ; Exists = false ),
        assertz(Theory:'$row version'(Name/Arity, Exists)),
        Exists == true,
        compile(Theory, Cells, Head, Rules)
    ).

suits(Theory, Head, Rules) :-
    \+ group(Theory, Head, _),
    \+ declared_for(Theory, dynamic, Head),
    ( declared_for(Theory, first, Head) -> functor(Head, _, 2) ; true ),
    \+ ( member(Each-Body, Rules), ( arg(1, Each, Key), nonvar(Key) ; has_cut(Body) ) ).

compile(Theory, Cells0, Head, Rules) :-
    copy_term(Cells0, Cells),
    pairs_keys_values(Cells, _, Variables),
    Head =.. [Name, Key|Asked],
    Pattern =.. [r, Key|Variables],
    (   Asked == []
    ->  Arguments-Code = []-(Alternatives -> true)
    ;   declared_for(Theory, first, Head)
    ->  Asked = [Wanted],
        Arguments-Code = [Value]-(Alternatives -> Match),
        same_value_code(Wanted, Value, Match)
    ;   Arguments-Code = Asked-Alternatives
    ),
    alternatives(Rules, scope(Theory, Key, Row, Cells), Arguments, Alternatives),
    Given =.. [Name, Row|Asked],
    renamed('$row', Given, [], Version),
    optimised(Theory:(Version :- Row = Pattern, Code)).

alternatives([], _, _, fail).
alternatives([Head-Body|Rules], Scope, Arguments, Code) :-
    Scope = scope(_, Key, Row, Cells),
    Head =.. [_, Key|Formals],
    conjuncts(Body, Goals),
    matches(Formals, Arguments, Key-Row-Cells-Arguments, Matches),
    body_code(Goals, Scope, Key-Row-Cells-Arguments-Matches, Codes),
    conjunction([Matches|Codes], First),
    alternatives(Rules, Scope, Arguments, Rest),
    (   Arguments == []
    ->  Code = ( First -> true ; Rest )
    ;   Code = ( First, true ; Rest )
    ).

%   A variable that occurs for the first time is given its value now, rather than as the code runs.

matches([], [], _, true).
matches([Formal|Formals], [Argument|Arguments], Seen, Code) :-
    (   is_new(Formal, Seen)
    ->  Formal = Argument,
        Code = Rest
    ;   Code = (Argument = Formal, Rest)
    ),
    matches(Formals, Arguments, Seen-Formal, Rest).

body_code([], _, _, []).
body_code([Goal|Goals], Scope, Seen, Codes) :-
    (   cell(Scope, Goal, Value, Cell),
        is_new(Value, Seen)
    ->  Value = Cell,
        Codes = Rest
    ;   goal_code(Scope, Goal, Code),
        Codes = [Code|Rest]
    ),
    body_code(Goals, Scope, Seen-Goal, Rest).

is_new(Term, Seen) :-
    var(Term),
    \+ among(Term, Seen).
