:- module(recursion_bodies,
          [ new_world/3,                % +Task, +Inferences, -World
            keep_going/1,               % +World
            apart/3,                    % +World, +Inferences, :Goal
            numbered/3,                 % +World, +Value, -Number
            plain_goal/3,               % +World, +Goal, -Plain
            all_hold/2,                 % +Goals, +World
            empty_body/4,               % +Bound, +Free, +Rows, -Body
            extended/5,                 % +World, +Body0, +Size, :Viable, -Body
            chosen/3,                   % +Pairs, +Body, -Variables
            key_set/2,                  % +Body, -Set
            occurs_in/2                 % +Variable, +Term
          ]).
:- use_module(background, [background_call/4]).
:- use_module(deadlines, [is_over/1]).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/2, maplist/3, partition/4]).
:- use_module(library(lists), [append/3, max_list/2, member/2, nth1/3, select/3]).
:- use_module(library(solution_sequences), [limit/2]).
:- set_prolog_flag(optimise, true).

:- meta_predicate apart(+, +, 0), extended(+, +, +, 1, -).

/** <module> Listing clause bodies by size, over tables of bindings

Values are replaced by numbers, so a long list costs no more than an atom, and each call to the
background is made once. A world holds the task and those tables.

A body is a dict of:

  - goals: its literals, last first
  - columns: column(Rank, Variable, Type) for each bound variable, newest first
  - free: the outputs of the head that no literal binds yet, as columns. The rows know their values
  - rows, row: instances of row, which is Key-Variables. The caller says what a key stands for
  - last: the place of the last literal in the one order in which a set of literals is listed
  - room: the most rows that it may have
*/

most_constants(30).

%!  new_world(+Task, +Inferences, -World) is det.
%!  keep_going(+World) is det.
%
%   @throws recursion_spent at the deadline, or once Inferences have been made.

new_world(Task, Inferences, world(Answers, Numbers, Values, Calls, Task, Last)) :-
    maplist(trie_new, [Answers, Numbers, Values, Calls]),
    statistics(inferences, Now),
    Last is Now+Inferences.

keep_going(world(_, _, _, _, Task, Last)) :-
    statistics(inferences, Now),
    ( ( Now > Last ; is_over(Task.deadline) ) -> throw(recursion_spent) ; true ).

%!  apart(+World, +Inferences, :Goal) is semidet.
%
%   Calls Goal once, with Inferences of its own in place of those that World has left.

apart(World, Inferences, Goal) :-
    arg(6, World, Last),
    statistics(inferences, Before),
    Own is Before+Inferences,
    nb_setarg(6, World, Own),
    ( call(Goal) -> Succeeded = true ; Succeeded = false ),
    statistics(inferences, After),
    Later is Last+After-Before,
    nb_setarg(6, World, Later),
    Succeeded == true.

%!  numbered(+World, +Value, -Number) is det.
%!  plain_goal(+World, +Goal, -Plain) is det.
%
%   Plain has values where Goal has their numbers.

numbered(world(_, Numbers, Values, _, _, _), Value, Number) :-
    (   trie_lookup(Numbers, Value, Known)
    ->  Number = Known
    ;   trie_property(Numbers, value_count(Number)),
        trie_insert(Numbers, Value, Number),
        trie_insert(Values, Number, Value)
    ).

plain_goal(World, Goal, Plain) :-
    Goal =.. [Name|Numbers],
    maplist(value(World), Numbers, Values),
    Plain =.. [Name|Values].

value(world(_, _, Values, _, _, _), Number, Value) :-
    ( var(Number) -> Value = Number ; trie_lookup(Values, Number, Value) ).

%!  all_hold(+Goals, +World) is nondet.

all_hold([], _).
all_hold([Goal|Goals], World) :-
    holds(World, Goal),
    all_hold(Goals, World).

