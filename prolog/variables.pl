:- module(variables,
          [ among/2,                    % @Variable, @Term
            others/3,                   % @Term, @Known, -Variables
            shared/3                    % @Term, @Other, -Variables
          ]).

/** <module> Sets of variables, as any term that holds them

A set stays right when its variables are bound, and term_variables/2 does the work.
*/

%!  others(@Term, @Known, -Variables) is det.
%
%   Variables occur in Term and not in Known.

others(Term, Known, Variables) :-
    term_variables(Known, All, Variables),
    term_variables(Known+Term, All).

%!  shared(@Term, @Other, -Variables) is det.
%
%   Variables occur in both.

shared(Term, Other, Variables) :-
    others(Term, Other, Own),
    others(Term, Own, Variables).

%!  among(@Variable, @Term) is semidet.

among(Variable, Term) :-
    others(Variable, Term, []).
