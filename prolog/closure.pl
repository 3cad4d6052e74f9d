:- module(closure,
          [ closure_edges/3,            % +Theory, +Goal, -Edges
            closure/2                   % +Edges, -Groups
          ]).
:- use_module(goals, [definition/2, goal_kind/3]).
:- use_module(program, [opaque/2]).
:- autoload(library(apply), [foldl/5, maplist/3]).
:- autoload(library(assoc), [get_assoc/3, ord_list_to_assoc/2]).
:- autoload(library(lists), [member/2, select/3]).
:- autoload(library(pairs), [group_pairs_by_key/2]).
:- set_prolog_flag(optimise, true).

/** <module> All pairs of a transitive closure, the commonest recursion, without a table
*/

%!  closure_edges(+Theory, +Goal, -Edges) is semidet.
%
%   True when Goal asks for the whole transitive closure of some ground facts, the pairs Edges.

closure_edges(Theory, Goal, Edges) :-
    functor(Goal, Name, 2),
    functor(Path, Name, 2),
    Goal =@= Path,
    \+ opaque(Theory, Path),
    findall(Path-Body, definition(Theory, rule(Path, Body, _, _)), Rules),
    select(Path-Edge, Rules, [Recursion]),
    goal_kind(Theory, Edge, facts),
    Path =.. [_, X, Y],
    term_variables(Edge, Variables),
    ( Variables == [X, Y] ; Variables == [Y, X] ),
    transitive_rule(step(X, Y, Path, Edge), Expected),
    Recursion =@= Expected,
    !,
    findall(X-Y, Theory:Edge, Edges),
    ground(Edges).

transitive_rule(Step, Path-Body) :-
    copy_term(Step, step(X, Y, Path, _)),
    copy_term(Step, step(X, Z, PathIn, EdgeIn)),
    copy_term(Step, step(Z, Y, PathOut, EdgeOut)),
    member(In-Out, [PathIn-EdgeOut, EdgeIn-PathOut, PathIn-PathOut]),
    member(Body, [(In, Out), (Out, In)]).

%!  closure(+Edges, -Groups) is det.
%
%   Groups are From-Reachable, in standard order. Searching a graph of linked terms
%   node(LastSearch, Name, Successors) takes a fraction of the time of filling a table.

closure(Edges, Groups) :-
    sort(Edges, Sorted),
    group_pairs_by_key(Sorted, Adjacent),
    maplist(unlinked_node, Adjacent, Nodes),
    ord_list_to_assoc(Nodes, Index),
    maplist(link(Index), Adjacent, Nodes),
    foldl(search, Nodes, Groups, 1, _).

unlinked_node(From-_, From-node(0, From, _)).

link(Index, _-Tos, _-node(_, _, Next)) :-
    maplist(named_node(Index), Tos, Next).

named_node(Index, Name, Node) :-
    (   get_assoc(Name, Index, Node)
    ->  true
    ;   Node = node(0, Name, [])
    ).

search(From-node(_, _, Next), From-Reachable, Search, Later) :-
    visit(Next, Search, Names, []),
    sort(Names, Reachable),
    Later is Search+1.

visit([], _, Names, Names).
visit([Node|Nodes], Search, Names, Rest) :-
    Node = node(Last, Name, Next),
    (   Last == Search
    ->  visit(Nodes, Search, Names, Rest)
    ;   nb_setarg(1, Node, Search),
        Names = [Name|Below],
        visit(Next, Search, Below, Beside),
        visit(Nodes, Search, Beside, Rest)
    ).
