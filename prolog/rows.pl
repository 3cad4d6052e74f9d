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
:- use_module(policy, [spared/1, three_valued/5]).
:- use_module(prelude, [with_trie/2]).
:- use_module(program, [ensure/2, group/3, optimised/1, prepare/3]).
:- use_module(row_code, [row_clause/6]).
:- use_module(store).
:- use_module(translate, [code/3, renamed/4, running/3]).
:- use_module(wire, [described/3]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [last/2, list_to_set/2, member/2, nth1/3]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- set_prolog_flag(optimise, true).

/** <module> Deciding the rows of a table

A row is a term r(Key, Cell...), with a variable for each empty cell. Where the rules read only the
row that they decide, nothing is stored: a column looks into the current row. Otherwise all rows are
stored as facts first. As in policy.pl, compiled code is tried before the interpreter, and the code
of row_code.pl before that.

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
    dynamic(Theory:['$goal'/4, '$source'/4, '$asked'/1, '$tree'/3, '$row version'/2]),
    assertz(Theory:'$columns'(Columns, Sight)),
    forall(( Sight == own, nth1(Number, Columns, Column) ), read_in_place(Theory, Column, Number)).

read_in_place(Theory, Column, Number) :-
    Place is Number+1,
    Cell =.. [Column, Key, Value],
    renamed('$cell', Cell, [], Compiled),
    Look = (b_getval(row, Row), arg(Place, Row, Found)),
    assertz(Theory:(Cell :- Look, nonvar(Found), arg(1, Row, Key), Value = Found)),
    findall(Clause, clause(Theory:Compiled, _, Clause), Clauses),
    last(Clauses, Stored),                  % any other is for the built-in of this name
    erase(Stored),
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

%   '$goal'(Number, Version, Row, Value) has a version for `full` rows, and one for `any`.

compiled_goal(Theory, Key, Goal, Value, Number) :-
    flag(mlrules_goals, Number, Number+1),
    assertz(Theory:'$source'(Number, Key, Goal, Value)),
    normal_form(Theory, Goal, Normal),
    running(Theory, 0, Context),
    code(Context, Normal, Usual),
    (   Theory:'$columns'(Columns, own)
    ->  row_clause(Theory, Columns, Key, Normal, Row, Full)
    ;   Full = (arg(1, Row, Key), Usual)
    ),
    optimised(Theory:('$goal'(Number, Version, Row, Value) :-
                          ( Version == full -> Full ; arg(1, Row, Key), Usual ))).

%!  answer_rows(+Theory, +Rows, -Reply) is det.
%
%   Reply is a text with a character for each of Rows, and then the distinct outcomes that those
%   characters count from U+4E00. An outcome is failed(Error, Place), or a list of the answers:
%   known(Value) or unknown(Cells).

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

replies(Rows, Batch, [Text|Distinct]) :-
    findall(Number, ( member(Row, Rows), outcome_number(Batch, Row, Number) ), Numbers),
    atom_codes(Text, Numbers),
    arg(4, Batch, Outcomes),
    findall(Number-Outcome, trie_gen(Outcomes, Outcome, Number), Pairs),
    keysort(Pairs, Sorted),
    pairs_values(Sorted, Distinct).

outcome_number(batch(Theory, Questions, Seen, Outcomes), Row, Number) :-
    b_setval(row, Row),
    (   ( Seen == none ; arg(1, Row, Key), trie_insert(Seen, Key) )
    ->  true
    ;   abolish_all_tables                  % they hold the answers of another row with this key
    ),
    (   ground(Row),
        catch(answers(Questions, Theory, full, Row, Outcome), Ball, ( spared(Ball), fail ))
    ->  true
    ;   catch(answers(Questions, Theory, any, Row, Outcome), Ball, failure(Ball, Outcome))
    ),
    (   trie_lookup(Outcomes, Outcome, Number)
    ->  true
    ;   trie_property(Outcomes, value_count(Count)),
        Number is 0x4E00+Count,
        trie_insert(Outcomes, Outcome, Number)
    ).

failure(Ball, failed(Formal, Place)) :-
    spared(Ball),
    described(Ball, Formal0, Place0),
    copy_term_nat(Formal0-Place0, Formal-Place).

answers([], _, _, _, []).
answers([Question|Questions], Theory, Version, Row, [Answer|Answers]) :-
    answer(Question, Theory, Version, Row, Answer),
    answers(Questions, Theory, Version, Row, Answers).

answer(target(Mode, Number), Theory, Version, Row, Answer) :-
    (   Version == full
    ->  two_valued(Mode, Number, Theory, full, Row, Answer)
    ;   catch(two_valued(Mode, Number, Theory, any, Row, Answer),
              Ball,
              ( spared(Ball), interpreted(Mode, Number, Theory, Row, Answer) ))
    ),
    (   ( Mode == truth ; ground(Answer), acyclic_term(Answer) )
    ->  true
    ;   arg(1, Row, Key),
        Theory:'$source'(Number, Key, Goal, _),
        throw(error(instantiation_error, at(query, Goal)))
    ).
answer(labels(Trees), Theory, Version, Row, known(Labels)) :-
    labels(Trees, Theory, Version, Row, Found),
    sort(Found, Labels).

two_valued(truth, Number, Theory, Version, Row, known(Truth)) :-
    ( Theory:'$goal'(Number, Version, Row, _) -> Truth = true ; Truth = false ).
two_valued(first, Number, Theory, Version, Row, Answer) :-
    ( Theory:'$goal'(Number, Version, Row, Value) -> Answer = known(Value) ; Answer = unknown([]) ).
two_valued(all, Number, Theory, Version, Row, known(Values)) :-
    findall(Value, Theory:'$goal'(Number, Version, Row, Value), Repeated),
    list_to_set(Repeated, Values).

%   An empty cell of the row itself is named without its key, so that rows share outcomes.

interpreted(Mode, Number, Theory, Row, Answer) :-
    arg(1, Row, Key),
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

labels([], _, _, _, []).
labels([Tree|Trees], Theory, Version, Row, Labels) :-
    label(Tree, Theory, Version, Row, Label),
    ( Label > 0 -> Labels = [Label|Rest] ; Labels = Rest ),
    labels(Trees, Theory, Version, Row, Rest).

label(Root, Theory, Version, Row, Label) :-
    Theory:'$tree'(Root, Branches, Default),
    (   member(branch(Wanted, Number, Tree), Branches),
        taken(Version, Wanted, Number, Theory, Row)
    ->  label(Tree, Theory, Version, Row, Label)
    ;   Label = Default
    ).

%   A branch can run a goal that the rules would not, so an error in it is not the row's.

taken(full, _, Number, Theory, Row) :-
    Theory:'$goal'(Number, full, Row, _).
taken(any, Wanted, Number, Theory, Row) :-
    catch(Theory:'$goal'(Number, any, Row, _), Ball, recovered(Ball, Wanted, Number, Theory, Row)).

recovered(Ball, Wanted, Number, Theory, Row) :-
    spared(Ball),
    arg(1, Row, Key),
    Theory:'$source'(Number, Key, Goal, _),
    catch(possible(Theory, \+ \+ Goal, _, Doubts), Error, ( spared(Error), fail )),
    ( Wanted == sure -> Doubts == [] ; true ).
