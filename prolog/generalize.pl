:- module(generalize,
          [ generalize/3,               % +Theory, +Step, -Node
            general_tree/3,             % +Theory, +Node, -Tree
            children/2,                 % +Node, -Nodes
            node_names/2                % +Node, -Names
          ]).
:- use_module(goals).
:- use_module(proof, [clause_steps/5, fact_kind/3, resolved/4, step_goal/2, steps/3, trees/4]).
:- use_module(runtime, [late_goal/3]).
:- use_module(store, [declared/2, declared_for/3, most_general/2, varies/2]).
:- use_module(translate, [query_code/4]).
:- use_module(variables, [among/2]).
:- use_module(library(apply), [include/3, maplist/4]).
:- use_module(library(lists), [append/3]).

/** <module> Generalizing a proof

The proof of an example is replayed on a goal whose arguments are all variables, through fresh
copies of the same clauses, down to the operational goals. A clause's head is not yet unified with
its goal: where that happens matters to a cut or a negation, so regress.pl decides. The nodes are:

  - cut
  - kept(Goal): an operational goal, a built-in or a negation
  - fact(Goal, Fact): a fact of the theory
  - clause(Goal, Id, Head, Nodes, Names)
  - branch(Goal, Nodes): the way that the proof took through a choice
  - committed(Test, Nodes): the test of an if-then-else, which has one solution at most
  - late(Goal, Closure = Shape, Nodes): a goal that was built at run time
*/

%!  generalize(+Theory, +Step, -Node) is det.
%
%   Node is the generalization of Step, the proof of a goal for one of the theory's predicates.

generalize(Theory, Step, Node) :-
    step_goal(Step, Example),
    most_general(Example, Goal),
    (   Step = derived(_, Record)
    ->  unfolded(Theory, Example, Record, Goal, Node)
    ;   node(Theory, Step, leaf(Goal), Node)
    ).

%   node(+Theory, +Specific, +General, -Node): the two steps are instances of one in the source.

node(_, cut, _, cut) :-
    !.
node(Theory, leaf(Instance), leaf(Goal), Node) :-
    goal_kind(Theory, Goal, facts),
    !,
    fact_node(Theory, Instance, Goal, Node).
node(Theory, derived(Instance, Record), derived(Goal, _), Node) :-
    \+ operational(Theory, Instance),
    !,
    unfolded(Theory, Instance, Record, Goal, Node).
node(Theory, either(_, Taken, Left, Right), either(Goal, _, Left1, Right1), branch(Goal, Nodes)) :-
    !,
    (   Taken == left
    ->  nodes(Theory, Left, Left1, Nodes)
    ;   nodes(Theory, Right, Right1, Nodes)
    ).
node(Theory, if(_, _, Taken, Test, Then, Else), if(Goal, Arrow, _, Test1, Then1, Else1), Node) :-
    !,
    Node = branch(Goal, [Decision|Nodes]),
    conditional(Goal, _, Condition, _, _),
    (   Taken == then
    ->  nodes(Theory, Test, Test1, Passed),
        (   Arrow == (->)
        ->  Decision = committed(Condition, Passed)
        ;   Decision = branch(Condition, Passed)
        ),
        nodes(Theory, Then, Then1, Nodes)
    ;   Decision = kept(\+ Condition),
        nodes(Theory, Else, Else1, Nodes)
    ).
node(Theory, late(Instance, Steps), late(Goal, _), late(Goal, Closure = Shape, Nodes)) :-
    closure(Instance, Built, _),
    closure(Goal, Closure, Arguments),
    shape(Theory, Built, Shape),
    Call =.. [call, Shape|Arguments],
    late_goal(Theory, Call, General),
    steps(Theory, General, GeneralSteps),
    nodes(Theory, Steps, GeneralSteps, Nodes),
    \+ memberchk(cut, Nodes),
    !.
node(_, _, Step, kept(Goal)) :-
    step_goal(Step, Goal).

nodes(Theory, Specific, General, Nodes) :-
    maplist(node(Theory), Specific, General, Nodes).

unfolded(Theory, Instance, Record, Goal, Node) :-
    resolved(Theory, Instance, Record, Resolution),
    (   unordered_first(Theory, Goal)
    ->  Node = kept(Goal)
    ;   Resolution = clause(Id, Steps)
    ->  clause_steps(Theory, Id, Head, GeneralSteps, Names),
        nodes(Theory, Steps, GeneralSteps, Nodes),
        Node = clause(Goal, Id, Head, Nodes, Names)
    ;   Resolution == fact
    ->  fact_node(Theory, Instance, Goal, Node)
    ;   Node = kept(Goal)
    ).

