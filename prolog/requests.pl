:- module(requests,
          [ request/3,                  % +Request, +Theory, -Reply
            unbounded_integers/0,
            close_streams/1             % +Theory
          ]).
:- use_module(answers, [answer/3, answers/5]).
:- use_module(builtins, [builtin_name/1]).
:- use_module(loading, [load/2, unload/3]).
:- use_module(program, [prepare/3]).
:- use_module(store, [defined/3, may_lack_cells/1]).

:- dynamic
    stream/4,                           % Number, Theory, Case, Engine
    advancing/1.                        % Engine

/** <module> What the host can ask of a worker

Answering is loaded at start. Every other service is a module that is loaded when it is first asked
for, through `service(Module, Closure)`, so that a new learner needs no change here.
*/

%!  request(+Request, +Theory, -Reply) is det.
%
%   Reply is a list of terms.

request(ask(Case, Given-Given, Goal, Row, Limit), Theory, Values) :-
    prepare(Theory, Case, plain),
    answers(Theory, Goal, Row, Limit, Values).
request(decide(Key, Facts, Holes), Theory, Reply) :-
    policy:decide(Theory, Key, Facts, Holes, Reply).
request(rows(Rows), Theory, Reply) :-
    rows:answer_rows(Theory, Rows, Reply).
request(policy(Targets, Needed), Theory, [Columns, Relations]) :-
    load_service(policy),
    policy:open_policy(Theory, Targets, Needed, Columns, Relations).
request(prepare, Theory, []) :-
    prepare(Theory, [], plain).
request(load(Items), Theory, []) :-
    load(Theory, Items),
    (   may_lack_cells(Theory)
    ->  load_service(kleene)
    ;   true
    ).
request(atomically(Request), Theory, Reply) :-
    transaction(request(Request, Theory, Reply)).
request(unload(Clauses), Theory, [Count]) :-
    unload(Theory, Clauses, Count).
request(open_stream(Number, Case, Given-Given, Goal, Row), Theory, []) :-
    current_prolog_flag(stack_limit, Limit),
    Answer = (unbounded_integers, answer(Theory, Goal, Row)),
    engine_create(Row, Answer, Engine, [stack_limit(Limit)]),
    assertz(stream(Number, Theory, Case, Engine)).
request(next(Number), Theory, Reply) :-
    stream(Number, Theory, Case, Engine),
    prepare(Theory, Case, plain),
    (   setup_call_cleanup(assertz(advancing(Engine)),
                           engine_next(Engine, Row),
                           retractall(advancing(_)))
    ->  Row =.. [_|Values],
        Reply = [1|Values]
    ;   Reply = [0]
    ).
request(close_stream(Number), Theory, []) :-
    close_stream(Number, Theory).
request(names, Theory, [Own, Builtins]) :-
    findall(Name/Arity, (defined(Theory, Head, _), functor(Head, Name, Arity)), Own),
    findall(Builtin, builtin_name(Builtin), Builtins).
request(service(Module, Closure), Theory, [Result]) :-
    load_service(Module),
    call(Module:Closure, Theory, Result).

load_service(Module) :-
    (   module_property(Module, file(_))
    ->  true
    ;   module_property(requests, file(Here)),
        absolute_file_name(Module, File, [relative_to(Here), file_type(prolog), access(read)]),
        sig_atomic(use_module(File, []))
    ).

%!  unbounded_integers is det.
%
%   SWI-Prolog 9.2.9 gives a new thread or engine a small limit on the size of integers.

unbounded_integers :-
    set_prolog_flag(max_integer_size, infinite).

%!  close_streams(+Theory) is det.

close_streams(Theory) :-
    close_stream(_, Theory).

close_stream(Number, Theory) :-
    forall(retract(stream(Number, Theory, _, Engine)),
           catch(engine_destroy(Engine), error(existence_error(_, _), _), true)).
