:- module(deadlines,
          [ deadline/2,                 % +Seconds, -Deadline
            is_over/1,                  % +Deadline
            was_missed/1,               % +Deadline
            pass_on/2,                  % +Share, +Deadline
            time_left/2                 % +Deadline, -Seconds
          ]).
:- set_prolog_flag(optimise, true).

/** <module> Deadlines for searches that can stop early with their best result

A search that fills a quarter of the stacks is stopped too, as it needs the rest to finish.
*/

%!  deadline(+Seconds, -Deadline) is det.

deadline(Seconds, deadline(Time, Bytes, false)) :-
    get_time(Now),
    Time is Now+Seconds,
    current_prolog_flag(stack_limit, Limit),
    Bytes is Limit//4.

%!  is_over(+Deadline) is semidet.
%!  was_missed(+Deadline) is semidet.
%
%   A deadline was missed once is_over/1 has succeeded.

is_over(Deadline) :-
    Deadline = deadline(Time, Bytes, _),
    (   get_time(Now),
        Now > Time
    ->  true
    ;   statistics(globalused, Used),
        Used > Bytes
    ),
    nb_setarg(3, Deadline, true).

was_missed(deadline(_, _, true)).

%!  pass_on(+Share, +Deadline) is det.
%
%   Deadline counts as missed if Share, the deadline of a part of its work, was.

pass_on(Share, Deadline) :-
    ( was_missed(Share) -> nb_setarg(3, Deadline, true) ; true ).

%!  time_left(+Deadline, -Seconds) is det.

time_left(deadline(Time, _, _), Seconds) :-
    get_time(Now),
    Seconds is max(0, Time-Now).