%   The order of a `@first` predicate's rules does not tell which applies if facts can come among
%   them, or cuts can skip them.

unordered_first(Theory, Goal) :-
    declared_for(Theory, first, Goal),
    most_general(Goal, Head),
    once(( varies(Theory, Head) ; definition(Theory, rule(Head, Body, _, _)), has_cut(Body) )).

fact_node(Theory, Fact, Goal, Node) :-
    (   ( varies(Theory, Fact) ; operational(Theory, Fact) )
    ->  Node = kept(Goal)
    ;   Node = fact(Goal, Fact)
    ).

%   operational(+Theory, +Instance): the operationality criterion, by predicate or by rule.

operational(Theory, Instance) :-
    functor(Instance, Name, Arity),
    \+ \+ (   declared(Theory, operational(Name/Arity))
          ;   declared(Theory, operational(Instance))
          ;   declared(Theory, operational((Instance :- Condition))),
              query_code(Theory, query, Condition, Code),
              call(Code)
          ).

closure(Goal, Goal, []) :-
    var(Goal),
    !.
closure(Goal, Closure, Arguments) :-
    (   Goal =.. [call, Closure|Arguments]
    ->  true
    ;   Closure-Arguments = Goal-[]
    ).

%   shape(+Theory, +Closure, -Shape): Shape calls what Closure calls, on fresh variables.

shape(Theory, Closure, Shape) :-
    callable(Closure),
    \+ functor(Closure, >>, _),
    Closure \= _:_,
    \+ has_cut(Closure),
    most_general(Closure, Shape),
    (   goal_kind(Theory, Closure, control(Spec))
    ->  Spec =.. [_|Marks],
        Closure =.. [_|Arguments],
        Shape =.. [_|Shapes],
        maplist(argument_shape(Theory), Marks, Arguments, Shapes)
    ;   true
    ).

argument_shape(Theory, Mark, Argument, Shape) :-
    (   Mark == 0
    ->  shape(Theory, Argument, Shape)
    ;   true
    ).

%!  general_tree(+Theory, +Node, -Tree) is det.
%
%   Tree is the textbook's generalized proof tree, in the form of trees/4. This unifies the heads.

general_tree(Theory, Node, Tree) :-
    phrase(general([Node], Theory), [Tree]).

general([], _) --> [].
general([Node|Nodes], Theory) -->
    general_node(Node, Theory),
    general(Nodes, Theory).

general_node(cut, _) --> [].
general_node(kept(Goal), Theory) -->
    { goal_kind(Theory, Goal, Kind) },
    (   { memberchk(Kind, [facts, rules]) }
    ->  [step(Goal, operational, [])]
    ;   { trees(Theory, [leaf(Goal)], 1, [Tree]) },
        [Tree]
    ).
general_node(fact(Fact, Fact), Theory) -->
    { fact_kind(Theory, Fact, How) },
    [step(Fact, How, [])].
general_node(clause(Goal, Id, Goal, Nodes, _), Theory) -->
    { phrase(general(Nodes, Theory), Children) },
    [step(Goal, rule(Id), Children)].
general_node(branch(_, Nodes), Theory) --> general(Nodes, Theory).
general_node(committed(_, Nodes), Theory) --> general(Nodes, Theory).
general_node(late(_, Shape = Shape, Nodes), Theory) --> general(Nodes, Theory).

%!  node_names(+Node, -Names) is det.
%
%   The theory's names for the variables of Node, best first: those in the head of its clause, and
%   then the innermost, which is where a value is found or computed.

node_names(Node, Names) :-
    phrase(names([Node]), Inner),
    (   Node = clause(_, _, Head, _, Own)
    ->  term_variables(Head, Variables),
        include(names_one_of(Variables), Own, First),
        append(First, Inner, Names)
    ;   Names = Inner
    ).

names_one_of(Variables, _ = Variable) :-
    among(Variable, Variables).

names([]) --> [].
names([Node|Nodes]) -->
    { children(Node, Inner) },
    names(Inner),
    ( { Node = clause(_, _, _, _, Own) } -> Own ; [] ),
    names(Nodes).

%!  children(+Node, -Nodes) is det.

children(Node, Nodes) :-
    (   memberchk(Node, [clause(_, _, _, Inner, _), branch(_, Inner), committed(_, Inner),
                         late(_, _, Inner)])
    ->  Nodes = Inner
    ;   Nodes = []
    ).
