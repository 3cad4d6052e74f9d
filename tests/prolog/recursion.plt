:- begin_tests(recursion).
:- use_module('../../prolog/background').
:- use_module('../../prolog/deadlines').
:- use_module('../../prolog/program').
:- use_module('../../prolog/recursion').
:- use_module('../../prolog/store').
:- use_module(library(prolog_code)).
:- use_module(library(random)).

%   Each problem has a naive definition, truth/2, which labels the examples and the held-out cases.

list_rules([ (head([H|_], H) :- true), (tail([_|T], T) :- true), (cons(H, T, [H|T]) :- true),
             empty([]), zero(0), (even(X) :- 0 =:= X mod 2), (odd(X) :- 1 =:= X mod 2),
             (geq(X, Y) :- X >= Y), (next(X, Y) :- Y is X+1), (add(X, Y, Z) :- Z is X+Y),
             (faulty(X) :- X > nothing), (endless(X) :- endless([X]))
           ]).
list_modes([ head(+list, -int), tail(+list, -list), cons(+int, +list, -list), empty(-list),
             zero(-int), even(+int), odd(+int), geq(+int, +int), next(+int, -int),
             add(+int, +int, -int)
           ]).

list_problem(last, f(+list, -int), 7).
list_problem(member, f(+list, -int), 5).
list_problem(length, f(+list, -int), 7).
list_problem(sum, f(+list, -int), 8).
list_problem(even_length, f(+list), 6).
list_problem(sorted, f(+list), 9).
list_problem(droplast, f(+list, -list), 8).
list_problem(increments, f(+list, -list), 8).
list_problem(evens, f(+list, -list), 13).

truth(last, f(List, X)) :- last(List, X).
truth(member, f(List, X)) :- member(X, List).
truth(length, f(List, N)) :- length(List, N).
truth(sum, f(List, N)) :- sum_list(List, N).
truth(even_length, f(List)) :- length(List, N), N mod 2 =:= 0.
truth(sorted, f(List)) :- msort(List, List).
truth(droplast, f(List, Rest)) :- append(Rest, [_], List).
truth(increments, f(List, Next)) :- maplist(succ, List, Next).
truth(evens, f(List, Evens)) :- findall(X, ( member(X, List), X mod 2 =:= 0 ), Evens).
truth(one_or_two, f(List)) :- member(X, [1, 2]), memberchk(X, List).
truth(noise, Atom) :- variant_sha1(Atom, Hash), Hash @< '8'.
truth(path(Facts), f(X, Y)) :- path(Facts, [X], Y).

path(Facts, [X|_], Y) :- member(edge(X, Y), Facts).
path(Facts, [X|Seen], Y) :-
    member(edge(X, Z), Facts),
    memberchk(safe(Z), Facts),
    \+ memberchk(Z, [X|Seen]),
    path(Facts, [Z, X|Seen], Y).

random_value(int, X) :- random_between(0, 12, X).
random_value(node, X) :- random_between(1, 25, X).
random_value(list, List) :-
    random_between(1, 8, Length),
    length(Values, Length),
    maplist(random_value(int), Values),
    ( maybe(0.3) -> msort(Values, List) ; List = Values ).

random_argument(Mark, Value) :- arg(1, Mark, Type), random_value(Type, Value).

example(Problem, Head, Atom) :-
    Head =.. [f|Marks],
    maplist(random_argument, Marks, Values),
    (   Marks = [_, -(_)],
        maybe,
        Values = [Input, _],
        findall(f(Input, Output), truth(Problem, f(Input, Output)), Atoms),
        random_member(Atom, Atoms)
    ->  true
    ;   Atom =.. [f|Values]
    ).

examples(Problem, Head, Count, Positives, Negatives) :-
    findall(Atom, ( between(1, Count, _), example(Problem, Head, Atom) ), Atoms),
    partition(truth(Problem), Atoms, Positives, Negatives).

add_clause(Theory, (Head :- Body)) :- !, add_rule(Theory, rule(Head, Body, 1, [])).
add_clause(Theory, Fact) :- add_fact(Theory, Fact).

learnt(Problem, Background, Head, Modes, Seconds-Longest, Clauses) :-
    set_random(seed(1)),
    ( Problem = path(_) -> Count = 500 ; Count = 150 ),
    examples(Problem, Head, Count, Positives, Negatives),
    deadline(Seconds, Deadline),
    trie_new(Troubles),
    Task = task{background:background(Theory, Troubles), head:Head, modes:Modes,
                deadline:Deadline},
    with_theory(Theory, plunit_recursion:(
        maplist(add_clause(Theory), Background),
        prepare(Theory, [], plain),
        recursive_rules(Task, Positives, Negatives, Longest, Clauses))).

