:- module(revision_world,
          [ with_world/4,               % +Theory, +Settings, -World, :Goal
            remembered/4,               % +World, +Key, -Value, :Goal
            kept/4,                     % +World, +Key, -Value, :Goal
            tidy/1,                     % +World
            vector/3,                   % +World, +Cells, -Vector
            is_vector/1,                % @Term
            has_vector/1,               % @Term
            cell/3,                     % +Value, ?Number, -Cell
            in_time/1,                  % +World
            run/3                       % +World, +Goal, -Answers
          ]).
:- use_module(background, [bounded_call/3, ready_for_unknowns/1]).
:- use_module(bitsets, [bitset/2]).
:- use_module(deadlines, [is_over/1]).
:- use_module(goals, [goal_kind/3, normal_form/3]).
:- use_module(policy, [spared/1]).
:- use_module(program, [optimised/1, prepare/3]).
:- use_module(store, [declared_for/3]).
:- use_module(translate, [code/3, query_code/5, running/3]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [contains_term/2]).
:- use_module(library(pairs), [pairs_keys/2]).
:- use_module(library(terms), [term_size/2]).
:- set_prolog_flag(optimise, true).

:- meta_predicate with_world(+, +, -, 0), remembered(+, +, -, 0), kept(+, +, -, 0).

/** <module> The examples of a revision, as vectors and sets

Examples are numbered from 1, and a set of them is the bits of an integer. A vector stands for a
value that differs from one example to the next, so one goal, such as score(Vector, S), speaks of
them all. A cell of a vector may be '$none', where it has no value, or '$unknown'.

An answer is answer(Outputs, Sure, Maybe): the goal's variables are Outputs for certain in the
examples Sure, and perhaps in those of Maybe, which include them.
*/

most_solutions(40).                         % of one goal in one example

%   The more often a goal has run for too long, the fewer inferences it is allowed.

most_inferences(Loops, Most) :-
    Most is max(1000, 1000000 >> (3*Loops)).

%!  with_world(+Theory, +Settings, -World, :Goal) is semidet.
%
%   World is the dict Settings, which has the `size`, the `cases` of the examples and a `deadline`,
%   with the `theory`, the set of `all` examples and a `memo` that lasts while Goal runs.

with_world(Theory, Settings, World, Goal) :-
    trie_new(Memo),
    All is 2<<Settings.size - 2,
    Cases =.. [cases|Settings.cases],
    World = Settings.put(_{theory:Theory, all:All, memo:Memo, cases:Cases}),
    call_cleanup(once(Goal), forget(Memo)).

forget(Memo) :-
    forall(trie_gen(Memo, stored(Name), _), nb_delete(Name)),
    trie_destroy(Memo).

%!  remembered(+World, +Key, -Value, :Goal) is semidet.
%!  kept(+World, +Key, -Value, :Goal) is semidet.
%
%   Goal gives Value the first time that Key is asked for. kept/4 is for a large Value, which it
%   does not copy, so its variables must not be bound.

remembered(World, Key, Value, Goal) :-
    get_dict(memo, World, Memo),
    (   trie_lookup(Memo, Key, Known)
    ->  Value = Known
    ;   once(Goal),
        trie_update(Memo, Key, Value)
    ).

kept(World, Key, Value, Goal) :-
    remembered(World, Key, Name, findall(New, ( once(Goal), stored(World, Value, New) ), [Name])),
    nb_getval(Name, Value).

stored(World, Term, Name) :-
    flag('$revision', Count, Count+1),
    atom_concat('$revision ', Count, Name),
    nb_setval(Name, Term),
    term_size(Term, Cells),
    trie_insert(World.memo, stored(Name), Cells).

%!  tidy(+World) is det.
%
%   If the memo is too large, forget all that can be worked out again. No vector may be in use, but
%   for those of the `goal`.