holds(World, Goal) :-
    World = world(Answers, _, _, _, _, _),
    (   trie_lookup(Answers, Goal, Instances)
    ->  true
    ;   findall(Goal, called(World, Goal), Instances),
        trie_insert(Answers, Goal, Instances)
    ),
    member(Goal, Instances).

called(_, One = Other) :-
    !,
    One = Other.
called(World, Goal) :-
    keep_going(World),
    Goal =.. [Name|Numbers],
    maplist(direction, Numbers, Directions),
    prepared(World, Name, Directions, Values-Call),
    maplist(given(World), Numbers, Values),
    call(Call),
    maplist(taken(World), Numbers, Values).

direction(Number, Direction) :- ( var(Number) -> Direction = out ; Direction = in ).
given(World, Number, Value) :- ( var(Number) -> true ; value(World, Number, Value) ).
taken(World, Number, Value) :- ( var(Number) -> numbered(World, Value, Number) ; true ).

prepared(world(_, _, _, Calls, Task, _), Name, Directions, Prepared) :-
    (   trie_lookup(Calls, Name-Directions, Prepared)
    ->  true
    ;   outputs(Directions, Values, Outputs),
        Goal =.. [Name|Values],
        background_call(Task.background, Goal, Outputs, Call),
        Prepared = Values-Call,
        trie_insert(Calls, Name-Directions, Prepared)
    ).

outputs([], [], []).
outputs([Direction|Directions], [Value|Values], Outputs) :-
    ( Direction == out -> Outputs = [Value|Rest] ; Outputs = Rest ),
    outputs(Directions, Values, Rest).

%!  empty_body(+Bound, +Free, +Rows, -Body) is det.
%
%   Bound and Free are Variable-Type pairs. Rows are Key-Values, with the values of both in order.

empty_body(Bound, Free, Rows, Body) :-
    foldl(add_column, Bound, [], Columns),
    foldl(add_column, Free, [], Unbound),
    append(Bound, Free, All),
    maplist(arg(1), All, Variables),
    length(Rows, Count),
    Room is 8*Count+200,
    Body = body{goals:[], columns:Columns, free:Unbound, rows:Rows, row:_-Variables, last:0,
                room:Room}.

add_column(Variable-Type, Columns, [column(Rank, Variable, Type)|Columns]) :-
    length([_|Columns], Rank).

%!  extended(+World, +Body0, +Size, :Viable, -Body) is nondet.
%
%   Body has Size more literals than Body0. Each makes a difference to the rows, and leaves a body
%   for which Viable holds.

extended(_, Body, 0, _, Body) :- !.
extended(World, Body0, Size, Viable, Body) :-
    Left is Size-1,
    refined(World, Body0, Left, Body1),
    call(Viable, Body1),
    extended(World, Body1, Left, Viable, Body).

refined(World, Body0, Left, Body) :-
    body{goals:Goals, columns:Columns0, free:Free0, rows:Rows0, row:Row0, room:Room} :< Body0,
    literal(World, Body0, Goal, Uses, Place),
    sorted_uses(Uses, New, Bound, Constants),
    partition(is_among(Bound), Free0, _, Free),
    ( Left =:= 0 -> Free == [] ; true ),
    keep_going(World),
    fix_constants(Constants, World, Body0, Goal),
    Row0 = Key-Variables0,
    maplist(arg(1), New, Fresh),
    append(Fresh, Variables0, Variables),
    (   Fresh == []
    ->  findall(Row0, ( member(Row0, Rows0), holds(World, Goal) ), Rows),
        ( Bound == [] -> Rows \== Rows0 ; true )
    ;   findall(Key-Variables, limit(Room, ( member(Row0, Rows0), holds(World, Goal) )), Rows),
        \+ length(Rows, Room),
        \+ repeats_column(New, Columns0, Key-Variables, Rows)
    ),
    Rows \== [],
    append(Bound, New, Added),
    foldl(add_column, Added, Columns0, Columns),
    Body = body{goals:[Goal|Goals], columns:Columns, free:Free, rows:Rows, row:Key-Variables,
                last:Place, room:Room}.

