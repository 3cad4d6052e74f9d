:- module(prelude,
          [ exact_sum/2,                % +Numbers, -Sum
            extreme_of/3,               % +Which, +Numbers, -Extreme
            aggregated/3,               % +Template, +Rows, -Result
            as_atoms/2,                 % :Goal, +Outputs
            has_part/5,                 % +Text, ?Before, ?After, +Part, +How
            same_value/2,               % ?X, ?Y
            each_key/3,                 % :Rules, :Rows, ?Keys
            with_trie/2,                % -Trie, :Goal
            formatted/3,                % +Sink, +Format, +Arguments
            guarded_catch/3,            % :Goal, ?Catcher, :Recovery
            unless_limit/2,             % +Formal, +Place
            after_first/1,              % :Goal
            guarded_throw/1             % +Ball
          ]).
:- use_module(exact, [exact_is/2, exact_compare/3, impure/1]).
:- autoload(library(apply), [foldl/4, maplist/2, maplist/3]).
:- autoload(library(error), [must_be/2]).
:- autoload(library(lists), [member/2, same_length/2]).
:- autoload(library(occurs), [sub_term/2]).

:- meta_predicate
    as_atoms(0, +),
    each_key(0, 1, ?),
    with_trie(-, 0),
    after_first(0),
    guarded_catch(0, ?, 0).

/** <module> Built-ins that differ from SWI-Prolog's

Sums are exact, all text is atoms, and a theory cannot catch a limit or reach outside through
format/3. The table in builtins.pl says which goals lead here.
*/

%!  exact_sum(+Numbers, -Sum) is det.

exact_sum(Numbers, Sum) :-
    must_be(list, Numbers),
    plus_all(Numbers, 0, Expression),
    exact_is(Sum, Expression).

plus_all([], Sum, Sum).
plus_all([Number|Numbers], Sum0, Sum) :-
    (   integer(Number), integer(Sum0)
    ->  Sum1 is Sum0+Number
    ;   Sum1 = Sum0+Number
    ),
    plus_all(Numbers, Sum1, Sum).

%!  extreme_of(+Which, +Numbers, -Extreme) is semidet.
%
%   Which is `max` or `min`.

extreme_of(Which, Numbers, Extreme) :-
    must_be(list, Numbers),
    Row =.. [Which, Number],
    findall(Row, member(Number, Numbers), Rows),
    aggregated(Row, Rows, Extreme).

%!  aggregated(+Template, +Rows, -Result) is semidet.
%
%   True when Result is the aggregate of Rows, the instances of an aggregate_all/3 Template.
%   There is no least, greatest or mean of no rows.

aggregated(Template, _, _) :-
    var(Template),
    !,
    throw(error(instantiation_error, _)).
aggregated(count, Rows, Count) :- !, length(Rows, Length), Count = Length.
aggregated(count(_), Rows, Count) :- !, aggregated(count, Rows, Count).
aggregated(bag(_), Rows, Bag) :- !, maplist(arg(1), Rows, Bag).
aggregated(set(X), Rows, Set) :- !, aggregated(bag(X), Rows, Bag), sort(Bag, Set).
aggregated(sum(X), Rows, Sum) :- !, aggregated(bag(X), Rows, Bag), exact_sum(Bag, Sum).
aggregated(mean(X), Rows, Mean) :-
    !,
    aggregated(bag(X), Rows, [First|Bag]),
    length(Rows, Count),
    plus_all(Bag, First, Sum),
    exact_is(Mean, Sum/Count).
aggregated(max(_), Rows, Max) :- !, best(>, Rows, Max, _).
aggregated(min(_), Rows, Min) :- !, best(<, Rows, Min, _).
aggregated(max(_, _), Rows, max(Max, Witness)) :- !, best(>, Rows, Max, max(_, Witness)).
aggregated(min(_, _), Rows, min(Min, Witness)) :- !, best(<, Rows, Min, min(_, Witness)).
aggregated(Template, Rows, Result) :-
    Template =.. [Name|Parts],
    Parts \== [],
    !,
    findall(Value,
            ( arg(Place, Template, Part),
              maplist(arg(Place), Rows, Column),
              aggregated(Part, Column, Value)
            ),
            Values),
    same_length(Parts, Values),
    Result =.. [Name|Values].
aggregated(Template, _, _) :-
    throw(error(type_error(aggregate, Template), _)).

best(Operator, [First|Rows], Value, Row) :-
    foldl(better(Operator), Rows, First, Best),
    arg(1, Best, Expression),
    exact_is(Value, Expression),
    Row = Best.

better(Operator, Row, Best0, Best) :-
    arg(1, Row, X),
    arg(1, Best0, Y),
    (   exact_compare(Operator, X, Y)
    ->  Best = Row
    ;   Best = Best0
    ).

%!  as_atoms(:Goal, +Outputs) is nondet.
%
%   Run one of SWI-Prolog's string predicates. Outputs are pairs String-Atom, in which
%   String is an argument of Goal, and Atom the same text, or list of texts, as atoms.

as_atoms(Goal, Outputs) :-
    maplist(given_text, Outputs),
    call(Goal),
    maplist(found_text, Outputs).

given_text(String-Atom) :-
    (   atomic(Atom), Atom \== []
    ->  atom_string(Atom, String)
    ;   true
    ).

