:- module(revision_programs,
          [ written_program/3,          % +World, +Goal, -Program
            program_after/3,            % +World, +Changes, -Program
            changed_program/5,          % +World, +Predicate, +Changes, +Program0, -Program
            changed_rules/4,            % +World, +Predicate, +Changes, -Rules
            reached/3,                  % +Program, +Predicates, -Reached
            stamp/3,                    % +Program, +Predicates, -Stamp
            callees/3,                  % +World, +Goal, -Predicates
            install/2                   % +World, +Program
          ]).
:- use_module(goals,
              [conjunction/2, conjuncts/2, goal_kind/3, indicator/2, normal_form/3, subgoal/3]).
:- use_module(program, [prepare/3]).
:- use_module(revision_world, [remembered/4]).
:- use_module(store).
:- use_module(library(apply), [exclude/3, foldl/4, maplist/2, maplist/3]).
:- use_module(library(lists),
              [append/2, append/3, member/2, nth1/3, nth1/4, select/3, selectchk/4]).
:- use_module(library(occurs), [occurrences_of_var/3]).
:- set_prolog_flag(optimise, true).

/** <module> A theory with changes

A program lists the predicates that rules define, as def(Predicate, Rules, Hash, Callees), with
rules as in store.pl. A change is change(Predicate, Action, Kind, Bits), where Action is one of:

  - put(Id, Variables, Path, Old, New): in the rule Id, whose variables those are, the term Old at
    Path in Head-Body becomes New
  - rule(Next, Head, Body, Names): a new rule, ahead of the rule Next or at the `end`

Changes refer to the rules as they were written, so any of them can be taken back.
*/

%!  written_program(+World, +Goal, -Program) is det.
%
%   A predicate that is called and that nothing defines is in Program, without rules.

written_program(World, Goal, Program) :-
    Theory = World.theory,
    Rule = rule(Head, _, _, _),
    findall(Rule, ( defined(Theory, Head, rules), stored_rule(Theory, Rule) ), Rules),
    findall(Predicate,
            (   defined(Theory, Head, rules),
                indicator(Head, Predicate)
            ;   member(rule(_, Body, _, _), [rule(_, Goal, _, _)|Rules]),
                called(Theory, Body, Callees),
                member(Predicate, Callees)
            ),
            All),
    sort(All, Predicates),
    maplist(written_definition(World, Rules), Predicates, Program).

written_definition(World, All, Name/Arity, Definition) :-
    functor(Head, Name, Arity),
    findall(Rule, ( Rule = rule(Head, _, _, _), member(Rule, All) ), Rules),
    definition(World, Name/Arity, Rules, Definition),
    arg(3, Definition, Hash),
    trie_update(World.memo, installed(Name/Arity), Hash).

definition(World, Predicate, Rules, def(Predicate, Rules, Hash, Callees)) :-
    findall(Head-Body, member(rule(Head, Body, _, _), Rules), Clauses),
    variant_sha1(Predicate-Clauses, Hash),
    findall(Callee,
            ( member(_-Body, Clauses),
              conjuncts(Body, Goals),
              member(Goal, Goals),
              callees(World, Goal, Own),
              member(Callee, Own)
            ),
            All),
    sort(All, Callees).

%!  callees(+World, +Goal, -Predicates) is det.
%
%   Predicates are those in Goal that rules define, or could.

callees(World, Goal, Predicates) :-
    remembered(World, callees(Goal), Predicates, called(World.theory, Goal, Predicates)).

called(Theory, Goal, Predicates) :-
    normal_form(Theory, Goal, Normal),
    findall(Predicate,
            ( subgoal(Theory, Normal, Called),
              is_derived(Theory, Called),
              indicator(Called, Predicate)
            ),
            Predicates).

is_derived(Theory, Goal) :-
    goal_kind(Theory, Goal, Kind),
    (   Kind == foreign
    ->  callable(Goal),
        \+ predicate_property(Theory:Goal, defined)
    ;   Kind == rules
    ).

%!  reached(+Program, +Predicates, -Reached) is det.
%!  stamp(+Program, +Predicates, -Stamp) is det.
%
%   Reached has a pair Predicate-Hash for Predicates and all that they call. Stamp changes with it.

reached(Program, Predicates, Reached) :-
    foldl(reach(Program), Predicates, [], Reached).

reach(Program, Predicate, Seen, Reached) :-
    (   \+ memberchk(Predicate-_, Seen),
        memberchk(def(Predicate, _, Hash, Callees), Program)
    ->  foldl(reach(Program), Callees, [Predicate-Hash|Seen], Reached)
    ;   Reached = Seen
    ).

stamp(Program, Predicates, Stamp) :-
    reached(Program, Predicates, Reached),
    variant_sha1(Reached, Stamp).

%!  install(+World, +Program) is det.
%
%   Make the engine run Program.

install(World, Program) :-
    _{theory:Theory, memo:Memo} :< World,
    forall(( member(def(Name/Arity, Rules, Hash, _), Program),
             \+ trie_lookup(Memo, installed(Name/Arity), Hash)
           ),
           ( enter_case(Theory, []),
             functor(Head, Name, Arity),
             retractall(Theory:'$rule'(Head, _, _, _)),
             forall(member(Rule, Rules), add_numbered(Theory, Rule)),
             changed(Theory, program),
             trie_update(Memo, installed(Name/Arity), Hash)
           )),
    arg(1, World.cases, Case),
    prepare(Theory, Case, plain).

add_numbered(Theory, rule(Head, Body, Id0, Names)) :-
    ( Id0 = new(Number) -> Id is -Number ; Id = Id0 ),
    add_rule(Theory, rule(Head, Body, Id, Names)).

                 /*******************************
                 *           CHANGES            *
                 *******************************/

