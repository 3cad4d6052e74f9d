:- module(hypotheses,
          [ hypotheses/5,               % +Base, +Target, +Deadline, -Groups, -Loose
            soon_aligned/2              % +BaseNode, +TargetNode
          ]).
:- use_module(deadlines, [is_over/1]).
:- use_module(descriptions, [value/3]).
:- use_module(prelude, [with_trie/2]).
:- use_module(library(apply), [maplist/3, maplist/4]).
:- use_module(library(lists), [member/2, nth0/3, select/3]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_values/2]).
:- use_module(library(solution_sequences), [distinct/2, limit/2]).
:- set_prolog_flag(optimise, true).

/** <module> Match hypotheses: the pairs of expressions that could correspond

A pair is proposed if its expressions have the same predicate, or near ones. Functions of different
names, and ubiquitous predicates, are proposed only as corresponding arguments of a proposed pair.

A hypothesis is match(Value, Left, Right, BaseNumber, TargetNumber), which is adopted by unifying
Left with Right. A pair that commutes has one for each way to pair its symbols or, if there are too
many ways, a single loose one, whose Left and Right are nodes for soon_aligned/2.
*/

most_ways(120).

%!  hypotheses(+Base, +Target, +Deadline, -Groups, -Loose) is det.
%
%   Groups has a list of hypotheses for each expression of the smaller description. Both the groups
%   and their members come in order of value. Pairs are proposed only until the Deadline.

hypotheses(Base, Target, Deadline, Groups, Loose) :-
    Base = description(_, BaseBins, _, BaseSize, _),
    Target = description(_, TargetBins, _, TargetSize, _),
    ( BaseSize < TargetSize -> Side = base ; Side = target ),
    Setting = setting(Side, Seen, Deadline),
    with_trie(Seen, bins(BaseBins, TargetBins, Setting, Keyed, [])),
    keysort(Keyed, Sorted),
    group_pairs_by_key(Sorted, Ranked),
    ( Ranked = [0-Loose0|Others] -> sort(1, @>=, Loose0, Loose) ; Loose-Others = []-Ranked ),
    maplist(by_value, Others, Valued),
    sort(1, @>=, Valued, Best),
    pairs_values(Best, Groups).

by_value(_-Matches, Value-Sorted) :-
    sort(1, @>=, Matches, Sorted),
    Sorted = [match(Value, _, _, _, _)|_].

bins([Anchor-Bases|BaseBins], [Other-Targets|TargetBins], Setting) -->
    !,
    (   { Anchor == Other }
    ->  bases(Bases, Targets, Setting),
        bins(BaseBins, TargetBins, Setting)
    ;   { Anchor @< Other }
    ->  bins(BaseBins, [Other-Targets|TargetBins], Setting)
    ;   bins([Anchor-Bases|BaseBins], TargetBins, Setting)
    ).
bins(_, _, _) --> [].

bases([], _, _) --> [].
bases([Base|Bases], Targets, Setting) -->
    targets(Targets, Base, Setting),
    (   { Bases \== [], arg(3, Setting, Deadline), \+ is_over(Deadline) }
    ->  bases(Bases, Targets, Setting)
    ;   []
    ).

targets([], _, _) --> [].
targets([Target|Targets], Base, Setting) -->
    proposed(Base, Target, Setting),
    targets(Targets, Base, Setting).

proposed(Base, Target, Setting) -->
    { Base = node(Left, Arguments, _, _, _, _, _, Order),
      Target = node(Right, Others, _, _, _, _, _, _)
    },
    (   { Order \== fixed }
    ->  permuted(Base, Target, Setting)
    ;   { Left \= Right }
    ->  []
    ;   hypothesis(Base, Target, Setting, Left-Right)
    ),
    (   { Arguments == [] }
    ->  []
    ;   { Order == free }
    ->  all_arguments(Arguments, Others, Setting)
    ;   arguments(Others, Arguments, Setting)
    ).

hypothesis(Base, Target, setting(Side, _, _), Left-Right, [Rank-Match|Rest], Rest) :-
    Base = node(_, _, _, _, Lineage, Weight, BaseRank-From, _),
    Target = node(_, _, _, _, Other, _, TargetRank-To, _),
    ( Side == base -> Rank = BaseRank ; Rank = TargetRank ),
    ( Lineage == Other -> value(same, Weight, Value) ; kin_value(Lineage, Other, Weight, Value) ),
    Match = match(Value, Left, Right, From, To).

