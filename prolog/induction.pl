:- module(induction,
          [ induce/5                    % +Name, +Groups, +Options, +Theory, -Result
          ]).
:- use_module(background, [troubles/2]).
:- use_module(bias, [bias/5]).
:- use_module(covering, [label_bits/3]).
:- use_module(deadlines, [deadline/2, is_over/1, pass_on/2, time_left/2]).
:- use_module(frames, [same_type/2]).
:- use_module(goals, [conjunction/2, conjuncts/2]).
:- use_module(host, [call_host/2]).
:- use_module(names, [variable_names/4]).
:- use_module(program, [ensure/2, prepare/3]).
:- use_module(rule_search, [search_rules/5]).
:- use_module(samples, [guesses/4, pooled_cases/4, sample/3]).
:- use_module(store, [declare/2, with_facts/3]).
:- use_module(support, [standing_alone/4]).
:- use_module(verification, [examples/3, mistakes/5, with_rules/3]).
:- use_module(watchdog, [with_watchdog/2]).
:- use_module(library(apply), [exclude/3, foldl/4, foldl/5, maplist/3]).
:- use_module(library(lists), [append/2, append/3, member/2]).
:- autoload(classes, [class_rules/4, class_sizes/2, has_classes/3]).
:- autoload(diagnosis, [findings/3]).
:- autoload(recursion, [recursive_rules/5]).

/** <module> Induction: from examples and background knowledge to a theory, with its true counts

The search sees a window: a sample of the examples. Its theory is then run on all of them. If it was
exact in the window, some of its mistakes join the window, and the search starts again.

A job is a dict of the theory, the settings, the bias, the search's task, the groups of examples as
they were given, the `positives` and `negatives` to search on, the `facts` that those need, the
`kind` of learning (examples, guesses or classes), and the `end` of the time for checking.
*/

window(1500, 2500).
most_rounds(10).
least_check(0.15).                          % seconds, after a search that overran
patience(Seconds, Patience) :-              % with one call of a built-in
    Patience is max(0.5, Seconds/10).
most_added(300).                            % mistakes of each sign, in a round

%!  induce(+Name, +Groups, +Options, +Theory, -Result) is det.
%
%   Groups are terms group(Case, Positives, Negatives), with each example as its arguments.
%   Result is result(Kind, Rules, Size, Support, Modes, Counts, Findings). The host is also sent
%   one between windows, in case the worker has to be stopped.

induce(Name, Rows, Options, Theory, Result) :-
    dict_create(Settings, settings, Options),
    set_random(seed(Settings.seed)),
    deadline(0.85*Settings.seconds, Deadline),
    deadline(Settings.seconds, End),
    maplist(group(Name), Rows, Groups),
    gathered(Theory, Groups, Facts, Positives-Negatives),
    Job0 = job{theory:Theory, settings:Settings, groups:Groups, facts:Facts, end:End,
               positives:Positives, negatives:Negatives},
    patience(Settings.seconds, Patience),
    with_watchdog(Patience, solved(Job0, Deadline, Best, Job)),
    result(Job, Best, final, Result).

solved(Job0, Deadline, Best, Job) :-
    in_context(Job0, posed(Job0, Deadline, Job)),
    learned(Job.kind, Job, Best).

group(Name, group(Case, Good, Bad), group(Case, Positives, Negatives)) :-
    examples(Name, Good, Positives),
    examples(Name, Bad, Negatives).

gathered(Theory, Groups, Facts, Examples) :-
    (   Groups = [group(_, Positives, Negatives)]
    ->  Facts-Examples = []-(Positives-Negatives)
    ;   pooled_cases(Theory, Groups, Facts, Examples)
    ).

in_context(Job, Goal) :-
    Theory = Job.theory,
    ( Job.groups = [group(Own, _, _)] -> Case = Own ; Case = [] ),
    prepare(Theory, Case, plain),
    with_facts(Theory, Job.facts, ( ensure(Theory, plain), Goal )).

