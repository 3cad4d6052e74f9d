:- module(replay,
          [ solved_case/4,              % +Case, +Goal, +Theory, -Proof
            replay/5                    % +Case, +Goal, +Carried, +Theory, -Result
          ]).
:- use_module(claims, [holds/2]).
:- use_module(goals).
:- use_module(names, [variable_names/4]).
:- use_module(prelude, [guarded_catch/3]).
:- use_module(program, [opaque/2, prepare/3]).
:- use_module(proof, [prove/3, trees/4]).
:- use_module(store, [declared_for/3, most_general/2, stored_rule/2]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(assoc), [get_assoc/3, list_to_assoc/2]).
:- use_module(library(lists), [append/3, max_member/2, member/2, select/3]).
:- use_module(library(solution_sequences), [limit/2]).

/** <module> Derivational analogy: a carried proof guides the search for a new one

The carried proof is only advice. Goals are solved from left to right by the target's own clauses,
and advice says which clause, fact or solution to try first. So whatever is found is a proof in the
target's theory. Where advice fails, or a cut makes the order matter, the engine solves that goal.

Proofs and advice are lists of the trees of proof.pl: step(Goal, How, Children).
*/

max_steps(20000).
max_detours(20).                        % unfoldings for each step of advice
max_candidates(1000).                   % solutions of a built-in, among which the advised is sought

%!  solved_case(+Case, +Goal, +Theory, -Proof) is det.
%
%   Proof is a list of Depth-Goal in reading order, or `unproved`.

solved_case(Case, Goal, Theory, Proof) :-
    prepare(Theory, Case, proof),
    (   derived(Theory, Goal, Trees)
    ->  findall(Depth-Step, step_at(Trees, 0, Depth, step(Step, _, _)), Proof)
    ;   Proof = unproved
    ).

step_at(Trees, Depth0, Depth, Step) :-
    member(Tree, Trees),
    (   Depth-Step = Depth0-Tree
    ;   arg(3, Tree, Children),
        Deeper is Depth0+1,
        step_at(Children, Deeper, Depth, Step)
    ).

%!  replay(+Case, +Goal, +Carried, +Theory, -Result) is det.
%
%   Carried is a proof as solved_case/4 gives it. Result is Outcome-Names, with an outcome
%   outcome(Answers, Moves, Stuck, Inferences). Answers is [Goal] as proved, or [].
%   A move is move(Goal, Status, Depth, []).

replay(Case, Goal, Carried, Theory, Outcome-Names) :-
    Outcome = outcome(Answers, Moves, Stuck, Inferences),
    prepare(Theory, Case, proof),
    maplist(copy_term, Carried, Rows),
    nested(0, Advice, Rows, []),
    statistics(inferences, Before),
    guide(Theory, Advice, Guide),
    normal_form(Theory, Goal, Normal),
    ( has_cut(Normal) -> Goals = [Normal] ; conjuncts(Normal, Goals) ),
    (   \+ ( member(Each, Goals), goal_kind(Theory, Each, Kind), Kind == foreign ),
        follow(Goals, Advice, Guide, Proof)
    ->  Answers-Stuck = [Goal]-[],
        statistics(inferences, After),
        compared(Advice, Proof, Moves)
    ;   Answers = [],
        statistics(inferences, After),
        impasse(Theory, Goal, Advice, Moves, Stuck)
    ),
    Inferences is After-Before,
    variable_names(Outcome, [], anonymous, Names).

nested(Depth, [step(Goal, advice, Children)|Trees]) -->
    [Depth-Goal],
    !,
    { Deeper is Depth+1 },
    nested(Deeper, Children),
    nested(Depth, Trees).
nested(_, []) --> [].

%   A guide is guide(Theory, Index, Unfoldings). The last counts down, also on backtracking.

guide(Theory, Advice, guide(Theory, Index, Unfoldings)) :-
    index(Advice, Index, Count),
    max_detours(Each),
    Unfoldings is Each*Count.

index(Trees, Index, Count) :-
    keyed(Trees, Pairs, []),
    sort(1, @<, Pairs, Distinct),
    length(Pairs, Count),
    list_to_assoc(Distinct, Index).

keyed([]) --> [].
keyed([Step|Steps]) -->
    { Step = step(Goal, _, Children), key(Goal, Key) },
    [Key-Step],
    keyed(Children),
    keyed(Steps).

key(Goal, Key) :-
    copy_term_nat(Goal, Key),
    numbervars(Key, 0, _).

                 /*******************************
                 *          FOLLOWING           *
                 *******************************/

follow([], _, _, []).
follow([Goal|Goals], Advice0, Guide, Proof) :-
    (   advice_for(Goal, Advice0, Step, Advice)
    ->  Solve = advised(Goal, Step, Guide, Trees)
    ;   Advice = Advice0,
        arg(1, Guide, Theory),
        Solve = derived(Theory, Goal, Trees)
    ),
    ( ground(Goal) -> once(Solve) ; call(Solve) ),
    append(Trees, Rest, Proof),
    follow(Goals, Advice, Guide, Rest).

advice_for(Goal, Advice0, Step, Advice) :-
    nonvar(Goal),
    most_general(Goal, Pattern),
    Step = step(Pattern, _, _),
    select(Step, Advice0, Advice),
    !.

