:- module(repairs,
          [ repairs/3                   % +Inquiry, +Goal, -Repairs
          ]).
:- use_module(attempts).
:- use_module(changes).
:- use_module(dependencies, [reachable/3]).
:- use_module(goals).
:- use_module(variables, [shared/3]).
:- use_module(library(apply), [foldl/4, include/3, maplist/3]).
:- use_module(library(lists), [append/3, list_to_set/2, member/2, reverse/2]).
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
    Inquiry = inquiry(_, Reach),
    Budget is 2000000 + Reach,
    (   call_with_inference_limit(search([[]], Inquiry, Goal, Found), Budget, Result),
        Result \== inference_limit_exceeded
    ->  Repairs = Found
    ;   Repairs = []
    ).

search(Sets0, Inquiry, Goal, Repairs) :-
    Sets0 = [Smaller|_],
    length(Smaller, Size),
    \+ max_changes(Size),
    findall(Set, (member(Set0, Sets0), larger(Inquiry, Goal, Set0, Set)), Repeated),
    list_to_set(Repeated, Sets),
    include(works(Inquiry, Goal), Sets, Working),
    (   Working == []
    ->  beam(Width),
        first(Width, Sets, Beam),
        search(Beam, Inquiry, Goal, Repairs)
    ;   map_list_to_pairs(severity, Working, Keyed),
        keysort(Keyed, Sorted),
        pairs_values(Sorted, Ranked),
        trie_new(Kinds),
        include(new_kind(Kinds), Ranked, Mildest),
        shown(Count),
        first(Count, Mildest, Repairs)
    ).

first(Count, List, First) :-
    once(findnsols(Count, Member, member(Member, List), First)).

works(Inquiry, Goal, Changes) :-
    holds_after(Inquiry, Changes, Goal).

%   "At least 700" adds nothing to "at least 620".

new_kind(Kinds, Changes) :-
    findall(Old-How,
            ( member(change(Old, New, Direction), Changes),
              ( Direction == none -> How = New ; How = Direction )
            ),
            Kind),
    trie_insert(Kinds, Kind).

severity(Changes, Severity) :-
    foldl(add_severity, Changes, 0.0, Severity).

larger(Inquiry, Goal, Set0, Set) :-
    trie_new(Seen),
    Helps = findnsols(50, Change, helps(Inquiry, Seen, 0, Goal, Change), Changes),
    supposing(Inquiry, Set0, Helps),
    member(Change, Changes),
    \+ ( member(change(_, Made, _), Set0), Made \== [], arg(1, Change, Made) ),
    sort([Change|Set0], Set).

%   helps(+Inquiry, +Seen, +Depth, +Goal, -Change) is nondet: Change brings the failed Goal nearer.

helps(Inquiry, Seen, Depth, Goal0, Change) :-
    Inquiry = inquiry(Theory, _),
    \+ max_depth(Depth),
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
    ;   overriding(Inquiry, Goal, Proof),
        undoes(Inquiry, [Proof], Change)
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

%   undoes(+Inquiry, +Trees, -Change): Change breaks this proof, though there may be another.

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
    member(Part, Parts),
    turns(Inquiry, \+ Part, Goals, Change).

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
    alters(Inquiry, Fact, Test, Change).

thing(_, Goals, Thing) :-
    member(Goal, Goals),
    compound(Goal),
    arg(1, Goal, Thing),
    ground(Thing).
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
    call(Theory:Lookup),
    arg(1, Lookup, Thing).

fact_about(Theory, Predicates, Things, Fact) :-
    member(Name/Arity, Predicates),
    functor(Fact, Name, Arity),
    changeable(Theory, Fact),
    ( Arity == 0 -> true ; member(Thing, Things), arg(1, Fact, Thing) ),
    call(Theory:Fact).
