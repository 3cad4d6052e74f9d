:- module(changes,
          [ changeable/2,               % +Theory, +Fact
            searching/2,                % +Inquiry, :Goal
            within_budget/0,
            supposing/3,                % +Inquiry, +Changes, :Goal
            holds_after/3,              % +Inquiry, +Changes, +Goal
            supplies/5,                 % +Inquiry, +Goal, +Needed, +Tests, -Change
            alters/5,                   % +Inquiry, +Fact, +Limits, +Test, -Change
            with_true_bounds/4,         % +Inquiry, +Goal, +Changes0, -Changes
            add_severity/3              % +Change, +Severity0, -Severity
          ]).
:- use_module(attempts, [succeeds/2, within_reach/2]).
:- use_module(bounds, [bound/4]).
:- use_module(exact, [exact_is/2]).
:- use_module(goals, [keys_value/3, with_value/3]).
:- use_module(program, [ensure/2]).
:- use_module(store).
:- use_module(translate, [query_code/4]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(lists), [member/2, selectchk/4]).

:- meta_predicate searching(+, 0), supposing(+, +, 0).

/** <module> Changes to one operational fact, and trying them out

A change is change(Old, New, Direction), with `[]` for no fact. Direction is `up` or `down` where
New has the nearest number that will do, and otherwise `none`.
*/

%!  changeable(+Theory, +Fact) is semidet.

changeable(Theory, Fact) :-
    defined(Theory, Fact, facts),
    varies(Theory, Fact),
    \+ declared_for(Theory, fixed, Fact).

%!  searching(+Inquiry, :Goal) is semidet.
%!  within_budget is det.
%
%   Run Goal once, and fail if it finds at within_budget/0 that its inferences are spent. A limit
%   that could strike anywhere might leave tables that rest on supposed facts.

searching(inquiry(_, Reach), Goal) :-
    statistics(inferences, Now),
    Limit is Now+Reach,
    b_setval(search_limit, Limit),
    catch(once(Goal), budget_spent, fail).

within_budget :-
    b_getval(search_limit, Limit),
    statistics(inferences, Now),
    ( Now =< Limit -> true ; throw(budget_spent) ).

%!  supposing(+Inquiry, +Changes, :Goal) is semidet.
%
%   Run Goal once as if Changes were made.

supposing(_, [], Goal) :-
    !,
    once(Goal).
supposing(inquiry(Theory, _), Changes, Goal) :-
    call_cleanup(snapshot(( maplist(make(Theory), Changes), renew(Theory), once(Goal) )),
                 renew(Theory)).

make(Theory, change(Old, New, _)) :-
    ( Old == [] -> true ; forall(retract(Theory:Old), true) ),
    ( New == [] -> true ; assertz(Theory:New) ).

renew(Theory) :-
    tables_changed(Theory),
    ensure(Theory, proof).

%!  holds_after(+Inquiry, +Changes, +Goal) is semidet.

holds_after(Inquiry, Changes, Goal) :-
    supposing(Inquiry, Changes, succeeds(Inquiry, Goal)).

%!  supplies(+Inquiry, +Goal, +Needed, +Tests, -Change) is nondet.
%
%   Change gives Goal a fact, with a value that Tests suggest if Goal has none. It may replace the
%   one fact that has the same keys, unless that is among those Needed or is a link in a chain.

supplies(inquiry(Theory, _), Goal, Needed, Tests, change(Old, Goal, Direction)) :-
    changeable(Theory, Goal),
    (   ground(Goal)
    ->  Direction = none
    ;   keys_value(Goal, Keys, Value),
        ground(Keys),
        suggested(Tests, Value, Direction)
    ),
    (   compound(Goal),
        keys_value(Goal, [_|_], _),
        with_value(Goal, _, Other),
        once(findnsols(2, Other, stored_fact(Theory, Other), Others)),
        Others = [Only],
        ( declared_for(Theory, input, Goal) ; replaceable(Theory, Only, Needed) )
    ->  ( Old = Only ; \+ declared_for(Theory, input, Goal), Old = [] )
    ;   Old = []
    ).

replaceable(Theory, Fact, Needed) :-
    \+ ( member(Other, Needed), Other == Fact ),
    keys_value(Fact, _, Value),
    most_general(Fact, Onward),
    arg(1, Onward, Value),
    \+ ( atom(Value), stored_fact(Theory, Onward) ).

suggested(Tests, Variable, Direction) :-
    member(Test, Tests),
    bound(Test, Expression, Operator, Limit),
    Expression == Variable,
    memberchk(Operator-Offset-Direction,
              [(>)-1-up, (>=)-0-up, (<)-(-1)-down, (=<)-0-down, (=\=)-1-none, _-0-none]),
    exact_is(Variable, Limit+Offset).

%!  alters(+Inquiry, +Fact, +Limits, +Test, -Change) is nondet.
%
%   Change gives Fact another value, or removes it, so that Test holds. Limits are numbers that are
%   worth a try, in case Test holds only in a narrow band.

