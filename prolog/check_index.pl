:- module(check_index,
          [ rule_index/2,               % +Entries, -Index
            candidate/4                 % +Index, +Rule, +Latest, -Entry
          ]).
:- use_module(bounds, [bound/4]).
:- use_module(library(apply), [maplist/3, maplist/4]).
:- use_module(library(assoc), [get_assoc/3, list_to_assoc/2]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_keys_values/3]).

/** <module> Finding the rules that might subsume a rule, without trying every pair

A rule's features are its predicates, its constants and its bounds, each with a strength. It can
subsume another only if that has all of its features, each at least as strong. The index is a trie
of sorted features. The rules that share a node form a balanced tree, whose forks hold the least
strengths below them, so that a search passes over whole runs of bands.
*/

%!  rule_index(+Entries, -Index) is det.
%
%   Entries are terms entry(Position, Head-Conditions, Data).

rule_index(Entries, Index) :-
    maplist(keyed, Entries, Keyed),
    keysort(Keyed, Sorted),
    node(Sorted, Index).

keyed(Entry, Features-(Vector-Entry)) :-
    Entry = entry(Position, Rule, _),
    features(Rule, Pairs),
    pairs_keys_values(Pairs, Features, Strengths),
    append(Strengths, [Position], Vector).

node(Keyed, node(Tree, Children)) :-
    split(Keyed, Here, Deeper),
    keysort(Here, Sorted),
    length(Sorted, Count),
    tree(Count, Sorted, [], Tree),
    group_pairs_by_key(Deeper, Groups),
    maplist(child, Groups, Pairs),
    list_to_assoc(Pairs, Children).

child(Feature-Keyed, Feature-Node) :-
    node(Keyed, Node).

split([], [], []).
split([Features-Item|Keyed], Here, Deeper) :-
    (   Features = [Feature|Rest]
    ->  Deeper = [Feature-(Rest-Item)|Deeper1],
        split(Keyed, Here, Deeper1)
    ;   Here = [Item|Here1],
        split(Keyed, Here1, Deeper)
    ).

tree(0, Items, Items, empty) :- !.
tree(1, [Vector-Entry|Items], Items, Vector-leaf(Entry)) :- !.
tree(Count, Items0, Items, Least-fork(LeftLeast-Left, RightLeast-Right)) :-
    Half is Count//2,
    Rest is Count-Half,
    tree(Half, Items0, Items1, LeftLeast-Left),
    tree(Rest, Items1, Items, RightLeast-Right),
    maplist(lesser, LeftLeast, RightLeast, Least).

lesser(X, Y, Least) :-
    Least is min(X, Y).

%!  candidate(+Index, +Rule, +Latest, -Entry) is nondet.
%
%   True when Entry might subsume Rule, and its position is at most Latest.

candidate(Index, Rule, Latest, Entry) :-
    features(Rule, Features),
    subset_tree(Index, Features, Latest, Vector, Tree),
    weaker(Tree, Vector, Entry).

subset_tree(node(Tree, _), _, Latest, [Latest], Tree).
subset_tree(node(_, Children), Features, Latest, [Strength|Vector], Tree) :-
    append(_, [Feature-Strength|Rest], Features),
    get_assoc(Feature, Children, Child),
    subset_tree(Child, Rest, Latest, Vector, Tree).

weaker(Least-Shape, Vector, Entry) :-
    at_most(Least, Vector),
    (   Shape = fork(Left, Right)
    ->  ( weaker(Left, Vector, Entry) ; weaker(Right, Vector, Entry) )
    ;   Shape = leaf(Entry)
    ).

at_most([], []).
at_most([X|Xs], [Y|Ys]) :-
    X =< Y,
    at_most(Xs, Ys).

features(Rule, Features) :-
    findall(Feature-Strength, feature(Rule, Feature, Strength), All),
    sort(2, @>=, All, StrongestFirst),
    sort(1, @<, StrongestFirst, Features).

feature(Head-Conditions, Feature, Strength) :-
    member(Goal, [Head|Conditions]),
    (   bound(Goal, Expression, Operator, Limit)
    ->  side(Operator, Side, Sign),
        Strength is Sign*Limit,
        origin(Expression, [Head|Conditions], Origin),
        Feature = bound(Origin, Side)
    ;   callable(Goal),
        Strength = 0,
        functor(Goal, Name, _, _),
        (   Feature = Name
        ;   compound(Goal),
            arg(N, Goal, Argument),
            sub_term(Constant, Argument),
            atomic(Constant),
            Feature = constant(Name, N, Constant)
        )
    ).

side(Operator, lower, 1) :- memberchk(Operator, [>, >=, =:=]).
side(Operator, upper, -1) :- memberchk(Operator, [<, =<, =:=]).

origin(Expression, _, Name) :-
    compound(Expression),
    compound_name_arity(Expression, Name, _).
origin(Expression, Goals, Name-N) :-
    member(Goal, Goals),
    compound(Goal),
    \+ bound(Goal, _, _, _),
    arg(N, Goal, Argument),
    Argument == Expression,
    compound_name_arity(Goal, Name, _).
