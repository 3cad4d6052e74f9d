:- module(schemas,
          [ align/6,                    % +Number, +Facts, +Entities, +Functors, +Theory, -Aligned
            schema/5                    % +Cases, +Least, +Name, +Theory, -Rules
          ]).
:- use_module(builtins, [reserved/1]).
:- use_module(claims, [causal/3]).
:- use_module(descriptions, [is_entity/1]).
:- use_module(goals, [conjunction/2]).
:- use_module(names, [variable_names/4]).
:- use_module(variables, [among/2, others/3]).
:- use_module(library(apply), [convlist/3, exclude/3, include/3, maplist/3]).
:- use_module(library(assoc), [get_assoc/3, list_to_assoc/2]).
:- use_module(library(lists),
              [append/3, clumped/2, list_to_set/2, member/2, nth1/3, select/3]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_keys/2, pairs_values/2]).

/** <module> Merging analogous cases into a schema

Each case is mapped onto the pool of those before it, and its facts are restated in the pool's
symbols, which stand for roles. Facts that then read the same are one fact of the schema. A role
becomes a variable unless several cases have it and all fill it alike. A case's goal is among its
facts, as '$goal'(Goal).
*/

%!  align(+Number, +Facts, +Entities, +Functors, +Theory, -Aligned) is det.
%
%   Aligned are the Facts of case Number in the pool's symbols, given the pairs of its mapping.

align(Number, Facts, Entities, Functors, _, Aligned) :-
    maplist(aligned_fact(roles(Number, Entities, Functors)), Facts, Aligned).

aligned_fact(Roles, Fact, Aligned) :-
    Fact =.. [Name|Arguments],
    maplist(aligned(Roles), Arguments, Parts),
    Aligned =.. [Name|Parts].

aligned(Roles, Term, Aligned) :-
    Roles = roles(Number, Entities, Functors),
    (   is_entity(Term)
    ->  ( memberchk(Term-Aligned, Entities) -> true ; new_role(Number, Term, Aligned) )
    ;   aligned_fact(Roles, Term, Inner),
        Inner =.. [Own|Parts],
        (   memberchk(Own-Name, Functors)
        ->  true
        ;   memberchk(_-Own, Functors)
        ->  new_role(Number, Own, Name)
        ;   Name = Own
        ),
        Aligned =.. [Name|Parts]
    ).

new_role(Number, Symbol, Role) :-
    (   Symbol == []
    ->  Role = []
    ;   format(atom(Role), '~d ~q', [Number, Symbol])
    ).

%!  schema(+Cases, +Least, +Name, +Theory, -Rules) is det.
%
%   A case is a list of pairs Aligned-Fact. Rules are Head-Body-Names, made of the facts that at
%   Least so many cases have. Cases that have different ones of those give different rules.
%   Rules is unlike(Number) if a case has none, or `unmatched_goals`.

schema(Stated, Least, Name, _, Rules) :-
    findall(Fact-stated, ( member(Case, Stated), member(Fact-_, Case) ), Pairs),
    sort(Pairs, Pool),
    list_to_assoc(Pool, IsStated),
    maplist(with_parts(IsStated), Stated, Cases0),
    findall(Fact, ( member(Case, Cases0), sort(Case, Set), member(Fact-_, Set) ), Facts),
    msort(Facts, Sorted),
    clumped(Sorted, Counts),
    list_to_assoc(Counts, Count),
    maplist(include(is_common(Count, Least)), Cases0, Cases),
    fillers(Cases, Fillers),
    findall(Fact, ( member(Case, Cases), member(Fact-_, Case) ), Repeated),
    list_to_set(Repeated, Common),
    maplist(rules_of(Common, Fillers, Name), Cases, Each),
    (   Common \== [],
        (   member(Own, Each),
            memberchk(unlinked, Own)
        ;   forall(member(Case, Stated), has(Case, '$goal'(_))),
            \+ memberchk('$goal'(_), Common)
        )
    ->  Rules = unmatched_goals
    ;   nth1(Number, Each, [])
    ->  Rules = unlike(Number)
    ;   findall(Key-Rule, ( member(Own, Each), member(Rule, Own), variant_sha1(Rule, Key) ), All),
        pairs_keys(All, Keys),
        list_to_set(Keys, Distinct),
        findall(Rule, ( member(Key, Distinct), memberchk(Key-Rule, All) ), Rules)
    ).

%   A case also has the causes and effects that it names, if any case states them as facts.

with_parts(IsStated, Case, Whole) :-
    findall(Part-Own,
            (   member(Aligned-Fact, Case),
                part(Aligned-Fact, Part-Own),
                get_assoc(Part, IsStated, _)
            ),
            Parts),
    append(Case, Parts, Whole).

part(Aligned-Fact, Part) :-
    once(( causal(Fact, _, _) ; compound(Fact), compound_name_arity(Fact, and, _) )),
    arg(Place, Aligned, Inner),
    arg(Place, Fact, Own),
    ( Part = Inner-Own ; part(Inner-Own, Part) ).

is_common(Count, Least, Fact-_) :-
    get_assoc(Fact, Count, Cases),
    Cases >= Least.

%   fillers(+Cases, -Fillers): each part of a fact has its entity or functor in each of its cases.

