:- module(reader,
          [ read_program/3              % +Text, +Theory, -Items
          ]).
:- use_module(names, [variable_names/4]).
:- use_module(variables, [shared/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(terms), [mapsubterms/3]).

/** <module> Prolog files, read by SWI-Prolog's own reader

Nothing in the file runs. Operators and the flag `double_quotes` take effect in a scratch module,
grammar rules are translated, and strings become atoms.
*/

%!  read_program(+Text, +Scratch, -Items) is det.
%
%   Items are term(Line, Term, Names), include(Line, Path), facts(Line, Text) for a run of plain
%   facts and, as the last, error(Offset, Problem).

read_program(Text, Scratch, Items) :-
    setup_call_cleanup(open_string(Text, In),
                       findall(Item, item(In, Scratch, Item), Single),
                       close(In)),
    runs(Single, Items).

item(In, Scratch, Item) :-
    repeat,
    Options = [module(Scratch), variable_names(Names), term_position(Position)],
    catch(read_term(In, Term, Options), error(syntax_error(Problem), Place), true),
    (   nonvar(Problem)
    ->  !,
        arg(4, Place, Offset),
        Item = error(Offset, Problem)
    ;   Term == end_of_file
    ->  !,
        fail
    ;   stream_position_data(line_count, Position, Line),
        stream_position_data(char_count, Position, Offset),
        catch(term_item(Term, Names, Line, Scratch, Item),
              error(Formal, _),
              Item = error(Offset, Formal))
    ).

term_item(Term, _, _, _, _) :-
    var(Term),
    !,
    must_be(callable, Term).
term_item((:- Goals), Names, Line, Scratch, Item) :-
    subsumes_term((_, _), Goals),
    Goals = (First, Rest),
    shared(First, Rest, []),
    !,
    member(Directive, [First, Rest]),
    term_item((:- Directive), Names, Line, Scratch, Item).
term_item((:- Directive), _, Line, Scratch, Item) :-
    callable(Directive),
    reading_directive(Directive, Scratch, Effect),
    !,
    (   Effect = include(Files)
    ->  ( is_list(Files) -> member(File, Files) ; File = Files ),
        path(File, Path),
        Item = include(Line, Path)
    ;   Effect == keep,
        Item = term(Line, (:- Directive), [])
    ).
term_item(Term, _, Line, _, fact(Line, Term)) :-
    plain_fact(Term),
    !.
term_item(Term, Preferred, Line, _, term(Line, Clause, Names)) :-
    (   Term = (_ --> _)
    ->  dcg_translate_rule(Term, Translated)
    ;   Translated = Term
    ),
    mapsubterms(string_atom, Translated, Clause),
    variable_names(Clause, Preferred, anonymous, Names).

string_atom(String, Atom) :-
    string(String),
    atom_string(Atom, String).

reading_directive(op(Priority, Type, Names), Scratch, drop) :-
    forall(( is_list(Names) -> member(Name, Names) ; Name = Names ),
           ( must_be(atom, Name), op(Priority, Type, Scratch:Name) )).
reading_directive(module(_, Exports), Scratch, drop) :-
    operators(Exports, Scratch).
reading_directive(encoding(_), _, drop).
reading_directive(set_prolog_flag(double_quotes, Value), Scratch, drop) :-
    set_prolog_flag(Scratch:double_quotes, Value).
reading_directive(use_module(library(Library)), Scratch, keep) :-
    Options = [file_type(prolog), access(read), file_errors(fail)],
    (   absolute_file_name(library(Library), File, Options),
        current_prolog_flag(home, Home),
        absolute_file_name(Home, Inside),
        sub_atom(File, 0, _, _, Inside),
        setup_call_cleanup(open(File, read, In), exports(In, Exports), close(In))
    ->  operators(Exports, Scratch)
    ;   true
    ).
reading_directive(Directive, _, include(Files)) :-
    (   is_list(Directive)
    ->  Files = Directive
    ;   memberchk(Directive, [include(Files), consult(Files), ensure_loaded(Files),
                              use_module(Files), use_module(Files, _)]),
        Files \= library(_)
    ).

%   Only the header of one of SWI-Prolog's own libraries is read: loading it would run code.

exports(In, Exports) :-
    between(1, 3, _),
    catch(read_term(In, (:- module(_, Exports)), []), error(syntax_error(_), _), fail),
    !.

operators(Exports, Scratch) :-
    forall(member(op(Priority, Type, Name), Exports),
           reading_directive(op(Priority, Type, Name), Scratch, _)).

path(File, Path) :-
    format(atom(Name), '~w', [File]),
    (   file_name_extension(_, '', Name)
    ->  file_name_extension(Name, pl, Path)
    ;   Path = Name
    ).

%   A plain fact is written in the few tokens that the host's `Facts` understands.

plain_fact(Fact) :-
    compound(Fact),
    compound_name_arguments(Fact, Name, Arguments),
    Arguments \== [],
    atom(Name),
    sub_atom(Name, 0, 1, _, First),
    First @>= a, First @=< z,
    split_string(Name, "", "abcdefghijklmnopqrstuvwxyz_0123456789", [""]),
    plain_cells(Arguments).

plain_cells([]).
plain_cells([Cell|Cells]) :-
    (   integer(Cell)
    ->  abs(Cell) < 1<<59
    ;   float(Cell)
    ->  abs(Cell) >= 0.001, abs(Cell) < 1.0e14
    ;   ( atom(Cell) ; string(Cell) )
    ->  split_string(Cell, "'\\\n", "", [_])
    ),
    plain_cells(Cells).

write_cells([Cell|Cells]) :-
    ( number(Cell) -> write(Cell) ; format("'~w'", [Cell]) ),
    ( Cells == [] -> write('). ') ; write(','), write_cells(Cells) ).

runs([], []).
runs([Item|Items], [Run|Runs]) :-
    (   Item = fact(Line, _)
    ->  with_output_to(string(Text), write_run([Item|Items], Line, 1000, Rest)),
        Run = facts(Line, Text)
    ;   Run = Item,
        Rest = Items
    ),
    runs(Rest, Runs).

write_run([fact(Line, Fact)|Items], Current, Room, Rest) :-
    Room > 0,
    !,
    forall(between(Current, Line, Each), ( Each < Line -> nl ; true )),
    Fact =.. [Name|Cells],
    format('~w(', [Name]),
    write_cells(Cells),
    Less is Room-1,
    write_run(Items, Line, Less, Rest).
write_run(Rest, _, _, Rest).
