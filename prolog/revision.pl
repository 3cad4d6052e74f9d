:- module(revision,
          [ rule_ids/2,                 % +Theory, -Ids
            load_rows/4,                % +Columns, +Rows, +Theory, -Reply
            revise/5                    % +Name, +Examples, +Options, +Theory, -Result
          ]).
:- use_module(bitsets, [bitset/2, members/2]).
:- use_module(deadlines, [deadline/2, was_missed/1]).
:- use_module(names, [variable_names/4]).
:- use_module(program, [prepare/3]).
:- use_module(revision_fixed, [guarded/3, infringed/3]).
:- use_module(revision_programs, [changed_rules/4, install/2, written_program/3]).
:- use_module(revision_search, [best_changes/3, state/3]).
:- use_module(revision_world, [vector/3, with_world/4]).
:- use_module(rows, [open_rows/4, store_rows/3]).
:- use_module(store, [declare/2, defined/3, stored_rule/2]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(lists), [append/3, member/2, nth1/3, numlist/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(random), [random_permutation/2]).

/** <module> Revision: the fewest edits that make a theory fit its examples

revision_search.pl chooses the edits among those that revision_edits.pl proposes. Here they are
validated, by making the search again without some of the examples, and described for the host.
*/

folds(4).
enough_tested(400).

%!  rule_ids(+Theory, -Ids) is det.

rule_ids(Theory, Ids) :-
    Rule = rule(Head, _, Id, _),
    findall(Id, ( defined(Theory, Head, rules), stored_rule(Theory, Rule), integer(Id) ), Ids).

%!  load_rows(+Columns, +Rows, +Theory, -Reply) is det.
%
%   Each of Rows is a list of a key and its cells, with a variable for an empty one.

load_rows(Columns, Rows, Theory, []) :-
    open_rows(Columns, all, Theory, _),
    findall(Row, ( member(Cells, Rows), Row =.. [r|Cells] ), Terms),
    store_rows(Terms, Theory, _).

%!  revise(+Name, +Examples, +Options, +Theory, -Result) is det.
%
%   Examples is examples(Arguments, Signs, Cases): a list of values for each argument of the goals
%   of Name, a list of 1 and 0, and the case of each example, or one for all. Options are the
%   `columns` of a table, the `classes` of a target with a value, what is `fixed` (predicates and
%   ids of rules), the `seed`, the `seconds`, the bytes of `memory` for what is worked out on the
%   way, and whether it is `validating`.
%
%   Result is result(Edits, Doubted, Validation, IsCutShort). Doubted is what is fixed and stands in
%   the way of a better repair. Validation is tested(Count, Before, After), with how many were
%   right. An edit is edit(Kind, Id, Next, Clause, Fixes, Breaks): the rule Id, which may be
%   new(Number), is now clause(Head, Body, Names), ahead of the rule Next; or `none`.

revise(Name, examples(Arguments, Signs, Cases), Options, Theory, Result) :-
    dict_create(Given, settings, Options),
    set_random(seed(Given.seed)),
    deadline(Given.seconds, Deadline),
    length(Signs, Size),
    findall(Number, nth1(Number, Signs, 1), Numbers),
    bitset(Numbers, Positives),
    manner(Given.columns, Size, Manner),
    Examples = _{size:Size, cases:Cases, deadline:Deadline, positives:Positives},
    Settings = Given.put(Manner).put(Examples),
    (   Given.columns \== [],
        Arguments = [_, _]
    ->  declare(Theory, first(Name/2))      % a row is decided by its first value
    ;   true
    ),
    prepare(Theory, [], plain),
    with_world(Theory, Settings, World, revised(World, Name, Arguments, Result)).

%   What differs between goals and the rows of a table. The `doubt` is the bits that it takes to say
%   that some labels are wrong: goals, and the rows of a very small table, are likely to be meant.
%   The `proposers` are the sources of edits that only relations have a use for.

manner([], _, _{doubt:35, proposers:[joins, unbinding, induction]}) :-
    !.
manner(_, Size, _{doubt:Doubt, proposers:[]}) :-
    Doubt is max(4, 35-Size/2).

revised(World0, Name, Arguments, result(Edits, Doubted, Validation, IsCutShort)) :-
    maplist(vector(World0), Arguments, Vectors),
    Goal =.. [Name|Vectors],
    written_program(World0, Goal, Written),
    World = World0.put(_{goal:Goal, written:Written}),
    install(World, Written),
    best_changes(World, World.all, Cost-Changes),
    doubted(World, Cost, Doubted),
    ( was_missed(World.deadline) -> IsCutShort = true ; IsCutShort = false ),
    deadline(1.0e6, Never),
    Patient = World.put(deadline, Never),
    findall(Edit, edit(Patient, Changes, Edit), Edits),
    validation(World, Patient, Validation).

doubted(World, Cost, Doubted) :-
    (   once(guarded(World, _, _)),
        best_changes(World.put(fixed, []), World.all, Lower-Changes),
        Lower < Cost,
        setof(Fixed, infringed(World, Changes, Fixed), Found)
    ->  Doubted = Found
    ;   Doubted = []
    ).

validation(World, Patient, Validation) :-
    numlist(1, World.size, Numbers),
    random_permutation(Numbers, Shuffled),
    folds(Count),
    findall(Fold,
            ( World.validating == true,
              between(1, Count, Which),
              findall(Number, ( nth1(Place, Shuffled, Number), Place mod Count+1 =:= Which ), Own),
              sort(Own, Places),
              bitset(Places, Fold)
            ),
            Folds),
    foldl(tested(World, Patient), Folds, tested(0, 0, 0), Validation).

tested(World, Patient, Fold, tested(Count0, Before0, After0), Tested) :-
    enough_tested(Enough),
    Rows is World.all xor Fold,
    (   Count0 < Enough,
        \+ was_missed(World.deadline),
        best_changes(World, Rows, _-Changes),
        \+ was_missed(World.deadline)
    ->  maplist(outcome_of(Patient), [[], Changes], [outcome(Old, _), outcome(New, _)]),
        Count is Count0+popcount(Fold),
        Before is Before0+popcount(Fold /\ Old),
        After is After0+popcount(Fold /\ New),
        Tested = tested(Count, Before, After)
    ;   Tested = tested(Count0, Before0, After0)
    ).

outcome_of(World, Changes, Outcome) :-
    state(World, Changes, State),
    Outcome = State.outcome.

edit(World, Changes, edit(Kind, Id, Next, Clause, Fixes, Breaks)) :-
    append(Earlier, [Change|_], Changes),
    append(Earlier, [Change], Made),
    Change = change(Predicate, Action, Kind, _),
    ( Action = put(Id, _, _, _, _) -> true ; length(Made, Number), Id = new(Number) ),
    changed_rules(World, Predicate, Made, Rules),
    (   append(_, [rule(Head, Body, Id, Names)|Later], Rules)
    ->  named(World, Head-Body, Names, Clause),
        ( Later = [rule(_, _, Next, _)|_] -> true ; Next = end )
    ;   Clause-Next = none-end
    ),
    maplist(outcome_of(World), [Earlier, Made], [outcome(Old, _), outcome(New, _)]),
    maplist(gained, [Old-New, New-Old], [Fixes, Breaks]).

gained(Old-New, Numbers) :-
    Set is New /\ \Old,
    members(Set, Numbers).

%   A new variable is named after the column that gives its value.

named(World, Head-Body, Written, clause(Head, Body, Names)) :-
    ( World.columns == [] -> Variables = [] ; term_variables(Body, Variables) ),
    foldl(suggested(Body), Variables, Suggested, []),
    append(Written, Suggested, Preferred),
    variable_names(Head-Body, Preferred, anonymous, Names).

suggested(Body, Variable) -->
    (   { sub_term(Goal, Body),
          compound(Goal),
          compound_name_arguments(Goal, Name, [_, Value]),
          Value == Variable,
          atomic_list_concat(Words, '_', Name),
          maplist(capitalised, Words, Capitals),
          atomic_list_concat(Capitals, Suggestion),
          atom_chars(Suggestion, Letters),
          forall(member(Letter, Letters), char_type(Letter, alnum))
        }
    ->  [Suggestion=Variable]
    ;   []
    ).

capitalised(Word, Capitalised) :-
    sub_atom(Word, 0, 1, _, First),
    sub_atom(Word, 1, _, 0, Rest),
    upcase_atom(First, Capital),
    char_type(Capital, upper),
    atom_concat(Capital, Rest, Capitalised).
