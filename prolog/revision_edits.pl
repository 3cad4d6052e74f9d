:- module(revision_edits,
          [ proposals/3                 % +Search, +State, -Changes
          ]).
:- use_module(goals, [conjunction/2]).
:- use_module(revision_features).
:- use_module(revision_programs, [changed_program/5]).
:- use_module(revision_scales, [fine_cut/6, scale/4]).
:- use_module(revision_sets, [outcome/3, probe/2, probed/4, solution/5]).
:- use_module(revision_sites, [filled/4, site/3]).
:- use_module(revision_variants, [threshold/5, variant/5]).
:- use_module(revision_world, [in_time/1, remembered/4]).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module(library(solution_sequences), [distinct/2, limit/2]).
:- autoload(revision_induced, [induced/6]).
:- set_prolog_flag(optimise, true).

/** <module> Locating faults, and proposing the edits that would mend them

Each site is tried with a goal that always holds, and with one that never does. An example that is
right only with the first lacks a proof through that site, and one that is right only with the
second has a proof that it should not have. This reads the same at any depth and under any number of
negations. The two sets are the site's pivot, and any condition can be rated against them without
proving anything again.

A lead is lead(Site, Scope, Pivot, Mistakes), with the Mistakes that are made if the site fails.
A proposal is Cost-Change, where Cost is an estimate in bits.
*/

most_grown(4).                              % new rules, in one step
most_induced(2).
longest_rule(4).

%!  proposals(+Search, +State, -Changes) is det.
%
%   Changes could each be added to State, the most promising first. Search is a dict of the `world`,
%   the `rows` that count, and the `slope`: the bits that one mistake takes.

proposals(Search, State, Changes) :-
    findall(Found, ( site(Search.world, State.program, Site), at(Site, Search, State, Found) ), All),
    findall(Promise-Lead, member(open(Promise, Lead), All), Leads),
    sort(1, @>=, Leads, Ranked),
    findall(Proposal, new_rule(Ranked, Search, State, Proposal), Rules),
    findall(Cost-Change, member(Cost-Change, All), Proposals, Rules),
    keysort(Proposals, Sorted),
    pairs_values(Sorted, Changes).

at(Site, Search, State, Found) :-
    in_time(Search.world),
    arg(1, Site, Role),
    (   Role == branch
    ->  Site = site(_, _, put(_, _, Path, _, _), _, _),
        ( Path == [2] -> Kind = 'drop rule' ; Kind = 'drop condition' ),
        filled(Site, fail, Kind-0, Change),
        tried(Search, State, Change, Found)
    ;   Role = head(_)
    ->  variant(Search.world, State.program, Site, []-[], Change),
        tried(Search, State, Change, Found)
    ;   lead(Site, Search, State, Lead),
        proposal(Role, Lead, Search, State, Found)
    ).

tried(Search, State, Change, Cost-Change) :-
    in_time(Search.world),
    effect(Search.world, State, Change, Outcome, _),
    mistakes(Search, Outcome, Mistakes),
    arg(4, Change, Bits),
    Cost is Bits + Search.slope*Mistakes.

effect(World, State, Change, Outcome, Bindings) :-
    Change = change(Predicate, Action, _, _),
    remembered(World, effect(State.key, Predicate, Action), Outcome-Bindings,
               (   append(State.changes, [Change], Changes),
                   changed_program(World, Predicate, Changes, State.program, Program),
                   outcome(World, Program, Outcome),
                   probed(World, Program, Predicate, Bindings)
               )).

%   An undecided example takes about one bit.

mistakes(Search, outcome(Right, Wrong), Mistakes) :-
    Rows = Search.rows,
    Mistakes is popcount(Rows /\ Wrong) + popcount(Rows /\ \(Right \/ Wrong))/Search.slope.

%   A site that bears on no mistake is not at fault.

