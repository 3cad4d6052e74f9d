:- module(revision_variants,
          [ variant/5,                  % +World, +Program, +Site, +Scope, -Change
            threshold/5                 % +Goal, -Quantity, -Operator, -Threshold, -Moved
          ]).
:- use_module(builtins, [comparison/4]).
:- use_module(goals, [goal_kind/3]).
:- use_module(revision_features, [values/3]).
:- use_module(revision_scales, [side/2]).
:- use_module(revision_sets, [solution/5]).
:- use_module(revision_sites, [filled/4, head_values/4]).
:- use_module(store, [defined/3, stored_fact/2]).
:- use_module(variables, [among/2]).
:- use_module(library(lists), [append/3, member/2, nth1/3, nth1/4, select/3, select/4]).

/** <module> Small edits: another number, constant, direction or relation in what was written
*/

%!  threshold(+Goal, -Quantity, -Operator, -Threshold, -Moved) is nondet.
%
%   Goal says that Quantity stands in the relation Operator to a constant. Moved is Goal with the
%   variable Threshold in the place of that.

threshold(Goal, Quantity, Operator, Threshold, Moved) :-
    comparison(Goal, Written, Left0, Right0),
    side(Written, _),
    (   isolated(Right0, Left0, Quantity, Threshold, Right),
        Left-Operator = Left0-Written
    ;   isolated(Left0, Right0, Quantity, Threshold, Left),
        converse(Written, Operator),
        Right = Right0
    ),
    Moved =.. [Written, Left, Right].

isolated(Side, Other, Quantity, Threshold, New) :-
    nonvar(Side),
    (   ( number(Side) ; Side = date(_, _, _), ground(Side) )
    ->  Quantity-New = Other-Threshold
    ;   member(Side-Quantity-New,
               [ (At*X)-(Other/X)-(Threshold*X), (X*At)-(Other/X)-(X*Threshold),
                 (X+At)-(Other-X)-(X+Threshold)
               ]),
        number(At)
    ).

converse(<, >).
converse(>, <).
converse(=<, >=).
converse(>=, =<).

%!  variant(+World, +Program, +Site, +Scope, -Change) is nondet.
%
%   Change alters one thing in what Site holds: a number, a constant, a direction or a relation.

variant(World, _, Site, _, Change) :-
    Site = site(head(Old), Name/Arity, _, _, _),
    memberchk(def(Name/Arity, Rules, _, _), World.written),
    functor(Goal, Name, Arity),
    head_values(World, Goal, Rules, Values),
    (   member(New, Values),
        Bits = 4
    ;   Goal \= World.goal,
        nearby(Old, New, Bits)
    ),
    New \== Old,
    filled(Site, New, 'change value'-Bits, Change).
variant(World, Program, Site, Scope, Change) :-
    arg(1, Site, Role),
    ( Role = literal(Goal, _) ; Role = binder(Goal) ),
    (   Role = literal(_, _),
        opposite(Goal, New),
        Cost = 'change condition'-3
    ;   Goal = (\+ Inner)
    ->  altered(World, Program, Scope, Inner, Altered, Cost),
        New = (\+ Altered)
    ;   altered(World, Program, Scope, Goal, New, Cost)
    ),
    filled(Site, New, Cost, Change).

opposite(Goal, Opposite) :-
    (   Goal = (\+ Opposite)
    ->  true
    ;   comparison(Goal, Operator, Left, Right),
        side(Operator, _)
    ->  side(Other, _),
        Other \== Operator,
        comparison(Opposite, Other, Left, Right)
    ;   Opposite = (\+ Goal)
    ).

altered(_, _, _, at_least(Least, Goals), at_least(Other, Goals), 'move threshold'-3) :-
    integer(Least),
    is_list(Goals),
    nth1(Other, Goals, _),
    Other \== Least.
