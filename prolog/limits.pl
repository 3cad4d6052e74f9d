:- module(limits,
          [ note_limit/2,               % +Task, +Name
            was_reached/2               % +Task, ?Name
          ]).

/** <module> The fixed limits that a search for rules has reached, kept for its report
*/

%!  note_limit(+Task, +Name) is det.
%!  was_reached(+Task, ?Name) is nondet.
%
%   A note outlasts backtracking. render/induction.py has the words for each Name.

note_limit(Task, Name) :-
    ( get_dict(limits, Task, Limits) -> trie_update(Limits, Name, true) ; true ).

was_reached(Task, Name) :-
    trie_gen(Task.limits, Name, true).
