:- module(loading,
          [ load/2,                     % +Theory, +Items
            unload/3                    % +Theory, +Clauses, -Count
          ]).
:- use_module(exact, [whole_numbers/2]).
:- use_module(host, []).
:- use_module(program, [prepare/3]).
:- use_module(store).
:- use_module(translate, [query_code/4]).
:- use_module(library(lists), [member/2]).
:- set_prolog_flag(optimise, true).

/** <module> Taking in what the host sends: clauses, facts, declarations and directives

Each item comes with its place, an integer from which the host finds the file and the line.
The place of a rule is also its id.
*/

%!  load(+Theory, +Items) is det.
%
%   Add Items, which are pairs Place-Item. The host sees to it that an error undoes them all.

load(Theory, Items) :-
    enter_case(Theory, []),
    changed(Theory, facts),
    changed(Theory, knowledge),
    load(Theory, [], Items).

load(Theory, Case, Items) :-
    forall(member(Place-Item, Items), placed(Place, item(Item, Place, Theory, Case))).

placed(Place, Goal) :-
    catch(Goal, error(Formal, Where0),
          (   ( subsumes_term(at(_, _), Where0) -> Where = Where0 ; Where = at(Place, true) ),
              throw(error(Formal, Where))
          )).

item(clause(Head, Body, Names), Place, Theory, Case) :-
    (   Body == true,
        ( ground(Head) ; Case \== [] )
    ->  fact(Case, Theory, Head, Place)
    ;   add_rule(Theory, rule(Head, Body, Place, Names))
    ).
item(text(Text), Place, Theory, Case) :-
    setup_call_cleanup(open_string(Text, In), read_facts(In, Place, Theory, Case), close(In)).
item(rows(Name, Rows), _, Theory, _) :-
    (   declared(Theory, input(Name/2))
    ->  forall(( member(Row, Rows), Cell =.. [Name|Row] ), add_cell(Theory, Cell))
    ;   add_rows(Rows, Name, Theory)
    ).
item(relation(Name, Columns, Rows), _, Theory, _) :-
    (   Columns = [_, _],
        declared(Theory, input(Name/2))
    ->  forall(member([Row, Value], Rows), column_row(Theory, Name, Row, Value))
    ;   relation_rows(Rows, Name, Columns, Theory)
    ).
item(imported(Indicator), _, Theory, _) :-
    declare(Theory, imported(Indicator)).
item(case(Case, Items), _, Theory, _) :-
    load(Theory, Case, Items).
item(learned(Head, Body, Seal), _, Theory, _) :-
    declare(Theory, learned(Head, Body, Seal)).
item(operational(Criterion), _, Theory, _) :-
    declare(Theory, operational(Criterion)).
item(input(Column, Type), _, Theory, _) :-
    declare(Theory, input(Column/2)),
    declare(Theory, type(Column, Type)).
item(blank(Rows), _, Theory, _) :-
    forall(member(Row, Rows), declare(Theory, blank(Row))).
item(fixed(Indicator), _, Theory, _) :-
    declare(Theory, fixed(Indicator)).
item(first(Indicator), _, Theory, _) :-
    declare(Theory, first(Indicator)).
item(python(Name/Arity, Inputs), _, Theory, _) :-
    declare(Theory, python(Name/Arity, Inputs)),
    functor(Head, Name, Arity),
    retractall(Theory:Head),
    assertz(Theory:(Head :- host:call_host(Head, Inputs))).
item(directive(Goal), Place, Theory, _) :-
    must_be(callable, Goal),
    (   directive(Goal, Theory)
    ->  true
    ;   prepare(Theory, [], plain),
        query_code(Theory, Place, Goal, Code),
        (   call(Code)
        ->  changed(Theory, facts)
        ;   throw(error(directive_failed(Goal), _))
        )
    ).

fact(Case, Theory, Fact, Place) :-
    (   Case == []
    ->  (   current_prolog_flag(mlrules_columns, true),
            declared_for(Theory, input, Fact)
        ->  add_cell(Theory, Fact)
        ;   add_fact(Theory, Fact)
        ),
        place_fact(Theory, Fact, Place)
    ;   add_case_fact(Theory, Case, Fact),
        place_fact(Theory, Case:Fact, Place)
    ).

read_facts(In, First, Theory, Case) :-
    read_term(In, Read, [double_quotes(atom), module(loading)]),
    whole_numbers(Read, Fact),
    (   Fact == end_of_file
    ->  true
    ;   line_count(In, Line),
        Place is First+Line-1,
        (   defined(Theory, Fact, _)
        ->  true
        ;   placed(Place, check_head(Fact))
        ),
        fact(Case, Theory, Fact, Place),
        read_facts(In, First, Theory, Case)
    ).

