:- module(conjectures,
          [ conjectures/4,              % +Facts, +OtherFacts, +Pairs, -Conjectures
            differences/4               % +BaseCase, +TargetCase, +Pairs, -Differences
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [last/2, member/2, nth1/4]).
:- autoload(library(assoc), [get_assoc/3, list_to_assoc/2]).
:- autoload(library(pairs), [group_pairs_by_key/2, pairs_keys_values/3, transpose_pairs/2]).
:- set_prolog_flag(optimise, true).

/** <module> What follows from a mapping: candidate inferences, and differences that align

Pairs are the numbers of the items that correspond, From-To, for symbols and expressions alike.
*/

%!  conjectures(+Facts, +OtherFacts, +Pairs, -Conjectures) is det.
%
%   Conjectures are the Facts that have no counterpart, though some of their parts do, and that the
%   OtherFacts do not contradict. Each is three numbers: the fact, its matched parts, all its parts.

conjectures(Facts, OtherFacts, Pairs, Conjectures) :-
    (   last(Facts, fact(Last, _, _))
    ->  functor(Map, map, Last),
        mapped(Pairs, Map),
        conjectured(Facts, Map, OtherFacts, Conjectures)
    ;   Conjectures = []
    ).

mapped([], _).
mapped([From-To|Pairs], Map) :-
    arg(From, Map, To),
    mapped(Pairs, Map).

conjectured([], _, _, []).
conjectured([fact(Number, Parts, Denied)|Facts], Map, Others, Conjectures) :-
    (   arg(Number, Map, Counterpart),
        var(Counterpart),
        matched(Parts, Map, 0, Matched),
        Matched > 0,
        \+ contradicted(Denied, Map, Others)
    ->  length(Parts, All),
        Conjectures = [Number, Matched, All|Rest]
    ;   Conjectures = Rest
    ),
    conjectured(Facts, Map, Others, Rest).

matched([], _, Count, Count).
matched([Part|Parts], Map, Count0, Count) :-
    arg(Part, Map, Counterpart),
    ( var(Counterpart) -> Count1 = Count0 ; Count1 is Count0+1 ),
    matched(Parts, Map, Count1, Count).

%   A fact whose counterpart the other case denies is matched with it, and so is no conjecture.

contradicted(Denied, Map, OtherFacts) :-
    arg(Denied, Map, Counterpart),
    nonvar(Counterpart),
    memberchk(fact(Counterpart, _, _), OtherFacts).

%!  differences(+BaseCase, +TargetCase, +Pairs, -Differences) is det.
%
%   Differences are lists [From, To] of expressions that say different things of corresponding
%   entities. A case is Items-Roots, where Items is a term with an item for each argument.

differences(BaseCase, TargetCase, Pairs, Differences) :-
    transpose_pairs(Pairs, Reversed),
    side(BaseCase, Pairs, Base),
    side(TargetCase, Reversed, Target),
    findall([From, To],
            (   member(Own-Other, Pairs),
                difference(Base, Target, Own, Other, From, To)
            ;   alternative(Base, Target, From, To)
            ),
            Found),
    sort(Found, Differences).

%   In a side(Items, Roots, Map, Wholes), Map has each item's counterpart, and Wholes the
%   expressions of which it is an argument.

side(Items-Roots, Pairs, side(Items, IsRoot, Map, Wholes)) :-
    pairs_keys_values(Marked, Roots, Roots),
    list_to_assoc(Marked, IsRoot),
    list_to_assoc(Pairs, Map),
    findall(Part-Whole,
            ( arg(Whole, Items, expression(_, _, Arguments)), member(Part, Arguments) ),
            Links),
    sort(Links, Sorted),
    group_pairs_by_key(Sorted, Groups),
    list_to_assoc(Groups, Wholes).

item(side(Items, _, _, _), Number, Item) :- arg(Number, Items, Item).
is_root(side(_, Roots, _, _), Number) :- get_assoc(Number, Roots, _).
counterpart(side(_, _, Map, _), From, To) :- get_assoc(From, Map, To).
wholes(side(_, _, _, Wholes), Part, Numbers) :- get_assoc(Part, Wholes, Numbers).

%   Matched expressions differ in their names or their values, or one is denied.

difference(Base, Target, Own, Other, From, To) :-
    item(Base, Own, expression(Name, _, Arguments)),
    item(Target, Other, expression(OtherName, _, _)),
    (   Name \== OtherName,
        From-To = Own-Other
    ;   member(Value, Arguments),
        is_value(Base, Own, Value),
        counterpart(Base, Value, OtherValue),
        is_value(Target, Other, OtherValue),
        \+ ( item(Base, Value, Same), item(Target, OtherValue, Same) ),
        From-To = Own-Other
    ;   is_root(Base, Own),
        denial(Target, Other, To),
        From = Own
    ;   is_root(Target, Other),
        denial(Base, Own, From),
        To = Other
    ).

%   Unmatched facts are alternatives if they correspond in all but one argument after the first.

alternative(Base, Target, From, To) :-
    item(Base, From, expression(Name, _, [Subject|Others])),
    is_unmatched_fact(Base, From),
    nth1(Place, Others, _, Rest),
    maplist(counterpart(Base), [Subject|Rest], [OtherSubject|Counterparts]),
    nth1(Place, Arguments, _, Counterparts),
    wholes(Target, OtherSubject, Wholes),
    member(To, Wholes),
    item(Target, To, expression(Name, _, [OtherSubject|Arguments])),
    is_unmatched_fact(Target, To).

is_unmatched_fact(Side, Number) :-
    is_root(Side, Number),
    \+ counterpart(Side, Number, _).

denial(Side, Denied, Denial) :-
    wholes(Side, Denied, Wholes),
    member(Denial, Wholes),
    item(Side, Denial, expression(not, _, [Denied])),
    is_root(Side, Denial).

%   A value, such as a colour, is an entity that is said of another, and of which nothing is said.

is_value(Side, Expression, Number) :-
    item(Side, Number, entity(_)),
    item(Side, Expression, expression(_, _, [Subject, Number])),
    Subject \== Number,
    wholes(Side, Number, [Expression]).
