:- module(dependencies,
          [ calls/3,                    % +Theory, +Indicator, -Goal
            reachable/3,                % +Theory, +Goal, -Indicators
            components/2,               % +Theory, -Components
            tabled_groups/2             % +Theory, -Groups
          ]).
:- use_module(goals, [definition/2, goal_kind/3, subgoal/3]).
:- use_module(store, [declared/2, defined/3]).
:- use_module(library(lists), [member/2, reverse/2]).

/** <module> Which predicates call which, and which recursions are Datalog

The graph is walked with tries as sets of visited predicates, in time linear in the rules.
*/

%!  calls(+Theory, +Indicator, -Goal) is nondet.
%
%   True when Goal occurs in a rule for the predicate Indicator.

calls(Theory, Indicator, Goal) :-
    proper_rule(Theory, Indicator, _, Body),
    subgoal(Theory, Body, Goal).

proper_rule(Theory, Name/Arity, Head, Body) :-
    functor(Head, Name, Arity),
    defined(Theory, Head, rules),
    definition(Theory, rule(Head, Body, Id, _)),
    Id \== fact.

own_predicate(Theory, Goal, Name/Arity) :-
    nonvar(Goal),
    defined(Theory, Goal, _),
    functor(Goal, Name, Arity).

callees(Theory, Caller, Callees) :-
    findall(Callee, (calls(Theory, Caller, Goal), own_predicate(Theory, Goal, Callee)), All),
    sort(All, Callees).

%!  reachable(+Theory, +Goal, -Indicators) is det.
%
%   Indicators are the theory's predicates that Goal calls, directly or not, callers first.

reachable(Theory, Goal, Indicators) :-
    findall(Root, (subgoal(Theory, Goal, Sub), own_predicate(Theory, Sub, Root)), Roots),
    trie_new(Seen),
    visit(Roots, callees(Theory), Seen, [], Indicators).

%   visit(+Nodes, :Successors, +Seen, +Finished0, -Finished): depth first, latest finished first.

visit([], _, _, Finished, Finished).
visit([Node|Nodes], Successors, Seen, Finished0, Finished) :-
    (   trie_insert(Seen, Node)
    ->  call(Successors, Node, Next),
        visit(Next, Successors, Seen, Finished0, Finished1),
        visit(Nodes, Successors, Seen, [Node|Finished1], Finished)
    ;   visit(Nodes, Successors, Seen, Finished0, Finished)
    ).

%!  components(+Theory, -Components) is det.
%
%   Components are the sets of predicates that call each other, callees first (Kosaraju).

components(Theory, Components) :-
    trie_new(Edges),
    findall(Caller, (defined(Theory, Head, rules), own_predicate(Theory, Head, Caller)), Nodes),
    forall(( member(Caller, Nodes), callees(Theory, Caller, Callees), member(Callee, Callees) ),
           ( trie_insert(Edges, to(Caller, Callee)), trie_insert(Edges, from(Callee, Caller)) )),
    trie_new(Seen),
    visit(Nodes, neighbours(Edges, to), Seen, [], Order),
    trie_new(Placed),
    findall(Component,
            ( member(Node, Order),
              visit([Node], neighbours(Edges, from), Placed, [], Component),
              Component \== []
            ),
            CallersFirst),
    reverse(CallersFirst, Components).

neighbours(Edges, Direction, Node, Neighbours) :-
    Edge =.. [Direction, Node, Neighbour],
    findall(Neighbour, trie_gen(Edges, Edge), Neighbours).

%!  tabled_groups(+Theory, -Groups) is det.
%
%   Groups are the sets of predicates that are tabled together: each Datalog recursion, and the
%   predicates that a `table` directive names.

tabled_groups(Theory, Groups) :-
    components(Theory, Components),
    trie_new(Datalog),
    findall(Group,
            ( member(Component, Components),
              tabled_group(Theory, Datalog, Component, Group),
              Group \== []
            ),
            Groups).

tabled_group(Theory, Datalog, Component, Group) :-
    (   datalog_component(Theory, Datalog, Component),
        \+ ( member(First, Component),
             declared(Theory, first(First)),
             recursive(Theory, Component)
           ),
        forall(member(Predicate, Component), trie_insert(Datalog, Predicate)),
        recursive(Theory, Component)
    ->  Group = Component
    ;   findall(Predicate,
                ( member(Predicate, Component), once(declared(Theory, tabled(Predicate, _))) ),
                Group)
    ).

recursive(Theory, [Only]) :-
    !,
    callees(Theory, Only, Callees),
    memberchk(Only, Callees).
recursive(_, _).

datalog_component(Theory, Datalog, Component) :-
    forall(( member(Predicate, Component), proper_rule(Theory, Predicate, Head, Body) ),
           (   flat(Head),
               forall(subgoal(Theory, Body, Goal),
                      ( goal_kind(Theory, Goal, Kind),
                        datalog_goal(Kind, Goal, within(Theory, Datalog, Component))
                      ))
           )).

datalog_goal(facts, Goal, _) :- flat(Goal).
datalog_goal(missing, _, _).
datalog_goal(python, Goal, _) :- flat(Goal).
datalog_goal(foreign, Goal, within(Theory, _, _)) :- nonvar(Goal), \+ declared(Theory, trusted).
datalog_goal(test, Goal, _) :- Goal \== !, flat(Goal).
datalog_goal(arithmetic, Goal, _) :- Goal \= (_ is _).
datalog_goal(pure, Goal, _) :- memberchk(Goal, [dif(_, _), between(_, _, _)]), flat(Goal).
datalog_goal(rules, Goal, within(_, Datalog, Component)) :-
    flat(Goal),
    functor(Goal, Name, Arity),
    ( trie_lookup(Datalog, Name/Arity, _) -> true ; memberchk(Name/Arity, Component) ).
datalog_goal(control(_), Goal, within(Theory, _, Component)) :-
    (   memberchk(Goal, [(_, _), (_ ; _), \+ _, forall(_, _)])
    ->  true
    ;   memberchk(Goal, [(Test -> _), once(Test)]),
        \+ ( subgoal(Theory, Test, Sub),
             own_predicate(Theory, Sub, Predicate),
             memberchk(Predicate, Component)
           )
    ).

flat(Goal) :-
    \+ ( compound(Goal), arg(_, Goal, Argument), compound(Argument) ).
