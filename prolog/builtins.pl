:- module(builtins,
          [ builtin/2,                  % +Goal, -Kind
            builtin_name/1,             % -Indicator
            in_swipl/1,                 % +Indicator
            replacement/2,              % +Goal, -Code
            reserved/1,                 % +Head
            comparison/4                % ?Goal, ?Operator, ?Left, ?Right
          ]).
:- use_module(prelude, []).

/** <module> The pure built-ins

This is all that an untrusted theory can call besides its own predicates. It is a list of what is
allowed, so whatever SWI-Prolog adds in future is refused until it is entered here.
Library predicates are called in this module, which autoloads them away from the theory's own names.
*/

%!  builtin(+Goal, -Kind) is semidet.
%
%   True when Goal calls a pure built-in. Kind is one of:
%
%     - control(Spec): part of the language; Spec marks the goals among its arguments with 0
%     - meta(Spec): a library predicate that takes goals or closures, as in meta_predicate/1
%     - arithmetic: is/2 or a comparison
%     - missing: the test for an empty cell
%     - test: a predicate that never raises an error
%     - pure: any other

term_expansion(kind(Kind, Members), Clauses) :-
    findall(builtin(Goal, Described), described(Kind, Members, Goal, Described), Clauses).

described(Kind, Members, Goal, Described) :-
    lists:member(Member, Members),
    (   Member = Name/Arities
    ->  ( is_list(Arities) -> lists:member(Arity, Arities) ; Arity = Arities ),
        Described = Kind
    ;   functor(Member, Name, Arity),
        Described =.. [Kind, Member]
    ),
    functor(Goal, Name, Arity).

kind(control,
     [ (0, 0), (0 ; 0), (0 -> 0), (0 *-> 0), \+ 0, call(0), once(0), forall(0, 0),
       findall(?, 0, ?)
     ]).
kind(meta,
     [ ignore(0), catch(0, ?, 0), findall(?, 0, ?, ?), bagof(?, ^, ?), setof(?, ^, ?),
       aggregate_all(?, 0, ?), aggregate_all(?, ?, 0, ?), aggregate(?, ^, ?),
       limit(?, 0), offset(?, 0), distinct(0), distinct(?, 0), order_by(?, 0), call_nth(0, ?),
       maplist(1, ?), maplist(2, ?, ?), maplist(3, ?, ?, ?), maplist(4, ?, ?, ?, ?),
       include(1, ?, ?), exclude(1, ?, ?), partition(1, ?, ?, ?), convlist(2, ?, ?),
       foldl(3, ?, ?, ?), foldl(4, ?, ?, ?, ?), predsort(3, ?, ?), map_list_to_pairs(2, ?, ?)
     ]).
kind(arithmetic,
     [ (is)/2, (<)/2, (>)/2, (=<)/2, (>=)/2, (=:=)/2, (=\=)/2 ]).
kind(missing,
     [ missing/2 ]).
kind(test,
     [ !/0, true/0, fail/0, false/0, (=)/2, (\=)/2, (==)/2, (\==)/2, (@<)/2, (@>)/2, (@=<)/2,
       (@>=)/2, (=@=)/2, (\=@=)/2, var/1, nonvar/1, atom/1, number/1, integer/1, float/1,
       atomic/1, compound/1, callable/1, is_list/1, ground/1
     ]).
kind(pure,
     [ repeat/0, throw/1, must_be/2, type_error/2, domain_error/2,
       between/3, succ/2, plus/3, rational/1, divmod/4,

       compare/3, dif/2, functor/3, arg/3, (=..)/2, copy_term/2, term_variables/2,
       subsumes_term/2, unify_with_occurs_check/2, sub_term/2, term_to_atom/2,

       atom_length/2, atom_chars/2, atom_codes/2, char_code/2, atom_number/2, number_codes/2,
       number_chars/2, atom_concat/3, sub_atom/5, atomic_list_concat/[2, 3], upcase_atom/2,
       downcase_atom/2, char_type/2, code_type/2, name/2, format/3,
       string/1, string_length/2, string_chars/2, string_codes/2, string_code/3, string_concat/3,
       sub_string/5, split_string/4, string_lower/2, string_upper/2, atom_string/2,
       number_string/2, string_to_atom/2,

       date_add/3, days_between/3, months_between/3, years_between/3,
       starts_with/[2, 3], ends_with/[2, 3], contains/[2, 3], equals_ignoring_case/2,

       length/2, member/2, memberchk/2, append/[2, 3], prefix/2, select/[3, 4], selectchk/3,
       nextto/3, delete/3, nth0/[3, 4], nth1/[3, 4], last/2, same_length/2, reverse/2,
       permutation/2, flatten/2, clumped/2, max_member/2, min_member/2, sum_list/2, sumlist/2,
       max_list/2, min_list/2, numlist/3, is_set/1, list_to_set/2, intersection/3, union/3,
       subset/2, subtract/3, sort/[2, 4], msort/2, keysort/2,
       pairs_keys_values/3, pairs_keys/2, pairs_values/2, group_pairs_by_key/2, transpose_pairs/2,
       list_to_ord_set/2, ord_memberchk/2, ord_union/[2, 3], ord_subtract/3, ord_subset/2,
       ord_intersection/3, ord_add_element/3, ord_del_element/3,
       empty_assoc/1, get_assoc/3, put_assoc/4, list_to_assoc/2, assoc_to_list/2,
       assoc_to_keys/2, assoc_to_values/2
     ]).

