:- module(recall,
          [ add_cases/5,                % +First, +Cases, +Vocabulary, +Theory, -Reply
            recall/5                    % +Facts, +Vocabulary, +Options, +Theory, -Numbers
          ]).
:- use_module(bitsets, [members/2]).
:- use_module(deadlines, [deadline/2, was_missed/1]).
:- use_module(descriptions, [description/5, items/4]).
:- use_module(mapping, [mappings/5]).
:- use_module(recall_columns, [ add_multiple/4, exceeding/4, greatest/4, maximum/3,
                                set_of/2, sum/3, weighted_sum/2
                              ]).
:- use_module(recall_features, [counted/2, features/4]).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/2]).
:- use_module(library(lists), [append/3, max_list/2, member/2, nth1/3]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_values/2]).
:- set_prolog_flag(optimise, true).

/** <module> Recall and select: many are called, but few are chosen

As in MAC/FAC, a cheap first stage compares content vectors, here through an inverted index from
each feature to its cases. It gives every case an estimate of its merit, and a bound. The second
stage maps a few cases at a time, in order of their estimates. It ends when no bound is above the
merit of those it has chosen, or when it has mapped as many as it may.

A library is library(Cases, Index, Sizes): tries from a number to a description, from a feature to
cases, and from a bit to the cases whose score against themselves has it. Cases count from 0.
*/

precision(12).                          % the bits of the probe's own score that columns keep
one(1024).                              % a merit of 1, as the columns are compared with it
most_listed(4).                         % more cases than this are kept as a set

library(Theory, Library) :-
    (   current_predicate(Theory:'$library'/1)
    ->  Theory:'$library'(Library)
    ;   Library = library(Cases, Index, Sizes),
        maplist(trie_new, [Cases, Index, Sizes]),
        assertz(Theory:'$library'(Library))
    ).

%   described(+Side, +Facts, +Vocabulary, -Description) fails for an empty case, which matches none.

described(Side, Facts, Vocabulary, Description) :-
    Facts \== [],
    items(Facts, Vocabulary, Items, Roots),
    description(Side, Items, Roots, Vocabulary, Description).

%!  add_cases(+First, +Cases, +Vocabulary, +Theory, -Reply) is det.
%
%   Cases are lists of facts, which get the numbers from First.

add_cases(First, New, Vocabulary, Theory, []) :-
    library(Theory, library(Cases, Index, Sizes)),
    findall(Number-(Bits-Keys),
            (   nth1(Place, New, Facts),
                Number is First+Place-1,
                described(base, Facts, Vocabulary, Description),
                trie_update(Cases, Number, Description),
                filing(Description, Bits, Keys)
            ),
            Filings),
    findall(Bit-Number, ( member(Number-(Bits-_), Filings), member(Bit, Bits) ), Sized),
    foldl(postings, Filings, Featured, []),
    post(Sizes, Sized),
    post(Index, Featured).

filing(Description, Bits, Features) :-
    features(Description, Shapes, Links, _),
    append(Shapes, Links, Features),
    arg(5, Description, Self),
    members(Self, Bits).

postings(Number-(_-Features)) -->
    foldl(posting(Number), Features).

posting(Number, Key-_) -->
    [Key-Number].

post(Trie, Pairs) :-
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Groups),
    maplist(extend(Trie), Groups).

extend(Trie, Key-New) :-
    ( trie_lookup(Trie, Key, Old) -> true ; Old = [] ),
    (   Old = set(Known)
    ->  set_of(New, Added),
        Set is Known \/ Added,
        Cases = set(Set)
    ;   append(Old, New, All),
        length(All, Count),
        most_listed(Most),
        ( Count > Most -> set_of(All, Set), Cases = set(Set) ; Cases = All )
    ),
    trie_update(Trie, Key, Cases).

as_set(Cases, Set) :-
    ( Cases = set(Set) -> true ; set_of(Cases, Set) ).

%!  recall(+Facts, +Vocabulary, +Options, +Theory, -Reply) is det.
%
%   Reply is 1 if the time ran out or else 0, and then the numbers of the cases of the greatest
%   merit as bases for Facts, best first. Options is
%   options(Count, Measure, Shortlist, Seconds), where Measure is `score` or `normalized`, and
%   Shortlist is how many cases may be mapped, or `all` to map each without a first stage.

recall(Facts, Vocabulary, options(Count, Measure, Shortlist, Seconds), Theory, [Late|Numbers]) :-
    library(Theory, Library),
    described(target, Facts, Vocabulary, Probe),
    deadline(Seconds, Deadline),
    arg(1, Library, Cases),
    Search = search(Cases, Probe, Measure, Count, Deadline),
    (   Shortlist == all
    ->  findall(Number, trie_gen(Cases, Number), All),
        chosen(All, Search, [], Best)
    ;   called(Library, Probe, Measure, Columns, Candidates),
        selected(Candidates, 1-Shortlist, Columns, Search, [], Best)
    ),
    pairs_values(Best, Numbers),
    ( was_missed(Deadline) -> Late = 1 ; Late = 0 ).

                 /*******************************
                 *       MANY ARE CALLED        *
                 *******************************/

