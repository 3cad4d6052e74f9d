:- module(why_not,
          [ why_not/4,                  % +Inquiry, +Size, +Goal, -Tree
            size_limit/2                % +Goals, -Size
          ]).
:- use_module(attempts).
:- use_module(cells, [empty_cell/2]).
:- use_module(goals, [conjunction/2, definition/2, goal_kind/3, negation/2]).
:- use_module(proof, [fact_kind/3]).
:- use_module(store, [most_general/2, partial_fact/3, stored_fact/2]).
:- use_module(translate, [query_code/4]).
:- use_module(variables, [others/3]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [append/3, list_to_set/2, member/2, reverse/2]).

/** <module> Why a goal fails

The tree has the form of trees/4, with more kinds of step; mlrules/language/proofs.py lists them.
To stay readable on large and recursive theories, it explains each goal once, shows fewer attempts
the deeper it goes, and opens only so many goals.
*/

max_depth(30).

shown_attempts(Depth, Count) :-
    Count is max(2, 12-4*Depth).

%!  size_limit(+Goals, -Size) is det.
%
%   Size lets the trees that share it open so many Goals in all.

size_limit(Goals, size(Goals, Opened)) :-
    trie_new(Opened).

%!  why_not(+Inquiry, +Size, +Goal, -Tree) is det.

why_not(Inquiry, Size, Goal, Tree) :-
    failure(Inquiry, Size, 0, Goal, Tree).

failure(Inquiry, Size, Depth, Goal0, step(Goal, Kind, Children)) :-
    copy_term_nat(Goal0, Goal),
    Inquiry = inquiry(Theory, _),
    (   negation(Goal, Negated0)
    ->  copy_term(Negated0, Negated),
        (   blockers(Inquiry, Negated, Children)
        ->  Kind = blocked
        ;   Kind = unknown,
            Deeper is Depth+1,
            failure(Inquiry, Size, Deeper, Negated, Child),
            Children = [Child]
        )
    ;   has_attempts(Theory, Goal)
    ->  opened(Inquiry, Size, Depth, Goal, Kind, Children)
    ;   overriding(Inquiry, Goal, step(_, Overridden, Proofs))
    ->  Kind-Children = Overridden-Proofs
    ;   goal_kind(Theory, Goal, Storage),
        memberchk(Storage, [facts, rules])
    ->  (   Storage == facts,
            \+ \+ ( empty_cell(Theory, Goal) ; partial_fact(Theory, Goal, [_|_]) )
        ->  Kind-Children = unknown-[]
        ;   Kind = absent,
            same_key(Inquiry, Goal, Children)
        )
    ;   is_unknown(Theory, Goal)
    ->  Kind-Children = unknown-[]
    ;   Kind-Children = false-[]
    ).

%   blockers(+Inquiry, +Goal, -Trees): a proof for each answer to Goal. Its rules run one by one,
%   so that an error in one does not hide the others.

blockers(Inquiry, Goal, Trees) :-
    Inquiry = inquiry(Theory, _),
    (   ground(Goal)
    ->  Answers = [Goal]
    ;   once(findnsols(100, Goal, answer(Theory, Inquiry, Goal), Found)),
        list_to_set(Found, Answers)
    ),
    findall(Tree,
            ( member(Answer, Answers),
              proof_trees(Inquiry, Answer, 50, Proof),
              member(Tree, Proof)
            ),
            Trees),
    Trees \== [].

answer(Theory, Inquiry, Goal) :-
    (   goal_kind(Theory, Goal, rules),
        definition(Theory, rule(Goal, Body, _, _))
    *-> true
    ;   Body = Goal
    ),
    query_code(Theory, query, Body, Code),
    within_reach(Inquiry, findnsols(10, Goal, Code, Answers)),
    member(Goal, Answers).

is_unknown(Theory, Goal) :-
    goal_kind(Theory, Goal, Kind),
    memberchk(Kind, [control(_), meta(_)]),
    query_code(Theory, query, Goal, Code),
    catch(( \+ \+ Code, fail ), error(unknown(_), _), true).

