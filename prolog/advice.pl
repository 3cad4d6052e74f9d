:- module(advice,
          [ operational/3,              % +Rule, +Theory, -Translation
            weighed/4                   % +Told, +Values, +Theory, -Verdict
          ]).
:- use_module(check_conflicts, [conflict/3, join_cells/2]).
:- use_module(goals).
:- use_module(names, [variable_names/4]).
:- use_module(program, [prepare/3]).
:- use_module(simplify, [simplify/5]).
:- use_module(store, [most_general/2]).
:- use_module(subsumption, [fix_locals/4, rule_subsumes/2]).
:- use_module(support, [standing_alone/4]).
:- use_module(unfold, [unfold_guard/3]).
:- use_module(usual_names, [argument_names/2, usual_names/4]).
:- use_module(variables, [shared/3]).
:- use_module(library(apply), [foldl/5, include/3, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, list_to_set/2, member/2]).
:- use_module(library(solution_sequences), [distinct/2, limit/2]).

/** <module> Learning by being told

Advice is a rule in high-level terms. Unfolding turns it into branches, Head-Conditions, that test
operational predicates alone, and two rules are compared through their branches. The comparisons
are sound and incomplete: a branch is impossible, or covers another, only where that can be shown.

A rule is rule(Head, Body, VariableNames). A prohibition is a rule for a predicate of its own,
which the rules that it restricts deny in their last condition.
*/

max_branches(64).

%!  operational(+Rule, +Theory, -Translation) is det.
%
%   Translation is rules(Rules, Support), where Rules have the answers of Rule, and Support is as
%   in standing_alone/4. If there would be no rule, it is never(Problem, VariableNames).

operational(rule(Head, Written, Names), Theory, Translation) :-
    prepare(Theory, [], plain),
    normal_form(Theory, Written, Body),
    findall(Branch-Names, distinct(Branch, branch(Theory, Head-Body, Branch)), Branches),
    (   Branches == []
    ->  why_never(Theory, Head-Body, Problem),
        variable_names(Problem, Names, named, Spellings),
        Translation = never(Problem, Spellings)
    ;   maplist(as_pair, Branches, Pairs),
        standing_alone(Theory, Pairs, Alone, Support),
        argument_names(Theory, Arguments),
        maplist(named_rule(Theory, Arguments), Branches, Alone, Rules),
        Translation = rules(Rules, Support)
    ).

as_pair(Head-Conditions-_, Head-Body) :-
    conjunction(Conditions, Body).

named_rule(Theory, Arguments, _-Written, Head-Body, rule(Head, Body, Names)) :-
    usual_names(Theory, Arguments, (Head, Body), Usual),
    append(Written, Usual, Preferred),
    variable_names(Head-Body, Preferred, anonymous, Names).

why_never(Theory, Rule, Problem) :-
    (   findall(Rule-Conditions, unfolded(Theory, Rule, Conditions), [Rule-Only]),
        Rule = Head-_,
        impossible(Theory, Head-Only, Found),
        Found \== never(fail)
    ->  Problem = Found
    ;   Rule = _-Body,
        Problem = never(Body)
    ).

                 /*******************************
                 *           BRANCHES           *
                 *******************************/

%   branch(+Theory, +Rule, -Branch) is nondet: Branch is a way in which Head-Body might hold.

branch(Theory, Head-Body, Head-Conditions) :-
    unfolded(Theory, Head-Body, Conditions),
    \+ impossible(Theory, Head-Conditions, _).

unfolded(Theory, Head-Body, Conditions) :-
    conjuncts(Body, Goals),
    max_branches(Max),
    foldl(choices(Theory), Goals, Choices, Max, _),
    phrase(chosen(Choices), Chosen),
    most_general(Head, AnyCall),
    simplify(Theory, exact, AnyCall, Head-Chosen, Head-Conditions).

%   choices(+Theory, +Goal, -Choice, +Room0, -Room): a goal with more ways than there is room for
%   stays one condition.

