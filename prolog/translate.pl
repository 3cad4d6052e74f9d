:- module(translate,
          [ code/3,                     % +Context, +Goal, -Code
            query_code/4,               % +Theory, +Where, +Goal, -Code
            query_code/5,               % +Theory, +Where, +Goal, @Wanted, -Code
            running/3,                  % +Theory, +Where, -Context
            renamed/4,                  % +Prefix, +Goal, +Extra, -Renamed
            same_value_code/3,          % ?X, ?Y, -Code
            call_code/2,                % +Call, -Code
            in_group/2                  % +Context, @Goal
          ]).
:- use_module(builtins, [replacement/2]).
:- use_module(exact, [constants_evaluated/2]).
:- use_module(fast_arithmetic, [natively_exact/2]).
:- use_module(goals).
:- use_module(runtime, []).
:- use_module(store, [declared_for/3, defined/3, may_lack_cells/1]).
:- use_module(library(lists), [append/3]).
:- autoload(library(terms), [same_functor/2]).

:- multifile watch/4.

/** <module> From a goal to the code that runs it

Every goal passes through here before it runs, also one that is built at run time. That is the
sandbox: a goal that is neither the theory's own nor in builtins.pl becomes code that raises an
error. It is also where arithmetic becomes exact, and where errors learn which clause they are in.

A context is a dict with the keys

  - theory
  - where: the clause's id, or `query`
  - group: the tabled predicates whose recursion the goal is inside
  - target: `engine`, or `export` for plain swipl, which needs neither sandbox nor fast paths
  - given: optional, the head of a predicate whose own clauses are called past its verdict rules
  - hurried: optional, `true` for an export that is to have the fast paths after all
  - names: optional, unified with the variable names of the clause that is translated
*/

%!  running(+Theory, +Where, -Context) is det.

running(Theory, Where, context{theory:Theory, where:Where, group:[], target:engine}).

%!  query_code(+Theory, +Where, +Goal, -Code) is det.
%!  query_code(+Theory, +Where, +Goal, @Wanted, -Code) is det.
%
%   Code runs Goal, which need not be in normal form, from any module. If it meets an empty cell,
%   it starts again in three-valued logic, so it may then repeat a solution. One that leaves the
%   value of an empty cell in Wanted is then not certain.

query_code(Theory, Where, Goal, Code) :-
    query_code(Theory, Where, Goal, [], Code).

query_code(Theory, Where, Goal, Wanted, Theory:Code) :-
    (   may_lack_cells(Theory)
    ->  two_valued_code(Theory, Where, Goal, Fast),
        watched(three_valued, Theory, Goal, kleene:certain(Theory, Goal, Wanted, _), Slow),
        Code = system:catch(Theory:Fast, error(empty_cell(_), _), Slow)
    ;   nonvar(Goal),
        defined(Theory, Goal, Storage),
        Storage \== python
    ->  Code = Goal
    ;   two_valued_code(Theory, Where, Goal, Code)
    ).

two_valued_code(Theory, Where, Goal, Code) :-
    normal_form(Theory, Goal, Normal),
    running(Theory, Where, Context),
    code(Context, Normal, Code).

%!  code(+Context, +Goal, -Code) is det.
%
%   Code runs Goal, which is in normal form, inside the theory's module.

code(Context, Goal, Code) :-
    get_dict(theory, Context, Theory),
    goal_kind(Theory, Goal, Kind),
    code(Kind, Context, Goal, Plain),
    watched(Kind, Theory, Goal, Plain, Code).

code(facts, Context, Goal, Code) :-
    (   declared_for(Context.theory, input, Goal)
    ->  renamed('$cell', Goal, [], Call)
    ;   Call = Goal
    ),
    call_code(Call, Code).
code(missing, Context, missing(Row, Column), Code) :-
    Cell =.. [Column, Row, _],
    (   defined(Context.theory, Cell, facts)
    ->  library_code(Context, missing(Row, Column), must_be(nonvar, Row), Check),
        (   declared_for(Context.theory, partial, Cell)
        ->  Code = (Check, \+ system:clause(Context.theory:Cell, true))
        ;   Code = (Check, \+ Cell)
        )
    ;   located(Context, missing(Row, Column), throw(error(undefined(Column/2), _)), Code)
    ).
code(test, _, Goal, Code) :-
    (   Goal = var(_)
    ->  Code = call(Goal)               % the optimiser leaves a new variable uninitialised here
    ;   Code = Goal
    ).
code(python, Context, Goal, Code) :-
    located(Context, Goal, Context.theory:Goal, Code).
code(rules, Context, Goal, Code) :-
    (   in_group(Context, Goal)
    ->  renamed('$tabled', Goal, [], Call)
    ;   get_dict(given, Context, Own),
        same_functor(Own, Goal)
    ->  renamed('$given', Goal, [], Call)
    ;   Call = Goal
    ),
    call_code(Call, Code).
code(control(Spec), Context, Goal, Code) :-
    (   negation(Goal, Negated),
        subgoal(Context.theory, Negated, Inner),
        in_group(Context, Inner)
    ->  code(Context, Negated, Positive),
        qualified(Context, Positive, Qualified),
        Code = system:not_exists(Qualified)
    ;   map_subgoals(code(Context), Spec, Goal, Code)
    ).