found_text(String-Atom) :-
    (   is_list(String)
    ->  maplist(string_to_atom, String, Atoms),
        Atom = Atoms
    ;   var(Atom)
    ->  string_to_atom(String, Atom)
    ;   atomic(Atom)
    ).

%!  has_part(+Text, ?Before, ?After, +Part, +How) is semidet.
%
%   True when Part occurs in Text, as in sub_atom/5. How is `exactly` or `ignoring_case`.

has_part(Text, Before, After, Part, How) :-
    must_be(oneof([exactly, ignoring_case]), How),
    compared_text(How, Text, Whole),
    compared_text(How, Part, Piece),
    once(sub_atom(Whole, Before, _, After, Piece)).

compared_text(exactly, Text, Atom) :- must_be(atomic, Text), atom_string(Atom, Text).
compared_text(ignoring_case, Text, Atom) :- upcase_atom(Text, Upper), downcase_atom(Upper, Atom).

%!  same_value(?X, ?Y) is semidet.
%
%   Unification, except that 12.0 matches 12.

same_value(X, Y) :-
    (   X = Y
    ->  true
    ;   number(X), number(Y), X =:= Y
    ).

%!  each_key(:Rules, :Rows, ?Keys) is nondet.
%
%   Bind the Keys of a `@first` predicate, once to each value that its Rules or a row can give them.
%   Rules run here without their order, so an error that the order prevents must not count.

each_key(Rules, Rows, Keys) :-
    with_trie(Seen, ( key(Rules, Rows, Keys), trie_insert(Seen, Keys) )).

key(Rules, Rows, Keys) :-
    (   catch(Rules, error(evaluation_error(_), _), fail),
        row_key(Keys, Rows),
        ( ground(Keys) -> true ; throw(error(open_keys(Keys), _)) )
    ;   row_key(Keys, Rows),
        ground(Keys)
    ).

row_key([Key|_], Rows) :-
    (   var(Key)
    ->  call(Rows, Key)
    ;   true
    ).

%!  with_trie(-Trie, :Goal) is nondet.
%
%   Run Goal with a new Trie, and free it afterwards: garbage collection would take far too long to.

with_trie(Trie, Goal) :-
    setup_call_cleanup(trie_new(Trie), Goal, trie_destroy(Trie)).

%!  formatted(+Sink, +Format, +Arguments) is semidet.
%
%   format/3 into a term, without the directives that call goals or the functions that are impure.

formatted(Sink, Format, Arguments) :-
    must_be(nonvar, Sink),
    text_to_string(Format, String),
    string_codes(String, Codes),
    (   harmless(Codes),
        \+ ( sub_term(Function, Arguments), nonvar(Function), impure(Function) ),
        text_sink(Sink, Native)
    ->  format(Native, String, Arguments)
    ;   current_prolog_flag(mlrules_pure, true)
    ->  throw(error(forbidden(format/3), _))
    ;   format(Sink, String, Arguments)
    ).

text_sink(atom(Text), atom(Text)).
text_sink(string(Text), atom(Text)).
text_sink(codes(Text), codes(Text)).
text_sink(chars(Text), chars(Text)).

harmless([]).
harmless([Code|Codes]) :-
    (   Code == 0'~
    ->  harmless_directive(Codes)
    ;   harmless(Codes)
    ).

harmless_directive([0'`, _|Codes]) :- !, harmless_directive(Codes).
harmless_directive([Code|Codes]) :- memberchk(Code, `0123456789*:`), !, harmless_directive(Codes).
harmless_directive([Code|Codes]) :- memberchk(Code, `acdDefgiInNqrRstw|+~`), harmless(Codes).

%!  guarded_catch(:Goal, ?Catcher, :Recovery) is nondet.
%
%   catch/3, except that a limit or a refusal passes through: it must not turn into a "no".

guarded_catch(Goal, Catcher, Recovery) :-
    catch(Goal, Ball, true),
    (   var(Ball)
    ->  true
    ;   \+ ( Ball = error(Formal, _), nonvar(Formal), uncatchable(Formal) ),
        Ball = Catcher
    ->  call(Recovery)
    ;   throw(Ball)
    ).

%!  unless_limit(+Formal, +Place) is failure.
%
%   Recover from an error by failing, or throw it again if guarded_catch/3 would.

unless_limit(Formal, Place) :-
    guarded_catch(throw(error(Formal, Place)), _, fail).

%!  after_first(:Goal) is nondet.

after_first(Goal) :-
    Seen = seen(_),
    call(Goal),
    (   arg(1, Seen, Mark),
        var(Mark)
    ->  nb_setarg(1, Seen, true),
        fail
    ;   true
    ).

uncatchable(cancelled).
uncatchable(empty_cell(_)).
uncatchable(resource_error(_)).
uncatchable(forbidden(_)).
uncatchable(undefined(_)).

%!  guarded_throw(+Ball).
%
%   throw/1, except for the balls with which SWI-Prolog aborts or halts, and our own signals.

guarded_throw(Ball) :-
    (   ( Ball == '$aborted' ; subsumes_term(unwind(_), Ball) )
    ->  throw(error(forbidden(abort/0), _))
    ;   subsumes_term(error(_, _), Ball),
        arg(1, Ball, Formal),
        nonvar(Formal),
        ( uncatchable(Formal) ; Formal = unknown(_) )
    ->  throw(error(thrown(Ball), _))
    ;   throw(Ball)
    ).
