:- module(revision_features,
          [ features/5,                 % +World, +Program, +Predicate, +Scope, -Features
            literal/5,                  % +World, +Program, +Predicate, +Variables, -Goal
            usable/4,                   % +World, +Program, +Predicate, -Usable
            values/3,                   % +World, +Bindings, -Values
            has_values/2,               % +Scope, +Variable
            bindings_of/3               % +Scope, +Term, -Bindings
          ]).
:- use_module(goals, [indicator/2]).
:- use_module(revision_programs, [reached/3, stamp/3]).
:- use_module(revision_scales, [scale/4]).
:- use_module(revision_sets, [either/3, holding/5, solution/5]).
:- use_module(revision_world, [cell/3, in_time/1, is_vector/1, kept/4, remembered/4]).
:- use_module(store, [declared_for/3, defined/3]).
:- use_module(variables, [shared/3]).
:- use_module(library(apply), [foldl/4, maplist/2, maplist/3]).
:- use_module(library(lists), [append/3, last/2, member/2, select/3]).
:- use_module(library(solution_sequences), [limit/2]).
:- set_prolog_flag(optimise, true).

/** <module> The conditions that could be added at a place in a rule

A scope is Variables-Bindings: the variables that are known there, and the pairs Values-Examples
that proofs gave them. Features come in groups Arguments-List. Each is a term
feature(Bits, Arguments-Goals, Form), where Form is test(True, Known) or a scale. The last of the
Goals of a scale is the quantity to compare.
*/

most_values(30).
most_paired(9).                             % columns, whose ratios are tried
most_literals(400).

%!  features(+World, +Program, +Predicate, +Scope, -Features) is det.
%
%   Features are for a rule of Predicate, so none of them calls it.

features(World, Program, Predicate, Scope, Features) :-
    Scope = Variables-_,
    usable(World, Program, Predicate, Usable),
    foldl(variable_features(World, Program, Usable, Scope), Variables, Features, Joins),
    (   memberchk(joins, World.proposers)
    ->  joins(World, Program, Predicate, Scope, Joins)
    ;   Joins = []
    ).

%!  usable(+World, +Program, +Predicate, -Usable) is det.
%
%   Usable are the predicates that do not call Predicate.

usable(World, Program, Predicate, Usable) :-
    maplist(arg(4), Program, Calls),
    remembered(World, usable(Predicate, Calls), Usable,
               findall(Each, is_usable(World.theory, Program, Predicate, Each), Usable)).

is_usable(Theory, Program, Predicate, Usable) :-
    defined(Theory, Head, Storage),
    Storage \== python,
    indicator(Head, Usable),
    reached(Program, [Usable], Reached),
    \+ memberchk(Predicate-_, Reached).

%!  bindings_of(+Scope, +Term, -Bindings) is semidet.
%!  has_values(+Scope, +Variable) is semidet.
%
%   Bindings are the pairs Instance-Examples of Term, whose variables must all have values.

bindings_of(Variables-All, Term, Bindings) :-
    findall(Term-Set, member(Variables-Set, All), Found),
    Found \== [],
    ground(Found),
    keysort(Found, Sorted),
    merged(Sorted, Bindings).

has_values(Scope, Variable) :-
    bindings_of(Scope, Variable, _).

merged([Value-Set|Pairs], Merged) :-
    (   Pairs = [Value-More|Later]
    ->  Both is Set \/ More,
        merged([Value-Both|Later], Merged)
    ;   Merged = [Value-Set|Rest],
        ( Pairs == [] -> Rest = [] ; merged(Pairs, Rest) )
    ).

%   Features of a variable with one binding serve every place that has that binding.

variable_features(World, Program, Usable, Scope, X, Groups, Rest) :-
    (   bindings_of(Scope, X, Found)
    ->  ( Found = [Value-_] -> Bindings = [Value-World.all] ; Bindings = Found ),
        (   World.columns \== [],
            arg(1, World.goal, Key),
            Bindings = [Key-_]
        ->  kept(World, pairs, Own, pair_features(World, Program, Key, Own)),
            Predicates = Usable
        ;   kept(World, own(Bindings), Own, findall(F, own_feature(World, Bindings, F), Own)),
            ( memberchk(joins, World.proposers) -> Predicates = Usable ; Predicates = [] )
        ),
        Groups = [[X]-Own|Others],
        foldl(called_features(World, Program, X, Bindings), Predicates, Others, Rest)
    ;   Groups = Rest
    ).

own_feature(World, Bindings, feature(3, [X]-[X], Scale)) :-
    scale(World, X, Bindings, Scale).

called_features(World, Program, X, Bindings, Name/Arity, Groups, Rest) :-
    (   between(1, 2, Arity)
    ->  stamp(Program, [Name/Arity], Stamp),
        kept(World, features(Name/Arity, Stamp, Bindings), Features,
             findall(Each, called_feature(World, Program, Bindings, Name/Arity, Each), Features)),
        Groups = [[X]-Features|Rest]
    ;   Groups = Rest
    ).

