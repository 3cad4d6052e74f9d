:- module(graph,
          [ dependency_graph/2          % +Theory, -Graph
          ]).
:- use_module(dependencies, [calls/3]).
:- use_module(goals, [conditional/5, goal_kind/3, subgoal/3]).
:- use_module(store, [defined/3]).
:- use_module(library(lists), [append/3, list_to_set/2, member/2]).
:- use_module(library(ordsets), [ord_memberchk/2]).

/** <module> A theory's dependency graph, as data for the host to draw
*/

%!  dependency_graph(+Theory, -Graph) is det.
%
%   Graph is graph(Nodes, Edges). A node is Indicator-Kind, where Kind is a storage of defined/3, or
%   `foreign` for what is called and not defined. An edge is edge(Caller, Callee, Sign). Sign is
%   `negative` if any of the calls is under a negation, and otherwise `positive`.

dependency_graph(Theory, graph(Nodes, Edges)) :-
    findall(Name/Arity-Kind, (defined(Theory, Head, Kind), functor(Head, Name, Arity)), Own),
    findall(Callee-foreign,
            ( member(Caller-rules, Own),
              calls(Theory, Caller, Goal),
              node(Theory, Goal, Callee-foreign)
            ),
            Foreign),
    append(Own, Foreign, All),
    list_to_set(All, Nodes),
    findall(Edge, (member(Caller-rules, Own), edge(Theory, Caller, Edge)), Edges).

edge(Theory, Caller, edge(Caller, Callee, Sign)) :-
    findall(Called, (calls(Theory, Caller, Goal), node(Theory, Goal, Called-_)), Calls),
    findall(Called, (negates(Theory, Caller, Goal), node(Theory, Goal, Called-_)), Negations),
    list_to_set(Calls, Callees),
    sort(Negations, Negated),
    member(Callee, Callees),
    ( ord_memberchk(Callee, Negated) -> Sign = negative ; Sign = positive ).

node(Theory, Goal, Name/Arity-Kind) :-
    callable(Goal),
    goal_kind(Theory, Goal, Found),
    memberchk(Found, [facts, rules, foreign]),
    Kind = Found,
    functor(Goal, Name, Arity).

%   negates(+Theory, +Caller, -Goal): a rule for Caller can succeed because Goal fails.

negates(Theory, Caller, Goal) :-
    calls(Theory, Caller, Outer),
    nonvar(Outer),
    negated(Outer, Inner),
    subgoal(Theory, Inner, Goal).

negated(\+ Goal, Goal).
negated(forall(Each, _), Each).
negated(Conditional, Test) :-
    conditional(Conditional, _, Test, _, Else),
    Else \== fail.
