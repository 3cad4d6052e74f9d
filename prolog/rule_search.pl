:- module(rule_search,
          [ search_rules/5              % +Task, +Positives, +Negatives, -Clauses, -Outcome
          ]).
:- use_module(conditions, [with_comparisons/2]).
:- use_module(covering, [could_cover/4, cover/6, label_bits/3]).
:- use_module(deadlines, [is_over/1]).
:- use_module(features, [chosen/4, distinct_features/2, joined_features/6, root_features/3]).
:- use_module(frames, [child_frame/4, root_frame/3]).
:- use_module(goals, [conjunction/2]).
:- use_module(limits, [note_limit/2]).
:- use_module(tuning, [tuned/6]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(lists), [append/2, append/3, member/2, reverse/2]).
:- use_module(library(pairs), [map_list_to_pairs/3, pairs_values/2]).

/** <module> The search for rules without recursion

Each level adds the features of the frames that have one more join, those of the best parents first,
and then chooses a theory from all features so far. A theory that makes no mistake is preferred, if
it is short enough to be no accident. Otherwise the labels are taken to be noisy, and the theory is
the one of the shortest description. The search ends with an exact theory that many examples bear
out, or with a level that does not shorten the description.
*/

most_levels(4).
level_effort(8000000).                      % inferences

%!  search_rules(+Task, +Positives, +Negatives, -Clauses, -Outcome) is det.
%
%   Clauses are pairs Head-Body. Outcome is `exact` or `noisy`. Task is as in frames.pl. Its
%   `error` is what a covered negative costs, where an uncovered positive costs 1, and it is
%   `trusting` unless some negatives are only guesses.

search_rules(Task0, Positives, Negatives, Clauses, Outcome) :-
    with_comparisons(Task0, Task),
    append(Positives, Negatives, Examples),
    length(Positives, P),
    length(Examples, Count),
    Good is 1<<P - 1,
    Bad is (1<<Count - 1) xor Good,
    root_frame(Task, Examples, Root),
    root_features(Task, Root, Features),
    Search = search(Task, Root, labels(Good, Bad)),
    levels(0, [Root], Features, Search, [], best(noisy, 1.0Inf, []), best(Found, _, Rules)),
    map_list_to_pairs(coverage(Good), Rules, Keyed),
    sort(1, @>=, Keyed, Sorted),
    pairs_values(Sorted, Ordered),
    maplist(clause_of(Task, Root), Ordered, Rough),
    (   \+ is_over(Task.deadline),
        tuned(Task, Positives, Negatives, Rough, Clauses, Errors)
    ->  ( Errors =:= 0 -> Outcome = exact ; Outcome = noisy )
    ;   Clauses-Outcome = Rough-Found
    ).

coverage(Good, rule(Examples, _, _, _), Count) :-
    Count is popcount(Examples /\ Good).

%   A result is best(Outcome, Cost, Rules), which sorts the exact before the noisy.

levels(Level, Frames, Features0, Search, Pool0, Best0, Best) :-
    arg(1, Search, Task),
    distinct_features(Features0, Features),
    result(Features, Search, Pool0, Pool, Result),
    ( Result @< Best0 -> Best1 = Result ; Best1 = Best0 ),
    (   may_improve(Level, Search, Best0, Best1),
        ( most_levels(Level) -> note_limit(Task, levels), fail ; true ),
        \+ is_over(Task.deadline),
        next_level(Frames, Search, Children, New),
        Children \== []
    ->  append(Features, New, All),
        Next is Level+1,
        levels(Next, Children, All, Search, Pool, Best1, Best)
    ;   Best = Best1
    ).

%   An exact theory that has few examples for each literal may be a patchwork for a deeper one.

may_improve(Level, Search, best(Before, Cost0, _), best(Outcome, Cost, _)) :-
    (   Outcome == exact
    ->  labelling(Search, Bits),
        Cost*8 > Bits,
        Cost > 4,
        ( Before == noisy ; Cost < Cost0 )
    ;   ( Level < 2 ; Cost < 0.97*Cost0 )
    ),
    !.

