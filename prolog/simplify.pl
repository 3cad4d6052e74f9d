:- module(simplify,
          [ simplify/5                  % +Theory, +Style, +Example, +Rule0, -Rule
          ]).
:- use_module(bounds, [merge_bounds/2, opposite/2]).
:- use_module(builtins, [comparison/4]).
:- use_module(goals).
:- use_module(modes).
:- use_module(prelude, [guarded_catch/3]).
:- use_module(store, [declared/2, declared_for/3]).
:- use_module(support, [reached/3]).
:- use_module(translate, [query_code/4]).
:- use_module(unfold, [unfold_guard/3]).
:- use_module(variables).
:- use_module(library(apply), [exclude/3, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, last/2, member/2]).
:- autoload(library(occurs), [sub_term/2]).

/** <module> Simplifying a learned rule without changing what it can conclude

The body is rewritten from left to right, with what modes.pl knows at each point. At the `top` of
the body a condition may give way to a stronger one, or lose its duplicate solutions. Inside a guard
it must keep its solutions exactly, in their order.

The Style `tidy` trades some generality for a shorter rule; `exact` does not.
*/

%!  simplify(+Theory, +Style, +Example, +Rule0, -Rule) is det.
%
%   A rule is Head-Conditions. Example is the goal as it was asked, which tells the likely modes.

simplify(Theory, Style, Example, Head-Conditions0, Head-Conditions) :-
    risk(Theory, Conditions0, Risk),
    Scope = scope{theory:Theory, style:Style, level:top, risk:Risk},
    settle(Scope, Example, Head, Conditions0, Conditions1),
    maplist(unfold_guard(Theory), Conditions1, Conditions2),
    settle(Scope, Example, Head, Conditions2, Conditions3),
    without_repeats(Conditions3, Theory, Conditions4),
    merge_bounds(Conditions4, Conditions).

%   risk(+Theory, +Conditions, -Risk): the arithmetic in Conditions can raise an error on some
%   `numbers`, only on `text`, or there is `none`. A cut may be all that keeps such values away.
%   An empty cell is as bad: a commitment that meets one is unknown, whatever follows it.

risk(Theory, Conditions, Risk) :-
    findall(Goal, arithmetic_in(Theory, Conditions, Goal), Goals),
    (   ( declared(Theory, input(_)) ; declared(Theory, imported(_)) )
    ->  Risk = numbers
    ;   member(Goal, Goals),
        arg(_, Goal, Side),
        sub_term(Function, Side),
        compound(Function),
        \+ total(Function)
    ->  Risk = numbers
    ;   Goals == []
    ->  Risk = none
    ;   Risk = text
    ).

arithmetic_in(Theory, Conditions, Goal) :-
    member(Condition, Conditions),
    (   ( subsumes_term('$commit'(_, _), Condition) ; subsumes_term('$first'(_, _), Condition) )
    ->  arg(2, Condition, Inner),
        arithmetic_in(Theory, Inner, Goal)
    ;   reached(Theory, Condition, Goal),
        goal_kind(Theory, Goal, arithmetic)
    ).