opened(Inquiry, Size, Depth, Goal, Kind, Children) :-
    Size = size(Left, Opened),
    (   trie_lookup(Opened, Goal, _)
    ->  Kind-Children = repeated-[]
    ;   ( Left =< 0 ; max_depth(Depth) )
    ->  Kind-Children = unexplored-[]
    ;   trie_insert(Opened, Goal, true),
        Less is Left-1,
        nb_setarg(1, Size, Less),
        Kind = failed,
        attempts(Inquiry, Goal, Attempts),
        shown_attempts(Depth, Count),
        first_of(Count, Attempts, Shown, Omitted),
        Deeper is Depth+1,
        maplist(attempt(Inquiry, Size, Deeper, Goal), Shown, Trees),
        append(Trees, Omitted, Children)
    ).

first_of(Count, Attempts, Shown, Omitted) :-
    length(Attempts, Total),
    (   Total =< Count
    ->  Shown-Omitted = Attempts-[]
    ;   length(Shown, Count),
        append(Shown, _, Attempts),
        More is Total-Count,
        Omitted = [step(More, omitted, [])]
    ).

%   An attempt whose conditions all hold was never reached.

attempt(Inquiry, Size, Depth, Goal, attempt(Id, Outcomes), step(Tried, attempt(Id), Children)) :-
    (   Id == 0
    ->  maplist(arg(1), Outcomes, Branch),
        conjunction(Branch, Tried)
    ;   Tried = Goal
    ),
    outcomes(Outcomes, [], within(Inquiry, Size, Depth), Children, Last),
    (   forall(member(Outcome, Outcomes), Outcome = held(_, _))
    ->  ( overriding(Inquiry, Goal, Why) -> Last = [Why] ; Last = [step(Goal, overridden(0), [])] )
    ;   Last = []
    ).

outcomes([], _, _) --> [].
outcomes([Outcome|Outcomes], Earlier, Within) -->
    outcome(Outcome, Earlier, Within),
    outcomes(Outcomes, [Outcome|Earlier], Within).

outcome(held(Goal, _), _, within(Inquiry, _, _)) -->
    ( { proof_trees(Inquiry, Goal, 12, Trees) } -> Trees ; [step(Goal, opaque, [])] ).
outcome(failed(Goal, General), Earlier, within(Inquiry, Size, Depth)) -->
    { failure(Inquiry, Size, Depth, Goal, step(Shown, Kind0, Children)),
      (   Kind0 == false
      ->  term_variables(General, Variables),
          reverse(Earlier, InOrder),
          suppliers(InOrder, Variables, Given),
          Kind = false(Given)
      ;   Kind = Kind0
      )
    },
    [step(Shown, Kind, Children)].
outcome(unchecked(Goal, _), _, _) --> [step(Goal, unchecked, [])].
outcome(skipped(_, _), _, _) --> [].

%   suppliers(+Outcomes, +Variables, -Goals): the conditions that gave Variables their values.

suppliers([], _, []).
suppliers([Outcome|Outcomes], Variables, Goals) :-
    (   Variables == []
    ->  Goals = []
    ;   Outcome = held(Goal, General),
        others(Variables, General, Remaining),
        Remaining \== Variables
    ->  Goals = [Goal|Rest],
        suppliers(Outcomes, Remaining, Rest)
    ;   suppliers(Outcomes, Variables, Goals)
    ).

%   same_key(+Inquiry, +Goal, -Trees): a few facts that differ from Goal after its first argument.

same_key(inquiry(Theory, _), Goal, Trees) :-
    (   compound(Goal),
        arg(1, Goal, Key),
        ground(Key),
        goal_kind(Theory, Goal, facts)
    ->  most_general(Goal, Fact),
        arg(1, Fact, Key),
        Found = ( stored_fact(Theory, Fact), fact_kind(Theory, Fact, How) ),
        once(findnsols(3, step(Fact, How, []), Found, Trees))
    ;   Trees = []
    ).
