:- module(samples,
          [ sample/3,                   % +Most, +List, -Sample
            guesses/4,                  % +Theory, +Bias, +Positives, -Guesses
            pooled_cases/4              % +Theory, +Groups, -Facts, -Examples
          ]).
:- use_module(bias, [type_values/4]).
:- use_module(goals, [definition/2]).
:- use_module(picks, [drawn/2]).
:- use_module(program, [prepare/3]).
:- use_module(store, [case_fact/3, defined/3, partial_fact/3]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(lists), [append/3, list_to_set/2, member/2, nextto/3, nth1/3]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- autoload(library(occurs), [sub_term/2]).
:- autoload(library(ordsets), [ord_intersection/3, ord_memberchk/2, ord_subtract/3]).
:- set_prolog_flag(optimise, true).

/** <module> What a search is given: a sample, guessed negatives, or the examples of many cases
*/

%!  sample(+Most, +List, -Sample) is det.
%
%   Sample is Most members of List at random, in their order, or all of them.

sample(Most, List, Sample) :-
    length(List, Count),
    selected(List, Count, Most, Sample).

selected(List, Left, Wanted, Sample) :-
    (   Wanted >= Left
    ->  Sample = List
    ;   Wanted =:= 0
    ->  Sample = []
    ;   List = [First|Rest],
        Fewer is Left-1,
        (   random_float*Left < Wanted
        ->  Sample = [First|Later],
            Still is Wanted-1
        ;   Sample = Later,
            Still = Wanted
        ),
        selected(Rest, Fewer, Still, Later)
    ).

%!  guesses(+Theory, +Bias, +Positives, -Guesses) is det.
%
%   Guesses are goals that are not among the Positives. Half of them mix the arguments of positives,
%   so that they differ only in how those are related, and half take any values of the right types.

guesses(Theory, Bias, Positives, Guesses) :-
    Bias.head =.. [Name|Marks],
    findall(Seen-Any, pools(Theory, Bias, Positives, Marks, Seen, Any), Pairs),
    pairs_keys_values(Pairs, Near, Far),
    length(Positives, Count),
    Wanted is max(200, min(2500, 5*Count)),
    findall(Guess,
            ( between(1, Wanted, _),
              member(Pools, [Near, Far]),
              maplist(drawn, Pools, Arguments),
              Guess =.. [Name|Arguments]
            ),
            Drawn),
    sort(Drawn, Distinct),
    sort(Positives, Known),
    ord_subtract(Distinct, Known, Unknown),
    sample(Wanted, Unknown, Guesses).

pools(Theory, Bias, Positives, Marks, Seen, Any) :-
    nth1(Place, Marks, Mark),
    maplist(arg(Place), Positives, Own),
    arg(1, Mark, Type),
    type_values(Theory, Bias, Type, Values),
    append(Own, Values, All),
    sort(All, Distinct),
    Seen =.. [pool|Own],
    Any =.. [pool|Distinct].

%!  pooled_cases(+Theory, +Groups, -Facts, -Examples) is det.
%
%   Facts are those of all the cases of Groups, and Examples is Positives-Negatives. To keep cases
%   apart, each has its own copy of its individuals, with the global facts about them. An individual
%   is the first argument of a fact that not all cases have, or that mentions another individual.
%   Names that rules mention stay as they are, unless an example does too.

pooled_cases(Theory, Groups, Facts, Positives-Negatives) :-
    prepare(Theory, [], plain),
    maplist(stated(Theory), Groups, Stated),
    Stated = [First|Others],
    foldl(common, Others, First, Common),
    findall(Name, rule_constant(Theory, Name), Names),
    sort(Names, Constants),
    key_columns(Groups, Stated, Keys),
    Pool = pool(Theory, Common, Constants, Keys),
    pairs_keys_values(Cases, Groups, Stated),
    findall(Side-Goal, ( member(Case, Cases), local(Pool, Case, Side, Goal) ), All),
    findall(Goal, member(fact-Goal, All), Repeated),
    list_to_set(Repeated, Facts),
    findall(Goal, member(positive-Goal, All), Positives),
    findall(Goal, member(negative-Goal, All), Negatives).

stated(Theory, group(Case, _, _), Facts) :-
    findall(Fact, case_fact(Theory, Case, Fact), All),
    sort(All, Facts).

common(Facts, Common0, Common) :-
    ord_intersection(Common0, Facts, Common).

rule_constant(Theory, Name) :-
    defined(Theory, Head, rules),
    definition(Theory, rule(Head, Body, _, _)),
    sub_term(Name, Head-Body),
    atom(Name).

%   Numbers name individuals only if cases that differ have examples and facts about the same one.
%   They then do so in the columns that hold no other numbers than those that facts are about.

key_columns(Groups, Stated, Columns) :-
    pairs_keys_values(Cases, Groups, Stated),
    findall(Number-Facts,
            ( member(Group-Facts, Cases),
              example_value(Group, Number),
              integer(Number),
              once(( member(Fact, Facts), is_about(Number, Fact) ))
            ),
            Pairs),
    sort(Pairs, Distinct),
    (   nextto(Same-_, Same-_, Distinct)
    ->  findall(Column-IsKey, ( member(Case, Cases), numeric_cell(Case, Column, IsKey) ), Cells),
        sort(Cells, Kinds),
        findall(Key, ( member(Key-true, Kinds), \+ memberchk(Key-false, Kinds) ), Columns)
    ;   Columns = []
    ).

numeric_cell(group(_, Positives, Negatives)-Facts, Column, IsKey) :-
    member(Goals, [Facts, Positives, Negatives]),
    member(Goal, Goals),
    cell(Goal, Column, Value),
    number(Value),
    (   ( Column = _-1 ; member(Fact, Facts), is_about(Value, Fact) )
    ->  IsKey = true
    ;   IsKey = false
    ).

cell(Goal, Name/Arity-Place, Value) :-
    compound(Goal),
    functor(Goal, Name, Arity),
    arg(Place, Goal, Value).

is_about(Value, Fact) :-
    cell(Fact, _-1, First),
    First == Value.

example_value(group(_, Positives, Negatives), Value) :-
    ( member(Example, Positives) ; member(Example, Negatives) ),
    arg(_, Example, Value).

local(Pool, Group-Facts, Side, Local) :-
    Pool = pool(Theory, _, _, Keys),
    Group = group(Case, Positives, Negatives),
    individuals(Pool, Group, Facts, [], Individuals),
    (   member(Side-Goals, [fact-Facts, positive-Positives, negative-Negatives]),
        member(Goal, Goals),
        localized(Case, Keys, Individuals, Goal, Local)
    ;   Side = fact,
        global_fact(Theory, Individuals, Goal),
        cell(Goal, Column-1, _),
        localized(Case, [Column-1|Keys], Individuals, Goal, Local)
    ).

individuals(Pool, Group, Facts, Known, Individuals) :-
    findall(Own, ( member(Fact, Facts), individual(Pool, Group, Known, Fact, Own) ), All),
    sort(All, Found),
    ( Found == Known -> Individuals = Known ; individuals(Pool, Group, Facts, Found, Individuals) ).

individual(pool(_, Common, Constants, Keys), Group, Known, Fact, Own) :-
    cell(Fact, Column-1, Own),
    is_name(Keys, Column-1, Own),
    (   example_value(Group, Own)
    ->  true
    ;   \+ ord_memberchk(Own, Constants),
        once(( \+ ord_memberchk(Fact, Common) ; arg(_, Fact, Other), memberchk(Other, Known) ))
    ).

is_name(Keys, Column, Value) :-
    ( atom(Value) -> true ; integer(Value), memberchk(Column, Keys) ).

global_fact(Theory, Individuals, Fact) :-
    defined(Theory, Fact, facts),
    cell(Fact, _-1, Own),
    member(Own, Individuals),
    partial_fact(Theory, Fact, []).

localized(Case, Keys, Individuals, Goal, Local) :-
    functor(Goal, Name, _),
    findall(Value,
            ( cell(Goal, Column, Own),
              (   is_name(Keys, Column, Own),
                  memberchk(Own, Individuals)
              ->  Value = Case:Own
              ;   Value = Own
              )
            ),
            Values),
    Local =.. [Name|Values].
