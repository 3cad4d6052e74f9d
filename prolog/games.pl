:- module(games,
          [ open_game/3,                % +Case, +Theory, -Reply
            reach/4,                    % +Sources, +Count, +Theory, -Reply
            states/3,                   % +Numbers, +Theory, -States
            final_values/3,             % +Numbers, +Theory, -Reply
            forget_states/2,            % +Theory, -Reply
            rollouts/5                  % +Numbers, +Seed, +Longest, +Theory, -Reply
          ]).
:- use_module(program, [prepare/3]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2, nextto/3]).
:- use_module(library(random), [random_member/2]).
:- set_prolog_flag(optimise, true).

/** <module> Two-player games, many states at a time

A theory is a game if it defines players/2, initial/1, turn/2, move/3 and outcome/2, and perhaps
feature/2. Tree search asks about millions of states, so they stay here, and the host knows each by
a number. Moves and features are numbered too, and each is spelled out only when it is first met.
All of this is held in the theory's module, and goes with it.

Where the rules break the protocol, the reply is fault(Kind, State, Culprit).
*/

%!  open_game(+Case, +Theory, -Reply) is det.
%
%   Reply is game(Players, InitialState).

open_game(Case, Theory, Reply) :-
    prepare(Theory, Case, plain),
    dynamic(Theory:['$game'/1, '$state'/3, '$word'/2]),
    or_fault(opened(Theory), Reply).

opened(Theory, game([First, Second], Initial)) :-
    few(2, [A, B], Theory:players(A, B), Pairs),
    (   Pairs = [[First, Second]], ground(Pairs), sort([First, Second, draw], [_, _, _])
    ->  true
    ;   fault(players, [], Pairs)
    ),
    few(2, State, Theory:initial(State), States),
    ( sort(States, [Initial]) -> true ; fault(initial, [], States) ),
    trie_new(Moves),
    trie_new(Features),
    ( Theory:'$defined'(feature(_, _), _) -> Source = given ; Source = derived ),
    assertz(Theory:'$game'(game(Theory, First-Second, Moves, Features, Source))).

or_fault(Goal, Reply) :-
    Fault = fault(_, _, _),
    catch(call(Goal, Reply), '$game'(Fault), Reply = Fault).

fault(Kind, State, Culprit) :-
    throw('$game'(fault(Kind, State, Culprit))).

few(Most, Template, Goal, Solutions) :-
    findnsols(Most, Template, Goal, Solutions),
    !.

%!  reach(+Sources, +Count, +Theory, -Reply) is det.
%
%   Each of Sources is state(State), or [Number, Move] for the state after a move. New states are
%   numbered from Count.
%
%   Reply is reached(Numbers, Heads, Moves, Features, Words). Numbers are those of the states. Each
%   new state has in Heads its side, its value, and how many of Moves and Features are its own.
%   These four lists go as text, which is quicker. Words are the new moves and features, in order.

reach(Sources, Count, Theory, Reply) :-
    Theory:'$game'(Game),
    or_fault(reached(Sources, Count, Game), Reply).

reached(Sources, Count, Game, reached(Numbers, Heads, Moves, Features, Words)) :-
    arg(1, Game, Theory),
    numbered(Sources, Game, Count, Ns, New),
    described(New, Game, Hs, Ms, Fs),
    maplist(term_string, [Ns, Hs, Ms, Fs], [Numbers, Heads, Moves, Features]),
    findall(Kind-Word, retract(Theory:'$word'(Kind, Word)), Words).

numbered([], _, _, [], []).
numbered([Source|Sources], Game, Count0, [Number|Numbers], New0) :-
    arg(1, Game, Theory),
    source_state(Source, Game, State),
    term_hash(State, Hash),
    (   var(Hash)
    ->  fault(open_state, State, [])
    ;   Theory:'$state'(Number, Hash, Known), Known == State
    ->  Count = Count0, New0 = New
    ;   Number = Count0, Count is Count0+1, New0 = [State|New],
        assertz(Theory:'$state'(Number, Hash, State))
    ),
    numbered(Sources, Game, Count, Numbers, New).

source_state(state(State), _, State).
source_state([Number, Wanted], game(Theory, _, Moves, _, _), Next) :-
    (   Theory:'$state'(Number, _, State),
        Theory:move(State, Move, Next),
        trie_lookup(Moves, Move, Wanted)
    ->  true
    ).

described([], _, [], [], []).
described([State|States], Game, [Side, Value, Width, Count|Heads], Moves0, Features0) :-
    (   ended(Game, State, Value)
    ->  Side = 0, Width = 0, Count = 0, Moves0 = Moves, Features0 = Features
    ;   Value = 0,
        mover(Game, State, Side, Players),
        Game = game(Theory, _, MoveNumbers, FeatureNumbers, Source),
        legal_moves(Theory, State, Legal),
        features(Source, Theory, State, Players, Holding),
        length(Legal, Width),
        length(Holding, Count),
        words(Legal, MoveNumbers, Theory-move, State, Moves0, Moves),
        words(Holding, FeatureNumbers, Theory-feature, State, Features0, Features)
    ),
    described(States, Game, Heads, Moves, Features).

%   ended(+Game, +State, -Value): the game is over, and is worth Value to the first player.

ended(game(Theory, First-Second, _, _, _), State, Value) :-
    Theory:outcome(State, Winner),
    !,
    (   Winner == First -> Value = 1
    ;   Winner == Second -> Value = -1
    ;   Winner == draw -> Value = 0
    ;   fault(outcome, State, Winner)
    ).