result(Features, Search, Pool0, Pool, Result) :-
    Search = search(Task, _, Labels),
    length(Features, Count),
    Bits is log(Count+2)/log(2),
    Miss is min(1, 9/Bits),
    Error is Miss*Task.error,
    Longest is Task.longest+1,
    cover(Features, Labels, costs(Miss, Error, Longest, Task.deadline), Pool0, Pool, Noisy),
    Noisy = cover(_, Size, Missed, Wrong, Rules),
    (   Missed+Wrong =:= 0
    ->  Result = best(exact, Size, Rules)
    ;   Task.trusting == true,
        labelling(Search, Labelling),
        Allowed is max(Labelling, min(Labelling+30, 60))/(Bits/2),
        Strict = costs(100, 1000000, Longest, Task.deadline),
        could_cover(Features, Labels, Strict, Allowed),
        cover(Features, Labels, Strict, [], _, cover(_, Length, 0, 0, Exact)),
        Length =< Allowed
    ->  Result = best(exact, Length, Exact)
    ;   Cost is Size+Missed+Task.error*Wrong,
        Result = best(noisy, Cost, Rules)
    ).

%   Writing an exact theory down must take fewer bits than writing down the labels. Only a
%   handful of examples, which cannot bear out any theory, is allowed more.

labelling(search(_, _, labels(Good, Bad)), Bits) :-
    P is popcount(Good),
    N is popcount(Bad),
    label_bits(P, N, Bits).

next_level(Parents, Search, Children, Features) :-
    level_effort(Effort),
    statistics(inferences, Now),
    Last is Now+Effort,
    foldl(joins, Parents, Joins, []),
    children(Joins, Search, Last, Rated, Lists),
    sort(1, @>=, Rated, Sorted),
    pairs_values(Sorted, Children),
    append(Lists, Features).

joins(Parent, Pairs, Rest) :-
    foldl(join(Parent), Parent.joins, Pairs, Rest).

join(Parent, Join, [Parent-Join|Rest], Rest).

children([], _, _, [], []).
children([Parent-Join|Joins], Search, Last, Rated, Lists) :-
    Search = search(Task, Root, Labels),
    (   statistics(inferences, Now),
        Now > Last
    ->  note_limit(Task, effort),
        Rated-Lists = []-[]
    ;   is_over(Task.deadline)
    ->  Rated-Lists = []-[]
    ;   child_frame(Task, Parent, Join, Child),
        joined_features(Task, Root, Child, Labels, Features, Merit)
    ->  Rated-Lists = [Merit-Child|Later]-[Features|Rest],
        children(Joins, Search, Last, Later, Rest)
    ;   children(Joins, Search, Last, Rated, Lists)
    ).

                 /*******************************
                 *           CLAUSES            *
                 *******************************/

clause_of(Task, Root, rule(_, Needs, _, Reversed), Head-Body) :-
    maplist(arg(2), Root.columns, Shared),
    functor(Task.head, Name, Arity),
    length(Arguments, Arity),
    append(Arguments, _, Shared),
    Head0 =.. [Name|Arguments],
    reverse(Reversed, Features),
    maplist(apart(Shared), Features, Parts),
    append(Parts, Own),
    chosen(Root.literals, Needs, Goals0, Own),
    copy_term(Head0-Goals0, Head-Goals1),
    body(Goals1, Head, Body).

apart(Shared, feature(_, _, _, Goals), Copy) :-
    copy_term(Shared-Goals, Shared-Copy).

%   body(+Goals, +Outer, -Body): an equality is written by using one variable, or the constant.
%   Inside a negation, that is done only for the negation's own variables.

body(Goals0, Outer, Body) :-
    equated(Goals0, [], Goals1),
    foldl(spelt, Goals1, Goals, Outer, _),
    conjunction(Goals, Body).

equated([], _, []).
equated([Goal|Goals0], Fixed, Goals) :-
    (   Goal = (X = Y),
        \+ \+ ( X = Y, term_variables(Fixed, Same), Same == Fixed )
    ->  X = Y,
        Goals = Rest
    ;   Goals = [Goal|Rest]
    ),
    equated(Goals0, Fixed, Rest).

spelt(Goal0, Goal, Outer, Outer-Goal) :-
    (   Goal0 = none(Inner0)
    ->  term_variables(Outer, Fixed),
        equated(Inner0, Fixed, Inner),
        conjunction(Inner, Negated),
        Goal = (\+ Negated)
    ;   Goal = Goal0
    ).
