:- module(host,
          [ call_host/2,                % +Goal, +Inputs
            only_once/2                 % :Run, :Inquire
          ]).
:- use_module(prelude, [with_trie/2]).
:- use_module(wire, [receive/1, send/2]).
:- use_module(library(lists), [append/3, member/2]).

:- meta_predicate only_once(0, 0).

/** <module> Calling the host's Python functions, and not calling them twice
*/

%!  call_host(+Goal, +Inputs) is nondet.
%
%   The first Inputs arguments of Goal go to the Python function of its name.

call_host(Goal, Inputs) :-
    Goal =.. [Name|Arguments],
    length(Given, Inputs),
    append(Given, Output, Arguments),
    must_be(ground, Given),
    Call = [Name, Output|Given],
    (   nb_current(host_calls, Mode-Made)
    ->  remembered(Mode, Made, Call, Results)
    ;   results(Call, Results)
    ),
    member(Output, Results).

results(Call, Results) :-
    sig_atomic(( send(call, Call), receive(Results) )),
    ( is_list(Results) -> true ; throw(error(cancelled, _)) ).

remembered(noting, Made, Call, Results) :-
    results(Call, Results),
    key(Call, Key),
    trie_update(Made, Key, Results).
remembered(replaying, Made, Call, Results) :-
    key(Call, Key),
    ( trie_lookup(Made, Key, Results) -> true ; throw(error(forbidden(python/0), _)) ).

key([Name, Output|Given], Name-Count-Given) :-
    length(Output, Count).

%!  only_once(:Run, :Inquire) is semidet.
%
%   Run may have effects; Inquire has none. It gets from Python only the results that Run got, and
%   the theory is not trusted while it lasts.

only_once(Run, Inquire) :-
    current_prolog_flag(mlrules_pure, Pure),
    with_trie(Made,
              call_cleanup(once(( nb_setval(host_calls, noting-Made),
                                  Run,
                                  nb_setval(host_calls, replaying-Made),
                                  set_prolog_flag(mlrules_pure, true),
                                  Inquire
                                )),
                           ( nb_setval(host_calls, none), set_prolog_flag(mlrules_pure, Pure) ))).
