:- module(bitsets,
          [ bitset/2,                   % +Places, -Set
            members/2,                  % +Set, -Places
            folded/4                    % +Set, +Planes, +Width, -Union
          ]).
:- set_prolog_flag(optimise, true).

/** <module> Sets of rows and of examples, as the bits of an integer
*/

%!  bitset(+Places, -Set) is det.
%
%   Set has the bits at Places, which are in ascending order. Small words are joined in pairs, since
%   adding each bit to a large number would take quadratic time.

bitset([], 0).
bitset([First|Places], Set) :-
    words(Places, First, 1, Words),
    joined(Words, Offset-Bits),
    Set is Bits<<Offset.

words([], Offset, Word, [Offset-Word]).
words([Place|Places], Offset, Word0, Words) :-
    Shift is Place-Offset,
    (   Shift < 56
    ->  Word is Word0 \/ 1<<Shift,
        words(Places, Offset, Word, Words)
    ;   Words = [Offset-Word0|Later],
        words(Places, Place, 1, Later)
    ).

joined(Words, Whole) :-
    (   Words = [Whole]
    ->  true
    ;   paired(Words, Fewer),
        joined(Fewer, Whole)
    ).

paired(Words, Fewer) :-
    (   Words = [Offset-Low, Next-High|Later]
    ->  Both is Low \/ High<<(Next-Offset),
        Fewer = [Offset-Both|Rest],
        paired(Later, Rest)
    ;   Fewer = Words
    ).

%!  members(+Set, -Places) is det.
%
%   The converse of bitset/2. A large set is halved, for the same reason.

members(Set, Places) :-
    members(Set, 0, Places, []).

members(Set, Offset, Places, Rest) :-
    (   Set =:= 0
    ->  Places = Rest
    ;   msb(Set) < 56
    ->  Place is Offset+lsb(Set),
        Others is Set /\ (Set-1),
        Places = [Place|Later],
        members(Others, Offset, Later, Rest)
    ;   Half is msb(Set)>>1,
        High is Set>>Half,
        Low is Set xor (High<<Half),
        Middle is Offset+Half,
        members(Low, Offset, Places, Later),
        members(High, Middle, Later, Rest)
    ).

%!  folded(+Set, +Planes, +Width, -Union) is det.
%
%   Union is that of the Planes stretches of Width bits that Set is made of.

folded(Set, Planes, Width, Union) :-
    (   Planes =< 1
    ->  Union = Set
    ;   Half is (Planes+1)>>1,
        Shift is Half*Width,
        High is Set>>Shift,
        Less is (Set xor (High<<Shift)) \/ High,
        folded(Less, Half, Width, Union)
    ).
