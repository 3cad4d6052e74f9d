:- module(diagnosis,
          [ findings/3                  % +Job, +Clauses, -Findings
          ]).
:- use_module(background, [cut_short/3]).
:- use_module(deadlines, [is_over/1, was_missed/1]).
:- use_module(dependencies, [calls/3, reachable/3]).
:- use_module(frames, [same_type/2]).
:- use_module(goals, [conjuncts/2, goal_kind/3]).
:- use_module(limits, [was_reached/2]).
:- use_module(store, [defined/3, most_general/2]).
:- use_module(library(apply), [partition/4]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(ordsets), [ord_intersection/3]).

/** <module> Why induction may have found no theory that is exact
*/

%!  findings(+Job, +Clauses, -Findings) is det.
%
%   Job is as in induction.pl.

findings(Job, Clauses, Findings) :-
    findall(Finding, finding(Job, Clauses, Finding), All),
    sort(All, Findings).

finding(Job, _, out_of_time) :-
    Deadline = Job.task.deadline,
    once(( was_missed(Deadline) ; is_over(Deadline) )).
finding(Job, Clauses, longest(Longest)) :-
    Longest = Job.task.longest,
    (   Clauses == []
    ->  Longest < 4
    ;   member(_-Body, Clauses),
        conjuncts(Body, Goals),
        length(Goals, Longest)
    ).
finding(Job, _, limit(Name)) :-
    was_reached(Job.task, Name).
finding(Job, _, limit(solutions(Predicate, Most))) :-
    cut_short(Job.task.background, Predicate, Most).
finding(Job, _, no_negatives) :-
    Job.kind-Job.negatives == guesses-[].
finding(Job, _, no_background) :-
    Job.bias.modes-Job.bias.ordered == []-[].
finding(Job, _, contradictory(Count, First)) :-
    sort(Job.positives, Positives),
    sort(Job.negatives, Negatives),
    ord_intersection(Positives, Negatives, Both),
    Both = [First|_],
    length(Both, Count).
finding(Job, _, calls_undefined(Caller, Name/Arity)) :-
    Theory = Job.theory,
    member(Mode, Job.bias.modes),
    most_general(Mode, Goal),
    defined(Theory, Goal, rules),
    reachable(Theory, Goal, Callers),
    member(Caller, Callers),
    calls(Theory, Caller, Called),
    goal_kind(Theory, Called, foreign),
    functor(Called, Name, Arity),
    \+ current_predicate(system:Name/Arity).
finding(Job, _, empty(Name/Arity)) :-
    Theory = Job.theory,
    defined(Theory, Goal, facts),
    functor(Goal, Name, Arity),
    \+ functor(Job.bias.head, Name, Arity),
    \+ clause(Theory:Goal, _).
finding(Job, _, unused(Name/Arity)) :-
    Job.bias.head =.. [_|Marks],
    unreached(Job.bias.modes, Marks, Modes),
    member(Mode, Modes),
    functor(Mode, Name, Arity),
    \+ ( member(Other, Job.bias.modes), functor(Other, Name, Arity), \+ memberchk(Other, Modes) ).
finding(Job, _, strangers(Place, Value)) :-
    Job.bias.modes \== [],
    member(type(_, thing, [Value|_], Columns), Job.bias.types),
    \+ member(column(_/_, _, _, _, _), Columns),
    member(column(head, Place, _, _, _), Columns),
    \+ arg(Place, Job.bias.head, #(_)).

%   unreached(+Modes, +Marks, -Unreached): no chain of literals from Marks gives these their inputs.

unreached(Modes, Known, Unreached) :-
    partition(is_callable(Known), Modes, Reached, Others),
    (   Reached == []
    ->  Unreached = Others
    ;   findall(Mark, ( member(Mode, Reached), arg(_, Mode, Mark) ), New),
        append(New, Known, More),
        unreached(Others, More, Unreached)
    ).

is_callable(Known, Mode) :-
    forall(arg(_, Mode, +(Type)), is_known(Known, +(Type))),
    arg(_, Mode, Mark),
    is_known(Known, Mark),
    !.

is_known(Known, Mark) :-
    member(Other, Known),
    same_type(Mark, Other),
    !.
