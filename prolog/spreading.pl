:- module(spreading,
          [ manageable/5                % +Base0, +Target0, +Deadlines, -Base, -Target
          ]).
:- use_module(deadlines, [is_over/1]).
:- use_module(hypotheses, [soon_aligned/2]).
:- use_module(library(apply), [foldl/4, include/3, maplist/3]).
:- use_module(library(lists), [append/3, member/2, select/3]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_values/2]).
:- set_prolog_flag(optimise, true).

/** <module> Cases too large to weigh every pair of expressions

Their entities are paired first. Two entities fit as far as what is said of one could match what is
said of the other. A pair that fits well is a seed, and pairing spreads from it to the neighbours
that fit too: far from a true seed, and hardly at all from a false one. Only expressions about the
same pairs are then compared.

An entity(Symbol, Count, Nodes) has the nodes that mention it. A side is a term that has each entity
as the argument of its number.
*/

most_pairs(200000).
most_mentions(100).                     % more tell little of an entity, at a quadratic cost

%!  manageable(+Base0, +Target0, +Deadlines, -Base, -Target) is det.
%
%   Base and Target are the descriptions, with smaller bins if theirs were too large. There is a
%   deadline for each of three rounds of pairing, in which the standard of fit falls.

manageable(Base0, Target0, Deadlines, Base, Target) :-
    (   is_oversized(Base0, Target0)
    ->  side(1, Base0, Own, Bases),
        side(2, Target0, Other, Targets),
        maplist(round(Own-Other, Bases, Targets), [0.75, 0.4, 0.001], Deadlines),
        rebinned(Base0, Base),
        rebinned(Target0, Target)
    ;   Base-Target = Base0-Target0
    ).

is_oversized(description(_, Bins, _, Size, _), description(_, OtherBins, _, OtherSize, _)) :-
    most_pairs(Most),
    Size*OtherSize > Most,
    foldl(add_pairs(OtherBins), Bins, 0, Pairs),
    Pairs > Most.

add_pairs(TargetBins, Anchor-Bases, Count0, Count) :-
    ( memberchk(Anchor-Targets, TargetBins) -> true ; Targets = [] ),
    length(Bases, Own),
    length(Targets, Other),
    Count is Count0 + Own*Other.

%   side(+Place, +Description, -Side, -Entities): the most mentioned Entities come first. Place is
%   where a symbol of this side has its number.

side(Place, description(Symbols, Bins, _, _, _), Side, Entities) :-
    pairs_values(Bins, Lists),
    foldl(foldl(mentions(Place)), Lists, Pairs, []),
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Groups),
    functor(Symbols, _, Count),
    functor(Side, side, Count),
    maplist(entity(Symbols, Side), Groups, Unsorted),
    sort(2, @>=, Unsorted, Entities).

mentions(Place, Node) -->
    { symbols(Node, Symbols) },
    foldl(mention(Place, Node), Symbols).

mention(Place, Node, Symbol, [Number-Node|Rest], Rest) :-
    arg(Place, Symbol, Number).

entity(Symbols, Side, Number-All, entity(Symbol, Count, Nodes)) :-
    arg(Number, Symbols, Symbol),
    length(All, Length),
    most_mentions(Most),
    Count is min(Length, Most),
    length(Nodes, Count),
    once(append(Nodes, _, All)),
    arg(Number, Side, entity(Symbol, Count, Nodes)).

%   symbols(+Node, -Symbols): those of the entities in an expression, in order.

symbols(Node, Symbols) :-
    arg(1, Node, Pattern),
    within(Pattern, Repeated, []),
    sort(Repeated, Symbols).

within(Pattern, Symbols, Rest) :-
    (   Pattern = s(_, _)
    ->  Symbols = [Pattern|Rest]
    ;   Pattern =.. [_, _|Arguments],
        foldl(within, Arguments, Symbols, Rest)
    ).

round(Sides, Bases, Targets, Least, Deadline) :-
    Round = round(Sides, Least, Deadline),
    include(is_paired, Bases, Paired),
    spread(Paired, Round),
    seeded(Bases, Targets, Round).

is_paired(entity(s(From, To), _, _)) :-
    nonvar(From),
    nonvar(To).

