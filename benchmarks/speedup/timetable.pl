% Five talks, each in a slot that its speaker has free, written as generate and test.
timetable([A, B, C, D, E], [S, T, U, V, W]) :-
    free(A, S), free(B, T), free(C, U), free(D, V), free(E, W),
    S < T, T < U, U =\= V, S =\= V, T =\= V, V < W, U =\= W, T =\= W.
