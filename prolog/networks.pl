:- module(networks,
          [ network_rules/6             % +Theory, +Head, :Each, -Rule, -Helpers, -Account
          ]).
:- use_module(goals).
:- use_module(support, [spare_name/4]).
:- use_module(prelude, [guarded_catch/3]).
:- use_module(regress, [equations/3]).
:- use_module(termination, [surely_ends/2]).
:- use_module(translate, [code/3, running/3]).
:- use_module(variables, [others/3, shared/3]).
:- use_module(verdicts, [groundness/2, unfoldable/2]).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/3, partition/4]).
:- use_module(library(assoc), [empty_assoc/1, get_assoc/3, put_assoc/4]).
:- use_module(library(lists), [append/3, clumped/2, member/2, nth1/3, reverse/2]).
:- use_module(library(pairs), [pairs_values/2]).

:- meta_predicate network_rules(+, +, 1, -, -, -).

/** <module> A ground goal as a network of yes-or-no questions, each asked at most once

Where the goal's arguments are all that a condition shares with the rest of its clause, it is a
question of its own. Questions do not depend on each other, so they may be asked in any order, and
the answer to one that several rules share is remembered for as long as the goal lasts. The order is
learned from the successes and failures of each question on the training goals.

A question is leaf(Goal), no(Question), all(Questions), any(Questions), or shared(Number) for a
subgoal in the network's list of concept(Number, Goal, Question), which has callees first.
*/

most_concepts(2000).

%!  network_rules(+Theory, +Head, :Each, -Rule, -Helpers, -Account) is semidet.
%
%   Rule is a verdict rule for Head, which calls the clauses Helpers. Each gives the ground training
%   goals on backtracking. Account has the numbers of concepts remembered, and not.

network_rules(Theory, Head, Each, (Head = Verdict :- Ground, Start), Helpers, Account) :-
    groundness(Head, Ground),
    Head =.. [_|Arguments],
    empty_assoc(Empty),
    Within = within(Theory, Arguments, []),
    catch(question(Head, Within, Asked, Empty-[], _-Reversed), too_many, fail),
    Asked = shared(Top),
    reverse(Reversed, Concepts0),
    (   surely_ends(Theory, Head)
    ->  ordered(Concepts0, Theory, Head, Each, Concepts)
    ;   Concepts = Concepts0
    ),
    slots(Concepts, Slots),
    length(Slots, Remembered),
    maplist(concept_name(Theory), Concepts, Names),
    Table =.. [names|Names],
    Network = network(Table, Arguments, Slots),
    maplist(concept_clause(Network), Concepts, Clauses),
    question_code(shared(Top), Network, Memory, Verdict, Ask),
    Start = (functor(Memory, answers, Remembered), Ask),
    findall(Clause, member(Clause, Clauses), Helpers),
    Forgotten is Top-Remembered,
    Account = concepts(Remembered, Forgotten).

                 /*******************************
                 *           BUILDING           *
                 *******************************/

%   question(+Goal, +Within, -Question, +Known0, -Known): Known is Numbers-Concepts.

question(Goal, Within, Question, Known0, Known) :-
    Within = within(Theory, Arguments, Active),
    (   others(Goal, Arguments, [_|_])
    ->  Question-Known = leaf(Goal)-Known0
    ;   negation(Goal, Negated)
    ->  Question = no(Inner),
        body_question(Within, Negated, Inner, Known0, Known)
    ;   Goal = (Left ; Right),
        \+ conditional(Goal, _, _, _, _)
    ->  Question = any(Inner),
        foldl(body_question(Within), [Left, Right], Inner, Known0, Known)
    ;   variant_sha1(Arguments-Goal, Key),
        Known0 = Numbers-_,
        get_assoc(Key, Numbers, Number)
    ->  Question-Known = shared(Number)-Known0
    ;   functor(Goal, Name, Arity),
        \+ memberchk(Name/Arity, Active),
        bodies(Theory, Goal, Bodies)
    ->  foldl(body_question(within(Theory, Arguments, [Name/Arity|Active])),
              Bodies, Questions, Known0, Known1),
        concept(Arguments, Goal, any(Questions), Question, Known1, Known)
    ;   Question-Known = leaf(Goal)-Known0
    ).

concept(Arguments, Goal, Question, shared(Number), Numbers0-Concepts, Numbers-[New|Concepts]) :-
    ( Concepts = [concept(Last, _, _)|_] -> Number is Last+1 ; Number = 1 ),
    most_concepts(Most),
    ( Number > Most -> throw(too_many) ; true ),
    variant_sha1(Arguments-Goal, Key),
    put_assoc(Key, Numbers0, Number, Numbers),
    New = concept(Number, Goal, Question).

