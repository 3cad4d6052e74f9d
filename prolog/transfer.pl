:- module(transfer,
          [ judge/5                     % +Case, +Clauses, +Tests, +Theory, -Judged
          ]).
:- use_module(builtins, [in_swipl/1, reserved/1]).
:- use_module(check_graph, [graph_finding/3]).
:- use_module(claims, [causal/3, denial/2, holds/2]).
:- use_module(constraints, [attempt/3, broken/3, is_true/3]).
:- use_module(goals).
:- use_module(loading, [load/2, unload/3]).
:- use_module(program, [prepare/3]).
:- use_module(store, [declare/2, declared_for/3, stored_rule/2]).
:- use_module(subsumption, [fix_locals/4, rule_subsumes/2]).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/3, partition/4]).
:- use_module(library(lists), [append/3, member/2, nth0/3]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module(library(varnumbers), [varnumbers/2]).

/** <module> Checking carried facts and rules against the target's theory

Each clause is assumed in turn, and taken back if the theory then breaks a constraint that it kept
before. A denial, a causal fact or a known fact that stands is a constraint from then on. So the
clauses that remain are consistent together, and not only singly.
*/

least_effort(2000000).                  % inferences for one check

%!  judge(+Case, +Clauses, +Tests, +Theory, -Judged) is det.
%
%   Clauses are pairs Head-Body, and Tests are those of constraints.pl. Ids count from 0 through the
%   Tests and then the Clauses. Judged is judged(Verdicts, Undefined), with the predicates that the
%   clauses call and the target lacks. A verdict is `known`, `assumed`, `unstatable` if it stands
%   but is no clause, value(Fact), proved(Goal), cycle(Predicate), `input`, or How-Id, where How is
%   `breaks`, `error` or `endless`.

judge(Case, Written, Tests, Theory, judged(Verdicts, Undefined)) :-
    length(Tests, Count),
    findall(Id-Clause, ( nth0(Place, Written, Clause), Id is Count+Place ), Numbered),
    findall(Body, member(_-Body, Written), Bodies),
    undefined(Theory, Written, Bodies, Undefined),
    findall(Goal, ( member(Test, Tests), tested(Test, Goal) ), Tested),
    undefined(Theory, Written, Tested, Untested),
    append(Undefined, Untested, Empty),
    forall(member(Predicate, Empty), declare(Theory, dynamic(Predicate))),
    prepare(Theory, Case, plain),
    findall(Constraint, given(Theory, Tests, Constraint), Given),
    least_effort(Effort),
    affordable(target(Theory, Case, Effort), Given, Target),
    partition(is_known(Target, Given), Numbered, Known, New),
    findall(Id-Test, ( member(Id-Clause, Known), kept(Clause, Test) ), Kept),
    append(Given, Kept, Constraints),
    callees_first(New, Theory, Ordered),
    broken(Target, Constraints, Broken),
    foldl(verdict(Target), Ordered, Judged, Constraints-Broken, _),
    findall(Id-known, member(Id-_, Known), All, Judged),
    keysort(All, Sorted),
    pairs_values(Sorted, Verdicts).

tested(never(Goal, Condition), (Goal, Condition)).
tested(always(Goal), Goal).

given(_, Tests, Id-Test) :-
    nth0(Id, Tests, Test).
given(Theory, _, own-causes(Cause, Effect)) :-
    causal(Fact, Cause, Effect),
    stored_rule(Theory, rule(Fact, true, _, _)),
    ground(Fact).

%   affordable(+Target0, +Constraints, -Target): Target allows the effort that the constraints take
%   before anything is assumed. An error at that point is the target's own.

affordable(Target0, Constraints, Target) :-
    broken(Target0, Constraints, Broken),
    (   memberchk(_-error(Formal, Where), Broken)
    ->  throw(error(Formal, Where))
    ;   memberchk(_-endless, Broken)
    ->  Target0 = target(Theory, Case, Effort),
        More is 10*Effort,
        affordable(target(Theory, Case, More), Constraints, Target)
    ;   Target = Target0
    ).

%   claimed(+Clause, -Test): what Clause says beyond what the engine can conclude from it.
%   kept(+Clause, -Test): what keeps a known Clause true.

claimed(Head-Body, never(Goal, Body)) :-
    denial(Head, Goal).
claimed(Fact-true, causes(Cause, Effect)) :-
    ground(Fact),
    causal(Fact, Cause, Effect).

kept(Clause, Test) :-
    claimed(Clause, Test).
kept(Fact-true, always(Fact)) :-
    ground(Fact),
    \+ denial(Fact, _).

is_known(Target, Constraints, _-(Head-Body)) :-
    arg(1, Target, Theory),
    (   Body == true,
        ground(Head)
    ->  attempt(Target, is_true(Theory, Constraints, Head), Outcome),
        Outcome == true
    ;   normal_form(Theory, Body, Normal),
        compared(Theory, Head, Normal, Carried),
        functor(Head, Name, Arity),
        functor(OwnHead, Name, Arity),
        definition(Theory, rule(OwnHead, OwnBody, _, _)),
        compared(Theory, OwnHead, OwnBody, Own),
        rule_subsumes(Own, Carried)
    ->  true
    ).

compared(Theory, Head, Body, Head-Conditions) :-
    conjuncts(Body, Goals),
    fix_locals(Goals, Theory, Head, Conditions).

called(Theory, Body, Name/Arity, Kind) :-
    normal_form(Theory, Body, Normal),
    subgoal(Theory, Normal, Goal),
    callable(Goal),
    goal_kind(Theory, Goal, Found),
    Kind = Found,
    functor(Goal, Name, Arity).

%   A call to one of SWI-Prolog's own predicates is left for the sandbox to judge.

undefined(Theory, Clauses, Bodies, Undefined) :-
    findall(Name/Arity,
            (   member(Body, Bodies),
                called(Theory, Body, Name/Arity, foreign),
                functor(Head, Name, Arity),
                ( memberchk(Head-_, Clauses) -> true ; \+ in_swipl(Name/Arity) )
            ),
            Found),
    sort(Found, Undefined).

%   callees_first(+Clauses, +Theory, -Ordered): a rule is judged with its helpers in place, so that
%   it is blamed for its own conclusions. The clauses of one predicate keep their order.

callees_first(Clauses, Theory, Ordered) :-
    findall(Caller-Callee,
            (   member(Clause, Clauses),
                defines(Caller, Clause),
                Clause = _-(_-Body),
                called(Theory, Body, Callee, _)
            ),
            Calls),
    maplist(defines, Predicates, Clauses),
    foldl(visit(Calls), Predicates, []-Finished, _-[]),
    findall(Clause,
            ( member(Predicate, Finished), member(Clause, Clauses), defines(Predicate, Clause) ),
            Ordered).

defines(Name/Arity, _-(Head-_)) :-
    functor(Head, Name, Arity).

visit(Calls, Predicate, Seen0-Finished, Seen-Rest) :-
    (   memberchk(Predicate, Seen0)
    ->  Seen-Rest = Seen0-Finished
    ;   findall(Callee, member(Predicate-Callee, Calls), Callees),
        foldl(visit(Calls), Callees, [Predicate|Seen0]-Finished, Seen-[Predicate|Rest])
    ).

%   verdict(+Target, +Numbered, -Judged, +State0, -State): a state is Constraints-Broken.

verdict(Target, Id-Clause, Id-Verdict, State0, State) :-
    attempt(Target, objection(Target, Clause, Objection), Outcome),
    (   Outcome == false
    ->  tried(Target, Id-Clause, Verdict, State0, State)
    ;   State = State0,
        ( Outcome == true -> Verdict = Objection ; blame([Id]-Outcome, Id, Verdict) )
    ).

tried(Target, Id-Clause, Verdict, Constraints0-Broken0, State) :-
    arg(1, Target, Theory),
    findall(Id-Test, claimed(Clause, Test), Claims),
    append(Constraints0, Claims, Constraints),
    findall(Cycle, negative_cycle(Theory, Clause, Cycle), Cycles),
    assume(Theory, Clause, Standing),
    (   negative_cycle(Theory, Clause, Caller-Callee),
        \+ memberchk(Caller-Callee, Cycles)
    ->  Verdict = cycle(Callee)
    ;   broken(Target, Constraints, Broken),
        (   member(Breach, Broken),
            \+ memberchk(Breach, Broken0)
        ->  blame(Breach, Id, Verdict)
        ;   Verdict = Standing
        )
    ),
    (   Verdict == Standing
    ->  State = Constraints-Broken
    ;   ( Standing == assumed -> unload(Theory, [Clause], _) ; true ),
        State = Constraints0-Broken0
    ).

assume(Theory, Head-Body, Standing) :-
    (   reserved(Head)
    ->  Standing = unstatable
    ;   load(Theory, [0-clause(Head, Body, [])]),
        Standing = assumed
    ).

negative_cycle(Theory, _-Body, Caller-Callee) :-
    Body \== true,
    graph_finding(Theory, [], finding(_, negative_cycle(Caller, Callee), _)).

%   blame(+Breach, +Own, -Verdict): the clause Own is told which other constraint is against it.

blame(Ids-How, Own, Verdict) :-
    ( member(Id, Ids), integer(Id), Id \== Own -> true ; Id = Own ),
    (   How = at(Instance)
    ->  ( Id == Own -> varnumbers(Instance, Goal), Verdict = proved(Goal) ; Verdict = breaks-Id )
    ;   functor(How, Trouble, _),
        Verdict = Trouble-Id
    ).

%   objection(+Target, +Clause, -Verdict): what can be said against Clause without assuming it.

objection(target(Theory, _, _), Fact-true, value(Own)) :-
    ( declared_for(Theory, first, Fact) ; declared_for(Theory, input, Fact) ),
    ground(Fact),
    with_value(Fact, _, Own),
    once(holds(Theory, Own)),
    Own \== Fact.
objection(target(Theory, _, _), Head-Body, input) :-
    declared_for(Theory, input, Head),
    \+ ( Body == true, ground(Head) ).
