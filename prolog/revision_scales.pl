:- module(revision_scales,
          [ scale/4,                    % +World, +Quantity, +Bindings, -Scale
            rough_cut/6,                % +Scale, +Pivot, +Weight, -Side, -Gain, -Set
            fine_cut/6,                 % +Scale, +Pivot, +Slope, +Operators, -Cut, -Set
            side/2                      % ?Operator, ?Side
          ]).
:- use_module(bitsets, [bitset/2, members/2]).
:- use_module(revision_world, [cell/3, kept/4]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [foldl/4, foldl/5]).
:- use_module(library(lists), [last/2, member/2, nth0/3]).
:- use_module(library(pairs), [pairs_values/2]).
:- set_prolog_flag(optimise, true).

/** <module> Thresholds: where to cut a quantity, and at which round number

A scale is scale(Bins, Known, Spread). A bin is bin(Low, High, Below, Items): Items are the pairs
Value-Example from Low to High, and Below is the set of the examples up to High.

A pivot is Want-Avoid: the examples on which a condition ought to hold, and ought not to. The gain
of a condition is how many it takes of the former, less those of the latter.
*/

shares([0.02, 0.05, 0.1, 0.17, 0.25, 0.33, 0.41, 0.5, 0.59, 0.67, 0.75, 0.83, 0.9, 0.95, 0.98, 1]).
slack(2).                                   % examples that a rounder number may get wrong

%!  side(?Operator, ?Side) is nondet.

side(>=, above).
side(<, below).
side(>, above).
side(=<, below).

%!  scale(+World, +Quantity, +Bindings, -Scale) is semidet.
%
%   Quantity is a variable or a ratio of two. Bindings are pairs Values-Examples, in which Values
%   are an instance of it. Fails unless it takes several numbers, or several dates.

scale(World, Quantity, Bindings0, Scale) :-
    (   Bindings0 = [Value-_]
    ->  Bindings = [Value-World.all]
    ;   Bindings = Bindings0
    ),
    ( var(Quantity) -> Form = plain ; Form = ratio ),
    kept(World, scale(Form, Bindings), Found, new_scale(Form, Bindings, Found)),
    Found \== none,
    Scale = Found.

new_scale(Form, Bindings, Scale) :-
    findall(Value-Number, item(Form, Bindings, Number, Value), Items),
    keysort(Items, Sorted),
    (   Sorted = [Least-_|_],
        last(Sorted, Most-_),
        Least \== Most,
        ( number(Most) -> true ; Least = date(_, _, _), Most = date(_, _, _) )
    ->  length(Sorted, Count),
        shares(Shares),
        bins(Shares, Sorted, 0, Count, 0, Bins),
        last(Bins, bin(_, _, Known, _)),
        spread(Sorted, Count, Spread),
        Scale = scale(Bins, Known, Spread)
    ;   Scale = none
    ).

item(Form, Bindings, Number, Value) :-
    member(Bound-Set, Bindings),
    ground(Bound),
    ( Form == plain -> Above = Bound ; Bound = Above/Below ),
    (   Above = '$vector'(_)
    ->  cell(Above, Number, Cell),
        ( Bindings = [_] -> true ; getbit(Set, Number) =:= 1 )
    ;   members(Set, Numbers),
        member(Number, Numbers),
        Cell = Above
    ),
    (   Form == plain
    ->  Value = Cell
    ;   cell(Below, Number, Divisor),
        number(Cell),
        number(Divisor),
        Divisor > 0,
        Value is Cell/Divisor
    ).

bins(Shares, Items, Taken0, Count, Below0, Bins) :-
    (   Items = [Low-_|_],
        Shares = [Share|Larger]
    ->  (   Share*Count > Taken0
        ->  Wanted is Share*Count,
            taken(Items, Taken0, Wanted, Own, High, Taken, Later),
            pairs_values(Own, Numbers),
            sort(Numbers, Places),
            bitset(Places, Set),
            Below is Below0 \/ Set,
            Bins = [bin(Low, High, Below, Own)|Rest],
            bins(Larger, Later, Taken, Count, Below, Rest)
        ;   bins(Larger, Items, Taken0, Count, Below0, Bins)
        )
    ;   Bins = []
    ).

