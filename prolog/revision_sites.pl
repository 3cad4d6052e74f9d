:- module(revision_sites,
          [ site/3,                     % +World, +Program, -Site
            filled/4,                   % +Site, +Goal, +Cost, -Change
            closed/3,                   % +World, +Site, -Change
            beside/3,                   % +World, +Site, -Goal
            strangeness/4,              % +World, +Site, +Goals, -Bits
            head_values/4               % +World, +Goal, +Rules, -Values
          ]).
:- use_module(builtins, [comparison/4]).
:- use_module(goals, [indicator/2, keys_value/3, with_value/3]).
:- use_module(revision_programs, [reached/3]).
:- use_module(revision_world, [remembered/4]).
:- use_module(store, [declared_for/3, defined/3]).
:- use_module(variables, [others/3, shared/3]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(lists), [append/3, list_to_set/2, member/2, nth1/3, subset/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(prolog_code), [comma_list/2]).

/** <module> The places where a theory can be edited

A site is site(Role, Predicate, Action, Hole, Known): an action of revision_programs.pl with a Hole
for a goal, where the variables Known have values. Its role is one of:

  - literal(Goal, Neutral): the Hole takes the place of Goal, and Neutral there drops it
  - binder(Goal): likewise, but Goal gives values to variables that others use
  - branch: it takes the place of a body, or of an alternative
  - head(Value): it is the last argument of a head
  - condition, alternative, rule: it is a new one
*/

%!  site(+World, +Program, -Site) is nondet.

site(World, Program, Site) :-
    indicator(World.goal, Target),
    reached(Program, [Target], Reached),
    member(def(Predicate, Rules, _, _), World.written),
    memberchk(Predicate-_, Reached),
    \+ memberchk(Predicate, World.fixed),
    (   member(Rule, Rules),
        is_open(World, Rule),
        copy_term(Rule, rule(Head, Body, Id, _)),
        term_variables(Head-Body, Variables),
        Site = site(Role, Predicate, put(Id, Variables, Path, Old, New), Hole, Known),
        part(Head-Body, Role, Path, Old-New, Hole, Before),
        term_variables(Before, Known)
    ;   new_rule(World, Predicate, Rules, Site)
    ).

is_open(World, rule(_, _, Id, _)) :-
    integer(Id),
    \+ memberchk(Id, World.fixed).

part(Head-_, head(Value), [1, Arity], _-Hole, Hole, []) :-
    compound(Head),
    functor(Head, _, Arity),
    Arity > 1,
    arg(Arity, Head, Value),
    atomic(Value).
part(_, branch, [2], _-Hole, Hole, []).
part(Clause, condition, [2], Old-(Old, Hole), Hole, Clause).
part(Head-Body, Role, [2|Path], Change, Hole, Before) :-
    Body \== true,
    inner(Body, top, Head-[], Role, Path, Change, Hole, Before).

%   inner(+Goal, +Context, +Earlier-Later, ...): Context is `top`, or `and` or `or` further inside.

inner(Goal, Context, Earlier-Later, Role, Path, Change, Hole, Before) :-
    nonvar(Goal),
    (   Goal = (A, B)
    ->  ( Context == top -> Next = top ; Next = and ),
        (   Path = [1|Rest],
            inner(A, Next, Earlier-(B-Later), Role, Rest, Change, Hole, Before)
        ;   Path = [2|Rest],
            inner(B, Next, (Earlier-A)-Later, Role, Rest, Change, Hole, Before)
        ;   Context == or,
            Role-Path-Change-Before = branch-[]-(_-Hole)-[]
        )
    ;   nested(Goal, Steps, Part, Next),
        append(Steps, Rest, Path),
        inner(Part, Next, Earlier-Later, Role, Rest, Change, Hole, Before)
    ;   Goal = at_least(_, Members),
        is_list(Members),
        findall(2, member(_, Members), Tails),
        Role-Path-Change-Before = alternative-[2|Tails]-(Old-[Hole|Old])-Earlier
    ;   Goal \== !,
        Path = [],
        whole(Goal, Context, Earlier-Later, Role, Change, Hole, Before)
    ).

nested((A ; B), [Place], Part, or) :-
    \+ subsumes_term(_ -> _, A),
    nth1(Place, [A, B], Part).
nested((If ; _), [1, 1], Test, and) :-
    subsumes_term(_ -> _, If),
    arg(1, If, Test).
nested(\+ Goal, [1], Goal, and) :-
    nonvar(Goal),
    ( Goal = (_, _) ; Goal = (_ ; _) ; Goal = at_least(_, _) ; comparison(Goal, _, _, _) ).
nested(at_least(_, Members), [2|Steps], Member, or) :-
    is_list(Members),
    append(Skipped, [Member|_], Members),
    findall(2, member(_, Skipped), Steps, [1]).

whole(Goal, Context, Earlier-Later, Role, _-Hole, Hole, Earlier) :-
    others(Goal, Earlier, New),
    (   (   Goal = (_ is _)
        ;   Goal \= (\+ _),
            shared(New, Later, [_|_])
        )
    ->  Role = binder(Goal)
    ;   Context == or
    ->  Role = literal(Goal, fail)
    ;   Role = literal(Goal, true)
    ).
whole(Goal, Context, Earlier-_, condition, Old-(Old, Hole), Hole, Earlier-Goal) :-
    Context \== top.
whole(Goal, or, Earlier-_, alternative, Old-(Old ; Hole), Hole, Earlier) :-
    Goal \= (_ ; _).

%   Under `@first` a rule may go ahead of any other, unless it would then overrule a fixed one.

new_rule(World, Name/Arity, Rules, site(rule, Name/Arity, Action, Hole, Known)) :-
    functor(Goal, Name, Arity),
    \+ defined(World.theory, Goal, facts),
    new_head(World, Goal, Rules, Head),
    term_variables(Head, Known),
    (   declared_for(World.theory, first, Goal),
        append(_, Later, Rules),
        Later = [rule(_, _, Next, _)|_],
        integer(Next),
        \+ ( member(rule(_, _, Id, _), Later), memberchk(Id, World.fixed) )
    ;   Next = end
    ),
    findall(Each, head_names(Rules, Head, Each), Named),
    ( Named = [Head-Names|_] -> true ; Names = [] ),
    Action = rule(Next, Head, Hole, Names).

head_names(Rules, Head, Head-Names) :-
    member(rule(Own, _, _, Names), Rules),
    Names \== [],
    Own =.. [_|Arguments],
    Head =.. [_|Wanted],
    maplist(named_as, Arguments, Wanted).

named_as(Argument, Wanted) :-
    ( var(Argument), var(Wanted) -> Argument = Wanted ; true ).

%   A new rule gives one of the values that rules give or ask for. Where any would do, as in
%   `not reason(A, _)`, it gives one of its own.

new_head(World, Goal, Rules, Head) :-
    (   compound(Goal),
        keys_value(Goal, [_|_], _),
        head_values(World, Goal, Rules, Values),
        Values \== []
    ->  (   \+ declared_for(World.theory, first, Goal),
            maplist(atom, Values),
            once(( asked_value(World, Goal, Any), var(Any) )),
            with_value(Goal, other, Head)
        ;   member(Value, Values),
            with_value(Goal, Value, Head)
        )
    ;   Head = Goal
    ).

%!  head_values(+World, +Goal, +Rules, -Values) is det.
%
%   Values are the constants that Rules give as the last argument of Goal, or that are asked for.

head_values(World, Goal, Rules, Values) :-
    findall(Value,
            (   (   member(rule(Head, _, _, _), Rules),
                    keys_value(Head, _, Value)
                ;   asked_value(World, Goal, Value)
                ;   \+ Goal \= World.goal,
                    member(Value, World.classes)
                ),
                atomic(Value)
            ),
            Found),
    list_to_set(Found, Values).

asked_value(World, Goal, Value) :-
    member(def(_, Rules, _, _), World.written),
    member(rule(_, Body, _, _), Rules),
    sub_term(Call, Body),
    subsumes_term(Goal, Call),
    keys_value(Call, _, Value).

%!  filled(+Site, +Goal, +Cost, -Change) is det.
%
%   Change puts Goal, which may share variables with Site, in its hole. Cost is Kind-Bits.

filled(site(_, Predicate, Action, Hole, _), Goal, Kind-Bits, Change) :-
    findall(change(Predicate, Action, Kind, Bits), Hole = Goal, [Change]).

%!  closed(+World, +Site, -Change) is det.
%
%   Change makes Site fail. Many sites then drop the same rule, and so have the same Change.

closed(World, Site, Change) :-
    (   Site = site(Role, Predicate, put(Id, _, [2|Path], _, _), _, _),
        Role \== alternative,
        memberchk(def(Predicate, Rules, _, _), World.written),
        memberchk(rule(_, Body, Id, _), Rules),
        is_conjunct(Path, Body)
    ->  Change = change(Predicate, put(Id, _, [2], _, fail), probe, 0)
    ;   filled(Site, fail, probe-0, Change)
    ).

is_conjunct([], _).
is_conjunct([Place|Path], Body) :-
    subsumes_term((_, _), Body),
    arg(Place, Body, Part),
    is_conjunct(Path, Part).

%!  beside(+World, +Site, -Goal) is nondet.
%
%   Goal is written in the conjunction that Site is part of.

beside(World, site(_, Predicate, put(Id, Variables, [2|Path], _, _), _, _), Goal) :-
    memberchk(def(Predicate, Rules, _, _), World.written),
    memberchk(rule(Head0, Body0, Id, _), Rules),
    copy_term(Head0-Body0, Head-Body),
    term_variables(Head-Body, Variables),
    conjunct_at(Path, Body, Goal).

conjunct_at(Path, Part, Goal) :-
    (   is_conjunct(Path, Part)
    ->  once(comma_list(Part, Goals)),
        member(Goal, Goals)
    ;   Path = [Place|Rest],
        arg(Place, Part, Inner),
        conjunct_at(Rest, Inner, Goal)
    ).

%!  strangeness(+World, +Site, +Goals, -Bits) is det.
%
%   The same repair can often be made in several places. Goals belong where the rules already speak
%   of such things. They do not in a formula, or in the definition of one column's range. Rules that
%   only combine conclusions, as those at the top do, are the place for those and not for facts.

strangeness(World, site(Role, Predicate, _, _, _), Goals, Bits) :-
    memberchk(def(Predicate, Rules, _, _), World.written),
    findall(Body, member(rule(_, Body, _, _), Rules), Bodies),
    maplist(vocabulary(World), [Bodies, Goals], [Usual, New]),
    (   subset(New, [comparison|Usual])
    ->  Bits = 0
    ;   Role \== rule,
        \+ memberchk(comparison, Usual),
        sub_term(Formula, Bodies),
        subsumes_term(_ is _, Formula)
    ->  Bits = 4
    ;   Usual = [comparison, facts-_]
    ->  ( Role == rule -> Bits = 2 ; Bits = 3 )
    ;   memberchk(facts-_, New),
        \+ memberchk(facts-_, Usual),
        ( memberchk(rules-_, Usual) ; Usual \== [], indicator(World.goal, Predicate) )
    ->  Bits = 3
    ;   New = [rules-_|_],
        Usual = [rules-_|_]
    ->  Bits = 0.5
    ;   Bits = 1
    ).

vocabulary(World, Goals, Vocabulary) :-
    remembered(World, vocabulary(Goals), Vocabulary,
               ( findall(Word, word(World, Goals, Word), Words), sort(Words, Vocabulary) )).

word(World, Goals, Word) :-
    sub_term(Goal, Goals),
    compound(Goal),
    (   defined(World.theory, Goal, Storage)
    ->  indicator(Goal, Predicate),
        Word = Storage-Predicate
    ;   comparison(Goal, _, _, _),
        Word = comparison
    ).
