:- module(regress,
          [ regress/4,                  % +Theory, +Node, -Head, -Conditions
            enclosed_cuts/2,            % +Node0, -Node
            equations/3,                % +Goal, +Head, -Equations
            split_at_cut/3              % +Goals, -Before, -After
          ]).
:- use_module(goals).
:- use_module(store, [declared_for/3, most_general/2]).
:- use_module(variables, [among/2]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [append/3, member/2]).

/** <module> From a generalized proof to the conditions under which the theory would repeat it

The conditions stand in the order in which Prolog meets them, and each unification is a condition
too. Read as a clause body, they have no answer that the theory lacks, however they are called.
Control becomes guards, in three forms that simplify.pl settles once it knows what is bound:

  - '$commit'(Goal, Conditions): the first solution of Goal, which the proof found by Conditions
  - '$unless'(Goal, Equations, Before, After): an earlier clause for Goal does not reach its cut
  - '$first'(Goal, Conditions): a `@first` Goal, which Conditions prove if its keys are bound
*/

%!  regress(+Theory, +Node, -Head, -Conditions) is det.

regress(Theory, Node, Head, Conditions) :-
    arg(1, Node, Head),
    phrase(node(Node, Theory), Conditions).

nodes([], _) --> [].
nodes([Node|Nodes], Theory) -->
    node(Node, Theory),
    nodes(Nodes, Theory).

node(kept(Goal), _) --> [Goal].
node(branch(_, Nodes), Theory) --> nodes(Nodes, Theory).
node(late(_, Equation, Nodes), Theory) --> [Equation], nodes(Nodes, Theory).
node(committed(Test, Nodes), Theory) -->
    { phrase(nodes(Nodes, Theory), Conditions) },
    ['$commit'(Test, Conditions)].
node(fact(Goal, Fact), Theory) -->
    resolution(Goal, rule(Fact, true, fact, []), [], Theory).
node(clause(Goal, Id, Head, Nodes, _), Theory) -->
    { source_body(Nodes, Body) },
    resolution(Goal, rule(Head, Body, Id, _), Nodes, Theory).

source_body(Nodes, Body) :-
    maplist(source, Nodes, Goals),
    conjunction(Goals, Body).

source(Node, Goal) :-
    (   Node == cut
    ->  Goal = !
    ;   arg(1, Node, Goal)
    ).

resolution(Goal, Rule, Nodes, Theory) -->
    { declared_for(Theory, first, Goal) },
    !,
    { phrase(first_resolution(Goal, Rule, Nodes, Theory), Conditions) },
    ['$first'(Goal, Conditions)].
resolution(Goal, Rule, Nodes, Theory) -->
    { earlier_rules(Theory, Rule, Earlier),
      Rule = rule(Head, Body, _, _),
      equations(Goal, Head, Equations),
      phrase(path(Nodes), Path)
    },
    not_cut_off(Earlier, Goal),
    Equations,
    body(Body, Path, Theory).

%   The value of a `@first` predicate does not depend on how it is called, so a constant one can be
%   given before anything else.

first_resolution(Goal, Rule, Nodes, Theory) -->
    { Rule = rule(Head, Body, _, _),
      earlier_rules(Theory, Rule, Earlier),
      keys_value(Goal, Keys, Asked),
      keys_value(Head, _, Value),
      with_value(Goal, Found, Open),
      equations(Open, Head, Equations)
    },
    ( { ground(Value) } -> [Asked = Value] ; [] ),
    [ground(Keys)],
    none_applies(Earlier, Goal),
    Equations,
    node(committed(Body, Nodes), Theory),
    [Asked = Found].

none_applies([], _) --> [].
none_applies([Head-Body|Earlier], Goal) -->
    { with_value(Goal, _, Open),
      equations(Open, Head, Equations),
      conjunction(Equations, Match)
    },
    [\+ (Match, Body)],
    none_applies(Earlier, Goal).

%   earlier_rules(+Theory, +Rule, -Earlier): the clauses before Rule, as Head-Body.

earlier_rules(Theory, rule(Own, _, Id, _), Earlier) :-
    most_general(Own, Head),
    (   goal_kind(Theory, Head, rules)
    ->  findall(Head-Body, rule_before(Theory, Own, Id, Head, Body), Earlier)
    ;   Earlier = []
    ).

rule_before(Theory, Own, OwnId, Head, Body) :-
    definition(Theory, rule(Head, Body, Id, _)),
    (   Id == OwnId,
        ( Id \== fact ; Head == Own )
    ->  !,
        fail
    ;   true
    ).

not_cut_off([], _) --> [].
not_cut_off([Head-Body|Earlier], Goal) -->
    { findall(Head-Before-After, cut_path(Body, Before, After), Paths) },
    unless_each(Paths, Goal),
    not_cut_off(Earlier, Goal).

unless_each([], _) --> [].
unless_each([Head-Before-After|Paths], Goal) -->
    { equations(Goal, Head, Equations) },
    ['$unless'(Goal, Equations, Before, After)],
    unless_each(Paths, Goal).

