:- module(exact,
          [ exact_is/2,                 % ?Value, +Expression
            exact_compare/3,            % +Operator, +Left, +Right
            whole_numbers/2,            % +Term0, -Term
            constant/1,                 % @Term
            constants_evaluated/2,      % +Expression0, -Expression
            impure/1,                   % +Function
            decimal/2                   % +Float, -Rational
          ]).
:- use_module(dates, [date_add/3, day_number/2, periods_between/4]).
:- autoload(library(apply), [maplist/3]).
:- autoload(library(terms), [mapsubterms/3]).
:- set_prolog_flag(optimise, true).

/** <module> Exact decimal arithmetic

Numbers rest as Prolog's integers and floats, but a float stands for the decimal that was written:
0.1 is one tenth. An expression is evaluated over the rationals and rounded once, at the end. The
result has the type that is/2 would give it, so `4 / 2` is 2 and `0.5 * 4` is 2.0.
A date is a value too: it compares with other dates, but it is not a number.

A theory with columns sets the flag `mlrules_columns`, because its values come from people. Then
12.0 is 12 wherever it is read or computed, and the text `e` or `inf` in a cell is not a number.
*/

%!  exact_is(?Value, +Expression) is semidet.
%
%   True when Value is the number nearest to the exact value of Expression.

exact_is(Value, Expression) :-
    evaluate(Expression, Exact, Type),
    (   Type == float,
        \+ ( integer(Exact), current_prolog_flag(mlrules_columns, true) )
    ->  Value is float(Exact)
    ;   Value = Exact
    ).

%!  whole_numbers(+Term0, -Term) is det.
%
%   Term has 12 for each 12.0 in Term0, if the theory has columns.

whole_numbers(Term0, Term) :-
    (   current_prolog_flag(mlrules_columns, true)
    ->  mapsubterms(whole_number, Term0, Term)
    ;   Term = Term0
    ).

whole_number(Float, Integer) :-
    float(Float),
    abs(Float) < 1<<53,
    Integer is truncate(Float),
    Integer =:= Float.

%!  constants_evaluated(+Expression0, -Expression) is det.
%
%   Expression has the values of the constants, such as `pi`, that are written in Expression0.

constants_evaluated(Expression0, Expression) :-
    (   constant(Expression0)
    ->  Expression is Expression0
    ;   compound(Expression0),
        current_arithmetic_function(Expression0)
    ->  Expression0 =.. [Name|Arguments0],
        maplist(constants_evaluated, Arguments0, Arguments),
        Expression =.. [Name|Arguments]
    ;   Expression = Expression0
    ).

%!  constant(@Term) is semidet.

constant(Term) :-
    atom(Term),
    memberchk(Term, [pi, e, inf, nan, epsilon]).

%!  exact_compare(+Operator, +Left, +Right) is semidet.
%
%   True when the exact values of Left and Right stand in the relation Operator.

exact_compare(Operator, Left, Right) :-
    evaluate(Left, X, _),
    evaluate(Right, Y, _),
    related(Operator, X, Y).

related(Operator, X, Y) :-
    (   number(X), number(Y)
    ->  relation(Operator, X, Y)
    ;   day_number(X, Day1),
        day_number(Y, Day2),
        relation(Operator, Day1, Day2)
    ).

relation(<, X, Y) :- X < Y.
relation(>, X, Y) :- X > Y.
relation(=<, X, Y) :- X =< Y.
relation(>=, X, Y) :- X >= Y.
relation(=:=, X, Y) :- X =:= Y.
relation(=\=, X, Y) :- X =\= Y.

%   evaluate(+Expression, -Exact, ?Type) is det.
%
%   Type becomes `float` if the value is to rest as one. Exact is a float only if it is not finite.

evaluate(Expression, Exact, Type) :-
    (   rational(Expression)
    ->  Exact = Expression
    ;   float(Expression)
    ->  Type = float,
        decimal(Expression, Exact)
    ;   var(Expression)
    ->  throw(error(instantiation_error, _))
    ;   function(Expression, Exact, Type)
    ).

function(A+B, Z, Type) :- !, evaluate(A, X, Type), evaluate(B, Y, Type), Z is X+Y.
function(A-B, Z, Type) :- !, evaluate(A, X, Type), evaluate(B, Y, Type), Z is X-Y.
function(A*B, Z, Type) :- !, evaluate(A, X, Type), evaluate(B, Y, Type), Z is X*Y.
function(A/B, Z, Type) :- !, evaluate(A, X, Type), evaluate(B, Y, Type), divide(X, Y, Z, Type).
function(A^B, Z, Type) :- !, evaluate(A, X, Type), evaluate(B, Y, Type), power(X, Y, Z, Type).
function(A**B, Z, Type) :- !, function(A^B, Z, Type).
function(-A, Z, Type) :- !, evaluate(A, X, Type), Z is -X.
function(abs(A), Z, Type) :- !, evaluate(A, X, Type), Z is abs(X).
function(max(A, B), Z, Type) :- !, extreme(>=, A, B, Z, Type).
function(min(A, B), Z, Type) :- !, extreme(=<, A, B, Z, Type).
function(round(A), Z, _) :- !, evaluate(A, X, _), Z is round(X).
function(integer(A), Z, _) :- !, evaluate(A, X, _), Z is round(X).
function(floor(A), Z, _) :- !, evaluate(A, X, _), Z is floor(X).
function(ceiling(A), Z, _) :- !, evaluate(A, X, _), Z is ceiling(X).
function(truncate(A), Z, _) :- !, evaluate(A, X, _), Z is truncate(X).
function(float_fractional_part(A), Z, Type) :- !, evaluate(A, X, Type), Z is X-truncate(X).
function(round(A, Places), Z, Type) :- !, function(round(A, Places, half_up), Z, Type).
function(round(A, Places, Mode), Z, Type) :- !, rounded(A, Places, Mode, Z, Type).
function(date(Y, M, D), date(Y, M, D), _) :- integer(Y), integer(M), integer(D), !.
function(date(Y, M, D), Date, _) :- !, maplist(exact_is, Parts, [Y, M, D]), Date =.. [date|Parts].
function(date_add(A, Period), Z, _) :- !, evaluate(A, X, _), date_after(X, Period, Z).
function(days_between(A, B), Z, _) :- !, periods(days, A, B, Z).
function(months_between(A, B), Z, _) :- !, periods(months, A, B, Z).
function(years_between(A, B), Z, _) :- !, periods(years, A, B, Z).
function(Expression, Z, Type) :-
    native(Expression, Native),
    Value is Native,
    evaluate(Value, Z, Type).

