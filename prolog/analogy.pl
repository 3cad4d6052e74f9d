:- module(analogy,
          [ store_case/5,               % +Name, +Facts, +Vocabulary, +Theory, -Parts
            forget_case/3,              % +Name, +Theory, -Reply
            compare_cases/5             % +Base, +Target, +Options, +Theory, -Comparison
          ]).
:- use_module(conjectures, [conjectures/3, differences/4]).
:- use_module(deadlines, [deadline/2, was_missed/1]).
:- use_module(descriptions, [description/5, items/4]).
:- use_module(mapping, [mappings/5]).
:- use_module(spreading, [manageable/5]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(lists), [append/3, member/2]).
:- autoload(library(dif), [dif/2]).
:- autoload(library(pairs), [transpose_pairs/2]).

/** <module> Comparing cases by structure mapping

A case is stored once, under a name, and described for each side when it first takes that side.
The host and these modules speak of its parts by their numbers, as items/4 gives them.
*/

%!  store_case(+Name, +Facts, +Vocabulary, +Theory, -Parts) is det.
%
%   Parts is [Items, Roots].

store_case(Name, Facts, Vocabulary, Theory, [Items, Roots]) :-
    items(Facts, Vocabulary, Items, Roots),
    cases(Theory, Cases),
    trie_update(Cases, Name-case, case(Items, Roots, Vocabulary)).

%!  forget_case(+Name, +Theory, -Reply) is det.

forget_case(Name, Theory, []) :-
    cases(Theory, Cases),
    forall(member(What, [case, base, target]), ignore(trie_delete(Cases, Name-What, _))).

%   A trie, unlike a clause, keeps the sharing within a term.

cases(Theory, Cases) :-
    (   current_predicate(Theory:'$cases'/1)
    ->  Theory:'$cases'(Cases)
    ;   trie_new(Cases),
        assertz(Theory:'$cases'(Cases))
    ).

described(Cases, Name, Side, Description) :-
    (   trie_lookup(Cases, Name-Side, Description)
    ->  true
    ;   trie_lookup(Cases, Name-case, case(Items, Roots, Vocabulary)),
        description(Side, Items, Roots, Vocabulary, Description),
        trie_update(Cases, Name-Side, Description)
    ).

%!  compare_cases(+Base, +Target, +Options, +Theory, -Comparison) is det.
%
%   Options is options(Count, Seconds, Required, Excluded, Detail), with lists of pairs of symbols.
%   Comparison is comparison(Ideal, IsCutShort, Mappings), where Ideal is the mean of the two cases'
%   scores against themselves. A mapping is a list of its score, its pairs of symbols, and then its
%   `conjectures`, or else its `details`: matched expressions, reverse conjectures and differences.
%   It is `absent` if a case is not stored.

compare_cases(BaseName, TargetName, Options, Theory, Comparison) :-
    cases(Theory, Cases),
    (   described(Cases, BaseName, base, Base),
        described(Cases, TargetName, target, Target)
    ->  comparison(Cases, BaseName-Base, TargetName-Target, Options, Comparison)
    ;   Comparison = absent
    ).

comparison(Cases, BaseName-Base, TargetName-Target, Options, Comparison) :-
    Options = options(Count, Seconds, Required, Excluded, Detail),
    Comparison = comparison(Ideal, IsCutShort, Mappings),
    Deadlines = [Proposing, Searching|Spreading],
    maplist(share_of(Seconds), [0.7, 0.8, 0.4, 0.5, 0.6], Deadlines),
    Base = description(BaseSymbols, _, _, _, BaseSelf),
    Target = description(TargetSymbols, _, _, _, TargetSelf),
    Ideal is (BaseSelf+TargetSelf)//2,
    maplist(paired(BaseSymbols, TargetSymbols), Required),
    maplist(kept_apart(BaseSymbols), Excluded),
    Report = report(Detail, Cases, BaseName-Base, TargetName-Target),
    ( Detail == details -> closed(BaseSymbols) ; true ),
    manageable(Base, Target, Spreading, Own, Other),
    mappings(Own, Other, limits(Count, Proposing, Searching), Report, Mappings),
    ( member(Each, Deadlines), was_missed(Each) -> IsCutShort = true ; IsCutShort = false ).

share_of(Seconds, Share, Deadline) :-
    deadline(Seconds*Share, Deadline).

%   Details are of a mapping already found, so no more symbols may pair.

closed(Symbols) :-
    term_variables(Symbols, Partners),
    maplist(=(none), Partners).

paired(BaseSymbols, TargetSymbols, [From, To]) :-
    arg(From, BaseSymbols, Symbol),
    arg(To, TargetSymbols, Symbol).

kept_apart(BaseSymbols, [From, To]) :-
    arg(From, BaseSymbols, s(_, Partner)),
    dif(Partner, To).

report(Detail, Cases, BaseName-Base, TargetName-Target, Score, Matches, [Score, Flat|Results]) :-
    Base = description(Symbols, _, BaseFacts, _, _),
    Target = description(_, _, TargetFacts, _, _),
    findall(From-To, ( arg(_, Symbols, s(From, To)), integer(To) ), Paired),
    flat(Paired, Flat),
    append(Paired, Matches, Pairs),
    (   Detail == conjectures
    ->  conjectures(BaseFacts, Pairs, Conjectures),
        Results = [Conjectures]
    ;   flat(Matches, Expressions),
        transpose_pairs(Pairs, Reversed),
        conjectures(TargetFacts, Reversed, Reverse),
        table_of(Cases, BaseName, BaseCase),
        table_of(Cases, TargetName, TargetCase),
        differences(BaseCase, TargetCase, Pairs, Differences),
        Results = [Expressions, Reverse, Differences]
    ).

table_of(Cases, Name, Table-Roots) :-
    trie_lookup(Cases, Name-case, case(Items, Roots, _)),
    Table =.. [items|Items].

flat([], []).
flat([From-To|Pairs], [From, To|Numbers]) :-
    flat(Pairs, Numbers).
