:- module(export,
          [ program/3                   % +Case, +Theory, -Clauses
          ]).
:- use_module(cells, [cell_code/2]).
:- use_module(goals, [map_subgoals/4]).
:- use_module(names, [variable_names/4]).
:- use_module(program, [prepare/3, predicate_code/4]).
:- use_module(store, [declared/2, defined/3, stored_rule/2]).
:- use_module(library(apply), [maplist/3, maplist/4]).
:- use_module(library(lists), [append/2, append/3]).

/** <module> A theory as a program for plain swipl

The program is the code that the engine runs, generated for the target `export`, followed by the
predicates of ours that it needs. Those are copied from their source, so the two cannot drift apart.
They and the generated predicates get names that start with `mlrules_`.
*/

%!  program(+Case, +Theory, -Clauses) is det.
%
%   Clauses are terms clause(Head, Body, Names). The head of a directive is `:-`.

program(Case, Theory, Clauses) :-
    prepare(Theory, Case, plain),
    trie_new(Needed),
    Export = export(Theory, Needed),
    findall(Clause, (own_item(Theory, Item, Names), exported(Export, Item, Names, Clause)), Own),
    helpers(Export, Helpers),
    append([[clause(:-, encoding(utf8), [])], Own, Helpers], Clauses).

own_item(Theory, directive(Goal), []) :-
    declared(Theory, directive(Goal)),
    Goal = use_module(_).
own_item(Theory, directive(set_prolog_flag(optimise, true)), []) :-
    is_hurried(Theory).
own_item(_, directive(create_prolog_flag(mlrules_columns, true, [])), []) :-
    current_prolog_flag(mlrules_columns, true).
own_item(Theory, Item, Names) :-
    defined(Theory, Head, Storage),
    (   predicate_property(system:Head, iso),
        Item-Names = directive(redefine_system_predicate(Head))-[]
    ;   functor(Head, Name, Arity),
        once(( \+ stored_rule(Theory, rule(Head, _, _, _))
             ; declared(Theory, dynamic(Name/Arity))
             )),
        Item-Names = directive(dynamic(Name/Arity))-[]
    ;   Storage == facts,
        clause(Theory:Head, Body),
        Item-Names = (Head :- Body)-[]
    ;   Storage == rules,
        Context = context{theory:Theory, where:query, group:[], target:export, names:Names},
        ( is_hurried(Theory) -> Hurried = true ; Hurried = false ),
        predicate_code(plain, Context.put(hurried, Hurried), Head, Item),
        Item \= dynamic(_),
        ignore(Names = [])
    ).
own_item(Theory, Item, []) :-
    cell_code(Theory, Item),
    Item \= dynamic(_).
own_item(Theory, directive(Goal), []) :-
    declared(Theory, directive(Goal)),
    Goal \= use_module(_).

%   An export is written to be read, unless its theory was learned for speed.

is_hurried(Theory) :-
    once(declared(Theory, learned(_ = _, _, _))).

exported(Export, Item, Preferred, clause(Head, Body, Names)) :-
    (   Item = directive(Body)
    ->  Head = (:-)
    ;   Item = table(Spec0)
    ->  public_name(Spec0, Spec),
        functor(Spec, Name, Arity),
        Head = (:-),
        (   term_variables(Spec, Free),
            length(Free, Arity)
        ->  Body = table(Name/Arity)
        ;   Body = table(Spec)
        )
    ;   Item = (Head0 :- Body0),
        public_name(Head0, Head),
        Export = export(Theory, _),
        portable(Export, Theory, Body0, Body)
    ),
    variable_names(Head-Body, Preferred, anonymous, Names).

public_name(Goal0, Goal) :-
    Goal0 =.. [Name0|Arguments],
    (   atom_concat($, Generated, Name0),
        atomic_list_concat(Words, ' ', Generated),
        Words = [_, _|_]
    ->  atomic_list_concat([mlrules|Words], '_', Name)
    ;   Name = Name0
    ),
    Goal =.. [Name|Arguments].

%   portable(+Export, +Module, +Goal0, -Goal): Goal means in `user` what Goal0 means in Module.

portable(_, _, Goal, Goal) :-
    \+ callable(Goal),
    !.
portable(Export, _, Module:Goal0, Goal) :-
    atom(Module),
    !,
    portable(Export, Module, Goal0, Goal).
portable(export(Theory, _), Theory, Goal0, Goal) :-
    ( defined(Theory, Goal0, _) ; Theory:'$generated'(Goal0, _) ),
    !,
    public_name(Goal0, Goal).
portable(Export, Module0, Goal0, Goal) :-
    Export = export(Theory, Needed),
    ( Module0 == Theory -> Module = builtins ; Module = Module0 ),
    (   predicate_property(Module:Goal0, meta_predicate(Spec))
    ->  Spec =.. [Name|Marks],
        Goal0 =.. [Name|Arguments0],
        maplist(portable_argument(Export, Module0), Marks, Arguments0, Arguments),
        Goal1 =.. [Name|Arguments]
    ;   Goal1 = Goal0
    ),
    (   predicate_property(Module:Goal0, defined),
        predicate_property(Module:Goal0, implementation_module(Home))
    ->  (   module_property(Home, class(user))
        ->  functor(Goal0, Helper, Arity),
            ignore(trie_insert(Needed, wanted(Home:Helper/Arity))),
            helper_name(Goal1, Goal)
        ;   defined(Theory, Goal0, _)
        ->  Goal = @(system:Goal1, user)
        ;   Goal = Goal1
        )
    ;   Goal = Goal1
    ).

portable_argument(Export, Module, Mark, Argument0, Argument) :-
    (   Mark == (^)
    ->  map_subgoals(portable(Export, Module), goal(^), goal(Argument0), goal(Argument))
    ;   integer(Mark),
        callable(Argument0)
    ->  length(Extra, Mark),
        goals:extended(Argument0, Extra, Goal0),
        portable(Export, Module, Goal0, Goal),
        shortened(Goal, Extra, Argument)
    ;   Argument = Argument0
    ).

shortened(Module:Goal, Extra, Module:Closure) :-
    !,
    shortened(Goal, Extra, Closure).
shortened(Goal, Extra, Closure) :-
    Goal =.. Parts0,
    lists:same_length(Extra, Last),
    once(append(Parts, Last, Parts0)),
    Closure =.. Parts.

helper_name(Goal0, Goal) :-
    Goal0 =.. [Name0|Arguments],
    atom_concat(mlrules_, Name0, Name),
    Goal =.. [Name|Arguments].

helpers(Export, Clauses) :-
    Export = export(_, Needed),
    (   trie_gen(Needed, wanted(Helper)),
        \+ trie_lookup(Needed, done(Helper), _)
    ->  trie_insert(Needed, done(Helper)),
        findall(Clause, helper_clause(Export, Helper, Clause), Clauses, Rest),
        helpers(Export, Rest)
    ;   Clauses = []
    ).

helper_clause(Export, Module:Name/Arity, clause(Head, Body, Names)) :-
    module_property(Module, file(File)),
    functor(Head0, Name, Arity),
    setup_call_cleanup(open(File, read, In), source_clause(In, Head0, Body0, Written), close(In)),
    helper_name(Head0, Head),
    portable(Export, Module, Body0, Body),
    variable_names(Head-Body, Written, anonymous, Names).

source_clause(In, Head, Body, Names) :-
    repeat,
    read_term(In, Term, [variable_names(Names), double_quotes(atom)]),
    (   Term == end_of_file
    ->  !,
        fail
    ;   Term = (_ :- _)
    ->  Term = (Head :- Body)
    ;   Term-Body = Head-true
    ).
