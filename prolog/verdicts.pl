:- module(verdicts,
          [ verdict_seal/3,             % +Theory, +Rule, -Seal
            verdict_code/3,             % +Context, +Head, -Item
            groundness/2,               % +Head, -Test
            unfoldable/2                % +Theory, @Goal
          ]).
:- use_module(dependencies, [reachable/3]).
:- use_module(goals, [goal_kind/3, normal_form/3]).
:- use_module(program, [group/3]).
:- use_module(store).
:- use_module(translate, [code/3, renamed/4]).
:- use_module(library(lists), [member/2, reverse/2]).

/** <module> Learned rules that settle a goal either way, and the code that puts them in effect

A verdict rule has the head `Goal = Verdict`. Where its body succeeds, Verdict is `false` and Goal
has no solution, or it is `true` and Goal is bound to its first. Where the body fails or raises an
error, the theory's own rules decide. They also give any solutions after the first, so a predicate
keeps its answers, their order and their number.

The seal is a hash of all the rules that the verdict rests on, so an edit retires it. It rests on
no fact of a predicate that has only facts, or that is operational: those it looks up as it runs.
*/

%!  unfoldable(+Theory, @Goal) is semidet.
%
%   True when Goal means just what its clauses say, now and in any case.

unfoldable(Theory, Goal) :-
    goal_kind(Theory, Goal, rules),
    \+ varies(Theory, Goal),
    \+ group(Theory, Goal, _),
    \+ declared_for(Theory, first, Goal),
    \+ declared_for(Theory, dynamic, Goal).

%!  groundness(+Head, -Test) is det.

groundness(Head, ground(Term)) :-
    Head =.. [_|Arguments],
    ( Arguments = [Term] -> true ; Term = Arguments ).

%!  verdict_seal(+Theory, +Rule, -Seal) is det.

verdict_seal(Theory, (Goal = Verdict :- Body), Seal) :-
    normal_form(Theory, (Goal, Body), Both),
    reachable(Theory, Both, Reached),
    sort(Reached, Predicates),
    findall(Basis, ( member(Predicate, Predicates), basis(Theory, Predicate, Basis) ), Bases),
    variant_sha1([Goal, Verdict, Body|Bases], Hash),
    sub_atom(Hash, 0, 12, _, Seal).

basis(Theory, Name/Arity, Basis) :-
    functor(Head, Name, Arity),
    defined(Theory, Head, rules),
    (   unfoldable(Theory, Head)
    ->  stored_rule(Theory, rule(Head, Body, _, _)),
        Basis = (Head :- Body)
    ;   Basis = opaque(Name/Arity)
    ;   stored_rule(Theory, rule(Head, Body, Id, _)),
        Id \== fact,
        Basis = (Head :- Body)
    ).

%!  verdict_code(+Context, +Head, -Item) is nondet.
%
%   The Items that define Head by its verdict rules whose seals are intact, the latest first, and
%   by its own clauses under the prefix '$given'.

verdict_code(Context, Head, Item) :-
    Theory = Context.theory,
    renamed('$verdict', Head, [Verdict], Judge),
    (   Item = dynamic(Judge)
    ;   unfoldable(Theory, Head),
        findall(learned(Head = Verdict, Body, Seal),
                declared(Theory, learned(Head = Verdict, Body, Seal)),
                Rules),
        reverse(Rules, Latest),
        member(learned(Head = Verdict, Body, Seal), Latest),
        verdict_seal(Theory, (Head = Verdict :- Body), Seal),
        normal_form(Theory, Body, Normal),
        code(Context.put(where, 0), Normal, Code),
        Item = (Judge :- Code)
    ;   Item = (Judge :- fail)
    ;   most_general(Head, Copy),
        renamed('$verdict', Copy, [Verdict], Call),
        renamed('$given', Head, [], Given),
        groundness(Head, ground(Arguments)),
        groundness(Copy, ground(Copies)),
        Item = (Head :- (   copy_term(Arguments, Copies),
                            catch(Call, error(Formal, At), prelude:unless_limit(Formal, At))
                        ->  Verdict == true,
                            ( Arguments = Copies ; prelude:after_first(Theory:Given) )
                        ;   Given
                        ))
    ).
