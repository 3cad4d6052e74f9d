:- module(recall_features,
          [ features/4,                 % +Description, -Shapes, -Links, -Stars
            counted/2                   % +Features, -Counted
          ]).
:- use_module(descriptions, [value/3]).
:- use_module(picks, [first/3]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(lists), [append/2, append/3, member/2]).
:- use_module(library(pairs), [pairs_keys_values/3, pairs_values/2]).
:- set_prolog_flag(optimise, true).

/** <module> The content vector of a case: what of its structure survives renaming

An expression's shape is its pattern with variables for symbols. Expressions match only if they have
the same shape, so the value of the shapes that two cases share is a bound on their score. A link is
the joint shape of two expressions. Cases share it if they can match both at once.
*/

most_linked(40).                        % only so many of the heaviest expressions have links
most_stars(6).                          % so many have them even with no symbol in common
most_in_motifs(16).                     % so many expressions of a flat case are taken in threes

%!  features(+Description, -Shapes, -Links, -Stars) is det.
%
%   Shapes and Links are counted features. Stars has a list of features for each of the heaviest
%   expressions: itself, and its links to lighter ones. A flat case has only Links: its motifs.

features(Description, Shapes, Links, Stars) :-
    arg(2, Description, Bins),
    pairs_values(Bins, Groups),
    append(Groups, Anchored),
    foldl(arguments, Anchored, Direct, []),
    sort(7, @<, Direct, Distinct),
    foldl(unanchored, Distinct, Deeper, Distinct),
    sort(7, @<, Deeper, Inner),
    sort(6, @>=, Anchored, Heaviest),
    maplist(form, Heaviest, Forms),
    foldl(own_shapes, Forms, Own, Borrowed),
    foldl(borrowed_shape, Inner, Borrowed, []),
    counted(Own, Shapes),
    (   flat(Forms, First)
    ->  arg(5, Description, Self),
        motifs(First, Self, Repeated),
        Stars = []
    ;   most_linked(Most),
        first(Most, Forms, Linked),
        stars(Linked, 1, Rays, Stars),
        append(Rays, Repeated)
    ),
    counted(Repeated, Links).

arguments(Node) -->
    { arg(2, Node, Arguments) },
    foldl(argument, Arguments).

argument(Node) -->
    ( { Node == (-) } -> [] ; [Node] ).

unanchored(Node) -->
    (   { arg(4, Node, []) }
    ->  { arguments(Node, Arguments, []) },
        arguments(Node),
        foldl(unanchored, Arguments)
    ;   []
    ).

%!  counted(+Features, -Counted) is det.
%
%   Both are pairs Key-Value. In Counted, each repetition of a feature has a key of its own.

counted(Pairs, Counted) :-
    sort(0, @>=, Pairs, Sorted),
    counted(Sorted, none, 0, Counted).

counted([], _, _, []).
counted([Hash-Value|Pairs], Last, Count0, [Key-Value|Counted]) :-
    ( Hash == Last -> Count is Count0+1 ; Count = 0 ),
    Key is Count<<32 + Hash,
    counted(Pairs, Hash, Count, Counted).

                 /*******************************
                 *            SHAPES            *
                 *******************************/

%   A form(Hash, Shape, Variables, Weight, Node) has `unordered` for the Shape of what commutes.

form(Node, form(Hash, Shape, Variables, Weight, Node)) :-
    Node = node(Pattern, _, _, Anchor, _, Weight, _, Order),
    term_variables(Pattern, Variables),
    shape(Node, Own),
    hash(Anchor-Own, Hash),
    ( Order == fixed -> Shape = Own ; Shape = unordered ).

shape(Node, Shape) :-
    arg(1, Node, Pattern),
    ( arg(8, Node, fixed) -> ordered(Pattern, Shape) ; unordered(Pattern, Shape) ).

ordered(Pattern, Shape) :-
    (   Pattern = s(From, To)
    ->  ( var(From) -> Shape = From ; Shape = To )
    ;   compound(Pattern)
    ->  Pattern =.. [Class|Parts],
        maplist(ordered, Parts, Shapes),
        Shape =.. [Class|Shapes]
    ;   Shape = Pattern
    ).

unordered(Pattern, Shape) :-
    (   compound(Pattern),
        Pattern \= s(_, _)
    ->  Pattern =.. [Class|Parts],
        maplist(unordered, Parts, Shapes),
        msort(Shapes, Sorted),
        Shape = Class-Sorted
    ;   Shape = (-)
    ).

