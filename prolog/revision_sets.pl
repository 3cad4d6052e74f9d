:- module(revision_sets,
          [ outcome/3,                  % +World, +Program, -Outcome
            holding/5,                  % +World, +Program, +Goal, +Within, -Truth
            solution/5,                 % +World, +Program, +Goal, +Within, -Truth
            either/3,                   % +Truth1, +Truth2, -Truth
            probe/2,                    % ?Values, ?Goal
            probed/4                    % +World, +Program, +Predicate, -Bindings
          ]).
:- use_module(goals, [has_cut/1, indicator/2, keys_value/3, with_value/3]).
:- use_module(prelude, [same_value/2]).
:- use_module(revision_programs, [callees/3, install/2, reached/3, stamp/3]).
:- use_module(revision_world, [has_vector/1, remembered/4, run/3]).
:- use_module(store, [declared/2, declared_for/3]).
:- use_module(library(apply), [foldl/4, foldl/5]).
:- use_module(library(lists), [last/2, member/2]).
:- use_module(library(pairs), [group_pairs_by_key/2]).
:- set_prolog_flag(optimise, true).

/** <module> Proving a goal for all examples at once

This interpreter follows the rules as Prolog would, but with vectors for arguments, and each proof
carries its truth: Sure-Maybe, the sets of examples in which it holds and in which it might. Answers
are remembered under a stamp of the rules that they rest on, so after a change only the predicates
above it are proved again, with a few operations on sets for each condition.

Facts and built-ins are left to the engine, one example at a time. So is a predicate that is
recursive, cuts, or has too many solutions.
*/

most_rules(200).
most_answers(300).

%!  outcome(+World, +Program, -Outcome) is det.
%
%   Outcome is outcome(Right, Wrong), the examples that Program decides as labelled and otherwise.

outcome(World, Program, outcome(Right, Wrong)) :-
    _{goal:Goal, all:All, positives:Positives} :< World,
    holding(World, Program, Goal, All, Sure-Maybe),
    Accepted is Sure /\ Positives,
    Missed is Positives /\ \Maybe,
    Right is Accepted \/ (All /\ \(Maybe \/ Positives)),
    Wrong is Missed \/ (Sure xor Accepted).

%!  holding(+World, +Program, +Goal, +Within, -Truth) is det.
%!  solution(+World, +Program, +Goal, +Within, -Truth) is nondet.
%
%   Truth is that of Goal, or of one of its solutions, among the examples Within.

holding(World, Program, Goal, Within, Truth) :-
    findall(Each, solution(World, Program, Goal, Within, Each), Truths),
    foldl(either, Truths, 0-0, Truth).

solution(World, Program, Goal, Within, Truth) :-
    Env = env(World, Program, query),
    catch(solve(Goal, Env, Within-Within, Truth), too_wide, Truth = 0-Within).

%!  either(+Truth1, +Truth2, -Truth) is det.

either(Sure1-Maybe1, Sure2-Maybe2, Sure-Maybe) :-
    Sure is Sure1 \/ Sure2,
    Maybe is Maybe1 \/ Maybe2.

both(Sure1-Maybe1, Sure2-Maybe2, Sure-Maybe) :-
    Maybe is Maybe1 /\ Maybe2,
    Maybe =\= 0,
    Sure is Sure1 /\ Sure2.

unless(Sure1-Maybe1, Sure2-Maybe2, Truth) :-
    both(Sure1-Maybe1, (\Maybe2)-(\Sure2), Truth).

%!  probe(?Values, ?Goal) is semidet.
%!  probed(+World, +Program, +Predicate, -Bindings) is det.
%
%   Goal always holds. Bindings are the pairs Values-Examples with which proofs reached it in a rule
%   of Predicate.

probe(Values, _ = '$probe'(Values)).

probed(World, Program, Predicate, Bindings) :-
    stamp(Program, [Predicate], Stamp),
    findall(Values-Set, trie_gen(World.memo, probed(Stamp, Values, Set), _), Found),
    msort(Found, Bindings).

