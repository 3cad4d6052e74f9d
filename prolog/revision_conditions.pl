:- module(revision_conditions,
          [ best_condition/5,           % +Features, +Pivot, +Slope, +Least, -Condition
            enriching/4,                % +Features, +Pivot, +Slope, -Condition
            best_conjunction/4          % +Features, +Pivot, +Slope, -Condition
          ]).
:- use_module(picks, [first/3]).
:- use_module(revision_scales, [fine_cut/6, rough_cut/6, side/2]).
:- use_module(library(apply), [foldl/4, include/3]).
:- use_module(library(lists), [append/3]).
:- set_prolog_flag(optimise, true).

/** <module> Choosing conditions for a pivot, among the features of a place

A condition is condition(Goals, Bits, Set, Gain): Goals take Bits to write, and hold of Set.
*/

longest_rule(4).

%!  best_condition(+Features, +Pivot, +Slope, +Least, -Condition) is semidet.
%
%   Condition has the best gain for its bits, where a mistake takes Slope. A rough one has no Goals.
%   Thresholds are set exactly only for the best few, and where a rough one gains the Least.

rough_condition(Features, Pivot, Weight, Slope, condition(_, Bits, Set, Gain)) :-
    picks(Features, Pivot, Weight, Slope, [_-pick(_, feature(Bits, _, _), _, Gain, Set)|_]).

best_condition(Features, Pivot, Slope, Least, Condition) :-
    picks(Features, Pivot, 1, Slope, Picks),
    first(3, Picks, Leading),
    include(gains(Least), Leading, Few),
    foldl(refined(Pivot, Slope), Few, Conditions, []),
    keysort(Conditions, [_-Condition|_]).

gains(Least, _-pick(_, _, _, Gain, _)) :-
    Gain >= Least.

picks(Features, Pivot, Weight, Slope, Picks) :-
    foldl(group_picks(Pivot, Weight, Slope), Features, Unsorted, []),
    keysort(Unsorted, Picks).

group_picks(Pivot, Weight, Slope, Arguments-Features, Picks, Rest) :-
    foldl(pick(Pivot, Weight, Slope, Arguments), Features, Picks, Rest).

pick(Want-Avoid, Weight, Slope, Arguments, Feature, [Cost-Pick|Rest], Rest) :-
    Feature = feature(Bits, _, Form),
    arg(2, Form, Known),
    (   Form = test(True, _)
    ->  Own is popcount(True /\ Want) - Weight*popcount(True /\ Avoid),
        Other is popcount(Known /\ Want) - Weight*popcount(Known /\ Avoid) - Own,
        (   Own >= Other
        ->  Side = true, Gain = Own, Set = True
        ;   Side = false, Gain = Other, Set is Known xor True
        ),
        Cost is Bits - Slope*Gain
    ;   rough_cut(Form, Want-Avoid, Weight, Side, Gain, Set),
        Cost is Bits + 3 - Slope*Gain
    ),
    Pick = pick(Arguments, Feature, Side, Gain, Set).

refined(Want-Avoid, Slope, _-pick(Arguments, feature(Own, Template, Form), Side, _, Rough)) -->
    (   { copy_term(Template, Arguments-Goals0),
          spelt(Form, Side, Want-Avoid, Slope, Goals0-Rough, Goals-Set, More)
        }
    ->  { Bits is Own+More,
          Gain is popcount(Set /\ Want) - popcount(Set /\ Avoid),
          Cost is Bits - Slope*Gain
        },
        [Cost-condition(Goals, Bits, Set, Gain)]
    ;   []
    ).

spelt(test(_, _), Side, _, _, [Goal]-Set, [Literal]-Set, Bits) :-
    ( Side == true -> Literal-Bits = Goal-0 ; Literal = (\+ Goal), Bits = 0.5 ).
spelt(scale(Bins, Known, Spread), Side, Pivot, Slope, Goals0-_, Goals-Set, Bits) :-
    findall(Each, side(Each, Side), Operators),
    fine_cut(scale(Bins, Known, Spread), Pivot, Slope, Operators, cut(Operator, At, Bits), Set),
    once(append(Readers, [Quantity], Goals0)),
    (   subsumes_term(_/_, Quantity)
    ->  Quantity = Left/Base,
        ( At == 1 -> Right = Base ; Right = At*Base )
    ;   Left-Right = Quantity-At
    ),
    Comparison =.. [Operator, Left, Right],
    append(Readers, [Comparison], Goals).

%!  best_conjunction(+Features, +Pivot, +Slope, -Condition) is nondet.
%
%   The first conditions of a rule seldom pay by themselves. So a rule is grown, to each length in
%   turn, and then each condition is chosen again, for its true gain beside the others. A
%   start of which under a quarter is wanted is not worth that.

best_conjunction(Features, Pivot, Slope, Condition) :-
    longest_rule(Longest),
    grown(Longest, Features, Pivot, Slope, Rough),
    append(Start, _, Rough),
    foldl(narrowed, Start, Pivot, Want-Avoid),
    3*popcount(Want) >= popcount(Avoid),
    polished(Start, [], Features, Pivot, Slope, Once),
    (   Once = [_, _|_]
    ->  polished(Once, [], Features, Pivot, Slope, Conditions)
    ;   Conditions = Once
    ),
    foldl(conjoined, Conditions, condition([], 0, -1, _), Condition).

%!  enriching(+Features, +Pivot, +Slope, -Condition) is semidet.
%
%   The rough Condition most raises the share of what is wanted.

enriching(Features, Want-Avoid, Slope, Condition) :-
    Weight is min(1, popcount(Want)/max(1, popcount(Avoid))),
    rough_condition(Features, Want-Avoid, Weight, Slope, Condition).

grown(Left, Features, Pivot, Slope, Conditions) :-
    (   Left > 0,
        enriching(Features, Pivot, Slope, Condition),
        narrowed(Condition, Pivot, Narrower),
        arg(2, Narrower, Avoid),
        \+ arg(2, Pivot, Avoid)
    ->  Conditions = [Condition|Rest],
        Fewer is Left-1,
        grown(Fewer, Features, Narrower, Slope, Rest)
    ;   Conditions = []
    ).

narrowed(condition(_, _, Set, _), Want0-Avoid0, Want-Avoid) :-
    Want is Want0 /\ Set,
    Avoid is Avoid0 /\ Set.

polished([], Done, _, _, _, Done).
polished([_|Later], Done0, Features, Pivot, Slope, Conditions) :-
    append(Done0, Later, Others),
    foldl(narrowed, Others, Pivot, Want-Avoid),
    Without is popcount(Want) - popcount(Avoid),
    (   best_condition(Features, Want-Avoid, Slope, Without, Condition),
        Condition = condition(_, Bits, _, Gain),
        Slope*(Gain-Without) > Bits/2
    ->  append(Done0, [Condition], Done)
    ;   Done = Done0
    ),
    polished(Later, Done, Features, Pivot, Slope, Conditions).

conjoined(condition(More, Own, Its, _), condition(Goals0, Bits0, Set0, _), Condition) :-
    append(Goals0, More, Goals),
    Bits is Bits0+Own,
    Set is Set0 /\ Its,
    Condition = condition(Goals, Bits, Set, _).
