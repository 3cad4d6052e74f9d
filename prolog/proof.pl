:- module(proof,
          [ prove/3,                    % +Theory, +Goal, -Steps
            steps/3,                    % +Theory, +Goal, -Steps
            step_goal/2,                % +Step, -Goal
            resolved/4,                 % +Theory, +Goal, +Record, -Resolution
            clause_steps/5,             % +Theory, +Id, ?Head, -Steps, -Names
            prove_values/4,             % +Theory, +Goal, @Wanted, -Steps
            taken/2,                    % +Step, -Steps
            fired//2,                   % +Record, +Theory
            fact_kind/3,                % +Theory, +Fact, -How
            trees/4                     % +Theory, +Steps, +Max, -Trees
          ]).
:- use_module(goals).
:- use_module(program, [first_code/4, group/3, opaque/2]).
:- use_module(runtime, [at/3, late_goal/3]).
:- use_module(store, [declared_for/3, fact_place/3]).
:- use_module(translate).
:- autoload(library(apply), [maplist/3]).
:- use_module(library(lists), [append/3, member/2]).

/** <module> Proofs, recorded as they are found

The version `proof` of a predicate has one more argument, its record: the id of the clause that
succeeded, and the values of that clause's own variables. Everything else about a proof follows from
the source, so recording costs little, and the tree is built only for the proof that is wanted.

A body is seen as a list of steps, whose variables Record and Taken the recording binds:

  - cut
  - leaf(Goal): a fact, a built-in, a negation or an aggregate
  - derived(Goal, Record)
  - late(Goal, Steps): a goal built at run time
  - either(Goal, Taken, Left, Right): a disjunction; Taken is `left` or `right`
  - if(Goal, Arrow, Taken, Test, Then, Else): Taken is `then` or `else`
*/

%!  prove(+Theory, +Goal, -Steps) is nondet.
%
%   True when Steps record a proof of Goal. The version `proof` must be prepared.

prove(Theory, Goal, Steps) :-
    prove_values(Theory, Goal, [], Steps).

%!  prove_values(+Theory, +Goal, @Wanted, -Steps) is nondet.
%
%   As prove/3, for the proofs that leave no value of an empty cell in Wanted.

prove_values(Theory, Goal, Wanted, Steps) :-
    catch(prove(Theory, query, Goal, Steps),
          error(empty_cell(_), _),
          kleene:certain(Theory, Goal, Wanted, Steps)).

:- public prove/4, justify/2.

prove(Theory, Where, Goal0, Steps) :-
    at(Where, Goal0, late_goal(Theory, Goal0, Goal)),
    steps(Theory, Goal, Steps),
    running(Theory, Where, Context),
    recording(Steps, Context, Code),
    call(Theory:Code).

%!  steps(+Theory, +Goal, -Steps) is det.

steps(Theory, Goal, Steps) :-
    conjuncts(Goal, Goals),
    each_step(Goals, Theory, Steps).

each_step([], _, []).
each_step([Goal|Goals], Theory, [Step|Steps]) :-
    goal_kind(Theory, Goal, Kind),
    once(step(Kind, Goal, Theory, Step)),
    each_step(Goals, Theory, Steps).

step(rules, Goal, _, derived(Goal, _)).
step(late, Goal, _, late(Goal, _)).
step(test, !, _, cut).
step(control(_), call(Goal), _, late(Goal, _)) :-
    var(Goal).
step(Kind, Goal, Theory, if(Goal, Arrow, _, TestSteps, ThenSteps, ElseSteps)) :-
    memberchk(Kind, [control(_), meta(_)]),
    conditional(Goal, Arrow, Test, Then, Else),
    \+ has_cut(Test),
    steps(Theory, Test, TestSteps),
    steps(Theory, Then, ThenSteps),
    steps(Theory, Else, ElseSteps).
step(control(_), (Left ; Right), Theory, either((Left ; Right), _, LeftSteps, RightSteps)) :-
    \+ conditional((Left ; Right), _, _, _, _),
    steps(Theory, Left, LeftSteps),
    steps(Theory, Right, RightSteps).
step(_, Goal, _, leaf(Goal)).

%!  step_goal(+Step, -Goal) is det.

step_goal(Step, Goal) :-
    (   Step == cut
    ->  Goal = !
    ;   arg(1, Step, Goal)
    ).

%!  taken(+Step, -Steps) is semidet.
%
%   True when Step is a choice, and Steps are the branch that its proof took.

taken(either(_, Taken, Left, Right), Steps) :-
    ( Taken == left -> Steps = Left ; Steps = Right ).
taken(if(Goal, _, Taken, Test, Then, Else), Steps) :-
    (   Taken == then
    ->  append(Test, Then, Steps)
    ;   conditional(Goal, _, Failed, _, _),
        Steps = [leaf(\+ Failed)|Else]
    ).
taken(late(_, Steps), Steps).

                 /*******************************
                 *          RECORDING           *
                 *******************************/

:- multifile program:predicate_code/4, program:forget/2.

