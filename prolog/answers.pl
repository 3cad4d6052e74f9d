:- module(answers,
          [ answer/3,                   % +Theory, +Goal, ?Row
            answers/5                   % +Theory, +Goal, +Row, +Limit, -Values
          ]).
:- use_module(closure, [closure/2, closure_graph/3]).
:- use_module(goals, [goal_kind/3]).
:- use_module(prelude, [with_trie/2]).
:- use_module(program, [group/3, sorted_table/4]).
:- use_module(shortcuts, [shortcut/2]).
:- use_module(store, [declared_for/3, may_lack_cells/1]).
:- use_module(translate, [query_code/5, renamed/4]).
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
    (   closure_graph(Theory, Goal, Graph)
    ->  closure(Graph, Groups)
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
