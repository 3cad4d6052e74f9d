:- begin_tests(rule_search).
:- use_module('../../prolog/bitsets').
:- use_module('../../prolog/deadlines').
:- use_module('../../prolog/program').
:- use_module('../../prolog/rule_search').
:- use_module('../../prolog/store').

%   Boxes hold parts. Labels come from a planted rule, and both rules are run by plain Prolog.

:- dynamic part/2, colour/2, weight/2, touches/2, owner/2, rich/1.

world(Boxes) :-
    forall(fact(Fact), retract(Fact)),
    forall(( between(1, 9, Person), maybe ), assertz(rich(Person))),
    findall(Box, ( between(1, 500, Box), box(Box) ), Boxes).

box(Box) :-
    ( maybe(0.8) -> random_between(1, 9, Person), assertz(owner(Box, Person)) ; true ),
    random_between(0, 4, Count),
    forall(between(1, Count, N), new_part(Box, N)).

new_part(Box, N) :-
    Part is 10*Box+N,
    random_member(Colour, [red, green, blue]),
    random_between(1, 9, Weight),
    maplist(assertz, [part(Box, Part), colour(Part, Colour), weight(Part, Weight)]),
    ( N > 1, maybe -> Other is Part-1, assertz(touches(Part, Other)) ; true ).

fact(Fact) :-
    member(Fact, [part(_, _), colour(_, _), weight(_, _), touches(_, _), owner(_, _), rich(_)]),
    call(Fact).

planted(B, ( part(B, P), colour(P, red), weight(P, W), W >= 6 )).
planted(B, ( part(B, P), touches(P, Q), colour(P, C), colour(Q, C) )).
planted(B, ( owner(B, O), \+ rich(O) )).
planted(B, ( \+ owner(B, _) ; part(B, P), weight(P, 1) )).
planted(B, ( \+ ( part(B, P), colour(P, blue) ), owner(B, _) )).
planted(B, ( part(B, P), touches(P, Q), weight(P, V), weight(Q, W), V < W )).
planted(B, ( part(B, P), colour(P, red), part(B, Q), colour(Q, green), owner(B, O), rich(O) )).

learnt(Positives, Negatives, Clauses, Outcome) :-
    findall(Fact, fact(Fact), Facts),
    Modes = [ part(+box, -part), colour(+part, #(colour)), weight(+part, -weight),
              touches(+part, -part), owner(+box, -person), rich(+person)
            ],
    deadline(60, Deadline),
    trie_new(Troubles),
    Task = task{background:background(Theory, Troubles), head:good(+box), modes:Modes, single:[],
                deadline:Deadline, negation:true, ordered:[weight], error:1, longest:12,
                trusting:true},
    with_theory(Theory,
                ( maplist(add_fact(Theory), Facts),
                  prepare(Theory, [], plain),
                  search_rules(Task, Positives, Negatives, Clauses, Outcome)
                )).

holds(Clauses, Example) :-
    \+ \+ ( member(Example-Body, Clauses), call(Body) ).

example(Box, good(Box)).

mistakes(Truth, Clauses, Examples, Count) :-
    include(holds(Truth), Examples, Right),
    include(holds(Clauses), Examples, Said),
    ord_symdiff(Right, Said, Wrong),
    length(Wrong, Count).

split(Seed, Training, Unseen) :-
    set_random(seed(Seed)),
    world(Boxes),
    maplist(example, Boxes, Examples),
    length(Training, 350),
    append(Training, Unseen, Examples).

test(planted_rule_is_found, [forall(planted(Box, Body)), true(Outcome-Seen == exact-0)]) :-
    split(1, Training, Unseen),
    Truth = [good(Box)-Body],
    partition(holds(Truth), Training, Positives, Negatives),
    learnt(Positives, Negatives, Clauses, Outcome),
    mistakes(Truth, Clauses, Training, Seen),
    mistakes(Truth, Clauses, Unseen, Count),
    assertion(Count =< 1).

test(threshold_is_exact, [forall(member(Limit, [137, 501, 862])), true(Outcome-Seen == exact-0)]) :-
    split(Limit, Training, _),
    forall(retract(weight(Part, _)), ( random_between(1, 999, New), asserta(weight(Part, New)) )),
    Truth = [good(B)-( part(B, P), colour(P, red), weight(P, W), W > Limit )],
    partition(holds(Truth), Training, Positives, Negatives),
    learnt(Positives, Negatives, Clauses, Outcome),
    mistakes(Truth, Clauses, Training, Seen),
    assertion(length(Clauses, 1)).

test(noise_is_not_learnt, true(Outcome-Count == noisy-0)) :-
    split(2, Training, Unseen),
    once(planted(Box, Body)),
    Truth = [good(Box)-Body],
    partition(mostly(Truth), Training, Positives, Negatives),
    learnt(Positives, Negatives, Clauses, Outcome),
    mistakes(Truth, Clauses, Unseen, Count).

test(noise_in_few_examples_is_not_patched, [forall(between(1, 2, Seed)), true(Outcome == noisy)]) :-
    split(Seed, Many, _),
    length(Training, 130),
    append(Training, _, Many),
    once(planted(Box, Body)),
    partition(mostly([good(Box)-Body]), Training, Positives, Negatives),
    learnt(Positives, Negatives, _, Outcome).

mostly(Truth, Example) :-
    ( holds(Truth, Example) -> maybe(0.9) ; maybe(0.1) ).

test(bitset_is_the_sum_of_powers, [forall(between(1, 20, Seed)), true(Set =:= Sum)]) :-
    set_random(seed(Seed)),
    randset(Seed, 400, Places),
    bitset(Places, Set),
    aggregate_all(sum(1<<Place), member(Place, Places), Sum).

test(folding_keeps_remainders, [forall(between(1, 9, Planes)), true(Union =:= Expected)]) :-
    set_random(seed(Planes)),
    Last is 70*Planes-1,
    randset(20, Last, Places),
    bitset(Places, Set),
    folded(Set, Planes, 70, Union),
    setof(Example, Place^( member(Place, Places), Example is Place mod 70 ), Examples),
    bitset(Examples, Expected).

:- end_tests(rule_search).