called_feature(World, Program, Bindings, Name/1, feature(5, [X]-[Goal], Test)) :-
    Goal =.. [Name, X],
    test(World, Program, X-Bindings, Goal, Test).
called_feature(World, Program, Bindings, Name/2, feature(Bits, [X]-Goals, Form)) :-
    in_time(World),
    Goal =.. [Name, X, Y],
    findall(Y-Sure,
            ( member(X-Set, Bindings), solution(World, Program, Goal, Set, Sure-_), nonvar(Y) ),
            Outputs),
    (   scale(World, Y, Outputs, Form),
        Bits-Goals = 5-[Goal, Y]
    ;   values(World, Outputs, Values),
        length(Values, Count),
        member(Y, Values),
        ( number(Y) -> Count =< 6, Extra = 1 ; Extra = 0 ),
        Bits is 5 + Extra + log(Count)/log(2),
        Goals = [Goal],
        test(World, Program, X-Bindings, Goal, Form)
    ;   \+ declared_for(World.theory, input, Goal),
        Bits-Goals = 5-[Goal],
        test(World, Program, X-Bindings, Goal, Form)
    ).

test(World, Program, Term-Bindings, Goal, test(True, Known)) :-
    findall(Truth,
            ( member(Term-Set, Bindings), holding(World, Program, Goal, Set, Truth) ),
            Truths),
    foldl(either, Truths, 0-0, True-Maybe),
    True =\= 0,
    Known is World.all /\ \(Maybe xor True).

%!  values(+World, +Bindings, -Values) is semidet.
%
%   Values are the distinct constants among Bindings, if they are few.

values(World, Bindings, Values) :-
    findall(Bound, member(Bound-_, Bindings), Bounds),
    remembered(World, values(Bounds), Values,
               (   findall(Cell, ( member(Bound, Bounds), cell(Bound, _, Cell) ), Cells),
                   sort(Cells, Distinct),
                   length(Distinct, Count),
                   most_values(Most),
                   ( Count =< Most, maplist(atomic, Distinct) -> Values = Distinct ; Values = [] )
               )),
    Values \== [].

%   The ratios of two columns of many numbers, and the years and days between two dates.

pair_features(World, Program, Key, Features) :-
    most_paired(Most),
    findall(Name-Vector, limit(Most, measure(World, Program, Key, Name, Vector)), Measures),
    findall(Feature,
            ( append(_, [One|Later], Measures),
              member(Other, Later),
              in_time(World),
              pair_feature(World, Program, One, Other, Feature)
            ),
            Features).

measure(World, Program, Key, Name, Vector) :-
    member(Name, World.columns),
    Goal =.. [Name, Key, Vector],
    once(solution(World, Program, Goal, World.all, _)),
    is_vector(Vector),
    scale(World, _, [Vector-World.all], _),
    \+ values(World, [Vector-World.all], _).

pair_feature(World, Program, One, Other, feature(10, [Row]-[First, Second, Quantity], Scale)) :-
    maplist(median(World), [One, Other], Keyed),
    keysort(Keyed, [Low-(Lesser-A), High-(Greater-B)]),
    First =.. [Lesser, Row, X],
    Second =.. [Greater, Row, Y],
    (   number(High)
    ->  Quantity = X/Y,
        scale(World, Quantity, [A/B-World.all], Scale)
    ;   \+ number(Low),
        ( arg(1, High, To), arg(1, Low, From), To-From > 2 -> Span = years ; Span = days ),
        atom_concat(Span, '_between', Function),
        Quantity =.. [Function, X, Y],
        Between =.. [Function, A, B],
        once(solution(World, Program, Vector is Between, World.all, _)),
        scale(World, _, [Vector-World.all], Scale)
    ).

median(World, Name-Vector, Median-(Name-Vector)) :-
    scale(World, _, [Vector-World.all], scale(Bins, _, _)),
    once(( member(bin(_, Median, Below, _), Bins), 2*popcount(Below) >= World.size
         ; last(Bins, bin(_, Median, _, _))
         )).

joins(World, Program, Predicate, Variables-Bindings, [Variables-Features]) :-
    findall(feature(7, Variables-[Goal], Test),
            ( literal(World, Program, Predicate, Variables, Goal),
              shared(Goal, Variables, Shared),
              bindings_of(Variables-Bindings, Shared, Found),
              in_time(World),
              test(World, Program, Shared-Found, Goal, Test)
            ),
            Features).

%!  literal(+World, +Program, +Predicate, +Variables, -Goal) is nondet.
%
%   Goal relates some of Variables, and does not call Predicate.

literal(World, Program, Predicate, Variables, Goal) :-
    usable(World, Program, Predicate, Usable),
    most_literals(Most),
    limit(Most,
          (   append(_, [X|Later], Variables),
              member(Y, Later),
              Goal = (X \= Y)
          ;   between(1, 4, Arity),
              member(Name/Arity, Usable),
              length(Arguments, Arity),
              foldl(argument, Arguments, Variables, Left),
              Left \== Variables,
              Goal =.. [Name|Arguments]
          )).

argument(Argument, Variables, Left) :-
    ( select(Argument, Variables, Left) ; Left = Variables ).
