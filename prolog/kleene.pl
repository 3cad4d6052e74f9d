:- module(kleene,
          [ possible/4,                 % +Theory, +Goal, -Steps, -Doubts
            certain/4                   % +Theory, +Goal, @Wanted, -Steps
          ]).
:- use_module(builtins, [builtin/2, replacement/2]).
:- use_module(cells, [empty_cell/2]).
:- use_module(exact, [constant/1]).
:- use_module(goals).
:- use_module(prelude, [each_key/3, guarded_catch/3, same_value/2]).
:- use_module(program, [ensure/2, group/3, opaque/2]).
:- use_module(proof, [steps/3]).
:- use_module(runtime, [at/3, late_goal/3]).
:- use_module(store, [declared_for/3, partial_fact/3]).
:- use_module(translate, [code/3, running/3]).
:- use_module(unknowns).
:- use_module(variables, [others/3, shared/3]).
:- use_module(library(apply), [foldl/4, maplist/2, maplist/4]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [contains_var/2, sub_term/2]).
:- use_module(library(ordsets), [ord_add_element/3, ord_union/3]).

/** <module> Solving with empty cells, in Kleene's three-valued logic

This interpreter finds every solution that a goal could have under some filling of the empty cells,
each with its doubts: the set of cells, cell(Column, Row), that it rests on. A solution without
doubts holds under every filling. So a goal is true if it has one of those, false if it has no
solution at all, and otherwise unknown.

The value of an empty cell is a variable that is marked with its doubts. A built-in that is given
one succeeds, in doubt, and marks its other variables. A cut that is reached in doubt does not cut,
but casts that doubt on all that it would have cut away.

A row of an imported table exists for certain, whichever of its cells are empty. So a solution may
hold unknown values and have no doubts: it is in doubt only once one is bound, tested or collected.

It follows the steps of proof.pl, and so leaves the same records. An environment is a dict of the
theory, the id of the clause (where), the predicates being solved (active), whether any caller is in
doubt (wary), whether an aggregate counts the solutions (counting), and a term with the variables
that are read after the goal (live).
*/

%!  possible(+Theory, +Goal, -Steps, -Doubts) is nondet.
%
%   Doubts include those of any unknown value that is left in Goal.

possible(Theory, Goal, Steps, Doubts) :-
    possible(Theory, Goal, Goal, Steps, Doubts).

possible(Theory, Goal, Wanted, Steps, Doubts) :-
    ensure(Theory, proof),
    environment(Theory, Env),
    goal(Goal, Env.put(live, Goal), Steps, Own),
    with_marks(Wanted, Own, Doubts).

environment(Theory, Env) :-
    Env = env{theory:Theory, where:query, active:[], wary:false, counting:false, live:[]}.

%!  certain(+Theory, +Goal, @Wanted, -Steps) is nondet.
%
%   The solutions without doubts, and without an unknown value in Wanted. If there are only others,
%   the answer is unknown: an error.

certain(Theory, Goal, Wanted, Steps) :-
    Doubted = doubts([]),
    (   possible(Theory, Goal, Wanted, Steps, Doubts),
        undoubted(Doubts, Doubted)
    *-> term_attvars(Goal-Steps, Unknowns),
        maplist(unmark, Unknowns)
    ;   Doubted = doubts([Cell|Cells]),
        throw(error(unknown([Cell|Cells]), _))
    ).

%   undoubted(+Doubts, !Doubted): succeed if there are none; else note them in Doubted, and fail.

undoubted([], _).
undoubted([Cell|Cells], Doubted) :-
    note([Cell|Cells], Doubted),
    fail.

note(Doubts, Doubted) :-
    arg(1, Doubted, Old),
    ord_union(Old, Doubts, New),
    nb_setarg(1, Doubted, New).

goal(Goal0, Env, Steps, Doubts) :-
    at(Env.where, Goal0, late_goal(Env.theory, Goal0, Goal)),
    steps(Env.theory, Goal, Steps),
    committing(solve(Steps, Env), Doubts).

%   committing(:Solve, -Doubts): the scope of a cut. Solve takes that scope, and doubts in and out.

committing(Solve, Doubts) :-
    Cast = doubts([]),
    prolog_current_choice(Choice),
    call(Solve, scope(Choice, Cast), [], Own),
    arg(1, Cast, Inherited),
    ord_union(Own, Inherited, Doubts).

solve([], _, _, Doubts, Doubts).
solve([Step|Steps], Env0, Scope, Doubts0, Doubts) :-
    (   Doubts0 == [],
        Scope = scope(_, doubts([]))
    ->  Wary = Env0.wary
    ;   Wary = true
    ),
    step(Step, Env0.put(_{wary:Wary, live:Steps-Env0.live}), Scope, Doubts0, Doubts1),
    solve(Steps, Env0, Scope, Doubts1, Doubts).

