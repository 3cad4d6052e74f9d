:- module(recursion_theories,
          [ candidate/3,                % +Search, +Size, -Theory
            computed/4,                 % +World, +Theory, +Inputs, -Outputs
            is_tabled/2                 % +Search, +Goals
          ]).
:- use_module(goals, [definition/2, goal_kind/3]).
:- use_module(recursion_bodies,
              [all_hold/2, chosen/3, empty_body/4, extended/5, keep_going/1, key_set/2,
               occurs_in/2]).
:- use_module(recursion_graphs, [call_graph/5, is_acyclic/1, reached/4]).
:- use_module(store, [declared/2]).
:- use_module(library(apply), [exclude/3, foldl/4, include/3, maplist/2, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, member/2, reverse/2, same_length/2]).
:- use_module(library(pairs), [pairs_keys/2, pairs_keys_values/3]).
:- use_module(library(prolog_code), [comma_list/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- set_prolog_flag(optimise, true).

:- meta_predicate remembered(+, +, ?, 0, -).

/** <module> The recursive theories of one size that fit a sample of the examples

A skeleton is one or two steps, which say what the recursion calls next, with the graph of those
calls on the sample. The rest of a theory is then searched for on that graph. There are two kinds:

  - passing(Bases, Steps, Guard) hands the outputs of the recursive call on. An example holds if it
    reaches a state where a base holds, by edges where the guard holds. Both are bit sets, so they
    are listed apart and combined cheaply. Guard is guard(Outputs, Goals), over the first step.
  - building(Base, Cases) computes a function. A case is Step-finish(Results, Goals, Outputs),
    whose Goals make the outputs from the results of the recursive call.

A base is base(Inputs, Outputs, Goals). A search is a dict of task, world, inputs and outputs (the
head's Variable-Type pairs), positives and negatives (states), and a trie, cache.
*/

longest(step, 3).
longest(base, 4).
longest(partial_base, 2).                   % one that does not serve all positives
longest(guard, 3).
longest(start, 3).
longest(finish, 3).
longest(case, 2).                           % its guard, and its finish

most_edges_per_example(150).
most_stand_ins(20).

%!  candidate(+Search, +Size, -Theory) is nondet.
%
%   Theory has Size literals, and is right on the sample, as far as can be told without running it.

candidate(Search, Size, Theory) :-
    Room is Size-1,
    between(3, Room, Used),                 % by the recursive clauses, without guard or finish
    remembered(Search, skeletons(Used), Found, skeleton(Search, Used, Found), Skeletons),
    member(Skeleton, Skeletons),
    keep_going(Search.world),
    Left is Room-Used,
    (   passing(Search, Skeleton, Left, Theory)
    ;   building(Search, Skeleton, Left, Theory)
    ).

remembered(Search, Key, Template, Goal, All) :-
    (   trie_lookup(Search.cache, Key, All)
    ->  true
    ;   findall(Template, Goal, All),
        trie_insert(Search.cache, Key, All)
    ).

%   No part of at most Size literals has had this Effect on the sample.

is_new(Search, Size, Effect) :-
    variant_sha1(Effect, Hash),
    \+ ( trie_lookup(Search.cache, Hash, Earlier), Earlier =< Size ),
    trie_update(Search.cache, Hash, Size).

size(Part, Least, Room, Size) :-
    longest(Part, Longest),
    Most is min(Longest, Room),
    between(Least, Most, Size).

% Skeletons

skeleton(Search, Used, Skeleton) :-
    steps(Search, Used, Steps),
    search{positives:Positives, negatives:Negatives} :< Search,
    append(Positives, Negatives, Roots),
    length(Roots, Count),
    most_edges_per_example(Edges),
    Most is Count*Edges,
    call_graph(Search.world, Steps, Roots, Most, Graph),
    (   is_acyclic(Graph)
    ->  Ends = true
    ;   forall(member(step(_, Goals, _), Steps), is_tabled(Search, Goals)),
        Ends = false
    ),
    same_length(Positives, Good),
    append(Good, Bad, Graph.roots),
    goes_deep(Graph.next, Good),
    maplist(reached(Graph, -1), Good, Wanted),
    maplist(reached(Graph, -1), Bad, Unwanted),
    foldl(union, Unwanted, 0, Avoided),
    variant_sha1(Steps, Name),
    Skeleton = skeleton{name:Name, steps:Steps, graph:Graph, ends:Ends, good:Good, bad:Bad,
                        wanted:Wanted, avoided:Avoided}.

goes_deep(Next, Roots) :-
    member(Root, Roots),
    arg(Root, Next, Links),
    member(_-Second, Links),
    arg(Second, Next, Later),
    member(_-Third, Later),
    Third \== Second,
    Third \== Root,
    !.

steps(Search, Used, [Step]) :-
    Size is Used-2,
    size(step, Size, Size, _),
    remembered(Search, steps(Size), Found, step(Search, Size, Found), Steps),
    member(Step, Steps).
steps(Search, 6, [One, Other]) :-
    findall(Step, steps(Search, 3, [Step]), Steps),
    append(_, [One|Later], Steps),
    member(Other, Later).

step(Search, Size, step(Inputs, Goals, Next)) :-
    append(Search.positives, Search.negatives, Examples),
    pairs_keys(Examples, Given),
    pairs_keys_values(Rows, Given, Given),
    empty_body(Search.inputs, [], Rows, Empty),
    pairs_keys(Search.inputs, Inputs),
    extended(Search.world, Empty, Size, adds_column, Body),
    chosen(Search.inputs, Body, Next),
    reverse(Body.goals, Goals),
    all_needed(Goals, Inputs, Next),
    body{row:Key-Values, rows:Found} :< Body,
    findall(Key-Next, ( member(Key-Values, Found), Key \== Next ), Moves),
    sort(Moves, Distinct),
    Distinct \== [],
    is_new(Search, Size, step(Distinct)).

adds_column(Body) :-
    body{goals:[Goal|Goals], columns:[column(_, Newest, _)|_]} :< Body,
    occurs_in(Newest, Goal),
    \+ occurs_in(Newest, Goals).

%   Each goal binds a variable that a later one, or Results, uses.

all_needed([], _, _).
all_needed([Goal|Goals], Known, Results) :-
    term_variables(Goal, Variables),
    once(( member(New, Variables), \+ occurs_in(New, Known), occurs_in(New, Goals-Results) )),
    all_needed(Goals, Goal-Known, Results).

%!  is_tabled(+Search, +Goals) is semidet.
%
%   True when the engine tables a recursion through Goals, so that it ends on cycles.

is_tabled(Search, Goals) :-
    background(Theory, _) = Search.task.background,
    forall(member(Goal, Goals), is_datalog(Theory, [], Goal)).

%   A cautious version of the engine's test: facts, and rules that only join them.

is_datalog(Theory, Callers, Goal) :-
    is_flat(Goal),
    goal_kind(Theory, Goal, Kind),
    functor(Goal, Name, Arity),
    (   ( Kind == facts ; Goal = (_ = _) ; memberchk(Name/Arity, Callers) )
    ->  true
    ;   Kind == rules,
        \+ declared(Theory, first(Name/Arity)),
        functor(Head, Name, Arity),
        forall(( definition(Theory, rule(Head, Body, Id, _)), Id \== fact ),
               ( is_flat(Head),
                 comma_list(Body, Goals),
                 maplist(is_datalog(Theory, [Name/Arity|Callers]), Goals) ))
    ).

is_flat(Goal) :-
    callable(Goal),
    \+ ( compound(Goal), arg(_, Goal, Argument), compound(Argument) ).

% Theories that pass their outputs on

passing(Search, Skeleton, Left, passing([Base], Skeleton.steps, guard([], []))) :-
    safe_base(Search, Skeleton, Left, Set-Base),
    meets_all(Skeleton.wanted, Set).
passing(Search, Skeleton, Left, passing([Base], [Step], Guard)) :-
    [Step] = Skeleton.steps,
    size(guard, 1, Left, GuardSize),
    BaseSize is Left-GuardSize,
    bases(Search, Skeleton, BaseSize, All),
    include(serves(Skeleton.wanted), All, Bases),
    Bases \== [],
    guarded(Search, Skeleton, Step, GuardSize, Bases, Base, Guard).
passing(Search, Skeleton, Left, passing([One, Other], Skeleton.steps, guard([], []))) :-
    Half is (Left-1)//2,
    size(partial_base, 1, Half, Size),
    OtherSize is Left-1-Size,
    size(partial_base, OtherSize, OtherSize, _),
    findall(Base, safe_base(Search, Skeleton, OtherSize, Base), Others),
    safe_base(Search, Skeleton, Size, Set-One),
    exclude(meets(Set), Skeleton.wanted, Missed),
    Missed \== [],
    member(OtherSet-Other, Others),
    meets_all(Missed, OtherSet).

safe_base(Search, Skeleton, Size, Set-Base) :-
    bases(Search, Skeleton, Size, Bases),
    member(Set-Base, Bases),
    \+ meets(Set, Skeleton.avoided).

bases(Search, Skeleton, Size, Bases) :-
    size(base, 1, Size, Size),
    remembered(Search, bases(Skeleton.name, Size), Base, base(Search, Skeleton, Size, Base), Bases).

base(Search, Skeleton, Size, Set-base(Inputs, Outputs, Goals)) :-
    findall(Key-Values, ( member(Key-(In-Out), Skeleton.graph.states), append(In, Out, Values) ),
            Rows),
    empty_body(Search.inputs, Search.outputs, Rows, Empty),
    longest(partial_base, Partial),
    (   Size =< Partial
    ->  foldl(union, Skeleton.wanted, 0, Any),
        Wanted = [Any]
    ;   Wanted = Skeleton.wanted
    ),
    foldl(add_bit, Skeleton.bad, 0, Bad),
    extended(Search.world, Empty, Size, holds_in_each(Wanted), Body),
    key_set(Body, Set),
    \+ meets(Set, Bad),
    reverse(Body.goals, Goals),
    pairs_keys(Search.inputs, Inputs),
    binds_undirected(Search.task.head, Inputs, Goals),
    ( Skeleton.ends == true -> true ; is_tabled(Search, Goals) ),
    is_new(Search, Size, base(Skeleton.name, Set)),
    pairs_keys(Search.outputs, Outputs).

%   An argument with no direction may be asked for, so a base must give it a value.

binds_undirected(Head, Inputs, Goals) :-
    Head =.. [_|Marks],
    exclude(subsumes_term(-(_)), Marks, Given),
    pairs_keys_values(Pairs, Given, Inputs),
    forall(member(?(_)-Variable, Pairs), occurs_in(Variable, Goals)).

holds_in_each(Wanted, Body) :-
    key_set(Body, Set),
    meets_all(Wanted, Set).

guarded(Search, Skeleton, Step, Size, Bases, Base, guard(Outputs, Goals)) :-
    step_columns(Search, Step, Columns),
    pairs_keys(Search.outputs, Outputs),
    append(Search.outputs, Columns, Bound),
    findall(Key-Row, ( member(Key-edge(_-Out, In), Skeleton.graph.edges), append(Out, In, Row) ),
            Rows),
    empty_body(Bound, [], Rows, Empty),
    trie_new(Known),
    extended(Search.world, Empty, Size, leaves_a_base(Skeleton, Bases, Known), Body),
    key_set(Body, Edges),
    trie_lookup(Known, Edges, Verdict),
    Verdict = exact(Set),
    memberchk(Set-Base, Bases),
    reverse(Body.goals, Goals),
    ( Skeleton.ends == true -> true ; is_tabled(Search, Goals) ).

leaves_a_base(Skeleton, Bases, Known, Body) :-
    key_set(Body, Edges),
    (   trie_lookup(Known, Edges, Verdict)
    ->  true
    ;   verdict(Skeleton, Bases, Edges, Verdict),
        trie_insert(Known, Edges, Verdict)
    ),
    Verdict \== too_narrow.

verdict(Skeleton, Bases, Edges, Verdict) :-
    skeleton{graph:Graph, good:Good, bad:Bad} :< Skeleton,
    (   foldl(still_serving(Graph, Edges), Good, Bases, Serving)
    ->  maplist(reached(Graph, Edges), Bad, Unwanted),
        foldl(union, Unwanted, 0, Avoided),
        (   member(Set-_, Serving),
            \+ meets(Set, Avoided)
        ->  Verdict = exact(Set)
        ;   Verdict = too_wide
        )
    ;   Verdict = too_narrow
    ).

still_serving(Graph, Edges, Root, Bases, Serving) :-
    reached(Graph, Edges, Root, States),
    include(serves([States]), Bases, Serving),
    Serving \== [].

%   Columns are the Variable-Type pairs of Step, in the order of the values of its edges.

step_columns(Search, step(Inputs, Goals, _), Columns) :-
    pairs_keys(Search.inputs, Inputs),
    term_variables(Inputs-Goals, Variables),
    maplist(typed(Search, Goals), Variables, Columns).

typed(Search, Goals, Variable, Variable-Type) :-
    (   member(Other-Type, Search.inputs),
        Other == Variable
    ->  true
    ;   member(Goal, Goals),
        arg(Place, Goal, Other),
        Other == Variable,
        functor(Goal, Name, Arity),
        functor(Mode, Name, Arity),
        member(Mode, Search.task.modes),
        arg(Place, Mode, Mark),
        Mark \= +(_)
    ->  arg(1, Mark, Type)
    ).

% Theories that build their outputs

building(Search, Skeleton, Left, building(Base, Cases)) :-
    Search.outputs \== [],
    skeleton{steps:[Step], ends:true, name:Name} :< Skeleton,
    size(start, 1, Left, Size),
    Rest is Left-Size,
    Rest > 0,
    case_steps(Search, Skeleton, Step, Rest, Steps, Sizes),
    remembered(Search, starts(Name, Size), One, start(Search, Skeleton, Size, One), Bases),
    Bases \== [],
    maplist(case(Search, Skeleton), Steps, Sizes, Cases),
    member(Base, Bases),
    keep_going(Search.world),
    forall(member(Inputs-Outputs, Search.positives),
           findall(Result, computed(Search.world, building(Base, Cases), Inputs, Result),
                   [Outputs])).

%   There is one case, or two whose guards split the calls between them. Sizes are of the finishes.

case_steps(_, _, Step, Size, [Step], [Size]) :-
    size(finish, Size, Size, _).
case_steps(Search, Skeleton, Step, Room, [One, Other], [Size, OtherSize]) :-
    Step = step(_, Goals, _),
    length(Goals, Length),
    Left is Room-Length-2,
    Left >= 3,
    remembered(Search, splits(Skeleton.name), Split, split(Search, Skeleton, Step, Split), Splits),
    member(split(Guards, One, Other), Splits),
    Both is Left-Guards,
    size(case, 0, Both, Size),
    OtherSize is Both-Size,
    size(case, OtherSize, OtherSize, _).

split(Search, Skeleton, Step, split(Size, One, Other)) :-
    step_columns(Search, Step, Columns),
    findall(Key-Values, member(Key-edge(_, Values), Skeleton.graph.edges), Rows),
    empty_body(Columns, [], Rows, Empty),
    key_set(Empty, All),
    Step = step(Inputs, Before, Next),
    findall(Set-(Length-step(Inputs, Goals, Next)),
            ( size(case, 1, 2, Length),
              extended(Search.world, Empty, Length, holds_in_each([]), Body),
              key_set(Body, Set),
              reverse(Body.goals, Tests),
              append(Before, Tests, Goals) ),
            Guards),
    sort(1, @<, Guards, Distinct),
    member(Edges-(OneSize-One), Distinct),
    Rest is All xor Edges,
    Edges < Rest,
    memberchk(Rest-(OtherSize-Other), Distinct),
    Size is OneSize+OtherSize.

case(Search, Skeleton, Step, Size, Case) :-
    variant_sha1(Step, Name),
    remembered(Search, cases(Name, Size), Step-Finish,
               finish(Search, Skeleton, Step, Size, Finish), Cases),
    member(Case, Cases).

%   A start is a base that has one result where it holds, and the right one on the positives.

start(Search, Skeleton, Size, base(Inputs, Outputs, Goals)) :-
    foldl(union, Skeleton.wanted, 0, Any),
    findall(Key-In, ( member(Key-(In-_), Skeleton.graph.states), getbit(Any, Key) =:= 1 ), Rows),
    empty_body(Search.inputs, [], Rows, Empty),
    pairs_keys_values(Expected, Skeleton.good, Search.positives),
    extended(Search.world, Empty, Size, holds_in_each(Skeleton.wanted), Body),
    chosen(Search.outputs, Body, Outputs),
    results(Body, Outputs, Results),
    sort(1, @<, Results, Results),
    \+ ( member(Key-(_-Right), Expected), memberchk(Key-Result, Results), Result \== Right ),
    is_new(Search, Size, start(Skeleton.name, Results)),
    pairs_keys(Search.inputs, Inputs),
    reverse(Body.goals, Goals).

results(Body, Outputs, Results) :-
    body{row:Key-Values, rows:Rows} :< Body,
    findall(Key-Outputs, member(Key-Values, Rows), All),
    sort(All, Results).

%   The results of the recursive call are not known yet. The examples' outputs stand in for them.

finish(Search, Skeleton, Step, Size, finish(Results, Goals, Outputs)) :-
    step_columns(Search, Step, Columns),
    copy_term(Search.outputs, Returned),
    pairs_keys(Returned, Results),
    append(Returned, Columns, Bound),
    Step = step(Inputs, Before, _),
    pairs_keys(Bound, Row),
    foldl(union, Skeleton.wanted, 0, Any),
    most_stand_ins(Most),
    findall(Key-Row,
            limit(Most, ( member(Key-(Inputs-Results), Skeleton.graph.states),
                          getbit(Any, Key) =:= 1,
                          all_hold(Before, Search.world) )),
            Rows),
    empty_body(Bound, [], Rows, Empty),
    extended(Search.world, Empty, Size, adds_column, Body),
    chosen(Search.outputs, Body, Outputs),
    reverse(Body.goals, Goals),
    all_needed(Goals, Bound, Outputs),
    forall(member(Result, Results), occurs_in(Result, Goals-Outputs)),
    results(Body, Outputs, Table),
    is_new(Search, Size, finish(Step, Table)).

%!  computed(+World, +Theory, +Inputs, -Outputs) is nondet.
%
%   Runs a building theory, whose steps must end on Inputs.

computed(World, building(Base, _), Inputs, Outputs) :-
    copy_term(Base, base(Inputs, Outputs, Goals)),
    all_hold(Goals, World).
computed(World, Theory, Inputs, Outputs) :-
    Theory = building(_, Cases),
    member(Case, Cases),
    copy_term(Case, step(Inputs, Before, Next)-finish(Results, After, Outputs)),
    all_hold(Before, World),
    keep_going(World),
    computed(World, Theory, Next, Results),
    all_hold(After, World).

% Bit sets

serves(Wanted, Set-_) :- meets_all(Wanted, Set).
meets_all(Sets, Set) :- maplist(meets(Set), Sets).
meets(One, Other) :- One /\ Other =\= 0.
union(One, Other, Both) :- Both is One \/ Other.
add_bit(Bit, Set0, Set) :- Set is Set0 \/ 1<<Bit.
