:- module(mapping,
          [ mappings/5                  % +Base, +Target, +Limits, :Report, -Reports
          ]).
:- use_module(deadlines, [is_over/1]).
:- use_module(hypotheses, [aligned/2, hypotheses/5]).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(lists), [append/3, member/2, nth0/3]).
:- set_prolog_flag(optimise, true).

:- meta_predicate mappings(+, +, +, 3, -).

/** <module> Structure mapping: the consistent match hypotheses of the greatest value

A mapping is the bindings of the two descriptions, so backtracking takes a choice back. The search
decides one expression at a time, heaviest first, and tries its hypotheses in the order of the score
that each leaves within reach. It is branch and bound, with ever more departures from that order
allowed. It ends when the best mapping is proved so, or after an effort in proportion to the number
of hypotheses.
*/

effort(Hypotheses, Inferences) :-
    Inferences is 1000 + 150*Hypotheses.

%!  mappings(+Base, +Target, +Limits, :Report, -Reports) is det.
%
%   Reports has call(Report, Score, Matches, Result) for each mapping, best first, which is called
%   with the mapping in force. Limits is limits(Count, Proposing, Searching), with two deadlines.
%   As in SME, another mapping is given only if it has 80% of the best score.

mappings(Base, Target, limits(Count, Proposing, Searching), Report, Reports) :-
    hypotheses(Base, Target, Proposing, Groups, Loose),
    arg(1, Base, BaseSymbols),
    arg(1, Target, TargetSymbols),
    term_variables(BaseSymbols-TargetSymbols, Partners),
    best(Groups, Partners, Searching, Best),
    Problem = problem(Groups, Loose, Partners, Report),
    rivals(Count, Partners = Best, Problem, [], Found),
    sort(1, @>=, Found, Sorted),
    findall(Result,
            (   Sorted = [found(Top, _, _)|_],
                member(found(Score, _, Result), Sorted),
                Score > 0,
                5*Score >= 4*Top
            ),
            Reports).

%   Each further mapping grows from the heaviest hypothesis that no earlier one allows.

rivals(Count, Seed, Problem, Found0, Found) :-
    findall(Each, completed(Seed, Problem, Each), [Latest]),
    append(Found0, [Latest], Found1),
    Problem = problem(Groups, _, Partners, _),
    (   Count > 1,
        member(Group, Groups),
        member(match(_, Left, Right, _, _), Group),
        \+ ( member(found(_, Partners, _), Found1), Left = Right )
    ->  Fewer is Count-1,
        rivals(Fewer, Left = Right, Problem, Found1, Found)
    ;   Found = Found1
    ).

completed(Left = Right, problem(Groups, Loose, Partners, Report), found(Score, Partners, Result)) :-
    Left = Right,
    adopted(Groups, 0, Firm, Matches, Rest),
    loosely_adopted(Loose, Firm, Score, Rest),
    call(Report, Score, Matches, Result).

adopted([], Score, Score, Rest, Rest).
adopted([Group|Groups], Score0, Score, Matches, Rest) :-
    adopted(Group, Groups, Score0, Score, Matches, Rest).

adopted([], Groups, Score0, Score, Matches, Rest) :-
    adopted(Groups, Score0, Score, Matches, Rest).
adopted([match(Value, Left, Right, From, To)|Others], Groups, Score0, Score, Matches, Rest) :-
    (   Left = Right
    ->  Score1 is Score0+Value,
        Matches = [From-To|Later],
        adopted(Groups, Score1, Score, Later, Rest)
    ;   adopted(Others, Groups, Score0, Score, Matches, Rest)
    ).

loosely_adopted([], Score, Score, []).
loosely_adopted([match(Value, Base, Target, From, To)|Others], Score0, Score, Matches) :-
    (   call_with_inference_limit(aligned(Base, Target), 100000, Outcome),
        Outcome \== inference_limit_exceeded
    ->  Score1 is Score0+Value,
        Matches = [From-To|Later]
    ;   Score1-Matches = Score0-Later
    ),
    loosely_adopted(Others, Score1, Score, Later).

                 /*******************************
                 *       BRANCH AND BOUND       *
                 *******************************/

%   best(+Groups, +Partners, +Deadline, -Best): Best are the values of Partners in the best mapping.
%   The state is search(Score, Best, IsCutShort, Partners, LastInference, Deadline).

