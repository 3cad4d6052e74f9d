:- module(bitsets,
          [ bitset/2,                   % +Places, -Set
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
