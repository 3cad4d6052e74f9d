:- module(proving, []).
:- use_module('../prolog/program', [prepare/3]).
:- use_module('../prolog/proof', [prove/3]).
:- use_module('../prolog/translate', [query_code/4]).

%!  seconds(+Goal, +Theory, -Seconds) is det.
%
%   Seconds is the best time for all solutions of Goal, without and with proofs, from empty tables.

seconds(Goal, Theory, [Plain, Recorded]) :-
    prepare(Theory, [], proof),
    query_code(Theory, query, Goal, Code),
    best(Theory, Code, Plain),
    best(Theory, prove(Theory, Goal, _), Recorded).

best(Theory, Goal, Best) :-
    aggregate_all(min(Seconds),
                  ( between(1, 7, _),
                    store:changed(Theory, facts),
                    prepare(Theory, [], proof),
                    call_time(forall(Goal, true), Time),
                    get_dict(cpu, Time, Seconds)
                  ),
                  Best).