add_cell(Theory, Cell) :-
    (   Cell =.. [Column, Row, Value],
        Stored =.. [Column, Row, Old],
        call(Theory:Stored)
    ->  ( Old == Value -> true ; throw(error(two_values(Stored, Value), _)) )
    ;   add_fact(Theory, Cell)
    ).

add_rows([], _, _).
add_rows([Row|Rows], Name, Theory) :-
    Fact =.. [Name|Row],
    add_fact(Theory, Fact),
    add_rows(Rows, Name, Theory).

%   In the rows of a relation, a variable is an empty cell.

relation_rows([], _, _, _).
relation_rows([Row|Rows], Name, Columns, Theory) :-
    Fact =.. [Name|Row],
    (   ground(Row)
    ->  add_fact(Theory, Fact)
    ;   Row = [First|_],
        ( var(First) -> Key = [] ; Key = First ),
        gaps(Row, Columns, Key, Gaps),
        add_partial_fact(Theory, Fact, Gaps)
    ),
    relation_rows(Rows, Name, Columns, Theory).

gaps([], _, _, []).
gaps([Value|Values], [Column|Columns], Key, Gaps) :-
    ( var(Value) -> Gaps = [Value-cell(Column, Key)|Rest] ; Gaps = Rest ),
    gaps(Values, Columns, Key, Rest).

column_row(Theory, Column, Row, Value) :-
    (   var(Row)
    ->  throw(error(keyless(Column), _))
    ;   var(Value)
    ->  declare(Theory, blank(Row))
    ;   Cell =.. [Column, Row, Value],
        add_cell(Theory, Cell)
    ).

%   directive(+Goal, +Theory): true when Goal is a declaration that needs no trust.

directive(dynamic(Specs), Theory) :-
    forall(spec(Specs, Spec), (indicator(Spec, Indicator), declare(Theory, dynamic(Indicator)))).
directive(table(Specs), Theory) :-
    forall(spec(Specs, Spec), table_declaration(Spec, Theory)).
directive('$export'(Goal), Theory) :-
    (   Goal \= use_module(_),
        directive(Goal, Theory)
    ->  true
    ;   declare(Theory, directive(Goal))
    ).
directive(discontiguous(_), _).
directive(create_prolog_flag(mlrules_columns, true, []), _) :-
    create_prolog_flag(mlrules_columns, true, []).
directive(redefine_system_predicate(_), _).
directive(multifile(_), _).
directive(meta_predicate(_), _).
directive(style_check(_), _).
directive(initialization(main), _).
directive(initialization(_, main), _).
directive(Goal, Theory) :-
    memberchk(Goal, [use_module(library(_)), use_module(library(_), _)]),
    \+ declared(Theory, trusted).

spec(Specs, _) :- var(Specs), !, must_be(callable, Specs).
spec((A, B), Spec) :- !, ( spec(A, Spec) ; spec(B, Spec) ).
spec(Specs as _, Spec) :- !, spec(Specs, Spec).
spec(Specs, Spec) :- is_list(Specs), !, member(Member, Specs), spec(Member, Spec).
spec(Spec, Spec).

indicator(Name/Arity, Name/Arity) :- atom(Name), integer(Arity), !.
indicator(Name//Arity0, Name/Arity) :- atom(Name), integer(Arity0), !, Arity is Arity0+2.
indicator(Spec, _) :- throw(error(type_error(predicate_indicator, Spec), _)).

table_declaration(Spec, Theory) :-
    (   memberchk(Spec, [_/_, _//_])
    ->  indicator(Spec, Name/Arity),
        functor(Modes, Name, Arity)
    ;   functor(Spec, Name, Arity),
        Modes = Spec,
        forall(( arg(_, Modes, Mode), nonvar(Mode), \+ declared(Theory, trusted) ),
               must_be(oneof([index, +, -, first, last, min, max, sum]), Mode))
    ),
    declare(Theory, tabled(Name/Arity, Modes)).

%!  unload(+Theory, +Clauses, -Count) is det.

unload(Theory, Clauses, Count) :-
    enter_case(Theory, []),
    changed(Theory, knowledge),
    findall(Removed,
            ( member(Head-Body, Clauses), remove_clauses(Theory, Head, Body, Removed) ),
            Counts),
    lists:sum_list(Counts, Count).

