:- module(revision_edits,
          [ proposals/3                 % +Search, +State, -Proposals
          ]).
:- use_module(goals, [conjunction/2]).
:- use_module(revision_conditions, [best_condition/5, best_conjunction/4, enriching/4]).
:- use_module(revision_features, [bindings_of/3, features/5, has_values/2, literal/5]).
:- use_module(revision_programs, [changed_program/5, reached/3]).
:- use_module(revision_scales, [fine_cut/6, scale/4, side/2]).
:- use_module(revision_sets, [holding/5, outcome/3, probe/2, probed/4, solution/5]).
:- use_module(revision_sites, [beside/3, closed/3, filled/4, site/3, strangeness/4]).
:- use_module(revision_variants, [threshold/5, variant/5]).
:- use_module(revision_world, [in_time/1, remembered/4]).
:- use_module(variables, [others/3]).
:- use_module(library(apply), [exclude/3]).
:- use_module(library(lists), [append/3, last/2, member/2]).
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
A proposal is Cost-Change, where Cost estimates the bits that Change would add to the description.
*/

most_grown(6).                              % new rules, in one step
most_induced(2).

%!  proposals(+Search, +State, -Proposals) is det.
%
%   Search is a dict of the `world`, the `rows` that count, the bits that name the `place` of an
%   edit, and the `slope` of one mistake. Induction is costly, so it is asked only when no small
%   edit halves the mistakes.

proposals(Search, State, Proposals) :-
    World = Search.world,
    findall(Found, ( site(World, State.program, Site), at(Site, Search, State, Found) ), All),
    findall(Promise-Lead, member(open(Promise, Lead), All), Leads),
    sort(1, @>=, Leads, Ranked),
    mistakes(Search, State.outcome, Now),
    findall(Cost-Change,
            (   (   member(Left-Change, All)
                ;   grown_rule(Ranked, Search, State, Left-Change)
                ;   memberchk(induction, World.proposers),
                    \+ ( member(Fewer-_, All), Fewer < Now/2 ),
                    induced_part(Ranked, Search, State, Left-Change)
                ),
                Left < Now,
                arg(4, Change, Bits),
                ( Left =:= 0 -> Saved = World.doubt ; Saved = 0 ),
                Cost is Search.place + Bits - Search.slope*(Now-Left) - Saved
            ),
            Proposals).

%   at(+Site, +Search, +State, -Found): Found is Mistakes-Change, or open(Promise, Lead) for a site
%   that is worth a longer search.

at(Site, Search, State, Found) :-
    in_time(Search.world),
    arg(1, Site, Role),
    (   Role == branch
    ->  Site = site(_, Predicate, put(_, _, Path, _, _), _, _),
        (   Path == [2]
        ->  memberchk(def(Predicate, [_, _|_], _, _), State.program),   % or none would define it
            Kind = 'drop rule'
        ;   Kind = 'drop condition'
        ),
        filled(Site, fail, Kind-0, Change),
        tried(Search, State, Change, Found)
    ;   Role = head(_)
    ->  variant(Search.world, State.program, Site, []-[], Change),
        tried(Search, State, Change, Found)
    ;   lead(Site, Search, State, Lead),
        proposal(Role, Lead, Search, State, Found)
    ).

tried(Search, State, Change, Mistakes-Change) :-
    in_time(Search.world),
    effect(Search.world, State, Change, Outcome, _),
    mistakes(Search, Outcome, Mistakes).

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
    closed(World, Site, Off),
    effect(World, State, Off, Failing, _),
    arg(2, Failing, WrongOff),
    Want is Rows /\ WrongOff /\ \WrongOn,
    Avoid is Rows /\ WrongOn /\ \WrongOff,
    arg(1, State.outcome, Right),
    ( Role = binder(_) ; Bindings == [] ; \+ ground(Bindings) ; (Want \/ Avoid) /\ \Right =\= 0 ),
    !,
    mistakes(Search, Failing, Mistakes).

proposal(Role, Lead, Search, State, Found) :-
    Lead = lead(Site, Scope, _, _),
    (   neutral(Role, Search.world, Neutral),
        filled(Site, Neutral, 'drop condition'-0, Change)
    ;   variant(Search.world, State.program, Site, Scope, Change)
    ;   Role-Scope = condition-(Known-[]),
        arg(2, Site, Predicate),
        literal(Search.world, State.program, Predicate, Known, Goal),
        member(Literal, [Goal, \+ Goal]),
        filled(Site, Literal, 'add condition'-7, Change)
    ),
    \+ is_futile(Role, Lead, Search, State, Change),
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
    arg(4, Lead, Mistakes),
    mistakes(Search, State.outcome, Now),
    Least is Mistakes-Now-2,
    best_condition(Features, Pivot, Search.slope, Least, Condition),
    \+ ( Role == condition, repeats_threshold(Search.world, Lead, Condition) ),
    estimated(Search, Lead, Cost, Condition, Proposal).
