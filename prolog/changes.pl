:- module(changes,
          [ changeable/2,               % +Theory, +Fact
            supposing/3,                % +Inquiry, +Changes, :Goal
            holds_after/3,              % +Inquiry, +Changes, +Goal
            supplies/5,                 % +Inquiry, +Goal, +Needed, +Tests, -Change
            alters/4,                   % +Inquiry, +Fact, +Test, -Change
            add_severity/3              % +Change, +Severity0, -Severity
          ]).
:- use_module(attempts, [succeeds/2]).
:- use_module(bounds, [bound/4]).
:- use_module(exact, [exact_is/2]).
:- use_module(goals, [keys_value/3, with_value/3]).
:- use_module(program, [ensure/2]).
:- use_module(store).
:- use_module(library(apply), [maplist/2]).
:- use_module(library(lists), [member/2]).

:- meta_predicate supposing(+, +, 0).

/** <module> Changes to one operational fact, and trying them out

A change is change(Old, New, Direction), with `[]` for no fact. Direction is `up` or `down` where
New has the nearest number that will do, and otherwise `none`.
*/

%!  changeable(+Theory, +Fact) is semidet.

changeable(Theory, Fact) :-
    defined(Theory, Fact, facts),
    varies(Theory, Fact),
    \+ declared_for(Theory, fixed, Fact).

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
    ( Old == [] -> true ; retractall(Theory:Old) ),
    ( New == [] -> true ; assertz(Theory:New) ).

renew(Theory) :-
    tables_changed(Theory),
    ensure(Theory, proof).

%!  holds_after(+Inquiry, +Changes, +Goal) is semidet.

holds_after(Inquiry, Changes, Goal) :-
    supposing(Inquiry, Changes, succeeds(Inquiry, Goal)).

%!  supplies(+Inquiry, +Goal, +Needed, +Tests, -Change) is nondet.
%
%   Change gives Goal a fact, with a value that Tests suggest if Goal has none. It replaces the one
%   fact that has the same keys, unless that is among those Needed or is a link in a chain.

supplies(inquiry(Theory, _), Goal, Needed, Tests, change(Old, Goal, none)) :-
    changeable(Theory, Goal),
    term_variables(Goal, Variables),
    maplist(suggested(Tests), Variables),
    (   compound(Goal),
        keys_value(Goal, [_|_], _),
        with_value(Goal, _, Other),
        once(findnsols(2, Other, Theory:Other, Others)),
        Others = [Only],
        ( declared_for(Theory, input, Goal) ; replaceable(Theory, Only, Needed) )
    ->  Old = Only
    ;   Old = []
    ).

replaceable(Theory, Fact, Needed) :-
    \+ ( member(Other, Needed), Other == Fact ),
    keys_value(Fact, _, Value),
    most_general(Fact, Onward),
    arg(1, Onward, Value),
    \+ ( atom(Value), Theory:Onward ).

suggested(Tests, Variable) :-
    member(Test, Tests),
    bound(Test, Expression, Operator, Limit),
    Expression == Variable,
    memberchk(Operator-Offset, [(>)-1, (<)-(-1), (=\=)-1, _-0]),
    exact_is(Variable, Limit+Offset).

%!  alters(+Inquiry, +Fact, +Test, -Change) is nondet.
%
%   Change gives Fact another value, or removes it, so that Test holds.

alters(Inquiry, Fact, Test, Change) :-
    Inquiry = inquiry(Theory, _),
    functor(Fact, Name, _),
    ( declared_for(Theory, input, Fact) -> once(declared(Theory, type(Name, Type))) ; Type = any ),
    (   compound(Fact),
        keys_value(Fact, [_|_], Value),
        number(Value),
        Type \= one_of(_)
    ->  member(Direction, [up, down]),
        threshold(Inquiry, Fact, Type, Direction, Test, Change)
    ;   (   Type == any
        ->  New = []
        ;   ( Type = one_of(Members) ; Type-Members = boolean-[true, false] ),
            member(Member, Members),
            with_value(Fact, Member, New)
        ),
        Change = change(Fact, New, none),
        holds_after(Inquiry, [Change], Test)
    ).

%   The nearest value is found in whole units, by growing steps and then by halving. A value keeps
%   within its type's range, and one that is not negative does not become so.

threshold(Inquiry, Fact, Type, Direction, Test, Change) :-
    keys_value(Fact, _, Value),
    abs(Value) < 1.0e15,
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
    Probe = probe(Inquiry, Fact, Direction, Origin+Sign*Steps, Steps, Scale, Test),
    grown(Probe, 0, 1, Max, Fails, Holds),
    halved(Probe, Fails, Holds, Nearest),
    passes(Probe, Nearest, Change).

extent(Type, Value, Low, High) :-
    Far is 1000*abs(Value) + 1000000,
    (   Type = '..'(Low, Top)
    ->  ( Top == inf -> High = Far ; High = Top )
    ;   High = Far,
        ( Value >= 0 -> Low = 0 ; Low is -Far )
    ).

passes(Probe, Count, Change) :-
    copy_term(Probe, probe(Inquiry, Fact, Direction, Units, Count, Scale, Test)),
    exact_is(Value, Units/Scale),
    with_value(Fact, Value, New),
    Change = change(Fact, New, Direction),
    holds_after(Inquiry, [Change], Test).

grown(Probe, Fails0, Wanted, Max, Fails, Holds) :-
    Count is min(Wanted, Max),
    Count > Fails0,
    (   passes(Probe, Count, _)
    ->  Fails-Holds = Fails0-Count
    ;   Further is 4*Count,
        grown(Probe, Count, Further, Max, Fails, Holds)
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
    (   Direction == none
    ->  Severity is Severity0+1
    ;   keys_value(Old, _, From),
        keys_value(New, _, To),
        Severity is Severity0 + abs(To-From)/max(abs(From), abs(To))
    ).
