:- module(fast_arithmetic,
          [ natively_exact/2            % +Goal, -Test
          ]).
:- use_module(builtins, [comparison/4]).
:- use_module(goals, [conjunction/2]).
:- use_module(library(lists), [append/3]).

/** <module> When Prolog's own arithmetic is exact

Exact evaluation costs ten times more than a machine instruction, and is seldom needed. These tests
guard the inline code that translate.pl generates; where they fail, exact.pl decides.
*/

%!  natively_exact(+Goal, -Test) is semidet.
%
%   Wherever Test succeeds, the arithmetic Goal has its exact outcome and raises no error. That is
%   so for most comparisons of two numbers; for operations that keep integers whole; for one
%   division of integers that floats hold; and for a comparison of products that differ by far more
%   than floats can err.

natively_exact(Goal, Test) :-
    (   comparison(Goal, _, Left, Right)
    ->  Inputs = Left-Right
    ;   Goal = (_ is Inputs)
    ),
    term_variables(Inputs, Variables),
    (   Goal \= (_ is _), product(Left, 1), product(Right, 1)
    ->  comparable(Left, Right, Tests)
    ;   Goal \= (_ is _), \+ integral(Inputs), product(Left, 4), product(Right, 4)
    ->  tests(Variables, moderate, Moderate),
        append(Moderate, [abs(Left-Right) > 1.0e-9*abs(Left) + 1.0e-100], Tests)
    ;   subsumes_term(_ is _/_, Goal), Inputs = Above/Below, integral(Above), integral(Below)
    ->  tests(Variables, integer, Whole),
        append(Whole, [Below =\= 0, abs(Above) + abs(Below) < 9000000000000000], Tests)
    ;   integral(Inputs),
        tests(Variables, integer, Tests)
    ),
    conjunction(Tests, Test).

%   Numbers of different types compare as they were written only where floats hold every integer:
%   the float 1.0e23 is not 10^23. A fraction is safe only against an integer.

comparable(Left, Right, Tests) :-
    term_variables(Left-Right, Variables),
    (   ( small(Left, Constant) ; small(Right, Constant) )
    ->  ( integer(Constant) -> Kind = number ; Kind = plain ),
        tests(Variables, Kind, Tests)
    ;   var(Left), var(Right),
        tests([Left, Right], small, [SmallLeft, SmallRight]),
        Tests = [(integer(Left), integer(Right) -> true ; SmallLeft, SmallRight)]
    ).

small(X, X) :- ( integer(X) ; float(X) ), abs(X) < 9.0e15.

tests([], _, []).
tests([Variable|Variables], Kind, [Test|Tests]) :-
    test(Kind, Variable, Test),
    tests(Variables, Kind, Tests).

test(number, X, number(X)).
test(plain, X, (float(X) -> true ; integer(X))).
test(small, X, (Plain, X < 9.0e15, X > -9.0e15)) :- test(plain, X, Plain).
test(integer, X, integer(X)).
test(moderate, X, (number(X), abs(X) < 1.0e30)).

%   product(@Expression, +Max): a product of at most Max numbers or variables.

product(X, _) :- var(X), !.
product(X, Max) :- number(X), !, ( Max == 1 -> true ; abs(X) < 1.0e30 ).
product(A*B, Max) :- Max > 1, Fewer is Max-1, product(A, Fewer), \+ compound(B), product(B, 2).

integral(X) :- ( var(X) ; integer(X) ), !.
integral(X) :- memberchk(X, [-A, abs(A)]), !, integral(A).
integral(X) :- memberchk(X, [A+B, A-B, A*B, min(A, B), max(A, B)]), !, integral(A), integral(B).
integral(X) :- memberchk(X, [A//N, A mod N, A rem N, A div N]), integer(N), N =\= 0, integral(A).