lead(Site, Search, State, lead(Site, Known-Bindings, Want-Avoid, Mistakes)) :-
    _{world:World, rows:Rows} :< Search,
    Site = site(Role, _, _, _, Known),
    probe(Known, Probe),
    (   Role = binder(Goal)
    ->  filled(Site, (Probe, Goal), probe-0, On)
    ;   filled(Site, Probe, probe-0, On)
    ),
    effect(World, State, On, outcome(_, WrongOn), Bindings),
    filled(Site, fail, probe-0, Off),
    effect(World, State, Off, Failing, _),
    arg(2, Failing, WrongOff),
    Want is Rows /\ WrongOff /\ \WrongOn,
    Avoid is Rows /\ WrongOn /\ \WrongOff,
    arg(2, State.outcome, Wrong),
    ( Role = binder(_) ; Bindings == [] ; (Want \/ Avoid) /\ Wrong =\= 0 ),
    !,
    mistakes(Search, Failing, Mistakes).

proposal(Role, Lead, Search, State, Found) :-
    Lead = lead(Site, Scope, _, _),
    (   ( Role = literal(_, Neutral) ; Role = binder(_), Search.world.columns-Neutral = []-true ),
        filled(Site, Neutral, 'drop condition'-0, Change)
    ;   variant(Search.world, State.program, Site, Scope, Change)
    ;   Role-Scope = condition-(Known-[]),
        arg(2, Site, Predicate),
        literal(Search.world, State.program, Predicate, Known, Goal),
        member(Literal, [Goal, \+ Goal]),
        filled(Site, Literal, 'add condition'-7, Change)
    ),
    tried(Search, State, Change, Found).
proposal(literal(Goal, _), Lead, Search, State, Proposal) :-
    Lead = lead(_, Scope, Pivot, _),
    threshold(Goal, Quantity, Operator, Threshold, Moved),
    measured(Search.world, State.program, Scope, Quantity, Scale),
    fine_cut(Scale, Pivot, Search.slope, [Operator], cut(_, Threshold, Bits), Set),
    estimated(Search, Lead, 'move threshold'-0, condition([Moved], Bits, Set, _), Proposal).
proposal(Role, Lead, Search, State, Proposal) :-
    memberchk(Role-Cost, [ literal(_, _)-('change condition'-3), condition-('add condition'-0),
                           alternative-('add condition'-1)
                         ]),
    lead_features(Search, State, Lead, Features),
    arg(3, Lead, Pivot),
    is_promising(Features, Lead, Search, State),
    best_condition(Features, Pivot, Search.slope, Condition),
    estimated(Search, Lead, Cost, Condition, Proposal).
proposal(rule, Lead, Search, State, open(Promise, Lead)) :-
    arg(3, Lead, Want-Avoid),
    Want =\= 0,
    lead_features(Search, State, Lead, Features),
    (   enriching(Features, Want-Avoid, Search.slope, condition(_, _, _, Gain))
    ->  Promise is Gain/sqrt(popcount(Want))
    ;   Promise = 0
    ).

lead_features(Search, State, lead(site(_, Predicate, _, _, _), Scope, _, _), Features) :-
    Scope = _-[_|_],
    features(Search.world, State.program, Predicate, Scope, Features).

%   Thresholds are worth setting exactly only where rough ones nearly do as well as the theory.

is_promising(Features, lead(_, _, Pivot, Mistakes), Search, State) :-
    rough_condition(Features, Pivot, 1, Search.slope, condition(_, _, _, Gain)),
    mistakes(Search, State.outcome, Now),
    Mistakes-Gain < Now+2.

measured(World, Program, Scope, Quantity, Scale) :-
    (   ( var(Quantity) ; Quantity = A/B, var(A), var(B) )
    ->  bindings_of(Scope, Quantity, Bindings),
        scale(World, Quantity, Bindings, Scale)
    ;   bindings_of(Scope, Quantity, Sums),
        findall(Value-Sure,
                ( member(Sum-Set, Sums), solution(World, Program, Value is Sum, Set, Sure-_) ),
                Bindings),
        scale(World, _, Bindings, Scale)
    ).