alters(Inquiry, Fact, Limits, Test, Change) :-
    Inquiry = inquiry(Theory, _),
    type(Theory, Fact, Type),
    (   measure(Fact, Type),
        member(Direction, [up, down]),
        threshold(Inquiry, Fact, Type, Direction, Limits, Test, Change)
    ;   (   Type == any
        ->  \+ ( measure(Fact, Type),
                 with_value(Fact, _, Any),
                 findall(x, stored_fact(Theory, Any), [_])
               ),
            New = []
        ;   ( Type = one_of(Members) ; Type-Members = boolean-[true, false] ),
            member(Member, Members),
            with_value(Fact, Member, New)
        ),
        Change = change(Fact, New, none),
        holds_after(Inquiry, [Change], Test)
    ).

type(Theory, Fact, Type) :-
    functor(Fact, Name, _),
    ( declared_for(Theory, input, Fact) -> once(declared(Theory, type(Name, Type))) ; Type = any ).

measure(Fact, Type) :-
    compound(Fact),
    keys_value(Fact, [_|_], Value),
    number(Value),
    abs(Value) < 1.0e15,
    Type \= one_of(_).

%!  with_true_bounds(+Inquiry, +Goal, +Changes0, -Changes) is det.
%
%   A change keeps its direction only if Goal also holds at the far end of its range.

with_true_bounds(Inquiry, Goal, Changes0, Changes) :-
    maplist(true_bound(Inquiry, Goal, Changes0), Changes0, Changes).

true_bound(Inquiry, Goal, All, change(Old, New, Claimed), change(Old, New, Direction)) :-
    Inquiry = inquiry(Theory, _),
    (   Claimed \== none,
        type(Theory, New, Type),
        keys_value(New, _, Value),
        extent(Type, Value, Low, High),
        ( Claimed == up -> End = High ; End = Low ),
        with_value(New, End, Far),
        selectchk(change(Old, New, Claimed), All, change(Old, Far, none), Further),
        holds_after(Inquiry, Further, Goal)
    ->  Direction = Claimed
    ;   Direction = none
    ).

%   The nearest value is found in whole units, by growing steps and then by halving. A value keeps
%   within its type's range, and one that is not negative does not become so.

threshold(Inquiry, Fact, Type, Direction, Limits, Test, Change) :-
    keys_value(Fact, _, Value),
    ( integer(Value) -> Scale = 1 ; abs(Value) < 1 -> Scale = 10000 ; Scale = 100 ),
    extent(Type, Value, Low, High),
    (   Direction == up
    ->  exact_is(Origin, floor(Value*Scale)),
        exact_is(Max, floor(High*Scale)-Origin),
        Sign = 1
    ;   exact_is(Origin, ceiling(Value*Scale)),
        exact_is(Max, Origin-ceiling(Low*Scale)),
        Sign = -1
    ),
    Inquiry = inquiry(Theory, _),
    query_code(Theory, query, Test, Code),
    Probe = probe(Inquiry, Fact, Direction, Origin, Sign, Scale, Code),
    findall(Count,
            (   between(0, 16, Power), Count is min(Max, 16^Power)
            ;   member(Limit, Limits),
                exact_is(Count, Sign*(round(Limit*Scale)-Origin)),
                Count =< Max
            ),
            Counts0),
    sort(Counts0, Counts),
    grown(Counts, Probe, 0, Fails, Holds),
    halved(Probe, Fails, Holds, Nearest),
    passes(Probe, Nearest, Change).

extent(Type, Value, Low, High) :-
    Far is 1000*abs(Value) + 1000000,
    (   Type = '..'(Low, Top)
    ->  ( Top == inf -> High = Far ; High = Top )
    ;   High = Far,
        ( Value >= 0 -> Low = 0 ; Low is -Far )
    ).

passes(probe(Inquiry, Fact, Direction, Origin, Sign, Scale, Code), Count, Change) :-
    within_budget,
    Units is Origin+Sign*Count,
    Value is Units/Scale,
    with_value(Fact, Value, New),
    Change = change(Fact, New, Direction),
    \+ \+ supposing(Inquiry, [Change], within_reach(Inquiry, Code)).

grown([Count|Counts], Probe, Fails0, Fails, Holds) :-
    (   Count > 0,
        passes(Probe, Count, _)
    ->  Fails-Holds = Fails0-Count
    ;   Fails1 is max(0, Count),
        grown(Counts, Probe, Fails1, Fails, Holds)
    ).

halved(Probe, Fails, Holds, Nearest) :-
    Middle is (Fails+Holds)//2,
    (   Middle == Fails
    ->  Nearest = Holds
    ;   passes(Probe, Middle, _)
    ->  halved(Probe, Fails, Middle, Nearest)
    ;   halved(Probe, Middle, Holds, Nearest)
    ).

%!  add_severity(+Change, +Severity0, -Severity) is det.
%
%   A number that moves counts by how far it moves, and any other change counts 1.

add_severity(change(Old, New, Direction), Severity0, Severity) :-
    (   ( Direction == none ; Old == [] )
    ->  Severity is Severity0+1
    ;   keys_value(Old, _, From),
        keys_value(New, _, To),
        Severity is Severity0 + abs(To-From)/max(abs(From), abs(To))
    ).
