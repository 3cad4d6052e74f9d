:- module(recall,
          [ add_cases/5,                % +First, +Cases, +Vocabulary, +Theory, -Reply
            recall/5                    % +Facts, +Vocabulary, +Options, +Theory, -Numbers
          ]).
:- use_module(deadlines, [deadline/2]).
:- use_module(descriptions, [description/5, items/4]).
:- use_module(mapping, [mappings/5]).
:- use_module(recall_columns,
              [exceeding/4, greatest/4, members/2, product/3, set_of/2, sum/3, weighted_sum/2]).
:- use_module(recall_features, [features/3]).
:- use_module(library(apply), [foldl/4, maplist/2]).
:- use_module(library(lists), [append/3, member/2, nth1/3, sum_list/2]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_values/2]).
:- set_prolog_flag(optimise, true).

/** <module> Recall and select: many are called, but few are chosen

As in MAC/FAC, a cheap first stage compares content vectors, here through an inverted index from
each feature to its cases. It gives every case an estimate of its merit, and a bound. The second
stage maps a few cases at a time, in order of their estimates. It ends when no bound is above the
merit of those it has chosen, or when it has mapped as many as it may.

A library is library(Cases, Index, Bands): tries from a number to a description, from a feature to
cases, and from a band of size to cases. Cases are numbered from 0.
*/

unit(4096).                             % of the columns: a probe's score against itself
link_share(2).                          % what a probe's links add to the estimate, in units
band_ratio(1.02).                       % of the sizes within one band
most_listed(16).                        % more cases than this are kept as a set

library(Theory, Library) :-
    (   current_predicate(Theory:'$library'/1)
    ->  Theory:'$library'(Library)
    ;   Library = library(Cases, Index, Bands),
        maplist(trie_new, [Cases, Index, Bands]),
        assertz(Theory:'$library'(Library))
    ).

described(Side, Facts, Vocabulary, Description) :-
    items(Facts, Vocabulary, Items, Roots),
    description(Side, Items, Roots, Vocabulary, Description).

%!  add_cases(+First, +Cases, +Vocabulary, +Theory, -Reply) is det.
%
%   Cases are lists of facts, which get the numbers from First.

add_cases(First, New, Vocabulary, Theory, []) :-
    library(Theory, library(Cases, Index, Bands)),
    findall(Number-(Band-Keys),
            (   nth1(Place, New, Facts),
                Number is First+Place-1,
                described(base, Facts, Vocabulary, Description),
                trie_update(Cases, Number, Description),
                filing(Description, Band, Keys)
            ),
            Filings),
    findall(Band-Number, member(Number-(Band-_), Filings), Sized),
    foldl(postings, Filings, Featured, []),
    post(Bands, Sized),
    post(Index, Featured).

filing(Description, Band, Features) :-
    features(Description, Shapes, Links),
    append(Shapes, Links, Features),
    arg(5, Description, Self),
    band_ratio(Ratio),
    Band is floor(log(max(1, Self))/log(Ratio)).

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

%!  recall(+Facts, +Vocabulary, +Options, +Theory, -Numbers) is det.
%
%   Numbers are the cases of the greatest merit as bases for Facts, best first. Options is
%   options(Count, Measure, Shortlist, Seconds), where Measure is `score` or `normalized`, and
%   Shortlist is how many cases may be mapped, or `all` to map each without a first stage.

recall(Facts, Vocabulary, options(Count, Measure, Shortlist, Seconds), Theory, Numbers) :-
    library(Theory, Library),
    described(target, Facts, Vocabulary, Probe),
    deadline(Seconds, Deadline),
    arg(1, Library, Cases),
    Search = search(Cases, Probe, Measure, Count, Deadline),
    (   Shortlist == all
    ->  findall(Number, trie_gen(Cases, Number), All),
        chosen(All, Search, [], Best)
    ;   called(Library, Probe, Measure, Columns, Candidates),
        selected(Candidates, Shortlist, Columns, Search, [], Best)
    ),
    pairs_values(Best, Numbers).

                 /*******************************
                 *       MANY ARE CALLED        *
                 *******************************/

%   called(+Library, +Probe, +Measure, -Columns, -Candidates): Candidates share a shape with Probe.
%   Columns is columns(Estimates, Bounds, Scale), where a bound is at least Scale times the merit.

called(library(_, Index, Bands), Probe, Measure, columns(Estimates, Bounds, Scale), Candidates) :-
    features(Probe, Shapes, Links),
    arg(5, Probe, Self),
    pairs_values(Links, Values),
    sum_list(Values, Total),
    unit(Unit),
    link_share(Share),
    overlap(Index, Shapes, Unit/max(1, Self), Shared),
    overlap(Index, Links, Share*Unit/max(1, Total), Linked),
    sum(Shared, Linked, Both),
    exceeding(Shared, 0, -1, Candidates),
    factors(Measure, Bands, Self, Candidates, Factors, Most),
    product(Factors, Both, Estimates),
    product(Factors, Shared, Bounds),
    Scale is Unit*Most.

overlap(Index, Features, Rate, Column) :-
    Ratio is Rate,
    foldl(weighted_cases(Index, Ratio), Features, Pairs, []),
    weighted_sum(Pairs, Column).

weighted_cases(Index, Ratio, Key-Value) -->
    (   { trie_lookup(Index, Key, Cases) }
    ->  { as_set(Cases, Set),
          Weight is ceiling(Value*Ratio)
        },
        [Weight-Set]
    ;   []
    ).

%   factors(+Measure, +Bands, +Self, +Candidates, -Factors, -One): a case's merit is at most its
%   share of the probe's own score, times its factor, which is in parts of One.

factors(score, _, _, Candidates, [Candidates], 1).
factors(normalized, Bands, Self, _, Factors, One) :-
    One = 512,
    band_ratio(Ratio),
    findall(Factor-Set,
            (   trie_gen(Bands, Band, Cases),
                as_set(Cases, Set),
                Factor is ceiling(One*2*Self/(Self+Ratio**Band))
            ),
            Pairs),
    weighted_sum(Pairs, Factors).

                 /*******************************
                 *        FEW ARE CHOSEN        *
                 *******************************/

%   The best so far are pairs Loss-Number in order, where Loss is the negative of the merit.

selected(Candidates, Allowed, Columns, Search, Best0, Best) :-
    (   ( Candidates =:= 0 ; Allowed =:= 0 )
    ->  Best = Best0
    ;   Columns = columns(Estimates, Bounds, Scale),
        arg(4, Search, Count),
        Size is min(Allowed, max(Count, 6)),
        greatest(Estimates, Size, Candidates, Few),
        members(Few, Numbers),
        chosen(Numbers, Search, Best0, Best1),
        ( nth1(Count, Best1, Loss-_) -> Bar is floor(-Loss*Scale) ; Bar = 0 ),
        Others is Candidates xor Few,
        exceeding(Bounds, Bar, Others, Hopeful),
        Left is Allowed-Size,
        selected(Hopeful, Left, Columns, Search, Best1, Best)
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
    ( Measure == score -> Ideal = Self ; Ideal is (Own+Self)/2 ),
    Loss is -float(Score)/Ideal.

score(Score, _, Score).
