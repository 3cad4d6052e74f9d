:- module(closure,
          [ closure_graph/3,            % +Theory, +Goal, -Graph
            closure/2                   % +Graph, -Groups
          ]).
:- use_module(dependencies, [reachable/3]).
:- use_module(goals, [conjunction/2, conjuncts/2, definition/2, goal_kind/3]).
:- use_module(prelude, [with_trie/2]).
:- use_module(program, [opaque/2]).
:- use_module(store, [declared/2]).
:- use_module(translate, [code/3, running/3]).
:- autoload(library(apply), [foldl/5, maplist/3]).
:- autoload(library(assoc), [get_assoc/3, ord_list_to_assoc/2]).
:- autoload(library(lists), [append/3, member/2, select/3]).
:- autoload(library(occurs), [free_of_var/2]).
:- autoload(library(pairs), [group_pairs_by_key/2, pairs_values/2]).
:- set_prolog_flag(optimise, true).

/** <module> All pairs of a transitive closure, the commonest recursion, without a table

A graph is graph(Firsts, Steps), two lists of ground pairs From-To. A path in it is one of Firsts,
and then any number of Steps.
*/

%!  closure_graph(+Theory, +Goal, -Graph) is semidet.
%
%   True when Goal, which is tabled, asks for the ends of all the paths in Graph.

closure_graph(Theory, Goal, Graph) :-
    functor(Goal, Name, 2),
    functor(Path, Name, 2),
    Goal =@= Path,
    \+ opaque(Theory, Path),
    findall(rule(Path, Body, Id), definition(Theory, rule(Path, Body, Id, _)), Rules),
    select(Base, Rules, [Recursion]),
    (   plain_graph(Theory, Base, Recursion, Graph)
    ;   left_graph(Theory, Base, Recursion, Graph)
    ),
    !.

%   The closure of some facts, whichever way its rule is written.

plain_graph(Theory, rule(Path, Edge, _), rule(Head, Body, _), graph(Edges, Edges)) :-
    goal_kind(Theory, Edge, facts),
    Path =.. [_, X, Y],
    term_variables(Edge, Variables),
    ( Variables == [X, Y] ; Variables == [Y, X] ),
    transitive_rule(step(X, Y, Path, Edge), Expected),
    Head-Body =@= Expected,
    !,
    findall(X-Y, Theory:Edge, Edges),
    ground(Edges).

transitive_rule(Step, Path-Body) :-
    copy_term(Step, step(X, Y, Path, _)),
    copy_term(Step, step(X, Z, PathIn, EdgeIn)),
    copy_term(Step, step(Z, Y, PathOut, EdgeOut)),
    member(In-Out, [PathIn-EdgeOut, EdgeIn-PathOut, PathIn-PathOut]),
    member(Body, [(In, Out), (Out, In)]).

%   The rule `path(X, Y) if path(X, Z), Step`, where Step is any Datalog that does not read X. As in
%   a table, Step is called only where a path ends, but here once for all the paths that end there.

left_graph(Theory, rule(Path, First, BaseId), rule(Head, Body, Id), graph(Firsts, Steps)) :-
    Path =.. [Name, From, To],
    \+ declared(Theory, tabled(Name/2, _)),
    conjuncts(Body, [Call|Conditions]),
    compound(Call),
    Call =.. [Name, Start, Z],
    Head =.. [Name, X, Y],
    [X, Y, Start, Z] =@= [A, _, A, _],
    conjunction(Conditions, Step),
    free_of_var(X, Step),
    reachable(Theory, (First, Step), Called),
    \+ memberchk(Name/2, Called),
    rule_code(Theory, BaseId, First, FirstCode),
    rule_code(Theory, Id, Step, StepCode),
    ground_pairs(From-To, FirstCode, Firsts),
    pairs_values(Firsts, Ends),
    with_trie(Seen, steps(Ends, step(Z-Y, StepCode), Seen, Steps)).

rule_code(Theory, Id, Goal, Theory:Code) :-
    running(Theory, Id, Context),
    code(Context, Goal, Code).

steps([], _, _, []).
steps([Node|Nodes], Step, Seen, Steps) :-
    (   trie_insert(Seen, Node)
    ->  Step = step(From-To, Code),
        ground_pairs(From-To, ( From = Node, Code ), Leaving)
    ;   Leaving = []
    ),
    pairs_values(Leaving, Ends),
    append(Ends, Nodes, Waiting),
    append(Leaving, Later, Steps),
    steps(Waiting, Step, Seen, Later).

%   ground_pairs(+Pair, :Code, -Pairs): the distinct solutions. It fails if one is not ground.

ground_pairs(Pair, Code, Pairs) :-
    with_trie(Found,
              ( forall(Code, ( ground(Pair), ignore(trie_insert(Found, Pair)) )),
                findall(Pair, trie_gen(Found, Pair), Pairs)
              )).

%!  closure(+Graph, -Groups) is det.
%
%   Groups are From-Reachable, in standard order. Searching a graph of linked terms
%   node(LastSearch, Name, Successors) takes a fraction of the time of filling a table.

closure(graph(Firsts, Steps), Groups) :-
    adjacent(Steps, Adjacent),
    maplist(unlinked_node, Adjacent, Nodes),
    ord_list_to_assoc(Nodes, Index),
    maplist(link(Index), Adjacent, Nodes),
    adjacent(Firsts, Starts),
    foldl(search(Index), Starts, Groups, 1, _).

adjacent(Edges, Adjacent) :-
    sort(Edges, Sorted),
    group_pairs_by_key(Sorted, Adjacent).

unlinked_node(From-_, From-node(0, From, _)).

link(Index, _-Tos, _-node(_, _, Next)) :-
    maplist(named_node(Index), Tos, Next).

named_node(Index, Name, Node) :-
    (   get_assoc(Name, Index, Node)
    ->  true
    ;   Node = node(0, Name, [])
    ).

search(Index, From-Tos, From-Reachable, Search, Later) :-
    maplist(named_node(Index), Tos, Next),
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
