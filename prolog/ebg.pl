:- module(ebg,
          [ learn/4                     % +Examples, +Proofs, +Theory, -Result
          ]).
:- use_module(generalize).
:- use_module(goals, [conjunction/2, goal_kind/3]).
:- use_module(names, [variable_names/4]).
:- use_module(prelude, [guarded_catch/3]).
:- use_module(program, [prepare/3]).
:- use_module(proof, [prove/3, trees/4]).
:- use_module(regress, [enclosed_cuts/2, regress/4]).
:- use_module(shortcuts, [seal/4]).
:- use_module(simplify, [simplify/5]).
:- use_module(subsumption, [fix_locals/4, rule_subsumes/2]).
:- use_module(support, [check_guards/3, standing_alone/4]).
:- use_module(translate, [query_code/4]).
:- use_module(usual_names, [argument_names/2, usual_names/4]).
:- use_module(library(apply), [exclude/3, foldl/4, foldl/5, include/3, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, member/2, reverse/2]).
:- use_module(library(pairs), [pairs_keys_values/3]).

/** <module> Explanation-based generalization

Prove the example (proof.pl), generalize the proof (generalize.pl), regress the goal through it
(regress.pl), and simplify the conditions (simplify.pl). Each rule is then run on its own example.

An example is example(Number, IsPositive, Goal, Case). A rule that has been learned is a dict with
its head, conditions (also as compared), names, example, proof and general tree, and the key of
its code.
*/

max_steps(5000).

%!  learn(+Examples, +Proofs, +Theory, -Result) is det.
%
%   Proofs is `first` or `all`. Result is learned(Rules, Support, Unproved, Wrong): the last two
%   are the numbers of the positives that the theory cannot prove, and of the negatives that it can.

learn(Examples0, Proofs, Theory, learned(Results, Support, Unproved, Wrong)) :-
    maplist(copy_term, Examples0, Examples),
    dynamic(Theory:'$covers'/2),
    retractall(Theory:'$covers'(_, _)),
    include(is_positive(true), Examples, Positives),
    foldl(from_example(Theory, Proofs), Positives, Outcomes, [], Newest0),
    pairs_keys_values(Tried, Outcomes, Positives),
    findall(Example, member(proved-Example, Tried), Proved),
    findall(Number, member(unproved-example(Number, _, _, _), Tried), Unproved),
    foldl(from_example(Theory, first), Proved, _, Newest0, Newest),  % a dropped rule may leave gaps
    reverse(Newest, Rules),
    include(is_positive(false), Examples, Negatives),
    include(provable(Theory), Negatives, Provable),
    maplist(arg(1), Provable, Wrong),
    prepare(Theory, [], plain),
    maplist(as_pair, Rules, Pairs),
    standing_alone(Theory, Pairs, Alone, Support),
    argument_names(Theory, Arguments),
    maplist(result(Theory, Arguments), Rules, Alone, Results).

is_positive(Truth, example(_, Truth, _, _)).

provable(Theory, example(_, _, Goal, Case)) :-
    prepare(Theory, Case, plain),
    query_code(Theory, query, Goal, Code),
    \+ \+ catch(Code, error(unknown(_), _), fail).

covered(Theory, Key, example(_, _, Goal, Case)) :-
    prepare(Theory, Case, plain),
    \+ \+ guarded_catch(Theory:'$covers'(Goal, Key), error(_, _), fail).

from_example(Theory, Proofs, Example, Outcome, Rules0, Rules) :-
    (   Proofs == first,
        covered(Theory, _, Example)
    ->  Outcome-Rules = proved-Rules0
    ;   findall(Rule, rule(Theory, Proofs, Example, Rule), New),
        ( New == [] -> Outcome = unproved ; Outcome = proved ),
        foldl(added(Theory), New, Rules0, Rules)
    ).

%   rule(+Theory, +Proofs, +Example, -Rule) is nondet: a rule for each distinct shape of proof.