step(cut, _, scope(Choice, Cast), Doubts, Doubts) :-
    (   Doubts == []
    ->  prolog_cut_to(Choice)
    ;   note(Doubts, Cast)
    ).
step(either(Goal, Taken, Left, Right), Env, Scope, Doubts0, Doubts) :-
    Branches = branch(Taken, [left-Left, right-Right], Env),
    (   has_cut(Goal)
    ->  call(Branches, Scope, Doubts0, Doubts)
    ;   surest(Goal, Env, committing(Branches), Own),
        ord_union(Doubts0, Own, Doubts)
    ).
step(if(_, Arrow, Taken, Test, Then, Else), Env, Scope, Doubts0, Doubts) :-
    committing(decision(Arrow, Test, Env.put(live, Then-Env.live), Taken), Own),
    ord_union(Doubts0, Own, Doubts1),
    ( Taken == then -> Branch = Then ; Branch = Else ),
    solve(Branch, Env, Scope, Doubts1, Doubts).
step(late(Goal, Steps), Env, _, Doubts0, Doubts) :-
    or_unknown(Goal, goal(Goal, Env, Steps), Own),
    ord_union(Doubts0, Own, Doubts).
step(derived(Goal, Record), Env, _, Doubts0, Doubts) :-
    surest(Goal, Env, derived(Goal, Record, Env), Own),
    ord_union(Doubts0, Own, Doubts).
step(leaf(Goal), Env, _, Doubts0, Doubts) :-
    goal_kind(Env.theory, Goal, Kind),
    leaf(Kind, Goal, Env, Own),
    ord_union(Doubts0, Own, Doubts).

branch(Taken, Branches, Env, Scope, Doubts0, Doubts) :-
    member(Taken-Branch, Branches),
    solve(Branch, Env, Scope, Doubts0, Doubts).

%   surest(@Goal, +Env, :Solve, -Doubts): where it matters only whether Goal has a solution, one
%   that is certain overrides those in doubt, wherever it comes among them.

surest(Goal, Env, Solve, Doubts) :-
    Doubted = doubts([]),
    (   ( Env.counting == true ; shared(Goal, Env.live, Read), member(X, Read), \+ attvar(X) )
    ->  call(Solve, Doubts)
    ;   call(Solve, Each),
        undoubted(Each, Doubted)
    ->  Doubts = []
    ;   Doubted = doubts([Cell|Cells]),
        (   term_attvars(Goal, [])
        ->  Doubts = [Cell|Cells]
        ;   call(Solve, Doubts)             % each solution tells what the unknown values must be
        )
    ).

decision(->, Test, Env, then, Scope, _, Doubts) :-
    solve(Test, Env, Scope, [], Doubts),
    step(cut, Env, Scope, Doubts, _).
decision(->, _, _, else, _, _, []).
decision(*->, Test, Env, then, Scope, _, Doubts) :-
    solve(Test, Env, Scope, [], Doubts).
decision(*->, Test, Env, else, _, _, Doubts) :-
    absence(committing(solve(Test, Env)), Doubts).

%   absence(:Solve, -Doubts): Solve may have no solution. Doubts are those of the ones it may have.

absence(Solve, Doubts) :-
    Doubted = doubts([]),
    \+ ( call(Solve, Each), undoubted(Each, Doubted) ),
    arg(1, Doubted, Doubts).

                 /*******************************
                 *      THE THEORY'S RULES      *
                 *******************************/

%   A recursion that is entered in doubt is not followed: an unknown bound would never end it.

derived(Goal, Record, Env0, Doubts) :-
    Theory = Env0.theory,
    functor(Goal, Name, Arity),
    ord_add_element(Env0.active, Name/Arity, Active),
    Env = Env0.put(active, Active),
    (   opaque(Theory, Goal)
    ->  Record = opaque,
        or_unknown(Goal, two_valued(Theory, Goal), Doubts)
    ;   group(Theory, Goal, Group)
    ->  Record = opaque,
        or_unknown(Goal, tabled(Theory, Goal, Group, Env0.active), Doubts)
    ;   Active == Env0.active,
        Env.wary == true
    ->  unknown(Goal, [cell([], [])], Doubts)
    ;   declared_for(Theory, first, Goal)
    ->  first(Goal, Record, Env, Doubts)
    ;   committing(resolve(Goal, Record, [], Env), Doubts)
    ).

