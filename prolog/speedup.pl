:- module(speedup,
          [ speed_up/4                  % +Samples, +Settings, +Theory, -Result
          ]).
:- use_module(commitment, [committed_rules/4]).
:- use_module(deadlines, [deadline/2]).
:- use_module(names, [variable_names/4]).
:- use_module(networks, [network_rules/6]).
:- use_module(program, [prepare/3]).
:- use_module(store).
:- use_module(support, [standing_alone/4]).
:- use_module(termination, [is_pure/2]).
:- use_module(timings, [timing/4]).
:- use_module(tries, [trie_rules/6]).
:- use_module(verdicts, [unfoldable/2, verdict_seal/3]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(solution_sequences), [limit/2]).

/** <module> Speed-up learning: propose verdict rules, and keep those that are measured to pay

Three methods propose a rule each: networks.pl, commitment.pl and tries.pl. A proposal is tried
before the rules kept so far, and stays only if the held-out goals then run faster by a set gain.
*/

%!  speed_up(+Samples, +Settings, +Theory, -Result) is det.
%
%   Settings is settings(Methods, Gain, Seconds).
%   Samples has a term sample(Head, Training, HeldOut) for each predicate, with lists of Case-Goal.
%   Result is result(Outcomes, Support). An outcome is outcome(Head, Before, Trials). Before is
%   a timing or the reason for having none. A trial is trial(Method, Account, Timing, Kept), where
%   Kept is kept(Seal, Rule, Helpers) or `dropped`. A timing is timing(Seconds, Goals, Unfinished).

speed_up(Samples, settings(Methods, Gain, Seconds), Theory, result(Outcomes, Support)) :-
    length(Samples, Count),
    Share is Seconds/Count,
    maplist(outcome(Theory, settings(Methods, Gain, Share)), Samples, Outcomes),
    findall(Head-Body, declared(Theory, learned(Head = _, Body, _)), Rules),
    findall(Item, support(Theory, Rules, Item), Support).

support(Theory, Rules, Item) :-
    Rules \== [],
    findall('$none'-Body, member(_-Body, Rules), Anonymous),
    standing_alone(Theory, Anonymous, _, Items),
    member(Item, Items).

outcome(Theory, Settings, sample(Head, Training, HeldOut), outcome(Head, Before, Trials)) :-
    Settings = settings(Methods, Gain, Seconds),
    prepare(Theory, [], plain),
    (   \+ unfoldable(Theory, Head)
    ->  Before-Trials = not_plain-[]
    ;   \+ is_pure(Theory, Head)
    ->  Before-Trials = impure-[]
    ;   Task = task(Theory, Head, Training, HeldOut, Seconds),
        timing(Theory, HeldOut, Seconds/40, Before),
        trials(Methods, Gain, Task, Before, Trials)
    ).

trials([], _, _, _, []).
trials([Method|Methods], Gain, Task, Best0, Trials) :-
    Task = task(Theory, Head0, _, HeldOut, Seconds),
    copy_term(Head0, Head),
    (   proposal(Method, Task, Head, Best0, Rule, Helpers, Account)
    ->  Trials = [trial(Method, Account, Timing, Kept)|Later],
        installed(Theory, Rule, Helpers, Seal),
        timing(Theory, HeldOut, Seconds/40, Timing),
        (   is_faster(Timing, Gain, Best0)
        ->  Best = Timing,
            maplist(named, [Rule|Helpers], [Named|Clauses]),
            Kept = kept(Seal, Named, Clauses)
        ;   Best-Kept = Best0-dropped,
            withdraw(Theory, learned(_, _, Seal))
        )
    ;   Best-Trials = Best0-Later
    ),
    trials(Methods, Gain, Task, Best, Later).

proposal(network, task(Theory, _, Training, _, _), Head, _, Rule, Helpers, Account) :-
    findall(Each, limit(300, ( member(Each, Training), ground(Each) )), Sample),
    Sample \== [],
    network_rules(Theory, Head, ground_goal(Theory, Sample), Rule, Helpers, Account).
proposal(commitment, task(Theory, _, _, _, _), Head, _, Rule, Helpers, rules(Count, 0)) :-
    committed_rules(Theory, Head, Rule, Helpers),
    length(Helpers, Count).
proposal(trie, task(Theory, _, Training, _, Seconds), Head, Best, Rule, Helpers, Account) :-
    deadline(Seconds/3, Deadline),
    Best = timing(Time, _, _),
    Saving is Time*2.0e7,                   % inferences, at the usual rate
    Each = speedup:ground_goal(Theory, Training),
    trie_rules(Theory, Head, training(Each, Saving, Deadline), Rule, Helpers, Account).

ground_goal(Theory, Goals, Goal) :-
    member(Case-Goal, Goals),
    ground(Goal),
    prepare(Theory, Case, plain).

installed(Theory, (Head :- Body), Helpers, Seal) :-
    forall(member((Own :- Conditions), Helpers), add_helper(Theory, Own, Conditions)),
    prepare(Theory, [], plain),
    verdict_seal(Theory, (Head :- Body), Seal),
    declare(Theory, learned(Head, Body, Seal)).

add_helper(Theory, Head, Body) :-
    (   Body == true,
        ground(Head)
    ->  add_fact(Theory, Head)
    ;   add_rule(Theory, rule(Head, Body, 0, []))
    ).

named((Head :- Body), clause(Head, Body, Names)) :-
    ( Head = (_ = Verdict) -> Preferred = ['Verdict' = Verdict] ; Preferred = [] ),
    variable_names(Head-Body, Preferred, anonymous, Names).

is_faster(timing(New, _, _), Gain, timing(Old, _, _)) :-
    New*Gain =< Old.
