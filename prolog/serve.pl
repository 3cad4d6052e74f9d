:- module(serve,
          [ serve/3                     % +Requests, +Replies, +Control
          ]).
:- use_module(requests, [request/3, close_streams/1, unbounded_integers/0]).
:- use_module(store, [with_theory/2, declare/2]).
:- use_module(wire, [described/3, receive/1, send/2]).

/** <module> The worker's loop

The worker serves one theory at a time, from `open(...)` to `close`, and can then serve another.
The host owns the deadline: it writes a byte to the control pipe, a watcher thread interrupts the
request and acknowledges, and the host kills a worker that does neither in time.
*/

%!  serve(+Requests, +Replies, +Control) is det.
%
%   Serve until the input ends. The arguments are file descriptors; Control is a pair In-Out.

serve(Requests, Replies, ControlIn-ControlOut) :-
    open_descriptor(Requests, read, requests),
    open_descriptor(Replies, write, replies),
    open_descriptor(ControlIn, read, control_in),
    open_descriptor(ControlOut, write, control_out),
    set_stream(user_output, encoding(utf8)),
    set_stream(user_output, alias(user_error)),
    % read_term/3 and assertz/1 recurse in C on nested terms.
    thread_create(theories, Server, [alias(server), c_stack(268435456)]),
    thread_create(watch, _, [detached(true)]),
    thread_join(Server, _).

open_descriptor(Descriptor, Mode, Alias) :-
    format(atom(Path), '/dev/fd/~d', [Descriptor]),
    open(Path, Mode, Stream, [alias(Alias), encoding(utf8), bom(false)]),
    set_stream(Stream, record_position(false)).

theories :-
    nb_setval(busy, false),
    unbounded_integers,
    repeat,
    receive(Request),
    (   Request = open(Trusted, Memory)
    ->  with_theory(Theory, serve_theory(Theory, Trusted, Memory)),
        garbage_collect,
        trim_stacks,
        fail
    ;   !
    ).

serve_theory(Theory, Trusted, Memory) :-
    Half is Memory//2,
    set_prolog_flag(stack_limit, Half),
    set_prolog_flag(table_space, Memory),
    create_prolog_flag(mlrules_columns, false, []),
    (   Trusted == true
    ->  create_prolog_flag(mlrules_pure, false, []),
        declare(Theory, trusted)
    ;   create_prolog_flag(mlrules_pure, true, [])
    ),
    send(ok, []),
    repeat,
    catch(serve_request(Theory), Ball, report(Ball)),
    nb_current(closing, true),
    !,
    nb_setval(closing, false),
    close_streams(Theory).

serve_request(Theory) :-
    receive(Request),
    (   ( Request == close ; Request == end_of_file )
    ->  nb_setval(closing, true)
    ;   nb_setval(busy, true),
        (   request(Request, Theory, Reply)
        ->  nb_setval(busy, false),
            send(ok, Reply)
        ;   functor(Request, Name, _),
            throw(error(request_failed(Name), _))
        )
    ).

report(Ball) :-
    nb_setval(busy, false),
    described(Ball, Formal, Place),
    send(error, [Formal, Place]).

watch :-
    get_char(control_in, Signal),
    (   Signal == end_of_file
    ->  true
    ;   thread_signal(server, cancel),
        forall(requests:advancing(Engine), catch(thread_signal(Engine, cancelled), _, true)),
        nl(control_out),
        flush_output(control_out),
        watch
    ).

:- public cancel/0, cancelled/0.

cancel :-
    (   nb_current(busy, true)
    ->  cancelled
    ;   true
    ).

cancelled :-
    throw(error(cancelled, _)).
