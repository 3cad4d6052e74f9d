:- module(renaming,
          [ carry/5                     % +Pairs, +Used, +Items, +Theory, -Carried
          ]).
:- use_module(builtins, [builtin/2]).
:- use_module(names, [variable_names/4]).
:- use_module(library(apply), [foldl/4, maplist/2, maplist/3, maplist/4]).
:- use_module(library(assoc), [get_assoc/3, list_to_assoc/2, put_assoc/4]).
:- use_module(library(lists), [append/3, member/2, same_length/2]).
:- use_module(library(pairs), [pairs_values/2]).

/** <module> Carrying terms from the base's vocabulary into the target's

The renaming is one-to-one. If `pressure` becomes `temperature`, a `temperature` of the base's own
that has no counterpart becomes `like_temperature`, and so does an entity that the target lacks.
*/

%!  carry(+Pairs, +Used, +Items, +Theory, -Carried) is det.
%
%   Pairs is pairs(Entities, Functors, New, Apart, Own): two lists From-To, the entities and the
%   functors that need new names, not among the Used, and the base's own predicates.
%   Kind-Term-Names is carried as Term-Names. Term is a goal, a clause, an indicator, or a list of
%   arguments. Kind is `instance`, or `rule` for a term whose numbers are not those of one case.

carry(pairs(Entities0, Functors0, New, Apart, Own), Used0, Items, _, Carried) :-
    findall(Name-used, member(Name, Used0), Names),
    list_to_assoc(Names, Used1),
    one_to_one(Entities0, New, Entities, Used1, Used),
    one_to_one(Functors0, Apart, Functors, Used, _),
    maplist(carried_item(Entities, Functors, Own), Items, Carried).

one_to_one(Pairs, New, Renaming, Used0, Used) :-
    list_to_assoc(Pairs, Given),
    pairs_values(Pairs, Taken),
    append(New, Taken, Names),
    foldl(set_apart, Names, Given-Used0, Renaming-Used).

set_apart(Name, Renaming0-Used0, Renaming-Used) :-
    (   atom(Name),
        \+ get_assoc(Name, Renaming0, _)
    ->  unused(Name, Used0, Fresh),
        put_assoc(Name, Renaming0, Fresh, Renaming),
        put_assoc(Fresh, Used0, used, Used)
    ;   Renaming-Used = Renaming0-Used0
    ).

unused(Name, Used, Fresh) :-
    atom_concat(like_, Name, Like),
    ( get_assoc(Like, Used, _) -> unused(Like, Used, Fresh) ; Fresh = Like ).

carried_item(Entities, Functors, Own, Item, Term-Names) :-
    copy_term(Item, Kind-Term0-Written),
    carried(renaming(Kind, Entities, Functors, Own), goal, Term0, Term),
    variable_names(Term, Written, anonymous, Names).

%   carried(+Renaming, +Position, +Term0, -Term): Position is `goal`, `argument` or `arithmetic`.

carried(Renaming, Position, Term0, Term) :-
    Renaming = renaming(Kind, Entities, Functors, Own),
    (   is_fixed(Kind, Term0)
    ->  Term = Term0
    ;   may_be_entity(Position, Term0),
        get_assoc(Term0, Entities, Counterpart)
    ->  Term = Counterpart
    ;   Term0 =.. [Name0|Arguments0],
        ( Position \== arithmetic, get_assoc(Name0, Functors, Name) -> true ; Name = Name0 ),
        same_length(Arguments0, Positions),
        once(positions(Position, Own, Term0, Positions)),
        maplist(carried(Renaming), Positions, Arguments0, Arguments),
        Term =.. [Name|Arguments]
    ).

may_be_entity(argument, _).
may_be_entity(arithmetic, Term) :- \+ atom(Term).

%   positions(+Position, +Own, +Term, ?Positions): the first answer is for the arguments of Term.

positions(Position, _, for(_, _), [Position, goal]) :-
    Position \== goal.
positions(goal, Own, Goal, Positions) :-
    functor(Goal, Name, Arity),
    \+ memberchk(Name/Arity, Own),
    construct(Goal, Positions).
positions(Position, _, _, Positions) :-
    ( Position == arithmetic -> Inner = arithmetic ; Inner = argument ),
    maplist(=(Inner), Positions).

construct(Goal, Positions) :-
    memberchk(Goal-Positions,
              [ (_ :- _)-[goal, goal], (_/_)-[goal, argument], not(_)-[goal],
                '|'(_, _)-[goal, goal], (_^_)-[argument, goal], (_>>_)-[argument, goal],
                aggregate_all(_, _, _)-[arithmetic, goal, argument],
                aggregate(_, _, _)-[arithmetic, goal, argument]
              ]).
construct(Goal, [goal|Positions]) :-
    functor(Goal, Name, _),
    memberchk(Name, [call, phrase]),
    maplist(=(argument), Positions).
construct(Goal, Positions) :-
    builtin(Goal, Kind),
    (   Kind == arithmetic
    ->  Positions = [arithmetic, arithmetic]
    ;   ( Kind = control(Spec) ; Kind = meta(Spec) ),
        Spec =.. [_|Marks],
        maplist(marked, Marks, Positions)
    ).

marked(Mark, Position) :-
    ( Mark == (?) -> Position = argument ; Position = goal ).

is_fixed(_, Term) :- var(Term).
is_fixed(rule, Term) :- number(Term).
is_fixed(rule, Term) :- atom(Term), builtin(Term, _).
is_fixed(rule, Term) :- subsumes_term(date(_, _, _), Term).
is_fixed(_, Term) :- Term == [].
