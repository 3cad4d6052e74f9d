:- module(check_overlap,
          [ overlap_finding/2           % +Theory, -Finding
          ]).
:- use_module(check_bands, [gap/4]).
:- use_module(check_index, [candidate/4, rule_index/2]).
:- use_module(dependencies, [calls/3, reachable/3]).
:- use_module(goals, [conjunction/2, conjuncts/2, definition/2, has_cut/1, keys_value/3]).
:- use_module(store, [declared_for/3, defined/3, fact_place/3]).
:- use_module(subsumption, [fix_locals/4, rule_subsumes/2]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [append/3, member/2, nth1/3]).
:- use_module(library(solution_sequences), [limit/2]).

/** <module> How the rules of one predicate cover each other, and what they leave out

A rule is compared as Head-Conditions. Under `@first` its head is its keys alone, since a rule that
applies hides the later ones whatever their values.
*/

%!  overlap_finding(+Theory, -Finding) is nondet.

overlap_finding(Theory, Finding) :-
    counted(Theory, Counted),
    defined(Theory, Head, rules),
    findall(rule(Head, Body, Id, Names), definition(Theory, rule(Head, Body, Id, Names)), Rules),
    Rules = [_, _|_],
    order(Theory, Head, Rules, Order),
    findall(Entry, ( nth1(N, Rules, Rule), entry(Theory, Order, N, Rule, Entry) ), Entries),
    maplist(up_to_cut, Entries, Generals),
    rule_index(Generals, Index),
    (   member(Specific, Entries),
        redundant(Order, Index, Specific, Finding),
        functor(Head, Name, Arity),
        \+ ( Finding = finding(_, subsumed(_), _), memberchk(Name/Arity, Counted) )
    ;   Order == first,
        gap(Theory, Entries, Witness, Finding),
        \+ ( ( Filled = Witness ; at_point(Witness, Filled) ), subsumer(Index, Filled, inf, _) )
    ).

%   An aggregate counts every solution, so no rule that it reaches is spare.

counted(Theory, Predicates) :-
    findall(Goal,
            ( defined(Theory, Head, rules),
              functor(Head, Name, Arity),
              calls(Theory, Name/Arity, Goal),
              nonvar(Goal),
              functor(Goal, Aggregate, _),
              memberchk(Aggregate, [findall, bagof, aggregate_all, aggregate])
            ),
            Goals),
    conjunction(Goals, All),
    reachable(Theory, All, Predicates).

%   A rule may name the value itself, as `score(A, 600)` does.

at_point(Witness, Keys-Lookups) :-
    copy_term(Witness, Keys-[Quantity =:= Middle|Lookups]),
    var(Quantity),
    ( Middle =:= truncate(Middle) -> Quantity is truncate(Middle) ; Quantity = Middle ).

order(Theory, Head, Rules, Order) :-
    (   declared_for(Theory, first, Head)
    ->  Order = first
    ;   member(rule(_, Body, _, _), Rules),
        has_cut(Body)
    ->  Order = cuts
    ;   Order = any
    ).

entry(Theory, Order, N, rule(Head, Body, Id, Names), entry(N, Key-Conditions, Data)) :-
    ( Id == fact -> fact_place(Theory, Head, Place) ; Place = Id ),
    ( Order == first -> keys_value(Head, Keys, _), Key =.. ['$keys'|Keys] ; Key = Head ),
    conjuncts(Body, Goals),
    fix_locals(Goals, Theory, Head, Conditions),
    Data = clause(Place, Names, Body).

up_to_cut(entry(N, Head-Conditions, Data), entry(N, Head-Guard, Data)) :-
    ( append(Guard, [!|_], Conditions) -> true ; Guard = Conditions ).

redundant(Order, Index, entry(N, Rule, clause(Place, _, Body)), finding(Place, Problem, [])) :-
    ( Order == any -> Latest = inf ; Latest is N-1 ),
    subsumer(Index, Rule, Latest, entry(M, General, clause(Other, _, OtherBody))),
    (   ( Order == first ; has_cut(OtherBody) )
    ->  Problem = shadowed(Other)
    ;   \+ has_cut(Body),
        \+ ( Body == true, ground(Rule) ),
        ( M < N -> true ; M > N, \+ rule_subsumes(Rule, General) ),
        Problem = subsumed(Other)
    ),
    !.

%   Rules that the index cannot tell apart are tried up to a limit, which keeps the time linear.

subsumer(Index, Rule, Latest, Entry) :-
    limit(50, candidate(Index, Rule, Latest, Entry)),
    Entry = entry(_, General, _),
    rule_subsumes(General, Rule).
