:- module(subsumption,
          [ rule_subsumes/2             % +General, +Specific
          ]).
:- use_module(bounds, [implies/2]).
:- use_module(library(lists), [member/2]).

/** <module> Theta-subsumption between rules, with numeric bounds
*/

%!  rule_subsumes(+General, +Specific) is semidet.
%
%   True when, under one substitution, General has the head of Specific, and each of its conditions
%   is among those of Specific or is implied by one. Rules are Head-Conditions. The problem is
%   NP-complete, so a long search counts as "no".

rule_subsumes(General0, Specific0) :-
    \+ \+ ( copy_term(General0, Head-Conditions),
            copy_term(Specific0, Specific),
            numbervars(Specific, 0, _),
            Specific = Head-Known,
            call_with_inference_limit(follow(Conditions, Known), 100000, Result),
            Result \== inference_limit_exceeded
          ).

follow([], _).
follow([Condition|Conditions], Known) :-
    member(Given, Known),
    (   Given = Condition
    ->  true
    ;   implies(Given, Condition)
    ),
    follow(Conditions, Known).
