:- module(bounds,
          [ merge_bounds/2,             % +Conditions0, -Conditions
            implies/2,                  % @Condition, @Weaker
            opposite/2,                 % +Comparison, -Opposite
            bound/4                     % @Condition, -Expression, -Operator, -Limit
          ]).
:- use_module(builtins, [comparison/4]).
:- use_module(library(apply), [exclude/3, foldl/4]).

/** <module> Comparisons with a constant, and which of them imply which
*/

%!  bound(@Condition, -Expression, -Operator, -Limit) is semidet.
%
%   True when Condition says `Expression Operator Limit`, for a number Limit.

bound(Condition, Expression, Operator, Limit) :-
    nonvar(Condition),
    comparison(Condition, Written, Left, Right),
    (   number(Right)
    ->  Expression-Operator-Limit = Left-Written-Right
    ;   number(Left),
        mirrored(Written, Operator),
        Expression-Limit = Right-Left
    ),
    !.

mirrored(<, >).
mirrored(>, <).
mirrored(=<, >=).
mirrored(>=, =<).
mirrored(=:=, =:=).
mirrored(=\=, =\=).

%!  opposite(+Comparison, -Opposite) is semidet.

opposite(X < Y, X >= Y).
opposite(X > Y, X =< Y).
opposite(X =< Y, X > Y).
opposite(X >= Y, X < Y).
opposite(X =:= Y, X =\= Y).
opposite(X =\= Y, X =:= Y).

%!  implies(@Condition, @Weaker) is semidet.
%
%   True when both are bounds on the same expression, and Weaker holds wherever Condition does.

implies(Condition, Weaker) :-
    bound(Condition, Expression, Operator, Limit),
    bound(Weaker, Same, WeakerOperator, WeakerLimit),
    Expression == Same,
    (   Limit =:= WeakerLimit
    ->  ( Operator == WeakerOperator ; at_limit(Operator, WeakerOperator) )
    ;   Limit > WeakerLimit
    ->  memberchk(Operator, [>, >=, =:=]), memberchk(WeakerOperator, [>, >=, =\=])
    ;   memberchk(Operator, [<, =<, =:=]), memberchk(WeakerOperator, [<, =<, =\=])
    ),
    !.

at_limit(>, >=).
at_limit(>, =\=).
at_limit(<, =<).
at_limit(<, =\=).
at_limit(=:=, >=).
at_limit(=:=, =<).

%!  merge_bounds(+Conditions0, -Conditions) is det.
%
%   Conditions have no bound that another implies. The stronger takes the earlier place, so that
%   it still protects the conditions in between.

merge_bounds([], []).
merge_bounds([Condition0|Later0], [Condition|Conditions]) :-
    (   bound(Condition0, _, _, _)
    ->  foldl(stronger, Later0, Condition0, Condition),
        exclude(implies(Condition), Later0, Later)
    ;   Condition-Later = Condition0-Later0
    ),
    merge_bounds(Later, Conditions).

stronger(Candidate, Best0, Best) :-
    (   implies(Candidate, Best0)
    ->  Best = Candidate
    ;   Best = Best0
    ).
