:- module(covering,
          [ cover/6,                    % +Features, +Labels, +Costs, +Pool0, -Pool, -Cover
            could_cover/4,              % +Features, +Labels, +Costs, +Size
            label_bits/3                % +Positives, +Negatives, -Bits
          ]).
:- use_module(deadlines, [is_over/1]).
:- use_module(picks, [first/3]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(lists), [append/2, append/3, select/3]).
:- use_module(library(pairs), [map_list_to_pairs/3, pairs_values/2]).
:- set_prolog_flag(optimise, true).

/** <module> From features to rules, and from rules to the theory of the shortest description

A rule is rule(Examples, Needs, Own, Features), and its size is its literals with the head.
Costs is costs(Miss, Error, Longest, Deadline): what an uncovered positive and a covered negative
cost, in literals, and the greatest size of a rule. A theory costs its size plus those.

Covering the positives greedily only fills a pool, with the best few rules for each remainder.
The theory is then chosen from the pool by local search.
*/

breadths([8, 4, 2, 2, 1, 1, 1, 1]).         % how many refinements are followed, at each depth
most_candidates(300).
rules_per_search(12).

%!  cover(+Features, +Labels, +Costs, +Pool0, -Pool, -Cover) is det.
%
%   Cover is cover(Cost, Size, Missed, Wrong, Rules).

cover(Features, Labels, Costs, Pool0, Pool, Cover) :-
    Labels = labels(Positives, _),
    pooled(Positives, Features, Labels, Costs, Greedy, Found),
    stricter(Greedy, Features, Labels, Costs, Strict, Purer),
    append([Pool0, Found, Purer], All),
    shortest(All, Pool1),
    improved(Greedy, Pool1, Labels, Costs, One),
    improved(Strict, Pool1, Labels, Costs, Other),
    assessed(One, Labels, Costs, OneCover),
    assessed(Other, Labels, Costs, OtherCover),
    msort([OneCover, OtherCover], [cover(_, _, _, _, Rules1)|_]),
    foldl(rivals(Rules1, Features, Labels, Costs), Rules1, More, Pool1),
    shortest(More, Pool),
    improved(Rules1, Pool, Labels, Costs, Rules),
    assessed(Rules, Labels, Costs, Cover).

%   One broad rule with many errors can hide several better ones, so a second cover starts from
%   purer rules.

stricter(Greedy, Features, Labels, costs(Miss, Error, Longest, Deadline), Strict, Found) :-
    Labels = labels(Positives, Negatives),
    union(Greedy, 0, Covered, 0, _),
    (   Covered /\ Negatives =:= 0
    ->  Strict-Found = Greedy-[]
    ;   Dearer is 3*Error,
        pooled(Positives, Features, Labels, costs(Miss, Dearer, Longest, Deadline), Strict, Found)
    ).

%!  could_cover(+Features, +Labels, +Costs, +Size) is semidet.
%
%   True when the greedy cover of all positives is not much longer than Size.

could_cover(Features, labels(Open, Negatives), Costs, Size) :-
    (   Open =:= 0
    ->  true
    ;   best_rules(Open, Negatives, Features, Costs, [Best|_]),
        size(Best, Own),
        arg(1, Best, Covered),
        Own*popcount(Open)/popcount(Open /\ Covered) < 1.5*Size+Own,
        Left is Open /\ \Covered,
        Rest is Size-0.8*Own,
        could_cover(Features, labels(Left, Negatives), Costs, Rest)
    ).

shortest(Rules, Distinct) :-
    map_list_to_pairs(size, Rules, Sized),
    keysort(Sized, Sorted),
    pairs_values(Sorted, Shortest),
    sort(1, @<, Shortest, Distinct).

size(rule(_, Needs, Own, _), Size) :-
    Size is 1+Own+popcount(Needs).

