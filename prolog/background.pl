:- module(background,
          [ background_call/4,          % +Background, +Goal, +Outputs, -Call
            is_table/2,                 % +Background, +Goal
            troubles/2                  % +Background, -Troubles
          ]).
:- use_module(goals, [goal_kind/3]).
:- use_module(store, [declared_for/3]).
:- use_module(translate, [code/3, running/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- set_prolog_flag(optimise, true).

/** <module> Calling background knowledge, so that a fault in it costs only one example

A background is background(Theory, Troubles), where the trie Troubles counts the faults, and keeps
the solutions of costly calls.
*/

most_solutions(500).
worth_keeping(300).                         % inferences

%   The more often a predicate has run for too long, the fewer inferences it is allowed.

most_inferences(Loops, Most) :-
    Most is max(2000, 1000000//(1+Loops)).

%!  background_call(+Background, +Goal, +Outputs, -Call) is det.
%
%   Call gives the distinct solutions of Goal that bind Outputs. It has none where Goal raises an
%   error, meets an empty cell or runs for too long.

background_call(background(Theory, Troubles), Goal, Outputs, Call) :-
    (   is_table(background(Theory, Troubles), Goal),
        \+ declared_for(Theory, partial, Goal)
    ->  ( Outputs == [] -> Call = (Theory:Goal -> true) ; Call = Theory:Goal )
    ;   running(Theory, 0, Context),
        code(Context, Goal, Code),
        functor(Goal, Name, Arity),
        Call = background:guarded(Theory:Code, Outputs, Name/Arity, Troubles)
    ).

%!  is_table(+Background, +Goal) is semidet.
%
%   True when Goal's predicate has only facts.

is_table(background(Theory, _), Goal) :-
    goal_kind(Theory, Goal, facts).

:- public guarded/4.

guarded(Code, Outputs, Predicate, Troubles) :-
    Key = solved(Code, Outputs),
    (   trie_lookup(Troubles, Key, Solutions)
    ->  true
    ;   statistics(inferences, Before),
        ( limited(Code, Outputs, Predicate, Troubles, Solutions) -> true ; Solutions = [] ),
        statistics(inferences, After),
        worth_keeping(Least),
        ( After-Before > Least -> trie_update(Troubles, Key, Solutions) ; true )
    ),
    member(Outputs, Solutions).

limited(Code, Outputs, Predicate, Troubles, Solutions) :-
    counted(Troubles, Predicate-loops, Loops),
    most_inferences(Loops, Most),
    catch(call_with_inference_limit(solutions(Code, Outputs, Solutions), Most, Outcome),
          Ball,
          fault(Ball, Troubles, Predicate)),
    (   Outcome == inference_limit_exceeded
    ->  count(Troubles, Predicate-loops),
        fail
    ;   true
    ).

solutions(Code, [], Solutions) :-
    !,
    ( \+ Code -> Solutions = [] ; Solutions = [[]] ).
solutions(Code, Outputs, Solutions) :-
    most_solutions(Most),
    findall(Outputs, ( limit(Most, Code), ground(Outputs) ), All),
    sort(All, Solutions).

fault(Ball, Troubles, Predicate) :-
    (   subsumes_term(error(cancelled, _), Ball)
    ->  throw(Ball)
    ;   subsumes_term(error(empty_cell(_), _), Ball)
    ->  fail
    ;   count(Troubles, Predicate-throws),
        fail
    ).

count(Troubles, Key) :-
    counted(Troubles, Key, Count0),
    Count is Count0+1,
    trie_update(Troubles, Key, Count).

counted(Troubles, Key, Count) :-
    ( trie_lookup(Troubles, Key, Found) -> Count = Found ; Count = 0 ).

%!  troubles(+Background, -Troubles) is det.
%
%   Troubles are terms trouble(Name/Arity, What, Calls), where What is `loops` or `throws`.

troubles(background(_, Counts), Troubles) :-
    findall(trouble(Predicate, What, Calls), trie_gen(Counts, Predicate-What, Calls), Found),
    sort(Found, Troubles).
