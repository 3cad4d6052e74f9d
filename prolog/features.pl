:- module(features,
          [ root_features/3,            % +Task, +Root, -Features
            joined_features/6,          % +Task, +Root, +Frame, +Labels, -Features, -Merit
            distinct_features/2,        % +Features0, -Features
            chosen/4                    % +Literals, +Bits, -Goals, ?Rest
          ]).
:- use_module(background, [is_doubtful/2]).
:- use_module(bitsets, [folded/4]).
:- use_module(conditions, [conditions/4]).
:- use_module(frames, [needs_only/2, rows_where/4]).
:- use_module(picks, [first/3]).
:- use_module(library(apply), [foldl/4, include/3, maplist/3]).
:- use_module(library(lists), [append/3, member/2, nth1/3, reverse/2]).
:- use_module(library(pairs), [map_list_to_pairs/3, pairs_values/2]).
:- set_prolog_flag(optimise, true).

/** <module> Features: the parts of a rule that share no variable but the root's

Such parts hold or fail independently, so a rule covers the intersection of their examples, and each
need be joined only once. A feature is feature(Examples, Needs, Size, Goals). Needs has the bits of
the root's literals that it rests on, and Size counts its own Goals.

Labels is labels(Positives, Negatives), as sets of examples.
*/

beam(40).
most_conditions(4).                         % in one feature
most_features(600).                         % from one frame

%!  root_features(+Task, +Root, -Features) is det.

root_features(Task, Root, Features) :-
    conditions(Task, Root, others, Conditions),
    maplist(root_feature, Conditions, Features).

root_feature(condition(Examples, Needs, Goal), feature(Examples, Needs, 1, [Goal])).

%!  joined_features(+Task, +Root, +Frame, +Labels, -Features, -Merit) is semidet.
%
%   Features are the conjunctions of conditions on Frame that best tell the Labels apart, by a beam
%   search, and Merit is that of the best. If the last join does not use an earlier one, a condition
%   must link the two, and this fails if none can.

joined_features(Task, Root, Frame, Labels, Features, Merit) :-
    Search = search(Frame.planes, Frame.width, Labels, Task.negation),
    rows_where(Frame, [], true, Rows),
    part(Search, Rows, Frame.base, [], Bare),
    conditions(Task, Frame, links, Links),
    (   is_apart(Root, Frame)
    ->  foldl(extended(Search, Bare), Links, Starts, []),
        Starts \== []
    ;   Starts = [Bare]
    ),
    conditions(Task, Frame, others, Others),
    append(Links, Others, All),
    sort(2, @=<, All, Simplest),
    sort(1, @<, Simplest, Conditions),
    most_conditions(Most),
    grown(Most, Starts, Conditions, Search, Parts),
    most_features(Kept),
    best(Kept, 2, Parts, Best),
    Best = [part(Merit, _, _, _, _)|_],
    length(Root.literals, Shared),
    foldl(feature(Task, Root, Frame.literals, Shared), Best, Features, []).

is_apart(Root, Frame) :-
    length(Root.literals, Shared),
    nth1(Frame.first, Frame.columns, column(_, _, _, Needs, _)),
    popcount(Needs>>Shared) =:= 1,
    popcount(Frame.base>>Shared) > 1.

%   A part(Merit, Examples, Rows, Needs, Goals) has the merit of a binomial test: how far its share
%   of positives is from that of all examples, in standard deviations. Size tells against it.

part(search(Planes, Width, labels(Positives, _), Negation), Rows, Needs, Goals, Part) :-
    folded(Rows, Planes, Width, Examples),
    Covered is popcount(Examples),
    Good is popcount(Examples /\ Positives),
    ( Negation == true -> Covered > 1 ; Good > 0 ),
    Excess is (Good - Covered*popcount(Positives)/Width) / sqrt(Covered*(1.05-Covered/Width)),
    length(Goals, Length),
    ( Negation == true -> Lift is max(Excess, -0.7*Excess) ; Lift = Excess ),
    Merit is Lift - 0.05*(Length+popcount(Needs)),
    Part = part(Merit, Examples, Rows, Needs, Goals).

grown(Depth, Parts0, Conditions, Search, Parts) :-
    (   ( Depth =:= 0 ; Parts0 == [] )
    ->  Parts = Parts0
    ;   beam(Width),
        best(Width, 3, Parts0, Beam),
        foldl(refined(Conditions, Search), Beam, Next, []),
        Less is Depth-1,
        append(Parts0, Later, Parts),
        grown(Less, Next, Conditions, Search, Later)
    ).

refined(Conditions, Search, Part, Parts, Rest) :-
    foldl(extended(Search, Part), Conditions, Parts, Rest).

extended(Search, part(_, _, Rows0, Needs0, Goals), condition(Set, Own, Goal), Parts, Rest) :-
    Rows is Rows0 /\ Set,
    (   Rows =\= 0,
        Rows =\= Rows0,
        Needs is Needs0 \/ Own,
        part(Search, Rows, Needs, [Goal|Goals], Part)
    ->  Parts = [Part|Rest]
    ;   Parts = Rest
    ).

%   best(+Count, +Key, +Parts, -Best): of those that agree in the argument Key, only the best.

best(Count, Key, Parts, Best) :-
    sort(1, @>=, Parts, ByMerit),
    sort(Key, @<, ByMerit, Distinct),
    sort(1, @>=, Distinct, Sorted),
    first(Count, Sorted, Best).

feature(Task, Root, Literals, Shared, part(_, Examples, _, Bits, Reversed), [Feature|More], Rest) :-
    Needs is Bits /\ (1<<Shared - 1),
    Own is Bits xor Needs,
    reverse(Reversed, Conditions),
    chosen(Literals, Own, Goals, Conditions),
    length(Goals, Size),
    Feature = feature(Examples, Needs, Size, Goals),
    (   Task.negation == true,
        \+ has_doubts(Task.background, Goals)
    ->  include(needs_only(Needs), Root.columns, Columns),
        ( Needs =:= 0 -> Asked is 1<<Root.width - 1 ; rows_where(Root, Columns, true, Asked) ),
        Others is Asked /\ \Examples,
        Longer is Size+1,
        More = [feature(Others, Needs, Longer, [none(Goals)])|Rest]
    ;   More = Rest
    ).

%   Where a call was undecided, the examples without a row need not be those of the negation.

has_doubts(Background, Goals) :-
    member(Literal, Goals),
    ( Literal = (\+ Goal) -> true ; Goal = Literal ),
    is_doubtful(Background, Goal).

%!  chosen(+Literals, +Bits, -Goals, ?Rest) is det.
%
%   Goals are the Literals that have their bit in Bits, and then Rest.

chosen([], _, Goals, Goals).
chosen([Literal|Literals], Bits, Goals, Rest) :-
    ( Bits /\ 1 =:= 1 -> Goals = [Literal|Later] ; Goals = Later ),
    Higher is Bits>>1,
    chosen(Literals, Higher, Later, Rest).

%!  distinct_features(+Features0, -Features) is det.
%
%   Of the features that cover the same examples, only the shortest is kept.

distinct_features(Features0, Features) :-
    map_list_to_pairs(feature_size, Features0, Sized),
    keysort(Sized, Sorted),
    pairs_values(Sorted, Shortest),
    sort(1, @<, Shortest, Features).

feature_size(feature(_, Needs, Own, Goals), Size-Denials) :-
    Size is Own+popcount(Needs),
    ( member(Goal, Goals), ( Goal = (\+ _) ; Goal = (_ \= _) ) -> Denials = 1 ; Denials = 0 ).