taken([Value-Number|Items], Taken0, Wanted, [Value-Number|Own], High, Taken, Later) :-
    Taken1 is Taken0+1,
    (   Items = [Next-_|_],
        ( Taken1 < Wanted -> true ; Next == Value )
    ->  taken(Items, Taken1, Wanted, Own, High, Taken, Later)
    ;   Own = [], High = Value, Taken = Taken1, Later = Items
    ).

spread(Sorted, Count, Spread) :-
    Tenth is Count//10,
    Ninth is Count-1-Tenth,
    nth0(Tenth, Sorted, Low-_),
    nth0(Ninth, Sorted, High-_),
    ( number(Low) -> Spread is High-Low ; Spread = 0 ).

%!  rough_cut(+Scale, +Pivot, +Weight, -Side, -Gain, -Set) is det.
%
%   Set is the Side of a bin's edge with the best Gain, where an example to avoid costs Weight.

rough_cut(scale(Bins, Known, _), Want-Avoid, Weight, Side, Gain, Set) :-
    Total is popcount(Known /\ Want) - Weight*popcount(Known /\ Avoid),
    extremes(Bins, Want, Avoid, Weight, 0-0, Most-Best, 0-0, Least-Worst),
    (   Most >= Total-Least
    ->  Side = below, Gain = Most, Set = Best
    ;   Side = above, Gain is Total-Least, Set is Known xor Worst
    ).

extremes([], _, _, _, Most, Most, Least, Least).
extremes([bin(_, _, Below, _)|Bins], Want, Avoid, Weight, Most0, Most, Least0, Least) :-
    Gain is popcount(Below /\ Want) - Weight*popcount(Below /\ Avoid),
    ( Most0 = High-_, Gain > High -> Most1 = Gain-Below ; Most1 = Most0 ),
    ( Least0 = Low-_, Gain < Low -> Least1 = Gain-Below ; Least1 = Least0 ),
    extremes(Bins, Want, Avoid, Weight, Most1, Most, Least1, Least).

%!  fine_cut(+Scale, +Pivot, +Slope, +Operators, -Cut, -Set) is semidet.
%
%   Cut is cut(Operator, Threshold, Bits), which holds of Set. It saves the most bits, where a
%   mistake takes Slope and the Threshold takes Bits. The Operators are all for one side.

fine_cut(scale(Bins, Known, Spread), Want-Avoid, Slope, Operators, Cut, Set) :-
    Operators = [First|_],
    side(First, Side),
    ( Side == below -> Plus-Minus = Want-Avoid ; Plus-Minus = Avoid-Want ),
    gaps(Bins, Plus, Minus, Gaps),
    aggregate_all(max(Gain), member(gap(Gain, _, _), Gaps), Best),
    slack(Slack),
    findall(Cost-(Low-cut(Operator, Threshold, Bits)),
            ( member(gap(Gain, Low, High), Gaps),
              Gain >= Best-Slack,
              member(Operator, Operators),
              roundest(Operator, Low, High, Spread, Threshold, Bits),
              Cost is Bits - Slope*Gain
            ),
            Cuts),
    keysort(Cuts, [_-(Edge-Cut)|_]),
    up_to(Bins, Edge, 0, Below),
    ( Side == below -> Set = Below ; Set is Known xor Below ).

up_to([], _, Below, Below).
up_to([bin(_, High, Next, Items)|Bins], Edge, Below0, Below) :-
    (   High @=< Edge
    ->  up_to(Bins, Edge, Next, Below)
    ;   numbers_up_to(Items, Edge, Numbers),
        sort(Numbers, Places),
        bitset(Places, Set),
        Below is Below0 \/ Set
    ).

numbers_up_to([Value-Number|Items], Edge, Numbers) :-
    (   Value @=< Edge
    ->  Numbers = [Number|Rest],
        numbers_up_to(Items, Edge, Rest)
    ;   Numbers = []
    ).

