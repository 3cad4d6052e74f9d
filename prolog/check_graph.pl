:- module(check_graph,
          [ graph_finding/3             % +Theory, +Entries, -Finding
          ]).
:- use_module(check_clauses).
:- use_module(dependencies, [calls/3, components/2, reachable/3]).
:- use_module(goals, [conjunction/2, conjuncts/2, goal_kind/3, indicator/2, subgoal/3]).
:- use_module(store, [declared/2, defined/3]).
:- use_module(variables, [among/2]).
:- use_module(library(lists), [member/2, nth1/3]).

/** <module> Recursion through negation, and rules that no target leads to
*/

%!  graph_finding(+Theory, +Entries, -Finding) is nondet.

graph_finding(Theory, _, finding(Id, negative_cycle(Caller, Callee), [])) :-
    components(Theory, Components),
    trie_new(Numbers),
    forall(( nth1(Number, Components, Component), member(Predicate, Component) ),
           trie_insert(Numbers, Predicate, Number)),
    normal_rule(Theory, rule(Head, Body, Id, _)),
    indicator(Head, Caller),
    trie_lookup(Numbers, Caller, Own),
    negated(Theory, Body, Goal),
    indicator(Goal, Callee),
    trie_lookup(Numbers, Callee, Own),
    \+ descends(Head, Body, Goal).
graph_finding(Theory, Entries, finding(Id, unreachable(Predicate), [])) :-
    memberchk(entry(target, _, _), Entries),
    forall(member(entry(target, _, Target), Entries), defined(Theory, Target, _)),
    findall(Goal, root(Theory, Entries, Goal), Roots),
    conjunction(Roots, Start),
    reachable(Theory, Start, Reached),
    \+ ( member(Caller, Reached), calls(Theory, Caller, Late), could_be_any(Theory, Late) ),
    set_of(Each, member(Each, Reached), Live),
    defined(Theory, Head, rules),
    indicator(Head, Predicate),
    \+ in_set(Predicate, Live),
    once(written_rule(Theory, rule(Head, _, Id, _))).

negated(Theory, Body, Goal) :-
    subgoal(Theory, Body, Negation),
    nonvar(Negation),
    Negation = (\+ Inner),
    subgoal(Theory, Inner, Goal),
    callable(Goal).

%   A call on a part of the head's argument, or on a computed number, is not about the same thing.

descends(Head, Body, Goal) :-
    compound(Goal),
    arg(_, Goal, Variable),
    var(Variable),
    (   compound(Head),
        arg(_, Head, Whole),
        compound(Whole),
        among(Variable, Whole)
    ;   conjuncts(Body, Conditions),
        member(Condition, Conditions),
        subsumes_term(_ is _, Condition),
        arg(1, Condition, Computed),
        Computed == Variable
    ).

root(Theory, Entries, Goal) :-
    member(Entry, Entries),
    Entry \= entry(first, _, _),
    entry_goal(Theory, Entry, Goal).
root(Theory, _, Body) :-
    ( declared(Theory, learned(_, Body, _)) ; declared(Theory, operational((_ :- Body))) ).

could_be_any(Theory, Goal) :-
    goal_kind(Theory, Goal, late),
    \+ ( compound(Goal), compound_name_arity(Goal, >>, _) ).
