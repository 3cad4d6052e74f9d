:- module(seals,
          [ broken_seals/2              % +Theory, -Seals
          ]).
:- use_module(program, [prepare/3]).
:- use_module(shortcuts, [seal/4]).
:- use_module(store, [declared/2]).
:- use_module(verdicts, [verdict_seal/3]).

/** <module> Which learned rules an edit has retired

The engine passes over such a rule in silence. A knowledge base asks, in order to withdraw it.
*/

%!  broken_seals(+Theory, -Seals) is det.

broken_seals(Theory, Seals) :-
    prepare(Theory, [], plain),
    findall(Seal,
            ( declared(Theory, learned(Head, Body, Seal)), \+ intact(Theory, Head, Body, Seal) ),
            Seals).

intact(Theory, Head, Body, Seal) :-
    (   Head = (_ = _)
    ->  verdict_seal(Theory, (Head :- Body), Seal)
    ;   seal(Theory, Head, Body, Seal)
    ).