posed(Job0, Deadline, Job) :-
    _{theory:Theory, settings:Settings, positives:Positives, negatives:Given} :< Job0,
    sample(3000, Positives, Some),
    sample(3000, Given, Others),
    append(Some, Others, Examples),
    bias(Theory, Settings, Examples, Deadline, Bias),
    (   Given \== []
    ->  Kind-Negatives = examples-Given
    ;   ( Settings.classes == true ; has_classes(Settings, Bias, Positives) )
    ->  Kind-Negatives = classes-[]
    ;   Kind = guesses,
        guesses(Theory, Bias, Positives, Negatives)
    ),
    ( Settings.negation == auto -> Negation = Bias.is_inferred ; Negation = Settings.negation ),
    ( Kind == guesses -> Trusting = false ; Trusting = true ),
    trie_new(Troubles),
    trie_new(Limits),
    Task = task{background:background(Theory, Troubles), head:Bias.head, modes:Bias.modes,
                single:Settings.single, deadline:Deadline, negation:Negation, ordered:Bias.ordered,
                error:1, longest:Settings.longest, trusting:Trusting, limits:Limits},
    Job = Job0.put(_{bias:Bias, task:Task, kind:Kind, negatives:Negatives}).

                 /*******************************
                 *          WINDOWING           *
                 *******************************/

%   A theory that was run on the examples is checked(Cost, Clauses, Counts).

learned(classes, Job, Best) :-
    !,
    Job.task.head =.. [Name|Marks],
    length(Marks, Arity),
    declare(Job.theory, first(Name/Arity)),
    in_context(Job, class_rules(Job.task, induction:one_class, Job.positives, Clauses)),
    checked(Job, Clauses, Found, _),
    (   is_no_better_than_default(Job, Found)
    ->  checked(Job, [], Best, _)
    ;   Best = Found
    ).
learned(_, Job, Best) :-
    length(Job.positives, P),
    length(Job.negatives, N),
    ( Job.kind == guesses -> Spared = 0 ; Spared = N ),
    Nothing = checked(inf, [], counts(0, P, 0, Spared, 0)),
    (   N =:= 0
    ->  Best = Nothing
    ;   first_window(Job.positives, Job.negatives, Window),
        most_rounds(Rounds),
        rounds(Rounds, Job, Window, Nothing, Best)
    ).

is_no_better_than_default(Job, checked(_, [_|_], Counts)) :-
    arg(1, Counts, Right),
    arg(2, Counts, Missed),
    class_sizes(Job.positives, [Commonest|_]),
    length(Job.positives, All),
    Missed > 0,
    Right*All =< Commonest*(Right+Missed).

first_window(Positives, Negatives, Good-Bad) :-
    window(P, N),
    sample(P, Positives, Good),
    sample(N, Negatives, Bad).

:- public one_class/4.

one_class(Task0, Positives, Negatives, Clauses) :-
    first_window(Positives, Negatives, Good-Bad),
    weighted(Task0, Positives-Negatives, Good-Bad, Task),
    plain_rules(Task, Good, Bad, Clauses, _).

weighted(Task0, Positives-Negatives, Good-Bad, Task) :-
    maplist(length, [Positives, Negatives, Good, Bad], [P, N, SomeP, SomeN]),
    Error is min(3, N/P)*SomeP/SomeN,
    Task = Task0.put(error, Error).

rounds(Left, Job, Good-Bad, Best0, Best) :-
    weighted(Job.task, Job.positives-Job.negatives, Good-Bad, Task),
    in_context(Job, searched(Job.settings.recursion, Task, Good, Bad, Clauses, Outcome)),
    (   Clauses == []
    ->  Best = Best0
    ;   leanest(Job, Clauses, New, Missed-Wrong),
        ( is_better(New, Best0) -> Best1 = New ; Best1 = Best0 ),
        (   Outcome == exact,
            Left > 1,
            Job.groups = [_],
            \+ is_over(Task.deadline),
            widened(Missed, Good, MoreGood),
            widened(Wrong, Bad, MoreBad),
            MoreGood-MoreBad \== Good-Bad
        ->  result(Job, Best1, interim, Interim),
            call_host(induced(Interim), 1),
            Fewer is Left-1,
            rounds(Fewer, Job, MoreGood-MoreBad, Best1, Best)
        ;   Best = Best1
        )
    ).

%   The search for recursion gives a recursive clause even where the others do without it.

leanest(Job, Clauses, Checked, Mistakes) :-
    checked(Job, Clauses, Whole, Its),
    exclude(is_recursive, Clauses, Bases),
    (   Bases \== Clauses,
        checked(Job, Bases, Part, Own),
        is_better(Part, Whole)
    ->  Checked-Mistakes = Part-Own
    ;   Checked-Mistakes = Whole-Its
    ).