fillers(Cases, Fillers) :-
    findall(Role-(Number-Filler),
            (   nth1(Number, Cases, Case),
                member(Aligned-Fact, Case),
                fills(Aligned, Fact, Role, Filler)
            ),
            Found),
    sort(Found, Pairs),
    group_pairs_by_key(Pairs, Groups),
    list_to_assoc(Groups, Fillers).

fills(Aligned, Fact, Role, Filler) :-
    compound(Aligned),
    arg(Place, Aligned, Part),
    arg(Place, Fact, Own),
    (   Role = Part,
        ( atomic(Part) -> Filler = Own ; functor(Own, Filler, _) )
    ;   fills(Part, Own, Role, Filler)
    ).

%   general(+Fillers, ?Variables, +Role, -Term): Variables is an open list of Role-Variable.
%   A term whose function varies is a variable too, with a link(Role, Goal) to take it apart.

general(Fillers, Variables, Role, Term) :-
    get_assoc(Role, Fillers, Cases),
    pairs_values(Cases, All),
    (   sort(All, [Name]),
        compound(Role)
    ->  general_fact(Fillers, Variables, Role, Inner),
        Inner =.. [_|Arguments],
        Term =.. [Name|Arguments]
    ;   sort(All, [Constant]),
        Cases = [_, _|_]
    ->  Term = Constant
    ;   memberchk(Role-Term, Variables),
        (   compound(Role)
        ->  general_fact(Fillers, Variables, Role, Inner),
            Inner =.. [Symbol|Arguments],
            memberchk(function(Symbol, Function), Variables),
            memberchk(link(Role, Term =.. [Function|Arguments]), Variables)
        ;   true
        )
    ).

general_fact(Fillers, Variables, Fact, General) :-
    Fact =.. [Name|Roles],
    maplist(general(Fillers, Variables), Roles, Arguments),
    General =.. [Name|Arguments].

rules_of(Common, Fillers, Name, Case, Rules) :-
    include(has(Case), Common, Own),
    maplist(general_fact(Fillers, Variables), Own, Facts),
    once(length(Variables, _)),
    convlist(link_goal, Variables, Links),
    findall(Rule, concluding(Facts, Links, Rule), Concluded),
    exclude(is_goal, Facts, Described),
    (   ( Concluded \== [] ; Described == [] )
    ->  Found = Concluded
    ;   linked(Links, [], Described, Conditions),
        maplist(term_and_function, Links, Inner),
        others(Conditions, Inner, Entities),
        Whole =.. [Name|Entities],
        Found = [Whole-Conditions]
    ),
    maplist(named_rule, Found, Rules).

link_goal(link(_, Goal), Goal).

term_and_function(Term =.. [Function|_], Term-Function).

%   linked(+Links, +Head, +Goals0, -Goals): add the links that take apart a term of Goals0, or build
%   one of Head, each once it can run.

linked(Links, Head, Goals0, Goals) :-
    (   select(Term =.. Parts, Links, Rest),
        ( among(Term, Goals0) ; among(Term, Head), others(Parts, Goals0, []) )
    ->  append(Goals0, [Term =.. Parts], Goals1),
        linked(Rest, Head, Goals1, Goals)
    ;   Goals = Goals0
    ).

has(Case, Fact) :- memberchk(Fact-_, Case).

is_goal('$goal'(_)).

named_rule(unlinked, unlinked) :- !.
named_rule(Head-Conditions, Head-Body-Names) :-
    conjunction(Conditions, Body),
    variable_names(Head-Body, [], anonymous, Names).

%   concluding(+Facts, +Links, -Rule): the conditions are the facts that neither draw nor are a
%   conclusion. A causal fact is added only if they leave part of its effect open. If they leave
%   part of a goal open, Rule is `unlinked`, and otherwise Head-Conditions.

concluding(Facts, _, unlinked) :-
    member('$goal'(Goal), Facts),
    var(Goal).
concluding(Facts, Links, Rule) :-
    member(Fact, Facts),
    conclusion(Fact, Head),
    exclude(is_concluded(Facts), Facts, Premises),
    linked(Links, Head, Premises, Linked),
    (   ( is_goal(Fact) ; Premises \== [], others(Head, Linked, []) )
    ->  Conditions = Linked
    ;   append(Premises, [Fact], Causal),
        linked(Links, Head, Causal, Conditions)
    ),
    Conditions \== [],
    \+ may_loop(Head, Conditions),
    ( others(Head, Conditions, []) -> Rule = Head-Conditions ; Rule = unlinked ).

conclusion(Fact, Head) :-
    ( Fact = '$goal'(Head) -> true ; causal(Fact, _, Head) ),
    callable(Head),
    \+ is_list(Head),
    \+ reserved(Head).

is_concluded(Facts, Fact) :-
    (   ( is_goal(Fact) ; conclusion(Fact, _) )
    ->  true
    ;   member(Other, Facts),
        conclusion(Other, Head),
        Head == Fact
    ->  true
    ).

%   The engine ends a recursion only if it is Datalog.

may_loop(Head, Conditions) :-
    functor(Head, Name, Arity),
    functor(Call, Name, Arity),
    \+ \+ memberchk(Call, Conditions),
    member(Goal, [Head|Conditions]),
    compound(Goal),
    arg(_, Goal, Argument),
    compound(Argument).
