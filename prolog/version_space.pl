:- module(version_space,
          [ consider/5                  % +Bias, +Examples, +Question, +Theory, -Answer
          ]).
:- use_module(lgg, [clause_lgg/3, general_boundary/3, theta_subsumes/2]).
:- use_module(names, [variable_names/4]).
:- use_module(taxonomies,
              [ count_covering/4, extremes/3, general_boundary/4, taxonomy/3, value_in/2,
                widened/4, within/2
              ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [exclude/3, foldl/4, include/3, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, list_to_set/2, member/2, nth0/3, nth0/4]).
:- use_module(library(pairs), [pairs_keys/2, pairs_values/2]).
:- use_module(library(prolog_code), [comma_list/2]).

/** <module> Version spaces: all the hypotheses that agree with the examples

A space is space(Language, Specific, Negatives): the specific boundary, and the negative instances.
These settle every prediction, so the general boundary, which can be exponentially larger, is made
only when it is asked for. A space has collapsed when Specific is empty.

Language is attributes(Target, Names, Taxonomies), or clauses(Target, Facts) with the Facts that
hold in every case. In both, the hypothesis `nothing` covers no instance.
*/

%!  consider(+Bias, +Examples, +Question, +Theory, -Answer) is det.
%
%   Answer answers Question about the space of Examples, which are pairs `true` or `false`-Instance.
%   Bias is attributes(Target, Attributes, Links), for instances that are lists of values, or
%   clauses(Target, Facts), for instances Goal-Facts.

consider(Bias, Given, Question, _, Answer) :-
    language(Bias, Language),
    findall(example(N, Label, Instance),
            ( nth0(N, Given, Label-Description), instance(Language, Description, Instance) ),
            Examples),
    space(Language, Examples, Space),
    once(answer(Question, Examples, Space, Answer)).

language(attributes(Target, Attributes, Links), attributes(Target, Names, Taxonomies)) :-
    pairs_keys(Attributes, Names),
    maplist(taxonomy(Links), Attributes, Taxonomies).
language(clauses(Target, Facts), clauses(Target, Facts)).

instance(attributes(_, _, Taxonomies), Values, Instance) :-
    maplist(value_class, Taxonomies, Values, Instance).
instance(clauses(_, Global), Goal-Local, Goal-Facts) :-
    append(Local, Global, All),
    list_to_set(All, Facts).

%   The only value of an attribute has the label `any`.

value_class(Taxonomy, Value, Class) :-
    ( memberchk(Class-value(Value), Taxonomy) -> true ; Class = 1 ).

answer(summary, Examples, space(Language, [], _), collapsed(Numbers)) :-
    conflict(Language, Examples, [], Conflict),
    findall(N, member(example(N, _, _), Conflict), Unsorted),
    sort(Unsorted, Numbers).
answer(summary, _, Space, open(Rules, Agreed, Kinds, Size)) :-
    Space = space(Language, Specific, _),
    rules(Language, Specific, Rules),
    agreed(Language, Specific, Agreed),
    findall(Fact, kind_fact(Language, Fact), Facts),
    list_to_set(Facts, Kinds),
    ( Language = attributes(_, _, _) -> size(Space, Size) ; Size = [] ).
answer(general, _, Space, Rules) :-
    Space = space(Language, Specific, _),
    ( Specific == [] -> General = [] ; general(Space, General) ),
    rules(Language, General, Rules).
answer(classify(Descriptions), _, Space, Verdicts) :-
    Space = space(Language, _, _),
    maplist(instance(Language), Descriptions, Instances),
    maplist(verdict(Space), Instances, Verdicts).
answer(choose(Descriptions), _, Space, Choice) :-
    Space = space(Language, _, _),
    maplist(instance(Language), Descriptions, Instances),
    findall(N-X, (nth0(N, Instances, X), verdict(Space, X, undecided)), Open),
    pairs_values(Open, Pool),
    rivals(Space, Pool, Rivals),
    (   aggregate_all(min(Gap, N), (member(N-X, Open), imbalance(Rivals, X, Gap)), min(_, Best))
    ->  Choice = [Best]
    ;   Choice = []
    ).
answer(invent, _, Space, Choice) :-
    (   experiment(Space, Instance)
    ->  findall(N, (member(Value, Instance), N is msb(Value)), Positions),
        Choice = [Positions]
    ;   Choice = []
    ).

                 /*******************************
                 *     CANDIDATE ELIMINATION    *
                 *******************************/

space(Language, Examples, Space) :-
    foldl(learn, Examples, space(Language, [nothing], []), Space).

learn(example(_, Label, Instance), Space0, Space) :-
    update(Label, Instance, Space0, Space).

update(true, Instance, space(Language, Specific0, Negatives),
       space(Language, Specific, Negatives)) :-
    findall(Wider,
            ( member(Hypothesis, Specific0),
              (   covers(Language, Instance, Hypothesis)
              ->  Wider = Hypothesis
              ;   generalized(Language, Hypothesis, Instance, Wider),
                  \+ ( member(Negative, Negatives), covers(Language, Negative, Wider) )
              )
            ),
            Found),
    ( Found = [_, _|_] -> extremes(specific, Found, Specific) ; Specific = Found ).
update(false, Instance, space(Language, Specific0, Negatives),
       space(Language, Specific, [Instance|Negatives])) :-
    exclude(covers(Language, Instance), Specific0, Specific).

covers(attributes(_, _, _), Instance, Hypothesis) :-
    within(Instance, Hypothesis).
covers(clauses(_, _), Instance, Hypothesis) :-
    theta_subsumes(Hypothesis, Instance).

generalized(attributes(_, _, Taxonomies), Hypothesis, Instance, Wider) :-
    widened(Taxonomies, Hypothesis, Instance, Wider).
generalized(clauses(_, _), Hypothesis, Instance, Wider) :-
    ( Hypothesis == nothing -> Wider = Instance ; clause_lgg(Hypothesis, Instance, Wider) ).

general(space(attributes(_, _, Taxonomies), Specific, Negatives), General) :-
    general_boundary(Taxonomies, Specific, Negatives, Unsorted),
    sort(Unsorted, General).
general(space(clauses(Name/Arity, Facts), [Specific], Negatives), General) :-
    (   Specific = Head-Body
    ->  exclude(among(Facts), Body, Conditions),
        general_boundary(Head-Conditions, Negatives, General)
    ;   Negatives == []
    ->  functor(Head, Name, Arity),
        General = [Head-[]]
    ;   General = []
    ).

among(Facts, Literal) :-
    ground(Literal),
    memberchk(Literal, Facts).

%   All hypotheses agree on a label when the other label would leave none of them.

verdict(Space, Instance, Verdict) :-
    (   update(false, Instance, Space, space(_, [], _))
    ->  Verdict = true
    ;   update(true, Instance, Space, space(_, [], _))
    ->  Verdict = false
    ;   Verdict = undecided
    ).

%   Conflict is examples that collapse the space, none of which can be spared. The one at which it
%   collapses is needed, and the others are among those before it.

conflict(Language, Candidates, Needed, Conflict) :-
    space(Language, Needed, Space),
    (   Space = space(_, [], _)
    ->  Conflict = Needed
    ;   last_straw(Candidates, Space, Before, Straw),
        conflict(Language, Before, [Straw|Needed], Conflict)
    ).

last_straw([Example|Examples], Space0, Before, Straw) :-
    learn(Example, Space0, Space),
    (   Space = space(_, [], _)
    ->  Before-Straw = []-Example
    ;   Before = [Example|Rest],
        last_straw(Examples, Space, Rest, Straw)
    ).

                 /*******************************
                 *          EXPERIMENTS         *
                 *******************************/

size(Space, Size) :-
    covering(Space, [], Size).

%   Count hypotheses of the space cover Instances. Each is above a member of Specific, and so above
%   what the members share, which in turn includes every positive.

covering(space(attributes(_, _, Taxonomies), Specific, Negatives), Instances, Count) :-
    (   Specific = [First|Others],
        First \== nothing
    ->  foldl(shared, Others, First, Core),
        Positives = [Core|Instances]
    ;   Positives = Instances
    ),
    count_covering(Taxonomies, Positives, Negatives, Count).

shared(Hypothesis1, Hypothesis2, Shared) :-
    maplist(common, Hypothesis1, Hypothesis2, Shared).

common(Class1, Class2, Class) :-
    Class is Class1 /\ Class2.

%   Clauses cannot be counted, so the rivals are those that one answer about Pool would lead to.

rivals(Space, Pool, Rivals) :-
    Space = space(Language, Specific, _),
    (   Language = attributes(_, _, _)
    ->  size(Space, Size),
        Rivals = counted(Space, Size)
    ;   findall(Wider, (member(X, Pool), update(true, X, Space, space(_, [Wider], _))), Found),
        append(Specific, Found, Hypotheses),
        Rivals = listed(Language, Hypotheses)
    ).

imbalance(counted(Space, Size), Instance, Gap) :-
    covering(Space, [Instance], Count),
    Gap is abs(Size-2*Count).
imbalance(listed(Language, Hypotheses), Instance, Gap) :-
    include(covers(Language, Instance), Hypotheses, Covering),
    length(Hypotheses, Size),
    length(Covering, Count),
    Gap is abs(Size-2*Count).

%!  experiment(+Space, -Instance) is semidet.
%
%   Instance splits the hypotheses most evenly. Among more than 2,000 instances, it is one that no
%   change of a single value improves. Fails when one hypothesis is left.

experiment(Space, Instance) :-
    Space = space(attributes(_, _, Taxonomies), _, _),
    size(Space, Size),
    Size > 1,
    Rivals = counted(Space, Size),
    findall(All, (member(Taxonomy, Taxonomies), memberchk(All-any, Taxonomy)), Top),
    foldl(times_values, Top, 1, Instances),
    (   Instances =< 2000
    ->  most_even(Rivals, maplist(value_in, Top), _, Instance)
    ;   once(disputed(Space, Top, Start)),
        climb(Rivals, Top, Start, Instance)
    ).

times_values(Class, Product0, Product) :-
    Product is Product0*popcount(Class).

most_even(Rivals, Generator, Least, Best) :-
    aggregate_all(min(Gap, X), (call(Generator, X), imbalance(Rivals, X, Gap)), min(Least, Best)).

%   If any instance is undecided, one is a single value away from a member of Specific.

disputed(Space, Top, Instance) :-
    Space = space(_, Specific, _),
    (   Specific == [nothing]
    ->  maplist(value_in, Top, Instance)
    ;   member(Hypothesis, Specific),
        once(maplist(value_in, Hypothesis, Inside)),
        neighbour(Top, Inside, Instance)
    ),
    verdict(Space, Instance, undecided).

neighbour(Top, Instance, Neighbour) :-
    nth0(N, Top, All),
    nth0(N, Instance, _, Others),
    value_in(All, Value),
    nth0(N, Neighbour, Value, Others).

climb(Rivals, Top, Instance0, Instance) :-
    imbalance(Rivals, Instance0, Gap0),
    (   Gap0 > 1,
        most_even(Rivals, neighbour(Top, Instance0), Gap, Better),
        Gap < Gap0
    ->  climb(Rivals, Top, Better, Instance)
    ;   Instance = Instance0
    ).

                 /*******************************
                 *             RULES            *
                 *******************************/

rules(Language, Hypotheses, Rules) :-
    findall(Rule,
            ( member(Hypothesis, Hypotheses), Hypothesis \== nothing,
              rule(Language, [Hypothesis], Rule)
            ),
            Rules).

%   The rule for the instances that every hypothesis covers, if there are any.

agreed(Language, Specific, Rules) :-
    ( Specific == [nothing] -> Rules = [] ; rule(Language, Specific, Rule), Rules = [Rule] ).

%   The rule covers what all of Hypotheses cover.

rule(attributes(Target, Names, Taxonomies), Hypotheses, Rule) :-
    Head =.. [Target, Row],
    findall(Name-Labels,
            ( nth0(N, Names, Name),
              nth0(N, Taxonomies, Taxonomy),
              setof(Label, label(Hypotheses, N, Taxonomy, Label), Labels)
            ),
            Tests),
    foldl(conditions(Row), Tests, Goals, []),
    named_rule(Head, Goals, ['X'=Row], Rule).
rule(clauses(_, Facts), [Head-Body], Rule) :-
    exclude(among(Facts), Body, Goals),
    named_rule(Head, Goals, [], Rule).

label(Hypotheses, N, Taxonomy, Label) :-
    member(Hypothesis, Hypotheses),
    nth0(N, Hypothesis, Class),
    memberchk(Class-Label, Taxonomy),
    Label \== any.

conditions(Row, Name-Labels, [Cell|Goals], Rest) :-
    Cell =.. [Name, Row, Value],
    foldl(condition(Value), Labels, Goals, Rest).

condition(Value, value(Value), Goals, Goals).
condition(Value, kind(Kind), [kind_of(Value, Kind)|Goals], Goals).

named_rule(Head, Goals, Preferred, rule(Head, Body, Names)) :-
    ( Goals == [] -> Body = true ; comma_list(Body, Goals) ),
    variable_names(Head-Body, Preferred, anonymous, Names).

kind_fact(attributes(_, _, Taxonomies), kind_of(Value, Kind)) :-
    member(Taxonomy, Taxonomies),
    member(Class-kind(Kind), Taxonomy),
    value_in(Class, Bit),
    memberchk(Bit-value(Value), Taxonomy).