advised(Goal, Step, Guide, Trees) :-
    arg(1, Guide, Theory),
    goal_kind(Theory, Goal, Kind),
    trie_new(Tried),
    (   as_advised(Kind, Goal, Step, Guide, Trees)
    ;   derived(Theory, Goal, Trees)
    ),
    is_new(Tried, Goal).

%   No answer is given twice, or each advised step would double the work of a later failure.

is_new(Tried, Goal) :-
    (   term_attvars(Goal, []),
        acyclic_term(Goal)
    ->  trie_insert(Tried, Goal)
    ;   true
    ).

as_advised(facts, Goal, step(Advised, _, _), guide(Theory, _, _), Trees) :-
    \+ ground(Goal),
    copy_term(Advised, Goal),
    once(derived(Theory, Goal, Trees)).
as_advised(pure, Goal, step(Advised, _, _), guide(Theory, _, _), Trees) :-
    \+ ground(Goal),
    max_candidates(Max),
    once(( limit(Max, derived(Theory, Goal, Trees)), subsumes_term(Advised, Goal) )).
as_advised(rules, Goal, Step, Guide, [step(Goal, rule(Id), Proof)]) :-
    Guide = guide(Theory, Index, Unfoldings),
    Unfoldings > 0,
    Left is Unfoldings-1,
    nb_setarg(3, Guide, Left),
    is_declarative(Theory, Goal),
    (   ground(Goal),
        get_assoc(Goal, Index, step(_, _, Advice))  % a detour has come back to the carried proof
    ->  true
    ;   arg(3, Step, Advice)
    ),
    nearest_clause(Theory, Goal, Advice, Id, Goals),
    follow(Goals, Advice, Guide, Proof).

is_declarative(Theory, Goal) :-
    most_general(Goal, Head),
    \+ declared_for(Theory, first, Head),
    \+ opaque(Theory, Head),
    \+ ( stored_rule(Theory, rule(Head, Body, _, _)), has_cut(Body) ).

%   nearest_clause(+Theory, ?Goal, +Advice, -Id, -Goals): Goals are one way through a clause, among
%   those whose predicates are most like the advice.

nearest_clause(Theory, Goal, Advice, Id, Goals) :-
    findall(Likeness, ( way(Theory, Goal, _, Way), likeness(Way, Advice, Likeness) ), Likenesses),
    max_member(Best, Likenesses),
    way(Theory, Goal, Id, Goals),
    likeness(Goals, Advice, Own),
    Own =:= Best.

way(Theory, Goal, Id, Goals) :-
    most_general(Goal, Head),
    stored_rule(Theory, rule(Head, Written, Id, _)),
    normal_form(Theory, Written, Body),
    Head = Goal,
    branch(Body, Goals, []).

branch(Body) -->
    { conjuncts(Body, Goals) },
    foldl(disjunct, Goals).

disjunct(Goal) -->
    (   { nonvar(Goal), Goal = (Left ; Right), \+ conditional(Goal, _, _, _, _) }
    ->  ( branch(Left) ; branch(Right) )
    ;   [Goal]
    ).

likeness(Goals, Advice, Likeness) :-
    foldl(alike, Goals, 0-Advice, Likeness-_).

alike(Goal, Sum0-Advice0, Sum-Advice) :-
    (   advice_for(Goal, Advice0, _, Advice)
    ->  Sum is Sum0+2
    ;   Advice = Advice0,
        Sum is Sum0-1
    ).

derived(Theory, Goal, Trees) :-
    catch(prove(Theory, Goal, Steps), error(unknown(_), _), fail),
    max_steps(Max),
    trees(Theory, Steps, Max, Trees).

                 /*******************************
                 *          REPORTING           *
                 *******************************/

%   A step was carried if the advice has its goal, resting on the same predicates.

compared(Advice, Proof, Moves) :-
    index(Advice, Advised, _),
    index(Proof, Proved, _),
    findall(move(Goal, Status, Depth, []),
            (   step_at(Proof, 0, Depth, step(Goal, _, Children)),
                (   among(Advised, Goal, Old),
                    maplist(same_predicate, Old, Children)
                ->  Status = carried
                ;   Status = rederived
                )
            ;   step_at(Advice, 0, _, step(Goal, _, _)),
                \+ among(Proved, Goal, _),
                Status-Depth = dropped-0
            ),
            Moves).

among(Index, Goal, Children) :-
    key(Goal, Key),
    get_assoc(Key, Index, step(_, _, Children)).

same_predicate(step(One, _, _), step(Other, _, _)) :-
    most_general(One, Pattern),
    subsumes_term(Pattern, Other).

%   Without a proof, the moves are the leaves of the advice. It is stuck at those that fail.
%   Advice for another goal says nothing of why this one fails.

impasse(Theory, Goal, Advice, Moves, Stuck) :-
    findall(move(Leaf, Status, 0, []),
            (   \+ \+ ( conjuncts(Goal, Goals), member(Each, Goals),
                        memberchk(step(Each, _, _), Advice)
                      ),
                step_at(Advice, 0, _, step(Leaf, _, [])),
                (   \+ \+ guarded_catch(holds(Theory, Leaf), error(_, _), fail)
                ->  Status = carried
                ;   Status = dropped
                )
            ),
            Moves),
    findall(Leaf, member(move(Leaf, dropped, _, _), Moves), Failed),
    ( Failed == [] -> Stuck = [Goal] ; Stuck = Failed ).