%!  equations(+Goal, +Head, -Equations) is det.
%
%   Equations unify Goal with Head, a fresh copy of a clause's. An argument of Head that is a new
%   variable is bound at once, which cannot be seen from outside.

equations(Goal, Head, Equations) :-
    Goal =.. [_|Arguments],
    Head =.. [_|Parameters],
    equations(Arguments, Parameters, Goal, Equations).

equations([], [], _, []).
equations([Argument|Arguments], [Parameter|Parameters], Seen, Equations) :-
    (   var(Parameter),
        \+ among(Parameter, Seen)
    ->  Parameter = Argument,
        Equations = Rest
    ;   Equations = [Argument = Parameter|Rest]
    ),
    equations(Arguments, Parameters, Seen+Parameter, Rest).

                 /*******************************
                 *             CUTS             *
                 *******************************/

%!  enclosed_cuts(+Node0, -Node) is det.
%
%   In Node, a body with a cut inside a choice is one condition, call(Body). This is for proofs
%   where another way through the body reaches a cut too, so that only their order decides.

enclosed_cuts(Node0, Node) :-
    (   Node0 = clause(Goal, Id, Head, Nodes0, Names)
    ->  Node = clause(Goal, Id, Head, Nodes, Names),
        (   member(Inner, Nodes0),
            Inner \== cut,
            source(Inner, Choice),
            has_cut(Choice)
        ->  source_body(Nodes0, Body),
            Nodes = [kept(call(Body))]
        ;   maplist(enclosed_cuts, Nodes0, Nodes)
        )
    ;   memberchk(Node0-Node, [branch(G, Nodes0)-branch(G, Nodes),
                               committed(G, Nodes0)-committed(G, Nodes),
                               late(G, Shape, Nodes0)-late(G, Shape, Nodes)])
    ->  maplist(enclosed_cuts, Nodes0, Nodes)
    ;   Node = Node0
    ).

%   path(+Nodes)// opens the branches that hold a cut, so that each cut taken is in the list.

path([]) --> [].
path([Node|Nodes]) -->
    (   { Node = branch(Goal, Inner), has_cut(Goal) }
    ->  path(Inner)
    ;   [Node]
    ),
    path(Nodes).

%   body(+Body, +Path, +Theory)//: no other way through Body reaches a cut, and the goals before
%   the cut of Path give their first solution.

body(Body, Path, Theory) -->
    (   { \+ has_cut(Body) }
    ->  nodes(Path, Theory)
    ;   { split_at_cut(Path, cut, Taken, Rest) }
    ->  { maplist(guard_source, Taken, Before),
          cut_paths(Body, Paths),
          once(( append(Others0, [Own-After|Others1], Paths), Own == Before )),
          append(Others0, Others1, Others),
          conjunction(Before, Test),
          conjunction(After, Remainder)
        },
        none_reached(Others),
        node(committed(Test, Taken), Theory),
        body(Remainder, Rest, Theory)
    ;   { cut_paths(Body, Paths) },
        none_reached(Paths),
        nodes(Path, Theory)
    ).

guard_source(Node, Goal) :-
    (   Node = committed(Test, _)
    ->  Goal = once(Test)
    ;   source(Node, Goal)
    ).

none_reached([]) --> [].
none_reached([Before-_|Paths]) -->
    { conjunction(Before, Goal) },
    [\+ Goal],
    none_reached(Paths).

cut_paths(Body, Paths) :-
    findall(Body-(Before-After), cut_path(Body, Before, After), Copies),
    maplist(same_body(Body), Copies, Paths).

same_body(Body, Body-Path, Path).

%   cut_path(+Body, -Before, -After) is nondet.
%
%   Body can reach a cut, for the first time, through the goals Before; the goals After follow it.

cut_path(Body, Before, After) :-
    conjuncts(Body, Goals),
    path_to_cut(Goals, Before, After).

path_to_cut([Goal|Goals], Before, After) :-
    (   Goal == !
    ->  Before-After = []-Goals
    ;   has_cut(Goal)
    ->  way_through(Goal, Way),
        append(Way, Goals, Opened),
        path_to_cut(Opened, Before, After)
    ;   Before = [Goal|Rest],
        path_to_cut(Goals, Rest, After)
    ).

way_through(Goal, Way) :-
    (   conditional(Goal, Arrow, Test, Then, Else)
    ->  (   ( has_cut(Test) -> Soft = call(Test) ; Soft = Test ),
            ( Arrow == (->) -> Way = [once(Test)|Rest] ; Way = [Soft|Rest] ),
            conjuncts(Then, Rest)
        ;   Way = [\+ Test|Rest],
            conjuncts(Else, Rest)
        )
    ;   Goal = (Left ; Right),
        ( conjuncts(Left, Way) ; conjuncts(Right, Way) )
    ).

%!  split_at_cut(+Goals, -Before, -After) is semidet.

split_at_cut(Goals, Before, After) :-
    split_at_cut(Goals, !, Before, After).

split_at_cut(List, Cut, Before, After) :-
    once(( append(Before, [Member|After], List), Member == Cut )).
