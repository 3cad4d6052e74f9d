:- module(background,
          [ background_call/4,          % +Background, +Goal, +Outputs, -Call
            background_rows/4,          % +Background, +Goal, +Outputs, -Call
            background_test/4,          % +Background, +Goal, -Truth, -Call
            bounded_call/3,             % :Goal, +Inferences, -Verdict
            cut_short/3,                % +Background, -Predicate, -Most
            is_doubtful/2,              % +Background, +Goal
            is_plain/2,                 % +Background, +Goal
            ready_for_unknowns/1,       % +Theory
            is_table/2,                 % +Background, +Goal
            troubles/2                  % +Background, -Troubles
          ]).
:- use_module(goals, [goal_kind/3]).
:- use_module(kleene, [certain/4]).
:- use_module(program, [ensure/2]).
:- use_module(store, [declared_for/3, may_lack_cells/1]).
:- use_module(translate, [code/3, running/3]).
:- use_module(watchdog, [watched/2]).
:- use_module(library(apply), [include/3, maplist/2]).
:- use_module(library(lists), [member/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- set_prolog_flag(optimise, true).

:- meta_predicate bounded_call(0, +, -).

/** <module> Calling background knowledge, so that a fault in it costs only one example

A background is background(Theory, Troubles), where the trie Troubles counts the faults, and keeps
the solutions of costly calls. A call that raises an error, runs for too long or depends on an empty
cell is neither true nor false, as in the engine.
*/

most_solutions(500).
worth_keeping(300).                         % inferences

%   The more often a predicate has run for too long, the fewer inferences it is allowed.

most_inferences(Loops, Most) :-
    Most is max(2000, 1000000//(1+Loops)).

%!  bounded_call(:Goal, +Inferences, -Verdict) is det.
%
%   Verdict is `true`, with the first solution of Goal; `false`; `loops`; `throws`; empty(Column) if
%   two-valued code met an empty cell; or `unknown` if the answer depends on one.

bounded_call(Goal, Inferences, Verdict) :-
    (   catch(call_with_inference_limit(Goal, Inferences, Outcome), Ball, true)
    ->  (   nonvar(Ball)
        ->  fault(Ball, Found)
        ;   Outcome == inference_limit_exceeded
        ->  Found = loops
        ;   Found = true
        )
    ;   Found = false
    ),
    Verdict = Found.

fault(Ball, Verdict) :-
    (   subsumes_term(error(cancelled, _), Ball)
    ->  throw(Ball)
    ;   subsumes_term(error(empty_cell(_), _), Ball)
    ->  Ball = error(empty_cell(Column), _),
        Verdict = empty(Column)
    ;   subsumes_term(error(unknown(_), _), Ball)
    ->  Verdict = unknown
    ;   Verdict = throws
    ).

%!  ready_for_unknowns(+Theory) is det.
%
%   Compile what three-valued logic needs, so that this does not count against a bounded call.

ready_for_unknowns(Theory) :-
    ( may_lack_cells(Theory) -> ensure(Theory, proof) ; true ).

%!  background_call(+Background, +Goal, +Outputs, -Call) is det.
%!  background_rows(+Background, +Goal, +Outputs, -Call) is det.
%
%   Call gives the distinct solutions of Goal that are certain, and bind Outputs. It has none where
%   Goal raises an error or runs for too long, so its failure does not prove a negation.
%   background_rows/4 also gives those that leave an output empty, with '$none' for it.

background_call(Background, Goal, Outputs, Call) :-
    background_rows(Background, Goal, Outputs, Rows),
    (   arg(1, Background, Theory),
        may_lack_cells(Theory)
    ->  Call = (Rows, \+ memberchk('$none', Outputs))
    ;   Call = Rows
    ).

background_rows(Background, Goal, Outputs, Call) :-
    (   is_plain(Background, Goal)
    ->  arg(1, Background, Theory),
        ( Outputs == [] -> Call = (Theory:Goal -> true) ; Call = Theory:Goal )
    ;   guarded_code(Background, Goal, Outputs, Answer, Code),
        Call = (Code, Answer = solutions(Solutions), lists:member(Outputs, Solutions))
    ).

%!  background_test(+Background, +Goal, -Truth, -Call) is det.
%
%   Call binds Truth to `true` or `false`, and fails if Goal, which may be compound, is neither.

background_test(Background, Goal, Truth, Call) :-
    guarded_code(Background, Goal, [], Answer, Code),
    Call = (Code, Answer = solutions(Found), ( Found == [] -> Truth = false ; Truth = true )).

guarded_code(background(Theory, Troubles), Goal, Outputs, Answer, Call) :-
    ready_for_unknowns(Theory),
    running(Theory, 0, Context),
    code(Context, Goal, Code),
    Call = background:guarded(asked(Theory, Goal, Code, Outputs), Troubles, Answer).

%!  is_plain(+Background, +Goal) is semidet.
%
%   True when Goal's predicate is a table that cannot have an empty cell.

is_plain(background(Theory, _), Goal) :-
    goal_kind(Theory, Goal, facts),
    \+ declared_for(Theory, partial, Goal),
    \+ declared_for(Theory, input, Goal).

%!  is_doubtful(+Background, +Goal) is semidet.
%
%   True when some call of Goal's predicate, so far, may have had more solutions than it gave.

is_doubtful(background(_, Troubles), Goal) :-
    functor(Goal, Name, Arity),
    trie_lookup(Troubles, doubtful(Name/Arity), _).

%!  cut_short(+Background, -Predicate, -Most) is nondet.
%
%   True when some call of Predicate was stopped after Most solutions.

cut_short(background(_, Troubles), Predicate, Most) :-
    trie_gen(Troubles, cut(Predicate), Most).

%!  is_table(+Background, +Goal) is semidet.
%
%   True when Goal's predicate has only facts.

is_table(background(Theory, _), Goal) :-
    goal_kind(Theory, Goal, facts).

:- public guarded/3.

%   An answer is solutions(List), or `undecided`.

guarded(Asked, Troubles, Answer) :-
    Asked = asked(_, Goal, _, Outputs),
    Key = solved(Goal, Outputs),
    (   trie_lookup(Troubles, Key, Answer)
    ->  true
    ;   statistics(inferences, Before),
        limited(Asked, Troubles, Answer),
        statistics(inferences, After),
        worth_keeping(Least),
        ( After-Before > Least -> trie_update(Troubles, Key, Answer) ; true )
    ).

limited(asked(Theory, Goal, Code, Outputs), Troubles, Answer) :-
    functor(Goal, Name, Arity),
    counted(Troubles, Name/Arity-loops, Loops),
    most_inferences(Loops, Most),
    watched(Name/Arity, bounded_call(solutions(Theory:Code, Outputs, All), Most, First)),
    (   First = empty(_)
    ->  count(Troubles, Name/Arity, First),
        Certain = (certain(Theory, Goal, [], _), maplist(or_none, Outputs)),
        watched(Name/Arity, bounded_call(solutions(Certain, Outputs, All), Most, Verdict))
    ;   Verdict = First
    ),
    (   Verdict == true
    ->  include(ground, All, Ground),
        sort(Ground, Solutions),
        Answer = solutions(Solutions),
        note_gaps(All, Ground, Troubles, Name/Arity)
    ;   Answer = undecided,
        ( memberchk(Verdict, [loops, throws]) -> count(Troubles, Name/Arity, Verdict) ; true )
    ).

solutions(Code, Outputs, Solutions) :-
    (   Outputs == []
    ->  ( \+ Code -> Solutions = [] ; Solutions = [[]] )
    ;   most_solutions(Most),
        findall(Outputs, limit(Most, Code), Solutions)
    ).

:- public or_none/1.

or_none(Value) :-
    ( var(Value) -> Value = '$none' ; true ).

note_gaps(All, Ground, Troubles, Predicate) :-
    length(All, Count),
    (   most_solutions(Count)
    ->  trie_update(Troubles, cut(Predicate), Count),
        doubt(Troubles, Predicate)
    ;   length(Ground, Count)
    ->  true
    ;   doubt(Troubles, Predicate)
    ).

count(Troubles, Predicate, What) :-
    counted(Troubles, Predicate-What, Count0),
    Count is Count0+1,
    trie_update(Troubles, Predicate-What, Count),
    doubt(Troubles, Predicate).

doubt(Troubles, Predicate) :-
    trie_update(Troubles, doubtful(Predicate), true).

counted(Troubles, Key, Count) :-
    ( trie_lookup(Troubles, Key, Found) -> Count = Found ; Count = 0 ).

%!  troubles(+Background, -Troubles) is det.
%
%   Troubles are terms trouble(Name/Arity, What, Calls), where What is `loops`, `throws` or
%   empty(Column).

troubles(background(_, Counts), Troubles) :-
    findall(trouble(Predicate, What, Calls), trouble(Counts, Predicate, What, Calls), Found),
    sort(Found, Troubles).

trouble(Counts, Name/Arity, What, Calls) :-
    trie_gen(Counts, Name/Arity-What, Calls),
    Name/Arity \== (',')/2.             % a negated conjunction, whose parts have their own counts