kin_value(Lineage, Other, Weight, Value) :-
    (   nth0(Up, Lineage, Ancestor),
        nth0(Down, Other, Ancestor)
    ->  Kinship is max(Up, Down)
    ;   Kinship = function
    ),
    value(Kinship, Weight, Value).

arguments([], _, _) --> [].
arguments([Target|Targets], [Base|Bases], Setting) -->
    argument(Base, Target, Setting),
    arguments(Targets, Bases, Setting).

all_arguments([], _, _) --> [].
all_arguments([Base|Bases], Targets, Setting) -->
    each_argument(Targets, Base, Setting),
    all_arguments(Bases, Targets, Setting).

each_argument([], _, _) --> [].
each_argument([Target|Targets], Base, Setting) -->
    argument(Base, Target, Setting),
    each_argument(Targets, Base, Setting).

argument(Base, Target, Setting) -->
    (   { Base = node(_, _, Class, Anchor, _, _, _-From, _),
          Target = node(_, _, Class, Other, _, _, _-To, _),
          ( Anchor == [] -> true ; Anchor \== Other ),
          Setting = setting(_, Seen, _),
          Pair is From<<24 + To,
          trie_insert(Seen, Pair)
        }
    ->  proposed(Base, Target, Setting)
    ;   []
    ).

%   The ways in which two expressions match are told apart by the partners of their symbols.

permuted(Base, Target, Setting) -->
    { arg(1, Base, Left),
      arg(1, Target, Right),
      term_variables(Left-Right, Partners),
      most_ways(Most),
      Enough is Most+1,
      Ways = findall(Partners, limit(Enough, distinct(Partners, aligned(Base, Target))), All),
      call_with_inference_limit(Ways, 50000, Outcome)
    },
    (   { Outcome \== inference_limit_exceeded, length(All, Count), Count =< Most }
    ->  ways(All, Partners, Base, Target, Setting)
    ;   { hypothesis(Base, Target, Setting, Base-Target, [_-Match], []) },
        [0-Match]
    ).

ways([], _, _, _, _) --> [].
ways([Way|Ways], Partners, Base, Target, Setting) -->
    hypothesis(Base, Target, Setting, Partners-Way),
    ways(Ways, Partners, Base, Target, Setting).

%!  soon_aligned(+BaseNode, +TargetNode) is semidet.
%
%   Unify two expressions, with the arguments of commutative predicates in any order, if a way is
%   found with a bounded effort.

soon_aligned(Base, Target) :-
    arg(1, Base, Pattern),
    functor(Pattern, _, Arity),
    Effort is 100000 + 20*Arity*Arity,
    call_with_inference_limit(aligned(Base, Target), Effort, Outcome),
    !,
    Outcome \== inference_limit_exceeded.

aligned(Base, Target) :-
    Base = node(Left, _, _, _, _, _, _, Order),
    (   Order == fixed
    ->  arg(1, Target, Left)
    ;   parts(Base, Head, Bases),
        parts(Target, Head, Targets),
        (   Order == free
        ->  \+ has_stray(Bases, Targets),
            any_order(Bases, Targets)
        ;   maplist(aligned_part, Bases, Targets)
        )
    ).

%   In a long list, a member that matches none would be tried in every order.

has_stray(Bases, Targets) :-
    Bases = [_, _, _, _, _|_],
    (   member(Base, Bases),
        \+ ( member(Target, Targets), aligned_part(Base, Target) )
    ;   member(Target, Targets),
        \+ ( member(Base, Bases), aligned_part(Base, Target) )
    ).

parts(node(Pattern, Nodes, _, _, _, _, _, _), Class-Head, Parts) :-
    Pattern =.. [Class, Head|Patterns],
    ( Nodes == [] -> Parts = Patterns ; maplist(part, Nodes, Patterns, Parts) ).

part(Node, Pattern, Part) :-
    ( Node == (-) -> Part = Pattern ; Part = Node ).

any_order([], []).
any_order([Base|Bases], Targets) :-
    select(Target, Targets, Others),
    aligned_part(Base, Target),
    any_order(Bases, Others).

aligned_part(Base, Target) :-
    ( Base = s(_, _) -> Base = Target ; Target \= s(_, _), aligned(Base, Target) ).
