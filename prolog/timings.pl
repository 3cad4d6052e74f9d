:- module(timings,
          [ timing/4                    % +Theory, +Goals, +Seconds, -Timing
          ]).
:- use_module(deadlines, [deadline/2, is_over/1]).
:- use_module(prelude, [unless_limit/2]).
:- use_module(program, [prepare/3]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(pairs), [group_pairs_by_key/2]).

/** <module> How long a theory takes to give the first answer to a goal
*/

%!  timing(+Theory, +Goals, +Seconds, -Timing) is det.
%
%   Timing is timing(Mean, Count, Unfinished, Inferences), over the first Count pairs Case-Goal: as
%   many as fit in about Seconds. Mean and Inferences are for one goal. One that does not finish
%   counts for as long as it ran. Quick goals are timed again and again, and the least time counts.

timing(Theory, Goals, Seconds, timing(Mean, Count, Unfinished, Inferences)) :-
    prepare(Theory, [], plain),
    deadline(Seconds, Deadline),
    Limit is truncate(Seconds*1.0e7),
    findall(Run, first_run(Theory, Goals, Limit, Deadline, Run), Runs),
    length(Runs, Count),
    aggregate_all(count, member(_-inference_limit_exceeded, Runs), Unfinished),
    aggregate_all(sum(Time), member(_-spent(Time, _)-_, Runs), First),
    aggregate_all(sum(Steps), member(_-spent(_, Steps)-_, Runs), AllSteps),
    Inferences is AllSteps/Count,
    findall(Case-Goal, member(Case-Goal-_-_, Runs), Timed),
    group_pairs_by_key(Timed, Batches),
    (   Unfinished > 0
    ->  Rounds = 0
    ;   Rounds is min(25, truncate(min(0.2, Seconds)/(First+1.0e-6)))
    ),
    aggregate_all(min(Total),
                  ( Total = First ; between(1, Rounds, _), run(Theory, Batches, Total) ),
                  Least),
    Mean is Least/Count.

first_run(Theory, Goals, Limit, Deadline, Case-Goal-spent(Time, Steps)-Outcome) :-
    member(Case-Goal, Goals),
    prepare(Theory, Case, plain),
    statistics(inferences, Before),
    clocked(call_with_inference_limit(answered(Theory, Goal), Limit, Outcome), Time),
    statistics(inferences, After),
    Steps is After-Before,
    ( is_over(Deadline) -> ! ; true ).

run(Theory, Batches, Total) :-
    aggregate_all(sum(Time),
                  (   member(Case-Goals, Batches),
                      prepare(Theory, Case, plain),
                      clocked(forall(member(Goal, Goals), answered(Theory, Goal)), Time)
                  ),
                  Total).

clocked(Goal, Time) :-
    statistics(cputime, Start),
    once(Goal),
    statistics(cputime, End),
    Time is End-Start.

answered(Theory, Goal) :-
    catch(\+ Theory:Goal, error(Formal, Place), ignored(Formal, Place)),
    !.
answered(_, _).

ignored(empty_cell(_), _) :-
    !.
ignored(Formal, Place) :-
    unless_limit(Formal, Place).