tidy(World) :-
    Memo = World.memo,
    trie_property(Memo, value_count(Count)),
    aggregate_all(sum(Cells), trie_gen(Memo, stored(_), Cells), Stored),
    (   8*Stored + Count*(500 + World.size//2) > World.memory
    ->  findall(Key, ( trie_gen(Memo, Key), \+ is_lasting(World, Key) ), Keys),
        forall(member(stored(Name), Keys), nb_delete(Name)),
        forall(member(Key, Keys), trie_delete(Memo, Key, _))
    ;   true
    ).

is_lasting(_, installed(_)).
is_lasting(World, stored(Name)) :-
    contains_term(Name, World.goal).

%!  vector(+World, +Cells, -Vector) is det.
%!  is_vector(@Term) is semidet.
%!  has_vector(@Term) is semidet.

vector(World, Cells, '$vector'(Name)) :-
    compound_name_arguments(Term, cells, Cells),
    stored(World, Term, Name).

is_vector(Term) :-
    compound(Term),
    compound_name_arity(Term, '$vector', 1).

has_vector(Term) :-
    compound(Term),
    ( is_vector(Term) -> true ; arg(_, Term, Argument), has_vector(Argument) -> true ).

%!  cell(+Value, ?Number, -Cell) is nondet.
%
%   True when Value, a vector or else a constant, is known to be Cell in the example Number.

cell('$vector'(Name), Number, Cell) :-
    !,
    nb_getval(Name, Cells),
    arg(Number, Cells, Cell),
    Cell \== '$none',
    Cell \== '$unknown'.
cell(Constant, _, Constant).

%!  in_time(+World) is det.
%
%   @throws out_of_time if the deadline has passed.

in_time(World) :-
    ( is_over(World.deadline) -> throw(out_of_time) ; true ).

%!  run(+World, +Goal, -Answers) is semidet.
%
%   Answers are those that the engine gives for Goal in each example. An error, a loop or an empty
%   cell makes one that is not sure. Fails if there are too many.

run(World, Goal, Answers) :-
    term_variables(Goal, Outputs),
    opened(Goal, Plain, Inputs, []),
    compiled(World.theory, Plain, Inputs, Outputs, Manner),
    Call = call(Manner, World, loops(0)),
    (   Inputs == [],
        ( Manner == computing ; World.cases = cases(_) )
    ->  findall(Found, solution(Call, 1, Found), Solutions),
        maplist(everywhere(World.all), Solutions, Answers)
    ;   Size = World.size,
        findall(Number-Found, ( between(1, Size, Number), solution(Call, Number, Found) ), Pairs),
        most_solutions(Most),
        planes(Pairs, Most, World, Outputs, Answers)
    ).

everywhere(All, Found, Answer) :-
    ( Found == unknown -> Answer = answer(_, 0, All) ; Answer = answer(Found, All, All) ).

%   opened(+Term, -Plain)//: Plain has a variable for each vector, listed as Name-Variable.

opened(Term, Plain) -->
    (   { is_vector(Term) }
    ->  { arg(1, Term, Name) },
        [Name-Plain]
    ;   { has_vector(Term) }
    ->  { compound_name_arguments(Term, Name, Arguments) },
        foldl(opened, Arguments, Plains),
        { compound_name_arguments(Plain, Name, Plains) }
    ;   { Plain = Term }
    ).

%   Arithmetic and the reading of a cell have one solution and soon end, so they need no limits.

compiled(Theory, Goal, Inputs, Outputs, Manner) :-
    normal_form(Theory, Goal, Normal),
    goal_kind(Theory, Normal, Kind),
    (   (   memberchk(Kind, [arithmetic, test])
        ->  Manner = computing
        ;   declared_for(Theory, input, Normal),
            Manner = reading
        )
    ->  running(Theory, 0, Context),
        code(Context, Normal, Code)
    ;   Manner = proving,
        query_code(Theory, 0, Goal, Outputs, Theory:Code)
    ),
    foldl(fetching(Number, Found), Inputs, Body, (Code, Found = Outputs)),
    retractall(Theory:'$revision'(_, _)),
    optimised(Theory:('$revision'(Number, Found) :- Body)).

fetching(Number, Found, Name-Cell, Code, Rest) :-
    Code = ( nb_getval(Name, Cells),
             arg(Number, Cells, Cell),
             Cell \== '$none',
             ( Cell == '$unknown' -> Found = unknown ; Rest )
           ).

solution(call(Manner, World, Loops), Number, Found) :-
    get_dict(theory, World, Theory),
    get_dict(cases, World, Cases),
    (   Manner \== computing,
        arg(Number, Cases, Case)
    ->  prepare(Theory, Case, plain)
    ;   true
    ),
    (   Manner == proving
    ->  proved(World, Theory, Loops, Number, Found)
    ;   catch(Theory:'$revision'(Number, Found), Ball, ( spared(Ball), Found = unknown ))
    ).

proved(World, Theory, Loops, Number, Found) :-
    (   Number /\ 63 =:= 1
    ->  in_time(World),
        ready_for_unknowns(Theory)
    ;   true
    ),
    arg(1, Loops, Count),
    most_inferences(Count, Most),
    bounded_call(solutions(Theory, Number, Solutions), Most, Verdict),
    (   Verdict == true
    ->  member(Found, Solutions)
    ;   Found = unknown,
        ( Verdict == loops -> More is Count+1, nb_setarg(1, Loops, More) ; true )
    ).

solutions(Theory, Number, Solutions) :-
    findall(Found, ( Theory:'$revision'(Number, Found), ( Found == [] -> ! ; true ) ), Solutions).

%   The first answer has the first solution in each example, the second the next, and so on.

planes([], _, _, _, []).
planes([Pair|Pairs], Left, World, Outputs, [answer(Values, Sure, Maybe)|Answers]) :-
    Left > 0,
    firsts([Pair|Pairs], 0, Firsts, Known, Later),
    pairs_keys(Firsts, Possible),
    bitset(Possible, Maybe),
    ( Known == Possible -> Sure = Maybe ; bitset(Known, Sure) ),
    foldl(output(World, Firsts), Outputs, Values, 1, _),
    Fewer is Left-1,
    planes(Later, Fewer, World, Outputs, Answers).

firsts([], _, [], [], []).
firsts([Number-Found|Pairs], Previous, Firsts, Known, Later) :-
    (   Number == Previous
    ->  Later = [Number-Found|Rest],
        firsts(Pairs, Number, Firsts, Known, Rest)
    ;   Firsts = [Number-Found|More],
        ( Found == unknown -> Known = Others ; Known = [Number|Others] ),
        firsts(Pairs, Number, More, Others, Later)
    ).

%   A variable that the goal leaves unbound, as inside a negation, stays so.

output(World, Firsts, _, Value, Place, Next) :-
    Next is Place+1,
    (   memberchk(_-[First|Rest], Firsts),
        nth(Place, [First|Rest], Cell),
        var(Cell)
    ->  true
    ;   cells(Firsts, 1, World.size, Place, Cells),
        vector(World, Cells, Value)
    ).

cells(Firsts, Number, Size, Place, Cells) :-
    (   Number > Size
    ->  Cells = []
    ;   (   Firsts = [Number-Found|Later]
        ->  ( Found == unknown -> Cell = '$unknown' ; nth(Place, Found, Cell) )
        ;   Cell-Later = '$none'-Firsts
        ),
        Cells = [Cell|Rest],
        Next is Number+1,
        cells(Later, Next, Size, Place, Rest)
    ).

nth(Place, [First|Rest], Member) :-
    ( Place =:= 1 -> Member = First ; Before is Place-1, nth(Before, Rest, Member) ).
