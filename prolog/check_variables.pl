:- module(check_variables,
          [ variable_finding/2,         % +Theory, -Finding
            named_argument/4            % +Goal, +Names, -Position, -Name
          ]).
:- use_module(builtins, [comparison/4]).
:- use_module(check_clauses).
:- use_module(goals, [conjuncts/2, goal_kind/3, indicator/2]).
:- use_module(variables, [among/2, others/3, shared/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(solution_sequences), [distinct/2]).

/** <module> Variables that are used once, or before they have a value

The caller is taken to bind the head's variables, and a condition to bind all of its own.
*/

%!  variable_finding(+Theory, -Finding) is nondet.

variable_finding(Theory, finding(Id, singleton(Variable), Names)) :-
    set_of(Parameter, parameter(Theory, Parameter), Parameters),
    written_rule(Theory, rule(Head, Body, Id, Names)),
    term_singletons(Head-Body, Singletons),
    member(Name=Variable, Names),
    among(Variable, Singletons),
    \+ sub_atom(Name, 0, _, _, '_'),
    \+ ( named_argument(Head, Names, Position, Name), in_set(Position-Name, Parameters) ).
variable_finding(Theory, finding(Id, unbound(Use, Variable, Goal), Names)) :-
    normal_rule(Theory, rule(Head, Body, Id, Names)),
    distinct(Name,
             ( unbound(Body, Theory, Head, [], use(Use, Variable, Goal)),
               ( member(Name=Same, Names), Same == Variable -> true ; Name = '_' )
             )).

%   A name that one rule's head makes use of may label the same argument in the other rules.

parameter(Theory, Position-Name) :-
    written_rule(Theory, rule(Head, Body, _, Names)),
    term_singletons(Head-Body, Singletons),
    named_argument(Head, Names, Position, Name),
    memberchk(Name=Variable, Names),
    \+ among(Variable, Singletons).

%!  named_argument(+Goal, +Names, -Position, -Name) is nondet.
%
%   True when the argument of Goal at Position, which is Indicator-N, is the variable Name.

named_argument(Goal, Names, Indicator-N, Name) :-
    compound(Goal),
    indicator(Goal, Indicator),
    arg(N, Goal, Argument),
    var(Argument),
    member(Name=Variable, Names),
    Variable == Argument.

%   unbound(+Goal, +Theory, +Before, +After, -Use): Goal uses a variable too early. The variables of
%   Before have values when it starts, and those of After get them later.

unbound(Goal, _, _, _, _) :-
    var(Goal),
    !,
    fail.
unbound(Goal, Theory, Before, After, Use) :-
    sequence(Goal, First, Second),
    !,
    (   binds(Second, Theory, Later),
        unbound(First, Theory, Before, After+Later, Use)
    ;   binds(First, Theory, Earlier),
        unbound(Second, Theory, Before+Earlier, After, Use)
    ).
unbound((Left ; Right), Theory, Before, After, Use) :-
    !,
    member(Branch, [Left, Right]),
    unbound(Branch, Theory, Before, After, Use).
unbound(Goal, _, Before, After, use(negation, Variable, Goal)) :-
    negative(Goal),
    others(Goal, Before, Free),
    member(Variable, Free),
    among(Variable, After).
unbound(Goal, _, Before, _, use(arithmetic, Variable, Goal)) :-
    ( Goal = (_ is Evaluated) -> true ; comparison(Goal, _, _, _), Evaluated = Goal ),
    others(Evaluated, Before, Free),
    member(Variable, Free).
unbound(Goal, Theory, Before, _, Use) :-
    enclosed(Goal, Theory, Inner, _),
    unbound(Inner, Theory, Before, [], Use).

sequence((A, B), A, B).
sequence((A -> B), A, B).
sequence((A *-> B), A, B).
sequence(once(A), A, true).

negative(\+ _).
negative(_ \= _).
negative(_ \== _).

%   enclosed(+Goal, +Theory, -Inner, -Result): Goal runs Inner, and binds Result alone.

enclosed(\+ Goal, _, Goal, []).
enclosed(forall(Each, Test), _, (Each, Test), []).
enclosed(findall(_, Goal, List), _, Goal, List).
enclosed(aggregate_all(Template, Goal, Total), Theory, Goal, Total) :-
    goal_kind(Theory, aggregate_all(Template, Goal, Total), meta(_)).

%   binds(+Goal, +Theory, -Bound): the variables of Bound have values however Goal succeeds.

binds(Goal, Theory, Bound) :-
    (   var(Goal)
    ->  Bound = []
    ;   sequence(Goal, First, Second)
    ->  Bound = Earlier+Later,
        binds(First, Theory, Earlier),
        binds(Second, Theory, Later)
    ;   Goal = (Left ; Right)
    ->  branch_binds(Left, Theory, Goal, LeftBound),
        branch_binds(Right, Theory, Goal, RightBound),
        shared(LeftBound, RightBound, Bound)
    ;   enclosed(Goal, Theory, _, Result)
    ->  Bound = Result
    ;   ( negative(Goal) ; comparison(Goal, _, _, _) )
    ->  Bound = []
    ;   Bound = Goal
    ).

branch_binds(Branch, Theory, Everything, Bound) :-
    ( dead_end(Branch) -> Bound = Everything ; binds(Branch, Theory, Bound) ).

dead_end(Branch) :-
    conjuncts(Branch, Goals),
    member(Goal, Goals),
    nonvar(Goal),
    (   Goal = (_ -> Then)
    ->  dead_end(Then)
    ;   memberchk(Goal, [fail, false, throw(_), type_error(_, _), domain_error(_, _)])
    ).
