:- module(tries,
          [ trie_rules/6                % +Theory, +Head, +Training, -Rule, -Helpers, -Account
          ]).
:- use_module(deadlines, [is_over/1]).
:- use_module(goals, [conjunction/2]).
:- use_module(prelude, [guarded_catch/3, with_trie/2]).
:- use_module(resolvents, [start/3, transitions/3, with_unfolder/3]).
:- use_module(support, [spare_name/4]).
:- use_module(translate, [code/3, running/3]).
:- use_module(variables, [among/2]).
:- use_module(verdicts, [groundness/2]).
:- use_module(library(apply), [foldl/5, include/3, maplist/3]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module(library(aggregate), [aggregate_all/3]).

/** <module> A decision trie of the tests that the training goals go through

Each path is a learned rule. One that ends in `proved` is a generalized proof, and a node at which
no test succeeds is a generalized failure. A path that no goal has taken, or that does not pay, ends
in `unknown`, and leaves the goal to the theory.

A node is a state of resolvents.pl. Paths meet again only where a part of the goal is taken apart,
so a loop in the trie follows a list or a term of any length, and always ends.

A learner is learner(Theory, Unfolder, Table, Deadline). Its Table has, for the Id of a node:

  - state(Id): the Number of its state, and which of its parameters are parts of the goal
  - node(Id): `proved`, `unknown`, or Parameters-Edges, with edge(Test, Code, Id, Arguments)
  - use(Id): how many goals came there, and how many of them the trie settled
*/

most_steps(500).                            % for one goal
most_entries(100000).                       % in the table

%!  trie_rules(+Theory, +Head, +Training, -Rule, -Helpers, -Account) is semidet.
%
%   Rule is a verdict rule for Head, which calls the clauses Helpers. Training is training(Each,
%   Saving, Deadline): Each gives the ground goals on backtracking, and settling one saves Saving
%   inferences. Account has the numbers of nodes that are kept and dropped.

trie_rules(Theory, Head, Training, Rule, Helpers, Account) :-
    with_unfolder(Theory, Head, learn(Theory, Head, Training, Rule, Helpers, Account)).

learn(Theory, Head, training(Each, Saving, Deadline), Rule, Helpers, Account, Unfolder) :-
    start(Unfolder, Head, '$rest'(Number, Arguments)),
    maplist(part_of(Arguments), Arguments, Marks),
    Learner = learner(Theory, Unfolder, Table, Deadline),
    with_trie(Table,
              (   node_id(Table, root, Number-Marks, Root),
                  train(Learner, Each, Head, Root, Arguments),
                  findall(Id, pays(Table, Saving, Id), Kept),
                  memberchk(Root, Kept),
                  aggregate_all(count, trie_gen(Table, use(_), _), Seen),
                  written(Learner, Head, Kept, Root-Arguments, Rule, Helpers)
              )),
    length(Kept, Count),
    Dropped is Seen-Count,
    Account = nodes(Count, Dropped).

%   Training stops early if the trie settles few goals or keeps growing fast, as when each goal
%   takes a way of its own.

train(Learner, Each, Head, Root, Arguments) :-
    Learner = learner(_, _, Table, Deadline),
    \+ \+ ignore(( call(Each, Head),
                   follow(Learner, Root, Arguments),
                   (   trie_lookup(Table, use(Root), Goals-Settled)
                   ->  ( is_over(Deadline) ; Goals >= 3, Settled < Goals/4 ; sprawls(Table, Goals) )
                   ;   true
                   )
                 )).

sprawls(Table, Goals) :-
    trie_property(Table, value_count(Entries)),
    Entries > 15000 + 100*Goals.

follow(Learner, Root, Arguments) :-
    Walk = walk(0, false, []),
    (   guarded_catch(walk(Root, Arguments, Learner, Walk), _, ( nb_setarg(2, Walk, true), fail ))
    ->  Settled = 1
    ;   ( arg(2, Walk, true) -> Settled = 0 ; Settled = 1 )
    ),
    arg(3, Walk, Visited),
    sort(Visited, Ids),
    arg(3, Learner, Table),
    forall(member(Id, Ids), count_use(Table, Id, Settled)).

count_use(Table, Id, Settled) :-
    ( trie_lookup(Table, use(Id), Goals0-Settled0) -> true ; Goals0-Settled0 = 0-0 ),
    Goals is Goals0+1,
    Total is Settled0+Settled,
    trie_update(Table, use(Id), Goals-Total).

%   walk(+Id, +Arguments, +Learner, !Walk): Walk is walk(Steps, IsUnknown, Visited).

walk(Id, Arguments, Learner, Walk) :-
    Walk = walk(Steps0, _, Visited),
    Steps is Steps0+1,
    nb_setarg(1, Walk, Steps),
    most_steps(Most),
    (   Steps =< Most,
        node(Learner, Id, Node),
        Node \== unknown
    ->  nb_setarg(3, Walk, [Id|Visited]),
        (   Node == proved
        ->  true
        ;   Node = Arguments-Edges,
            member(edge(_, Code, Next, Given), Edges),
            arg(1, Learner, Theory),
            call(Theory:Code),
            walk(Next, Given, Learner, Walk)
        )
    ;   nb_setarg(2, Walk, true),
        fail
    ).

                 /*******************************
                 *           GROWING            *
                 *******************************/

node(Learner, Id, Node) :-
    arg(3, Learner, Table),
    (   trie_lookup(Table, node(Id), Node)
    ->  true
    ;   ( grown(Learner, Id, Grown) -> Node = Grown ; Node = unknown ),
        trie_insert(Table, node(Id), Node)
    ).

grown(Learner, Id, Node) :-
    Learner = learner(Theory, Unfolder, Table, Deadline),
    most_entries(Most),
    Id < Most,
    \+ is_over(Deadline),
    trie_lookup(Table, state(Id), Number-Marks),
    (   trie_lookup(Table, transitions(Number), Transitions)
    ->  true
    ;   transitions(Unfolder, '$rest'(Number, Marks), Transitions),
        trie_insert(Table, transitions(Number), Transitions)
    ),
    (   Transitions == proved
    ->  Node = proved
    ;   foldl(parameter, Marks, Parameters, Parts, []),
        Values =.. [values|Parameters],
        mapsubterms(valued(Values), Transitions, Valued),
        running(Theory, 0, Context),
        foldl(edge(Context, Table, Id, Parts), Valued, Edges, 1, _),
        Node = Parameters-Edges
    ).

parameter(part, Parameter, [Parameter|Parts], Parts).
parameter(other, _, Parts, Parts).

valued(Values, '$given'(Number), Value) :-
    arg(Number, Values, Value).

edge(Context, Table, From, Parts0, Test-'$rest'(Number, Given), Edge, Place, NextPlace) :-
    NextPlace is Place+1,
    Edge = edge(Test, Code, To, Given),
    code(Context, Test, Code),
    (   Test = (Whole = Pattern),
        among(Whole, Parts0),
        compound(Pattern),
        \+ among(Whole, Given)
    ->  Parts-Origin = (Pattern-Parts0)-any
    ;   Parts-Origin = Parts0-(From/Place)
    ),
    maplist(part_of(Parts), Given, Marks),
    node_id(Table, Origin, Number-Marks, To).

part_of(Parts, Variable, Mark) :-
    ( among(Variable, Parts) -> Mark = part ; Mark = other ).

node_id(Table, Origin, State, Id) :-
    (   trie_lookup(Table, id(Origin, State), Id)
    ->  true
    ;   trie_property(Table, value_count(Id)),
        trie_insert(Table, id(Origin, State), Id),
        trie_insert(Table, state(Id), State)
    ).

                 /*******************************
                 *           KEEPING            *
                 *******************************/

%   A node is kept if its savings, times their frequency, exceed the cost of matching it. The goal
%   that made it counts for half, as it is known to have come once.

pays(Table, Saving, Id) :-
    trie_gen(Table, use(Id), Goals-Settled),
    trie_lookup(Table, node(Id), _-Edges),
    include(is_computed, Edges, Tests),
    length(Tests, Cost),
    (Settled-0.5)*Saving > Goals*(Cost+1).

is_computed(edge(Test, _, _, _)) :-         % a unification is one step of an index
    Test \= (_ = _).

written(learner(Theory, _, Table, _), Head, Kept, Root-Arguments, Rule, Helpers) :-
    functor(Head, Name, _),
    spare_name(Theory, Name, step, Stem),
    msort(Kept, Ids),
    foldl(name_node(Table, Stem), Ids, _, 1, _),
    onward(Table, Root, Arguments, Found, Goals),
    conjunction(Goals, Start),
    groundness(Head, Ground),
    Decide = ( Start -> Found == true, Verdict = true ; Verdict = false ),
    Rule = (Head = Verdict :- Ground, Decide),
    findall(Clause, ( member(Id, Ids), node_clause(Table, Id, Clause) ), Helpers).

%   A node of a single test needs no predicate: it is written where it is reached.

name_node(Table, Stem, Id, _, Number, Next) :-
    (   is_passage(Table, 4, Id)
    ->  Next = Number,
        trie_insert(Table, name(Id), [])
    ;   Next is Number+1,
        atom_concat(Stem, Number, Name),
        trie_insert(Table, name(Id), Name)
    ).

is_passage(Table, Most, Id) :-              % and not part of a loop of them
    Most > 0,
    Fewer is Most-1,
    trie_lookup(Table, node(Id), _-[edge(_, _, Next, _)]),
    ( trie_lookup(Table, node(Next), _-[_]) -> is_passage(Table, Fewer, Next) ; true ).

onward(Table, Id, Arguments, Found, Goals) :-
    (   trie_lookup(Table, name(Id), Name)
    ->  (   Name == []
        ->  trie_lookup(Table, node(Id), Arguments-[edge(Test, _, Next, Given)]),
            Goals = [Test|Rest],
            onward(Table, Next, Given, Found, Rest)
        ;   append(Arguments, [Found], All),
            Call =.. [Name|All],
            Goals = [Call]
        )
    ;   trie_lookup(Table, state(Id), Number-_),
        trie_lookup(Table, transitions(Number), proved)
    ->  Goals = [Found = true]
    ;   Goals = [Found = unknown]
    ).

%   The likeliest tests come first.

node_clause(Table, Id, (Head :- Body)) :-
    trie_lookup(Table, name(Id), Name),
    Name \== [],
    trie_lookup(Table, node(Id), Parameters-Edges),
    append(Parameters, [Found], Arguments),
    Head =.. [Name|Arguments],
    maplist(way(Table, Found), Edges, Rated),
    sort(1, @>=, Rated, Sorted),
    pairs_values(Sorted, Ways),
    (   Ways == []
    ->  Body = fail
    ;   member(Goals, Ways),
        way_body(Goals, Body)
    ).

way(Table, Found, edge(Test, _, Next, Given), Uses-[Test|Goals]) :-
    onward(Table, Next, Given, Found, Goals),
    (   Goals == [Found = unknown]
    ->  Uses = -1
    ;   trie_lookup(Table, use(Next), Uses-_)
    ->  true
    ;   Uses = 0
    ).

%   The unifications at the start of a body are made in the head.

way_body(Goals, Body) :-
    (   Goals = [Left = Right|Rest],
        unify_with_occurs_check(Left, Right)
    ->  way_body(Rest, Body)
    ;   conjunction(Goals, Body)
    ).