%   A gap(Gain, Low, High) lies between two values that matter, and Gain is that of all below it.
%   Only the bins that could hold one of the best are gone through value by value.

gaps(Bins, Plus, Minus, Gaps) :-
    foldl(tally(Plus, Minus), Bins, Tallies, 0-0, _),
    aggregate_all(max(P-M), member(tally(_, _, P-M), Tallies), Best),
    slack(Slack),
    Least is Best-Slack,
    foldl(steps(Plus, Minus, Least), Tallies, Steps, []),
    between_steps(Steps, 0, Gaps).

tally(Plus, Minus, Bin, tally(Bin, Before, P-M), Before, P-M) :-
    arg(3, Bin, Below),
    P is popcount(Below /\ Plus),
    M is popcount(Below /\ Minus).

steps(Plus, Minus, Least, tally(bin(Low, High, _, Items), P0-M0, P-M), Steps, Rest) :-
    (   P+M =:= P0+M0
    ->  Steps = Rest
    ;   ( Low == High ; P-M0 < Least )
    ->  Change is (P-P0) - (M-M0),
        Steps = [step(Low, High, Change)|Rest]
    ;   item_steps(Items, Plus, Minus, Steps, Rest)
    ).

item_steps([], _, _, Steps, Steps).
item_steps([Value-Number|Items], Plus, Minus, Steps, Rest) :-
    Change is getbit(Plus, Number) - getbit(Minus, Number),
    ( Change == 0 -> Steps = Later ; Steps = [step(Value, Value, Change)|Later] ),
    item_steps(Items, Plus, Minus, Later, Rest).

between_steps(Steps, Gain0, Gaps) :-
    (   Steps = [step(_, Low, Change)|Later],
        Later = [step(High, _, _)|_]
    ->  Gain is Gain0+Change,
        ( Low == High -> Gaps = Rest ; Gaps = [gap(Gain, Low, High)|Rest] ),
        between_steps(Later, Gain, Rest)
    ;   Gaps = []
    ).

%   roundest(+Operator, +Low, +High, +Spread, -Threshold, -Bits): Threshold parts Low from High.
%   It is a multiple of the largest unit of the form 1 or 5 times a power of ten. A date parts
%   two years, or else two months, if it can.

roundest(Operator, Low, High, Spread, Threshold, Bits) :-
    ( memberchk(Operator, [>=, <]) -> Edge = High ; Edge = Low ),
    (   number(Low),
        Top is ceiling(log10(max(abs(Low), abs(High)))),
        between(0, 15, Less),
        Power is Top-Less,
        ( Factor = 1 ; Factor = 1r2 ),
        has_multiple(Low, High, Factor, Power),
        ( Power < 0 -> Unit is Factor rdiv 10^(-Power) ; Unit is Factor*10^Power ),
        Middle is round((Low+High)/2/Unit),
        member(Shift, [0, 1, -1]),
        Exact is (Middle+Shift)*Unit,
        ( integer(Exact) -> Threshold = Exact ; Threshold is float(Exact) ),
        ( Threshold =:= Edge -> true ; Low < Threshold, Threshold < High )
    ->  Bits is log(2 + Spread/Unit)/log(2)
    ;   High = date(Year, Month, _),
        member(First-Bits, [date(Year, 1, 1)-5, date(Year, Month, 1)-7]),
        Low @< First
    ->  ( Edge == High -> Threshold = First ; day_before(First, Threshold) )
    ;   Threshold-Bits = Edge-8
    ).

%   In floats, which spares most units the exact test.

has_multiple(Low, High, Factor, Power) :-
    (   abs(Power) < 200,
        High-Low > abs(High)*1.0e-9
    ->  Unit is Factor*10.0**Power,
        floor(High/Unit + 0.001) >= Low/Unit - 0.001
    ;   true
    ).

day_before(date(Year, Month, Day), Before) :-
    Previous is Day-1,
    date_time_stamp(date(Year, Month, Previous, 0, 0, 0, 0, -, -), Stamp),
    stamp_date_time(Stamp, date(Y, M, D, _, _, _, _, _, _), 'UTC'),
    Before = date(Y, M, D).
