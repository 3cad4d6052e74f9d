:- module(tuning,
          [ tuned/6                     % +Task, +Positives, +Negatives, +Rough, -Clauses, -Errors
          ]).
:- use_module(background, [background_rows/4, background_test/4, is_plain/2]).
:- use_module(goals, [conjunction/2]).
:- use_module(store, [may_lack_cells/1]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(lists), [append/3, member/2, nth1/4, reverse/2]).
:- use_module(library(pairs), [group_pairs_by_key/2]).
:- use_module(library(prolog_code), [comma_list/2]).
:- set_prolog_flag(optimise, true).

/** <module> Moving each threshold of a theory to its best value

The search tries only some of a column's values. Here each threshold in turn tries all of them.
An example is Worth-Goal, where Worth is what covering it saves.
*/

%!  tuned(+Task, +Positives, +Negatives, +Clauses0, -Clauses, -Errors) is semidet.
%
%   It fails if there is no threshold. Rules that the tuning makes needless are dropped, and Errors
%   counts the examples that are still wrong.

tuned(Task, Positives, Negatives, Clauses0, Clauses, Errors) :-
    \+ \+ ( member(_-Body, Clauses0), comma_list(Body, Goals), threshold(Goals, _, _, _) ),
    Penalty is -Task.error,
    findall(Worth-Goal,
            ( member(Worth-Some, [1-Positives, Penalty-Negatives]), member(Goal, Some) ),
            Examples),
    Data = data(Task.background, Examples),
    each_tuned(Clauses0, [], Data, Reversed),
    needed(Reversed, [], Data, Clauses),
    uncovered(Data, Clauses, Open),
    aggregate_all(count, member(1-_, Open), Missed),
    length(Open, Left),
    length(Negatives, Count),
    Errors is Missed + Count-(Left-Missed).

threshold(Goals, Place, Goal, Others) :-
    nth1(Place, Goals, Goal, Others),
    ( Goal = (_ >= Limit) ; Goal = (_ =< Limit) ),
    number(Limit).

each_tuned([], Done, _, Done).
each_tuned([Head-Body0|Later], Done, Data, Clauses) :-
    comma_list(Body0, Goals0),
    findall(Place, threshold(Goals0, Place, _, _), Places),
    append(Places, Places, Twice),
    append(Done, Later, Others),
    uncovered(Data, Others, Open),
    foldl(moved(Data, Open, Head), Twice, Goals0, Moved),
    reverse(Moved, Backwards),
    ( Places == [] -> Goals = Moved ; shortened(Backwards, [], Head, Data, Goals) ),
    conjunction(Goals, Body),
    each_tuned(Later, [Head-Body|Done], Data, Clauses).

%   What other rules cover counts only a little, so a rule takes over from those that patch it.

moved(data(Background, Examples), Open, Head, Place, Goals0, Goals) :-
    nth1(Place, Goals0, Goal0, Others),
    Goal0 =.. [Order, X, Old],
    ( Order == (>=) -> Sign = -1 ; Sign = 1 ),
    body_code(Background, Others, Code),
    findall(Least-Worth,
            ( member(Weight-Some, [0.999-Open, 0.001-Examples]),
              member(Own-Head, Some),
              aggregate_all(min(Sign*X), ( Code, number(X) ), Least),
              Worth is Weight*Own
            ),
            Pairs),
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Groups),
    Start is Sign*Old,
    foldl(swept, Groups, 0-(0-Start), _-(_-Best)),
    Limit is Sign*Best,
    Goal =.. [Order, X, Limit],
    nth1(Place, Goals, Goal, Others).

swept(Value-Worths, Sum0-(Record-Best0), Sum-Best) :-
    foldl(added, Worths, Sum0, Sum),
    ( Sum > Record -> Best = Sum-Value ; Best = Record-Best0 ).

added(Worth, Sum0, Sum) :-
    Sum is Sum0+Worth.

%   A condition goes if it binds nothing for a later one, and the rule is worth no less without it.

shortened([], Goals, _, _, Goals).
shortened([Goal|Backwards], Later, Head, Data, Goals) :-
    reverse(Backwards, Earlier),
    append(Earlier, Later, Without),
    append(Earlier, [Goal|Later], With),
    (   \+ \+ ( numbervars(Head-Earlier, 0, _), apart(Goal, Later) ),
        maplist(conjunction, [Without, With], [Shorter, Longer]),
        worth(Data, Head-Shorter, New),
        worth(Data, Head-Longer, Old),
        New >= Old
    ->  shortened(Backwards, Later, Head, Data, Goals)
    ;   shortened(Backwards, [Goal|Later], Head, Data, Goals)
    ).

apart(One, Other) :-
    maplist(term_variables, [One, Other, One-Other], [Some, Others, All]),
    append(Some, Others, Both),
    Both == All.

worth(Data, Clause, Worth) :-
    Data = data(_, Examples),
    uncovered(Data, [Clause], Left),
    aggregate_all(sum(Own), member(Own-_, Examples), Before),
    aggregate_all(sum(Own), member(Own-_, Left), After),
    Worth is Before-After.

needed([], Clauses, _, Clauses).
needed([Clause|Earlier], Kept, Data, Clauses) :-
    append(Earlier, Kept, Others),
    uncovered(Data, Others, Open),
    arg(1, Data, Background),
    worth(data(Background, Open), Clause, Worth),
    ( Worth > 0 -> Kept1 = [Clause|Kept] ; Kept1 = Kept ),
    needed(Earlier, Kept1, Data, Clauses).

uncovered(data(Background, Examples), Clauses, Open) :-
    maplist(clause_code(Background), Clauses, Codes),
    findall(Worth-Goal,
            ( member(Worth-Goal, Examples), \+ ( member(Goal-Code, Codes), Code ) ),
            Open).

clause_code(Background, Head-Body, Head-Code) :-
    comma_list(Body, Goals),
    body_code(Background, Goals, Code).

body_code(Background, Goals, Code) :-
    maplist(goal_code(Background), Goals, Codes),
    conjunction(Codes, Code).

%   No goal holds of the '$none' that an earlier one gave for an empty cell.

goal_code(Background, Goal, Code) :-
    literal_code(Background, Goal, Own),
    (   arg(1, Background, Theory),
        may_lack_cells(Theory)
    ->  term_variables(Goal, Variables),
        Code = (\+ ( member(Value, Variables), Value == '$none' ), Own)
    ;   Code = Own
    ).

literal_code(Background, Goal, Code) :-
    (   Goal = (\+ Inner)
    ->  (   is_decided(Background, Inner)
        ->  clause_code(Background, _-Inner, _-Negated),
            Code = (\+ Negated)
        ;   background_test(Background, Inner, Truth, Test),
            Code = (Test, Truth == false)
        )
    ;   is_order(Goal)
    ->  Goal =.. [_, X, Y],
        Code = (number(X), number(Y), Goal)
    ;   is_test(Goal)
    ->  Code = Goal
    ;   term_variables(Goal, Outputs),
        background_rows(Background, Goal, Outputs, Code)
    ).

is_decided(Background, Body) :-
    comma_list(Body, Goals),
    forall(member(Goal, Goals),
           (   Goal = (\+ Inner)
           ->  is_decided(Background, Inner)
           ;   ( is_order(Goal) ; is_test(Goal) ; is_plain(Background, Goal) )
           )).

is_order(Goal) :-
    functor(Goal, Name, 2),
    memberchk(Name, [<, >=, =<]).

is_test(true).
is_test(_ = _).
is_test(_ \= _).