choices(Theory, Goal, Choice, Room0, Room) :-
    unfold_guard(Theory, (Goal, true), Definition),
    TooMany is Room0+1,
    findall(way, limit(TooMany, phrase(way(Definition), _)), Ways),
    length(Ways, Count),
    (   Count < TooMany
    ->  Choice = split(Definition),
        Room is Room0 // max(1, Count)
    ;   Choice-Room = whole(Goal)-Room0
    ).

chosen([]) --> [].
chosen([Choice|Choices]) -->
    ( { Choice = split(Definition) } -> way(Definition) ; { Choice = whole(Goal) }, [Goal] ),
    chosen(Choices).

way(Goal) -->
    (   { var(Goal) ; conditional(Goal, _, _, _, _) }
    ->  [Goal]
    ;   { Goal = (A, B) }
    ->  way(A), way(B)
    ;   { Goal = (A ; B) }
    ->  ( way(A) ; way(B) )
    ;   { Goal \== fail },
        [Goal]
    ).

%   impossible(+Theory, +Branch, -Problem) is semidet: Problem is as in check_conflicts.pl.

impossible(Theory, Head-Goals, Problem) :-
    include(callable, Goals, Conditions),
    join_cells(Conditions, Theory),
    once(( conflict(Theory, Conditions, Problem)
         ; denies_itself(Theory, Head-Conditions, Problem)
         )).

denies_itself(Theory, Head-Conditions, contradiction(Rest, \+ Denied)) :-
    append(Before, [\+ Denied|After], Conditions),
    append(Before, After, Others),
    shared(Denied, Head-Others, Shared),
    conjuncts(Denied, Goals),
    covers(Theory, Shared-Goals, (Shared-Others)/Head),
    conjunction(Others, Rest).

%   covers(+Theory, +General, +Specific/Outside): the variables of Outside are not local.

covers(Theory, Head-Goals, (Instance-Known)/Outside) :-
    fix_locals(Goals, Theory, Head, General),
    fix_locals(Known, Theory, Instance-Outside, Specific),
    rule_subsumes(Head-General, Instance-Specific).

%   An entry is entry(Id, Rule, Branches), for a rule Head-Body without a cut.

entry(Theory, Id, Head-Body, entry(Id, Head-Body, Branches)) :-
    findall(Branch, branch(Theory, Head-Body, Branch), Branches).

%   entries(+Theory, +Goal, -Entries): the clauses of Goal's predicate, as far as its first cut.

entries(Theory, Goal, Entries) :-
    most_general(Goal, Head),
    findall(Id-(Head-Body),
            ( definition(Theory, rule(Head, Body, Id, _)), \+ Head \= Goal ),
            All),
    once(( append(Clauses, Later, All), ( Later = [_-(_-Cut)|_], has_cut(Cut) ; Later == [] ) )),
    findall(Entry, ( member(Id-Rule, Clauses), entry(Theory, Id, Rule, Entry) ), Entries).

%   covering(+Theory, +Entries, +Entry, -Used): Entry holds only where one of Used does.

covering(Theory, Entries, entry(_, Head-Body, Branches), Used) :-
    Branches \== [],
    conjuncts(Body, Goals),
    (   covered(Theory, Entries, Head-Goals, Whole)
    ->  Used = [Whole]
    ;   maplist(covered(Theory, Entries), Branches, All),
        sort(All, Used)
    ).

covered(Theory, Entries, Branch, Clause) :-
    once(( member(entry(Id, Head-Body, Branches), Entries),
           ( conjuncts(Body, Goals), General = Head-Goals ; member(General, Branches) ),
           covers(Theory, General, Branch/[])
         )),
    Clause = clause(Id, Head).

                 /*******************************
                 *    ADVICE AND OTHER RULES    *
                 *******************************/

