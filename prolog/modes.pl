:- module(modes,
          [ initial_modes/3,            % +Head, +Example, -Modes
            enclosed_modes/3,           % +Modes0, +Outside, -Modes
            after/4,                    % +Theory, +Goal, +Modes0, -Modes
            unbound/4,                  % +Certainty, +Modes, @Term, -Variables
            movable/3                   % +Modes, @Variable, @Term
          ]).
:- use_module(goals, [conjuncts/2, goal_kind/3]).
:- use_module(variables).
:- use_module(library(apply), [foldl/4, foldl/5]).

/** <module> What is known of a rule's variables at each point of its body

Textbook EBG applies every unification to the whole rule, which moves it to the start. That is right
only while the goals that it passes are pure. A negation, a type test or a comparison can tell
whether a variable is bound, and it can tell through any other variable that the caller may have
made the same. This module tracks that, in a dict of four sets of variables:

  - seen: those that have occurred
  - ground: those that are ground in every call, since facts are
  - likely: those that are ground in a call like the example
  - fixed: those that must not be bound any earlier than they are
*/

%!  initial_modes(+Head, +Example, -Modes) is det.

initial_modes(Head, Example, modes{seen:Head, ground:[], likely:Likely, fixed:[]}) :-
    phrase(ground_parts(Head, Example), Likely).

ground_parts(General, Example) -->
    (   { ground(Example) }
    ->  [General]
    ;   { compound(General), compound(Example),
          General =.. [Name|Generals],
          Example =.. [Name|Examples],
          lists:same_length(Generals, Examples)
        }
    ->  foldl(ground_parts, Generals, Examples)
    ;   []
    ).

%!  enclosed_modes(+Modes0, +Outside, -Modes) is det.
%
%   Modes hold inside a guard or a branch, whose bindings must not reach the terms Outside.

enclosed_modes(Modes0, Outside, Modes) :-
    term_variables(Modes0.seen+Outside, Seen),
    Modes = Modes0.put(_{seen:Seen, fixed:Seen}).

%!  unbound(+Certainty, +Modes, @Term, -Variables) is det.
%
%   Variables are those of Term that are not in the set Certainty, `ground` or `likely`.

unbound(Certainty, Modes, Term, Variables) :-
    others(Term, Modes.get(Certainty), Variables).

%!  movable(+Modes, @Variable, @Term) is semidet.
%
%   True when binding Variable to Term throughout the rule is the same as binding it here.

movable(Modes, Variable, Term) :-
    var(Variable),
    \+ among(Variable, Term),
    (   among(Variable, Modes.seen)
    ->  shared(Variable+Term, Modes.fixed, [])
    ;   true
    ).

%!  after(+Theory, +Goal, +Modes0, -Modes) is det.
%
%   Modes hold once Goal has succeeded.

after(Theory, Goal, Modes0, modes{seen:Seen, ground:Ground, likely:Likely, fixed:Fixed}) :-
    modes{seen:Seen0, ground:Ground0, likely:Likely0, fixed:Fixed0} :< Modes0,
    goal_kind(Theory, Goal, Kind),
    inspected(Kind, Goal, Inspected),
    others(Inspected, Ground0, Exposed),
    (   shared(Exposed, Seen0, [])
    ->  Aliases = []
    ;   others(Seen0, Ground0, Aliases)
    ),
    term_variables([Fixed0, Exposed, Aliases], Fixed),
    term_variables(Seen0+Goal, Seen),
    grounded(ground, Theory, Goal, Ground0, Ground),
    grounded(likely, Theory, Goal, Likely0, Likely).

%   inspected(+Kind, +Goal, -Term): Goal may act differently if Term is bound sooner.

inspected(facts, _, []) :- !.
inspected(test, _ = _, []) :- !.
inspected(arithmetic, _ is Expression, Expression) :- !.
inspected(_, Goal, Goal).

grounded(Certainty, Theory, Goal, Known0, Known) :-
    goal_kind(Theory, Goal, Kind),
    (   Kind = control(_),
        Goal = once(Inner)
    ->  conjuncts(Inner, Goals),
        foldl(grounded(Certainty, Theory), Goals, Known0, Known)
    ;   grounds(Kind, Goal, Certainty, Known0)
    ->  term_variables(Known0+Goal, Known)
    ;   Known = Known0
    ).

grounds(facts, _, _, _).
grounds(arithmetic, _, _, _).
grounds(rules, _, likely, _).
grounds(pure, _, likely, _).
grounds(test, Goal, _, Known) :-
    (   Goal = (Left = Right)
    ->  ( among(Left, Known) ; among(Right, Known) )
    ;   functor(Goal, Name, 1),
        memberchk(Name, [ground, atom, atomic, number, integer, float])
    ).
