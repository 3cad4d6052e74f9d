:- module(descriptions,
          [ items/4,                    % +Facts, +Vocabulary, -Items, -Roots
            is_entity/1,                % @Term
            description/5,              % +Side, +Items, +Roots, +Vocabulary, -Description
            value/3                     % +Kinship, +Weight, -Value
          ]).
:- use_module(prelude, [with_trie/2]).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/2, maplist/3]).
:- use_module(library(lists), [append/3, last/2, member/2, reverse/2, sum_list/2]).
:- use_module(library(ordsets), [ord_union/3]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_values/2]).
:- set_prolog_flag(optimise, true).

/** <module> A case, described so that matching it is unification

Entities, functions and near predicates are symbols: they may correspond to others. Symbol I of the
base is written s(I, _), and symbol J of the target s(_, J). To unify two is to pair them, and
neither can then pair with another. An expression's pattern is built of those, and of the names of
its relations. So two expressions match, one-to-one and with parallel connectivity, exactly when
their patterns unify.

A vocabulary is a list of function(Name), attribute(Name), commutative(Name), ubiquitous(Name) and
kind(Name, Parent), with the flags `identical_functions` and `unary_functions`.

A description is description(Symbols, Bins, Facts, Size, Self):

  - Symbols has the pattern of each symbol, as the argument of its number
  - Bins are pairs Anchor-Nodes, in order, for the expressions that may match on their own
  - Facts are fact(Number, Parts), where Parts are the numbers of all that is in it
  - Size counts the expressions, and Self is the score of mapping the case to itself

An expression is a node(Pattern, Arguments, Class, Anchor, Lineage, Weight, Place, Order):

  - Arguments are its arguments' nodes, with `-` for an entity, or [] if all are entities
  - as arguments, expressions of the same Class may match
  - Lineage is its predicate, followed by its ancestors in the taxonomy
  - Place is Rank-Number, where a lower Rank is to be matched sooner
  - Order is `fixed`, or else `free` if it commutes and `mixed` if only some part does
*/

%!  value(+Kinship, +Weight, -Value) is det.
%
%   Value is what a match adds to SME's score, in units of 1e-8. Kinship is `same`, `function` for
%   different functions, or the number of steps up to a common ancestor.

value(same, Weight, Value) :- !, Value is 50000*Weight.
value(function, Weight, Value) :- !, Value is 20000*Weight.
value(Steps, Weight, Value) :- Value is round(50000*0.8**Steps)*Weight.

%!  items(+Facts, +Vocabulary, -Items, -Roots) is det.
%
%   Items are the distinct parts of Facts, numbered from 1 with parts before wholes: entity(Term),
%   functor(Name), and expression(Name, Functor, Arguments), which holds numbers. Its Functor is 0
%   unless that is a symbol. Roots are the numbers of Facts.

items(Facts, Vocabulary, Items, Roots) :-
    with_trie(Numbers,
              (   maplist(expression_number(Vocabulary, Numbers), Facts, Repeated),
                  findall(Number-Item, trie_gen(Numbers, Item, Number), Pairs)
              )),
    sort(Repeated, Roots),
    keysort(Pairs, Sorted),
    pairs_values(Sorted, Items).

expression_number(Vocabulary, Numbers, Expression, Number) :-
    (   is_list(Expression)
    ->  Name-Terms = []-Expression
    ;   atom(Expression)
    ->  Name-Terms = Expression-[]
    ;   compound_name_arguments(Expression, Spelt, Terms),
        ( Spelt == (\+) -> Name = not ; Name = Spelt )
    ),
    maplist(argument_number(Vocabulary, Numbers), Terms, Written),
    ( memberchk(commutative(Name), Vocabulary) -> msort(Written, Arguments) ; Arguments = Written ),
    (   is_symbol(Name, Terms, Vocabulary)
    ->  numbered(Numbers, functor(Name), Functor)
    ;   Functor = 0
    ),
    numbered(Numbers, expression(Name, Functor, Arguments), Number).

argument_number(Vocabulary, Numbers, Term, Number) :-
    (   is_entity(Term)
    ->  numbered(Numbers, entity(Term), Number)
    ;   expression_number(Vocabulary, Numbers, Term, Number)
    ).

is_entity(Term) :-
    ( atomic(Term) ; Term = date(_, _, _) ),
    !.