mover(game(Theory, First-Second, _, _, _), State, Side, Players) :-
    ( Theory:turn(State, Player) -> true ; fault(no_turn, State, []) ),
    (   Player == First -> Side = 1, Players = First-Second
    ;   Player == Second -> Side = -1, Players = Second-First
    ;   fault(turn, State, Player)
    ).

legal_moves(Theory, State, Moves) :-
    bounded(many_moves, State, Move, Theory:move(State, Move, _), Found),
    sort(Found, Moves),
    (   Moves == []
    ->  fault(stuck, State, [])
    ;   length(Found, Count), length(Moves, Count)
    ->  true
    ;   findall(Move-Next, Theory:move(State, Move, Next), Pairs),
        sort(Pairs, Distinct),
        ( nextto(Twice-_, Twice-_, Distinct) -> fault(two_results, State, Twice) ; true )
    ).

bounded(Fault, State, Template, Goal, Solutions) :-
    Most = 2000,
    TooMany is Most+1,
    few(TooMany, Template, Goal, Solutions),
    ( length(Solutions, TooMany) -> fault(Fault, State, Most) ; true ).

words([], _, _, _, Numbers, Numbers).
words([Word|Words], Trie, Owner, State, [Number|Numbers0], Numbers) :-
    (   trie_lookup(Trie, Word, Number)
    ->  true
    ;   \+ ground(Word)
    ->  Owner = _-Kind,
        fault(open_word, State, Kind)
    ;   Owner = Theory-Kind,
        trie_property(Trie, value_count(Count)),
        Number is Count+1,
        trie_insert(Trie, Word, Number),
        assertz(Theory:'$word'(Kind, Word))
    ),
    words(Words, Trie, Owner, State, Numbers0, Numbers).

%!  features(+Source, +Theory, +State, +Players, -Features) is det.
%
%   The derived features say what stands at each place of State. They name the players by their
%   roles, so that what is learned for one side serves the other.

features(given, Theory, State, Mover-_, [turn(Mover)|Features]) :-
    bounded(many_features, State, Feature, Theory:feature(State, Feature), Features).
features(derived, _, State, Mover-Other, [turn(Mover)|Features]) :-
    parts(State, [], Mover, Other, Features, []).

parts(Term, Place, Mover, Other, [Feature|Features0], Features) :-
    (   atom(Term)
    ->  (   Term == Mover -> Feature = mover(Place)
        ;   Term == Other -> Feature = other(Place)
        ;   Feature = at(Place, Term)
        ),
        Features0 = Features
    ;   is_list(Term)
    ->  Feature = length(Place, Length),
        members(Term, 0, Length, Place, Mover, Other, Features0, Features)
    ;   compound(Term)
    ->  Feature = name(Place, Name),
        compound_name_arguments(Term, Name, Arguments),
        members(Arguments, 0, _, Place, Mover, Other, Features0, Features)
    ;   Feature = at(Place, Term),
        Features0 = Features
    ).

members([], Length, Length, _, _, _, Features, Features).
members([Term|Terms], Before, Length, Place, Mover, Other, Features0, Features) :-
    Index is Before+1,
    parts(Term, [Index|Place], Mover, Other, Features0, Features1),
    members(Terms, Index, Length, Place, Mover, Other, Features1, Features).

%!  states(+Numbers, +Theory, -States) is det.

states(Numbers, Theory, States) :-
    findall(State, (member(Number, Numbers), Theory:'$state'(Number, _, State)), States).

%!  final_values(+Numbers, +Theory, -Reply) is det.
%
%   Reply has the result of each finished game, for the player whose turn it would be.

final_values(Numbers, Theory, Reply) :-
    Theory:'$game'(Game),
    states(Numbers, Theory, States),
    or_fault(maplist(final_value(Game), States), Reply).

final_value(Game, State, Value) :-
    arg(1, Game, Theory),
    ended(Game, State, Result),
    (   Result =:= 0
    ->  Value = 0
    ;   \+ Theory:turn(State, _)
    ->  fault(no_last_turn, State, [])
    ;   mover(Game, State, Side, _),
        Value is Side*Result
    ).

%!  forget_states(+Theory, -Reply) is det.
%
%   Moves and features keep their numbers.

forget_states(Theory, []) :-
    retractall(Theory:'$state'(_, _, _)),
    garbage_collect_clauses.

%!  rollouts(+Numbers, +Seed, +Longest, +Theory, -Reply) is det.
%
%   Reply has the first player's result after random play from each state.

rollouts(Numbers, Seed, Longest, Theory, Reply) :-
    Theory:'$game'(Game),
    set_random(seed(Seed)),
    states(Numbers, Theory, States),
    or_fault(maplist(rollout(Game, Longest), States), Reply).

rollout(Game, Left, State, Value) :-
    (   ended(Game, State, Value)
    ->  true
    ;   Left =:= 0
    ->  fault(endless, State, [])
    ;   arg(1, Game, Theory),
        bounded(many_moves, State, Move-Next, Theory:move(State, Move, Next), Found),
        sort(Found, Options),
        ( random_member(_-Chosen, Options) -> true ; fault(stuck, State, []) ),
        Fewer is Left-1,
        rollout(Game, Fewer, Chosen, Value)
    ).
