:- module(picks,
          [ drawn/2,                    % +Pool, -Value
            first/3                     % +Count, +List, -First
          ]).
:- use_module(library(lists), [append/3]).
:- set_prolog_flag(optimise, true).

/** <module> Taking one value at random, or the first few
*/

%!  drawn(+Pool, -Value) is semidet.
%
%   Value is a random argument of the term Pool. Fails if it has none.

drawn(Pool, Value) :-
    functor(Pool, _, Count, _),
    Count > 0,
    Place is 1+random(Count),
    arg(Place, Pool, Value).

%!  first(+Count, +List, -First) is det.
%
%   First is the first Count members of List, or all of them.

first(Count, List, First) :-
    ( length(First, Count), append(First, _, List) -> true ; First = List ).