%!  weighed(+Told, +Values, +Theory, -Verdict) is det.
%
%   Told is advice that Theory does not hold yet, either rule(Head, Body, Guarded, Prohibited) or
%   prohibition(Head, Body, Prohibited). Prohibited is the goal that holds where Head must not,
%   and Guarded is Body as it would be added. Values is `one` if Head has one for its keys.
%
%   Verdict is verdict(Covering, Conflicts). Covering lists the clauses that imply the advice, as
%   clause(Id, Head). A conflict is Kind(Clause, Where, VariableNames).

weighed(rule(Head, Body, Guarded, Prohibited), Values, Theory, verdict(Covering, Conflicts)) :-
    told(Theory, Head-Guarded, Advice),
    entries(Theory, Head, Own),
    implying(Theory, Own, Advice, Covering),
    told(Theory, Prohibited-Body, Offence),
    entries(Theory, Prohibited, Prohibitions),
    implying(Theory, Prohibitions, Offence, Against),
    findall(Conflict,
            (   member(Clause, Against),
                Conflict = prohibited(Clause, true, [])
            ;   shadowing(Theory, Advice, Clause),
                Conflict = shadowed(Clause, true, [])
            ;   Values == one,
                other_value(Theory, Advice, Conflict)
            ),
            Conflicts).
weighed(prohibition(Head, Body, Prohibited), _, Theory, verdict(Covering, Conflicts)) :-
    told(Theory, Prohibited-Body, Advice),
    entries(Theory, Prohibited, Prohibitions),
    implying(Theory, Prohibitions, Advice, Covering),
    told(Theory, Head-Body, Forbidden),
    entries(Theory, Head, Own),
    findall(overruled(clause(Id, Concluded), true, []),
            (   member(Entry, Own),
                covering(Theory, [Forbidden], Entry, _),
                Entry = entry(Id, Concluded-_, _)
            ),
            Conflicts).

told(Theory, Head-Written, Entry) :-
    normal_form(Theory, Written, Body),
    entry(Theory, advice, Head-Body, Entry).

implying(Theory, Entries, Entry, Clauses) :-
    ( covering(Theory, Entries, Entry, Used) -> Clauses = Used ; Clauses = [] ).

%   shadowing(+Theory, +Advice, -Clause) is nondet: wherever Advice applies, Clause or another of
%   these reaches its cut first, when the goal asks for the value.

shadowing(Theory, Advice, Clause) :-
    Advice = entry(_, Told-_, _),
    most_general(Told, Head),
    findall(Entry,
            ( definition(Theory, rule(Head, Body, Id, _)),
              conjuncts(Body, Goals),
              once(( append(Before, [Cut|_], Goals), Cut == ! )),
              conjunction(Before, Reached),
              ( functor(Head, _, Arity), Arity > 1 -> with_value(Head, _, Asked) ; Asked = Head ),
              entry(Theory, Id, Asked-Reached, Entry)
            ),
            Entries),
    implying(Theory, Entries, Advice, Clauses),
    member(Clause, Clauses).

%   other_value(+Theory, +Advice, -Conflict) is nondet: a rule can apply along with Advice, and
%   neither it nor an earlier rule is sure to give the same value there.

other_value(Theory, entry(_, Told-_, Branches), other_value(clause(Id, Other), Where, Names)) :-
    with_value(Told, _, AnyValue),
    entries(Theory, AnyValue, Entries),
    append(Earlier, [Entry|_], Entries),
    Entry = entry(Id, Other-_, Rivals),
    once(( member(Branch, Branches),
           member(Rival, Rivals),
           together(Theory, Branch, Rival, Head-Conditions),
           \+ covered(Theory, [Entry|Earlier], Head-Conditions, _)
         )),
    list_to_set(Conditions, Distinct),
    conjunction(Distinct, Where),
    argument_names(Theory, Arguments),
    usual_names(Theory, Arguments, (Head, Where), Usual),
    variable_names(Where, Usual, anonymous, Names).

together(Theory, Head-Own, Other-Others, Head-Conditions) :-
    keys_value(Head, Keys, _),
    keys_value(Other, Keys, _),
    append(Own, Others, Conditions),
    \+ impossible(Theory, Head-Conditions, _).
