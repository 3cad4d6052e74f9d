:- module(check_bands,
          [ gap/4                       % +Theory, +Entries, -Witness, -Finding
          ]).
:- use_module(bounds, [bound/4]).
:- use_module(check_conflicts, [column_type/4]).
:- use_module(library(apply), [maplist/3, partition/4]).
:- use_module(library(lists), [max_member/2, member/2, min_member/2]).
:- use_module(library(pairs), [group_pairs_by_key/2]).
:- use_module(library(varnumbers), [varnumbers/2]).

/** <module> Gaps between the bands of an `@first` predicate

Rules form a table when they differ in their bounds alone. A band runs between two edges, each of
which is Limit-Side: just `below` the number Limit, or just `over` it. Limits are floats, so the
standard order of edges is their order on the number line.
*/

%!  gap(+Theory, +Entries, -Witness, -Finding) is nondet.
%
%   True when a table among Entries, as in check_index.pl, has a gap. Witness is a rule for one
%   value in the gap: a rule from outside the table that subsumes it fills the gap.

gap(Theory, Entries, Keys-[Quantity =:= Middle|Lookups], finding(Place, Problem, Names)) :-
    maplist(row, Entries, Rows),
    keysort(Rows, Sorted),
    group_pairs_by_key(Sorted, Tables),
    member(Shape-Table, Tables),
    findall(Each, bounded(Table, Each), Repeated),
    sort(Repeated, Quantities),
    member(Numbered, Quantities),
    findall(Band, ( member(Row, Table), band(Numbered, Row, Band) ), Bands),
    keysort(Bands, [_-(Reach-_)|Rising]),
    uncovered(Rising, Reach, From, To, entry(_, Rule, clause(Place, Names, _))),
    varnumbers(Shape-Numbered, (Keys-Lookups)-Quantity),
    shape(Rule, Keys-Lookups, _),
    \+ ( whole(Theory, Lookups, Quantity), no_integer(From, To) ),
    From = Low-_, To = High-_,
    Middle is Low/2+High/2,
    Problem = gap(Quantity, From, To).

row(Entry, Shape-(Bounds-Entry)) :-
    Entry = entry(_, Rule, _),
    copy_term(Rule, Copy),
    shape(Copy, Shape, Bounds),
    numbervars(Shape-Bounds, 0, _).

shape(Keys-Conditions, Keys-Lookups, Bounds) :-
    partition(is_bound, Conditions, Bounds, Lookups).

is_bound(Condition) :-
    bound(Condition, _, _, Limit),
    abs(Limit) < 1.0e300.

bounded(Table, Quantity) :-
    member(Bounds-_, Table),
    member(Bound, Bounds),
    bound(Bound, Quantity, _, _).

band(Quantity, Bounds-Entry, From-(To-Entry)) :-
    findall(Edge, edge(Bounds, Quantity, [(>=)-below, (>)-over, (=:=)-below], Edge), Starts),
    findall(Edge, edge(Bounds, Quantity, [(=<)-over, (<)-below, (=:=)-over], Edge), Ends),
    max_member(From, [-1.0e300-below|Starts]),
    min_member(To, [1.0e300-over|Ends]),
    From @< To.

edge(Bounds, Quantity, Sides, Float-Side) :-
    member(Bound, Bounds),
    bound(Bound, Quantity, Operator, Limit),
    memberchk(Operator-Side, Sides),
    Float is float(Limit).

%   uncovered(+Bands, +Reach, -From, -To, -Entry): the band of Entry starts beyond all before it.
%   A rule for a single value, such as a code, is no band to leave a gap before.

uncovered([Start-(End-Next)|Bands], Reach, From, To, Entry) :-
    (   Reach @< Start,
        \+ ( Start = Point-_, End = Point-_ ),
        From-To-Entry = Reach-Start-Next
    ;   max_member(Further, [Reach, End]),
        uncovered(Bands, Further, From, To, Entry)
    ).

whole(Theory, Lookups, Quantity) :-
    (   member(Lookup, Lookups),
        whole_result(Theory, Lookup, Value),
        Value == Quantity
    ;   whole_function(Quantity)
    ).

whole_result(Theory, Lookup, Value) :- column_type(Theory, Lookup, Value, integer).
whole_result(_, Value is Expression, Value) :- whole_function(Expression).
whole_result(_, aggregate_all(Count, _, Value), Value) :- nonvar(Count), functor(Count, count, _).
whole_result(_, Lookup, Value) :-
    Lookup =.. [Name, From, To, Value],
    Function =.. [Name, From, To],
    whole_function(Function).

whole_function(Expression) :-
    nonvar(Expression),
    memberchk(Expression,
              [ days_between(_, _), months_between(_, _), years_between(_, _), round(_), floor(_),
                ceiling(_), truncate(_), integer(_), _ // _, _ mod _
              ]).

no_integer(Low-Side, To) :-
    ( Side == below -> First is float(ceiling(Low)) ; First is float(floor(Low)+1) ),
    To @=< First-below.
