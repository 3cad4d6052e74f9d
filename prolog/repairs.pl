:- module(repairs,
          [ repairs/3                   % +Inquiry, +Goal, -Repairs
          ]).
:- use_module(attempts).
:- use_module(bounds, [bound/4]).
:- use_module(changes).
:- use_module(dependencies, [calls/3, reachable/3]).
:- use_module(goals).
:- use_module(picks, [first/3]).
:- use_module(prelude, [with_trie/2]).
:- use_module(store, [defined/3, stored_fact/2]).
:- use_module(variables, [shared/3]).
:- use_module(library(apply), [foldl/4, include/3, maplist/3]).
:- use_module(library(lists), [append/3, list_to_set/2, member/2, reverse/2]).
:- use_module(library(occurs), [contains_var/2]).
:- use_module(library(pairs), [map_list_to_pairs/3, pairs_values/2]).

/** <module> The smallest changes to operational facts that make a goal true

A repair is a set of changes. The search is breadth first, so it ends at the smallest size that
works. It is guided by failure: a set grows by a change that gets some attempt past the first
condition that stops it. Each set is tried on the real goal, and only those that work are given.
*/

max_changes(4).
max_depth(8).
beam(20).
shown(3).

%!  repairs(+Inquiry, +Goal, -Repairs) is det.
%
%   Repairs are lists of changes, the mildest first. There are none if the search runs out.

repairs(Inquiry, Goal, Repairs) :-
    ( searching(Inquiry, search([[]], Inquiry, Goal, Guided)) -> true ; Guided = [] ),
    (   searching(Inquiry, single_changes(Inquiry, Goal, Guided, Single)),
        Single \== []
    ->  findall([Change], member([Change], Guided), AsSmall),
        append(AsSmall, Single, Smallest)
    ;   Smallest = Guided
    ),
    map_list_to_pairs(severity(Goal), Smallest, Keyed),
    keysort(Keyed, Sorted),
    pairs_values(Sorted, Ranked),
    with_trie(Kinds, include(new_kind(Kinds), Ranked, Distinct)),
    shown(Count),
    first(Count, Distinct, Mildest),
    maplist(with_true_bounds(Inquiry, Goal), Mildest, Repairs).

search(Sets0, Inquiry, Goal, Working) :-
    Sets0 = [Smaller|_],
    length(Smaller, Size),
    \+ max_changes(Size),
    findall(Set, (member(Set0, Sets0), larger(Inquiry, Goal, Set0, Set)), Repeated),
    list_to_set(Repeated, Sets),
    (   include(works(Inquiry, Goal), Sets, Working),
        Working \== []
    ->  true
    ;   beam(Width),
        first(Width, Sets, Beam),
        search(Beam, Inquiry, Goal, Working)
    ).

%   Failure is a poor guide under a cut, an aggregate or a second negation. So single changes are
%   also tried blindly: each fact that a rule could use, and each fact about what Goal mentions.

single_changes(Inquiry, Goal, Guided, Repairs) :-
    Inquiry = inquiry(Theory, _),
    reachable(Theory, Goal, Predicates),
    findall(Thing, mentioned([Goal], Thing), Things),
    once(findnsols(30, Fact, wanted_fact(Theory, Predicates, Things, Fact), Wanted)),
    findall([Change],
            (   member(Fact, Wanted),
                supplies(Inquiry, Fact, [], [], Change),
                works(Inquiry, Goal, [Change])
            ;   Guided \= [[_]|_],
                once(findnsols(20, Limit, limit_in(Theory, Predicates, Limit), Limits)),
                once(findnsols(20, Fact, fact_about(Theory, Predicates, Things, Fact), Facts)),
                member(Fact, Facts),
                within_budget,
                alters(Inquiry, Fact, Limits, Goal, Change)
            ),
            Repairs).

%   A lookup in a rule, for one of Things, with its other values from the lookups that it joins.

wanted_fact(Theory, Predicates, Things, Fact) :-
    member(Name/Arity, Predicates),
    functor(Head, Name, Arity),
    defined(Theory, Head, rules),
    definition(Theory, rule(Head, Body, _, _)),
    subgoal(Theory, Body, Fact),
    compound(Fact),
    changeable(Theory, Fact),
    member(Thing, Things),
    arg(1, Fact, Thing),
    (   ground(Fact)
    ->  true
    ;   subgoal(Theory, Body, Join),
        Join \== Fact,
        goal_kind(Theory, Join, facts),
        shared(Join, Fact, [_|_]),
        once(findnsols(3, Join, stored_fact(Theory, Join), Joins)),
        member(Join, Joins),
        ground(Fact)
    ),
    \+ stored_fact(Theory, Fact).

limit_in(Theory, Predicates, Limit) :-
    member(Predicate, Predicates),
    calls(Theory, Predicate, Condition),
    bound(Condition, _, _, Limit).

works(Inquiry, Goal, Changes) :-
    within_budget,
    holds_after(Inquiry, Changes, Goal).

%   "At least 700" adds nothing to "at least 620", nor does a second way to get the same fact.

new_kind(Kinds, Changes) :-
    maplist(change_kind, Changes, Kind),
    trie_insert(Kinds, Kind).

change_kind(change(Old, New, _), Kind) :-
    (   New == []
    ->  Kind = removed(Old)
    ;   compound(Old),
        keys_value(Old, _, From), number(From),
        keys_value(New, _, To), number(To)
    ->  compare(Order, From, To),
        Kind = moved(Old, Order)
    ;   Kind = made(New)
    ).

%   A change to what Goal does not mention, such as a group's rights, touches others too.

