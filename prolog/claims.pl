:- module(claims,
          [ holds/2,                    % +Theory, ?Goal
            denial/2,                   % @Term, -Denied
            causal/3,                   % ?Fact, ?Cause, ?Effect
            instances/4                 % +Goals, +Patterns, +Theory, -Numbers
          ]).
:- use_module(goals, [goal_kind/3]).
:- use_module(translate, [query_code/4]).
:- use_module(library(lists), [member/2, nth0/3]).

/** <module> What a case claims: goals that hold, denials and causes

Conjectures, carried proofs, plans and schemas all read a case in these terms.
*/

%!  holds(+Theory, ?Goal) is nondet.
%
%   True when Theory proves Goal for certain. A goal of which it has never heard does not hold.

holds(Theory, Goal) :-
    goal_kind(Theory, Goal, Kind),
    Kind \== foreign,
    query_code(Theory, query, Goal, Code),
    catch(Code, error(unknown(_), _), fail).

%!  denial(@Term, -Denied) is semidet.

denial(Term, Denied) :-
    compound(Term),
    compound_name_arguments(Term, Name, [Denied]),
    memberchk(Name, [not, \+]).

%!  causal(?Fact, ?Cause, ?Effect) is nondet.

causal(cause(Cause, Effect), Cause, Effect).
causal(causes(Cause, Effect), Cause, Effect).
causal(implies(Cause, Effect), Cause, Effect).

%!  instances(+Goals, +Patterns, +Theory, -Numbers) is det.
%
%   Numbers are the places, from 0, of the Goals that are an instance of one of the Patterns.

instances(Goals, Patterns, _, Numbers) :-
    findall(Number,
            (   nth0(Number, Goals, Goal),
                once(( member(Pattern, Patterns), subsumes_term(Pattern, Goal) ))
            ),
            Numbers).