pooled(Open, Features, Labels, Costs, Greedy, Found) :-
    Labels = labels(_, Negatives),
    (   Open > 0,
        best_rules(Open, Negatives, Features, Costs, [Best|Others])
    ->  arg(1, Best, Covered),
        Left is Open /\ \Covered,
        Greedy = [Best|Later],
        append([Best|Others], Rest, Found),
        pooled(Left, Features, Labels, Costs, Later, Rest)
    ;   Greedy-Found = []-[]
    ).

%   The rivals of a rule are the best for the examples that it alone covers.

rivals(Rules, Features, labels(Positives, Negatives), Costs, Rule, Found, Rest) :-
    without(Rule, Rules, Others),
    union(Others, 0, Covered, 0, _),
    Open is Positives /\ \Covered,
    Clean is Negatives /\ \Covered,
    best_rules(Open, Clean, Features, Costs, Best),
    append(Best, Rest, Found).

without(Rule, [First|Rules], Others) :-
    (   same_term(Rule, First)
    ->  Others = Rules
    ;   Others = [First|Rest],
        without(Rule, Rules, Rest)
    ).

                 /*******************************
                 *           ONE RULE           *
                 *******************************/

%   best_rules(+Positives, +Negatives, +Features, +Costs, -Rules): those that save most, if any do.
%   No refinement can save more than the positives that are left, which prunes the search.

best_rules(Positives, Negatives, Features, Costs, Rules) :-
    breadths(Breadths),
    Start = step(0, Positives, Negatives, rule(-1, 0, 0, []), none),
    descended(Breadths, Features, Costs, Start, 0-[], _-Found),
    sort(1, @>=, Found, Sorted),
    rules_per_search(Count),
    first(Count, Sorted, Best),
    pairs_values(Best, Rules).

descended(Breadths, Features, Costs, step(_, Good, Bad, Rule, _), State0, State) :-
    Costs = costs(Miss, _, _, Deadline),
    State0 = Record-_,
    size(Rule, Size),
    (   Breadths = [Breadth|Deeper],
        Bad > 0,
        Miss*popcount(Good)-Size > Record,
        \+ ( Record > 0, is_over(Deadline) )
    ->  Purity is log(popcount(Good)/(popcount(Good)+popcount(Bad))),
        steps(Features, at(Good, Bad, Rule, Purity, Costs), Steps, State0, State1),
        sort(1, @>=, Steps, Sorted),
        most_candidates(Most),
        first(Most, Sorted, Best),
        maplist(arg(5), Best, Candidates),
        followed(Breadth, Best, Deeper, Candidates, Costs, State1, State)
    ;   State = State0
    ).

followed(Breadth, Steps, Deeper, Candidates, Costs, State0, State) :-
    (   Breadth > 0,
        Steps = [Step|Later],
        Candidates = [_|Others]
    ->  descended(Deeper, Others, Costs, Step, State0, State1),
        Less is Breadth-1,
        followed(Less, Later, Deeper, Others, Costs, State1, State)
    ;   State = State0
    ).

%   A step(Gain, Good, Bad, Rule, Feature) adds Feature, for FOIL's gain in information.

steps([], _, [], State, State).
steps([Feature|Features], At, Steps, Record0-Found0, State) :-
    At = at(Good0, Bad0, rule(Covered0, Needs0, Own0, Parts), Purity, Costs),
    Costs = costs(Miss, Error, Longest, _),
    Feature = feature(Examples, FeatureNeeds, FeatureSize, _),
    Good is Good0 /\ Examples,
    P is popcount(Good),
    Needs is Needs0 \/ FeatureNeeds,
    Own is Own0+FeatureSize,
    Size is 1+Own+popcount(Needs),
    (   Miss*P-Size > 0.8*Record0,
        Size =< Longest,
        Bad is Bad0 /\ Examples,
        Bad =\= Bad0
    ->  N is popcount(Bad),
        Covered is Covered0 /\ Examples,
        Rule = rule(Covered, Needs, Own, [Feature|Parts]),
        Saving is Miss*P - Error*N - Size,
        (   Saving > 0.8*Record0
        ->  Record is max(Record0, Saving),
            Found = [Saving-Rule|Found0]
        ;   Record-Found = Record0-Found0
        ),
        Gain is P*(log(P/(P+N))-Purity) - 0.1*Size,
        Steps = [step(Gain, Good, Bad, Rule, Feature)|Later]
    ;   Steps = Later,
        Record-Found = Record0-Found0
    ),
    steps(Features, At, Later, Record-Found, State).

                 /*******************************
                 *          THE THEORY          *
                 *******************************/

