:- module(goals,
          [ definition/2,               % +Theory, ?Rule
            normal_form/3,              % +Theory, +Goal0, -Goal
            indicator/2,                % +Goal, -Predicate
            goal_kind/3,                % +Theory, @Goal, -Kind
            map_subgoals/4,             % :Map, +Spec, +Goal0, -Goal
            subgoal/3,                  % +Theory, +Goal, -Subgoal
            extended/3,                 % +Closure, +Arguments, -Goal
            keys_value/3,               % +Goal, -Keys, -Value
            with_value/3,               % +Goal0, ?Value, -Goal
            negation/2,                 % @Goal, -Negated
            has_cut/1,                  % @Goal
            conditional/5,              % @Goal, -Arrow, -Test, -Then, -Else
            conjunction/2,              % +Goals, -Conjunction
            conjuncts/2                 % @Conjunction, -Goals
          ]).
:- use_module(builtins, [builtin/2]).
:- use_module(store, [declared/2, declared_for/3, defined/3, stored_rule/2]).
:- use_module(variables, [shared/3]).

:- meta_predicate map_subgoals(2, +, +, -).

/** <module> Goals: what they call, and their normal form

Everything that reads a clause body reads its normal form, in which each construct has one spelling.
*/

%!  definition(+Theory, ?Rule) is nondet.
%
%   As stored_rule/2, with the body in normal form.

definition(Theory, rule(Head, Body, Id, Names)) :-
    stored_rule(Theory, rule(Head, Written, Id, Names)),
    normal_form(Theory, Written, Body).

%!  indicator(+Goal, -Predicate) is det.

indicator(Goal, Name/Arity) :-
    functor(Goal, Name, Arity, _).

%!  goal_kind(+Theory, @Goal, -Kind) is det.
%
%   Kind is a storage of defined/3, a kind of builtin/2, `late` if what Goal calls is known only
%   when it runs, or `foreign`. The theory's own predicates hide built-ins of the same name.

goal_kind(Theory, Goal, Kind) :-
    (   var(Goal)
    ->  Kind = late
    ;   defined(Theory, Goal, Storage)
    ->  Kind = Storage
    ;   late(Goal)
    ->  Kind = late
    ;   builtin(Goal, Builtin)
    ->  Kind = Builtin
    ;   Kind = foreign
    ).

late(phrase(_, _, _)) :- !.
late(missing(_, Column)) :- !, \+ atom(Column).
late(bagof(_, Goal, _)) :- !, open_quantified(Goal).
late(setof(_, Goal, _)) :- !, open_quantified(Goal).
late(aggregate(_, Goal, _)) :- !, open_quantified(Goal).
late(Goal) :-
    compound(Goal),
    compound_name_arity(Goal, Name, Arity),
    (   Name == call
    ->  Arity > 1
    ;   Name == (>>)
    ->  Arity >= 2
    ).

open_quantified(Goal) :- var(Goal), !.
open_quantified(_^Goal) :- open_quantified(Goal).

%!  normal_form(+Theory, +Goal0, -Goal) is det.
%
%   Later passes take quadratic time in the nesting of goals, so that is limited here. A chain of
%   conditions or of choices may have any length.

normal_form(Theory, Goal0, Goal) :-
    normal_form(Theory, 0, Goal0, Goal).

normal_form(_, _, Goal, Goal) :-
    var(Goal),
    !.
normal_form(Theory, Depth, Goal0, Goal) :-
    respelled(Goal0, Theory, Goal1),
    !,
    normal_form(Theory, Depth, Goal1, Goal).
normal_form(Theory, Depth0, Goal0, Goal) :-
    goal_kind(Theory, Goal0, Kind),
    (   ( Kind = control(Spec) ; Kind = meta(Spec) )
    ->  deeper(Goal0, Depth0, Depth),
        map_subgoals(normal_form(Theory, Depth), Spec, Goal0, Goal)
    ;   Goal = Goal0
    ).

deeper((_, _), Depth, Depth) :- !.
deeper((_ ; _), Depth, Depth) :- !.
deeper(_, Depth0, Depth) :-
    (   Depth0 < 500
    ->  Depth is Depth0 + 1
    ;   throw(error(too_deep(Depth0), _))
    ).

respelled(not(Goal), _, \+ Goal).
respelled('|'(A, B), _, (A ; B)).
respelled((Goal, Rest0), Theory, Reordered) :-
    compound(Goal),
    declared_for(Theory, first, Goal),
    keys_value(Goal, Keys, _),
    term_variables(Keys, Open),
    conjuncts(Rest0, Later0),
    key_lookup(Later0, Theory, Open, Lookup, Later),
    conjunction([Lookup, Goal|Later], Reordered).
