:- module(check_usage,
          [ watch/2,                    % +Theory, -Count
            unused/2                    % +Theory, -Ids
          ]).
:- use_module(goals, [conjunction/2, conjuncts/2]).
:- use_module(store, [changed/2, enter_case/2]).
:- use_module(library(lists), [append/3, member/2]).

/** <module> Which rules a theory's tests use

Each rule gets a last condition that strikes it from a list. So a rule is used when it fires
anywhere: in a proof, in an aggregate, or under the negation that blocks a negative example.
*/

%!  watch(+Theory, -Count) is det.
%
%   Start to watch the Count rules of Theory. That changes them for good, so it is the last thing
%   that a session does. The new condition is entered as a Python function is: code with no source.

watch(Theory, Count) :-
    enter_case(Theory, []),
    dynamic(Theory:'$unused'/1),
    assertz(Theory:'$defined'('$use'(_), python)),
    assertz(Theory:('$use'(Used) :- retractall('$unused'(Used)))),
    findall(rule(Head, Body, Id, Names), retract(Theory:'$rule'(Head, Body, Id, Names)), Rules),
    forall(member(Rule, Rules), add_watched(Theory, Rule)),
    changed(Theory, program),
    unused(Theory, Ids),
    length(Ids, Count).

add_watched(Theory, rule(Head, Body, Id, Names)) :-
    (   Id == fact
    ->  Watched = Body
    ;   watched(Body, '$use'(Id), Watched),
        assertz(Theory:'$unused'(Id))
    ),
    assertz(Theory:'$rule'(Head, Watched, Id, Names)).

%   A rule that ends in `!, fail` has done its work once it reaches the cut.

watched(Body, Note, Watched) :-
    conjuncts(Body, Goals),
    (   append(Before, [Cut, Fail], Goals),
        Cut == !,
        ( Fail == fail ; Fail == false )
    ->  append(Before, [Note, !, Fail], Noted)
    ;   append(Goals, [Note], Noted)
    ),
    conjunction(Noted, Watched).

%!  unused(+Theory, -Ids) is det.
%
%   Ids are the rules that have not fired since watch/2: none, if the worker was replaced since.

unused(Theory, Ids) :-
    findall(Id, ( current_predicate(Theory:'$unused'/1), Theory:'$unused'(Id) ), All),
    sort(All, Ids).
