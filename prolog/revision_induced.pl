:- module(revision_induced,
          [ induced/6                   % +World, +State, +Predicate, +Scope, +Pivot, -Goals
          ]).
:- use_module(bias, [bias/5]).
:- use_module(bitsets, [members/2]).
:- use_module(deadlines, [deadline/2, time_left/2]).
:- use_module(goals, [conjuncts/2]).
:- use_module(program, [ensure/2, prepare/3]).
:- use_module(revision_features, [bindings_of/3, has_values/2, usable/4]).
:- use_module(revision_programs, [install/2]).
:- use_module(revision_world, [cell/3, remembered/4]).
:- use_module(rule_search, [search_rules/5]).
:- use_module(samples, [pooled_cases/4, sample/3]).
:- use_module(store, [with_facts/3]).
:- use_module(variables, [among/2]).
:- use_module(library(apply), [include/3, maplist/3]).
:- use_module(library(lists), [append/3, member/2, select/3]).

/** <module> New relational rules, from the search of induction

The calls that reach a site become examples: positive where a wrongly decided example wants the site
to hold, and negative where an example would be spoilt by that.
*/

most_examples(600).                         % of each sign
most_seconds(5).

%!  induced(+World, +State, +Predicate, +Scope, +Pivot, -Goals) is nondet.
%
%   Goals are new conditions for a rule of Predicate, over the variables of Scope. The search cannot
%   call a predicate that is still wrong, so a goal like it may be exchanged for a recursive call.

induced(World, State, Name/Arity, Scope, Want-Avoid, Goals) :-
    arg(1, Scope, Known),
    include(has_values(Scope), Known, Variables),
    Variables \== [],
    bindings_of(Scope, Variables, Bindings),
    remembered(World, induced(State.key, Name/Arity, Bindings, Want, Avoid), Clauses,
               clauses(World, State.program, Name/Arity, Bindings, Want-Avoid, Clauses)),
    member(Head-Body, Clauses),
    Head =.. [_|Arguments],
    conjuncts(Body, Found),
    equated(Arguments, Variables, [], Found, Plain),
    (   Goals = Plain
    ;   select(Goal, Plain, Others),
        Goal =.. [_|Own],
        length(Own, Arity),
        Call =.. [Name|Own],
        append(Others, [Call], Goals)
    ).

%   The head of a clause may repeat a variable or hold a constant, which that of the site does not.

equated([], [], _, Goals, Goals).
equated([Argument|Arguments], [Variable|Variables], Seen, Goals0, Goals) :-
    (   var(Argument),
        \+ among(Argument, Seen)
    ->  Argument = Variable,
        Goals = Rest
    ;   Goals = [Variable = Argument|Rest]
    ),
    equated(Arguments, Variables, [Variable|Seen], Goals0, Rest).

clauses(World, Program, Predicate, Bindings, Want-Avoid, Clauses) :-
    Theory = World.theory,
    install(World, Program),
    maplist(examples(World, Bindings), [Want, Avoid], [Good, Bad]),
    findall(Group, group(Good, Bad, Group), Groups),
    (   Groups = [group(Case, Positives, Negatives)]
    ->  Facts = [],
        prepare(Theory, Case, plain)
    ;   pooled_cases(Theory, Groups, Facts, Positives-Negatives)
    ),
    usable(World, Program, Predicate, Usable),
    with_facts(Theory, Facts, searched(World, Usable, Positives, Negatives, Clauses)),
    install(World, Program).

examples(World, Bindings, Side, Examples) :-
    findall(Case-Goal,
            ( member(Values-Set, Bindings),
              Both is Set /\ Side,
              members(Both, Numbers),
              member(Number, Numbers),
              maplist(cell_at(Number), Values, Cells),
              Goal =.. ['$new'|Cells],
              ( arg(Number, World.cases, Case) -> true ; arg(1, World.cases, Case) )
            ),
            Found),
    sort(Found, Distinct),
    most_examples(Most),
    sample(Most, Distinct, Examples).

cell_at(Number, Value, Cell) :-
    cell(Value, Number, Cell).

group(Good, Bad, group(Case, Positives, Negatives)) :-
    setof(Each, Goal^( member(Each-Goal, Good) ; member(Each-Goal, Bad) ), Cases),
    member(Case, Cases),
    findall(Goal, member(Case-Goal, Good), Positives),
    findall(Goal, member(Case-Goal, Bad), Negatives).

searched(World, Usable, Positives, Negatives, Clauses) :-
    Theory = World.theory,
    ensure(Theory, plain),
    time_left(World.deadline, Left),
    most_seconds(Most),
    deadline(min(Most, Left/4), Deadline),
    append(Positives, Negatives, Examples),
    (   Positives \== [],
        Negatives \== [],
        Settings = _{use:Usable, modes:[], stuck:[], thresholds:auto},
        bias(Theory, Settings, Examples, Deadline, Bias),
        trie_new(Troubles),
        trie_new(Limits),
        Task = task{background:background(Theory, Troubles), head:Bias.head, modes:Bias.modes,
                    single:[], deadline:Deadline, negation:true, ordered:Bias.ordered, error:1,
                    longest:5, trusting:true, limits:Limits},
        search_rules(Task, Positives, Negatives, Found, _)
    ->  Clauses = Found
    ;   Clauses = []
    ).