%   called(+Library, +Probe, +Measure, -Columns, -Candidates): Candidates share a shape with Probe.
%   Columns is columns(Estimates, Bounds, Smallness, Ceiling). A case's merit is twice its score
%   over Ceiling-Smallness, and the first two columns hold such a double, in parts of one/1.

called(library(_, Index, Sizes), Probe, Measure, Columns, Candidates) :-
    Columns = columns(Estimates, Bounds, Smallness, Ceiling),
    features(Probe, Shapes, Links, Stars),
    arg(5, Probe, Self),
    precision(Precision),
    Shift is max(0, msb(Self)-Precision),
    overlap(Index, Shapes, Shift, Shared),
    overlap(Index, Links, Shift, Linked),
    foldl(best_star(Index, Shift), Stars, [], Starred),
    exceeding(Shared, 0, -1, Candidates),
    one(One),
    Twice is 2*One,
    add_multiple(Twice, Shared, [], Bounds),
    ( Stars == [], Linked \== [] -> Blend = [0, 8, 0] ; Blend = [1, 1, 6] ),
    foldl(add_eighths(One), Blend, [Shared, Linked, Starred], [], Estimates),
    Own is Self>>Shift,
    (   Measure == score
    ->  Smallness = [],
        Ceiling is 2*Own
    ;   smallness(Sizes, Shift, Candidates, Smallness),
        length(Smallness, Digits),
        Ceiling is Own + (1<<Digits) - 1
    ).

best_star(Index, Shift, Star, Best0, Best) :-
    counted(Star, Features),
    overlap(Index, Features, Shift, Column),
    maximum(Column, Best0, Best).

%   A star is close to the score where a few heavy expressions decide it, and the links otherwise.

add_eighths(One, Eighths, Column, Sum0, Sum) :-
    Times is 2*One*Eighths//8,
    add_multiple(Times, Column, Sum0, Sum).

overlap(Index, Features, Shift, Column) :-
    foldl(weighted_cases(Index, Shift), Features, Pairs, []),
    weighted_sum(Pairs, Column).

weighted_cases(Index, Shift, Key-Value) -->
    (   { trie_lookup(Index, Key, Cases) }
    ->  { as_set(Cases, Set),
          Weight is ((Value-1)>>Shift) + 1
        },
        [Weight-Set]
    ;   []
    ).

%   Smallness is the complement of the cases' scores against themselves.

smallness(Sizes, Shift, Candidates, Smallness) :-
    findall(Bit, trie_gen(Sizes, Bit), Bits),
    max_list([0|Bits], Highest),
    findall(Lacking,
            (   between(Shift, Highest, Bit),
                ( trie_lookup(Sizes, Bit, Cases) -> as_set(Cases, Set) ; Set = 0 ),
                Lacking is Candidates /\ \Set
            ),
            Smallness).

                 /*******************************
                 *        FEW ARE CHOSEN        *
                 *******************************/

%   The best so far are pairs Loss-Number in order, where Loss is the negative of the merit.
%   Each Round maps four times as many cases as the last, while they are Allowed.

selected(Candidates, Round-Allowed, Columns, Search, Best0, Best) :-
    arg(4, Search, Count),
    Size is min(Allowed, max(Count, Round)),
    (   Size > 0,
        hopeful(Columns, Count, Best0, Candidates, Hopeful, Promise),
        Hopeful =\= 0
    ->  greatest(Promise, Size, Hopeful, Few),
        members(Few, Numbers),
        chosen(Numbers, Search, Best0, Best1),
        Others is Hopeful xor Few,
        Next is 4*Round,
        Left is Allowed-Size,
        selected(Others, Next-Left, Columns, Search, Best1, Best)
    ;   Best = Best0
    ).

%   Columns cannot be divided. But a ratio is above a bar when its numerator is above the bar times
%   its denominator, and a case's promise is by how much. Until there is a bar, a half stands in.

hopeful(columns(Estimates, Bounds, Smallness, Ceiling), Count, Best, Cases, Hopeful, Promise) :-
    one(One),
    ( nth1(Count, Best, Loss-_) -> Bar is floor(-Loss*One) ; Bar is One//2 ),
    add_multiple(Bar, Smallness, [], Credit),
    sum(Credit, Estimates, Promise),
    (   var(Loss)
    ->  Hopeful = Cases
    ;   sum(Credit, Bounds, Margins),
        Least is Bar*Ceiling,
        exceeding(Margins, Least, Cases, Hopeful)
    ).

chosen(Numbers, Search, Best0, Best) :-
    findall(Loss-Number, ( member(Number, Numbers), loss(Search, Number, Loss) ), All, Best0),
    msort(All, Sorted),
    arg(4, Search, Count),
    findall(Each, ( nth1(Rank, Sorted, Each), Rank =< Count ), Best).

%   loss(+Search, +Number, -Loss) fails if nothing of the case matches.

loss(search(Cases, Probe, Measure, _, Deadline), Number, Loss) :-
    trie_lookup(Cases, Number, Base),
    mappings(Base, Probe, limits(1, Deadline, Deadline), score, [Score]),
    arg(5, Base, Own),
    arg(5, Probe, Self),
    ( Measure == score -> Both is 2*Self ; Both is Own+Self ),
    Loss is -2*Score rdiv Both.

score(Score, _, Score).