is_recursive(Head-Body) :-
    functor(Head, Name, Arity),
    conjuncts(Body, Goals),
    member(Goal, Goals),
    functor(Goal, Name, Arity).

widened(Mistakes, Window, Wider) :-
    most_added(Most),
    sample(Most, Mistakes, Some),
    exclude(in(Window), Some, New),
    append(Window, New, Wider).

in(List, Member) :-
    memberchk(Member, List).

%   Rules that hold of negatives as often as of positives are no theory.

is_better(checked(Cost, _, counts(Right, Missed, Wrong, Spared, _)), checked(Record, _, _)) :-
    Cost < Record,
    Right > 0,
    ( Wrong =:= 0 -> true ; Right*Spared > Missed*Wrong ).

checked(Job, Clauses, checked(Cost, Clauses, Counts), Mistakes) :-
    Theory = Job.theory,
    least_check(Least),
    ( is_over(Job.end) -> deadline(Least, End) ; End = Job.end ),
    with_rules(Theory, Clauses, mistakes(Theory, Job.groups, End, Counts, Mistakes)),
    length(Job.positives, P),
    length(Job.negatives, N),
    size(Clauses, Size),
    cost(Size, P-N, Counts, Cost).

%   An undecided negative is neither covered nor ruled out, so it costs half as much as a wrong one.

cost(Size, P-N, counts(Right, _, Wrong, Spared, Undecided), Cost) :-
    ( Undecided = undecided(_, Open, _) -> true ; Open = 0 ),
    ( Wrong+Spared =:= 0 -> Covered = 0 ; Covered is N*(Wrong+Open/2)/(Wrong+Spared) ),
    Cost is Size + P-Right + min(3, N/P)*Covered.

size(Clauses, Size) :-
    foldl(clause_size, Clauses, 0, Size).

clause_size(_-Body, Size0, Size) :-
    conjuncts(Body, Goals),
    length(Goals, Length),
    Size is Size0+1+Length.

                 /*******************************
                 *     WITH RECURSION OR NOT    *
                 *******************************/

searched(true, Task, Good, Bad, Clauses, Outcome) :-
    seconds_left(Task, Left),
    (   recursive(Task, 0.6*Left, Good, Bad, inf, Clauses)
    ->  Outcome = exact
    ;   plain_rules(Task, Good, Bad, Clauses, Outcome)
    ).
searched(false, Task, Good, Bad, Clauses, Outcome) :-
    plain_rules(Task, Good, Bad, Clauses, Outcome).
searched(auto, Task, Good, Bad, Clauses, Outcome) :-
    seconds_left(Task, Before),
    (   \+ may_recurse(Task)
    ->  plain_rules(Task, Good, Bad, Clauses, Outcome)
    ;   within(0.8*Before, Task, Early),
        plain_rules(Early, Good, Bad, Plain, Found),
        seconds_left(Task, Left),
        (   recursion_share(Found, Plain, Good, Before-Left, Left, Seconds, Longest),
            recursive(Task, Seconds, Good, Bad, Longest, Clauses)
        ->  Outcome = exact
        ;   Clauses-Outcome = Plain-Found,
            pass_on(Early.deadline, Task.deadline)
        )
    ).

%   A clause without variables would only repeat an example.

plain_rules(Task, Good, Bad, Clauses, Outcome) :-
    found_rules(Task, Good, Bad, Found, Outcome0),
    exclude(is_memorized, Found, Clauses),
    ( Clauses == Found -> Outcome = Outcome0 ; Outcome = noisy ).

%   A few positives cannot pay for a rule. One that covers them all and no guess is kept even so.

found_rules(Task, Good, Bad, Clauses, Outcome) :-
    search_rules(Task, Good, Bad, Found, Outcome0),
    (   Found-Task.trusting == []-false,
        Good = [_, _|_],
        \+ is_over(Task.deadline),
        search_rules(Task.put(trusting, true), Good, Bad, Exact, Outcome1),
        Exact-Outcome1 = [_]-exact
    ->  Clauses-Outcome = Exact-exact
    ;   Clauses-Outcome = Found-Outcome0
    ).

is_memorized(Head-_) :-
    ground(Head).

%   Recursion needs a step, from a value of a type of the head to another of that type.

may_recurse(Task) :-
    arg(_, Task.head, Own),
    Own \= #(_),
    member(Mode, Task.modes),
    arg(From, Mode, Input),
    arg(To, Mode, Output),
    From \== To,
    Output \= +(_),
    same_type(Own, Input),
    same_type(Own, Output),
    !.

