:- module(resolvents,
          [ with_unfolder/3,            % +Theory, +Head, :Goal
            start/3,                    % +Unfolder, +Head, -State
            transitions/3               % +Unfolder, +State, -Transitions
          ]).
:- use_module(dependencies, [reachable/3]).
:- use_module(goals).
:- use_module(prelude, [with_trie/2]).
:- use_module(regress, [equations/3]).
:- use_module(store, [declared_for/3]).
:- use_module(termination, [surely_ends/2]).
:- use_module(verdicts, [unfoldable/2]).
:- use_module(library(apply), [exclude/3, foldl/4, foldl/5, maplist/3, maplist/4, partition/4]).
:- use_module(library(lists), [append/3, member/2, reverse/2]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_keys_values/3, pairs_values/2]).
:- use_module(library(terms), [mapsubterms/3]).

:- meta_predicate with_unfolder(+, +, 1).

/** <module> All proofs of a goal at once, one operational test at a time

This is explanation-based generalization for every proof together. A resolvent is a list of goals
that remain to be proved, and a state is a set of resolvents, of which any one will do. Unfolding
the theory's rules brings an operational test to the front of each. Resolvents that start with the
same test then make it once, and go on together as the next state. A goal for which no test succeeds
has no proof, so a state tells of failures as well.

A value that is known only when the goal runs is a parameter, '$given'(Number). A set of resolvents
is stored once, and called as the goal '$rest'(Number, Arguments), so states stay small, and a
recursion comes back to the state that it left.
*/

most_unfoldings(1500).

%!  with_unfolder(+Theory, +Head, :Goal) is semidet.

with_unfolder(Theory, Head, Goal) :-
    reachable(Theory, Head, Predicates),
    with_trie(Store, ( foldl(described(Theory, Store), Predicates, 1, _),
                       call(Goal, unfolder(Theory, Store))
                     )).

%   Callers are unfolded first, so that a callee is unfolded once for all of them.

described(Theory, Store, Name/Arity, Rank, Next) :-
    Next is Rank+1,
    functor(Head, Name, Arity),
    (   unfoldable(Theory, Head),
        findall(Head-Goals,
                ( definition(Theory, rule(Head, Body, _, _)), conjuncts(Body, Goals) ),
                Rules),
        \+ ( member(_-Goals, Rules), member(Goal, Goals), has_cut(Goal) )
    ->  trie_insert(Store, rank(Name/Arity), Rank),
        trie_insert(Store, rules(Name/Arity), Rules)
    ;   true
    ).

%!  start(+Unfolder, +Head, -State) is semidet.
%
%   A State is '$rest'(Number, Arguments). The first has the variables of Head as its Arguments.

start(Unfolder, Head, State) :-
    rank(Unfolder, Head, _),
    gathered(Unfolder, Head, [[Head]], State).

%!  transitions(+Unfolder, +State, -Transitions) is semidet.
%
%   Transitions is `proved`, or a list of Test-Next, in which the arguments of State stand as
%   parameters. It fails if the rules do not unfold to tests that can safely be made in any order.

transitions(Unfolder, '$rest'(Number, Arguments), Transitions) :-
    foldl(parameter, Arguments, Parameters, 1, _),
    most_unfoldings(Most),
    closure([['$rest'(Number, Parameters)]], [], Unfolder, Most, Ready),
    (   memberchk([], Ready)
    ->  Transitions = proved
    ;   merged(Ready, Unfolder, Merged),
        maplist(transition(Unfolder), Merged, Transitions)
    ).

parameter(_, '$given'(Number), Number, Next) :-
    Next is Number+1.

transition(Unfolder, [Test, Rest], Test-Next) :-
    Unfolder = unfolder(Theory, Store),
    gathered(Unfolder, Test, [[Rest]], Next),
    most_general_call(Test, General),
    (   trie_lookup(Store, ends(General), Ends)
    ->  true
    ;   ( surely_ends(Theory, General) -> Ends = true ; Ends = false ),
        trie_insert(Store, ends(General), Ends)
    ),
    Ends == true.

most_general_call(Test, General) :-
    mapsubterms(forgotten, Test, General).

forgotten('$given'(_), _).

%   closure(+New, +Waiting, +Unfolder, +Budget, -Ready): Waiting are pairs Rank-Resolvent, whose
%   first goals are yet to be unfolded. Ready resolvents are empty, or start with a test.

