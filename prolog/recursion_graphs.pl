:- module(recursion_graphs,
          [ call_graph/5,               % +World, +Steps, +Roots, +Most, -Graph
            is_acyclic/1,               % +Graph
            reached/4                   % +Graph, +Edges, +Root, -States
          ]).
:- use_module(recursion_bodies, [all_hold/2, keep_going/1]).
:- use_module(library(apply), [foldl/5, maplist/3]).
:- use_module(library(lists), [member/2]).
:- set_prolog_flag(optimise, true).

/** <module> The calls that a recursion makes, as a graph

A state is Inputs-Outputs, the arguments of a call. A step is step(Inputs, Goals, Next): Goals lead
from the inputs of the head to those of the recursive call. The outputs are handed on unchanged.

A graph is a dict of:

  - roots: the number of the state of each example. Numbers start at 1
  - states: Number-State pairs
  - edges: Number-edge(State, Values), with the values of the variables of the step
  - next: a term with a list of Edge-State numbers for each state
*/

%!  call_graph(+World, +Steps, +Roots, +Most, -Graph) is semidet.
%
%   Fails if Steps lead from the states Roots along more than Most edges.

call_graph(World, Steps, Roots, Most, Graph) :-
    trie_new(Seen),
    foldl(visit(Seen), Roots, Numbers, States, Tail),
    explore(States, Tail, walk(World, Steps, Seen, Most), 0, Edges, Lists),
    compound_name_arguments(Next, next, Lists),
    Graph = graph{roots:Numbers, states:States, edges:Edges, next:Next}.

visit(Seen, State, Number, Queue, Tail) :-
    (   trie_lookup(Seen, State, Number)
    ->  Queue = Tail
    ;   trie_property(Seen, value_count(Count)),
        Number is Count+1,
        trie_insert(Seen, State, Number),
        Queue = [Number-State|Tail]
    ).

explore(Queue, Tail, _, _, [], []) :-
    Queue == Tail,
    !,
    Tail = [].
explore([_-State|Queue], Tail0, Walk, Count0, Edges, [Links|Lists]) :-
    Walk = walk(World, Steps, Seen, Most),
    keep_going(World),
    findall(Next-edge(State, Values), move(World, Steps, State, Next, Values), Moves),
    foldl(link(Seen), Moves, Links, at(Count0, Edges, Tail0), at(Count, Later, Tail)),
    Count =< Most,
    explore(Queue, Tail, Walk, Count, Later, Lists).

move(World, Steps, Inputs-Outputs, Next-Outputs, Values) :-
    member(step(Inputs0, Goals, Next), Steps),
    term_variables(Inputs0-Goals, Values),
    Inputs0 = Inputs,
    all_hold(Goals, World).

link(Seen, Next-Edge, Number-To, at(Count, [Number-Edge|Edges], Tail0), at(Number, Edges, Tail)) :-
    Number is Count+1,
    visit(Seen, Next, To, Tail0, Tail).

%!  is_acyclic(+Graph) is semidet.

is_acyclic(Graph) :-
    compound_name_arity(Graph.next, _, Count),
    compound_name_arity(Marks, marks, Count),
    ends(Graph.roots, Graph.next, Marks).

ends([], _, _).
ends([State|States], Next, Marks) :-
    arg(State, Marks, Mark),
    (   var(Mark)
    ->  Mark = entered(Left),
        arg(State, Next, Links),
        maplist(arg(2), Links, Targets),
        ends(Targets, Next, Marks),
        Left = true
    ;   Mark == entered(true)
    ),
    ends(States, Next, Marks).

%!  reached(+Graph, +Edges, +Root, -States) is det.
%
%   States is the bit set of those that Root reaches by the bit set Edges, which is -1 for all.

reached(Graph, Edges, Root, States) :-
    enter(Root, Graph.next, Edges, 0, States).

enter(State, Next, Edges, States0, States) :-
    States1 is States0 \/ 1<<State,
    arg(State, Next, Links),
    follow(Links, Next, Edges, States1, States).

follow([], _, _, States, States).
follow([Edge-State|Links], Next, Edges, States0, States) :-
    (   ( Edges < 0 -> true ; getbit(Edges, Edge) =:= 1 ),
        getbit(States0, State) =:= 0
    ->  enter(State, Next, Edges, States0, States1)
    ;   States1 = States0
    ),
    follow(Links, Next, Edges, States1, States).
