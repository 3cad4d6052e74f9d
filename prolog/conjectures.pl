:- module(conjectures,
          [ conjectures/4,              % +Facts, +OtherFacts, +Pairs, -Conjectures
            differences/4               % +BaseCase, +TargetCase, +Pairs, -Differences
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [last/2, member/2, nth1/4]).
:- autoload(library(assoc), [get_assoc/3, list_to_assoc/2]).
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

differences(Base, Target, Pairs, Differences) :-
    list_to_assoc(Pairs, Map),
    findall([From, To], difference(Base, Target, Pairs, Map, From, To), Found),
    sort(Found, Differences).

difference(Base-BaseRoots, Target-TargetRoots, Pairs, _, From, To) :-
    member(Own-Other, Pairs),
    arg(Own, Base, expression(Name, _, Arguments)),
    arg(Other, Target, expression(OtherName, _, OtherArguments)),
    (   Name \== OtherName,
        From-To = Own-Other
    ;   member(Value, Arguments),
        memberchk(Value-OtherValue, Pairs),
        memberchk(OtherValue, OtherArguments),
        \+ ( arg(Value, Base, Same), arg(OtherValue, Target, Same) ),
        is_value(Base, Own, Value),
        is_value(Target, Other, OtherValue),
        From-To = Own-Other
    ;   memberchk(Own, BaseRoots),
        denial(Target, TargetRoots, Other, To),
        From = Own
    ;   memberchk(Other, TargetRoots),
        denial(Base, BaseRoots, Own, From),
        To = Other
    ).
difference(Base-BaseRoots, Target-TargetRoots, Pairs, Map, From, To) :-
    member(From, BaseRoots),
    \+ get_assoc(From, Map, _),
    arg(From, Base, expression(Name, _, [Subject, Second|Others])),
    nth1(Place, [Subject, Second|Others], _, Rest),
    Place > 1,
    maplist(counterpart(Map), Rest, Counterparts),
    nth1(Place, Arguments, _, Counterparts),
    member(To, TargetRoots),
    arg(To, Target, expression(Name, _, Arguments)),
    \+ memberchk(_-To, Pairs).

counterpart(Map, From, To) :-
    get_assoc(From, Map, To).

denial(Items, Roots, Denied, Denial) :-
    member(Denial, Roots),
    arg(Denial, Items, expression(not, _, [Denied])).

%   A value, such as a colour, is an entity that is said of another, and of which nothing is said.

is_value(Items, Expression, Number) :-
    arg(Number, Items, entity(_)),
    arg(Expression, Items, expression(_, _, [Subject|_])),
    Subject \== Number,
    \+ ( arg(Other, Items, expression(_, _, Arguments)),
         Other \== Expression,
         memberchk(Number, Arguments)
       ).
