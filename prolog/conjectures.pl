:- module(conjectures,
          [ conjectures/3,              % +Facts, +Pairs, -Conjectures
            differences/4               % +BaseCase, +TargetCase, +Pairs, -Differences
          ]).
:- use_module(library(lists), [last/2, member/2]).
:- autoload(library(assoc), [get_assoc/3, list_to_assoc/2]).
:- autoload(library(pairs), [group_pairs_by_key/2, pairs_keys_values/3]).
:- set_prolog_flag(optimise, true).

/** <module> What follows from a mapping: candidate inferences, and differences that align

Pairs are the numbers of the items that correspond, From-To, for symbols and expressions alike.
*/

%!  conjectures(+Facts, +Pairs, -Conjectures) is det.
%
%   Conjectures are the Facts that have no counterpart, though some of their parts do. Each is
%   three numbers: the fact, its matched parts, all its parts. The host, which spells them out,
%   drops those that the other case has settled.

conjectures(Facts, Pairs, Conjectures) :-
    (   last(Facts, fact(Last, _))
    ->  functor(Map, map, Last),
        mapped(Pairs, Map),
        conjectured(Facts, Map, Conjectures)
    ;   Conjectures = []
    ).

mapped([], _).
mapped([From-To|Pairs], Map) :-
    arg(From, Map, To),
    mapped(Pairs, Map).

conjectured([], _, []).
conjectured([fact(Number, Parts)|Facts], Map, Conjectures) :-
    (   arg(Number, Map, Counterpart),
        var(Counterpart),
        matched(Parts, Map, 0, Matched),
        Matched > 0
    ->  length(Parts, All),
        Conjectures = [Number, Matched, All|Rest]
    ;   Conjectures = Rest
    ),
    conjectured(Facts, Map, Rest).

matched([], _, Count, Count).
matched([Part|Parts], Map, Count0, Count) :-
    arg(Part, Map, Counterpart),
    ( var(Counterpart) -> Count1 = Count0 ; Count1 is Count0+1 ),
    matched(Parts, Map, Count1, Count).

%!  differences(+BaseCase, +TargetCase, +Pairs, -Differences) is det.
%
%   Differences are lists [From, To] of matched expressions that have different names, or of
%   which one is denied.
%   A case is Items-Roots, where Items is a term with an item for each argument.

differences(BaseCase, TargetCase, Pairs, Differences) :-
    side(BaseCase, Base),
    side(TargetCase, Target),
    findall([From, To],
            ( member(Own-Other, Pairs), difference(Base, Target, Own, Other, From, To) ),
            Found),
    sort(Found, Differences).

%   In a side(Items, Roots, Wholes), Wholes has the expressions of which each item is an argument.

side(Items-Roots, side(Items, IsRoot, Wholes)) :-
    pairs_keys_values(Marked, Roots, Roots),
    list_to_assoc(Marked, IsRoot),
    findall(Part-Whole,
            ( arg(Whole, Items, expression(_, _, Arguments)), member(Part, Arguments) ),
            Links),
    sort(Links, Sorted),
    group_pairs_by_key(Sorted, Groups),
    list_to_assoc(Groups, Wholes).

item(side(Items, _, _), Number, Item) :- arg(Number, Items, Item).
is_root(side(_, Roots, _), Number) :- get_assoc(Number, Roots, _).
wholes(side(_, _, Wholes), Part, Numbers) :- get_assoc(Part, Wholes, Numbers).

difference(Base, Target, Own, Other, From, To) :-
    item(Base, Own, expression(Name, _, _)),
    item(Target, Other, expression(OtherName, _, _)),
    (   Name \== OtherName,
        From-To = Own-Other
    ;   is_root(Base, Own),
        denial(Target, Other, To),
        From = Own
    ;   is_root(Target, Other),
        denial(Base, Own, From),
        To = Other
    ).

denial(Side, Denied, Denial) :-
    wholes(Side, Denied, Wholes),
    member(Denial, Wholes),
    item(Side, Denial, expression(not, _, [Denied])),
    is_root(Side, Denial).
