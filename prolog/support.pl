:- module(support,
          [ check_guards/3,             % +Theory, +Ids, +Body
            reached/3,                  % +Theory, +Body, -Goal
            spare_name/4,               % +Theory, +Name, +Suffix, -Spare
            standing_alone/4            % +Theory, +Rules0, -Rules, -Support
          ]).
:- use_module(dependencies, [calls/3, reachable/3]).
:- use_module(exact, [impure/1]).
:- use_module(goals).
:- use_module(names, [variable_names/4]).
:- use_module(store).
:- use_module(library(apply), [maplist/3, maplist/4]).
:- use_module(library(lists), [member/2]).
:- autoload(library(occurs), [sub_term/2]).

/** <module> What learned rules need in order to run without their theory

That is a declaration of each operational predicate that they call, and the definition of any other.
Where such a definition is for a predicate that was also learned, it takes another name, because the
learned rules are only part of that predicate.
*/

%!  check_guards(+Theory, +Ids, +Body) is det.
%
%   Refuse a rule that could have a side effect, or could call a goal that is not known yet.
%   The error names the clause to blame, looking first among Ids, those of the proof.

check_guards(Theory, Ids, Body) :-
    (   reached(Theory, Body, Goal),
        goal_kind(Theory, Goal, Kind),
        objection(Kind, Goal, Reason)
    ->  blamed(Theory, Ids, Goal, Clause),
        throw(error(refused(Reason), at(Clause, Goal)))
    ;   true
    ).

%!  reached(+Theory, +Body, -Goal) is multi.
%
%   True when Goal occurs in Body, or in a rule that Body calls, directly or not.

reached(Theory, Body, Goal) :-
    subgoal(Theory, Body, Goal).
reached(Theory, Body, Goal) :-
    reachable(Theory, Body, Predicates),
    member(Predicate, Predicates),
    calls(Theory, Predicate, Goal).

objection(foreign, _, impure).
objection(late, Goal, late) :-
    \+ ( nonvar(Goal), functor(Goal, >>, _) ).
objection(arithmetic, Goal, impure) :-
    sub_term(Function, Goal),
    nonvar(Function),
    impure(Function).

blamed(Theory, Ids, Culprit, Id) :-
    (   ( member(Id, Ids) ; true ),
        defined(Theory, Head, rules),
        definition(Theory, rule(Head, Body, Id, _)),
        subgoal(Theory, Body, Goal),
        ( var(Goal) -> var(Culprit) ; subsumes_term(Goal, Culprit) )
    ->  true
    ;   Ids = [Id|_]
    ).

%!  standing_alone(+Theory, +Rules0, -Rules, -Support) is det.
%
%   Rules are pairs Head-Body. Support holds declarations, as Kind(Term, Names), and terms
%   clause(Id, Head, Body, Names).

standing_alone(Theory, Rules0, Rules, Support) :-
    findall(Name/Arity, (member(Head-_, Rules0), functor(Head, Name, Arity)), Learned0),
    sort(Learned0, Learned),
    Renaming = renaming(Theory, Learned),
    maplist(rule_alone(Renaming), Rules0, Rules),
    findall(Body, member(_-Body, Rules0), Bodies),
    conjunction(Bodies, All),
    reachable(Theory, All, Needed),
    findall(Item,
            ( defined(Theory, Goal, _),
              functor(Goal, Name, Arity),
              memberchk(Name/Arity, Needed),
              support(Renaming, Goal, Item)
            ),
            Support).

rule_alone(Renaming, Head-Body0, Head-Body) :-
    renamed_goal(Renaming, Body0, Body).

support(Renaming, Head, Item) :-
    Renaming = renaming(Theory, _),
    functor(Head, Name, Arity),
    renamed_goal(Renaming, Head, NewHead),
    functor(NewHead, NewName, _),
    (   varies(Theory, Head)
    ->  (   NewName == Name
        ->  Item = operational(Name/Arity, [])
        ;   throw(error(refused(own_facts(Name/Arity)), _))
        )
    ;   \+ stored_rule(Theory, rule(Head, _, _, _)),
        Item = directive(dynamic(NewName/Arity), [])
    ).
support(Renaming, Head, first(Name/Arity, [])) :-
    Renaming = renaming(Theory, _),
    declared_for(Theory, first, Head),
    renamed_goal(Renaming, Head, Renamed),
    functor(Renamed, Name, Arity).
support(Renaming, Head, directive(table(Spec), Names)) :-
    Renaming = renaming(Theory, _),
    functor(Head, Name, Arity),
    once(declared(Theory, tabled(Name/Arity, Head))),
    renamed_goal(Renaming, Head, Spec),
    variable_names(Spec, [], anonymous, Names).
support(Renaming, Head0, clause(Id, Head, Body, Names)) :-
    Renaming = renaming(Theory, _),
    (   varies(Theory, Head0)
    ->  defined(Theory, Head0, rules),
        definition(Theory, rule(Head0, Body0, Id, Written)),
        Id \== fact
    ;   definition(Theory, rule(Head0, Body0, Id, Written))
    ),
    renamed_goal(Renaming, Head0, Head),
    renamed_goal(Renaming, Body0, Body),
    variable_names(Head-Body, Written, anonymous, Names).

renamed_goal(Renaming, Goal0, Goal) :-
    renamed_closure(Renaming, 0, Goal0, Goal).

%   renamed_closure(+Renaming, +Mark, +Term0, -Term): Mark is as in a meta_predicate/1 spec.

renamed_closure(Renaming, Mark, Term0, Term) :-
    Renaming = renaming(Theory, Learned),
    (   ( Mark == (?) ; \+ callable(Term0) )
    ->  Term = Term0
    ;   Term0 =.. [Name, Left, Body0|Rest],
        ( Name == (>>) -> Inner = 0 ; Name-Mark == (^)-(^), Inner = (^) )
    ->  normal_or_quantified(Inner, Theory, Body0, Body1),
        renamed_closure(Renaming, Inner, Body1, Body),
        Term =.. [Name, Left, Body|Rest]
    ;   Term0 =.. [Name|Arguments],
        length(Arguments, Own),
        ( integer(Mark) -> Arity is Own+Mark ; Arity = Own ),
        memberchk(Name/Arity, Learned)
    ->  spare_name(Theory, Name, in_theory, NewName),
        Term =.. [NewName|Arguments]
    ;   goal_kind(Theory, Term0, Kind),
        ( Kind = control(Spec) ; Kind = meta(Spec) )
    ->  Spec =.. [Name|Marks],
        Term0 =.. [Name|Arguments0],
        maplist(renamed_closure(Renaming), Marks, Arguments0, Arguments),
        Term =.. [Name|Arguments]
    ;   Term = Term0
    ).

normal_or_quantified(0, Theory, Goal0, Goal) :- normal_form(Theory, Goal0, Goal).
normal_or_quantified(^, _, Goal, Goal).

%!  spare_name(+Theory, +Name, +Suffix, -Spare) is det.
%
%   Spare is Name with Suffix, as often as it takes for no predicate's name to start so.

spare_name(Theory, Name, Suffix, Spare) :-
    atomic_list_concat([Name, Suffix], '_', Candidate),
    (   defined(Theory, Head, _),
        functor(Head, Taken, _),
        sub_atom(Taken, 0, _, _, Candidate)
    ->  spare_name(Theory, Candidate, Suffix, Spare)
    ;   Spare = Candidate
    ).