program:predicate_code(proof, Context, Head, Item) :-
    Theory = Context.theory,
    retractall(Theory:'$shape'(_, Head, _, _)),
    renamed('$proof', Head, [Record], Recorder),
    (   Item = dynamic(Recorder)
    ;   recorder_code(Context, Head, Record, Recorder, Item)
    ).

program:forget(Theory, _) :-
    once(group(Theory, _, _)),
    no_justifications.

recorder_code(Context, Head, Record, Recorder, Item) :-
    Theory = Context.theory,
    (   opaque(Theory, Head)
    ->  Record = opaque,
        Item = (Recorder :- Head)
    ;   group(Theory, Head, Group)
    ->  renamed('$justifying', Head, [], Tabled),
        ( nb_current(justified, _) -> true ; no_justifications ),
        (   Item = dynamic(Tabled)
        ;   Item = table(Tabled)
        ;   keeping(Head, Record, Keep),
            Item = (Recorder :- program:ordered(Theory:Tabled, Head), Keep)
        ;   recording_clause(Context.put(group, Group), Head, Own, Code),
            Item = (Tabled :- Code, proof:justify(Head, Own))
        )
    ;   declared_for(Theory, first, Head)
    ->  renamed('$first proof', Head, [Record], Rules),
        (   Item = dynamic(Rules)
        ;   first_code(Context, Head, '$first proof'-[Record], Code),
            Item = (Recorder :- Code)
        ;   recorder_clause(Context, Head, Record, Rules, Item)
        )
    ;   recorder_clause(Context, Head, Record, Recorder, Item)
    ).

recorder_clause(Context, Head, Record, Recorder, (Recorder :- Body)) :-
    recording_clause(Context, Head, Own, Code),
    with_record(Code, Record = Own, Body).

%   The record is built as late as it can be, so that a clause that fails pays nothing for it.
%   A last call stays the last.

with_record(Code, Unify, Body) :-
    conjuncts(Code, Goals0),
    (   append(Before, [Last], Goals0),
        functor(Last, Name, _),
        sub_atom(Name, 0, _, _, '$proof ')
    ->  append(Before, [Unify, Last], Goals)
    ;   append(Goals0, [Unify], Goals)
    ),
    (   Goals = [First|Rest],
        First == Unify
    ->  call(Unify),
        conjunction(Rest, Body)
    ;   conjunction(Goals, Body)
    ).

recording_clause(Context, Head, Record, Code) :-
    Theory = Context.theory,
    definition(Theory, rule(Head, Body, Id, Names)),
    (   Id == fact
    ->  Record-Code = fact-true,
        assertz(Theory:'$shape'(fact, Head, fact, []-[]))
    ;   steps(Theory, Body, Steps),
        term_variables(Head, Given),
        term_variables(Given+Steps, All),
        append(Given, Own, All),
        compound_name_arguments(Record, '$by', [Id|Own]),
        assertz(Theory:'$shape'(Id, Head, Record, Steps-Names)),
        recording(Steps, Context.put(where, Id), Code)
    ).

recording(Steps, Context, Code) :-
    recording_goals(Steps, Context, Goals),
    conjunction(Goals, Code).

recording_goals([], _, []).
recording_goals([Step|Steps], Context, [Code|Codes]) :-
    step_code(Step, Context, Code),
    recording_goals(Steps, Context, Codes).

step_code(cut, _, !).
step_code(leaf(Goal), Context, Code) :-
    code(Context.put(group, []), Goal, Code).
step_code(derived(Goal, Record), Context, Code) :-
    (   in_group(Context, Goal)
    ->  renamed('$justifying', Goal, [], Tabled),
        Code = (Tabled, Keep),
        keeping(Goal, Record, Keep)
    ;   renamed('$proof', Goal, [Record], Call),
        call_code(Call, Code)
    ).
step_code(late(Goal, Steps), Context, proof:prove(Theory, Where, Goal, Steps)) :-
    _{theory:Theory, where:Where} :< Context.
step_code(either(_, Taken, Left, Right), Context, Code) :-
    recording(Left, Context, LeftCode),
    recording(Right, Context, RightCode),
    Code = (LeftCode, Taken = left ; RightCode, Taken = right).
step_code(if(_, Arrow, Taken, Test, Then, Else), Context, (If ; ElseCode, Taken = else)) :-
    recording(Test, Context, TestCode),
    recording(Then, Context, ThenCode),
    recording(Else, Context, ElseCode),
    If =.. [Arrow, TestCode, (ThenCode, Taken = then)].

%   The record of a tabled goal is its answer as it is now, before any later goal binds more of it.
%   Constants need no copy, and atomic/1 finds them without the cost of a call.

keeping(Goal, Record, ( Constant -> Record = '$tabled'(Goal) ; Copy )) :-
    term_variables(Goal, Variables),
    maplist(atomic_test, Variables, Tests),
    conjunction(Tests, Constant),
    Copy = system:copy_term('$tabled'(Goal), Record).

atomic_test(Variable, atomic(Variable)).