severity(Goal, Changes, Others-Severity) :-
    foldl(add_severity, Changes, 0.0, Severity),
    (   member(change(Old, New, _), Changes),
        \+ ( member(Fact, [Old, New]), compound(Fact), arg(1, Fact, Key), contains_var(Key, Goal) )
    ->  Others = 1
    ;   Others = 0
    ).

larger(Inquiry, Goal, Set0, Set) :-
    Helps = findnsols(50, Change, helps(Inquiry, Seen, 0, Goal, Change), Changes),
    with_trie(Seen, supposing(Inquiry, Set0, Helps)),
    member(Change, Changes),
    \+ ( member(change(_, Made, _), Set0), Made \== [], arg(1, Change, Made) ),
    sort([Change|Set0], Set).

%   helps(+Inquiry, +Seen, +Depth, +Goal, -Change) is nondet: Change brings the failed Goal nearer.

helps(Inquiry, Seen, Depth, Goal0, Change) :-
    Inquiry = inquiry(Theory, _),
    \+ max_depth(Depth),
    within_budget,
    copy_term_nat(Goal0, Goal),
    trie_insert(Seen, Goal),
    (   has_attempts(Theory, Goal)
    ->  attempts(Inquiry, Goal, Attempts),
        first(5, Attempts, Nearest),
        member(attempt(_, Outcomes), Nearest)
    ;   Outcomes = [failed(Goal, Goal)]
    ),
    (   append(Held, [failed(Condition, General)|Later], Outcomes)
    ->  Deeper is Depth+1,
        past(Inquiry, Seen, Deeper, stop(Held, Condition, General, Later), Change)
    ;   overriding(Inquiry, Goal, step(_, _, Proofs)),
        undoes(Inquiry, Proofs, Change)
    ).

past(Inquiry, Seen, Depth, stop(Held, Condition, General, Later), Change) :-
    Inquiry = inquiry(Theory, _),
    (   goal_kind(Theory, Condition, facts)
    ->  maplist(arg(1), Held, Needed),
        maplist(arg(1), Later, Tests),
        supplies(Inquiry, Condition, Needed, Tests, Change)
    ;   negation(Condition, Negated)
    ->  proof_trees(Inquiry, Negated, 200, Trees),
        undoes(Inquiry, Trees, Change)
    ;   has_attempts(Theory, Condition),
        helps(Inquiry, Seen, Depth, Condition, Change)
    ;   \+ goal_kind(Theory, Condition, rules),
        reverse(Held, Backwards),
        foldl(feeding, Backwards, [General], Goals),
        conjunction(Goals, Test),
        maplist(arg(1), Held, Instances),
        turns(Inquiry, Test, [Condition|Instances], Change)
    ).

%   The conditions that a test takes its values from.

feeding(Outcome, Goals0, Goals) :-
    arg(2, Outcome, General),
    (   shared(General, Goals0, [_|_])
    ->  Goals = [General|Goals0]
    ;   Goals = Goals0
    ).

%   undoes(+Inquiry, +Trees, -Change): Change makes the proved goal fail or, if no single one can,
%   breaks one rule of this proof.

undoes(Inquiry, Trees, Change) :-
    Inquiry = inquiry(Theory, _),
    findall(Goal, step_in(Trees, step(Goal, _, _)), Goals),
    findall(Body,
            ( step_in(Trees, step(Head, rule(Id), _)),
              once(definition(Theory, rule(Head, Body, Id, _)))
            ),
            Bodies),
    maplist(arg(1), Trees, Roots),
    conjunction(Roots, Whole),
    first(4, [Whole|Bodies], Parts),
    once(( member(Part, Parts),
           findall(Each, turns(Inquiry, \+ Part, Goals, Each), Changes),
           Changes \== []
         )),
    member(Change, Changes).

step_in(Trees, Step) :-
    member(Tree, Trees),
    (   Step = Tree
    ;   arg(3, Tree, Children),
        step_in(Children, Step)
    ).

%   turns(+Inquiry, +Test, +Goals, -Change): Change makes Test true, by a fact that Test could read
%   about a thing that Goals, or the first solutions inside them, mention.

turns(Inquiry, Test, Goals, Change) :-
    Inquiry = inquiry(Theory, _),
    reachable(Theory, Test, Predicates),
    once(findnsols(100, Thing, thing(Inquiry, Goals, Thing), Things0)),
    list_to_set(Things0, Things),
    once(findnsols(20, Fact, fact_about(Theory, Predicates, Things, Fact), Facts)),
    member(Fact, Facts),
    within_budget,
    alters(Inquiry, Fact, [], Test, Change).

mentioned(Goals, Thing) :-
    member(Goal, Goals),
    compound(Goal),
    arg(1, Goal, Thing),
    ground(Thing).

thing(_, Goals, Thing) :-
    mentioned(Goals, Thing).
thing(Inquiry, Goals, Thing) :-
    Inquiry = inquiry(Theory, _),
    member(Goal, Goals),
    goal_kind(Theory, Goal, Kind),
    (   Kind == rules
    ->  proof_trees(Inquiry, Goal, 200, Trees),
        step_in(Trees, step(Inner, _, _))
    ;   Inner = Goal
    ),
    subgoal(Theory, Inner, Lookup),
    goal_kind(Theory, Lookup, facts),
    compound(Lookup),
    \+ \+ ( arg(_, Lookup, Given), nonvar(Given) ),
    stored_fact(Theory, Lookup),
    arg(1, Lookup, Thing).

fact_about(Theory, Predicates, Things, Fact) :-
    member(Name/Arity, Predicates),
    functor(Fact, Name, Arity),
    changeable(Theory, Fact),
    ( Arity == 0 -> true ; member(Thing, Things), arg(1, Fact, Thing) ),
    stored_fact(Theory, Fact).