%!  program_after(+World, +Changes, -Program) is det.

program_after(World, Changes, Program) :-
    findall(Predicate, member(change(Predicate, _, _, _), Changes), Changed),
    sort(Changed, Predicates),
    foldl(with_changes(World, Changes), Predicates, World.written, Program).

with_changes(World, Changes, Predicate, Program0, Program) :-
    changed_program(World, Predicate, Changes, Program0, Program).

%!  changed_program(+World, +Predicate, +Changes, +Program0, -Program) is det.
%!  changed_rules(+World, +Predicate, +Changes, -Rules) is det.
%
%   Predicate has the rules of the `written` program, after those of Changes that concern it.
%   The rule that the Nth change adds has the id new(N).

changed_program(World, Predicate, Changes, Program0, Program) :-
    changed_rules(World, Predicate, Changes, Rules),
    definition(World, Predicate, Rules, Definition),
    selectchk(def(Predicate, _, _, _), Program0, Definition, Program).

changed_rules(World, Predicate, Changes, Rules) :-
    memberchk(def(Predicate, Written, _, _), World.written),
    findall(Number-Action, nth1(Number, Changes, change(Predicate, Action, _, _)), Actions),
    findall(Rule,
            (   member(Old, Written),
                arg(3, Old, Id),
                ( added(Actions, Id, Rule) ; edited(World.theory, Actions, Old, Rule) )
            ;   added(Actions, end, Rule)
            ),
            Rules).

added(Actions, Next, rule(Head, Body, new(Number), Names)) :-
    member(Number-rule(Next, Head, Body, Names), Actions).

%   The deepest go first, so that the paths of the others stay right.

edited(Theory, Actions, Rule0, Rule) :-
    Rule0 = rule(Head0, Body0, Id, Names),
    findall(Depth-Put,
            ( Put = put(Id, _, Path, _, _), member(_-Put, Actions), length(Path, Depth) ),
            Puts),
    (   Puts == []
    ->  Rule = Rule0
    ;   sort(1, @>=, Puts, Ordered),
        term_variables(Head0-Body0, Variables),
        foldl(put(Variables), Ordered, Head0-Body0, Head-Rough),
        simplified(Rough, Simple),
        Simple \== fail,
        conjuncts(Simple, Goals0),
        read_once(Goals0, Theory, Goals1),
        needed(Goals1, Theory, Head, Head0-Body0, Goals),
        conjunction(Goals, Body),
        Rule = rule(Head, Body, Id, Names)
    ).

put(Variables, _-put(_, Variables, Path, Old, New), Term0, Term) :-
    replaced(Path, Term0, Old, New, Term).

replaced([], Old, Old, New, New).
replaced([Place|Path], Term0, Old, New, Term) :-
    compound_name_arguments(Term0, Name, Arguments0),
    nth1(Place, Arguments0, Argument0, Others),
    replaced(Path, Argument0, Old, New, Argument),
    nth1(Place, Arguments, Argument, Others),
    compound_name_arguments(Term, Name, Arguments).

%   simplified(+Goal0, -Goal): without the `true` and `fail` that stand for what was dropped.

simplified(Goal0, Goal) :-
    (   var(Goal0)
    ->  Goal = Goal0
    ;   Goal0 = (A0, B0)
    ->  maplist(simplified, [A0, B0], Parts),
        maplist(conjuncts, Parts, Lists),
        append(Lists, Goals),
        conjunction(Goals, Goal)
    ;   Goal0 = (A0 ; B0)
    ->  maplist(simplified, [A0, B0], [A, B]),
        ( A == fail -> Goal = B ; B == fail -> Goal = A ; Goal = (A ; B) )
    ;   Goal0 = (\+ A0)
    ->  simplified(A0, A),
        Goal = (\+ A)
    ;   Goal0 = at_least(Least, Members0),
        is_list(Members0)
    ->  maplist(simplified, Members0, Members1),
        exclude(==(fail), Members1, Members),
        Goal = at_least(Least, Members)
    ;   Goal = Goal0
    ).

%   A new condition uses the variable that already holds its cell.

read_once([], _, []).
read_once([Goal|Later0], Theory, [Goal|Later]) :-
    (   reads(Theory, Goal, Value),
        select(Again, Later0, Others),
        reads(Theory, Again, Same),
        Goal =.. [Name, Row, _],
        Again =.. [Name, Other, _],
        Row == Other
    ->  Same = Value,
        read_once([Goal|Others], Theory, [_|Later])
    ;   read_once(Later0, Theory, Later)
    ).

reads(Theory, Goal, Value) :-
    compound(Goal),
    declared_for(Theory, input, Goal),
    arg(2, Goal, Value),
    var(Value).

%   A goal that only fetched a value for a condition goes with that condition.

needed(Goals0, Theory, Head, Written, Goals) :-
    (   append(Before, [Goal|After], Goals0),
        fetches(Theory, Goal, Value),
        var(Value),
        occurrences_of_var(Value, Head-Goals0, 1),
        occurrences_of_var(Value, Written, Count),
        Count > 1
    ->  append(Before, After, Fewer),
        needed(Fewer, Theory, Head, Written, Goals)
    ;   Goals = Goals0
    ).

fetches(Theory, Goal, Value) :-
    compound(Goal),
    (   Goal = (Value is _)
    ->  true
    ;   compound_name_arguments(Goal, _, [_, Value]),
        (   declared_for(Theory, input, Goal)
        ->  true
        ;   once(declared(Theory, input(_))),
            defined(Theory, Goal, rules)
        )
    ).
