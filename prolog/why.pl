:- module(why,
          [ explain/6                   % +Case, +Bindings, +Goal, +Names, +Theory, -Result
          ]).
:- use_module(attempts, [succeeds/2, within_reach/2]).
:- use_module(goals, [goal_kind/3, negation/2, normal_form/3]).
:- use_module(host, [only_once/2]).
:- use_module(names, [variable_names/4]).
:- use_module(program, [prepare/3]).
:- use_module(proof, [prove/3, prove_values/4, trees/4]).
:- use_module(repairs, [repairs/3]).
:- use_module(why_not, [size_limit/2, why_not/4]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [append/2, append/3]).

/** <module> Why, or why not
*/

max_steps(100000).
shown_solutions(10).

%!  explain(+Case, +Bindings, +Goal, +Names, +Theory, -Result) is det.
%
%   Result is explanation(Verdict, Tree, Repairs)-VariableNames. The side inquiries of an
%   explanation get a budget in proportion to what the answer took.

explain(Case, Given-Given, Written, Preferred, Theory, Explanation-Names) :-
    prepare(Theory, Case, proof),
    normal_form(Theory, Written, Goal),
    only_once(verdict(Theory, Goal, Preferred, Verdict, Steps, Inquiry),
              explanation(Verdict, Inquiry, Goal, Steps, Tree, Repairs)),
    copy_term_nat(explanation(Verdict, Tree, Repairs)-Preferred, Explanation-Wishes),
    term_variables(Explanation, Variables),
    maplist(plain_name, Variables, Plain),
    append(Wishes, Plain, AllWishes),
    variable_names(Explanation, AllWishes, anonymous, Names).

plain_name(Variable, 'X'=Variable).

verdict(Theory, Goal, Wanted, Verdict, Steps, inquiry(Theory, Reach)) :-
    statistics(inferences, Start),
    catch(( prove_values(Theory, Goal, Wanted, Steps) -> Verdict = true ; Verdict = false ),
          error(unknown(_), _),
          Verdict = unknown),
    statistics(inferences, End),
    Reach is 500000 + End-Start.

explanation(Verdict, Inquiry, Goal, Steps, Tree, Repairs) :-
    (   Verdict == true
    ->  proof(Inquiry, Goal, Steps, Plain),
        size_limit(10, Size)
    ;   size_limit(60, Opened),
        why_not(Inquiry, Opened, Goal, Plain),
        ignore(arg(1, Plain, Goal)),
        Size = none
    ),
    detailed(Inquiry, Size, details(20), Plain, Tree),
    (   Verdict == false
    ->  repairs(Inquiry, Goal, Repairs)
    ;   Repairs = []
    ).

proof(Inquiry, Goal, Steps, Tree) :-
    Inquiry = inquiry(Theory, _),
    max_steps(Max),
    trees(Theory, Steps, Max, Trees),
    (   Trees = [Only],
        arg(1, Only, Proved),
        Proved == Goal
    ->  Tree = Only
    ;   Tree = step(Goal, all, Trees)
    ).

%   detailed(+Inquiry, +Size, +Room, +Tree0, -Tree): the first few negations in a proof say why
%   their goals fail, and the first few aggregates show their solutions.

detailed(Inquiry, Size, Room, step(Goal, How, Children0), step(Goal, How, Children)) :-
    (   memberchk(How, [builtin, negation]),
        arg(1, Room, Left),
        Left > 0,
        copy_term_nat(Goal, Copy),
        detail(Inquiry, Size, Copy, Children)
    ->  Less is Left-1,
        setarg(1, Room, Less)
    ;   maplist(detailed(Inquiry, Size, Room), Children0, Children)
    ).

detail(Inquiry, Size, \+ Goal, [Tree]) :-
    Size \== none,
    Inquiry = inquiry(Theory, _),
    goal_kind(Theory, Goal, Kind),
    memberchk(Kind, [rules, control(_)]),
    \+ about_presence(Goal),
    \+ succeeds(Inquiry, Goal),
    why_not(Inquiry, Size, Goal, Tree).
detail(Inquiry, _, Aggregate, Trees) :-
    Inquiry = inquiry(Theory, _),
    goal_kind(Theory, Aggregate, Kind),
    ( Kind = control(Spec) ; Kind = meta(Spec) ),
    \+ negation(Aggregate, _),
    once(( arg(Place, Spec, Mark), memberchk(Mark, [0, ^]) )),
    arg(Place, Aggregate, Goal),
    shown_solutions(Count),
    Solution = ( prove(Theory, Goal, Steps), trees(Theory, Steps, 100, Proof) ),
    within_reach(Inquiry, findnsols(Count, Proof, Solution, Proofs)),
    append(Proofs, Trees).

%   about_presence(@Goal): it only asks whether cells are empty, so its failure speaks for itself.

about_presence(Goal) :-
    subsumes_term(missing(_, _), Goal),
    !.
about_presence(Goal) :-
    subsumes_term((missing(_, _) ; _), Goal),
    arg(2, Goal, Rest),
    about_presence(Rest).
