:- module(usual_names,
          [ argument_names/2,           % +Theory, -Arguments
            usual_names/4               % +Theory, +Arguments, +Goal, -Names
          ]).
:- use_module(goals, [definition/2, subgoal/3]).
:- use_module(store, [defined/3]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2, nth1/3]).

/** <module> The names that a theory's author gives to each predicate's arguments
*/

%!  argument_names(+Theory, -Arguments) is det.
%
%   Arguments maps the place of an argument to the first variable that is written there.

argument_names(Theory, Arguments) :-
    trie_new(Arguments),
    forall(( defined(Theory, Head, rules),
             definition(Theory, rule(Head, Body, _, Names)),
             argument(Theory, (Head, Body), Place, Variable),
             member(Name=Named, Names),
             Named == Variable,
             \+ trie_lookup(Arguments, Place, _)
           ),
           trie_insert(Arguments, Place, Name)).

%!  usual_names(+Theory, +Arguments, +Goal, -Names) is det.
%
%   Names are pairs Name=Variable for the arguments in Goal, as variable_names/4 prefers them.

usual_names(Theory, Arguments, Goal, Names) :-
    term_variables(Goal, Variables),
    findall(Name-Index,
            ( argument(Theory, Goal, Place, Variable),
              trie_lookup(Arguments, Place, Name),
              once(( nth1(Index, Variables, Same), Same == Variable ))
            ),
            Indexed),
    maplist(indexed_name(Variables), Indexed, Names).

indexed_name(Variables, Name-Index, Name=Variable) :-
    nth1(Index, Variables, Variable).

argument(Theory, Body, place(Name, Arity, Place), Variable) :-
    subgoal(Theory, Body, Goal),
    compound(Goal),
    defined(Theory, Goal, _),
    functor(Goal, Name, Arity),
    arg(Place, Goal, Variable),
    var(Variable).
