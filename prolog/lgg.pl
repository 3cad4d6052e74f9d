:- module(lgg,
          [ clause_lgg/3,               % +Clause1, +Clause2, -General
            theta_subsumes/2,           % +General, +Specific
            general_boundary/3          % +Clause, +Negatives, -Clauses
          ]).
:- use_module(library(apply), [exclude/3, foldl/4, include/3, maplist/3]).
:- use_module(library(lists), [append/3, member/2, nth1/3, reverse/2, select/3]).
:- use_module(library(ordsets), [ord_add_element/3, ord_disjoint/2, ord_subtract/3]).
:- use_module(library(pairs), [pairs_keys/2, pairs_values/2]).
:- use_module(library(terms), [term_subsumer/3]).

/** <module> Plotkin's least general generalization, and the generalizations above it

A clause is Head-Literals, and a term is a clause without literals.
*/

%!  clause_lgg(+Clause1, +Clause2, -General) is det.
%
%   General is the most specific clause that subsumes both, without redundant literals. It is the
%   generalization of two terms: the heads, followed by every pair of literals of one predicate.

clause_lgg(Clause1, Clause2, General) :-
    frozen(left, Clause1, Head1-Body1),
    frozen(right, Clause2, Head2-Body2),
    findall(A-B, (member(A, Body1), member(B, Body2), alike(A, B)), Pairs),
    pairs_keys(Pairs, Lefts),
    pairs_values(Pairs, Rights),
    term_subsumer(Head1-Lefts, Head2-Rights, Head-Body),
    reverse(Body, Reversed),
    reduced(Reversed, Head, [], General).

alike(A, B) :-
    functor(A, Name, Arity),
    functor(B, Name, Arity).

frozen(Side, Term, Ground) :-
    copy_term(Term, Ground),
    atom_concat('$', Side, Name),
    numbervars(Ground, 0, _, [functor_name(Name)]).

reduced([], Head, Kept, Head-Kept).
reduced([Literal|Literals], Head, Kept, Clause) :-
    append(Literals, Kept, Others),
    (   theta_subsumes(Head-[Literal|Others], Head-Others)
    ->  reduced(Literals, Head, Kept, Clause)
    ;   reduced(Literals, Head, [Literal|Kept], Clause)
    ).

%!  theta_subsumes(+General, +Specific) is semidet.
%
%   True when a substitution gives General the head of Specific, and literals among its literals.
%   Unlike rule_subsumes/2 it never gives up: a wrong "no" would hide a contradiction.

theta_subsumes(General, Specific) :-
    frozen(fixed, Specific, Head-Known),
    \+ \+ ( General = Head-Literals,
            maplist(with_images(Known), Literals, Choices),
            embedded(Choices)
          ).

with_images(Known, Literal, Literal-Known).

%   The literal with the fewest images goes first.

embedded([]).
embedded([Choice|Choices]) :-
    maplist(narrowed, [Choice|Choices], Counted),
    keysort(Counted, Sorted),
    pairs_values(Sorted, [Literal-Images|Rest]),
    member(Literal, Images),
    embedded(Rest).

narrowed(Literal-Images0, Count-(Literal-Images)) :-
    include(subsumes_term(Literal), Images0, Images),
    length(Images, Count),
    Count > 0.

%!  general_boundary(+Clause, +Negatives, -Clauses) is det.
%
%   Clauses are the most general that subsume none of Negatives, among those that come of dropping
%   literals of Clause and turning its subterms into variables. For a term those are all of its
%   generalizations. A clause has endless chains of longer ones too.
%
%   Clause is taken apart into features: a symbol at a place, or two places that are equal. Each is
%   a pattern, and a set of them stands for the unification of its patterns.

general_boundary(Head-Body, Negatives, Clauses) :-
    Whole =.. [clause, Head|Body],
    findall(Pattern, feature(Whole, Pattern), Patterns),
    findall(N, nth1(N, Patterns, _), All),
    Features =.. [features|Patterns],
    pattern(Whole, [1], Top, Bare),
    skeleton(Head, Bare),
    minimal_sets([[]], All, excludes(Top, Features, Negatives), [], Sets),
    maplist(assembled(Top, Features), Sets, Found),
    foldl(keep_general, Found, [], Clauses).

feature(Whole, Pattern) :-
    place(Whole, Path, Term),
    nonvar(Term),
    pattern(Whole, Path, Pattern, Hole),
    skeleton(Term, Hole).
feature(Whole, Pattern) :-
    place(Whole, Path1, Term1),
    Path1 = [_, _|_],
    place(Whole, Path2, Term2),
    Path2 = [_, _|_],
    Path1 @< Path2,
    Term1 == Term2,
    pattern(Whole, Path1, Pattern, Hole),
    pattern(Whole, Path2, Pattern, Hole).

place(Term, [N|Path], Subterm) :-
    compound(Term),
    arg(N, Term, Argument),
    (   Path-Subterm = []-Argument
    ;   place(Argument, Path, Subterm)
    ).

pattern(Term, Path, Pattern, Hole) :-
    (   Path = [N|Rest]
    ->  skeleton(Term, Pattern),
        arg(N, Term, Argument),
        arg(N, Pattern, Inner),
        pattern(Argument, Rest, Inner, Hole)
    ;   Pattern = Hole
    ).

skeleton(Term, Skeleton) :-
    functor(Term, Name, Arity),
    functor(Skeleton, Name, Arity).

assembled(Top, Features, Set, Head-Body) :-
    copy_term(Top, Whole),
    foldl(impose(Features), Set, Whole, _),
    Whole =.. [_, Head|Slots],
    exclude(var, Slots, Body).

impose(Features, N, Whole, Whole) :-
    arg(N, Features, Pattern),
    copy_term(Pattern, Whole).

excludes(Top, Features, Negatives, Set) :-
    assembled(Top, Features, Set, Clause),
    \+ ( member(Negative, Negatives), theta_subsumes(Clause, Negative) ).

%   Reiter's hitting-set tree, by level: any other minimal set lacks a member of the one at hand.

minimal_sets([], _, _, Sets, Sets).
minimal_sets([Ban|Bans], All, Test, Sets0, Sets) :-
    foldl(branch(All, Test), [Ban|Bans], Sets0-[], Sets1-Next0),
    sort(Next0, Next),
    minimal_sets(Next, All, Test, Sets1, Sets).

branch(All, Test, Ban, Sets0-Next0, Sets-Next) :-
    (   (   member(Set, Sets0),
            ord_disjoint(Set, Ban)
        ->  Sets = Sets0
        ;   ord_subtract(All, Ban, Allowed),
            call(Test, Allowed),
            foldl(spare(Test), Allowed, Allowed, Set),
            Sets = [Set|Sets0]
        )
    ->  findall(Wider, (member(N, Set), ord_add_element(Ban, N, Wider)), Next, Next0)
    ;   Sets-Next = Sets0-Next0
    ).

spare(Test, N, Set0, Set) :-
    (   select(N, Set0, Fewer),
        call(Test, Fewer)
    ->  Set = Fewer
    ;   Set = Set0
    ).

keep_general(Clause, Kept0, Kept) :-
    (   member(Other, Kept0),
        theta_subsumes(Other, Clause)
    ->  Kept = Kept0
    ;   exclude(theta_subsumes(Clause), Kept0, Others),
        Clause = Head-Body,
        reduced(Body, Head, [], _-Reversed),
        reverse(Reversed, Reduced),
        Kept = [Head-Reduced|Others]
    ).