closure(New, Waiting0, Unfolder, Budget, Ready) :-
    findall(Key-Simple, ( member(Each, New), simplified(Each, Unfolder, Key, Simple) ), Keyed),
    partition(is_ready, Keyed, Tests, Calls),
    pairs_values(Tests, Done),
    append(Done, Later, Ready),
    append(Calls, Waiting0, Unsorted),
    keysort(Unsorted, Sorted),
    (   Sorted = [Rank-_|_]
    ->  partition(has_key(Rank), Sorted, Now, Waiting),
        pairs_values(Now, Resolvents),
        merged(Resolvents, Unfolder, Merged),
        findall(Next, ( member(Each, Merged), unfolded(Each, Unfolder, Next) ), Unfolded),
        length(Unfolded, Count),
        Left is Budget-Count,
        Left > 0,
        closure(Unfolded, Waiting, Unfolder, Left, Later)
    ;   Later = []
    ).

is_ready(ready-_).

has_key(Key, Key-_).

rank(unfolder(_, Store), Goal, Rank) :-
    (   Goal = '$rest'(Number, _)
    ->  Rank is -Number
    ;   functor(Goal, Name, Arity),
        trie_lookup(Store, rank(Name/Arity), Rank)
    ).

unfolded([Goal|Goals], unfolder(_, Store), Resolvent) :-
    (   Goal = '$rest'(Number, Arguments)
    ->  trie_lookup(Store, rest(Number), Arguments-Bodies),
        member(Body, Bodies)
    ;   functor(Goal, Name, Arity),
        trie_lookup(Store, rules(Name/Arity), Rules),
        member(Head-Written, Rules),
        equations(Goal, Head, Equations),
        append(Equations, Written, Body)
    ),
    append(Body, Goals, Resolvent).

%   simplified(+Resolvent0, +Unfolder, -Key, -Resolvent): do what needs no parameter's value.

simplified([], _, ready, []).
simplified([Goal|Goals], Unfolder, Key, Resolvent) :-
    (   var(Goal)
    ->  Key-Resolvent = ready-[call(Goal)|Goals]
    ;   is_reducible(Goal, Unfolder)
    ->  reduced(Goal, Unfolder, Parts),
        append(Parts, Goals, Next),
        simplified(Next, Unfolder, Key, Resolvent)
    ;   ( rank(Unfolder, Goal, Key) -> true ; Key = ready ),
        Resolvent = [Goal|Goals]
    ).

is_reducible(true, _).
is_reducible((_, _), _).
is_reducible((Left ; Right), _) :- \+ conditional((Left ; Right), _, _, _, _).
is_reducible(call(Goal), _) :- callable(Goal), \+ is_parameter(Goal), \+ has_cut(Goal).
is_reducible(Left = Right, _) :- \+ ( is_parameter(Left), is_shallow(Right), Left \== Right ).
is_reducible(Goal, Unfolder) :- lookup(Goal, Unfolder, _, [_|_]).

reduced(Goal, Unfolder, Parts) :-
    (   Goal == true
    ->  Parts = []
    ;   Goal = (Left ; Right)
    ->  ( Parts = [Left] ; Parts = [Right] )
    ;   Goal = (Left = Right)
    ->  equated(Left, Right, Parts)
    ;   memberchk(Goal, [(_, _), call(_)])
    ->  Goal =.. [_|Parts]
    ;   lookup(Goal, Unfolder, General, Equations),
        Parts = [General|Equations]
    ).

equated(Left, Right, Parts) :-
    (   Left == Right
    ->  Parts = []
    ;   ( var(Left) ; var(Right) )
    ->  ( unify_with_occurs_check(Left, Right) -> Parts = [] ; Parts = [call(_)] )
    ;   is_parameter(Left)
    ->  compound_name_arguments(Right, Name, Arguments),
        maplist(equation, Fresh, Arguments, Equations),
        compound_name_arguments(Shallow, Name, Fresh),
        Parts = [Left = Shallow|Equations]
    ;   is_parameter(Right)
    ->  Parts = [Right = Left]
    ;   compound(Left),
        compound(Right),
        compound_name_arguments(Left, Name, Lefts),
        compound_name_arguments(Right, Name, Rights),
        maplist(equation, Lefts, Rights, Parts)
    ).

equation(Left, Right, Left = Right).