best(Groups, Partners, Deadline, Best) :-
    foldl(add_length, Groups, 0, Hypotheses),
    effort(Hypotheses, Effort),
    statistics(inferences, Now),
    Last is Now+Effort,
    State = search(-1, _, false, Partners, Last, Deadline),
    narrowed(Groups, Live, 0, Score, 0, Bound),
    catch(widening(Live, Score, Bound, 1, State), spent, true),
    arg(2, State, Best).

add_length(List, Count0, Count) :-
    length(List, Length),
    Count is Count0+Length.

widening(Groups, Score, Bound, Slack, State) :-
    nb_setarg(3, State, false),
    \+ explore(Groups, Score, Bound, Slack, State),
    (   arg(3, State, true)
    ->  More is 2*Slack,
        widening(Groups, Score, Bound, More, State)
    ;   true
    ).

%   explore(+Groups, +Score, +Bound, +Slack, !State) fails when it is done. Bound is the most that
%   Groups could add to Score, and Slack how many better-looking choices may yet be passed over.

explore([], Score, _, _, State) :-
    record(Score, State),
    fail.
explore([Group|Groups], Score, Bound, Slack, State) :-
    check_effort(Score, State),
    Group = [match(Most, _, _, _, _)|_],
    Without is Bound-Most,
    findall(Choice, choice(Group, Groups, Choice), Choices, [choice(Without, -1, skip)]),
    sort(2, @>=, Choices, BySureness),
    sort(1, @>=, BySureness, Sorted),
    hopeful(Sorted, Score, Slack, State, Index, Less),
    (   Index == skip
    ->  explore(Groups, Score, Without, Less, State)
    ;   nth0(Index, Group, match(Value, Left, Left, _, _)),
        Gained is Score+Value,
        narrowed(Groups, Live, Gained, Score1, 0, Bound1),
        explore(Live, Score1, Bound1, Less, State)
    ).

choice(Group, Groups, choice(Hope, Sure, Index)) :-
    nth0(Index, Group, match(Value, Left, Left, _, _)),
    narrowed(Groups, _, Value, Sure, 0, Bound),
    Hope is Sure+Bound.

hopeful([choice(Hope, _, First)|Choices], Score, Slack, State, Index, Less) :-
    arg(1, State, Best),
    Score+Hope > Best,
    (   Slack < 0
    ->  nb_setarg(3, State, true),
        fail
    ;   Index-Less = First-Slack
    ;   Tighter is Slack-1,
        hopeful(Choices, Score, Tighter, State, Index, Less)
    ).

%   narrowed(+Groups, -Live, +Score0, -Score, +Bound0, -Bound): each group loses the hypotheses at
%   its front that are ruled out. If the next one already holds, the group is settled.

narrowed([], [], Score, Score, Bound, Bound).
narrowed([Group|Groups], Live, Score0, Score, Bound0, Bound) :-
    narrowed(Group, Groups, Live, Score0, Score, Bound0, Bound).

narrowed([], Groups, Live, Score0, Score, Bound0, Bound) :-
    narrowed(Groups, Live, Score0, Score, Bound0, Bound).
narrowed([Match|Others], Groups, Live, Score0, Score, Bound0, Bound) :-
    Match = match(Value, Left, Right, _, _),
    (   Left \= Right
    ->  narrowed(Others, Groups, Live, Score0, Score, Bound0, Bound)
    ;   Left == Right
    ->  Score1 is Score0+Value,
        narrowed(Groups, Live, Score1, Score, Bound0, Bound)
    ;   Bound1 is Bound0+Value,
        Live = [[Match|Others]|Later],
        narrowed(Groups, Later, Score0, Score, Bound1, Bound)
    ).

record(Score, State) :-
    State = search(Best, _, _, Partners, _, _),
    (   Score > Best
    ->  nb_setarg(1, State, Score),
        nb_setarg(2, State, Partners)
    ;   true
    ).

check_effort(Score, State) :-
    State = search(Best, _, _, _, Last, Deadline),
    (   ( Best >= 0, statistics(inferences, Now), Now > Last ; is_over(Deadline) )
    ->  record(Score, State),
        throw(spent)
    ;   true
    ).
