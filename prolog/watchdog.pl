:- module(watchdog,
          [ with_watchdog/2,            % +Seconds, :Goal
            watched/2                   % +Predicate, :Goal
          ]).
:- use_module(wire, [send/2]).

:- meta_predicate with_watchdog(+, 0), watched(+, 0).

/** <module> Naming the background predicate that is stuck in one built-in

Neither a limit on inferences nor a signal stops a built-in such as `X is 7**(10**9)`. Another
thread can still see that no inference is being made, and tell the host, which ends the worker.
*/

looks(5).                                   % in the time that a built-in is allowed

%!  with_watchdog(+Seconds, :Goal) is semidet.
%
%   Run Goal. If a watched call in it makes no inference for Seconds, the host's function `stuck`
%   is given its predicate. No answer is read, so the host must not use this worker again.

with_watchdog(Seconds, Goal) :-
    thread_self(Worker),
    looks(Looks),
    Pause is Seconds/Looks,
    set_flag(watched_arity, -1),
    setup_call_cleanup(thread_create(watch(Worker, Pause, 0, 0), Dog),
                       once(Goal),
                       ( thread_send_message(Dog, done), thread_join(Dog) )).

%!  watched(+Predicate, :Goal) is det.
%
%   Run Goal, which must succeed once, and blame Predicate if it is stuck.

watched(Name/Arity, Goal) :-
    set_flag(watched_name, Name),
    set_flag(watched_arity, Arity),
    call(Goal),
    set_flag(watched_arity, -1).

watch(Worker, Pause, Before, Idle0) :-
    thread_self(Dog),
    (   thread_get_message(Dog, done, [timeout(Pause)])
    ->  true
    ;   thread_statistics(Worker, inferences, Now),
        ( Now =:= Before -> Idle is Idle0+1 ; Idle = 0 ),
        ( looks(Idle), suspect(Predicate) -> send(call, [stuck, [], Predicate]) ; true ),
        watch(Worker, Pause, Now, Idle)
    ).

suspect(Name/Arity) :-
    get_flag(watched_arity, Arity),
    Arity >= 0,
    get_flag(watched_name, Name),
    Name/Arity \== (',')/2.
