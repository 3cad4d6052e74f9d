:- module(plans,
          [ adapt/6                     % +Case, +Goals, +Carried, +MaxRepair, +Theory, -Result
          ]).
:- use_module(claims, [denial/2, holds/2]).
:- use_module(goals, [has_cut/1]).
:- use_module(names, [variable_names/4]).
:- use_module(prelude, [guarded_catch/3]).
:- use_module(program, [prepare/3]).
:- use_module(store, [stored_rule/2]).
:- use_module(library(apply), [exclude/3, maplist/2, partition/4]).
:- use_module(library(lists), [append/3, member/2, reverse/2]).
:- use_module(library(ordsets), [ord_union/3]).

/** <module> Replaying a carried plan, and repairing it

A theory describes its actions as STRIPS does, by action(Action, Needs, Adds, Deletes), and its
first state by initially(Fluent). A state is an ordered set of ground fluents. Every step of a plan,
carried or not, is taken by result/4, so a plan that reaches the goals is valid in that theory.
*/

max_states(5000).                       % of one repair

%!  adapt(+Case, +Goals, +Carried, +MaxRepair, +Theory, -Result) is det.
%
%   Result is as for replay/5, with Goals for the answer. A move is move(Action, Status, 0, Lacks),
%   where Lacks are the needs for want of which it was dropped. MaxRepair bounds a repair's steps.

adapt(Case, Goals, Carried, MaxRepair, Theory, Outcome-Names) :-
    Outcome = outcome(Answers, Moves, Stuck, Inferences),
    prepare(Theory, Case, plain),
    statistics(inferences, Before),
    findall(Fluent, holds(Theory, initially(Fluent)), Fluents),
    must_be(ground, Fluents),
    sort(Fluents, Start),
    World = world(Theory, Goals, MaxRepair),
    replayed(Carried, World, Start, End0, Replayed, []),
    (   repair(World, reaches(Goals), End0, End, Last, [])
    ->  finished(Goals, End, Replayed, Last, Answers-Moves-Stuck)
    ;   End0 \== Start,                 % the carried steps may have led to a dead end
        repair(World, reaches(Goals), Start, End, Last, [])
    ->  findall(move(Action, dropped, 0, []), member(Action, Carried), Dropped),
        finished(Goals, End, Dropped, Last, Answers-Moves-Stuck)
    ;   Answers-Moves = []-Replayed,
        unmet(Goals, End0, Stuck)
    ),
    statistics(inferences, After),
    Inferences is After-Before,
    variable_names(Outcome, [], anonymous, Names).

finished(Goals, State, First, Last, [Goals]-Moves-[]) :-
    once(satisfied(Goals, State)),
    append(First, Last, Moves).

replayed([], _, State, State) --> [].
replayed([Action|Actions], World, State0, State) -->
    step(Action, World, State0, State1),
    replayed(Actions, World, State1, State).

step(Action, World, State0, State) -->
    { World = world(Theory, Goals, _) },
    (   { reaches(Goals, State0) }
    ->  dropped(Action, [], State0, State)
    ;   { result(Theory, Action, State0, State) }
    ->  [move(Action, carried, 0, [])]
    ;   { described(Theory, Action, Needs, Adds),
          \+ ( Adds \== [], reaches(Adds, State0) )
        }
    ->  (   repair(World, allows(Theory, Action), State0, State1)
        ->  { result(Theory, Action, State1, State) },
            [move(Action, carried, 0, [])]
        ;   { unmet(Needs, State0, Lacks) },
            dropped(Action, Lacks, State0, State)
        )
    ;   dropped(Action, [], State0, State)
    ).

dropped(Action, Lacks, State, State) -->
    [move(Action, dropped, 0, Lacks)].

%   described(+Theory, +Action, -Needs, -Adds): as far as can be told without a state. A body may
%   fail, or raise an error, only because the needs have not bound its variables.

described(Theory, Action, Needs, Adds) :-
    Head = action(Action, Needs, Adds, _),
    (   guarded_catch(holds(Theory, Head), error(_, _), fail)
    ;   stored_rule(Theory, rule(Head, _, _, _)),
        \+ ground(Needs)
    ),
    maplist(is_list, [Needs, Adds]).

%   applicable(+Theory, ?Action, +State, -Adds, -Deletes): the needs that a description's head lists
%   are matched before its body runs, so that the body can test and compute with what they bind.

applicable(Theory, Action, State, Adds, Deletes) :-
    Head = action(Action, Needs, Adds, Deletes),
    (   stored_rule(Theory, rule(action(_, _, _, _), Any, _, _)),
        has_cut(Any)
    ->  Goal = Head
    ;   Goal = (true, Body)
    ),
    stored_rule(Theory, rule(Head, Body, _, _)),
    listed_needs(Needs, State),
    holds(Theory, Goal),
    maplist(must_be(list), [Needs, Adds, Deletes]),
    satisfied(Needs, State).

listed_needs(Needs, State) :-
    (   nonvar(Needs),
        Needs = [Need|Others]
    ->  ( ( var(Need) ; is_denial(Need) ) -> true ; in(State, Need) ),
        listed_needs(Others, State)
    ;   true
    ).

%   result(+Theory, +Action, +State0, -State): the first description whose needs are met applies.

result(Theory, Action, State0, State) :-
    applicable(Theory, Action, State0, Adds, Deletes),
    !,
    must_be(ground, Action-Adds),
    exclude(is_deleted(Deletes), State0, Kept),
    sort(Adds, Added),
    ord_union(Kept, Added, State).

is_deleted(Deletes, Fluent) :-
    \+ \+ memberchk(Fluent, Deletes).

allows(Theory, Action, State) :-
    result(Theory, Action, State, _).

reaches(Goals, State) :-
    \+ \+ satisfied(Goals, State).

satisfied(Conditions, State) :-
    partition(is_denial, Conditions, Denials, Fluents),
    maplist(in(State), Fluents),
    \+ ( member(Denial, Denials), denial(Denial, Fluent), memberchk(Fluent, State) ).

is_denial(Condition) :- denial(Condition, _).

in(State, Fluent) :- member(Fluent, State).

unmet(Conditions, State, Unmet) :-
    findall(Each, ( member(Each, Conditions), \+ satisfied([Each], State) ), Found),
    ( Found == [] -> Unmet = Conditions ; Unmet = Found ).

%   repair(+World, :Test, +State0, -State)//: the fewest moves to a state that passes Test, by
%   breadth-first search. A node is State-Moves, with the last move first.

repair(world(Theory, _, MaxRepair), Test, State0, State, Moves, Rest) :-
    trie_new(Seen),
    trie_insert(Seen, State0),
    search([State0-[]], MaxRepair, Theory, Test, Seen, State-Reversed),
    reverse(Reversed, Found),
    append(Found, Rest, Moves).

search(Level, Depth, Theory, Test, Seen, Node) :-
    (   member(Node, Level),
        Node = State-_,
        call(Test, State)
    ->  true
    ;   Depth > 0,
        findall(Next, ( member(Each, Level), successor(Theory, Seen, Each, Next) ), Deeper),
        Deeper \== [],
        Left is Depth-1,
        search(Deeper, Left, Theory, Test, Seen, Node)
    ).

successor(Theory, Seen, State0-Moves, State-[move(Action, rederived, 0, [])|Moves]) :-
    max_states(Max),
    trie_property(Seen, value_count(Count)),
    Count < Max,
    applicable(Theory, Action, State0, _, _),
    result(Theory, Action, State0, State),
    trie_insert(Seen, State).