respelled(missing(Row, Columns), Theory, Goal) :-
    is_list(Columns),
    \+ defined(Theory, missing(Row, Columns), _),
    any_of(Columns, missing(Row), Goal).
respelled(at_least(Least, Goals), Theory, (aggregate_all(count, Each, Count), Count >= Least)) :-
    is_list(Goals),
    \+ defined(Theory, at_least(Least, Goals), _),
    any_of(Goals, once, Each).
respelled(_^Goal, _, call(Goal)).
respelled(Module:Goal, Theory, call(Goal)) :-
    atom(Module),
    \+ ( declared(Theory, trusted), goal_kind(Theory, Goal, foreign) ).
respelled(phrase(Body, List), _, phrase(Body, List, [])).
respelled(phrase(Body, List, Rest), _, call(Goal)) :-
    nonvar(Body),
    dcg_translate_rule((phrase --> Body), (phrase(List0, Rest0) :- Expanded)),
    (   var(List0), var(Rest0), List0 \== Rest0
    ->  List0-Rest0 = List-Rest,
        Goal = Expanded
    ;   Goal = (List = List0, Expanded, Rest = Rest0)
    ).
respelled(Goal0, _, Goal) :-
    ( builtin(Goal0, arithmetic) ; Goal0 = (_ = _) ),
    aggregate_inside(Goal0, Template, Each, Total, Rest),
    (   ( Rest = (Result is Whole) ; Rest = (Result = Whole) ; Rest = (Whole = Result) ),
        Whole == Total
    ->  Goal = aggregate_all(Template, Each, Result)
    ;   Rest \= (_ = _),
        Goal = (aggregate_all(Template, Each, Total), Rest)
    ).
respelled(Call, _, Goal) :-
    compound(Call),
    compound_name_arguments(Call, call, [Closure|Arguments]),
    callable(Closure),
    (   Arguments == []
    ->  \+ has_cut(Closure),
        Closure \= (_ -> _),
        Closure \= (_ *-> _),
        Goal = Closure
    ;   extended(Closure, Arguments, Extended),
        Goal = call(Extended)
    ).

%   any_of(+Arguments, +Closure, -Goal): the disjunction of Closure with each of Arguments.

any_of([], _, fail).
any_of([Argument|Arguments], Closure, Goal) :-
    extended(Closure, [Argument], First),
    (   Arguments == []
    ->  Goal = First
    ;   Goal = (First ; Rest),
        any_of(Arguments, Closure, Rest)
    ).

%   key_lookup(+Goals0, +Theory, +Keys, -Lookup, -Goals): a default rule cannot list its keys, so
%   a later fact that names one goes first, past goals that do not mind.

key_lookup([Goal|Goals0], Theory, Keys, Lookup, Goals) :-
    goal_kind(Theory, Goal, Kind),
    (   Kind == facts,
        \+ declared_for(Theory, input, Goal),
        shared(Keys, Goal, [_|_])
    ->  Lookup-Goals = Goal-Goals0
    ;   ( memberchk(Kind, [facts, arithmetic]) ; Kind == rules, declared_for(Theory, first, Goal) )
    ->  Goals = [Goal|Others],
        key_lookup(Goals0, Theory, Keys, Lookup, Others)
    ).

%   aggregate_inside(+Term0, -Template, -Each, ?Total, -Term): Term has Total in the place of the
%   first aggregate of Term0, such as `sum(X for Each)`.

aggregate_inside(Term0, Template, Each, Total, Term) :-
    compound(Term0),
    compound_name_arguments(Term0, Name, Arguments0),
    (   Arguments0 = [For],
        nonvar(For),
        For = for(Value, Each)
    ->  Template =.. [Name, Value],
        Term = Total
    ;   once(( lists:select(Argument0, Arguments0, Argument, Arguments),
               aggregate_inside(Argument0, Template, Each, Total, Argument)
             )),
        compound_name_arguments(Term, Name, Arguments)
    ).

%!  extended(+Closure, +Arguments, -Goal) is det.

extended(Module:Closure, Arguments, Module:Goal) :-
    !,
    (   callable(Closure)
    ->  extended(Closure, Arguments, Goal)
    ;   Goal =.. [call, Closure|Arguments]
    ).
extended(Closure, Arguments, Goal) :-
    Closure =.. Parts0,
    lists:append(Parts0, Arguments, Parts),
    Goal =.. Parts.

%!  keys_value(+Goal, -Keys, -Value) is det.
%!  with_value(+Goal0, ?Value, -Goal) is det.
%
%   The value of a goal is its last argument, and its keys are the others.

keys_value(Goal, Keys, Value) :-
    Goal =.. [_|Arguments],
    once(lists:append(Keys, [Value], Arguments)).

with_value(Goal0, Value, Goal) :-
    keys_value(Goal0, Keys, _),
    functor(Goal0, Name, _),
    lists:append(Keys, [Value], Arguments),
    Goal =.. [Name|Arguments].

