:- module(attempts,
          [ attempts/3,                 % +Inquiry, +Goal, -Attempts
            has_attempts/2,             % +Theory, @Goal
            overriding/3,               % +Inquiry, +Goal, -Tree
            proof_trees/4,              % +Inquiry, +Goal, +Max, -Trees
            succeeds/2,                 % +Inquiry, +Goal
            within_reach/2              % +Inquiry, :Goal
          ]).
:- use_module(builtins, [comparison/4]).
:- use_module(exact, [exact_is/2]).
:- use_module(goals).
:- use_module(prelude, [guarded_catch/3]).
:- use_module(program, [ensure/2]).
:- use_module(proof, [prove/3, trees/4]).
:- use_module(runtime, [late_goal/3]).
:- use_module(store, [declared_for/3, tables_changed/1]).
:- use_module(translate, [query_code/4, query_code/5]).
:- use_module(variables, [others/3, shared/3]).
:- use_module(library(apply), [foldl/4, maplist/4]).
:- use_module(library(lists), [append/3]).
:- use_module(library(pairs), [pairs_values/2]).

:- meta_predicate within_reach(+, 0).

/** <module> How far each way of proving a failed goal gets

An attempt runs one rule, or one branch, and carries on past a condition that fails, so that it
finds every such condition. It skips those that need a value from a failed one. That runs goals
which Prolog never would, so each may raise an error or go on for ever, and is then left unchecked.

An Inquiry is inquiry(Theory, Reach), where Reach is how many inferences one goal may take.
*/

max_bindings(200).

%!  attempts(+Inquiry, +Goal, -Attempts) is det.
%
%   Attempts are terms attempt(Id, Outcomes), nearest miss first, each with the bindings that get
%   furthest. Id is the clause's, or 0. An outcome is Verdict(Instance, General): `held`,
%   `failed`, `skipped` or `unchecked`, with the condition as it ran and with the head's bindings.

attempts(Inquiry, Goal, Attempts) :-
    Inquiry = inquiry(Theory, _),
    findall(Distance-attempt(Id, Outcomes),
            ( way(Theory, Goal, Id, Body), nearest(Inquiry, Body, Distance-Outcomes) ),
            Keyed),
    keysort(Keyed, Sorted),
    pairs_values(Sorted, Attempts).

%!  has_attempts(+Theory, @Goal) is semidet.

has_attempts(Theory, Goal) :-
    \+ \+ way(Theory, Goal, _, _).

way(Theory, Goal, Id, Body) :-
    goal_kind(Theory, Goal, Kind),
    (   Kind == rules
    ->  definition(Theory, rule(Goal, Body, Id, _))
    ;   Id = 0,
        branch(Kind, Theory, Goal, Body)
    ).

branch(late, Theory, Goal, Body) :-
    late_goal(Theory, Goal, Body).
branch(control(_), _, Goal, Body) :-
    (   conditional(Goal, _, Test, Then, Else)
    ->  ( Body = (Test, Then) ; Else \== fail, Body = (\+ Test, Else) )
    ;   Goal = (Left ; Right)
    ->  alternative((Left ; Right), Body)
    ;   Goal = (_, _)
    ->  Body = Goal
    ;   Goal = call(Body)
    ).

alternative(Goal, Body) :-
    (   nonvar(Goal),
        Goal = (Left ; Right),
        \+ conditional(Goal, _, _, _, _)
    ->  ( Body = Left ; alternative(Right, Body) )
    ;   Body = Goal
    ).

nearest(Inquiry, Body, Nearest) :-
    conjuncts(Body, Goals),
    copy_term(Goals, Generals),
    term_singletons(Body, Unused),
    maplist(condition(Inquiry, Unused), Goals, Generals, Conditions),
    max_bindings(Max),
    once(findnsols(Max, Distance-Outcomes,
                   ( outcomes(Conditions, Inquiry, Outcomes), distance(Outcomes, Distance) ),
                   Candidates)),
    keysort(Candidates, [Nearest|_]).

condition(inquiry(Theory, _), Unused, Goal, General, condition(Goal, General, Code)) :-
    others(Goal, Unused, Wanted),
    query_code(Theory, query, Goal, Wanted, Code).

outcomes(Conditions, Inquiry, Outcomes) :-
    prolog_current_choice(Choice),
    outcomes(Conditions, Inquiry, Choice, [], Outcomes).

%   Failed is [] until a goal does not succeed, and then holds the variables left without values.