total(Function) :-
    (   memberchk(Function, [_ / Divisor, _ // Divisor, _ mod Divisor])
    ->  number(Divisor),
        Divisor =\= 0
    ;   functor(Function, Name, _),
        memberchk(Name, [+, -, *, abs, min, max, round, floor, ceiling, truncate])
    ).

without_repeats([], _, []).
without_repeats([Condition|Later0], Theory, [Condition|Conditions]) :-
    goal_kind(Theory, Condition, Kind),
    (   memberchk(Kind, [facts, arithmetic])
    ->  exclude(==(Condition), Later0, Later)
    ;   Later = Later0
    ),
    without_repeats(Later, Theory, Conditions).

%   A binding that is found late can simplify an earlier condition, so repeat until nothing changes.

settle(Scope, Example, Head, Conditions0, Conditions) :-
    copy_term(Head-Conditions0, Before),
    initial_modes(Head, Example, Modes),
    conditions(Conditions0, Scope, Modes, Conditions1),
    (   Head-Conditions1 =@= Before
    ->  Conditions = Conditions1
    ;   settle(Scope, Example, Head, Conditions1, Conditions)
    ).

conditions([], _, _, []).
conditions([Goal0|Later], Scope, Modes0, Conditions) :-
    Here = Scope.put(_{modes:Modes0, later:Later}),
    (   nonvar(Goal0),
        rewritten(Goal0, Here, Replacement)
    ->  append(Replacement, Later, Goals),
        conditions(Goals, Scope, Modes0, Conditions)
    ;   Goal0 == fail
    ->  Conditions = [fail]
    ;   inside(Goal0, Here, Goal),
        (   nonvar(Goal),
            reduced(Goal, Here, Replacement)
        ->  append(Replacement, Later, Goals),
            conditions(Goals, Scope, Modes0, Conditions)
        ;   Conditions = [Goal|Rest],
            after(Scope.theory, Goal, Modes0, Modes),
            conditions(Later, Scope, Modes, Rest)
        )
    ).

%   rewritten(+Goal, +Here, -Goals) is semidet.

rewritten(true, _, []).
rewritten(false, _, [fail]).
rewritten((A, B), _, [A, B]).
rewritten(Left = Right, Here, Goals) :-
    unified(Left, Right, Here.modes, Goals).
rewritten('$commit'(Goal, Conditions), Here, Goals) :-
    shared(Goal, Here.modes.seen+Here.later, Visible),
    (   assuming_ground(Visible, Goal, Here, Guards)
    ->  append(Guards, Conditions, Goals)
    ;   Goals = [once(Goal)]
    ).
rewritten('$first'(Goal, Conditions), Here, Goals) :-
    keys_value(Goal, Keys, _),
    (   unbound(likely, Here.modes, Keys, [])
    ->  Goals = Conditions
    ;   Goals = [Goal]
    ).
rewritten('$unless'(Goal, Equations0, Before, After), Here, Goals) :-
    conjunction(Before, Test),
    (   After == [],
        \+ may_screen_text(Here, Test),
        assuming_ground(Goal, Test, Here, Goals)
    ->  true                            % if the earlier clause commits, the goal holds anyway
    ;   (   Here.style == tidy,
            Before \== [],
            monotone(Here.theory, Test)
        ->  exclude(output_equation(Goal, Here.modes), Equations0, Equations)
        ;   Equations = Equations0
        ),
        conjunction(Equations, Match),
        Goals = [\+ (Match, Test)]
    ).
rewritten(Goal, Here, [Normal]) :-
    ( Goal = call(_) ; goal_kind(Here.theory, Goal, late) ),
    normal_form(Here.theory, Goal, Normal),
    Normal \== Goal.
rewritten(Goal, Here, Goals) :-
    goal_kind(Here.theory, Goal, Kind),
    folded(Kind, Goal, Here, Goals).

unified(Left, Right, Modes, Goals) :-
    (   Left == Right
    ->  Goals = []
    ;   Left \= Right
    ->  Goals = [fail]
    ;   ( movable(Modes, Left, Right) ; movable(Modes, Right, Left) )
    ->  Left = Right,
        Goals = []
    ;   compound(Left),
        compound(Right)
    ->  Left =.. [_|Lefts],
        Right =.. [_|Rights],
        maplist(equation, Lefts, Rights, Goals)
    ).

equation(Left, Right, Left = Right).

%   assuming_ground(+Term, +Goal, +Here, -Guards): Term is ground after Guards. Asking that of the
%   caller is worth it if the example allows it and it saves unfolding all of Goal.

assuming_ground(Term, Goal, Here, Guards) :-
    Here.risk \== numbers,
    unbound(ground, Here.modes, Term, Variables),
    (   Variables == []
    ->  Guards = []
    ;   Here.style == tidy,
        unbound(likely, Here.modes, Variables, []),
        once(( subgoal(Here.theory, Goal, Inner), goal_kind(Here.theory, Inner, rules) )),
        Guards = [ground(Variables)]
    ).

%   As in `ok(X) :- size(X, unknown), !.` before a clause that compares the size.

may_screen_text(Here, Test) :-
    Here.risk == text,
    \+ arithmetic_in(Here.theory, [Test], _).

%   `not (D = 20, gold(X))` follows from `not gold(X)`, provided that binding D could not help.

output_equation(Goal, Modes, Argument = _) :-
    var(Argument),
    \+ unbound(ground, Modes, Argument, []),
    (   \+ unbound(likely, Modes, Argument, [])
    ->  true
    ;   Goal =.. [_, _|Others],
        last(Others, Last),
        Last == Argument
    ).

monotone(Theory, Goal) :-
    forall(reached(Theory, Goal, Inner),
           ( goal_kind(Theory, Inner, Kind), monotone_goal(Kind, Inner),
             \+ declared_for(Theory, first, Inner)
           )).

monotone_goal(facts, _).
monotone_goal(rules, _).
monotone_goal(test, Goal) :- memberchk(Goal, [true, _ = _]).
monotone_goal(control(_), Goal) :- memberchk(Goal, [(_, _), (_ ; _)]).
monotone_goal(arithmetic, Goal) :- comparison(Goal, _, X, Y), \+ compound(X), \+ compound(Y).

%   folded(+Kind, +Goal, +Here, -Goals): a built-in whose outcome is known already.

folded(test, ground(Term), Here, Goals) :-
    !,
    unbound(ground, Here.modes, Term, Variables),
    Variables \== [Term],
    maplist(ground_test, Variables, Goals).
folded(test, nonvar(Term), Here, []) :-
    ( nonvar(Term) ; unbound(ground, Here.modes, Term, []) ),
    !.
folded(test, Left \= Right, _, []) :-
    Left \= Right,
    !.
folded(arithmetic, Value is Expression, Here, [Value = Result]) :-
    ground(Expression),
    !,
    outcome(Here.theory, Result is Expression, []).
folded(arithmetic, Goal0, Here, [Goal]) :-
    \+ ground(Goal0),
    !,
    Goal0 =.. [Name, Left0, Right0],
    ( Name == (is) -> Left = Left0 ; constants_folded(Here.theory, Left0, Left) ),
    constants_folded(Here.theory, Right0, Right),
    Goal =.. [Name, Left, Right],
    Goal \== Goal0.
folded(Kind, Goal, Here, Goals) :-
    ( memberchk(Kind, [test, arithmetic]) ; Kind == pure, Here.level == top ),
    compound(Goal),
    ground(Goal),
    outcome(Here.theory, Goal, Goals).

%   A constant part of an expression becomes a number, unless that would round it.

constants_folded(Theory, Expression0, Expression) :-
    (   \+ compound(Expression0)
    ->  Expression = Expression0
    ;   ground(Expression0),
        outcome(Theory, (Value is Expression0, Value =:= Expression0), [])
    ->  Expression = Value
    ;   Expression0 =.. [Name|Arguments0],
        maplist(constants_folded(Theory), Arguments0, Arguments),
        Expression =.. [Name|Arguments]
    ).

ground_test(Variable, ground(Variable)).

outcome(Theory, Goal, Goals) :-
    query_code(Theory, query, Goal, Code),
    guarded_catch(( Code -> Goals = [] ; Goals = [fail] ), _, fail).

%   inside(+Goal0, +Here, -Goal): simplify the goals within Goal0.

inside(Goal0, Here, Goal) :-
    goal_kind(Here.theory, Goal0, Kind),
    (   Kind = control(_),
        Goal0 \= once(_),
        conditional(Goal0, Arrow, Test0, Then0, Else0)
    ->  parts([0, 0, 0], [Test0, Then0, Else0], Here, [], [Test, Then, Else]),
        If =.. [Arrow, Test, Then],
        Goal = (If ; Else)
    ;   ( Kind = control(Spec) ; Kind = meta(Spec) )
    ->  Spec =.. [Name|Marks],
        Goal0 =.. [Name|Arguments0],
        parts(Marks, Arguments0, Here, [], Arguments),
        Goal =.. [Name|Arguments]
    ;   Goal = Goal0
    ).

parts([], [], _, _, []).
parts([Mark|Marks], [Part0|Parts0], Here, Earlier, [Part|Parts]) :-
    (   Mark == 0,
        \+ has_cut(Part0)
    ->  enclosed_modes(Here.modes, [Here.later, Earlier, Parts0], Modes),
        conditions([Part0], Here.put(level, inner), Modes, Goals),
        (   Goals = [_, _|_],
            last(Goals, Last),
            Last == fail
        ->  Part = fail
        ;   conjunction(Goals, Part)
        )
    ;   Part = Part0
    ),
    parts(Marks, Parts0, Here, [Part|Earlier], Parts).

%   reduced(+Goal, +Here, -Goals): a control construct whose parts are simple already.

reduced(\+ Goal, Here, Goals) :-
    nonvar(Goal),
    negated(Goal, Here, Goals).
reduced(once(Goal), Here, Goals) :-
    conjuncts(Goal, Parts),
    (   Parts = [First|Rest],
        semidet(Here, First)
    ->  conjunction(Rest, Others),
        Goals = [First, once(Others)]
    ;   Parts == [],
        Goals = []
    ).
reduced((If ; Else), _, Goals) :-
    (   conditional((If ; Else), Arrow, Test, Then, Else)
    ->  (   Test == true -> Goals = [Then]
        ;   Test == fail -> Goals = [Else]
        ;   Else == fail, Arrow == (->) -> Goals = [once(Test), Then]
        ;   Else == fail -> Goals = [call(Test), Then]
        )
    ;   If == fail -> Goals = [Else]
    ;   Else == fail -> Goals = [If]
    ).

negated(true, _, [fail]).
negated(fail, _, []).
negated(once(Goal), _, [\+ Goal]).
negated(Left = Right, _, [Left \= Right]).
negated((Left ; Right0), Here, [\+ Left, \+ Right]) :-
    \+ conditional((Left ; Right0), _, _, _, _),
    \+ has_cut(Left),
    shared(Left, Right0, Common),
    others(Common, Here.modes.seen+Here.later, Local),
    others(Right0, Local, Kept),
    copy_term(Kept-Right0, Kept-Right).
negated(Comparison, Here, [Opposite]) :-
    Here.level == top,
    opposite(Comparison, Opposite).

semidet(Here, Goal) :-
    goal_kind(Here.theory, Goal, Kind),
    (   Kind == late
    ->  fail
    ;   memberchk(Kind, [test, arithmetic, missing])
    ->  Goal \== !
    ;   Goal = (_ ; _),
        conditional(Goal, ->, _, Then, Else)
    ->  conjuncts((Then, Else), Parts),
        forall(member(Part, Parts), semidet(Here, Part))
    ;   Kind = control(_)
    ->  memberchk(Goal, [\+ _, once(_), findall(_, _, _), forall(_, _)])
    ;   ( declared_for(Here.theory, input, Goal) ; declared_for(Here.theory, first, Goal) )
    ->  keys_value(Goal, Keys, _),
        unbound(ground, Here.modes, Keys, [])
    ;   Kind == facts,
        Here.level == top,
        unbound(ground, Here.modes, Goal, [])
    ).