%   improved(+Rules0, +Pool, +Labels, +Costs, -Rules): drop a rule or none, add the best or none,
%   and drop what that makes needless, for as long as that lowers the cost.

improved(Rules0, Pool, Labels, Costs, Rules) :-
    assessed(Rules0, Labels, Costs, cover(Cost0, _, _, _, _)),
    (   arg(4, Costs, Deadline),
        \+ is_over(Deadline),
        ( Fewer = Rules0 ; select(_, Rules0, Fewer) ),
        union(Fewer, 0, Covered, 0, _),
        best_addition(Pool, Covered, Labels, Costs, 0-Fewer, Fewer, More),
        pruned(More, [], Labels, Costs, Rules1),
        assessed(Rules1, Labels, Costs, cover(Cost, _, _, _, _)),
        Cost < Cost0
    ->  improved(Rules1, Pool, Labels, Costs, Rules)
    ;   Rules = Rules0
    ).

best_addition([], _, _, _, _-Rules, _, Rules).
best_addition([Rule|Pool], Covered, Labels, Costs, Best0, Base, Rules) :-
    saving(Rule, Covered, Labels, Costs, Saving),
    ( Best0 = Record-_, Saving > Record -> Best = Saving-[Rule|Base] ; Best = Best0 ),
    best_addition(Pool, Covered, Labels, Costs, Best, Base, Rules).

saving(Rule, Covered, labels(Positives, Negatives), costs(Miss, Error, _, _), Saving) :-
    Rule = rule(Examples, Needs, Own, _),
    New is Examples /\ \Covered,
    Saving is Miss*popcount(New /\ Positives) - Error*popcount(New /\ Negatives)
            - (1+Own+popcount(Needs)).

pruned([], Rules, _, _, Rules).
pruned([Rule|Later], Kept, Labels, Costs, Rules) :-
    union(Later, 0, Some, 0, _),
    union(Kept, Some, Covered, 0, _),
    saving(Rule, Covered, Labels, Costs, Saving),
    ( Saving > 0 -> Kept1 = [Rule|Kept] ; Kept1 = Kept ),
    pruned(Later, Kept1, Labels, Costs, Rules).

union([], Covered, Covered, Size, Size).
union([Rule|Rules], Covered0, Covered, Size0, Size) :-
    Rule = rule(Examples, Needs, Own, _),
    Covered1 is Covered0 \/ Examples,
    Size1 is Size0+1+Own+popcount(Needs),
    union(Rules, Covered1, Covered, Size1, Size).

assessed(Rules, labels(Positives, Negatives), costs(Miss, Error, _, _), Cover) :-
    union(Rules, 0, Covered, 0, Size),
    Missed is popcount(Positives /\ \Covered),
    Wrong is popcount(Negatives /\ Covered),
    Cost is Size + Miss*Missed + Error*Wrong,
    Cover = cover(Cost, Size, Missed, Wrong, Rules).

%!  label_bits(+Positives, +Negatives, -Bits) is det.
%
%   It takes Bits to write down the labels of so many examples.

label_bits(P, N, Bits) :-
    ( P*N =:= 0 -> Bits = 0 ; Bits is (P*log((P+N)/P) + N*log((P+N)/N))/log(2) ).