estimated(Search, lead(Site, _, Want-Avoid, Mistakes), Kind-Own, Condition, Cost-Change) :-
    Condition = condition(Goals, More, Set, _),
    Bits is Own+More,
    Cost is Bits + Search.slope*(Mistakes - popcount(Set /\ Want) + popcount(Set /\ Avoid)),
    conjunction(Goals, Body),
    filled(Site, Body, Kind-Bits, Change).

                 /*******************************
                 *          NEW RULES           *
                 *******************************/

new_rule(Ranked, Search, State, Proposal) :-
    most_grown(Most),
    limit(Most, different_lead(Ranked, Lead)),
    in_time(Search.world),
    lead_features(Search, State, Lead, Features),
    arg(3, Lead, Pivot),
    longest_rule(Longest),
    grown(Longest, Features, Pivot, Search.slope, Rough),
    append(Start, _, Rough),
    polished(Start, [], Features, Pivot, Search.slope, Once),
    polished(Once, [], Features, Pivot, Search.slope, Conditions),
    foldl(conjoined, Conditions, condition([], 0, -1, _), Condition),
    estimated(Search, Lead, 'add rule'-1, Condition, Proposal).
new_rule(Ranked, Search, State, Proposal) :-
    Search.world.columns == [],
    most_induced(Most),
    limit(Most, different_lead(Ranked, lead(Site, Scope, Pivot, _))),
    arg(2, Site, Predicate),
    induced(Search.world, State, Predicate, Scope, Pivot, Goals),
    length(Goals, Length),
    Bits is 1 + 5*Length,
    conjunction(Goals, Body),
    filled(Site, Body, 'add rule'-Bits, Change),
    tried(Search, State, Change, Proposal).

different_lead(Ranked, Lead) :-
    Lead = lead(_, _, Pivot, _),
    distinct(Pivot, member(_-Lead, Ranked)).

%   The first conditions of a rule seldom pay by themselves. So a rule is grown by those that most
%   enrich what it wants, and then each is chosen again, for its true gain beside the others.

enriching(Features, Want-Avoid, Slope, Condition) :-
    Weight is min(1, popcount(Want)/max(1, popcount(Avoid))),
    rough_condition(Features, Want-Avoid, Weight, Slope, Condition).

grown(Left, Features, Pivot, Slope, Conditions) :-
    (   Left > 0,
        enriching(Features, Pivot, Slope, Condition),
        narrowed(Condition, Pivot, Narrower),
        arg(2, Narrower, Avoid),
        \+ arg(2, Pivot, Avoid)
    ->  Conditions = [Condition|Rest],
        Fewer is Left-1,
        grown(Fewer, Features, Narrower, Slope, Rest)
    ;   Conditions = []
    ).

narrowed(condition(_, _, Set, _), Want0-Avoid0, Want-Avoid) :-
    Want is Want0 /\ Set,
    Avoid is Avoid0 /\ Set.

polished([], Done, _, _, _, Done).
polished([_|Later], Done0, Features, Pivot, Slope, Conditions) :-
    append(Done0, Later, Others),
    foldl(narrowed, Others, Pivot, Want-Avoid),
    (   best_condition(Features, Want-Avoid, Slope, Condition),
        Condition = condition(_, Bits, _, Gain),
        Slope*(Gain - popcount(Want) + popcount(Avoid)) > Bits/2
    ->  append(Done0, [Condition], Done)
    ;   Done = Done0
    ),
    polished(Later, Done, Features, Pivot, Slope, Conditions).

conjoined(condition(More, Own, Its, _), condition(Goals0, Bits0, Set0, _), Condition) :-
    append(Goals0, More, Goals),
    Bits is Bits0+Own,
    Set is Set0 /\ Its,
    Condition = condition(Goals, Bits, Set, _).
