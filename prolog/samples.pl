:- module(samples,
          [ sample/3,                   % +Most, +List, -Sample
            guesses/4,                  % +Theory, +Bias, +Positives, -Guesses
            pooled_cases/4              % +Theory, +Groups, -Facts, -Examples
          ]).
:- use_module(bias, [type_values/4]).
:- use_module(store, [case_fact/3]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [append/3, member/2, nth1/3]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- autoload(library(ordsets), [ord_subtract/3]).
:- set_prolog_flag(optimise, true).

/** <module> What a search is given: a sample, guessed negatives, or the examples of many cases
*/

%!  sample(+Most, +List, -Sample) is det.
%
%   Sample is Most members of List at random, in their order, or all of them.

sample(Most, List, Sample) :-
    length(List, Count),
    selected(List, Count, Most, Sample).

selected(List, Left, Wanted, Sample) :-
    (   Wanted >= Left
    ->  Sample = List
    ;   Wanted =:= 0
    ->  Sample = []
    ;   List = [First|Rest],
        Fewer is Left-1,
        (   random_float*Left < Wanted
        ->  Sample = [First|Later],
            Still is Wanted-1
        ;   Sample = Later,
            Still = Wanted
        ),
        selected(Rest, Fewer, Still, Later)
    ).

%!  guesses(+Theory, +Bias, +Positives, -Guesses) is det.
%
%   Guesses are goals that are not among the Positives. Half of them mix the arguments of positives,
%   so that they differ only in how those are related, and half take any values of the right types.

guesses(Theory, Bias, Positives, Guesses) :-
    Bias.head =.. [Name|Marks],
    findall(Seen-Any, pools(Theory, Bias, Positives, Marks, Seen, Any), Pairs),
    pairs_keys_values(Pairs, Near, Far),
    length(Positives, Count),
    Wanted is max(200, min(2500, 5*Count)),
    findall(Guess,
            ( between(1, Wanted, _),
              member(Pools, [Near, Far]),
              maplist(drawn, Pools, Arguments),
              Guess =.. [Name|Arguments]
            ),
            Drawn),
    sort(Drawn, Distinct),
    sort(Positives, Known),
    ord_subtract(Distinct, Known, Unknown),
    sample(Wanted, Unknown, Guesses).

pools(Theory, Bias, Positives, Marks, Seen, Any) :-
    nth1(Place, Marks, Mark),
    maplist(arg(Place), Positives, Own),
    arg(1, Mark, Type),
    type_values(Theory, Bias, Type, Values),
    append(Own, Values, All),
    sort(All, Distinct),
    Seen =.. [pool|Own],
    Any =.. [pool|Distinct].

drawn(Pool, Value) :-
    functor(Pool, _, Count),
    Place is 1+random(Count),
    arg(Place, Pool, Value).

%!  pooled_cases(+Theory, +Groups, -Facts, -Examples) is det.
%
%   Facts are those of all the cases of Groups, and Examples is Positives-Negatives. To keep cases
%   apart, each has its own copy of its individuals: whatever is the first argument of its facts.

pooled_cases(Theory, Groups, Facts, Positives-Negatives) :-
    findall(Side-Goal, ( member(Group, Groups), local(Theory, Group, Side, Goal) ), All),
    findall(Goal, member(fact-Goal, All), Facts),
    findall(Goal, member(positive-Goal, All), Positives),
    findall(Goal, member(negative-Goal, All), Negatives).

local(Theory, group(Case, Positives, Negatives), Side, Local) :-
    findall(Fact, case_fact(Theory, Case, Fact), Facts),
    findall(Own, ( member(Fact, Facts), compound(Fact), arg(1, Fact, Own), atom(Own) ), All),
    sort(All, Individuals),
    member(Side-Goals, [fact-Facts, positive-Positives, negative-Negatives]),
    member(Goal, Goals),
    Goal =.. [Name|Arguments],
    maplist(local_value(Case, Individuals), Arguments, Values),
    Local =.. [Name|Values].

local_value(Case, Individuals, Value, Local) :-
    ( memberchk(Value, Individuals) -> Local = Case:Value ; Local = Value ).