solve(Goal, _, _, _) :-
    var(Goal),
    !,
    throw(too_wide).
solve(true, _, Truth, Truth) :-
    !.
solve(fail, _, _, _) :-
    !,
    fail.
solve((A, B), Env, Truth0, Truth) :-
    !,
    solve(A, Env, Truth0, Truth1),
    solve(B, Env, Truth1, Truth).
solve((If ; Else), Env, Truth0, Truth) :-
    subsumes_term(_ -> _, If),
    !,
    If = (Test -> Then),
    solve(( once(Test), Then ; \+ Test, Else ), Env, Truth0, Truth).
solve((A ; B), Env, Truth0, Truth) :-
    \+ subsumes_term(_ *-> _, A),
    !,
    ( solve(A, Env, Truth0, Truth) ; solve(B, Env, Truth0, Truth) ).
solve(\+ Goal, Env, Truth0, Truth) :-
    !,
    any(Goal, Env, Truth0, Own),
    unless(Truth0, Own, Truth).
solve(once(Goal), Env, Sure-Maybe, Truth) :-
    !,
    findall(Goal-Each, solve(Goal, Env, Maybe-Maybe, Each), Solutions),
    earliest(Solutions, 0-0, Goal, Own),
    both(Sure-Maybe, Own, Truth).
solve(at_least(Least, Goals), Env, Truth0, Truth) :-
    integer(Least),
    is_list(Goals),
    length(Goals, Count),
    between(1, Count, Least),
    !,
    findall(0, between(1, Least, _), None),
    foldl(counted(Env, Truth0), Goals, None-0, Counts-Doubted),
    last(Counts, Reached),
    both(Truth0, (Reached /\ \Doubted)-(Reached \/ Doubted), Truth).
solve(Left = Right, Env, Truth0, Truth) :-
    !,
    (   subsumes_term('$probe'(_), Right)
    ->  Env = env(World, _, Stamp),
        arg(1, Right, Values),
        arg(2, Truth0, Maybe),
        trie_update(World.memo, probed(Stamp, Values, Maybe), true),
        Truth = Truth0
    ;   matched(Env, Left, Right, Truth0, Truth)
    ).
solve(Goal, Env, Truth0, Truth) :-
    answered(Goal, Env, Truth0, Truth).

answered(Goal, Env, Truth0, Truth) :-
    answers(Goal, Env, Answers),
    term_variables(Goal, Outputs),
    member(answer(Outputs, Sure, Maybe), Answers),
    both(Truth0, Sure-Maybe, Truth).

any(Goal, Env, _-Maybe, Truth) :-
    findall(Each, solve(Goal, Env, Maybe-Maybe, Each), Truths),
    foldl(either, Truths, 0-0, Truth).

%   The Nth of Counts has the examples with at least N of the goals so far. Like any aggregate, the
%   count is unknown where one of them is.

counted(Env, Within, Goal, Counts0-Doubted0, Counts-Doubted) :-
    any(Goal, Env, Within, Sure-Maybe),
    Doubted is Doubted0 \/ (Maybe xor Sure),
    foldl(one_more(Sure), Counts0, Counts, Sure, _).

one_more(Sure, Count0, Count, Reached, Count0 /\ Sure) :-
    Count is Count0 \/ Reached.

%   earliest(+Solutions, +Taken, -Solution, -Truth): each example takes its first solution only.

earliest([Found-Own|Later], Taken, Solution, Truth) :-
    (   Solution = Found,
        unless(Own, Taken, Truth)
    ;   either(Own, Taken, More),
        earliest(Later, More, Solution, Truth)
    ).

matched(Env, X, Y, Truth0, Truth) :-
    (   ( var(X) ; var(Y) ; X == Y )
    ->  X-Truth = Y-Truth0
    ;   ( has_vector(X) ; has_vector(Y) )
    ->  answered(X = Y, Env, Truth0, Truth)
    ;   same_value(X, Y),
        Truth = Truth0
    ).

                 /*******************************
                 *           ANSWERS            *
                 *******************************/

