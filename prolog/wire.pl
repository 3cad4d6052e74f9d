:- module(wire,
          [ send/2,                     % +Status, +Terms
            described/3,                % +Ball, -Formal, -Place
            receive/1                   % -Term
          ]).
:- use_module(exact, [whole_numbers/2]).
:- set_prolog_flag(optimise, true).

/** <module> The worker's side of the wire format

Requests are Prolog text. A reply is one line of JSON: a flat array of a status and some terms, in
prefix order, so that neither side recurses on the C stack. In it

  - a string is an atom, and a number is itself
  - `[N]` starts a list of N terms, and `["f", N]` a compound with N arguments
  - `["var" | "ratio" | "float", Text, 0]` is what JSON lacks; a big integer is a ratio
*/

%!  receive(-Term) is det.

receive(Term) :-
    await,
    read_term(requests, Read, [double_quotes(atom), module(wire)]),
    get_code(requests, _Newline),
    (   Read = whole(Term0)               % the host has done it, on a path that must be quick
    ->  Term = Term0
    ;   whole_numbers(Read, Term)
    ).

%   A caller in a loop sends its next request sooner than a sleeping processor wakes, so poll for a
%   moment. If that finds nothing, the caller is slow or shares this processor: stop for a while.

await :-
    (   nb_current(wire_rest, Rest),
        Rest > 0
    ->  Less is Rest-1,
        nb_setval(wire_rest, Less)
    ;   between(1, 100, _),
        wait_for_input([requests], [_], 0)
    ->  true
    ;   nb_setval(wire_rest, 50)
    ).

%!  described(+Ball, -Formal, -Place) is det.
%
%   The host is told of Ball as the error Formal, at a Place that is at(Where, Goal) or `[]`.

described(Ball, Formal, Place) :-
    (   \+ acyclic_term(Ball)
    ->  Formal-Place = cyclic_answer-[]
    ;   Ball = error(Error, Context),
        nonvar(Error)
    ->  Formal = Error,
        ( subsumes_term(at(_, _), Context) -> Place = Context ; Place = [] )
    ;   Formal-Place = thrown(Ball)-[]
    ).

%!  send(+Status, +Terms) is det.

send(Status, Terms) :-
    (   acyclic_term(Terms)
    ->  \+ \+ ( reply_items(Status, Terms, Items), sig_atomic(write_line(Items)) )
    ;   throw(error(cyclic_answer, _))
    ).

reply_items(Status, Terms, Items) :-
    (   small_integers(Terms)
    ->  items([Status], Items, Terms)
    ;   items([Status|Terms], Items, [])
    ).

small_integers([]).
small_integers([Term|Terms]) :-
    integer(Term),
    abs(Term) < 1<<62,
    small_integers(Terms).

write_line(Items) :-
    write_term(replies, Items, [quoted(true), character_escapes_unicode(true), nl(true)]),
    flush_output(replies).

items([]) --> [].
items([Term|Terms]) -->
    (   { atom(Term) }
    ->  { atom_string(Term, String) },
        [String]
    ;   { integer(Term), abs(Term) < 1<<62 }
    ->  [Term]
    ;   item(Term)
    ),
    items(Terms).

item(Variable) -->
    { var(Variable) },
    !,
    { variable_name(Variable, Name) },
    [["var", Name, 0]].
item(Number) -->
    { number(Number) },
    !,
    number_item(Number).
item([]) -->
    !,
    [[0]].
item([Head|Tail]) -->
    !,
    (   { is_list(Tail) }
    ->  { length([Head|Tail], Length) },
        [[Length]],
        items([Head|Tail])
    ;   open_list([Head|Tail])
    ).
item(Compound) -->
    { compound(Compound), \+ is_dict(Compound) },
    !,
    { compound_name_arguments(Compound, Functor, Arguments),
      format(string(Name), "~w", [Functor]),
      length(Arguments, Arity)
    },
    [[Name, Arity]],
    items(Arguments).
item(Other) -->
    { format(string(Text), "~w", [Other]) },
    [Text].

open_list(List) -->
    (   { nonvar(List), List = [Head|Tail] }
    ->  [["[|]", 2]],
        items([Head]),
        open_list(Tail)
    ;   items([List])
    ).

number_item(Float) -->
    { float(Float) },
    !,
    (   { abs(Float) < inf }
    ->  [Float]
    ;   { Float > 0 -> Text = "inf" ; Float < 0 -> Text = "-inf" ; Text = "nan" },
        [["float", Text, 0]]
    ).
number_item(Rational) -->
    { rational(Rational, Numerator, Denominator),
      format(string(Text), "~16r/~16r", [Numerator, Denominator])
    },
    [["ratio", Text, 0]].

%   A variable is named in order of appearance. The name lasts until send/2 backtracks.

variable_name(Variable, Name) :-
    (   get_attr(Variable, wire, Name)
    ->  true
    ;   ( nb_current(wire_variables, Count0), integer(Count0) -> true ; Count0 = 0 ),
        Count is Count0+1,
        b_setval(wire_variables, Count),
        format(string(Name), "_G~d", [Count]),
        put_attr(Variable, wire, Name)
    ).
