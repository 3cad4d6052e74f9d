:- module(policy,
          [ open_policy/5,              % +Theory, +Targets, +Needed, -Columns, -Relations
            decide/5,                   % +Theory, +Key, +Facts, +Holes, -Reply
            spared/1,                   % +Ball
            three_valued/5,             % +Mode, +Theory, +Goal, ?Value, -Outcome
            expected/5                  % +Case, +Mode, +Goal, +Theory, -Outcome
          ]).
:- use_module(goals, [extended/3]).
:- use_module(kleene, [possible/4]).
:- use_module(program, [ensure/2, prepare/3]).
:- use_module(proof, [fired//2]).
:- use_module(store).
:- use_module(translate, [renamed/4]).
:- use_module(library(lists), [append/2, list_to_set/2, member/2]).
:- use_module(library(pairs), [pairs_keys_values/3]).

/** <module> Deciding one record

A target is asked in one of three modes: `truth` for p(Key), and for p(Key, Value) the `first` value
or `all` of them. Its outcome is known(Value, Records), with the records of the proofs, or
unknown(Cells). Compiled code is tried first, and kleene.pl only once a cell turns out to be empty
or there is an error. It does not prove again a condition that holds, so it may avoid that error.
*/

%!  open_policy(+Theory, +Targets, +Needed, -Columns, -Relations) is det.
%
%   Targets are pairs Mode-Name/Arity, or `unwritten` for one that has no clauses yet.
%   Relations are the operational predicates. Columns are the names of those that a record is
%   expected to give where there is no `@input`: the declared ones with two arguments, and Needed.

open_policy(Theory, Targets, Needed, Columns, Relations) :-
    forall(( member(Name, Needed), functor(Head, Name, 2), \+ defined(Theory, Head, _) ),
           declare(Theory, in_case(Name/2))),
    findall(Name, column(Theory, Name), Columns),
    findall(Name/Arity,
            ( defined(Theory, Head, _), varies(Theory, Head), functor(Head, Name, Arity) ),
            Relations),
    findall(Question, (member(Target, Targets), question(Theory, Target, Question)), Questions),
    assertz(Theory:'$questions'(Questions)),
    prepare(Theory, [], proof).

column(Theory, Name) :-
    member(Declaration, [operational(Name/2), in_case(Name/2)]),
    declared(Theory, Declaration),
    functor(Head, Name, 2),
    defined(Theory, Head, facts).

%   question(Key, Mode, Goal, Value, Record, Code): Code proves Goal and binds its Record.

question(_, unwritten, question(_, first, fail, _, _, fail)) :-
    !.
question(Theory, Mode-Name/_, question(Key, Mode, Goal, Value, Record, Code)) :-
    (   Mode == truth
    ->  Goal =.. [Name, Key]
    ;   Goal =.. [Name, Key, Value]
    ),
    (   defined(Theory, Goal, rules)
    ->  renamed('$proof', Goal, [Record], Code)
    ;   Code = system:throw(error(empty_cell(Name), _))   % the interpreter reads facts
    ).

%!  decide(+Theory, +Key, +Facts, +Holes, -Reply) is det.
%
%   Reply has, for each target, 1 and its value or 0 and the cells that it lacks. The ids of the
%   rules that fired follow. Holes are facts with a variable in place of each empty cell.

decide(Theory, Key, Facts, Holes, Reply) :-
    Theory:'$questions'(Questions),
    (   Holes == []
    ->  with_facts(Theory, Facts, replies(Questions, Theory, Key, Reply))
    ;   setup_call_cleanup(forall(member(Hole, Holes), assertz(Theory:'$hole'(Hole))),
                           with_facts(Theory, Facts, replies(Questions, Theory, Key, Reply)),
                           retractall(Theory:'$hole'(_)))
    ).

replies(Questions, Theory, Key, Reply) :-
    ensure(Theory, proof),
    replies(Questions, Theory, Key, Reply, Ids, Ids).

replies([], _, _, Tail, Tail, []).
replies([Question|Questions], Theory, Key, [Known, Result|Reply], Tail, Ids) :-
    arg(1, Question, Key),
    (   \+ Theory:'$hole'(_),
        catch(compiled(Question, Theory, Outcome), Ball, ( spared(Ball), fail ))
    ->  true
    ;   Question = question(_, Mode, Goal, Value, _, _),
        three_valued(Mode, Theory, Goal, Value, Outcome)
    ),
    (   Outcome = known(Result, Records)
    ->  Known = 1,
        (   ground(Result)
        ->  true
        ;   arg(3, Question, Goal),
            throw(error(instantiation_error, at(query, Goal)))
        ),
        all_fired(Records, Theory, Ids, Rest)
    ;   Outcome = unknown(Result),
        Known-Rest = 0-Ids
    ),
    replies(Questions, Theory, Key, Reply, Tail, Rest).

%!  spared(+Ball) is det.
%
%   Throw Ball again if it says that a limit was reached, which no second attempt would mend.

spared(Ball) :-
    (   member(Limit, [error(cancelled, _), error(resource_error(_), _), unwind(_), '$aborted']),
        subsumes_term(Limit, Ball)
    ->  throw(Ball)
    ;   true
    ).

all_fired([], _) --> [].
all_fired([Record|Records], Theory) --> fired(Record, Theory), all_fired(Records, Theory).

compiled(question(_, Mode, _, Value, Record, Code), Theory, Outcome) :-
    (   Mode == all
    ->  findall(Value-Record, Theory:Code, Solutions)
    ;   Theory:Code
    ->  Solutions = [Value-Record]
    ;   Solutions = []
    ),
    outcome(Mode, Solutions, Outcome).

outcome(truth, Solutions, Outcome) :-
    (   Solutions = [_-Record]
    ->  Outcome = known(true, [Record])
    ;   Outcome = known(false, [])
    ).
outcome(first, Solutions, Outcome) :-
    (   Solutions = [Value-Record]
    ->  Outcome = known(Value, [Record])
    ;   Outcome = unknown([])
    ).
outcome(all, Solutions, known(Values, Records)) :-
    pairs_keys_values(Solutions, Repeated, Records),
    list_to_set(Repeated, Values).

%!  three_valued(+Mode, +Theory, +Goal, ?Value, -Outcome) is det.
%
%   Solutions are sought up to the first that is certain, or for `all` to the end. Those in doubt
%   make the outcome unknown, unless a certain one has the same value, or the mode is `truth`.

three_valued(Mode, Theory, Goal, Value, Outcome) :-
    findall(Doubts-(Plain-Record), solution(Mode, Theory, Goal, Value, Doubts, Plain, Record), All),
    findall(Solution, member([]-Solution, All), Certain),
    findall(Doubts,
            ( member(Doubts-(Doubted-_), All),
              Doubts \== [],
              \+ settled(Mode, Doubted, Certain)
            ),
            Open),
    (   Open == []
    ->  outcome(Mode, Certain, Outcome)
    ;   append(Open, Cells0),
        sort(Cells0, Cells),
        Outcome = unknown(Cells)
    ).

solution(Mode, Theory, Goal, Value, Doubts, Plain, Record) :-
    possible(Theory, Goal, Steps, Doubts),
    ( Doubts == [], Mode \== all -> ! ; true ),
    copy_term_nat(Value-Steps, Plain-Record).

settled(truth, _, [_]).
settled(all, Value, Certain) :-
    member(Same-_, Certain),
    Same == Value.

%!  expected(+Case, +Mode, +Goal, +Theory, -Outcome) is det.
%
%   Outcome is known(Value) or unknown(Cells), for the left side Goal of an `@expect` in Case.
%   Mode is `all`, `truth` or else `first`, which falls back on `truth` if Goal lacks no argument.

expected(Case, Mode0, Goal0, Theory, Result) :-
    prepare(Theory, Case, proof),
    extended(Goal0, [Value], Valued),
    (   Mode0 \== truth,
        defined(Theory, Valued, _)
    ->  Mode-Goal = Mode0-Valued
    ;   Mode-Goal = truth-Goal0
    ),
    three_valued(Mode, Theory, Goal, Value, Outcome),
    ( Outcome = known(Found, _) -> Result = known(Found) ; Result = Outcome ).
