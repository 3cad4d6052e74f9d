:- module(answers,
          [ answer/3,                   % +Theory, +Goal, ?Row
            answers/5                   % +Theory, +Goal, +Row, +Limit, -Values
          ]).
:- use_module(goals, [definition/2, goal_kind/3]).
:- use_module(prelude, [with_trie/2]).
:- use_module(program, [group/3, opaque/2, sorted_table/4]).
:- use_module(shortcuts, [shortcut/2]).
:- use_module(store, [declared_for/3, may_lack_cells/1]).
:- use_module(translate, [query_code/5, renamed/4]).
:- autoload(library(apply), [foldl/5, maplist/3]).
:- autoload(library(assoc), [get_assoc/3, ord_list_to_assoc/2]).
:- autoload(library(lists), [member/2, select/3]).
:- autoload(library(pairs), [group_pairs_by_key/2]).
:- set_prolog_flag(optimise, true).

/** <module> The distinct answers to a query

Row is a term whose arguments are the variables that the host wants to see.
*/

%!  answer(+Theory, +Goal, ?Row) is nondet.
%
%   True once for each distinct Row for which Goal holds, in Prolog's order.

answer(Theory, Goal, Row) :-
    query_code(Theory, query, Goal, Row, Code),
    (   ground(Row)
    ->  (   ground(Goal), shortcut(Theory, Goal)
        ->  true
        ;   once(Code)
        )
    ;   with_trie(Seen, new_answer(Code, Seen, Row))
    ).

new_answer(Code, Seen, Row) :-
    call(Code),
    (   \+ acyclic_term(Row)
    ->  throw(error(cyclic_answer, _))
    ;   ground(Row)
    ->  trie_insert(Seen, Row)
    ;   copy_term_nat(Row, Plain),
        trie_insert(Seen, Plain)
    ).

%!  answers(+Theory, +Goal, +Row, +Limit, -Values) is det.
%
%   Values is the number of answers, then their values one after another. Limit may be `all`.

answers(Theory, Goal, row(X, Y), all, [Count|Values]) :-
    tabled_pairs(Theory, Goal, X-Y, Groups),
    !,
    pair_values(Groups, Values),
    length(Values, Length),
    Count is Length//2.
answers(Theory, Goal, Row, Limit, [Count|Values]) :-
    Row =.. [_|Variables],
    (   Limit \== all
    ->  once(findnsols(Limit, Variables, answer(Theory, Goal, Row), Rows))
    ;   distinct_facts(Theory, Goal, Variables, Rows)
    ->  true
    ;   findall(Variables, answer(Theory, Goal, Row), Rows)
    ),
    length(Rows, Count),
    concatenated(Rows, Values).

%   The answers in a table are distinct already, if the host sees all of their variables.

tabled_pairs(Theory, Goal, X-Y, Groups) :-
    term_variables(Goal, Variables),
    Variables == [X, Y],
    goal_kind(Theory, Goal, rules),
    group(Theory, Goal, _),
    \+ may_lack_cells(Theory),
    (   closure_edges(Theory, Goal, Edges)
    ->  closure(Edges, Groups)
    ;   renamed('$tabled', Goal, [], Tabled),
        sorted_table(Theory:Tabled, Goal, X-Y, Groups)
    ).

pair_values([], []).
pair_values([X-Ys|Groups], Values) :-
    pair_values(Ys, X, Values, Rest),
    pair_values(Groups, Rest).

pair_values([], _, Rest, Rest).
pair_values([Y|Ys], X, [X, Y|Values], Rest) :-
    pair_values(Ys, X, Values, Rest).

%   Stored facts are seldom repeated, and sorting shows that sooner than a trie does.

distinct_facts(Theory, Goal, Variables, Rows) :-
    \+ ground(Variables),
    goal_kind(Theory, Goal, facts),
    \+ declared_for(Theory, input, Goal),
    \+ declared_for(Theory, partial, Goal),
    findall(Variables, Theory:Goal, Rows),
    ground(Rows),
    sort(Rows, Distinct),
    length(Rows, Count),
    length(Distinct, Count).

concatenated([], []).
concatenated([Row|Rows], Values) :-
    lists:append(Row, Rest, Values),
    concatenated(Rows, Rest).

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