is_parameter(Term) :-
    nonvar(Term),
    Term = '$given'(_).

is_shallow(Term) :-
    nonvar(Term),
    (   ( atomic(Term) ; is_parameter(Term) )
    ->  true
    ;   compound_name_arguments(Term, _, Arguments),
        term_variables(Arguments, Variables),
        Variables == Arguments
    ).

%   Facts that are looked up by a parameter, and differ in their constants, are looked up once.

lookup(Goal, unfolder(Theory, _), General, Equations) :-
    compound(Goal),
    Goal =.. [Name, Key|Arguments],
    is_parameter(Key),
    goal_kind(Theory, Goal, facts),
    \+ declared_for(Theory, input, Goal),
    foldl(opened, Arguments, Opened, Equations, []),
    General =.. [Name, Key|Opened].

opened(Argument, Opened, Equations, Rest) :-
    (   atomic(Argument)
    ->  Equations = [Opened = Argument|Rest]
    ;   Opened-Equations = Argument-Rest
    ).

%   merged(+Resolvents, +Unfolder, -Merged): those with the same first goal become [Goal, Rest].

merged(Resolvents, Unfolder, Merged) :-
    maplist(keyed_by_first, Resolvents, Keyed),
    keysort(Keyed, Sorted),
    group_pairs_by_key(Sorted, Groups),
    maplist(merged_group(Unfolder), Groups, Merged).

keyed_by_first([Goal|Goals], Key-[Goal|Goals]) :-
    copy_term(Goal, Key),
    numbervars(Key, 0, _, [functor_name('$local')]).

merged_group(Unfolder, _-Resolvents, [Goal, Rest]) :-
    maplist(after(Goal), Resolvents, Rests),
    (   memberchk([], Rests)
    ->  Rest = true
    ;   Rests = [[Rest]],
        subsumes_term('$rest'(_, _), Rest)
    ->  true
    ;   gathered(Unfolder, Goal, Rests, Rest)
    ).

after(Goal, [Goal|Goals], Rest) :-
    exclude(==(true), Goals, Rest).

%   gathered(+Unfolder, +Before, +Resolvents, -Rest): Rest stands for Resolvents, which come after
%   Before. Its arguments are the parameters, and the variables of Before, that they read.

gathered(unfolder(_, Store), Before, Resolvents0, '$rest'(Number, Arguments)) :-
    term_variables(Before, Known),
    maplist(keyed_by_form(Known), Resolvents0, Keyed),
    sort(1, @<, Keyed, Distinct),
    pairs_values(Distinct, Resolvents),
    abstracted(Resolvents, Known, Bodies, [], Reversed),
    reverse(Reversed, Pairs),
    pairs_keys_values(Pairs, Arguments, Formals),
    variant_sha1(Formals-Bodies, Hash),
    (   trie_lookup(Store, Hash, Number)
    ->  true
    ;   trie_property(Store, value_count(Number)),
        trie_insert(Store, Hash, Number),
        trie_insert(Store, rest(Number), Formals-Bodies)
    ).

keyed_by_form(Known, Resolvent, Key-Resolvent) :-
    copy_term(Known-Resolvent, Key),
    numbervars(Key, 0, _, [functor_name('$local')]).

%   abstracted(+Term0, +Known, -Term, +Pairs0, -Pairs): each Argument-Formal of Pairs is replaced.

abstracted(Term0, Known, Term, Pairs0, Pairs) :-
    (   ( var(Term0) -> member(Variable, Known), Variable == Term0 ; Term0 = '$given'(_) )
    ->  (   member(Argument-Term, Pairs0),
            Argument == Term0
        ->  Pairs = Pairs0
        ;   Pairs = [Term0-Term|Pairs0]
        )
    ;   compound(Term0)
    ->  compound_name_arguments(Term0, Name, Arguments0),
        all_abstracted(Arguments0, Known, Arguments, Pairs0, Pairs),
        compound_name_arguments(Term, Name, Arguments)
    ;   Term-Pairs = Term0-Pairs0
    ).

all_abstracted([], _, [], Pairs, Pairs).
all_abstracted([Term0|Terms0], Known, [Term|Terms], Pairs0, Pairs) :-
    abstracted(Term0, Known, Term, Pairs0, Pairs1),
    all_abstracted(Terms0, Known, Terms, Pairs1, Pairs).
