:- module(conditions,
          [ conditions/4,               % +Task, +Frame, +Scope, -Conditions
            with_comparisons/2          % +Task0, -Task
          ]).
:- use_module(background, [background_call/4, background_test/4, is_plain/2, is_table/2]).
:- use_module(bitsets, [bitset/2]).
:- use_module(deadlines, [is_over/1]).
:- use_module(frames,
              [ bound/5, column_set/3, each_row/5, literal/5, needs/3, needs_only/2, rows_where/4,
                same_type/2
              ]).
:- use_module(library(apply), [exclude/3, foldl/4, include/3, maplist/2, maplist/3, partition/4]).
:- use_module(library(lists), [append/2, append/3, last/2, max_list/2, member/2, nth0/3, nth1/3]).
:- use_module(library(pairs),
              [group_pairs_by_key/2, map_list_to_pairs/3, pairs_keys/2, pairs_values/2]).
:- set_prolog_flag(optimise, true).

/** <module> The conditions that a rule can put on the columns of a frame

A condition is condition(Rows, Needs, Goal): the set of rows that meet Goal, and the bits of the
literals that bind its variables. It is a background literal, the equality or the order of two
columns, a constant, a threshold, that a literal has some solution, or a negation.
*/

most_constants(60).                         % of one column
most_thresholds(root, 100).
most_thresholds(child, 12).

%!  with_comparisons(+Task0, -Task) is det.
%
%   Task keeps apart, as `comparisons`, the modes of programs that take only inputs and constants.

with_comparisons(Task0, Task) :-
    partition(is_comparison(Task0.background), Task0.modes, Comparisons, Modes),
    Task = Task0.put(_{comparisons:Comparisons, modes:Modes}).

