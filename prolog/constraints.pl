:- module(constraints,
          [ broken/3,                   % +Target, +Constraints, -Broken
            attempt/3,                  % +Target, :Goal, -Outcome
            is_true/3                   % +Theory, +Constraints, +Claim
          ]).
:- use_module(claims, [denial/2, holds/2]).
:- use_module(goals, [extended/3]).
:- use_module(policy, [expected/5]).
:- use_module(prelude, [guarded_catch/3, same_value/2]).
:- use_module(program, [prepare/3]).
:- use_module(store, [defined/3, tables_changed/1]).
:- use_module(library(lists), [member/2]).

:- meta_predicate attempt(+, 0, -).

/** <module> What must stay true of a theory while conjectures are added to it

A target is target(Theory, Case, Effort), where Effort bounds the inferences of one check.
A constraint is a pair Id-Test, and a test is one of:

  - never(Goal, Condition), which is broken where both hold
  - always(Goal)
  - expect(Mode, Goal, Value), with a mode of expected/5
  - causes(Cause, Effect), which is broken if the one is true and the other is contradicted
*/

%!  broken(+Target, +Constraints, -Broken) is det.
%
%   Broken is an ordered set of Ids-How, with the ids of the constraints at stake. How is
%   at(Instance), or else `endless` or error(Formal, Where) if there is no way to check one.

broken(Target, Constraints, Broken) :-
    findall(Breach, ( member(Each, Constraints), breach(Target, Constraints, Each, Breach) ), All),
    sort(All, Broken).

breach(Target, Constraints, Id-Test, Breach) :-
    findall(Outcome-Found,
            (   check(Test, Target, Constraints, Others-Instance, Check),
                Each = ( Check, numbervars(Instance, 0, _, [attvar(bind)]) ),
                attempt(Target, findall([Id|Others]-at(Instance), Each, Found), Outcome)
            ),
            Checks),
    (   memberchk(true-_, Checks)
    ->  member(true-Breaches, Checks),
        member(Breach, Breaches)
    ;   Checks = [Trouble-_|_],
        Breach = [Id]-Trouble
    ).

%   check(+Test, +Target, +Constraints, -Witness, -Check): Check finds the ways in which Test is
%   broken. Either side of a denial may need the other to bind its variables, so it has two checks.

check(never(Goal, Condition), target(Theory, _, _), _, []-Goal, Check) :-
    (   Condition == true
    ->  Check = (\+ \+ holds(Theory, Goal))
    ;   member(First-Second, [Condition-Goal, Goal-Condition]),
        Check = (holds(Theory, First), holds(Theory, Second))
    ).
check(always(Goal), target(Theory, _, _), _, []-Goal, \+ holds(Theory, Goal)).
check(expect(Mode, Goal, Value), Target, _, []-Fault, unexpected(Target, Mode, Goal, Value, Fault)).
check(causes(Cause, Effect), target(Theory, _, _), Constraints, Others-Effect,
      ( contradicted(Theory, Constraints, Effect, Others), is_true(Theory, Constraints, Cause) )).

contradicted(Theory, Constraints, Claim, Ids) :-
    (   denial(Claim, Fact)
    ->  stated(Theory, Fact),
        Ids = []
    ;   denied(Theory, Constraints, Claim, Id),
        Ids = [Id]
    ).

%!  is_true(+Theory, +Constraints, +Claim) is semidet.
%
%   True when Theory proves Claim, or Claim denies what one of the Constraints forbids.

is_true(Theory, Constraints, Claim) :-
    ( denial(Claim, Fact) -> once(denied(Theory, Constraints, Fact, _)) ; stated(Theory, Claim) ).

%   An unmet expectation is broken anew by a wrong value, or by the loss of a right one.

unexpected(target(Theory, Case, _), Mode, Goal, Wanted, Fault) :-
    extended(Goal, [_], Valued),
    (   ( defined(Theory, Goal, _) ; defined(Theory, Valued, _) ),
        expected(Case, Mode, Goal, Theory, known(Known))
    ->  Found = Known
    ;   Found = unknown
    ),
    (   Mode == all,
        is_list(Wanted)
    ->  ( is_list(Found) -> Values = Found ; Values = [] ),
        ( extra(Values, Wanted, Fault) ; extra(Wanted, Values, Fault) )
    ;   \+ same_value(Found, Wanted),
        ( Fault = unmet ; \+ memberchk(Found, [false, unknown]), Fault = value(Found) )
    ).

extra(Values, Others, Value) :-
    member(Value, Values),
    \+ ( member(Other, Others), same_value(Value, Other) ).

%!  attempt(+Target, :Goal, -Outcome) is det.
%
%   Call Goal once. Outcome is `true`, `false`, `endless` or error(Formal, Where). A timeout and a
%   refusal of the sandbox pass through.

attempt(target(Theory, Case, Effort), Goal, Outcome) :-
    prepare(Theory, Case, plain),
    Error = error(_, _),
    catch(guarded_catch(within(Effort, Goal, Outcome), Error, Outcome = Error),
          error(resource_error(_), _),
          Outcome = endless),
    ( memberchk(Outcome, [true, false]) -> true ; tables_changed(Theory) ).

within(Effort, Goal, Outcome) :-
    (   call_with_inference_limit(Goal, Effort, Result)
    ->  ( Result == inference_limit_exceeded -> Outcome = endless ; Outcome = true )
    ;   Outcome = false
    ).

stated(Theory, Fact) :-
    callable(Fact),
    defined(Theory, Fact, _),
    \+ \+ holds(Theory, Fact).

denied(Theory, Constraints, Fact, Id) :-
    member(Id-Test, Constraints),
    copy_term(Test, never(Goal, Condition)),
    subsumes_term(Goal, Fact),
    Goal = Fact,
    \+ \+ holds(Theory, Condition).