code(meta(Spec), Context, Goal, Code) :-
    map_subgoals(closed_code(Context), Spec, Goal, Goal1),
    Spec =.. [_|Marks],
    Goal1 =.. [Name|Arguments1],
    closures(Marks, Context, Arguments1, Arguments),
    Library =.. [Name|Arguments],
    library_code(Context, Goal, Library, Code).
code(pure, Context, Goal, Code) :-
    library_code(Context, Goal, Goal, Checked),
    (   Context.target == engine,
        Goal = arg(Place, Term, _),
        integer(Place),
        Place > 0
    ->  Code = ( compound(Term) -> Goal ; Checked )
    ;   Code = Checked
    ).
code(arithmetic, Context, Goal, Code) :-
    Goal =.. [Operator, Left0, Right0],
    constants_evaluated(Right0, Right),
    (   Operator == (is)
    ->  Exact = exact:exact_is(Left0, Right)
    ;   constants_evaluated(Left0, Left),
        Exact = exact:exact_compare(Operator, Left, Right)
    ),
    located(Context, Goal, Exact, Slow),
    (   ( Context.target == engine ; get_dict(hurried, Context, true) ),
        Context.where \== query,
        natively_exact(Goal, Test)
    ->  Code = (Test -> Goal ; Slow)
    ;   Code = Slow
    ).
code(late, Context, Goal, Code) :-
    (   Context.target == engine
    ->  Code = runtime:run(Context.theory, Context.where, Goal)
    ;   Code = call(Goal)
    ).
code(foreign, Context, Goal, Code) :-
    (   Context.target == export
    ->  Code = Goal
    ;   Code = runtime:foreign(Context.theory, Context.where, Goal)
    ).

%!  watch(+Kind, +Theory, @Goal, -Note) is semidet.
%
%   Hook: in a theory that is '$watched', the code Note runs before each call of Goal.

watched(Kind, Theory, Goal, Plain, Code) :-
    (   Theory:'$watched',
        watch(Kind, Theory, Goal, Note)
    ->  Code = (Note, Plain)
    ;   Code = Plain
    ).

%!  call_code(+Call, -Code) is det.
%
%   Code makes Call, but not as a last call if it has one variable for two arguments. SWI-Prolog 9
%   can then pass two different ones, as in `r :- (a(Y, Z), u(Y) ; true), g(Z, Z).`

call_code(Call, Code) :-
    (   compound(Call),
        arg(I, Call, X), var(X),
        arg(J, Call, Y), I < J, X == Y
    ->  Code = (Call, \+ fail)
    ;   Code = Call
    ).

%!  in_group(+Context, @Goal) is semidet.

in_group(Context, Goal) :-
    get_dict(group, Context, Group),
    callable(Goal),
    functor(Goal, Name, Arity),
    memberchk(Name/Arity, Group).

%!  renamed(+Prefix, +Goal, +Extra, -Renamed) is det.
%
%   Renamed calls the generated version Prefix of Goal's predicate, with Extra arguments.

renamed(Prefix, Goal, Extra, Renamed) :-
    Goal =.. [Name|Arguments0],
    atomic_list_concat([Prefix, Name], ' ', NewName),
    append(Arguments0, Extra, Arguments),
    Renamed =.. [NewName|Arguments].

%!  same_value_code(?X, ?Y, -Code) is det.
%
%   Code is same_value/2, with its usual outcomes inline.

same_value_code(X, Y, ( X = Y -> true ; number(X), prelude:same_value(X, Y) )).

qualified(Context, Code, Qualified) :-
    (   Context.target == engine
    ->  Qualified = Context.theory:Code
    ;   Qualified = Code
    ).

%   closed_code(+Context, +Goal, -Code): as code/3, for a library predicate to call. It hides the
%   variables that translation adds, which bagof/3 would take for free ones.

closed_code(Context, Goal, Closed) :-
    code(Context, Goal, Code),
    qualified(Context, Code, Qualified),
    term_variables(Goal, Own),
    term_variables(Own+Code, All),
    append(Own, Added, All),
    (   Added == []
    ->  Closed = Qualified
    ;   Closed = Added^Qualified
    ).

closures([], _, [], []).
closures([Mark|Marks], Context, [Argument0|Arguments0], [Argument|Arguments]) :-
    closure(Mark, Context, Argument0, Argument),
    closures(Marks, Context, Arguments0, Arguments).

closure(0, _, _^Goal, Goal) :-
    !.
closure(Extra, Context, Closure, Code) :-
    integer(Extra),
    Extra > 0,
    Context.target == engine,
    !,
    length(Arguments, Extra),
    (   callable(Closure),
        extended(Closure, Arguments, Goal),
        goal_kind(Context.theory, Goal, rules),
        \+ Context.theory:'$watched'
    ->  Code = Context.theory:Closure
    ;   Code = runtime:run(Context.theory, Context.where, Closure)
    ).
closure(_, _, Argument, Argument).

library_code(Context, Goal, Library, Code) :-
    (   replacement(Library, Native)
    ->  true
    ;   Native = Library
    ),
    (   Context.target == engine
    ->  located(Context, Goal, builtins:Native, Code)
    ;   Code = Native
    ).

located(Context, Goal, Code, Located) :-
    (   Context.target == engine
    ->  Located = runtime:at(Context.where, Goal, Code)
    ;   Located = Code
    ).