%   A cut that ends a clause does not change whether a ground goal holds.

bodies(Theory, Goal, Bodies) :-
    unfoldable(Theory, Goal),
    functor(Goal, Name, Arity),
    functor(Head, Name, Arity),
    findall(Goal-Body,
            (   definition(Theory, rule(Head, Written, _, _)),
                \+ Head \= Goal,
                equations(Goal, Head, Equations),
                conjuncts(Written, Goals0),
                ( append(Goals, [Last], Goals0), Last == ! -> true ; Goals = Goals0 ),
                append(Equations, Goals, All),
                conjunction(All, Body)
            ),
            Pairs),
    maplist(body_for(Goal), Pairs, Bodies).

body_for(Goal, Goal-Body, Body) :-
    \+ has_cut(Body).

body_question(Within, Body, all(Questions), Known0, Known) :-
    conjuncts(Body, Goals),
    arg(2, Within, Arguments),
    independent(Goals, Arguments, Parts),
    foldl(part_question(Within), Parts, Questions, Known0, Known).

part_question(Within, Part, Question, Known0, Known) :-
    question(Part, Within, Question, Known0, Known).

%   independent(+Goals, +Arguments, -Parts): Parts are conjunctions that share no other variable.

independent([], _, []).
independent([Goal|Goals], Arguments, Parts) :-
    (   ( Goal == true ; subsumes_term(Same = Same, Goal) )
    ->  independent(Goals, Arguments, Parts)
    ;   others(Goal, Arguments, Own),
        linked(Own, Goals, Arguments, Linked, Others),
        conjunction([Goal|Linked], Part),
        Parts = [Part|Rest],
        independent(Others, Arguments, Rest)
    ).

linked(Variables, Goals, Arguments, Linked, Others) :-
    partition(mentions(Variables), Goals, Some, Rest),
    others(Variables-Some, Arguments, More),
    (   More == Variables
    ->  Linked-Others = Some-Rest
    ;   linked(More, Goals, Arguments, Linked, Others)
    ).

mentions(Variables, Goal) :-
    shared(Variables, Goal, [_|_]).

                 /*******************************
                 *           ORDERING           *
                 *******************************/

%   A question's profile is profile(Question, Truths, Cost): a bit for each training goal of which
%   it holds, and the inferences that it takes on average.

ordered(Concepts0, Theory, Head, Each, Concepts) :-
    findall(x, call(Each, Head), Goals),
    length(Goals, Count),
    Everyone is (1<<Count)-1,
    length(Concepts0, Size),
    functor(Profiles, profiles, Size),
    maplist(ordered_concept(sample(Theory, Head, Each, Everyone, Profiles)), Concepts0, Concepts).

ordered_concept(Sample, concept(Number, Goal, Question0), concept(Number, Goal, Question)) :-
    profile(Sample, Question0, Profile),
    Profile = profile(Question, _, _),
    arg(5, Sample, Profiles),
    arg(Number, Profiles, Profile).

profile(sample(Theory, Head, Each, Everyone, _), leaf(Goal), profile(leaf(Goal), Truths, Cost)) :-
    running(Theory, 0, Context),
    code(Context, Goal, Code),
    findall(Bit-Spent, ( call(Each, Head), tried(Theory:Code, Bit, Spent) ), Trials),
    foldl(tallied, Trials, 0-0, Truths-Total),
    Cost is Total/max(1, popcount(Everyone)).
profile(Sample, shared(Number), profile(shared(Number), Truths, Cost)) :-
    arg(5, Sample, Profiles),
    arg(Number, Profiles, profile(_, Truths, Own)),
    Cost is 2 + 0.7*Own.                    % it may have been answered already
profile(Sample, no(Inner0), profile(no(Inner), Truths, Cost)) :-
    profile(Sample, Inner0, profile(Inner, Opposite, Cost)),
    arg(4, Sample, Everyone),
    Truths is Everyone xor Opposite.
profile(Sample, all(Questions0), profile(all(Questions), Truths, Cost)) :-
    maplist(profile(Sample), Questions0, Profiles),
    arg(4, Sample, Everyone),
    most_decisive(Profiles, 0, Everyone, Everyone, Questions, Truths, Cost).
profile(Sample, any(Questions0), profile(any(Questions), Truths, Cost)) :-
    maplist(profile(Sample), Questions0, Profiles),
    arg(4, Sample, Everyone),
    most_decisive(Profiles, Everyone, Everyone, Everyone, Questions, Falsehoods, Cost),
    Truths is Everyone xor Falsehoods.

%   An error sends a goal back to the theory's own rules, which is dear.

