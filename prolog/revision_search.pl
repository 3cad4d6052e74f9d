:- module(revision_search,
          [ best_changes/3,             % +World, +Rows, -Best
            state/3                     % +World, +Changes, -State
          ]).
:- use_module(revision_edits, [proposals/3]).
:- use_module(revision_fixed, [bypassed/3]).
:- use_module(revision_programs, [program_after/3]).
:- use_module(revision_sets, [outcome/3]).
:- use_module(revision_sites, [site/3]).
:- use_module(revision_world, [tidy/1]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [exclude/3, maplist/3]).
:- use_module(library(lists), [append/3, member/2, select/3]).
:- use_module(library(pairs), [map_list_to_pairs/3, pairs_values/2]).
:- use_module(library(solution_sequences), [distinct/2, limit/2]).

/** <module> The search for the shortest description: the edits, and the mistakes that remain

Edits are added for as long as the description shortens: in one climb those that save the most, and
in another those that save the most for their size, since one large patch can hide several small
faults. Then each edit, and each pair, is taken back in turn and the search goes on from there. That
drops an edit that later ones made needless, retunes one that was chosen among other faults, and
replaces two patches by one repair.

A state is a dict of the `changes`, a `key` for them, the `program` and its `outcome`.
*/

most_verified(3).                           % proposals, for each manner of climbing
few_mistakes(8).

%!  best_changes(+World, +Rows, -Best) is det.
%
%   Best is Cost-Changes: those that give the examples Rows their shortest description, or the best
%   that there was time for.

best_changes(World, Rows, Cost-Changes) :-
    Record = record(inf, [], 0),
    catch(searched(World, Rows, Record), out_of_time, true),
    Record = record(Cost, Changes, _).

searched(World, Rows, Record) :-
    state(World, [], State),
    aggregate_all(count, site(World, State.program, _), Sites),
    Place is 3 + log(Sites+1)/log(2),
    trie_new(Seen),
    Search = search{world:World, rows:Rows, place:Place, record:Record, seen:Seen},
    climbs(Search, State),
    revisit(Search).

%!  state(+World, +Changes, -State) is det.

state(World, Changes, state{changes:Changes, key:Key, program:Program, outcome:Outcome}) :-
    program_after(World, Changes, Program),
    findall(Hash, member(def(_, _, Hash, _), Program), Hashes),
    variant_sha1(Hashes, Key),
    outcome(World, Program, Outcome).

climbs(Search, State) :-
    forall(member(Manner, [thrifty, greedy]), climb(Manner, Search, State)).

climb(Manner, Search, State) :-
    cost(Search, State, Cost),
    note(Search.record, Cost, State),
    (   length(State.changes, Count),
        Count < Search.world.max_edits,
        \+ echoes_best(Search, State, Cost),
        trie_insert(Search.seen, Manner-State.key, true),
        steps(Search, State, Steps),
        ranked(Manner, Search, Cost, Steps, [Lower-Change|_]),
        extended(Search, State, Change, Next),
        ( Lower < Cost -> true ; may_lead_on(Search, State, Next, Cost) )
    ->  climb(Manner, Search, Next)
    ;   true
    ).

%   Nothing new follows from a worse state that decides almost as the best does, in as many edits.

echoes_best(Search, State, Cost) :-
    Search.record = record(Least, Changes, Best),
    Cost > Least,
    length(Changes, Fewest),
    length(State.changes, Count),
    Count >= Fewest,
    outcome(Right, _) = State.outcome,
    100*popcount(Search.rows /\ (Right xor Best)) < popcount(Search.rows).

%   Where few mistakes are left, an edit that does not pay by itself may lead to none at all.

may_lead_on(Search, State, Next, Cost) :-
    tally(Search, State, Right, _),
    few_mistakes(Few),
    popcount(Search.rows)-Right =< Few,
    edit_bits(Search, Next, Bits),
    Bits+Search.place < Cost.

extended(Search, State, Change, Next) :-
    append(State.changes, [Change], Changes),
    state(Search.world, Changes, Next).

