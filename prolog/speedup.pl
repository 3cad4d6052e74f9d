:- module(speedup,
          [ speed_up/4                  % +Samples, +Settings, +Theory, -Result
          ]).
:- use_module(builtins, [in_swipl/1]).
:- use_module(commitment, [committed_rules/4]).
:- use_module(deadlines, [deadline/2]).
:- use_module(goals, [goal_kind/3]).
:- use_module(names, [variable_names/4]).
:- use_module(networks, [network_rules/6]).
:- use_module(program, [prepare/3]).
:- use_module(store).
:- use_module(support, [standing_alone/4]).
:- use_module(termination, [is_pure/2]).
:- use_module(timings, [timing/4]).
:- use_module(tries, [trie_rules/6]).
:- use_module(verdicts, [unfoldable/2, verdict_seal/3]).
:- use_module(library(apply), [maplist/2, maplist/3, maplist/4]).
:- use_module(library(lists), [member/2]).
:- use_module(library(solution_sequences), [limit/2]).

/** <module> Speed-up learning: propose verdict rules, and keep those that are measured to pay

Three methods propose a rule each: networks.pl, commitment.pl and tries.pl. A proposal is tried
before the rules kept so far, and stays only if the choosing goals then run faster by a set gain.
The gain that is reported is timed on held-out goals, which had no part in learning or choosing.
*/

%!  speed_up(+Samples, +Settings, +Theory, -Result) is det.
%
%   Settings is settings(Methods, Gain, Seconds).
%   Samples has a term sample(Head, Training, Choosing, HeldOut) for each predicate, with lists of
%   Case-Goal. Result is result(Outcomes, Support). An outcome is the reason for trying nothing, or
%   outcome(Baseline, Trials, Test). Baseline and the Trials are timed on Choosing, as by timing/4.
%   A trial is trial(Method, Account, Timing, Kept), where Kept is kept(Seal, Rule, Helpers) or
%   `dropped`. Test is the timings Before-After on HeldOut, or `none` if that is empty.

speed_up(Samples, settings(Methods, Gain, Seconds), Theory, result(Outcomes, Support)) :-
    length(Samples, Count),
    Share is Seconds/Count,
    prepare(Theory, [], plain),
    maplist(check_defined(Theory), Samples),
    maplist(as_given(Theory, Share), Samples, Outcomes),
    maplist(learned(Theory, settings(Methods, Gain, Share)), Samples, Outcomes),
    maplist(as_learned(Theory, Share), Samples, Outcomes),
    findall(Head-Body, declared(Theory, learned(Head = _, Body, _)), Rules),
    findall(Item, support(Theory, Rules, Item), Support).

support(Theory, Rules, Item) :-
    Rules \== [],
    findall('$none'-Body, member(_-Body, Rules), Anonymous),
    standing_alone(Theory, Anonymous, _, Items),
    member(Item, Items).

check_defined(Theory, sample(Head, _, _, _)) :-
    functor(Head, Name, Arity),
    (   goal_kind(Theory, Head, foreign),
        \+ in_swipl(Name/Arity)
    ->  throw(error(undefined(Name/Arity), at(query, Head)))
    ;   true
    ).

%   An outcome is filled in by three passes, since one predicate's rules may speed up another's.

as_given(Theory, Seconds, sample(Head, _, _, HeldOut), Outcome) :-
    (   \+ defined(Theory, Head, _)
    ->  Outcome = built_in
    ;   \+ unfoldable(Theory, Head)
    ->  Outcome = not_plain
    ;   \+ is_pure(Theory, Head)
    ->  Outcome = impure
    ;   HeldOut == []
    ->  Outcome = outcome(_, _, none)
    ;   timing(Theory, HeldOut, Seconds/40, Before),
        Outcome = outcome(_, _, Before-_)
    ).

learned(Theory, settings(Methods, Gain, Seconds), sample(Head, Training, Choosing, _), Outcome) :-
    (   Outcome = outcome(Baseline, Trials, _)
    ->  timing(Theory, Choosing, Seconds/40, Baseline),
        trials(Methods, Gain, task(Theory, Head, Training, Choosing, Seconds), Baseline, Trials)
    ;   true
    ).

as_learned(Theory, Seconds, sample(_, _, _, HeldOut), Outcome) :-
    (   Outcome = outcome(_, _, Before-After)
    ->  (   declared(Theory, learned(_ = _, _, _))
        ->  Before = timing(_, Count, _, _),
            findall(Goal, limit(Count, member(Goal, HeldOut)), Timed),
            timing(Theory, Timed, Seconds/20, After)
        ;   After = Before
        )
    ;   true
    ).

trials([], _, _, _, []).
trials([Method|Methods], Gain, Task, Best0, Trials) :-
    Task = task(Theory, Head0, _, Choosing, Seconds),
    copy_term(Head0, Head),
    (   proposal(Method, Task, Head, Best0, Rule, Helpers, Account)
    ->  Trials = [trial(Method, Account, Timing, Kept)|Later],
        installed(Theory, Rule, Helpers, Seal),
        timing(Theory, Choosing, Seconds/40, Timing),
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
    Best = timing(_, _, _, Saving),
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

is_faster(timing(New, _, _, _), Gain, timing(Old, _, _, _)) :-
    New*Gain =< Old.
