:- module(rows,
          [ rulebook/4,                 % +Goals, +Max, +Theory, -Predicates
            open_rows/4,                % +Columns, +Sight, +Theory, -Reply
            pose/4,                     % +Questions, +Trees, +Theory, -Reply
            store_rows/3,               % +Rows, +Theory, -Reply
            answer_rows/3               % +Theory, +Rows, -Reply
          ]).
:- use_module(dependencies, [reachable/3]).
:- use_module(goals, [conjunction/2, definition/2, normal_form/3]).
:- use_module(kleene, [possible/4]).
:- use_module(policy, [three_valued/5]).
:- use_module(prelude, [with_trie/2]).
:- use_module(program, [ensure/2, group/3, optimised/1, prepare/3]).
:- use_module(store).
:- use_module(translate, [code/3, renamed/4, running/3]).
:- use_module(wire, [described/3]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [list_to_set/2, member/2, nth1/3]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- set_prolog_flag(optimise, true).

/** <module> Deciding the rows of a table

A row is a term r(Key, Cell...), with a variable for each empty cell. Where the rules read only the
row that they decide, nothing is stored: a column looks into the current row. Otherwise all rows are
stored as facts first. As in policy.pl, compiled code is tried before the interpreter.

A question is target(Mode, Key, Goal, Value), or labels(Numbers) for the labels that those trees
give. A tree is tree(Number, Branches, Label), and a branch is branch(Wanted, Key, Goal, Number),
where Goal must be `sure` or `possible`.
*/

%!  rulebook(+Goals, +Max, +Theory, -Predicates) is det.
%
%   Predicates are those that Goals reach, as predicate(Name/Arity, Marks, Rules), with the rules in
%   normal form. Of those with over Max clauses, Rules is `many`.

rulebook(Goals, Max, Theory, Predicates) :-
    conjunction(Goals, Goal),
    reachable(Theory, Goal, Indicators),
    maplist(described_predicate(Theory, Max), Indicators, Predicates).

described_predicate(Theory, Max, Name/Arity, predicate(Name/Arity, Marks, Rules)) :-
    functor(Head, Name, Arity),
    findall(Mark, mark(Theory, Head, Mark), Marks),
    Rule = rule(Head, _, _, _),
    findall(Rule, limit(Max, definition(Theory, Rule)), Found),
    ( length(Found, Max) -> Rules = many ; Rules = Found ).

mark(Theory, Head, first) :- declared_for(Theory, first, Head).
mark(Theory, Head, tabled) :- group(Theory, Head, _).

%!  open_rows(+Columns, +Sight, +Theory, -Reply) is det.
%
%   Sight is `own` if the rules read their own row alone, and else `all`.

open_rows(Columns, Sight, Theory, []) :-
    forall(( member(Column, Columns), \+ declared(Theory, input(Column/2)) ),
           declare(Theory, input(Column/2))),
    prepare(Theory, [], plain),
    dynamic(Theory:['$goal'/3, '$source'/4, '$asked'/1, '$tree'/3]),
    assertz(Theory:'$columns'(Columns, Sight)),
    forall(( Sight == own, nth1(Number, Columns, Column) ), read_in_place(Theory, Column, Number)).

read_in_place(Theory, Column, Number) :-
    Place is Number+1,
    Cell =.. [Column, Key, Value],
    renamed('$cell', Cell, [], Compiled),
    Look = (b_getval(row, Row), arg(Place, Row, Found)),
    assertz(Theory:(Cell :- Look, nonvar(Found), arg(1, Row, Key), Value = Found)),
    retractall(Theory:Compiled),
    Empty = system:throw(error(empty_cell(Column), _)),
    optimised(Theory:(Compiled :- Look, ( var(Found) -> Empty ; Value = Found ))).

%!  store_rows(+Rows, +Theory, -Reply) is det.

store_rows(Rows, Theory, []) :-
    Theory:'$columns'(Columns, _),
    forall(( member(Row, Rows), Row =.. [_, Key|Cells] ), store_row(Columns, Cells, Key, Theory)).

store_row(Columns, Cells, Key, Theory) :-
    (   member(Cell, Cells),
        nonvar(Cell)
    ->  store_cells(Columns, Cells, Key, Theory)
    ;   assertz(Theory:'$any row'(Key))
    ).

store_cells([], [], _, _).
store_cells([Column|Columns], [Cell|Cells], Key, Theory) :-
    (   var(Cell)
    ->  true
    ;   Fact =.. [Column, Key, Cell],
        assertz(Theory:Fact)
    ),
    store_cells(Columns, Cells, Key, Theory).

%!  pose(+Questions, +Trees, +Theory, -Reply) is det.
%
%   Compile the Questions that answer_rows/3 is to put to each row.

pose(Questions, Trees, Theory, []) :-
    forall(member(tree(Number, Branches0, Label), Trees),
           (   maplist(posed(Theory), Branches0, Branches),
               assertz(Theory:'$tree'(Number, Branches, Label))
           )),
    maplist(posed(Theory), Questions, Posed),
    assertz(Theory:'$asked'(Posed)).

posed(Theory, target(Mode, Key, Goal, Value), target(Mode, Number)) :-
    compiled_goal(Theory, Key, Goal, Value, Number).
posed(_, labels(Trees), labels(Trees)).
posed(Theory, branch(Wanted, Key, Goal, Tree), branch(Wanted, Number, Tree)) :-
    compiled_goal(Theory, Key, Goal, _, Number).

compiled_goal(Theory, Key, Goal, Value, Number) :-
    flag(mlrules_goals, Number, Number+1),
    normal_form(Theory, Goal, Normal),
    running(Theory, 0, Context),
    code(Context, Normal, Code),
    optimised(Theory:('$goal'(Number, Key, Value) :- Code)),
    assertz(Theory:'$source'(Number, Key, Goal, Value)).

%!  answer_rows(+Theory, +Rows, -Reply) is det.
%
%   Reply has a number for each of Rows, and then the distinct outcomes that those count from 0.
%   An outcome is failed(Error, Place), or a list of the answers: known(Value) or unknown(Cells).

answer_rows(Theory, Rows, Reply) :-
    ensure(Theory, plain),
    Theory:'$asked'(Questions),
    (   group(Theory, _, _),
        Theory:'$columns'(_, own)
    ->  abolish_all_tables,
        Seen = Keys
    ;   Seen = none
    ),
    Batch = batch(Theory, Questions, Seen, Outcomes),
    with_trie(Keys, with_trie(Outcomes, replies(Rows, Batch, Reply))).

replies(Rows, Batch, Reply) :-
    findall(Number, ( member(Row, Rows), outcome_number(Batch, Row, Number) ), Reply, Distinct),
    arg(4, Batch, Outcomes),
    findall(Number-Outcome, trie_gen(Outcomes, Outcome, Number), Pairs),
    keysort(Pairs, Sorted),
    pairs_values(Sorted, Distinct).

outcome_number(batch(Theory, Questions, Seen, Outcomes), Row, Number) :-
    b_setval(row, Row),
    arg(1, Row, Key),
    (   ( Seen == none ; trie_insert(Seen, Key) )
    ->  true
    ;   abolish_all_tables                  % they hold the answers of another row with this key
    ),
    catch(answers(Questions, Theory, Key, Outcome), Ball, failure(Ball, Outcome)),
    (   trie_lookup(Outcomes, Outcome, Number)
    ->  true
    ;   trie_property(Outcomes, value_count(Number)),
        trie_insert(Outcomes, Outcome, Number)
    ).

failure(Ball, failed(Formal, Place)) :-
    (   subsumes_term(error(cancelled, _), Ball)
    ->  throw(Ball)
    ;   described(Ball, Formal0, Place0),
        copy_term_nat(Formal0-Place0, Formal-Place)
    ).

answers([], _, _, []).
answers([Question|Questions], Theory, Key, [Answer|Answers]) :-
    answer(Question, Theory, Key, Answer),
    answers(Questions, Theory, Key, Answers).

answer(target(Mode, Number), Theory, Key, Answer) :-
    catch(two_valued(Mode, Number, Theory, Key, Answer),
          error(empty_cell(_), _),
          interpreted(Mode, Number, Theory, Key, Answer)),
    (   ground(Answer),
        ( Mode == truth ; acyclic_term(Answer) )
    ->  true
    ;   Theory:'$source'(Number, Key, Goal, _),
        throw(error(instantiation_error, at(query, Goal)))
    ).
answer(labels(Trees), Theory, Key, known(Labels)) :-
    findall(Label, ( member(Tree, Trees), label(Tree, Theory, Key, Label), Label > 0 ), Found),
    sort(Found, Labels).

two_valued(truth, Number, Theory, Key, known(Truth)) :-
    ( Theory:'$goal'(Number, Key, _) -> Truth = true ; Truth = false ).
two_valued(first, Number, Theory, Key, Answer) :-
    ( Theory:'$goal'(Number, Key, Value) -> Answer = known(Value) ; Answer = unknown([]) ).
two_valued(all, Number, Theory, Key, known(Values)) :-
    findall(Value, Theory:'$goal'(Number, Key, Value), Repeated),
    list_to_set(Repeated, Values).

%   An empty cell of the row itself is named without its key, so that rows share outcomes.

interpreted(Mode, Number, Theory, Key, Answer) :-
    Theory:'$source'(Number, Key, Goal, Value),
    three_valued(Mode, Theory, Goal, Value, Outcome),
    (   Outcome = unknown(Cells0)
    ->  maplist(relative_cell(Theory, Key), Cells0, Cells),
        Answer = unknown(Cells)
    ;   Outcome = known(Found, _),
        Answer = known(Found)
    ).

relative_cell(Theory, Key, cell(Column, Row0), cell(Column, Row)) :-
    ( Row0 == Key, declared(Theory, input(Column/2)) -> Row = [] ; Row = Row0 ).

label(Root, Theory, Key, Label) :-
    Theory:'$tree'(Root, Branches, Default),
    (   member(branch(Wanted, Number, Tree), Branches),
        catch(Theory:'$goal'(Number, Key, _), Ball, recovered(Ball, Wanted, Number, Theory, Key))
    ->  label(Tree, Theory, Key, Label)
    ;   Label = Default
    ).

%   A branch can run a goal that the rules would not, so an error in it is not the row's.

recovered(Ball, Wanted, Number, Theory, Key) :-
    failure(Ball, failed(empty_cell(_), _)),
    Theory:'$source'(Number, Key, Goal, _),
    catch(possible(Theory, \+ \+ Goal, _, Found), Error, ( failure(Error, _), fail )),
    ( Wanted == sure -> Found == [] ; true ).