is_symbol(Name, Terms, Vocabulary) :-
    (   root_kind(Name, Vocabulary, _)
    ->  true
    ;   \+ memberchk(identical_functions, Vocabulary),
        (   memberchk(function(Name), Vocabulary)
        ->  true
        ;   Terms = [Term],
            is_entity(Term),
            memberchk(unary_functions, Vocabulary),
            \+ memberchk(Name, [[], not]),
            \+ memberchk(attribute(Name), Vocabulary)
        )
    ).

root_kind(Name, Vocabulary, Root) :-
    once(( memberchk(kind(Name, _), Vocabulary) ; memberchk(kind(_, Name), Vocabulary) )),
    lineage(Name, Vocabulary, Lineage),
    last(Lineage, Root).

lineage(Name, Vocabulary, [Name|Ancestors]) :-
    (   memberchk(kind(Name, Parent), Vocabulary)
    ->  lineage(Parent, Vocabulary, Ancestors)
    ;   Ancestors = []
    ).

numbered(Numbers, Item, Number) :-
    (   trie_lookup(Numbers, Item, Number)
    ->  true
    ;   trie_property(Numbers, value_count(Count)),
        Number is Count+1,
        trie_insert(Numbers, Item, Number)
    ).

%!  description(+Side, +Items, +Roots, +Vocabulary, -Description) is det.
%
%   Side is `base` or `target`.

description(Side, Items, Roots, Vocabulary, description(Symbols, Bins, Facts, Size, Self)) :-
    length(Items, Count),
    functor(Parts, parts, Count),
    foldl(part(Side, Vocabulary, Parts), Items, Patterns, 1, _),
    compound_name_arguments(Symbols, symbols, Patterns),
    compound_name_arguments(Table, items, Items),
    maplist(fact(Table, Parts), Roots, Facts),
    Parts =.. [_|All],
    foldl(node_of, All, Nodes0, []),
    ranked(Nodes0, Table, Roots, Nodes),
    length(Nodes, Size),
    foldl(anchored, Nodes, Pairs, []),
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Bins),
    maplist(arg(6), Nodes, Weights),
    sum_list(Weights, Weight),
    value(same, Weight, Self).

%   The Parts are part(Pattern, Node, Weight, Numbers), with `-` as the Node of a symbol.

part(Side, Vocabulary, Parts, Item, Symbol, Number, Next) :-
    Next is Number+1,
    arg(Number, Parts, Part),
    (   Item = expression(_, _, _)
    ->  Symbol = (-),
        expression_part(Item, Number, Vocabulary, Parts, Part)
    ;   ( Side == base -> Symbol = s(Number, _) ; Symbol = s(_, Number) ),
        Part = part(Symbol, -, 1, [Number])
    ).

expression_part(expression(Name, Functor, Numbers), Number, Vocabulary, Parts, Part) :-
    Part = part(Pattern, Node, Weight, Within),
    Node = node(Pattern, Arguments, Class, Anchor, Lineage, Weight, _-Number, Order),
    maplist(part_at(Parts), Numbers, Inner),
    maplist(arg(1), Inner, Patterns),
    maplist(arg(2), Inner, Nodes),
    ( memberchk(node(_, _, _, _, _, _, _, _), Nodes) -> Arguments = Nodes ; Arguments = [] ),
    sort(Numbers, Distinct),
    foldl(gather(Parts), Distinct, 1-[Number], Weight-Within),
    length(Numbers, Arity),
    lineage(Name, Vocabulary, Lineage),
    (   Functor == 0
    ->  Family = relation(Name),
        Head = Name
    ;   ( root_kind(Name, Vocabulary, Root) -> Family = near(Root) ; Family = function ),
        arg(Functor, Parts, part(Head, _, _, _))
    ),
    term_to_atom(Family/Arity, Class),
    Pattern =.. [Class, Head|Patterns],
    anchor(Family, Name/Arity, Class, Vocabulary, Anchor),
    order(Name/Arity, Nodes, Vocabulary, Order).

part_at(Parts, Number, Part) :-
    arg(Number, Parts, Part).

gather(Parts, Number, Weight0-Within0, Weight-Within) :-
    arg(Number, Parts, part(_, _, Inner, Own)),
    Weight is Weight0 + 8*Inner,
    ord_union(Within0, Own, Within).

