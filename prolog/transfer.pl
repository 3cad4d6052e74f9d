:- module(transfer,
          [ judge/5,                    % +Case, +Clauses, +Constraints, +Theory, -Judged
            holds/2,                    % +Theory, ?Goal
            denial/2,                   % @Term, -Denied
            causal/3                    % @Fact, -Cause, -Effect
          ]).
:- use_module(builtins, [in_swipl/1, reserved/1]).
:- use_module(goals).
:- use_module(loading, [load/2, unload/3]).
:- use_module(program, [prepare/3]).
:- use_module(store, [declare/2, declared_for/3, defined/3]).
:- use_module(subsumption, [fix_locals/4, rule_subsumes/2]).
:- use_module(translate, [query_code/4]).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/3, partition/4]).
:- use_module(library(lists), [append/3, member/2, nth0/3]).
:- use_module(library(ordsets), [ord_subtract/3]).
:- use_module(library(pairs), [pairs_values/2]).

/** <module> Checking carried facts and rules against the target's theory

Each clause is assumed in turn, and taken back if the theory then breaks a constraint that it kept
before. So the clauses that remain are consistent with the target together, and not only singly.
A constraint is never(Goal, Condition), which is broken where both hold.
*/

%!  judge(+Case, +Clauses, +Constraints, +Theory, -Judged) is det.
%
%   Clauses are pairs Head-Body. Judged is judged(Verdicts, Undefined), with the predicates that the
%   clauses call and the target lacks. A verdict is `known`, `assumed`, `unstatable` if it
%   stands but is no clause, value(Fact), proved(Goal), `input`, or breaks(ConstraintNumber).

judge(Case, Written, Constraints, Theory, judged(Verdicts, Undefined)) :-
    findall(Number-Clause, nth0(Number, Written, Clause), Numbered),
    Target = target(Theory, Case, Constraints),
    findall((Goal, Condition), member(never(Goal, Condition), Constraints), Tests),
    findall(Body, member(_-Body, Written), Bodies),
    undefined(Theory, Written, Bodies, Undefined),
    undefined(Theory, Written, Tests, Untested),
    append(Undefined, Untested, Empty),
    forall(member(Predicate, Empty), declare(Theory, dynamic(Predicate))),
    prepare(Theory, Case, plain),
    partition(is_known(Target), Numbered, Known, New),
    callees_first(New, Theory, Ordered),
    broken(Target, Broken),
    foldl(verdict(Target), Ordered, Judged, Broken, _),
    findall(Number-known, member(Number-_, Known), All, Judged),
    keysort(All, Sorted),
    pairs_values(Sorted, Verdicts).

%!  holds(+Theory, ?Goal) is nondet.
%
%   True when Theory proves Goal for certain. A goal of which it has never heard does not hold.

holds(Theory, Goal) :-
    goal_kind(Theory, Goal, Kind),
    Kind \== foreign,
    query_code(Theory, query, Goal, Code),
    catch(Code, error(unknown(_), _), fail).

%!  denial(@Term, -Denied) is semidet.
%!  causal(@Fact, -Cause, -Effect) is semidet.

denial(Term, Denied) :-
    compound(Term),
    compound_name_arguments(Term, Name, [Denied]),
    memberchk(Name, [not, \+]).

causal(Fact, Cause, Effect) :-
    compound(Fact),
    compound_name_arguments(Fact, Name, [Cause, Effect]),
    memberchk(Name, [cause, causes, implies]).

stated(Theory, Fact) :-
    callable(Fact),
    defined(Theory, Fact, _),
    \+ \+ holds(Theory, Fact).

denied(target(Theory, _, Constraints), Fact, Number) :-
    nth0(Number, Constraints, Constraint),
    copy_term(Constraint, never(Goal, Condition)),
    subsumes_term(Goal, Fact),
    Goal = Fact,
    \+ \+ holds(Theory, Condition).

is_known(Target, _-(Head-Body)) :-
    arg(1, Target, Theory),
    (   Body == true,
        ground(Head)
    ->  ( denial(Head, Fact) -> once(denied(Target, Fact, _)) ; stated(Theory, Head) )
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

verdict(Target, Number-Clause, Number-Verdict, Broken0, Broken) :-
    (   objection(Target, Clause, Objection)
    ->  Verdict-Broken = Objection-Broken0
    ;   assume(Target, Clause),
        broken(Target, Now),
        (   ord_subtract(Now, Broken0, [Constraint-_|_])
        ->  withdraw(Target, Clause),
            Verdict-Broken = breaks(Constraint)-Broken0
        ;   Verdict-Broken = assumed-Now
        )
    ).

%   objection(+Target, +Clause, -Verdict): what can be said against Clause without assuming it.

objection(Target, Denial-true, proved(Fact)) :-
    denial(Denial, Fact),
    ready(Target, Theory),
    stated(Theory, Fact).
objection(_, Head-_, unstatable) :-
    reserved(Head).
objection(Target, Fact-true, value(Own)) :-
    arg(1, Target, Theory),
    ( declared_for(Theory, first, Fact) ; declared_for(Theory, input, Fact) ),
    ground(Fact),
    with_value(Fact, _, Own),
    ready(Target, Theory),
    once(holds(Theory, Own)),
    Own \== Fact.
objection(target(Theory, _, _), Head-Body, input) :-
    declared_for(Theory, input, Head),
    \+ ( Body == true, ground(Head) ).
objection(Target, Fact-true, breaks(Constraint)) :-
    causal(Fact, Cause, Effect),
    ready(Target, Theory),
    denied(Target, Effect, Constraint),
    stated(Theory, Cause).

ready(target(Theory, Case, _), Theory) :-
    prepare(Theory, Case, plain).

assume(target(Theory, _, _), Head-Body) :-
    load(Theory, [0-clause(Head, Body, [])]).

withdraw(target(Theory, _, _), Clause) :-
    unload(Theory, [Clause], _).

%   broken(+Target, -Broken): an ordered set of pairs, a constraint's number and an instance of it.

broken(Target, Broken) :-
    arg(3, Target, Constraints),
    findall(Number-Goal,
            (   nth0(Number, Constraints, never(Goal, Condition)),
                ready(Target, Theory),
                (   Condition == true
                ->  \+ \+ holds(Theory, Goal)
                ;   holds(Theory, (Goal, Condition))
                ),
                numbervars(Goal, 0, _)
            ),
            Found),
    sort(Found, Broken).