altered(World, _, _-Bindings, Goal, New, Kind-Bits) :-
    goal_kind(World.theory, Goal, arithmetic),
    (   threshold(Goal, _, _, _, _)
    ->  Bindings == [],
        Kind = 'move threshold'
    ;   Kind = 'change condition'
    ),
    renumbered(Goal, New, Bits).
altered(World, Program, Scope, Goal, New, 'change condition'-Bits) :-
    constant(World, Goal, Old, Value, Open, Asking),
    Scope = Variables-Bindings,
    (   Bindings == []
    ->  goal_kind(World.theory, Asking, facts),
        copy_term(Value-Asking, Cell-Fact),
        findall(Cell-0, stored_fact(World.theory, Fact), Found)
    ;   findall(Value-Sure,
                ( member(Variables-Set, Bindings),
                  solution(World, Program, Asking, Set, Sure-_),
                  nonvar(Value)
                ),
                Found)
    ),
    values(World, Found, Values),
    length(Values, Count),
    Bits is 2 + log(Count)/log(2),
    member(Other, Values),
    exchanged(Old, Other, Put),
    Open = Put^New.
altered(World, _, Known-_, Goal, New, 'change condition'-5) :-
    memberchk(joins, World.proposers),
    defined(World.theory, Goal, _),
    Goal =.. [Name|Arguments],
    (   functor(Goal, _, Arity),
        defined(World.theory, Head, _),
        functor(Head, Other, Arity),
        Other \== Name,
        New =.. [Other|Arguments]
    ;   append(Front, [X, Y|Back], Arguments),
        append(Front, [Y, X|Back], Swapped),
        New =.. [Name|Swapped]
    ;   select(Old, Arguments, Joined, Changed),
        var(Old),
        member(Joined, Known),
        \+ among(Joined, Arguments),
        New =.. [Name|Changed]
    ).

%   constant(+World, +Goal, -Old, -Value, -Open, -Asking): Goal tests for the constant or list Old.
%   Open is New^Goal with New in its place, and Asking gives the Values that could stand there.

constant(World, Goal, Old, Value, New^Open, Asking) :-
    compound(Goal),
    compound_name_arguments(Goal, Name, Arguments),
    nth1(Place, Arguments, Old, Others),
    nth1(Place, Changed, New, Others),
    compound_name_arguments(Open, Name, Changed),
    (   defined(World.theory, Goal, _)
    ->  atomic(Old),
        nth1(Place, Free, Value, Others),
        compound_name_arguments(Asking, Name, Free)
    ;   memberchk(Name, [=, \=, ==, \==, member, memberchk]),
        Others = [Variable],
        var(Variable),
        ground(Old),
        Asking = (Value = Variable)
    ).

exchanged(Old, Value, New) :-
    (   is_list(Old)
    ->  (   select(Value, Old, Fewer)
        ->  New = Fewer
        ;   ( append(Old, [Value], New) ; select(_, Old, Value, New) )
        )
    ;   Value \== Old,
        New = Value
    ).

renumbered(Term, New, Bits) :-
    (   compound(Term)
    ->  compound_name_arguments(Term, Name, Arguments),
        nth1(Place, Arguments, Argument, Others),
        renumbered(Argument, Changed, Bits),
        nth1(Place, Replaced, Changed, Others),
        compound_name_arguments(New, Name, Replaced)
    ;   nearby(Term, New, Bits)
    ).

%   nearby(+Old, -New, -Bits): New is a few round steps from the number Old.

nearby(Old, New, Bits) :-
    number(Old),
    ( Old =:= 0 -> Power = 1 ; Power is floor(log10(abs(Old))) ),
    ( Power < 0 -> Unit is 1 rdiv 10^(-Power) ; Unit is 10^Power ),
    member(Steps-Bits, [1-5, 2-5, 3-6, 4-6, 1r2-6, 3r2-7, 5r2-7, 1r5-8, 1r10-8]),
    member(Sign, [1, -1]),
    Exact is rationalize(Old) + Sign*Steps*Unit,
    ( integer(Exact) -> New = Exact ; float(Old), New is float(Exact) ).
