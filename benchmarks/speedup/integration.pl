% Symbolic integration by search: linearity, a table, and parts. standard/2 is operational.
integrable(F) :- integral(F, _, 3).

integral(F, G, _) :- standard(F, G).
integral(C, C*x, _) :- number(C).
integral(x^N, x^M/M, _) :- integer(N), N >= 0, M is N + 1.
integral(F+G, I+J, D) :- integral(F, I, D), integral(G, J, D).
integral(F-G, I-J, D) :- integral(F, I, D), integral(G, J, D).
integral(-F, -I, D) :- integral(F, I, D).
integral(C*F, C*I, D) :- number(C), integral(F, I, D).
integral(F*C, C*I, D) :- number(C), integral(F, I, D).
integral(x^N*F, x^N*I - N*J, D) :-
    D > 0, integer(N), N > 0, integral(F, I, D), M is N - 1, E is D - 1, integral(x^M*I, J, E).
integral(x^0*F, I, D) :- integral(F, I, D).

standard(sin(x), -cos(x)).
standard(cos(x), sin(x)).
standard(exp(x), exp(x)).