hash(Term, Hash) :-
    copy_term(Term, Copy),
    numbervars(Copy, 0, _),
    term_hash(Copy, Hash).

%   A near predicate has most of its value from its family, and the rest from its name.

own_shapes(form(Hash, _, _, Weight, Node)) -->
    { value(same, Weight, Whole) },
    (   { Node = node(Pattern, _, Class, Class, [Name|_], _, _, _),
          arg(1, Pattern, s(_, _))
        }
    ->  { value(1, Weight, Near),
          Rest is Whole-Near,
          term_hash(Name-Hash, Named)
        },
        [Hash-Near, Named-Rest]
    ;   [Hash-Whole]
    ).

%   As an argument, a function may match one of another name, and a ubiquitous predicate may match.

borrowed_shape(Node) -->
    { Node = node(_, _, Class, Anchor, _, Weight, _, _) },
    (   { Anchor == Class }
    ->  []
    ;   { ( Anchor == [] -> value(same, Weight, Value) ; value(function, Weight, Value) ),
          shape(Node, Shape),
          hash(Shape, Hash)
        },
        [Hash-Value]
    ).

                 /*******************************
                 *            LINKS             *
                 *******************************/

%   Links join a relation to a lighter expression, and have the value of that.

stars(Forms, Rank, Rays, Stars) :-
    (   Forms = [Form|Lighter],
        is_relation(Form)
    ->  most_stars(Most),
        (   Rank =< Most
        ->  Least = 0,
            Form = form(Hash, _, _, Weight, _),
            value(same, Weight, Value),
            Stars = [[Hash-Value|Links]|Later]
        ;   Least-Stars = 1-Later
        ),
        findall(Link, link(Form, Lighter, Least, Link), Links),
        Rays = [Links|Others],
        Next is Rank+1,
        stars(Lighter, Next, Others, Later)
    ;   Rays-Stars = []-[]
    ).

is_relation(form(_, _, _, Weight, _)) :-
    Weight > 9.                         % which is the weight of an attribute

link(Form, Lighter, Least, Hash-Value) :-
    member(Other, Lighter),
    shared(Form, Other, Shared),
    Shared >= Least,
    joint(Form, Other, Shared, Hash),
    arg(4, Other, Weight),
    value(same, Weight, Value).

shared(form(_, _, Ours, _, _), form(_, _, Theirs, _, _), Shared) :-
    term_variables(Ours-Theirs, All),
    length(Ours, Own),
    length(Theirs, Other),
    length(All, Distinct),
    Shared is Own+Other-Distinct.

joint(form(A, ShapeA, _, _, _), form(B, ShapeB, _, _, _), Shared, Hash) :-
    (   ( Shared =:= 0 ; ShapeA == unordered ; ShapeB == unordered )
    ->  Sum is A+B,
        term_hash(Sum-Shared, Hash)
    ;   A < B
    ->  hash(link(A, B, ShapeA, ShapeB), Hash)
    ;   A > B
    ->  hash(link(B, A, ShapeB, ShapeA), Hash)
    ;   hash(link(A, ShapeA, ShapeB), Forward),
        hash(link(A, ShapeB, ShapeA), Backward),
        Hash is min(Forward, Backward)
    ).

%   No expression decides the score of a flat case. Its motifs are the joint shapes of any two or
%   three expressions. They share half its score: more would favour large cases, which have most.

flat(Forms, First) :-
    \+ member(form(_, _, _, _, node(_, [_|_], _, _, _, _, _, _)), Forms),
    most_in_motifs(Most),
    first(Most, Forms, First),
    First = [_, Second|_],
    is_relation(Second).

motifs(Forms, Self, Motifs) :-
    findall(Row, ( append(_, [Form|Later], Forms), maplist(joined(Form), Later, Row) ), Rows),
    findall(Hash, ( append(_, [Row|Later], Rows), motif(Row, Later, Hash) ), Hashes),
    length(Hashes, Count),
    Value is Self//(2*Count),
    findall(Hash-Value, member(Hash, Hashes), Motifs).

joined(Form, Other, Hash) :-
    shared(Form, Other, Shared),
    joint(Form, Other, Shared, Hash).

%   A row has an expression's links to each later one. Three are known by the sum of their links.

motif([Link|_], _, Link).
motif([First|Seconds], [Thirds|_], Hash) :-
    pairs_keys_values(Pairs, Seconds, Thirds),
    member(Second-Third, Pairs),
    Hash is First+Second+Third.
motif([_|Row], [_|Rows], Hash) :-
    motif(Row, Rows, Hash).