is_among(Pairs, column(_, Variable, _)) :- occurs_in(Variable, Pairs).

repeats_column(New, Columns, Row, Rows) :-
    member(Variable-Type, New),
    member(column(_, Other, Type), Columns),
    \+ ( member(Row, Rows), Variable \== Other ).

fix_constants([], _, _, _) :- !.
fix_constants(Constants, World, Body, Goal) :-
    body{row:Row, rows:Rows} :< Body,
    findall(Constants, ( member(Row, Rows), holds(World, Goal) ), All),
    sort(All, Distinct),
    most_constants(Most),
    limit(Most, member(Constants, Distinct)).

%   A literal comes after those whose newest input is older. Equality only binds an output.

literal(World, Body, Goal, Uses, Place) :-
    arg(5, World, Task),
    body{columns:Columns, free:Free, last:Last} :< Body,
    (   nth1(Number, Task.modes, Mode)
    ;   Free = [_|_], Number = 0, Mode = (+any = -any)
    ),
    Mode =.. [Name|Marks],
    arguments(Marks, Columns, Free, Arguments, Uses, Ranks),
    max_list([0|Ranks], Newest),
    Place = place(Newest, Number, Ranks),
    Place @>= Last,
    ( Newest =:= 0, Free == [] -> \+ memberchk(?(_), Marks) ; true ),
    ( Number =:= 0 -> Uses = [old, bound(_)] ; true ),
    Goal =.. [Name|Arguments].

arguments([], _, _, [], [], []).
arguments([Mark|Marks], Columns0, Free0, [Variable|Variables], [Use|Uses], [Rank|Ranks]) :-
    Mark =.. [Sign, Type],
    (   Sign == (#)
    ->  Use = constant(Variable), Rank = 0, Columns-Free = Columns0-Free0
    ;   select(column(Rank, Variable, Other), Columns0, Columns),
        fits(Type, Other),
        Use = old, Free = Free0
    ;   Sign \== (+),
        select(column(_, Variable, Other), Free0, Free),
        fits(Type, Other),
        Use = bound(Variable-Other), Rank = 0, Columns = Columns0
    ;   Sign \== (+),
        Use = new(Variable-Type), Rank = 0, Columns-Free = Columns0-Free0
    ),
    arguments(Marks, Columns, Free, Variables, Uses, Ranks).

fits(Type, Other) :- ( Type == Other -> true ; Type == any -> true ; Other == any ).

sorted_uses([], [], [], []).
sorted_uses([Use|Uses], New, Bound, Constants) :-
    sorted_uses(Uses, New0, Bound0, Constants0),
    ( Use = new(Pair) -> New = [Pair|New0] ; New = New0 ),
    ( Use = bound(Pair) -> Bound = [Pair|Bound0] ; Bound = Bound0 ),
    ( Use = constant(Constant) -> Constants = [Constant|Constants0] ; Constants = Constants0 ).

%!  chosen(+Pairs, +Body, -Variables) is nondet.
%
%   Variables are distinct columns of Body, one of the type of each Variable-Type pair.

chosen(Pairs, Body, Variables) :-
    foldl(choose, Pairs, Variables, Body.columns, _).

choose(_-Type, Variable, Columns, Rest) :-
    select(column(_, Variable, Other), Columns, Rest),
    fits(Type, Other).

%!  key_set(+Body, -Set) is det.
%
%   Set has a bit for the key of each row.

key_set(Body, Set) :- keys(Body.rows, 0, Set).

keys([], Set, Set).
keys([Key-_|Rows], Set0, Set) :-
    Set1 is Set0 \/ 1<<Key,
    keys(Rows, Set1, Set).

%!  occurs_in(+Variable, +Term) is semidet.

occurs_in(Variable, Term) :-
    term_variables(Term, Variables),
    member(Other, Variables),
    Other == Variable,
    !.