answers(Goal, env(World, Program, _), Answers) :-
    indicator(Goal, Predicate),
    (   memberchk(def(Predicate, _, _, _), Program)
    ->  stamp(Program, [Predicate], Stamp),
        Env = env(World, Program, Stamp),
        remembered(World, answers(Stamp, Goal), Found, derived(Goal, Env, Found))
    ;   callees(World, Goal, Callees),
        reached(Program, Callees, Reached),
        remembered(World, answers(Reached, Goal), Found, ran(Goal, World, Program, Reached, Found))
    ),
    ( Found == too_wide -> throw(too_wide) ; Answers = Found ).

ran(Goal, World, Program, Reached, Answers) :-
    ( Reached == [] -> true ; install(World, Program) ),
    ( run(World, Goal, Found) -> Answers = Found ; Answers = too_wide ).

derived(Goal, Env, Answers) :-
    Env = env(World, Program, _),
    indicator(Goal, Predicate),
    memberchk(def(Predicate, Rules, _, Callees), Program),
    (   Rules == [],
        memberchk(def(Predicate, [], _, _), World.written)      % an error, in the engine
    ->  Answers = [answer(_, 0, World.all)]
    ;   is_plain(World.theory, Goal, Rules),
        reached(Program, Callees, Reached),
        \+ memberchk(Predicate-_, Reached),
        catch(interpreted(Goal, Rules, Env, Found), too_wide, fail)
    ->  Answers = Found
    ;   probe(_, Probe),
        forall(( member(rule(Head, Body, _, _), Rules), subsumes_term(Probe, Body) ),
               forall(resolved(Goal, [rule(Head, Body, _, _)], Env, _), true)),
        ran(Goal, World, Program, [Predicate], Answers)
    ).

is_plain(Theory, Goal, Rules) :-
    \+ declared_for(Theory, in_case, Goal),
    \+ ( indicator(Goal, Predicate), declared(Theory, tabled(Predicate, _)) ),
    most_rules(Most),
    length(Rules, Count),
    Count =< Most,
    \+ ( member(rule(_, Body, _, _), Rules), has_cut(Body) ).

interpreted(Goal, Rules, Env, Answers) :-
    term_variables(Goal, Outputs),
    findall(Outputs-Truth, proved(Goal, Rules, Env, Truth), Solutions),
    keysort(Solutions, Sorted),
    group_pairs_by_key(Sorted, Groups),
    (   Groups = [_]
    ->  merged(Groups, Answers)
    ;   findall(answer(Each, Sure, Maybe), member(Each-(Sure-Maybe), Solutions), Answers)
    ),
    most_answers(Most),
    length(Answers, Count),
    Count =< Most.

merged([Outputs-Truths], [answer(Outputs, Sure, Maybe)]) :-
    foldl(either, Truths, 0-0, Sure-Maybe).

proved(Goal, Rules, Env, Truth) :-
    arg(1, Env, World),
    (   declared_for(World.theory, first, Goal)
    ->  keys_value(Goal, Keys, Asked),
        ( ground(Keys) -> true ; throw(too_wide) ),
        with_value(Goal, Value, Open),
        findall(Value-Each, resolved(Open, Rules, Env, Each), Solutions),
        earliest(Solutions, 0-0, Value, Own),
        matched(Env, Asked, Value, Own, Truth)
    ;   resolved(Goal, Rules, Env, Truth)
    ).

resolved(Goal, Rules, Env, Truth) :-
    arg(1, Env, World),
    get_dict(all, World, All),
    Goal =.. [_|Given],
    member(rule(Head0, Body0, _, _), Rules),
    copy_term(Head0-Body0, Head-Body),
    Head =.. [_|Own],
    foldl(matched(Env), Given, Own, All-All, Truth0),
    solve(Body, Env, Truth0, Truth).
