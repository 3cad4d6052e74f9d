:- module(check_constants,
          [ constant_finding/3          % +Theory, +Entries, -Finding
          ]).
:- use_module(check_clauses).
:- use_module(check_variables, [named_argument/4]).
:- use_module(goals, [goal_kind/3, indicator/2, subgoal/3]).
:- use_module(store, [case_fact/3, declared/2, fact_place/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).

/** <module> Constants that were meant as variables

In a script without letter case, only a `?` tells a variable from a constant. A word is suspect
when it stands where a variable would, and no other fact, example or type mentions it.
*/

%!  constant_finding(+Theory, +Entries, -Finding) is nondet.

constant_finding(Theory, Entries, finding(Place, unmarked(Word), [])) :-
    set_of(Position-Name, variable_at(Theory, Position, Name), Variables),
    findall(Suspect-Where, suspect(Theory, Variables, Suspect, Where), Repeated),
    sort(Repeated, Suspects),
    Suspects \== [],
    set_of(Known-Term, mention(Theory, Entries, Known, Term), Mentions),
    member(Word-at(Place, Clause), Suspects),
    \+ ( trie_gen(Mentions, Word-Other), Other \== Clause ).

variable_at(Theory, Position, Name) :-
    normal_rule(Theory, rule(Head, Body, _, Names)),
    once(( member(Caseless=_, Names), caseless(Caseless) )),
    ( Goal = Head ; subgoal(Theory, Body, Goal) ),
    named_argument(Goal, Names, Position, Name).

suspect(Theory, Variables, Word, at(Id, rule)) :-
    normal_rule(Theory, rule(Head, Body, Id, Names)),
    ( Goal = Head ; subgoal(Theory, Body, Goal) ),
    (   word_at(Goal, Position, Word),
        (   memberchk(Word=_, Names)
        ;   in_set(Position-Word, Variables)
        ;   Position = _-1, Goal \== Head, word_at(Head, _, Word)
        )
    ;   goal_kind(Theory, Goal, arithmetic),
        word_in(Goal, Word)
    ).
suspect(Theory, Variables, Word, at(Place, Fact)) :-
    once(trie_gen(Variables, _)),
    global_fact(Theory, Fact),
    word_at(Fact, Position, Word),
    in_set(Position-Word, Variables),
    fact_place(Theory, Fact, Place).

mention(Theory, _, Word, Fact) :-
    global_fact(Theory, Fact),
    word_in(Fact, Word).
mention(Theory, Entries, Word, elsewhere) :-
    (   case_fact(Theory, _, Term)
    ;   declared(Theory, type(_, Term))
    ;   member(entry(_, _, Term), Entries)
    ),
    word_in(Term, Word).

word_at(Goal, Indicator-N, Word) :-
    compound(Goal),
    arg(N, Goal, Word),
    caseless(Word),
    indicator(Goal, Indicator).

word_in(Term, Word) :-
    sub_term(Word, Term),
    caseless(Word).

%   Latin, Greek, Cyrillic and Armenian come before U+0590.

caseless(Word) :-
    atom(Word),
    sub_atom(Word, 0, 1, _, First),
    char_code(First, Code),
    Code >= 0x590,
    char_type(First, prolog_atom_start).