date_after(Date, Period, Later) :-
    (   compound(Period),
        Period =.. [Unit, Amount],
        memberchk(Unit, [days, weeks, months, years])
    ->  true
    ;   Unit-Amount = days-Period
    ),
    evaluate(Amount, Count, _),
    date_add(Date, Count-Unit, Later).

periods(Unit, From, To, Count) :-
    evaluate(From, X, _),
    evaluate(To, Y, _),
    periods_between(Unit, X, Y, Count).

divide(X, Y, Z, Type) :-
    (   rational(X), rational(Y)
    ->  Z is X rdiv Y,
        (   integer(X), integer(Y), \+ integer(Z)
        ->  Type = float
        ;   true
        )
    ;   Z is X/Y
    ).

power(X, Y, Z, Type) :-
    (   rational(X), integer(Y), ( var(Type) ; abs(Y) =< 10000 )
    ->  (   Y >= 0
        ->  Z is X^Y
        ;   Inverse is X^(-Y),
            divide(1, Inverse, Z, Type)
        )
    ;   Value is float(X)**float(Y),
        evaluate(Value, Z, Type)
    ).

extreme(Operator, A, B, Z, Type) :-
    evaluate(A, X, TypeX),
    evaluate(B, Y, TypeY),
    (   related(Operator, X, Y)
    ->  Z = X, Type = TypeX
    ;   Z = Y, Type = TypeY
    ).

rounded(A, Places0, Mode, Z, Type) :-
    evaluate(A, X, _),
    exact_is(Places, Places0),
    must_be(integer, Places),
    must_be(oneof([half_up, half_even, half_down, up, down, ceiling, floor]), Mode),
    power(10, Places, Scale, _),
    Scaled is X*Scale,
    whole(Mode, Scaled, Whole),
    Z is Whole rdiv Scale,
    (   Places > 0
    ->  Type = float
    ;   true
    ).

whole(half_up, X, N) :- N is round(X).
whole(half_down, X, N) :- N is sign(X)*ceiling(abs(X)-1r2).
whole(half_even, X, N) :- Up is floor(X+1r2), ( Up-X =:= 1r2 -> N is Up-Up mod 2 ; N = Up ).
whole(up, X, N) :- N is sign(X)*ceiling(abs(X)).
whole(down, X, N) :- N is truncate(X).
whole(ceiling, X, N) :- N is ceiling(X).
whole(floor, X, N) :- N is floor(X).

%   native(+Expression, -Native) is det.
%
%   Native is one of is/2's own functions, with its arguments evaluated.

native(Expression, _) :-
    impure(Expression),
    current_prolog_flag(mlrules_pure, true),
    !,
    functor(Expression, Name, Arity),
    throw(error(forbidden(Name/Arity), _)).
native(Expression, Native) :-
    compound(Expression),
    current_arithmetic_function(Expression),
    !,
    Expression =.. [Name|Arguments],
    maplist(exact_is, Values, Arguments),
    Native =.. [Name|Values].
native(Constant, Constant) :-
    ( Constant = [_] ; atom(Constant), current_arithmetic_function(Constant) ),
    ( impure(Constant) ; \+ current_prolog_flag(mlrules_columns, true) ),
    !.
native(Other, _) :-
    throw(error(type_error(number, Other), _)).

%!  impure(+Function) is semidet.

impure(random(_)).
impure(random_float).
impure(cputime).
impure(realtime).

%!  decimal(+Float, -Rational) is det.
%
%   True when Rational is what Float stands for: its shortest decimal or, where that is shorter
%   still, a fraction, so that `X is 1/3, X * 3 =:= 1` holds. Infinities and NaN stay as they are.

decimal(Float, Rational) :-
    abs(Float) < 1.0e9,
    Millionths is round(Float*1.0e6),
    Millionths/1.0e6 =:= Float,
    !,
    Rational is Millionths rdiv 1000000.
decimal(Float, Rational) :-
    abs(Float) < inf,
    !,
    shortest_digits(Float, Digits, Exponent),
    Fraction is rationalize(Float),
    (   abs(numerator(Fraction))*denominator(Fraction)*100 < abs(Digits),
        float(Fraction) =:= Float
    ->  Rational = Fraction
    ;   power(10, Exponent, Scale, _),
        Rational is Digits*Scale
    ).
decimal(Float, Float).

shortest_digits(Float, Digits, Exponent) :-
    number_string(Float, Text),
    split_string(Text, ".e", "", [Whole, Part|Power]),
    string_concat(Whole, Part, All),
    number_string(Digits, All),
    string_length(Part, Places),
    (   Power = [Written]
    ->  number_string(Shift, Written)
    ;   Shift = 0
    ),
    Exponent is Shift-Places.