rule(Theory, Proofs, Example, Rule) :-
    Example = example(_, _, Asked, Case),
    prepare(Theory, Case, proof),
    copy_term(Asked, Goal),
    trie_new(Shapes),
    catch(explanation(Proofs, Theory, Goal, Step),
          error(forbidden(_), Place),
          throw(error(refused(impure), Place))),
    max_steps(Max),
    trees(Theory, [Step], Max, [Proof]),
    generalize(Theory, Step, Node),
    variant_sha1(Node, Shape),
    trie_insert(Shapes, Shape),
    node_names(Node, Names),
    copy_term(Node-Names, Textbook-TextbookNames),
    general_tree(Theory, Textbook, General),
    variable_names(General, TextbookNames, named, GeneralNames),
    variable_names(Proof, [], anonymous, ProofNames),
    operational_rule(Theory, Example, Node-Names, Rule0),
    Rule = Rule0.put(_{example:Example, proof:Proof-ProofNames, general:General-GeneralNames}).

explanation(first, Theory, Goal, Step) :-
    once(explanation(all, Theory, Goal, Step)).
explanation(all, Theory, Goal, Step) :-
    goal_kind(Theory, Goal, Kind),
    (   memberchk(Kind, [facts, rules, foreign])
    ->  catch(prove(Theory, Goal, [Step]), error(unknown(_), _), fail)
    ;   throw(error(refused(not_a_concept), at(query, Goal)))
    ).

operational_rule(Theory, Example, Node0-Names0, Rule) :-
    Example = example(_, _, Asked, _),
    (   Node0 = kept(_)
    ->  throw(error(refused(nothing_to_explain), at(query, Asked)))
    ;   phrase(clause_ids([Node0]), Ids)
    ),
    (   ( Node1 = Node0 ; enclosed_cuts(Node0, Node1) ),
        member(Style, [tidy, exact]),
        copy_term(Node1-Names0, Node-Names),
        regress(Theory, Node, Head, Regressed),
        simplify(Theory, Style, Asked, Head-Regressed, Head-Conditions),
        conjunction(Conditions, Body),
        check_guards(Theory, Ids, Body),
        query_code(Theory, query, Body, Code),
        \+ \+ guarded_catch((Asked = Head, Code), error(_, _), fail)
    ->  variant_sha1(Head-Body, Key),
        fix_locals(Conditions, Theory, Head, Compared),
        Rule = rule{head:Head, conditions:Conditions, compared:Compared, names:Names, key:Key}
    ;   Ids = [Id|_],
        throw(error(refused(unguardable), at(Id, Asked)))
    ).

clause_ids([]) --> [].
clause_ids([Node|Nodes]) -->
    ( { Node = clause(_, Id, _, _, _) } -> [Id] ; [] ),
    { children(Node, Inner) },
    clause_ids(Inner),
    clause_ids(Nodes).

%   added(+Theory, +Rule, +Rules0, -Rules): keep the rules that no other makes redundant.

added(Theory, Rule, Rules0, Rules) :-
    (   member(Old, Rules0),
        redundant(Theory, Old, Rule)
    ->  Rules = Rules0
    ;   as_pair(Rule, Head-Body),
        query_code(Theory, query, Body, Theory:Code),
        assertz(Theory:('$covers'(Head, Rule.key) :- Code)),
        exclude(dropped_for(Theory, Rule), Rules0, Kept),
        Rules = [Rule|Kept]
    ).

redundant(Theory, General, Specific) :-
    rule_subsumes(General.head-General.compared, Specific.head-Specific.compared),
    covered(Theory, General.key, Specific.example).

dropped_for(Theory, General, Specific) :-
    redundant(Theory, General, Specific),
    retract(Theory:('$covers'(_, Specific.key) :- _)).

as_pair(Rule, Rule.head-Body) :-
    conjunction(Rule.conditions, Body).

result(Theory, Arguments, Rule, _-Alone, Result) :-
    Result = rule(Number, Head, Body, Alone, Names, Seal, Rule.proof, Rule.general),
    arg(1, Rule.example, Number),
    as_pair(Rule, Head-Body),
    usual_names(Theory, Arguments, (Head, Body), Usual),
    append(Rule.names, Usual, Preferred),
    variable_names(Head-Body, Preferred, anonymous, Names),
    seal(Theory, Head, Body, Seal).
