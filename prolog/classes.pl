:- module(classes,
          [ has_classes/3,              % +Settings, +Bias, +Positives
            class_sizes/2,              % +Examples, -Sizes
            class_rules/4               % +Task, :Search, +Examples, -Clauses
          ]).
:- use_module(deadlines, [deadline/2, pass_on/2, time_left/2]).
:- use_module(store, [most_general/2]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [append/2, append/3]).
:- use_module(library(pairs), [group_pairs_by_key/2, map_list_to_pairs/3, pairs_values/2]).

:- meta_predicate class_rules(+, 4, +, -).

/** <module> Several classes, as a list of rules of which the first that applies gives the class

The class is an example's last argument. From the rarest class on, each is told apart from those
that are left, and the commonest is the default.
*/

%!  has_classes(+Settings, +Bias, +Positives) is semidet.
%
%   True when the last argument is a constant that the others determine. Unless its mode was
%   declared, the background must not know its values, or it could be one more thing to relate.

has_classes(Settings, Bias, Positives) :-
    Head = Bias.head,
    functor(Head, _, Arity),
    Arity > 1,
    arg(Arity, Head, #(Type)),
    once(( memberchk(Head, Settings.modes) ; memberchk(type(Type, _, _, [_]), Bias.types) )),
    maplist(labelled, Positives, Pairs),
    sort(Pairs, Distinct),
    sort(1, @<, Distinct, [_, _|_]),
    sort(2, @<, Distinct, Subjects),
    length(Distinct, Count),
    length(Subjects, Determined),
    Determined >= 0.95*Count.

labelled(Example, Class-Subject) :-
    Example =.. Parts,
    once(append(Front, [Class], Parts)),
    Subject =.. Front.

%!  class_sizes(+Examples, -Sizes) is det.
%
%   Sizes say how many Examples each class has, the commonest first.

class_sizes(Examples, Sizes) :-
    maplist(labelled, Examples, Pairs),
    keysort(Pairs, ByClass),
    group_pairs_by_key(ByClass, Groups),
    maplist(frequency, Groups, Counts),
    sort(0, @>=, Counts, Sizes).

%!  class_rules(+Task, :Search, +Examples, -Clauses) is det.
%
%   Search is called with a task, positives and negatives, all without the class, for Clauses.
%   A default alone is no theory.

class_rules(Task, Search, Examples, Clauses) :-
    maplist(labelled, Examples, Pairs),
    keysort(Pairs, ByClass),
    group_pairs_by_key(ByClass, Groups),
    map_list_to_pairs(frequency, Groups, Counted),
    keysort(Counted, Sorted),
    pairs_values(Sorted, Classes),
    labelled(Task.head, _-Head),
    in_turn(Classes, Task.put(head, Head), Search, Found),
    ( Found = [_] -> Clauses = [] ; Clauses = Found ).

frequency(_-Subjects, Count) :-
    length(Subjects, Count).

in_turn([Class-_], Task, _, [Default-true]) :-
    !,
    most_general(Task.head, Any),
    with_class(Class, Any-true, Default-true).
in_turn([Class-Positives|Others], Task, Search, Clauses) :-
    pairs_values(Others, Lists),
    append(Lists, Negatives),
    length(Others, Searches),
    time_left(Task.deadline, Seconds),
    deadline(Seconds/Searches, Deadline),
    call(Search, Task.put(deadline, Deadline), Positives, Negatives, Rules),
    pass_on(Deadline, Task.deadline),
    maplist(with_class(Class), Rules, Own),
    append(Own, Later, Clauses),
    in_turn(Others, Task, Search, Later).

with_class(Class, Subject-Body, Head-Body) :-
    Subject =.. Front,
    append(Front, [Class], Parts),
    Head =.. Parts.