tried(Goal, Bit, Spent) :-
    statistics(inferences, Before),
    guarded_catch(( Goal -> Bit = 1 ; Bit = 0 ), _, Bit-Penalty = 0-10000),
    statistics(inferences, After),
    ignore(Penalty = 0),
    Spent is max(1, After-Before-3) + Penalty.

tallied(Bit-Spent, Truths0-Total0, Truths-Total) :-
    Truths is Truths0<<1 \/ Bit,
    Total is Total0+Spent.

%   most_decisive(+Profiles, +Flip, +Everyone, +Open0, -Questions, -Open, -Cost): ask first what
%   settles the most open goals for its cost. A "no" settles, or a "yes" if Flip has all bits set.

most_decisive([], _, _, Open, [], Open, 0).
most_decisive([First|Others], Flip, Everyone, Open0, [Question|Questions], Open, Cost) :-
    maplist(worth(Flip, Open0), [First|Others], Rated),
    sort(1, @>=, Rated, [_-profile(Question, Truths, Own)|Later]),
    Open1 is Open0 /\ (Truths xor Flip),
    pairs_values(Later, Profiles),
    most_decisive(Profiles, Flip, Everyone, Open1, Questions, Open, Rest),
    Cost is Rest + Own*popcount(Open0)/max(1, popcount(Everyone)).

worth(Flip, Open, Profile, Worth-Profile) :-
    Profile = profile(_, Truths, Cost),
    Worth is (popcount(Open /\ \ (Truths xor Flip)) + 0.5)/(Cost+0.1).

                 /*******************************
                 *           WRITING            *
                 *******************************/

%   slots(+Concepts, -Slots): the concepts that are asked in more than one place.

slots(Concepts, Slots) :-
    findall(Number, ( member(concept(_, _, Question), Concepts), asks(Question, Number) ), Asked),
    msort(Asked, Sorted),
    clumped(Sorted, Counts),
    findall(Number, ( member(Number-Count, Counts), Count > 1 ), Slots).

asks(shared(Number), Number).
asks(no(Question), Number) :- asks(Question, Number).
asks(all(Questions), Number) :- member(Question, Questions), asks(Question, Number).
asks(any(Questions), Number) :- member(Question, Questions), asks(Question, Number).

concept_clause(Network, concept(Number, _, Question), (Head :- Body)) :-
    question_code(shared(Number), Network, Memory, Verdict, Head),
    question_code(Question, Network, Memory, Verdict, Code),
    arg(3, Network, Slots),
    (   nth1(Slot, Slots, Number)
    ->  Body = (arg(Slot, Memory, Verdict), ( nonvar(Verdict) -> true ; Code ))
    ;   Body = Code
    ).

%   The code for a question never fails, since that would forget the answers found on the way.

question_code(leaf(Goal), _, _, Verdict, ( Goal -> Verdict = true ; Verdict = false )).
question_code(shared(Number), network(Names, Arguments, _), Memory, Verdict, Call) :-
    arg(Number, Names, Name),
    append(Arguments, [Memory, Verdict], All),
    Call =.. [Name|All].
question_code(no(Question), Network, Memory, Verdict, Code) :-
    branch(Question, Network, Memory, Verdict = false, Verdict = true, Code).
question_code(all(Questions), Network, Memory, Verdict, Code) :-
    series(Questions, true, Network, Memory, Verdict, Code).
question_code(any(Questions), Network, Memory, Verdict, Code) :-
    series(Questions, false, Network, Memory, Verdict, Code).

series([], Neutral, _, _, Verdict, Verdict = Neutral).
series([Question|Questions], Neutral, Network, Memory, Verdict, Code) :-
    (   Questions == []
    ->  question_code(Question, Network, Memory, Verdict, Code)
    ;   series(Questions, Neutral, Network, Memory, Verdict, Rest),
        (   Neutral == true
        ->  branch(Question, Network, Memory, Rest, Verdict = false, Code)
        ;   branch(Question, Network, Memory, Verdict = true, Rest, Code)
        )
    ).

branch(Question, Network, Memory, Then, Else, Code) :-
    (   Question = leaf(Goal)
    ->  Code = ( Goal -> Then ; Else )
    ;   Question = all([Only])
    ->  branch(Only, Network, Memory, Then, Else, Code)
    ;   question_code(Question, Network, Memory, Answer, Ask),
        Code = (Ask, ( Answer == true -> Then ; Else ))
    ).

concept_name(Theory, concept(Number, Goal, _), Name) :-
    functor(Goal, Stem, _),
    atom_concat(asked, Number, Suffix),
    spare_name(Theory, Stem, Suffix, Name).