%!  builtin_name(-Indicator) is nondet.

builtin_name(Name/Arity) :-
    builtin(Goal, _),
    functor(Goal, Name, Arity).

%!  in_swipl(+Indicator) is semidet.
%
%   True when SWI-Prolog or its library has the predicate, so that a trusted theory could call it.

in_swipl(Name/Arity) :-
    once(( current_predicate(system:Name/Arity) ; '$in_library'(Name, Arity, _) )).

%!  replacement(+Goal, -Code) is semidet.
%
%   True when Code runs in place of SWI-Prolog's own Goal.

replacement(catch(G, E, R), prelude:guarded_catch(G, E, R)).
replacement(throw(Ball), prelude:guarded_throw(Ball)).
replacement(format(S, F, A), prelude:formatted(S, F, A)).
replacement(sum_list(L, Sum), prelude:exact_sum(L, Sum)).
replacement(max_list(L, Max), prelude:extreme_of(max, L, Max)).
replacement(min_list(L, Min), prelude:extreme_of(min, L, Min)).
replacement(sumlist(L, Sum), prelude:exact_sum(L, Sum)).
replacement(aggregate_all(T, G, R), (findall(T, G, L), prelude:aggregated(T, L, R))).
replacement(aggregate(T, G, R), (bagof(T, G, L), prelude:aggregated(T, L, R))).
replacement(aggregate_all(T, D, G, R),
            ( findall(D-T, G, Pairs), sort(Pairs, Distinct), pairs:pairs_values(Distinct, L),
              prelude:aggregated(T, L, R)
            )).
replacement(date_add(D, Period, Later), exact:exact_is(Later, date_add(D, Period))).
replacement(days_between(A, B, N), exact:exact_is(N, days_between(A, B))).
replacement(months_between(A, B, N), exact:exact_is(N, months_between(A, B))).
replacement(years_between(A, B, N), exact:exact_is(N, years_between(A, B))).
replacement(starts_with(T, P), prelude:has_part(T, 0, _, P, exactly)).
replacement(starts_with(T, P, How), prelude:has_part(T, 0, _, P, How)).
replacement(ends_with(T, P), prelude:has_part(T, _, 0, P, exactly)).
replacement(ends_with(T, P, How), prelude:has_part(T, _, 0, P, How)).
replacement(contains(T, P), prelude:has_part(T, _, _, P, exactly)).
replacement(contains(T, P, How), prelude:has_part(T, _, _, P, How)).
replacement(equals_ignoring_case(A, B), prelude:has_part(A, 0, 0, B, ignoring_case)).
replacement(string(S), atom(S)).
replacement(string_chars(A, L), prelude:as_atoms(string_chars(S, L), [S-A])).
replacement(string_codes(A, L), prelude:as_atoms(string_codes(S, L), [S-A])).
replacement(string_concat(A, B, C), prelude:as_atoms(string_concat(X, Y, Z), [X-A, Y-B, Z-C])).
replacement(sub_string(T, B, L, R, A), prelude:as_atoms(sub_string(T, B, L, R, S), [S-A])).
replacement(split_string(T, By, Pad, A), prelude:as_atoms(split_string(T, By, Pad, S), [S-A])).
replacement(string_lower(T, A), downcase_atom(T, A)).
replacement(string_upper(T, A), upcase_atom(T, A)).
replacement(atom_string(T, A), prelude:as_atoms(atom_string(T, S), [S-A])).
replacement(number_string(N, A), prelude:as_atoms(number_string(N, S), [S-A])).
replacement(string_to_atom(A, T), prelude:as_atoms(string_to_atom(S, T), [S-A])).

%!  reserved(+Head) is semidet.
%
%   True when a theory may not define Head. It may define any other built-in's name for itself.

reserved(Head) :-
    builtin(Head, Kind),
    \+ memberchk(Kind, [pure, meta(_), missing]),
    !.
reserved(Head) :-
    functor(Head, Name, Arity),
    (   memberchk(Name/Arity, [not/1, phrase/2, phrase/3, bagof/3, sort/2, (^)/2, ('|')/2, '[|]'/2])
    ;   memberchk(Name, [:, :-, ?-, -->, =>, ?=>, ==>])     % assertz/1 reads these as clauses
    ;   memberchk(Name, [term_expansion, goal_expansion])   % and table/1 would run these
    ;   Name == call, Arity > 0
    ;   sub_atom(Name, 0, _, _, $)
    ),
    !.

%!  comparison(?Goal, ?Operator, ?Left, ?Right) is nondet.

comparison(X < Y, <, X, Y).
comparison(X > Y, >, X, Y).
comparison(X =< Y, =<, X, Y).
comparison(X >= Y, >=, X, Y).
comparison(X =:= Y, =:=, X, Y).
comparison(X =\= Y, =\=, X, Y).
