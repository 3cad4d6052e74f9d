:- module(recursion,
          [ recursive_rules/5           % +Task, +Positives, +Negatives, +Longest, -Clauses
          ]).
:- use_module(limits, [note_limit/2]).
:- use_module(recursion_bodies,
              [all_hold/2, apart/3, new_world/3, numbered/3, occurs_in/2, plain_goal/3]).
:- use_module(recursion_graphs, [call_graph/5, is_acyclic/1]).
:- use_module(recursion_theories, [candidate/3, computed/4, is_tabled/2]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [maplist/2, maplist/3, partition/4]).
:- use_module(library(lists), [append/2, append/3, member/2, nth0/3]).
:- use_module(library(pairs), [map_list_to_pairs/3, pairs_keys/2, pairs_values/2]).
:- use_module(library(prolog_code), [comma_list/2]).
:- use_module(library(terms), [term_size/2]).

/** <module> The shortest recursive theory that is exact on the examples

Theories are listed by size on a sample of small examples. The first that fits it is run on all
examples. If it is wrong on one, that joins the sample and the search goes on from the same size.

Each recursive clause calls itself once. A theory is kept only if it ends on every example: either
its calls never come back to the same arguments, or the engine tables it.
*/

most_literals(15).
most_inferences(15_000_000).                % to search, apart from running theories on examples
inferences_per_example(3_000_000).
small_example(40).                          % in cells: a list of about twelve numbers
most_edges(20000).                          % in the calls that one example makes
first_sample(4, 6).                         % positives, negatives

%!  recursive_rules(+Task, +Positives, +Negatives, +Longest, -Clauses) is semidet.
%
%   Clauses are the Head-Body pairs of a recursive theory that covers all Positives and no
%   Negatives, with at most Longest literals, heads included. Longest may be `inf`. Fails at the
%   deadline of Task, or when a fixed effort is spent.

recursive_rules(Task, Positives, Negatives, Longest, Clauses) :-
    Positives = [_|_],
    most_literals(Literals),
    ( Longest == inf -> Most = Literals ; Most is min(Longest, Literals) ),
    Most >= 5,
    catch(search(Task, Positives, Negatives, Most, Clauses),
          recursion_spent,
          ( note_limit(Task, recursion), fail )).

search(Task, Positives, Negatives, Most, Clauses) :-
    most_inferences(Effort),
    new_world(Task, Effort, World),
    first_sample(GoodCount, BadCount),
    states(Task, World, Positives, GoodCount, Good, SomeGood),
    states(Task, World, Negatives, BadCount, Bad, SomeBad),
    typed_head(Task.head, Inputs, Outputs),
    trie_new(Cache),
    Search = search{task:Task, world:World, inputs:Inputs, outputs:Outputs, cache:Cache,
                    positives:SomeGood, negatives:SomeBad},
    shortest(Search, Good-Bad, 5, Most, Theory),
    findall(Clause, clause_of(Search, Theory, Clause), Clauses).

%   States are smallest first. The sample is spread over the small ones, as the very smallest may
%   need no recursion.

states(Task, World, Examples, Count, States, Sample) :-
    map_list_to_pairs(term_size, Examples, Pairs),
    sort(Pairs, Sorted),
    pairs_values(Sorted, Ordered),
    maplist(state(Task.head, World), Ordered, States),
    small_example(Cells),
    aggregate_all(count, ( member(Size-_, Sorted), Size =< Cells ), Small),
    findall(State,
            ( between(1, Count, Nth),
              Place is (Nth-1)*(max(Small, Count)-1)//(Count-1),
              nth0(Place, States, State) ),
            Sample).

state(Head, World, Example, State) :-
    Example =.. [Name|Values],
    maplist(numbered(World), Values, Numbers),
    Atom =.. [Name|Numbers],
    atom_state(Head, Atom, State).

typed_head(Head, Inputs, Outputs) :-
    Head =.. [_|Marks],
    maplist(typed_variable, Marks, Pairs),
    split(Marks, Pairs, Inputs, Outputs).

typed_variable(Mark, _-Type) :- arg(1, Mark, Type).

atom_state(Head, Atom, Inputs-Outputs) :-
    Head =.. [Name|Marks],
    functor(Head, Name, Arity),
    functor(Atom, Name, Arity),
    Atom =.. [_|Arguments],
    split(Marks, Arguments, Inputs, Outputs).