%   Runs the clauses naively, and gives up on a call that is already under way.

proves(Clauses, Callers, Goal) :-
    (   Goal = (One, Other)
    ->  proves(Clauses, Callers, One),
        proves(Clauses, Callers, Other)
    ;   predicate_property(system:Goal, built_in)
    ->  call(Goal)
    ;   \+ ( member(Caller, Callers), Caller =@= Goal ),
        copy_term(Goal, Call),
        member(Clause, Clauses),
        copy_term(Clause, Copy),
        ( ( Copy = (Head :- Body) ; Copy = Head-Body ) -> true ; Head-Body = Copy-true ),
        Head = Goal,
        proves(Clauses, [Call|Callers], Body)
    ).

mistakes(Problem, Background, Head, Learnt, Mistakes) :-
    examples(Problem, Head, 200, Positives, Negatives),
    append(Learnt, Background, Clauses),
    exclude(proves(Clauses, []), Positives, Missed),
    include(proves(Clauses, []), Negatives, Covered),
    append(Missed, Covered, Mistakes).

literals(Clauses, Count) :-
    aggregate_all(count, ( member(Head-Body, Clauses),
                           comma_list((Head, Body), Goals),
                           member(Goal, Goals),
                           Goal \== true ), Count).

list_theory(Problem, Head, Limits, Clauses) :-
    list_rules(Rules),
    list_modes(Modes),
    learnt(Problem, Rules, Head, Modes, Limits, Clauses).

test(lists, [forall(list_problem(Problem, Head, Size)), true(Mistakes-Count == []-Size)]) :-
    list_theory(Problem, Head, 60-inf, Clauses),
    list_rules(Rules),
    mistakes(Problem, Rules, Head, Clauses, Mistakes),
    literals(Clauses, Count).
test(two_bases_with_constants, Mistakes-Count == []-7) :-
    list_rules(Rules),
    learnt(one_or_two, Rules, f(+list), [head(+list, #(int)), tail(+list, -list)], 60-inf, Clauses),
    mistakes(one_or_two, Rules, f(+list), Clauses, Mistakes),
    literals(Clauses, Count).
test(faulty_background, Count == 5) :-
    list_rules(Rules),
    Modes = [faulty(+int), endless(+list), head(+list, -int), tail(+list, -list)],
    learnt(member, Rules, f(+list, -int), Modes, 60-inf, Clauses),
    literals(Clauses, Count).

graph(Facts) :-
    set_random(seed(2)),
    findall(edge(X, Y), ( between(1, 55, _), random_value(node, X), random_value(node, Y) ), Edges),
    findall(safe(X), ( between(1, 25, X), maybe(0.7) ), Safe),
    append([edge(1, 2), edge(2, 1)|Edges], Safe, All),
    sort(All, Facts).

test(cyclic_graph, [ forall(member(Head-Modes,
                                   [ f(+node, -node)-[edge(+node, -node), safe(+node)],
                                     f(+node, +node)-[link(+node, -node), safe(+node)],
                                     f(?(node), ?(node))-[edge(?(any), ?(any)), safe(?(any))] ])),
                     true(Mistakes-Count == []-6) ]) :-
    graph(Facts),
    Background = [(link(X, Y) :- edge(X, Y))|Facts],
    learnt(path(Facts), Background, Head, Modes, 60-inf, Clauses),
    mistakes(path(Facts), Background, Head, Clauses, Mistakes),
    literals(Clauses, Count).
test(engine_ends_on_cycles, Found-Troubles == Expected-[]) :-
    graph(Facts),
    Rules = [(link(X, Y) :- edge(X, Y))|Facts],
    learnt(path(Facts), Rules, f(+node, -node), [link(+node, -node), safe(+node)], 60-inf, Clauses),
    findall((Head :- Body), member(Head-Body, Clauses), All, Rules),
    trie_new(Counts),
    with_theory(Theory, plunit_recursion:(
        maplist(add_clause(Theory), All),
        prepare(Theory, [], plain),
        background_call(background(Theory, Counts), f(1, End), [End], Call),
        findall(End, Call, Found))),
    troubles(background(Theory, Counts), Troubles),
    setof(Node, path(Facts, [1], Node), Expected).
test(no_cycle_that_the_engine_would_not_table, fail) :-
    graph(Facts),
    learnt(path(Facts), [(link(X, Y) :- edge(X, Z), Y is Z)|Facts], f(+node, -node),
           [link(+node, -node), safe(+node)], 60-6, _).

test(too_long, fail) :- list_theory(last, f(+list, -int), 60-6, _).
test(deadline, fail) :- list_theory(last, f(+list, -int), -1-inf, _).
test(noise, fail) :- list_theory(noise, f(+list), 60-8, _).

:- end_tests(recursion).