resolve(Goal, Record, Last, Env, Scope, _, Doubts) :-
    Theory = Env.theory,
    matching(Goal, Theory:'$shape'(Id, Goal, Record, Steps-_), Doubts0),
    solve(Steps, Env.put(_{where:Id, live:Goal}), Scope, Doubts0, Doubts1),
    solve(Last, Env, Scope, Doubts1, Doubts).

first(Goal, Record, Env, Doubts) :-
    keys_value(Goal, Keys, Asked),
    Doubted = doubts([]),
    (   (   ( ground(Keys) ; term_attvars(Keys, [_|_]) )
        ->  true
        ;   with_value(Goal, _, Any),
            Theory = Env.theory,
            each_key(known_keys(Any, Keys, Env, Doubted), Theory:'$any row', Keys)
        ),
        with_value(Goal, Value, Open),
        committing(resolve(Open, Record, [cut], Env), Own),
        matching(Asked-Value, same_value(Asked, Value), Assumed),
        ord_union(Own, Assumed, Doubts)
    ;   Doubted = doubts([Cell|Cells]),
        unknown(Goal, [Cell|Cells], Doubts)
    ).

known_keys(Goal, Keys, Env, Doubted) :-
    committing(resolve(Goal, _, [], Env), _),
    marks(Keys, _, Cells),
    undoubted(Cells, Doubted).

two_valued(Theory, Goal, Doubts) :-
    (   Theory:'$hole'(Hole)
    ->  cell(Hole, Cell),
        unknown(Goal, [Cell], Doubts)
    ;   catch(( Theory:Goal, Doubts = [] ),
              error(empty_cell(Column), _),
              unknown(Goal, [cell(Column, [])], Doubts))
    ).

:- table answer(_, _, _, lattice(surer/3)).

tabled(Theory, Goal, Group, Active, Doubts) :-
    copy_term_nat(Goal, Plain),
    (   member(Predicate, Group),
        memberchk(Predicate, Active)
    ->  answer(Theory, Group, Plain, Doubts)
    ;   findall(Plain-Own, answer(Theory, Group, Plain, Own), Answers),
        sort(Answers, Sorted),
        member(Plain-Doubts, Sorted)
    ),
    Goal = Plain,
    ( Doubts == [] -> true ; unknown(Goal, Doubts, _) ).

answer(Theory, Group, Answer, Doubts) :-
    copy_term(Answer, Goal),
    sort(Group, Active),
    environment(Theory, Env),
    committing(resolve(Goal, _, [], Env.put(active, Active)), Own),
    with_marks(Goal, Own, Doubts),
    copy_term_nat(Goal, Answer).

:- public surer/3.

surer(Doubts1, Doubts2, Doubts) :-
    (   ( Doubts1 == [] ; Doubts2 == [] )
    ->  Doubts = []
    ;   ord_union(Doubts1, Doubts2, Doubts)
    ).

                 /*******************************
                 *      FACTS AND BUILT-INS     *
                 *******************************/

leaf(facts, Goal, Env, Doubts) :-
    !,
    Theory = Env.theory,
    (   declared_for(Theory, input, Goal)
    ->  arg(1, Goal, Row),
        or_unknown(Row, column(Theory, Goal), Doubts),
        ( Doubts == [] -> true ; unknown(Goal, Doubts, _) )
    ;   hole(Theory, Goal, Doubts)
    ;   matching(Goal, partial_fact(Theory, Goal, Gaps), Own),
        foldl(gap, Gaps, Own, Doubts)
    ).
leaf(test, Left = Right, _, Doubts) :-
    !,
    matching(Left = Right, Left = Right, Doubts).
leaf(control(_), \+ Goal, Env, Doubts) :-
    !,
    absence(goal(Goal, Env.put(live, []), _), Doubts).
leaf(control(_), forall(Each, Test), Env, Doubts) :-
    !,
    absence(goal((Each, \+ Test), Env.put(live, []), _), Doubts).
leaf(Kind, Goal, Env, Doubts) :-
    ( Kind = control(Spec) ; Kind = meta(Spec) ),
    !,
    or_unknown(Goal, collecting(Spec, Goal, Env), Doubts).
leaf(_, Goal, Env, Doubts) :-
    or_unknown(Goal, native(Goal, Env), Doubts).

column(Theory, Goal, Doubts) :-
    Goal =.. [Column, Row, Wanted],
    Found =.. [Column, Row, Value],
    (   ( is_list(Row) ; is_list(Wanted) ),
        builtin(Goal, pure)
    ->  builtins:Goal,
        Doubts = []
    ;   hole(Theory, Goal, Doubts)
    ;   Theory:Found,
        matching(Wanted, same_value(Wanted, Value), Doubts)
    ).

hole(Theory, Goal, Doubts) :-
    empty_cell(Theory, Goal),
    cell(Goal, Cell),
    unknown(Goal, [Cell], Doubts).