seeded(Bases0, Targets0, Round) :-
    Round = round(_, Least, Deadline),
    (   from_unpaired(Bases0, [Base|Bases]),
        from_unpaired(Targets0, Targets),
        \+ is_over(Deadline)
    ->  ( best_paired(Base, Targets, Least) -> spread([Base], Round) ; true ),
        seeded(Bases, Targets, Round)
    ;   true
    ).

from_unpaired([Entity|Entities], Rest) :-
    ( is_paired(Entity) -> from_unpaired(Entities, Rest) ; Rest = [Entity|Entities] ).

%   spread(+Paired, +Round): breadth first, so that a choice has as many pairs as may be to go by.

spread([], _).
spread([Entity|Entities], Round) :-
    foldl(spread_from(Round), [Entity|Entities], Next, []),
    spread(Next, Round).

spread_from(Round, entity(s(_, To), _, Nodes)) -->
    (   { Round = round(_-Other, _, Deadline),
          integer(To),
          arg(To, Other, Counterpart),
          nonvar(Counterpart),
          \+ is_over(Deadline)
        }
    ->  { arg(3, Counterpart, Others) },
        foldl(spread_along(Round, Others), Nodes)
    ;   []
    ).

spread_along(Round, Others, Node) -->
    { symbols(Node, Symbols) },
    foldl(spread_to(Round, Node, Others), Symbols).

spread_to(round(Own-Other, Least, _), Node, Others, s(From, To)) -->
    (   { var(To),
          findall(To, ( member(Each, Others), matched(Node, Each) ), Numbers),
          maplist(entity_at(Other), Numbers, Targets),
          arg(From, Own, Base),
          best_paired(Base, Targets, Least)
        }
    ->  [Base]
    ;   []
    ).

entity_at(Side, Number, Entity) :-
    arg(Number, Side, Entity).

%   best_paired(+Base, +Targets, +Least): pair Base with the one that fits it best, if well enough.

best_paired(Base, Targets, Least) :-
    fittest(Targets, Base, Least, none, entity(Symbol, _, _)),
    arg(1, Base, Symbol).

fittest([], _, _, Best, Best).
fittest([Target|Targets], Base, Least, Best0, Best) :-
    (   fit(Base, Target, Least, Fit)
    ->  Higher is Fit + 1.0e-6,
        ( Higher > 1 -> Best = Target ; fittest(Targets, Base, Higher, Target, Best) )
    ;   fittest(Targets, Base, Least, Best0, Best)
    ).

fit(entity(Symbol, Count, Nodes), entity(Other, OtherCount, Others), Least, Fit) :-
    Larger is max(Count, OtherCount),
    Needed is ceiling(Least*Larger),
    Needed =< min(Count, OtherCount),
    Spare is Count-Needed,
    findall(Left, ( Symbol = Other, spared(Nodes, Others, Spare, Left) ), [Unused]),
    Fit is (Needed+Unused)/float(Larger).

%   spared(+Nodes, +Others, +Spare0, -Spare): each node has another to match, or uses up a spare.

spared([], _, Spare, Spare).
spared([Node|Nodes], Others, Spare0, Spare) :-
    (   select(Other, Others, Rest),
        \+ \+ matched(Node, Other)
    ->  spared(Nodes, Rest, Spare0, Spare)
    ;   Spare0 > 0,
        Spare1 is Spare0-1,
        spared(Nodes, Others, Spare1, Spare)
    ).

matched(Base, Target) :-
    Base = node(Left, _, _, Anchor, _, _, _, Order),
    Target = node(Right, _, _, Anchor, _, _, _, _),
    ( Order == fixed -> Left = Right ; soon_aligned(Base, Target) ).

%   Expressions can match only if the same pairs of entities are in both.

rebinned(description(Symbols, Bins0, Facts, Size, Self), Description) :-
    pairs_values(Bins0, Lists),
    foldl(foldl(keyed), Lists, Pairs, []),
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Bins),
    Description = description(Symbols, Bins, Facts, Size, Self).

keyed(Node, [(Anchor-Paired)-Node|Rest], Rest) :-
    arg(4, Node, Anchor),
    symbols(Node, Symbols),
    include(ground, Symbols, Paired).