proposal(rule, Lead, Search, State, open(Promise, Lead)) :-
    arg(3, Lead, Want-Avoid),
    Want =\= 0,
    lead_features(Search, State, Lead, Features),
    (   enriching(Features, Want-Avoid, Search.slope, condition(_, _, _, Gain))
    ->  Promise is Gain/sqrt(popcount(Want))
    ;   Promise = 0
    ).
proposal(rule, lead(Site, Known-Bindings, _, _), Search, State, Found) :-
    memberchk(joins, Search.world.proposers),
    Site = site(rule, Predicate, Action, Hole, _),
    arg(3, Action, Body),
    Body == Hole,
    exclude(has_values(Known-Bindings), Known, Outputs),
    literal(Search.world, State.program, Predicate, Known, Goal),
    Goal \= (_ \= _),
    others(Outputs, Goal, []),
    (   filled(Site, Goal, 'add rule'-6, Change),
        tried(Search, State, Change, Found)
    ;   Outputs \== [],                     % further conditions can be rated once these have values
        Hole = (Goal, Rest),
        term_variables(Known-Goal, More),
        at(site(rule, Predicate, Action, Rest, More), Search, State, Found)
    ).
proposal(condition, Lead, Search, State, open(Promise, Lead)) :-
    memberchk(induction, Search.world.proposers),
    Lead = lead(_, _-[_|_], _-Avoid, _),
    arg(2, State.outcome, Wrong),
    Promise is popcount(Avoid /\ Wrong),
    Promise > 0.

%   A second bound on one side would leave the first dead. That one is moved instead.

repeats_threshold(World, lead(Site, _, _, _), condition(Goals, _, _, _)) :-
    last(Goals, New),
    threshold(New, Quantity, Operator, _, _),
    side(Operator, Side),
    beside(World, Site, Old),
    nonvar(Old),
    threshold(Old, Same, Written, _, _),
    Same == Quantity,
    side(Written, Side).

neutral(literal(_, Neutral), _, Neutral).
neutral(binder(_), World, true) :-
    memberchk(unbinding, World.proposers).

%   Where each example reaches a site in one way, the pivot tells which goals cannot help there.

is_futile(literal(_, _), Lead, Search, State, change(_, Action, _, _)) :-
    Lead = lead(Site, _-[Values-Set], Want-Avoid, Mistakes),
    ground(Values),
    Site = site(_, Predicate, Action, Goal, Values),
    memberchk(def(Predicate, _, _, Callees), State.program),
    reached(State.program, Callees, Reached),
    \+ memberchk(Predicate-_, Reached),
    holding(Search.world, State.program, Goal, Set, Sure-Maybe),
    outcome(Right, _) = State.outcome,
    Fewest is Mistakes - popcount(Maybe /\ Want) + popcount(Sure /\ Avoid),
    Fewest >= popcount(Search.rows /\ \Right).

lead_features(Search, State, lead(site(_, Predicate, _, _, _), Scope, _, _), Features) :-
    Scope = _-[_|_],
    features(Search.world, State.program, Predicate, Scope, Features).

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

estimated(Search, lead(Site, _, Want-Avoid, Mistakes), Kind-Own, Condition, Left-Change) :-
    Condition = condition(Goals, More, Set, _),
    strangeness(Search.world, Site, Goals, Strange),
    Bits is Own+More+Strange,
    Left is Mistakes - popcount(Set /\ Want) + popcount(Set /\ Avoid),
    conjunction(Goals, Body),
    filled(Site, Body, Kind-Bits, Change).

                 /*******************************
                 *          NEW RULES           *
                 *******************************/

grown_rule(Ranked, Search, State, Proposal) :-
    most_grown(Most),
    limit(Most, different_lead(Ranked, rule, Lead)),
    in_time(Search.world),
    lead_features(Search, State, Lead, Features),
    arg(3, Lead, Pivot),
    best_conjunction(Features, Pivot, Search.slope, Condition),
    arg(1, Lead, site(_, _, rule(Next, _, Body, _), _, _)),
    ( arg(1, Condition, []) -> var(Body) ; true ),
    ( Next == end -> Bits = 1 ; Bits = 2 ),
    estimated(Search, Lead, 'add rule'-Bits, Condition, Proposal).

induced_part(Ranked, Search, State, Proposal) :-
    most_induced(Most),
    member(Role-Kind, [rule-'add rule', condition-'add condition']),
    limit(Most, different_lead(Ranked, Role, lead(Site, Scope, Pivot, _))),
    arg(2, Site, Predicate),
    induced(Search.world, State, Predicate, Scope, Pivot, Goals),
    length(Goals, Length),
    Bits is 1 + 5*Length,
    conjunction(Goals, Body),
    filled(Site, Body, Kind-Bits, Change),
    tried(Search, State, Change, Proposal).

different_lead(Ranked, Role, Lead) :-
    Lead = lead(site(Role, Predicate, _, _, _), _, Pivot, _),
    distinct(Predicate-Pivot, member(_-Lead, Ranked)).