%   Examples that hold structures are likelier to need recursion than to be noisy.

recursion_share(Outcome, Plain, [Example|_], Spent, Left, Seconds, Longest) :-
    (   Outcome == exact
    ->  Plain = [_, _|_],
        size(Plain, Size),
        Size > 5,
        Longest is Size-1
    ;   Longest = inf
    ),
    (   arg(_, Example, Argument),
        is_list(Argument)
    ->  Seconds is min(30, Left/2)
    ;   Seconds is min(Left/4, max(1, Spent))
    ).

recursive(Task, Seconds, Good, Bad, Longest, Clauses) :-
    within(Seconds, Task, Hurried),
    recursive_rules(Hurried, Good, Bad, Longest, Clauses).

within(Seconds, Task, Hurried) :-
    deadline(Seconds, Deadline),
    Hurried = Task.put(deadline, Deadline).

seconds_left(Task, Seconds) :-
    time_left(Task.deadline, Seconds).

                 /*******************************
                 *          THE RESULT          *
                 *******************************/

result(Job, checked(_, Clauses, Counts), Stage, Result) :-
    _{theory:Theory, bias:Bias, task:Task, kind:Kind} :< Job,
    maplist(named, Clauses, Rules),
    support(Theory, Clauses, Support),
    troubles(Task.background, Troubles),
    findall(undefined(Predicate), member(Predicate, Bias.undefined), Undefined),
    append(Undefined, Troubles, Known),
    (   ( Stage == interim ; Troubles == [], is_exact(Counts) )
    ->  Others = []
    ;   in_context(Job, findings(Job, Clauses, All)),
        ( is_exact(Counts) -> exclude(subsumes_term(limit(_)), All, Others) ; Others = All )
    ),
    ( is_doubtful(Kind, Job, Clauses, Counts) -> Doubts = [doubtful] ; Doubts = [] ),
    append([Known, Others, Doubts], Findings),
    size(Clauses, Size),
    Result = result(Kind, Rules, Size, Support, [Bias.head|Bias.modes], Counts, Findings).

is_exact(counts(_, 0, 0, _, 0)).

%   Among the many rules that were tried, some fit by chance: about three bits for each literal.

is_doubtful(examples, _, Clauses, counts(Right, Missed, Wrong, Spared, _)) :-
    Clauses \== [],
    Missed+Wrong > 0,
    label_bits(Right+Missed, Wrong+Spared, All),
    label_bits(Right, Wrong, In),
    label_bits(Missed, Spared, Out),
    size(Clauses, Size),
    All-In-Out < 3*Size.
is_doubtful(classes, Job, Clauses, Counts) :-
    Clauses \== [],
    arg(1, Counts, Right),
    arg(2, Counts, Missed),
    Missed > 0,
    class_sizes(Job.positives, Sizes),
    foldl(one_more_class, Sizes, 0-0, Count-All),
    length(Sizes, Classes),
    label_bits(Right, Missed, Which),
    Corrections is Missed*log(max(1, Classes-1))/log(2),
    size(Clauses, Size),
    All*(Right+Missed)/Count - Which - Corrections < 3*Size.

one_more_class(Size, Count0-Bits0, Count-Bits) :-
    label_bits(Size, Count0, Own),
    Count is Count0+Size,
    Bits is Bits0+Own.

support(Theory, Clauses, Support) :-
    findall(Goal,
            ( member(Head-Body, Clauses),
              conjuncts(Body, Goals),
              member(Goal, Goals),
              \+ ( functor(Head, Name, Arity), functor(Goal, Name, Arity) )
            ),
            Called),
    conjunction(Called, All),
    standing_alone(Theory, ['$none'-All], _, Support).

named(Clause, clause(Head, Body, Names)) :-
    copy_term(Clause, Head-Body),
    term_variables(Head-Body, Variables),
    term_singletons(Head-Body, Singletons),
    exclude(is_one_of(Singletons), Variables, Shared),
    foldl(lettered, Shared, Preferred, 0, _),
    variable_names(Head-Body, Preferred, anonymous, Names).

is_one_of(Variables, Variable) :-
    member(Other, Variables),
    Other == Variable.

lettered(Variable, Letter=Variable, Number, Next) :-
    Code is 0'A + Number mod 26,
    char_code(Letter, Code),
    Next is Number+1.