outcomes([], _, _, _, []).
outcomes([condition(Goal, General, Code)|Conditions], Inquiry, Choice, Failed0, Outcomes) :-
    (   Goal == !
    ->  ( Failed0 == [] -> prolog_cut_to(Choice) ; true ),
        Outcomes-Failed = Rest-Failed0
    ;   (   shared(Goal, Failed0, [_|_])
        ->  Verdict = skipped
        ;   verdict(Inquiry, Code, Verdict)
        ),
        Outcome =.. [Verdict, Goal, General],
        Outcomes = [Outcome|Rest],
        (   Verdict == held
        ->  Failed = Failed0
        ;   term_variables(Goal+Failed0, Open),
            Failed = failed(Open)
        )
    ),
    outcomes(Conditions, Inquiry, Choice, Failed, Rest).

verdict(inquiry(Theory, Reach), Code, Verdict) :-
    (   guarded(call_with_inference_limit(Code, Reach, Result), Error)
    *-> (   nonvar(Error)
        ->  ( Error = unknown(_) -> Verdict = failed ; Verdict = unchecked )
        ;   Result == inference_limit_exceeded
        ->  Verdict = unchecked,
            tables_changed(Theory),     % one may have been cut short
            ensure(Theory, proof)
        ;   Verdict = held
        )
    ;   Verdict = failed
    ).

guarded(Goal, Error) :-
    catch(Goal, Ball, true),
    (   var(Ball)
    ->  true
    ;   ( Ball = error(cancelled, _) ; Ball == inference_limit_exceeded )
    ->  throw(Ball)
    ;   ( Ball = error(Error, _) -> true ; Error = Ball )
    ).

%   Fewer failures are nearer; then a comparison that is closer to holding; then more that held.

distance(Outcomes, distance(Cost, Progress)) :-
    foldl(add_cost, Outcomes, 0.0-0, Cost-Progress).

add_cost(held(_, _), Cost-Progress0, Cost-Progress) :- Progress is Progress0-1.
add_cost(skipped(_, _), Cost0-Progress, Cost-Progress) :- Cost is Cost0+1.
add_cost(unchecked(_, _), Cost0-Progress, Cost-Progress) :- Cost is Cost0+1.
add_cost(failed(Goal, _), Cost0-Progress, Cost-Progress) :-
    (   nonvar(Goal),
        comparison(Goal, _, Left, Right),
        guarded_catch(exact_is(Gap, abs(Left-Right)/(abs(Left)+abs(Right))), _, fail)
    ->  Cost is Cost0+1+Gap/100
    ;   Cost is Cost0+1.01
    ).

%!  within_reach(+Inquiry, :Goal) is semidet.
%
%   True when Goal succeeds without an error, within the inferences that Inquiry allows.

within_reach(Inquiry, Goal) :-
    once(verdict(Inquiry, Goal, Verdict)),
    Verdict == held.

%!  succeeds(+Inquiry, +Goal) is semidet.

succeeds(Inquiry, Goal) :-
    Inquiry = inquiry(Theory, _),
    query_code(Theory, query, Goal, Code),
    \+ \+ within_reach(Inquiry, Code).

%!  proof_trees(+Inquiry, +Goal, +Max, -Trees) is semidet.
%
%   Trees are the first proof of Goal or, if that has over Max steps, Goal alone.

proof_trees(Inquiry, Goal, Max, Trees) :-
    Inquiry = inquiry(Theory, _),
    within_reach(Inquiry, prove(Theory, Goal, Steps)),
    catch(trees(Theory, Steps, Max, Trees),
          error(too_large(_, _), _),
          Trees = [step(Goal, opaque, [])]).

%!  overriding(+Inquiry, +Goal, -Tree) is semidet.
%
%   Tree says what keeps the rules for Goal from being reached: its children prove the value of an
%   earlier `@first` rule, or the conditions before an earlier cut.

overriding(Inquiry, Goal0, step(Goal0, overridden(Id), Trees)) :-
    Inquiry = inquiry(Theory, _),
    goal_kind(Theory, Goal0, rules),
    copy_term(Goal0, Goal),
    (   declared_for(Theory, first, Goal)
    ->  with_value(Goal, _, Open),
        proof_trees(Inquiry, Open, 50, Trees),
        Id = 0
    ;   definition(Theory, rule(Goal, Body, Id, _)),
        conjuncts(Body, Goals),
        once(( append(Before, [Cut|_], Goals), Cut == ! )),
        conjunction(Before, Test),
        proof_trees(Inquiry, Test, 50, Trees)
    ->  true
    ).
