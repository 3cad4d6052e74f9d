:- module(names,
          [ variable_names/4            % +Term, +Preferred, +Singletons, -Names
          ]).
:- use_module(library(lists), [member/2]).

/** <module> Meaningful names for the variables of a generated term
*/

%!  variable_names(+Term, +Preferred, +Singletons, -Names) is det.
%
%   Names has a pair Name=Variable for each variable of Term. A variable takes the first name that
%   Preferred has for it, with a number added if that name is taken. Singletons is `anonymous`, to
%   call a variable that occurs once `_`, or `named`.

variable_names(Term, Preferred, Singletons, Names) :-
    term_variables(Term, Variables),
    findall(Spellings, spellings(Term, Variables, Preferred, Singletons, Spellings), [Spellings]),
    pairs(Spellings, Variables, Names).

%   Each variable is bound to name(Name) as it gets one; findall/3 undoes that.

spellings(Term, Variables, Preferred, Singletons, Spellings) :-
    (   Singletons == anonymous
    ->  term_singletons(Term, Once),
        anonymous(Once)
    ;   true
    ),
    wanted(Variables),
    trie_new(Taken),
    prefer(Preferred, Taken),
    finish(Variables, Taken, Spellings).

anonymous([]).
anonymous(['$name'('_')|Variables]) :- anonymous(Variables).

wanted([]).
wanted(['$name'(_)|Variables]) :- wanted(Variables).

prefer([], _).
prefer([Wish=Value|Preferred], Taken) :-
    (   nonvar(Value),
        Value = '$name'(Name),
        var(Name),
        split_string(Wish, "", "_", [Bare]),
        sub_atom(Bare, 0, 1, _, First),
        char_type(First, alpha),
        \+ char_type(First, digit)
    ->  unused(Bare, Taken, Name)
    ;   true
    ),
    prefer(Preferred, Taken).

finish([], _, []).
finish(['$name'(Name)|Variables], Taken, [Name|Names]) :-
    (   nonvar(Name)
    ->  true
    ;   member(Name, ['A', 'B', 'C', 'D', 'E', 'F', 'G', 'H']),
        \+ trie_lookup(Taken, Name, _)
    ->  trie_insert(Taken, Name, 1)
    ;   unused('V', Taken, Name)
    ),
    finish(Variables, Taken, Names).

%   Taken maps each name to the last number that was tried after it.

unused(Wish, Taken, Name) :-
    atom_string(Stem, Wish),
    (   trie_lookup(Taken, Stem, Last)
    ->  First is Last+1,
        once(( between(First, inf, Number),
               numbered(Stem, Number, Name),
               \+ trie_lookup(Taken, Name, _)
             )),
        trie_update(Taken, Stem, Number)
    ;   Name = Stem
    ),
    trie_insert(Taken, Name, 1).

numbered(Stem, Number, Name) :-
    (   sub_atom(Stem, _, 1, 0, Last),
        char_type(Last, digit)
    ->  atomic_list_concat([Stem, '_', Number], Name)
    ;   atom_concat(Stem, Number, Name)
    ).

pairs([], [], []).
pairs([Name|Names], [Variable|Variables], [Name=Variable|Pairs]) :-
    pairs(Names, Variables, Pairs).