%   A tabled answer keeps the first record that any table finds for it. That record rests only on
%   answers found before it, so following records never goes round in a circle.

justify(Answer, Record) :-
    nb_getval(justified, Records),
    (   trie_lookup(Records, Answer, _)
    ->  true
    ;   trie_insert(Records, Answer, Answer-Record)
    ).

no_justifications :-
    findall(Trie, nb_current(justified, Trie), Tries),
    trie_new(Records),
    nb_setval(justified, Records),
    forall(member(Trie, Tries), trie_destroy(Trie)).

                 /*******************************
                 *           REPLAY             *
                 *******************************/

%!  resolved(+Theory, +Goal, +Record, -Resolution) is det.
%
%   Resolution says how Goal was proved: clause(Id, Steps), `fact`, or `opaque` if the record
%   does not tell.

resolved(Theory, Goal, Record, Resolution) :-
    (   atom(Record)
    ->  Resolution = Record
    ;   Record = '$tabled'(Answer)
    ->  justification(Answer, Goal, First),
        resolved(Theory, Goal, First, Resolution)
    ;   arg(1, Record, Id),
        once(Theory:'$shape'(Id, Goal, Record, Steps-_)),
        Resolution = clause(Id, Steps)
    ).

%!  fired(+Record, +Theory)// is det.
%
%   The ids of the rules in a proof, outermost first. It reads the record alone, which is much
%   quicker than building the tree.

fired(Record, Theory) -->
    (   { \+ compound(Record) }
    ->  []
    ;   { compound_name_arguments(Record, '$by', [Id|Parts]) }
    ->  [Id],
        each_fired(Parts, Theory)
    ;   { Record = '$tabled'(Answer) }
    ->  { justification(Answer, _, First) },
        fired(First, Theory)
    ;   { Record = [Step|_], callable(Step), functor(Step, Kind, _, _), step_kind(Kind) }
    ->  findall(Id, late_rule(Record, Theory, Id))
    ;   []
    ).

step_kind(Kind) :- memberchk(Kind, [leaf, derived, late, either, if]).

late_rule(Steps, Theory, Id) :-
    member(Step, Steps),
    (   Step = derived(_, Record)
    ->  phrase(fired(Record, Theory), Ids),
        member(Id, Ids)
    ;   taken(Step, Branch),
        late_rule(Branch, Theory, Id)
    ).

each_fired([], _) --> [].
each_fired([Part|Parts], Theory) -->
    ( { compound(Part) } -> fired(Part, Theory) ; [] ),
    each_fired(Parts, Theory).

justification(Answer, Instance, Record) :-
    nb_getval(justified, Records),
    trie_lookup(Records, Answer, Instance-Record).

%!  clause_steps(+Theory, +Id, ?Head, -Steps, -Names) is det.
%
%   A fresh copy of the clause Id.

clause_steps(Theory, Id, Head, Steps, Names) :-
    once(Theory:'$shape'(Id, Head, _, Steps-Names)).

%!  trees(+Theory, +Steps, +Max, -Trees) is det.
%
%   Trees are terms step(Goal, How, Children), where How is rule(Place), fact(Place), `builtin`,
%   `negation` or `opaque`. A proof of more than Max steps is an error.

trees(Theory, Steps, Max, Trees) :-
    trees(Steps, Theory, budget(Max, Max), Trees, []).

trees([], _, _) --> [].
trees([Step|Steps], Theory, Budget) -->
    { spend(Budget) },
    (   { taken(Step, Branch) }
    ->  trees(Branch, Theory, Budget)
    ;   tree(Step, Theory, Budget)
    ),
    trees(Steps, Theory, Budget).

tree(cut, _, _) --> [].
tree(leaf(Goal), Theory, _) -->
    { leaf_kind(Theory, Goal, How) },
    [step(Goal, How, [])].
tree(derived(Goal, Record), Theory, Budget) -->
    { resolved(Theory, Goal, Record, Resolution),
      (   Resolution = clause(Id, Steps)
      ->  How = rule(Id),
          trees(Steps, Theory, Budget, Children, [])
      ;   Children = [],
          ( Resolution == fact -> fact_kind(Theory, Goal, How) ; How = opaque )
      )
    },
    [step(Goal, How, Children)].

leaf_kind(Theory, Goal, How) :-
    (   goal_kind(Theory, Goal, facts)
    ->  fact_kind(Theory, Goal, How)
    ;   Goal = (\+ _)
    ->  How = negation
    ;   How = builtin
    ).

%!  fact_kind(+Theory, +Fact, -How) is det.

fact_kind(Theory, Fact, fact(Place)) :-
    ( ground(Fact), fact_place(Theory, Fact, Place) -> true ; Place = 0 ).

spend(Budget) :-
    arg(1, Budget, Left0),
    (   Left0 > 0
    ->  Left is Left0-1,
        setarg(1, Budget, Left)
    ;   arg(2, Budget, Max),
        throw(error(too_large(proof, Max), _))
    ).
