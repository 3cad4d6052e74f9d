:- module(taxonomies,
          [ taxonomy/3,                 % +Links, +Attribute, -Taxonomy
            within/2,                   % +Specific, +General
            widened/4,                  % +Taxonomies, +Hypothesis, +Instance, -Wider
            general_boundary/4,         % +Taxonomies, +Specific, +Negatives, -General
            extremes/3,                 % +End, +Hypotheses, -Extremes
            count_covering/4,           % +Taxonomies, +Positives, +Negatives, -Count
            value_in/2                  % +Class, -Value
          ]).
:- use_module(library(apply), [exclude/3, foldl/4, foldl/5, maplist/3, maplist/5, partition/4]).
:- use_module(library(lists), [append/2, append/3, member/2, nth0/3, sum_list/2]).
:- use_module(library(pairs), [group_pairs_by_key/2]).

/** <module> Conjunctions of attribute values and of their classes

A class is a set of values, as the bits of an integer. A hypothesis is a list with a class for each
attribute, or `nothing`. An instance is a hypothesis whose classes have one value each.
*/

%!  taxonomy(+Links, +Attribute, -Taxonomy) is det.
%
%   Taxonomy has a pair Class-Label for each class of Attribute, Name-Values, under the Child-Parent
%   pairs Links. Label is `any`, value(Value) or kind(Name). Classes with equal values are one.

taxonomy(Links, _-Values, Taxonomy) :-
    length(Values, Count),
    All is (1<<Count)-1,
    findall(Bit-value(Value), (nth0(N, Values, Value), Bit is 1<<N), Leaves),
    findall(Kind-Bit,
            ( member(Bit-value(Value), Leaves),
              ancestors([Value], Links, [], Kinds),
              member(Kind, Kinds)
            ),
            Pairs),
    sort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Groups),
    findall(Class-kind(Kind), (member(Kind-Bits, Groups), sum_list(Bits, Class)), Classes),
    append([[All-any], Leaves, Classes], Labelled),
    sort(1, @<, Labelled, Taxonomy).

ancestors([], _, Seen, Seen).
ancestors([Node|Nodes], Links, Seen, Ancestors) :-
    (   memberchk(Node, Seen)
    ->  ancestors(Nodes, Links, Seen, Ancestors)
    ;   findall(Parent, member(Node-Parent, Links), Agenda, Nodes),
        ancestors(Agenda, Links, [Node|Seen], Ancestors)
    ).

%!  value_in(+Class, -Value) is nondet.

value_in(Class, Value) :-
    Last is msb(Class),
    between(0, Last, N),
    Value is 1<<N,
    Value /\ Class =\= 0.

%!  within(+Specific, +General) is semidet.
%
%   True when General covers every instance that Specific does.

within(Specific, General) :-
    (   Specific == nothing
    ->  true
    ;   maplist(subclass, Specific, General)
    ).

subclass(Small, Large) :-
    Small /\ Large =:= Small.

%!  widened(+Taxonomies, +Hypothesis, +Instance, -Wider) is nondet.
%
%   Wider is a minimal generalization of Hypothesis that covers Instance.

widened(Taxonomies, Hypothesis, Instance, Wider) :-
    (   Hypothesis == nothing
    ->  Wider = Instance
    ;   maplist(least_class, Taxonomies, Hypothesis, Instance, Wider)
    ).

least_class(Taxonomy, Class, Value, Least) :-
    Both is Class \/ Value,
    findall([Above], (member(Above-_, Taxonomy), subclass(Both, Above)), Candidates),
    extremes(specific, Candidates, Minimal),
    member([Least], Minimal).

%!  extremes(+End, +Hypotheses, -Extremes) is det.
%
%   Extremes are the most `specific` or the most `general` of Hypotheses.

extremes(End, Hypotheses, Extremes) :-
    sort(Hypotheses, Distinct),
    exclude(surpassed(End, Distinct), Distinct, Extremes).

surpassed(End, Others, Hypothesis) :-
    member(Other, Others),
    Other \== Hypothesis,
    ( End == specific -> within(Other, Hypothesis) ; within(Hypothesis, Other) ).

%!  general_boundary(+Taxonomies, +Specific, +Negatives, -General) is det.
%
%   Mitchell's G: each negative replaces the members that cover it by their minimal specializations
%   that do not, and that are still above a member of Specific.

general_boundary(Taxonomies, Specific, Negatives, General) :-
    maplist(root, Taxonomies, Top),
    foldl(eliminate(Taxonomies, Specific), Negatives, [Top], General).

root(Taxonomy, Class) :-
    memberchk(Class-any, Taxonomy).

eliminate(Taxonomies, Specific, Negative, General0, General) :-
    partition(within(Negative), General0, Wrong, Right),
    findall(Narrower,
            ( member(Hypothesis, Wrong),
              ( narrowed(Taxonomies, Hypothesis, Negative, Narrower) ; Narrower = nothing ),
              once(( member(Lowest, Specific), within(Lowest, Narrower) ))
            ),
            Found),
    extremes(general, Found, Maximal),
    exclude(surpassed(general, Right), Maximal, New),
    append(Right, New, General).

narrowed([Taxonomy|_], [Class|Classes], [Value|_], [Below|Classes]) :-
    member(Below-_, Taxonomy),
    subclass(Below, Class),
    Below /\ Value =:= 0.
narrowed([_|Taxonomies], [Class|Classes], [_|Values], [Class|Narrower]) :-
    narrowed(Taxonomies, Classes, Values, Narrower).

%!  count_covering(+Taxonomies, +Positives, +Negatives, -Count) is det.
%
%   Count hypotheses are above all of Positives and cover none of Negatives. They are not listed:
%   attribute by attribute, those that still cover the same negatives are counted together.

count_covering(Taxonomies, Positives, Negatives, Count) :-
    sort(Negatives, Distinct),
    foldl(count_attribute, Taxonomies, Positives-[Distinct-1], _-Tallies),
    ( memberchk([]-Found, Tallies) -> true ; Found = 0 ),
    ( Positives == [] -> Count is Found+1 ; Count = Found ).

count_attribute(Taxonomy, Positives-Tallies0, Rests-Tallies) :-
    foldl(take_value, Positives, Rests, 0, Needed),
    findall(Covered-Count,
            ( member(Class-_, Taxonomy),
              subclass(Needed, Class),
              member(Negatives-Count, Tallies0),
              findall(Rest, (member([Value|Rest], Negatives), subclass(Value, Class)), Left),
              sort(Left, Covered)
            ),
            Pairs),
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Groups),
    maplist(total, Groups, Tallies).

take_value([Value|Rest], Rest, Class0, Class) :-
    Class is Class0 \/ Value.

total(Key-Counts, Key-Total) :-
    sum_list(Counts, Total).