%!  map_subgoals(:Map, +Spec, +Goal0, -Goal) is det.
%
%   Goal is Goal0 with Map applied to the arguments that Spec marks as goals.

map_subgoals(Map, Spec, Goal0, Goal) :-
    Spec =.. [Name|Marks],
    Goal0 =.. [Name|Arguments0],
    map_arguments(Marks, Map, Arguments0, Arguments),
    Goal =.. [Name|Arguments].

map_arguments([], _, [], []).
map_arguments([Mark|Marks], Map, [Argument0|Arguments0], [Argument|Arguments]) :-
    map_argument(Mark, Map, Argument0, Argument),
    map_arguments(Marks, Map, Arguments0, Arguments).

map_argument(^, Map, Quantified, Variables^Goal) :-
    nonvar(Quantified),
    Quantified = Variables^Goal0,
    !,
    map_argument(^, Map, Goal0, Goal).
map_argument(Mark, Map, Goal0, Goal) :-
    (   ( Mark == 0 ; Mark == (^) )
    ->  call(Map, Goal0, Goal)
    ;   Goal = Goal0
    ).

%!  subgoal(+Theory, +Goal, -Subgoal) is multi.
%
%   True when Subgoal is the normal Goal or a goal inside it. A closure gets its extra arguments.

subgoal(_, Goal, Goal).
subgoal(Theory, Goal, Subgoal) :-
    nonvar(Goal),
    inner_goal(Theory, Goal, Inner),
    subgoal(Theory, Inner, Subgoal).

inner_goal(Theory, Goal, Inner) :-
    goal_kind(Theory, Goal, Kind),
    (   ( Kind = control(Spec) ; Kind = meta(Spec) )
    ->  arg(Place, Spec, Mark),
        Mark \== (?),
        arg(Place, Goal, Argument),
        marked_goal(Mark, Theory, Argument, Inner)
    ;   Kind == missing
    ->  Goal = missing(Row, Column),
        Inner =.. [Column, Row, _]
    ;   Kind == late,
        Goal =.. [>>, _, Written|_],
        normal_form(Theory, Written, Inner)
    ).

marked_goal(Mark, Theory, Argument, Goal) :-
    (   Mark == 0
    ->  Goal = Argument
    ;   Mark == (^)
    ->  normal_form(Theory, Argument, Goal)
    ;   length(Extra, Mark),
        Call =.. [call, Argument|Extra],
        normal_form(Theory, Call, Goal)
    ).

%!  negation(@Goal, -Negated) is semidet.

negation(Goal, _) :- var(Goal), !, fail.
negation(\+ Goal, Goal).
negation(forall(Each, Test), (Each, \+ Test)).

%!  has_cut(@Goal) is semidet.
%
%   True when Goal holds a cut that reaches the clause around it.

has_cut(Goal) :- var(Goal), !, fail.
has_cut(!).
has_cut((A, B)) :- ( has_cut(A) -> true ; has_cut(B) ).
has_cut((A ; B)) :- ( has_cut(A) -> true ; has_cut(B) ).
has_cut('|'(A, B)) :- has_cut((A ; B)).
has_cut((_ -> Then)) :- has_cut(Then).
has_cut((_ *-> Then)) :- has_cut(Then).

%!  conjunction(+Goals, -Conjunction) is det.
%!  conjuncts(@Conjunction, -Goals) is det.

conjunction([], true).
conjunction([Goal|Goals], Conjunction) :-
    (   Goals == []
    ->  Conjunction = Goal
    ;   Conjunction = (Goal, Rest),
        conjunction(Goals, Rest)
    ).

conjuncts(Conjunction, Goals) :-
    conjuncts(Conjunction, Goals, []).

conjuncts(Goal) --> { var(Goal) }, !, [Goal].
conjuncts(true) --> !.
conjuncts((A, B)) --> !, conjuncts(A), conjuncts(B).
conjuncts(Goal) --> [Goal].

%!  conditional(@Goal, -Arrow, -Test, -Then, -Else) is semidet.
%
%   True when Goal is an if-then-else in any of its spellings. Arrow is `->` or `*->`.

conditional(Goal, _, _, _, _) :- var(Goal), !, fail.
conditional((If ; Else), Arrow, Test, Then, Else) :- arrow(If, Arrow, Test, Then), !.
conditional(If, Arrow, Test, Then, fail) :- arrow(If, Arrow, Test, Then), !.
conditional(once(Test), ->, Test, true, fail).
conditional(ignore(Test), ->, Test, true, true).

arrow(If, Arrow, Test, Then) :-
    compound(If),
    compound_name_arguments(If, Arrow, [Test, Then]),
    memberchk(Arrow, [->, *->]).