is_comparison(Background, Mode) :-
    Mode =.. [_|Marks],
    memberchk(#(_), Marks),
    memberchk(+(_), Marks),
    forall(member(Mark, Marks), ( Mark = #(_) ; Mark = +(_) )),
    \+ is_table(Background, Mode).

%!  conditions(+Task, +Frame, +Scope, -Conditions) is det.
%
%   Scope is `links`, for those between the frame's own columns and those of earlier joins; or
%   `others`, for the rest of those that are not on the root's columns alone, unless it is the root.

conditions(Task, Frame, Scope, Conditions) :-
    ( Frame.base =:= 0 -> Lowest = 1 ; Lowest = Frame.shared ),
    findall(Test, ( test(Task, Frame, Lowest, Test), in_scope(Scope, Frame, Test) ), Tests),
    maplist(column_set(Frame), Frame.columns, Sets),
    Present =.. [present|Sets],
    foldl(evaluated(Task, Frame, Present), Tests, Found, []),
    include(is_telling, Found, Conditions).

is_telling(condition(Rows, _, _)) :-
    Rows > 0.

%   A test is test(Kind, Numbers), with the numbers of its columns.

test(Task, Frame, Lowest, test(Literal, Numbers)) :-
    (   literal(Task, Frame.columns, Lowest, none, Literal)
    ;   member(Literal, Frame.joins)
    ),
    arg(2, Literal, Inputs),
    exclude(==(0), Inputs, Numbers),
    max_list(Numbers, Latest),
    Latest >= Lowest.
test(Task, Frame, Lowest, test(fixed(Literal), Numbers)) :-
    literal(Task.put(modes, Task.comparisons), Frame.columns, Lowest, some, Literal),
    arg(2, Literal, Inputs),
    exclude(==(0), Inputs, Numbers).
test(Task, Frame, Lowest, test(Kind, Numbers)) :-
    member(Column, Frame.columns),
    Column = column(Number, _, Type, Needs, _),
    Number >= Lowest,
    (   member(column(Other, _, OtherType, _, _), Frame.columns),
        Other < Number,
        same_type(Type, OtherType),
        Numbers = [Other, Number],
        ( Kind = equal ; is_ordered(Task, Type), Kind = less )
    ;   Numbers = [Number],
        (   Type = constant(_),
            Kind = constants
        ;   is_ordered(Task, Type),
            Kind = thresholds
        ;   Needs /\ \Frame.base =\= 0,
            Kind = exists
        )
    ).

is_ordered(Task, Type) :-
    arg(1, Type, Name),
    memberchk(Name, Task.ordered).

in_scope(Scope, Frame, test(_, Numbers)) :-
    (   max_list(Numbers, Latest),
        Latest >= Frame.first,
        member(Number, Numbers),
        Number >= Frame.shared,
        Number < Frame.first
    ->  Scope == links
    ;   Scope == others
    ).

evaluated(Task, Frame, Present, test(Kind, Numbers)) -->
    (   { is_over(Task.deadline) }
    ->  []
    ;   { maplist(column(Frame), Numbers, Columns),
          foldl(needs, Columns, 0, Needs),
          foldl(present(Present), Numbers, -1, Rows)
        },
        ( { Rows =:= 0 } -> [] ; met(Kind, Columns, on(Task, Frame, Needs, Rows)) )
    ).

column(Frame, Number, Column) :-
    nth1(Number, Frame.columns, Column).

present(Present, Number, Rows0, Rows) :-
    arg(Number, Present, Own),
    Rows is Rows0 /\ Own.

met(literal(Mode, Inputs), Columns, On) -->
    { arg(2, On, Frame), bound(Frame, literal(Mode, Inputs), Goal, _, _) },
    called(Goal, Columns, On).
met(fixed(Literal), Columns, On) -->
    { On = on(Task, Frame, _, _),
      bound(Frame, Literal, Goal, _, Outputs),
      pairs_keys(Outputs, Constants),
      by_values(Frame, Columns, Values, Groups),
      background_call(Task.background, Goal, Constants, Propose),
      findall(Constants, ( member(Values-_, Groups), Propose ), Proposed),
      sort(Proposed, Distinct),
      stride(Frame, Distinct, Stride),
      findall(Tuple, ( nth0(N, Distinct, Tuple), N mod Stride =:= Stride//2 ), Tuples)
    },
    foldl(fixed(Values-Constants-Goal, Groups, On), Tuples).
met(equal, Columns, On) -->
    { arg(2, On, Frame),
      maplist(arg(2), Columns, [X, Y]),
      rows_where(Frame, Columns, X == Y, Rows)
    },
    either_way(Rows, X = Y, X \= Y, On).
met(less, Columns, On) -->
    { arg(2, On, Frame), maplist(arg(2), Columns, [X, Y]) },
    order(X, Y, Columns, Frame, On),
    order(Y, X, Columns, Frame, On).
met(exists, _, on(Task, Frame, Needs, Rows)) -->
    { Bit is msb(Needs),
      nth0(Bit, Frame.literals, Goal0),
      Before is Needs xor (1<<Bit),
      include(needs_only(Before), Frame.columns, Inputs),
      maplist(arg(2), Inputs, Bound),
      copy_term(Bound-Goal0, Bound-Goal),
      include(occurs_in(Goal0), Inputs, Used),
      rows_where(Frame, Used, true, Asked)
    },
    (   { is_plain(Task.background, Goal) }
    ->  either_way(Rows, Goal, \+ Goal, on(Task, Frame, Before, Asked))
    ;   called(Goal, Used, on(Task, Frame, Before, Asked))
    ).
met(constants, [Column], On) -->
    { arg(2, On, Frame),
      by_values(Frame, [Column], _, Groups),
      map_list_to_pairs(frequency, Groups, Counted),
      sort(1, @>=, Counted, Sorted),
      most_constants(Most),
      arg(2, Column, X)
    },
    constants(Sorted, Most, X, On).
met(thresholds, [Column], On) -->
    { arg(2, On, Frame),
      by_values(Frame, [Column], [X], Groups),
      stride(Frame, Groups, Stride)
    },
    ( { maplist(is_numeric, Groups) } -> thresholds(Groups, Stride, 0, X, On) ; [] ).

called(Goal, Columns, On0) -->
    { On0 = on(Task, Frame, _, _),
      (   is_plain(Task.background, Goal)
      ->  background_call(Task.background, Goal, [], Call),
          rows_where(Frame, Columns, Call, Rows),
          On = On0
      ;   by_values(Frame, Columns, Values, Groups),
          decided(Goal, Values, Groups, Rows, On0, On)
      )
    },
    either_way(Rows, Goal, \+ Goal, On).

%   Goal holds of Rows. On keeps only the rows where it is true or false, as its negation needs.

decided(Goal, Values, Groups, Rows, on(Task, Frame, Needs, _), on(Task, Frame, Needs, Decided)) :-
    background_test(Task.background, Goal, Truth, Call),
    findall(Truth-Places, ( member(Values-Places, Groups), Call ), Answers),
    findall(Places, member(true-Places, Answers), True),
    joint_set(True, Rows),
    pairs_values(Answers, Either),
    joint_set(Either, Decided).

stride(Frame, Values, Stride) :-
    length(Values, Count),
    ( Frame.base =:= 0 -> most_thresholds(root, Most) ; most_thresholds(child, Most) ),
    Stride is max(1, (Count+Most-1)//Most).

%   A comparison such as at_most(+X, #Limit) is asked for its constants, and then tested with each.

fixed(Template, Groups, On0, Constants) -->
    { Template = Values-_-_,
      copy_term(Template, Values-Constants-Goal),
      decided(Goal, Values, Groups, Rows, On0, On)
    },
    ( { popcount(Rows) > 1 } -> either_way(Rows, Goal, \+ Goal, On) ; [] ).

occurs_in(Goal, column(_, Variable, _, _, _)) :-
    arg(_, Goal, Argument),
    Argument == Variable,
    !.

either_way(Rows, Goal, Opposite, on(Task, _, Needs, Present)) -->
    [condition(Rows, Needs, Goal)],
    (   { Task.negation == true, Rows > 0 }
    ->  { Others is Present xor Rows },
        [condition(Others, Needs, Opposite)]
    ;   []
    ).

order(X, Y, Columns, Frame, on(_, _, Needs, Present)) -->
    { rows_where(Frame, Columns, ( number(X), number(Y), X < Y ), Rows),
      rows_where(Frame, Columns, ( number(X), number(Y) ), Numeric)
    },
    (   { Numeric =:= Present }
    ->  { Others is Present xor Rows },
        [condition(Rows, Needs, X < Y), condition(Others, Needs, X >= Y)]
    ;   []
    ).

%   Groups has the places of the rows for each tuple of Values, so a program runs once for each.

by_values(Frame, Columns, Values, Groups) :-
    maplist(arg(2), Columns, Values),
    each_row(Frame, Columns, _, Place, Code),
    findall(Values-Place, Code, Pairs),
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Groups).

joint_set(Lists, Rows) :-
    append(Lists, Unsorted),
    sort(Unsorted, Sorted),
    bitset(Sorted, Rows).

frequency(_-Places, Count) :-
    length(Places, Count).

is_numeric([Value]-_) :-
    number(Value).

%   A constant that only one row has would name that example.

constants(Counted, Most, X, On) -->
    (   { Most > 0, Counted = [Count-([Value]-Places)|Later], Count > 1 }
    ->  { bitset(Places, Rows), Fewer is Most-1 },
        either_way(Rows, X = Value, X \= Value, On),
        constants(Later, Fewer, X, On)
    ;   []
    ).

thresholds(Groups, Step, Below0, X, On) -->
    (   { length(Lower, Step), append(Lower, [[Next]-Places|Later], Groups) }
    ->  { pairs_values(Lower, Lists),
          joint_set(Lists, New),
          last(Lower, [Top]-_),
          On = on(_, _, Needs, Present),
          Below is Below0 \/ New,
          Above is Present xor Below
        },
        [condition(Below, Needs, X =< Top), condition(Above, Needs, X >= Next)],
        thresholds([[Next]-Places|Later], Step, Below, X, On)
    ;   []
    ).
