:- module(revision_search,
          [ best_changes/3,             % +World, +Rows, -Changes
            state/3                     % +World, +Changes, -State
          ]).
:- use_module(revision_edits, [proposals/3]).
:- use_module(revision_programs, [changed_program/5]).
:- use_module(revision_sets, [outcome/3]).
:- use_module(revision_sites, [site/3]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(lists), [append/3, member/2, select/3]).
:- use_module(library(solution_sequences), [limit/2]).

/** <module> The search for the shortest description: the edits, and the mistakes that remain

The best edit is added for as long as the description shortens. Then each edit, and each pair, is
taken back in turn and the search goes on from there, which drops an edit that later ones made
needless, retunes one that was chosen among other faults, and replaces two patches by one repair.

A state is a dict of the `changes`, a `key` for them, the `program` and its `outcome`.
*/

most_verified(5).                           % proposals, in one step
most_noise(0.25).
few_mistakes(8).

%!  best_changes(+World, +Rows, -Changes) is det.
%
%   Changes give the examples Rows their shortest description, or the best that there was time for.

best_changes(World, Rows, Changes) :-
    Record = record(inf, []),
    catch(searched(World, Rows, Record), out_of_time, true),
    arg(2, Record, Changes).

searched(World, Rows, Record) :-
    state(World, [], State),
    aggregate_all(count, site(World, State.program, _), Sites),
    Place is 3 + log(Sites+1)/log(2),
    trie_new(Seen),
    Search = search{world:World, rows:Rows, place:Place, record:Record, seen:Seen},
    climb(Search, State),
    revisit(Search).

%!  state(+World, +Changes, -State) is det.

state(World, Changes, state{changes:Changes, key:Key, program:Program, outcome:Outcome}) :-
    findall(Predicate, member(change(Predicate, _, _, _), Changes), Changed),
    sort(Changed, Predicates),
    foldl(with_changes(World, Changes), Predicates, World.written, Program),
    findall(Hash, member(def(_, _, Hash, _), Program), Hashes),
    variant_sha1(Hashes, Key),
    outcome(World, Program, Outcome).

with_changes(World, Changes, Predicate, Program0, Program) :-
    changed_program(World, Predicate, Changes, Program0, Program).

%   Where few mistakes are left, an edit that does not pay by itself may lead to none at all.

climb(Search, State) :-
    cost(Search, State, Cost),
    note(Search.record, Cost, State.changes),
    wrong(Search, State, Wrong),
    (   Wrong > 0,
        length(State.changes, Count),
        Count < Search.world.max_edits,
        trie_insert(Search.seen, State.key),
        step(Search, State, Wrong, Lower-Next),
        (   Lower < Cost
        ->  true
        ;   few_mistakes(Few),
            Wrong =< Few,
            edit_bits(Search, Next, Bits),
            Bits+Search.place < Cost
        )
    ->  climb(Search, Next)
    ;   true
    ).

note(Record, Cost, Changes) :-
    (   arg(1, Record, Best),
        Cost < Best
    ->  nb_setarg(1, Record, Cost),
        nb_setarg(2, Record, Changes)
    ;   true
    ).

step(Search, State, Wrong, Best) :-
    noise(Wrong, popcount(Search.rows), Noise),
    Slope is log((1-Noise)/Noise)/log(2),
    proposals(Search.put(slope, Slope), State, Proposals),
    most_verified(Most),
    findall(Cost-Changes,
            ( limit(Most, member(Change, Proposals)),
              append(State.changes, [Change], Changes),
              state(Search.world, Changes, Next),
              wrong(Search, Next, Fewer),
              Fewer < Wrong,
              cost(Search, Next, Cost)
            ),
            Costs),
    keysort(Costs, [Least-Chosen|_]),
    state(Search.world, Chosen, Reached),
    Best = Least-Reached.

revisit(Search) :-
    Search.record = record(Cost, Changes),
    (   fewer(Changes, Kept),
        state(Search.world, Kept, State),
        climb(Search, State),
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
    arg(1, State.outcome, Set),
    Right is popcount(Rows /\ Set),
    wrong(Search, State, Wrong),
    noise(Wrong, Right+Wrong, Noise),
    length(World.classes, Count),
    Classes is max(2, Count),
    Nats is Wrong*log((Classes-1)/Noise) - Right*log(1-Noise)
          + (popcount(Rows)-Right-Wrong)*log(Classes),
    ( Wrong =:= 0 -> Doubt = 0 ; doubt(World, Doubt) ),
    edit_bits(Search, State, Bits),
    Cost is Bits + Doubt + Nats/log(2).

wrong(Search, State, Count) :-
    arg(2, State.outcome, Wrong),
    Count is popcount(Search.rows /\ Wrong).

noise(Wrong, Count, Noise) :-
    most_noise(Most),
    Noise is min(Most, (Wrong+0.1)/(Count+1)).

%   The bits that it takes to say that some labels are wrong. Examples that were written as goals,
%   and the rows of a very small table, are likely to be meant.

doubt(World, Bits) :-
    ( World.columns == [] -> Bits = 35 ; Bits is max(4, 35-World.size/2) ).

edit_bits(Search, State, Bits) :-
    aggregate_all(sum(Search.place+Own), member(change(_, _, _, Own), State.changes), Bits).
