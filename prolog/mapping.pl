:- module(mapping,
          [ mappings/5                  % +Base, +Target, +Limits, :Report, -Reports
          ]).
:- use_module(deadlines, [is_over/1, was_missed/1]).
:- use_module(hypotheses, [hypotheses/5, soon_aligned/2]).
:- use_module(library(apply), [foldl/4, include/3, maplist/3]).
:- use_module(library(lists), [append/3, member/2, nth0/3]).
:- set_prolog_flag(optimise, true).

:- meta_predicate mappings(+, +, +, 3, -).

/** <module> Structure mapping: the consistent match hypotheses of the greatest value

A mapping is the bindings of the two descriptions, so backtracking takes a choice back. The search
is branch and bound. A dive decides one expression at a time, heaviest first, by the hypothesis that
promises most, and notes the others. The next dive starts from the most promising of those noted.
The search ends when none could do better, or after an effort in proportion to the hypotheses.
*/

effort(Hypotheses, Inferences) :-
    Inferences is 100*(Hypotheses+30) * max(1, min(8, Hypotheses//1000)).

%   promise(+Score, +Bound, -Promise): only a part of what is still within reach will be gained.

promise(Score, Bound, Promise) :-
    Promise is 5*Score + 3*Bound.

%!  mappings(+Base, +Target, +Limits, :Report, -Reports) is det.
%
%   Reports has call(Report, Score, Matches, Result) for each mapping, best first, which is called
%   with the mapping in force. Limits is limits(Count, Proposing, Searching), with two deadlines.
%   As in SME, another mapping is given only if it has 80% of the best score.

mappings(Base, Target, limits(Count, Proposing, Searching), Report, Reports) :-
    hypotheses(Base, Target, Proposing, Groups, Loose),
    Base = description(BaseSymbols, _, _, _, BaseSelf),
    Target = description(TargetSymbols, _, _, _, TargetSelf),
    foldl(add_value, Loose, 0, OfLoose),
    Whole is min(BaseSelf, TargetSelf) - OfLoose,
    term_variables(BaseSymbols-TargetSymbols, Partners),
    Problem = problem(Groups, Loose, Partners, Report),
    Goal = goal(Partners, Whole, Searching),
    best(Groups, Goal, Firm),
    with_loose(Groups, Loose, Goal, Firm, Best),
    rivals(Count, Partners = Best, Problem, [], Found),
    sort(1, @>=, Found, Sorted),
    findall(Result,
            (   Sorted = [found(Top, _, _)|_],
                member(found(Score, _, Result), Sorted),
                Score > 0,
                5*Score >= 4*Top
            ),
            Reports).

add_value(match(Value, _, _, _, _), Sum0, Sum) :-
    Sum is Sum0+Value.

%   The search is blind to loose hypotheses. If its best mapping loses any, it is run again on only
%   the hypotheses that allow them.

with_loose(Groups, Loose, Goal, Firm, Best) :-
    Goal = goal(Partners, _, Deadline),
    (   Loose \== [],
        findall(Value, loosely_adopted(Loose, 0, Value, _), [Most]),
        scores(Groups, Loose, Partners = Firm, Kept, Record),
        Kept < Most,
        maplist(include(allows(Loose, Most, Deadline)), Groups, Allowed),
        best(Allowed, Goal, Other),
        findall(Partners, ( Partners = Other, loosely_adopted(Loose, 0, _, _) ), [Best]),
        scores(Groups, Loose, Partners = Best, _, Score),
        Score > Record
    ->  true
    ;   Best = Firm
    ).

allows(Loose, Most, Deadline, match(_, Left, Right, _, _)) :-
    \+ is_over(Deadline),
    \+ \+ ( Left = Right, loosely_adopted(Loose, 0, Value, _), Value >= Most ).

scores(Groups, Loose, Seed, OfLoose, Score) :-
    findall(Firm-All, grown(Seed, Groups, Loose, Firm, All, _), [OfFirm-Score]),
    OfLoose is Score-OfFirm.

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

completed(Seed, problem(Groups, Loose, Partners, Report), found(Score, Partners, Result)) :-
    grown(Seed, Groups, Loose, _, Score, Matches),
    call(Report, Score, Matches, Result).

grown(Same = Same, Groups, Loose, Firm, Score, Matches) :-
    adopted(Groups, 0, Firm, Matches, Rest),
    loosely_adopted(Loose, Firm, Score, Rest).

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
    (   soon_aligned(Base, Target)
    ->  Score1 is Score0+Value,
        Matches = [From-To|Later]
    ;   Score1-Matches = Score0-Later
    ),
    loosely_adopted(Others, Score1, Score, Later).

                 /*******************************
                 *       BRANCH AND BOUND       *
                 *******************************/

%   best(+Groups, +Goal, -Best): Best are the values of Partners in the best mapping. In large cases
%   it pays to look first for one that matches every group, as any loss prunes, and to look longer
%   if that would score the Whole of a case.

best(Groups, goal(Partners, Whole, Deadline), Best) :-
    foldl(add_length, Groups, 0, Hypotheses),
    effort(Hypotheses, Effort),
    narrowed(Groups, Live, 0, Score, 0, Bound),
    Perfect is Score+Bound,
    Nearly is Perfect-1,
    Start = state(Live, Score, Bound),
    ( Perfect >= Whole -> Thorough is 8*Effort ; Thorough = Effort ),
    (   Hypotheses > 300,
        better(search(Start, Partners, Thorough, Deadline), Nearly, Perfect-Best)
    ->  true
    ;   better(search(Start, Partners, Effort, Deadline), -1, _-Best)
    ).

%   Leads that could gain much are followed first, or fine detail would take all the effort.

better(Search, Record, Best) :-
    foldl(stage(Search), [3, 0], [lead(0, inf, [])]-(Record-_), _-Best).

stage(search(Start, Partners, Effort, Deadline), Margin, Leads0-Best0, Leads-Best) :-
    statistics(inferences, Now),
    Last is Now+Effort,
    dives(Leads0, Margin, search(Start, Partners, Last, Deadline), Best0, Best, Leads).

add_length(List, Count0, Count) :-
    length(List, Length),
    Count is Count0+Length.

%   dives(+Leads0, +Margin, +Search, +Best0, -Best, -Leads): follow the leads that could beat the
%   record by Margin per cent. A lead(Promise, Hope, Path) is the choices, latest first, that reach
%   a state not yet explored. A choice is the index of a hypothesis in the first group, or `skip`.

dives(Leads0, Margin, Search, Best0, Best, Leads) :-
    Search = search(Start, Partners, Last, Deadline),
    Best0 = Record-_,
    Worthwhile is Record + max(0, Record)*Margin//100,
    (   statistics(inferences, Now),
        Now =< Last,
        \+ was_missed(Deadline),
        next_lead(Leads0, Record, Worthwhile, Path, Others)
    ->  findall(Score-Partners-New,
                (   followed(Path, Start, State),
                    dive(State, Path, Record, Deadline, Score, New, [])
                ),
                [Reached-Values-Found]),
        ( Reached > Record -> Best1 = Reached-Values ; Best1 = Best0 ),
        append(Others, Found, All),
        sort(1, @>=, All, Sorted),
        dives(Sorted, Margin, Search, Best1, Best, Leads)
    ;   Best-Leads = Best0-Leads0
    ).

next_lead([Lead|Leads], Record, Worthwhile, Path, Others) :-
    Lead = lead(_, Hope, Own),
    (   Hope > Worthwhile
    ->  Path-Others = Own-Leads
    ;   ( Hope > Record -> Others = [Lead|Rest] ; Others = Rest ),
        next_lead(Leads, Record, Worthwhile, Path, Rest)
    ).

dive(State, Path, Record, Deadline, Final, Leads, Rest) :-
    State = state(Groups, Score, Bound),
    (   ( Groups == [] ; Score+Bound =< Record ; is_over(Deadline) )
    ->  Final-Leads = Score-Rest
    ;   findall(option(Promise, Hope, Choice), option(State, Promise, Hope, Choice), Options),
        sort(1, @>=, Options, [option(_, _, First)|Others]),
        leads(Others, Path, Record, Leads, Later),
        taken(First, State, Next),
        !,
        dive(Next, [First|Path], Record, Deadline, Final, Later, Rest)
    ).

option(State, Promise, Hope, Choice) :-
    taken(Choice, State, state(_, Score, Bound)),
    promise(Score, Bound, Promise),
    Hope is Score+Bound.

leads([], _, _, Leads, Leads).
leads([option(Promise, Hope, Choice)|Options], Path, Record, Leads, Rest) :-
    ( Hope > Record -> Leads = [lead(Promise, Hope, [Choice|Path])|Later] ; Leads = Later ),
    leads(Options, Path, Record, Later, Rest).

followed([], State, State).
followed([Choice|Earlier], State0, State) :-
    followed(Earlier, State0, State1),
    taken(Choice, State1, State),
    !.

%   taken(?Choice, +State0, -State): in a state(Groups, Score, Bound), Bound is the most that Groups
%   could add to Score.

taken(Choice, state([Group|Groups], Score0, _), state(Live, Score, Bound)) :-
    Choice \== skip,
    nth0(Choice, Group, match(Value, Same, Same, _, _)),
    Gained is Score0+Value,
    narrowed(Groups, Live, Gained, Score, 0, Bound).
taken(skip, state([Group|Groups], Score, Bound0), state(Groups, Score, Bound)) :-
    Group = [match(Most, _, _, _, _)|_],
    Bound is Bound0-Most.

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