note(Record, Cost, State) :-
    (   arg(1, Record, Best),
        Cost < Best
    ->  nb_setarg(1, Record, Cost),
        nb_setarg(2, Record, State.changes),
        outcome(Right, _) = State.outcome,
        nb_setarg(3, Record, Right)
    ;   true
    ).

%   Steps are pairs Cost-Change: the most promising proposals, with their true costs.

steps(Search, State, Steps) :-
    maplist(variant_sha1, State.changes, Hashes),
    msort(Hashes, Made),
    (   trie_lookup(Search.seen, steps(State.key, Made), Known)
    ->  Steps = Known
    ;   findall(Step, step(Search, State, Step), Steps),
        trie_insert(Search.seen, steps(State.key, Made), Steps)
    ).

step(Search, State, Cost-Change) :-
    tally(Search, State, Right, Wrong),
    Right < popcount(Search.rows),
    tidy(Search.world),
    noise(Wrong, Right+Wrong, Noise),
    Slope is max(2, min(6, log((1-Noise)/Noise)/log(2))),
    proposals(Search.put(slope, Slope), State, All),
    exclude(bypasses(Search.world, State.changes), All, Proposals),
    most_verified(Most),
    distinct(Change,
             ( member(Manner, [thrifty, greedy]),
               ranked(Manner, Search, 0, Proposals, Ranked),
               limit(Most, member(_-Change, Ranked))
             )),
    extended(Search, State, Change, Next),
    tally(Search, Next, More, Fewer),
    More-Fewer > Right-Wrong,
    cost(Search, Next, Cost).

bypasses(World, Earlier, _-Change) :-
    append(Earlier, [Change], Changes),
    bypassed(World, Changes, _).

ranked(Manner, Search, Now, Steps, Ranked) :-
    map_list_to_pairs(rank(Manner, Search.place, Now), Steps, Keyed),
    keysort(Keyed, Sorted),
    pairs_values(Sorted, Ranked).

rank(Manner, Place, Now, Cost-change(_, _, _, Bits), Rank) :-
    (   Manner == thrifty,
        Cost < Now
    ->  Rank is (Cost-Now)/(Place+Bits)
    ;   Rank is Cost-Now
    ).

revisit(Search) :-
    Search.record = record(Cost, Changes, _),
    (   fewer(Changes, Kept),
        \+ bypassed(Search.world, Kept, _),
        state(Search.world, Kept, State),
        climbs(Search, State),
        arg(1, Search.record, Now),
        Now < Cost
    ->  revisit(Search)
    ;   true
    ).

%   The first edits were chosen among the most faults. Pairs are tried only while they are few.

fewer(Changes, Kept) :-
    select(_, Changes, Kept).
fewer(Changes, Kept) :-
    length(Changes, Count),
    Count =< 4,
    append(Front, [_|Later], Changes),
    select(_, Later, Back),
    append(Front, Back, Kept).

                 /*******************************
                 *      DESCRIPTION LENGTH      *
                 *******************************/

%   A decided example takes the bits that say whether it is wrong, and then which class is right.
%   An undecided one takes those of a guess.

cost(Search, State, Cost) :-
    _{world:World, rows:Rows} :< Search,
    tally(Search, State, Right, Wrong),
    noise(Wrong, Right+Wrong, Noise),
    length(World.classes, Count),
    Classes is max(2, Count),
    Nats is Wrong*log((Classes-1)/Noise) - Right*log(1-Noise)
          + (popcount(Rows)-Right-Wrong)*log(Classes),
    ( Right =:= popcount(Rows) -> Doubt = 0 ; Doubt = World.doubt ),
    edit_bits(Search, State, Bits),
    Cost is Bits + Doubt + Nats/log(2).

tally(Search, State, Right, Wrong) :-
    outcome(Good, Bad) = State.outcome,
    Right is popcount(Search.rows /\ Good),
    Wrong is popcount(Search.rows /\ Bad).

%   A few examples of which half are wrong speak against the theory. Many may just be noise.

noise(Wrong, Count, Noise) :-
    Most is max(0.25, 0.5 - 25/(Count+1)),
    Noise is min(Most, (Wrong+0.1)/(Count+1)).

edit_bits(Search, State, Bits) :-
    aggregate_all(sum(Search.place+Own), member(change(_, _, _, Own), State.changes), Bits).