anchor(Family, Name/Arity, Class, Vocabulary, Anchor) :-
    (   memberchk(ubiquitous(Name), Vocabulary)
    ->  Anchor = []
    ;   Family == function
    ->  term_to_atom(function(Name)/Arity, Anchor)
    ;   Anchor = Class
    ).

order(Name/Arity, Nodes, Vocabulary, Order) :-
    (   Arity > 1,
        memberchk(commutative(Name), Vocabulary)
    ->  Order = free
    ;   member(node(_, _, _, _, _, _, _, Inner), Nodes),
        Inner \== fixed
    ->  Order = mixed
    ;   Order = fixed
    ).

fact(Table, Parts, Number, fact(Number, Within)) :-
    arg(Number, Parts, part(_, _, _, Own)),
    ( arg(Number, Table, expression(not, _, [Denied])) -> true ; Denied = 0 ),
    (   member(Each, [Number, Denied]),     % nothing ubiquitous is inferred, or denied
        arg(Each, Parts, part(_, node(_, _, _, [], _, _, _, _), _, _))
    ->  Within = []
    ;   Within = Own
    ).

node_of(part(_, Node, _, _), Nodes, Rest) :-
    ( Node == (-) -> Nodes = Rest ; Nodes = [Node|Rest] ).

anchored(Node, Pairs, Rest) :-
    arg(4, Node, Anchor),
    ( Anchor == [] -> Pairs = Rest ; Pairs = [Anchor-Node|Rest] ).

%   ranked(+Nodes0, +Table, +Roots, -Nodes): heavy expressions come first. Among equals, each comes
%   as soon as a walk through the case has met all its parts, so that a wrong pairing shows early.
%   The walk starts at the last fact, which is the likeliest to rest on others.

ranked(Nodes0, Table, Roots, Nodes) :-
    met(Table, Roots, Met),
    maplist(urgency(Table, Met), Nodes0, Keyed),
    keysort(Keyed, Sorted),
    pairs_values(Sorted, Nodes),
    foldl(rank, Nodes, 1, _).

rank(Node, Rank, Next) :-
    arg(7, Node, Rank-_),
    Next is Rank+1.

urgency(Table, Met, Node, (Lightness-Latest)-Node) :-
    Node = node(_, _, _, _, _, Weight, _-Number, _),
    Lightness is -Weight,
    arg(Number, Table, expression(_, _, Arguments)),
    foldl(later(Met), Arguments, 0, Latest).

later(Met, Number, Time0, Time) :-
    arg(Number, Met, Own),
    Time is max(Time0, Own).

%   met(+Table, +Roots, -Met): the argument of each item's number is when a breadth-first walk from
%   wholes to parts, and from parts to wholes, meets it. It avoids long lists of arguments, whose
%   members may have little to do with each other.

met(Table, Roots, Met) :-
    compound_name_arity(Table, _, Count),
    functor(Met, met, Count),
    functor(Links, links, Count),
    findall(Link,
            (   arg(Whole, Table, expression(_, _, Arguments)),
                Arguments \= [_, _, _, _, _, _|_],
                member(Part, Arguments),
                ( Link = Whole-Part ; Link = Part-Whole )
            ),
            Pairs),
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Groups),
    maplist(linked(Links), Groups),
    findall(Number, between(1, Count, Number), Numbers),
    reverse(Roots, Last),
    append(Last, Numbers, Starts),
    foldl(walk_from(Links, Met), Starts, 0, _).

linked(Links, Number-Neighbours) :-
    arg(Number, Links, Neighbours).

walk_from(Links, Met, Start, Time0, Time) :-
    walk([Start|Tail], Tail, Links, Met, Time0, Time).

walk(Queue, Tail, Links, Met, Time0, Time) :-
    (   Queue == Tail
    ->  Time = Time0
    ;   Queue = [Number|Rest],
        arg(Number, Met, Own),
        (   var(Own)
        ->  Own is Time0+1,
            arg(Number, Links, Neighbours),
            ( var(Neighbours) -> End = Tail ; append(Neighbours, End, Tail) ),
            walk(Rest, End, Links, Met, Own, Time)
        ;   walk(Rest, Tail, Links, Met, Time0, Time)
        )
    ).
