% Prints 1 or 0 for each goal in goals.pl, as it follows from learned.pl or does not.

:- initialization(score, main).

score :-
    load_files(learned, [encoding(utf8)]),
    read_file_to_terms('goals.pl', Goals, [double_quotes(atom), encoding(utf8)]),
    forall(member(Goal, Goals), ( follows(Goal) -> write(1) ; write(0) )).

follows(Goal) :-
    catch(call_with_inference_limit(Goal, 10_000_000, Outcome), _, fail),
    !,
    Outcome \== inference_limit_exceeded.
