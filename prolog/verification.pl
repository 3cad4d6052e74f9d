:- module(verification,
          [ predictions/4,              % +Name, +Groups, +Theory, -Results
            examples/3,                 % +Name, +Rows, -Goals
            with_rules/3,               % +Theory, +Clauses, :Goal
            mistakes/5                  % +Theory, +Groups, +Deadline, -Counts, -Mistakes
          ]).
:- use_module(background, [bounded_call/3, ready_for_unknowns/1]).
:- use_module(deadlines, [is_over/1]).
:- use_module(program, [prepare/3]).
:- use_module(store, [add_rule/2, most_general/2, remove_clauses/4]).
:- use_module(translate, [query_code/4, query_code/5]).
:- use_module(library(lists), [append/3, member/2]).
:- set_prolog_flag(optimise, true).

:- meta_predicate with_rules(+, +, 0).

/** <module> Running learned rules on examples, as the engine does

The reported counts and the predictions both come from here, so they agree. A goal that raises an
error, runs for too long or depends on an empty cell is undecided: neither true nor false.
*/

most_inferences(1000000).

%!  examples(+Name, +Rows, -Goals) is det.

examples(Name, Rows, Goals) :-
    findall(Goal, ( member(Row, Rows), Goal =.. [Name|Row] ), Goals).

%!  with_rules(+Theory, +Clauses, :Goal) is semidet.

with_rules(Theory, Clauses, Goal) :-
    forall(member(Head-Body, Clauses), add_rule(Theory, rule(Head, Body, 0, []))),
    once(Goal),
    forall(member(Head-Body, Clauses), remove_clauses(Theory, Head, Body, _)).

%!  predictions(+Name, +Groups, +Theory, -Results) is det.
%
%   Groups are terms holds(Case, Rows), or value(Case, Rows) where rows lack the last argument.
%   Results has a list for each: of 1 and 0, or of lists that hold the value if there is one.
%   An undecided goal gives [].

predictions(Name, Groups, Theory, Results) :-
    findall(Own, ( member(Group, Groups), predicted(Group, Name, Theory, Own) ), Results).

predicted(Group, Name, Theory, Results) :-
    Group =.. [Question, Case, Rows],
    prepare(Theory, Case, plain),
    ready_for_unknowns(Theory),
    findall(Result, ( member(Row, Rows), answer(Question, Theory, Name, Row, Result) ), Results).

answer(holds, Theory, Name, Row, Result) :-
    Goal =.. [Name|Row],
    query_code(Theory, 0, Goal, Code),
    verdict(Code, Verdict),
    ( memberchk(Verdict-Bit, [true-1, false-0]) -> Result = Bit ; Result = [] ).
answer(value, Theory, Name, Row, Result) :-
    append(Row, [Value], Arguments),
    Goal =.. [Name|Arguments],
    query_code(Theory, 0, Goal, Value, Code),
    ( verdict(Code, true) -> Result = [Value] ; Result = [] ).

verdict(Code, Verdict) :-
    most_inferences(Most),
    bounded_call(Code, Most, Verdict).

%!  mistakes(+Theory, +Groups, +Deadline, -Counts, -Mistakes) is det.
%
%   Groups are terms group(Case, Positives, Negatives), and Mistakes is Missed-Wrong. Counts is
%   counts(TruePositives, FalseNegatives, FalsePositives, TrueNegatives, Undecided), which leaves
%   out the examples that the Deadline left no time for. Its negatives are all that were not proved.
%   Undecided is 0 if those are all false, or else undecided(Positives, Negatives, Unknown), of
%   which Unknown depend on an empty cell.

mistakes(Theory, Groups, Deadline, counts(Right, M, W, Spared, Undecided), Missed-Wrong) :-
    Tally = tally(0, 0, 0, 0, 0),
    findall(Goal, mistake(Theory, Groups, 1, Deadline, Tally, Goal), Missed),
    findall(Goal, mistake(Theory, Groups, 2, Deadline, Tally, Goal), Wrong),
    Tally = tally(Positives, Negatives, P, N, Unknown),
    ( P+N =:= 0 -> Undecided = 0 ; Undecided = undecided(P, N, Unknown) ),
    length(Missed, M),
    length(Wrong, W),
    Right is Positives-M,
    Spared is Negatives-W.

mistake(Theory, Groups, Side, Deadline, Tally, Goal) :-
    member(group(Case, Positives, Negatives), Groups),
    arg(Side, sides(Positives, Negatives), Goals),
    Goals = [First|_],
    prepare(Theory, Case, plain),
    ready_for_unknowns(Theory),
    most_general(First, Goal),
    query_code(Theory, 0, Goal, Code),
    in_time(Goals, Deadline, Goal),
    count(Side, Tally),
    verdict(Code, Verdict),
    ( memberchk(Verdict, [true, false]) -> true ; Place is Side+2, count(Place, Tally) ),
    ( Verdict == unknown -> count(5, Tally) ; true ),
    ( Side =:= 1 -> Verdict \== true ; Verdict == true ).

in_time([First|Goals], Deadline, Goal) :-
    \+ is_over(Deadline),
    ( Goal = First ; in_time(Goals, Deadline, Goal) ).

count(Place, Tally) :-
    arg(Place, Tally, Count0),
    Count is Count0+1,
    nb_setarg(Place, Tally, Count).