split([], [], [], []).
split([Mark|Marks], [Argument|Arguments], Inputs, Outputs) :-
    (   Mark = -(_)
    ->  Inputs-Outputs = In-[Argument|Out]
    ;   Inputs-Outputs = [Argument|In]-Out
    ),
    split(Marks, Arguments, In, Out).

shortest(Search, Examples, Size, Most, Theory) :-
    Size =< Most,
    (   findall(Found-Verdict, once(judged(Search, Examples, Size, Found, Verdict)), [Result])
    ->  (   Result = Theory-exact
        ->  true
        ;   Result = _-wrong(Side, State),
            trie_new(Cache),
            append(Search.Side, [State], Sample),
            shortest(Search.put(Side, Sample).put(cache, Cache), Examples, Size, Most, Theory)
        )
    ;   Larger is Size+1,
        shortest(Search, Examples, Larger, Most, Theory)
    ).

judged(Search, Good-Bad, Size, Theory, Verdict) :-
    candidate(Search, Size, Theory),
    inferences_per_example(Effort),
    (   member(Side-States-Truth, [positives-Good-true, negatives-Bad-false]),
        member(State, States),
        \+ apart(Search.world, Effort, outcome(Search, Theory, State, Truth))
    ->  \+ memberchk(State, Search.Side),
        Verdict = wrong(Side, State)
    ;   Verdict = exact
    ).

%   Fails if the theory may not end on the example.

outcome(Search, Theory, Inputs-Outputs, Truth) :-
    World = Search.world,
    most_edges(Most),
    (   Theory = building(_, Cases)
    ->  pairs_keys(Cases, Steps),
        call_graph(World, Steps, [Inputs-Outputs], Most, Graph),
        is_acyclic(Graph),
        Goal = ( computed(World, Theory, Inputs, Results), Results == Outputs )
    ;   Theory = passing(Bases, Steps, Guard),
        call_graph(World, Steps, [Inputs-Outputs], Most, Graph),
        ( is_acyclic(Graph) -> true ; all_tabled(Search, Theory) ),
        (   Guard = guard(_, [])
        ->  Guarded = Graph
        ;   copy_term(Steps-Guard, [step(In, Before, Next)]-guard(Outputs, Tests)),
            append(Before, Tests, Goals),
            call_graph(World, [step(In, Goals, Next)], [Inputs-Outputs], Most, Guarded)
        ),
        Goal = meets_base(World, Bases, Guarded)
    ),
    ( \+ Goal -> Truth == false ; Truth == true ).

all_tabled(Search, passing(Bases, Steps, guard(_, Tests))) :-
    is_tabled(Search, Tests),
    forall(( member(base(_, _, Goals), Bases) ; member(step(_, Goals, _), Steps) ),
           is_tabled(Search, Goals)).

meets_base(World, Bases, Graph) :-
    member(_-(Inputs-Outputs), Graph.states),
    member(base(Inputs, Outputs, Goals), Bases),
    all_hold(Goals, World).

clause_of(Search, Theory, Head-Body) :-
    parts(Theory, State, Before0, Calls, After0),
    partition(is_equality, Before0, Equalities, Before1),
    maplist(call, Equalities),
    maplist(maplist(plain_goal(Search.world)), [Before1, After0], [Before, After]),
    maplist(atom_state(Search.task.head), [Head|Recursive], [State|Calls]),
    append([Before, Recursive, After], Goals),
    ( Goals == [] -> Body = true ; comma_list(Body, Goals) ).

is_equality(_ = _).

parts(passing(Bases, _, _), Inputs-Outputs, Goals, [], []) :-
    member(base(Inputs, Outputs, Goals), Bases).
parts(passing(_, Steps, guard(Passed, Tests)), Inputs-Outputs, Before, [Next-Outputs], After) :-
    member(step(Inputs, Goals, Next), Steps),
    ( Tests == [] -> true ; Outputs = Passed ),
    (   member(Output, Passed),
        occurs_in(Output, Tests)
    ->  Before-After = Goals-Tests
    ;   append(Goals, Tests, Before),
        After = []
    ).
parts(building(base(Inputs, Outputs, Goals), _), Inputs-Outputs, Goals, [], []).
parts(building(_, Cases), Inputs-Outputs, Before, [Next-Results], After) :-
    member(step(Inputs, Before, Next)-finish(Results, After, Outputs), Cases).
