:- module(recall_columns,
          [ set_of/2,                   % +Members, -Set
            weighted_sum/2,             % +WeightedSets, -Column
            sum/3,                      % +Column1, +Column2, -Sum
            maximum/3,                  % +Column1, +Column2, -Maximum
            add_multiple/4,             % +Times, +Addend, +Column, -Sum
            exceeding/4,                % +Column, +Number, +Set, -Subset
            greatest/4                  % +Column, +Count, +Set, -Subset
          ]).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(lists), [reverse/2]).
:- use_module(library(pairs), [group_pairs_by_key/2]).
:- set_prolog_flag(optimise, true).

/** <module> Arithmetic on a number for every case at once

A set of cases is an integer, with a bit for each. A column holds a natural number for each case,
as a list of sets: the cases whose lowest bit is 1, those whose next bit is, and so on. One step of
Prolog thus adds a digit for all the cases.
*/

%!  set_of(+Members, -Set) is det.

set_of([], 0).
set_of([First|Others], Set) :-
    foldl(with_member(First), Others, 1, Shifted),
    Set is Shifted<<First.

with_member(First, Member, Set0, Set) :-
    Set is Set0 \/ 1<<(Member-First).

%!  weighted_sum(+WeightedSets, -Column) is det.
%
%   Column has for each case the sum of the Weight of each pair Weight-Set that it is in.

weighted_sum(Pairs, Column) :-
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Groups),
    foldl(add_group, Groups, [], Column).

add_group(Weight-Sets, Column0, Column) :-
    foldl(incremented, Sets, [], Counts),
    add_multiple(Weight, Counts, Column0, Column).

%!  add_multiple(+Times, +Addend, +Column, -Sum) is det.

add_multiple(0, _, Column, Column) :- !.
add_multiple(Times, Addend, Column0, [Digit|Digits]) :-
    ( Times /\ 1 =:= 1 -> sum(Addend, Column0, Column1) ; Column1 = Column0 ),
    lowest(Column1, Digit, Higher),
    Half is Times>>1,
    add_multiple(Half, Addend, Higher, Digits).

lowest([], 0, []).
lowest([Digit|Digits], Digit, Digits).

incremented(0, Column, Column) :- !.
incremented(Set, Column, [Digit|Digits]) :-
    lowest(Column, Old, Higher),
    Digit is Old xor Set,
    Carry is Old /\ Set,
    incremented(Carry, Higher, Digits).

%!  sum(+Column1, +Column2, -Sum) is det.

sum(Column1, Column2, Sum) :-
    sum(Column1, Column2, 0, Sum).

sum([], Column, Carry, Sum) :-
    incremented(Carry, Column, Sum).
sum([A|As], Column, Carry0, [Digit|Digits]) :-
    lowest(Column, B, Bs),
    Odd is A xor B,
    Digit is Odd xor Carry0,
    Carry is (A /\ B) \/ (Odd /\ Carry0),
    sum(As, Bs, Carry, Digits).

%!  maximum(+Column1, +Column2, -Maximum) is det.

maximum(Column1, Column2, Maximum) :-
    maximum(Column1, Column2, 0, _, Maximum).

maximum([], [], Ahead, Ahead, []) :- !.
maximum(Column1, Column2, Ahead0, Ahead, [Digit|Digits]) :-
    lowest(Column1, A, As),
    lowest(Column2, B, Bs),
    Odd is A xor B,
    Ahead1 is Ahead0 xor (Odd /\ (A xor Ahead0)),
    maximum(As, Bs, Ahead1, Ahead, Digits),
    Digit is B xor (Odd /\ Ahead).

%!  exceeding(+Column, +Number, +Set, -Subset) is det.
%
%   Subset is the cases of Set whose value in Column is greater than Number.

exceeding(Column, Number, Set, Subset) :-
    foldl(compare_digit, Column, Number-0, Left-Greater),
    ( Left =:= 0 -> Subset is Set /\ Greater ; Subset = 0 ).

compare_digit(Digit, Number-Greater0, Half-Greater) :-
    Half is Number>>1,
    ( Number /\ 1 =:= 1 -> Greater is Digit /\ Greater0 ; Greater is Digit \/ Greater0 ).

%!  greatest(+Column, +Count, +Set, -Subset) is det.
%
%   Subset is the Count cases of Set, or all, that are greatest in Column. The earlier wins a tie.

greatest(Column, Count, Set, Subset) :-
    reverse(Column, Digits),
    foldl(narrow(Count), Digits, 0-Set, Chosen-Tied),
    Lacking is Count-popcount(Chosen),
    with_first(Lacking, Tied, Chosen, Subset).

narrow(Count, Digit, Chosen-Tied, Next) :-
    Ahead is Tied /\ Digit,
    (   popcount(Chosen)+popcount(Ahead) > Count
    ->  Next = Chosen-Ahead
    ;   More is Chosen \/ Ahead,
        Behind is Tied xor Ahead,
        Next = More-Behind
    ).

with_first(Count, Set, Chosen0, Chosen) :-
    (   ( Count =:= 0 ; Set =:= 0 )
    ->  Chosen = Chosen0
    ;   Rest is Set /\ (Set-1),
        Chosen1 is Chosen0 \/ (Set xor Rest),
        Fewer is Count-1,
        with_first(Fewer, Rest, Chosen1, Chosen)
    ).