%   An empty cell of a fact is in doubt if the goal asks anything of its value.

gap(Value-Cell, Doubts0, Doubts) :-
    (   var(Value),
        \+ attvar(Value)
    ->  mark([Cell], Value),
        Doubts = Doubts0
    ;   unknown(Value, [Cell], Own),
        ord_union(Doubts0, Own, Doubts)
    ).

cell(Fact, cell(Column, Row)) :-
    functor(Fact, Column, _),
    arg(1, Fact, Key),
    ( ground(Key) -> Row = Key ; Row = [] ).

%   An error on a path that is in doubt may not happen, so it is one more unknown.

native(Goal, Env, Doubts) :-
    Theory = Env.theory,
    running(Theory, Env.where, Context),
    (   stray_constant(Goal, Env, Word)
    ->  Code = runtime:at(Env.where, Goal, exact:exact_is(_, Word))
    ;   code(Context, Goal, Code)
    ),
    (   Env.wary == true
    ->  guarded_catch(( Theory:Code, Doubts = [] ), _, unknown(Goal, [cell([], [])], Doubts))
    ;   Theory:Code,
        Doubts = []
    ).

%   Goal has its values by now. A Word such as `e` is a number only if the clause itself wrote it.

stray_constant(Goal, Env, Word) :-
    Theory = Env.theory,
    goal_kind(Theory, Goal, arithmetic),
    sub_term(Word, Goal),
    constant(Word),
    Theory:'$rule'(_, Body, Env.where, _),
    \+ contains_var(Word, Body).

%   An aggregate, or another built-in that takes goals, is unknown if any of their solutions is,
%   or if it would collect an unknown value.

collecting(Spec, Goal, Env, Doubts) :-
    Doubted = doubts([]),
    Spec =.. [Name|Marks],
    Goal =.. [Name|Arguments0],
    collected(Goal, Wanted),
    Within = within(Env.put(_{counting:true, live:[]}), Wanted),
    maplist(watched(Within, Doubted), Marks, Arguments0, Arguments),
    Library =.. [Name|Arguments],
    ( replacement(Library, Native) -> true ; Native = Library ),
    findall(Goal, at(Env.where, Goal, builtins:Native), Solutions),
    (   Doubted = doubts([])
    ->  member(Goal, Solutions),
        Doubts = []
    ;   arg(1, Doubted, Cells),
        unknown(Goal, Cells, Doubts)
    ).

%   collected(+Goal, -Wanted): what the built-in Goal keeps or compares of each solution:
%   only(Term), or `all` of it.

collected(Goal, Wanted) :-
    (   collects(Goal, Collected)
    ->  Wanted = only(Collected)
    ;   Wanted = all
    ).

collects(findall(Template, _, _), Template).
collects(findall(Template, _, _, _), Template).
collects(aggregate_all(Template, _, _), Wanted) :-
    ( subsumes_term(count(_), Template) -> Wanted = [] ; Wanted = Template ).
collects(aggregate_all(Template, Discriminator, _, _), Template-Discriminator).
collects(Goal, Template-Free) :-
    memberchk(Goal, [bagof(Template, Each, _), setof(Template, Each, _),
                     aggregate(Template, Each, _)]),
    quantified(Each, Hidden),
    others(Each, Hidden, Free).

quantified(Each, Hidden) :-
    (   subsumes_term(_^_, Each)
    ->  Each = Variables^Goal,
        Hidden = [Variables|Rest],
        quantified(Goal, Rest)
    ;   Hidden = []
    ).

watched(Within, Doubted, Mark, Argument, Watched) :-
    (   Mark == (?)
    ->  Watched = Argument
    ;   Mark == (^),
        Argument = Variables^Goal
    ->  Watched = Variables^Inner,
        watched(Within, Doubted, ^, Goal, Inner)
    ;   Watched = kleene:surely(Within, Doubted, Argument)
    ).

:- public surely/3, surely/4, surely/5, surely/6, surely/7.

surely(within(Env, Wanted), Doubted, Goal) :-
    goal(Goal, Env, _, Own),
    ( Wanted == all -> with_marks(Goal, Own, Doubts) ; with_marks(Wanted, Own, Doubts) ),
    undoubted(Doubts, Doubted).

surely(Within, Doubted, G, A) :- surely(Within, Doubted, call(G, A)).
surely(Within, Doubted, G, A, B) :- surely(Within, Doubted, call(G, A, B)).
surely(Within, Doubted, G, A, B, C) :- surely(Within, Doubted, call(G, A, B, C)).
surely(Within, Doubted, G, A, B, C, D) :- surely(Within, Doubted, call(G, A, B, C, D)).
