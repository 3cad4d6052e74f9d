:- begin_tests(subsumption).
:- use_module('../../prolog/subsumption').

more_general(p(X)-[a(X)], p(Y)-[b(Y), a(Y)]).
more_general(p(X, Y)-[e(X, Y)], p(Z, Z)-[e(Z, Z)]).
more_general(p(X)-[e(X, Y), a(Y)], p(Z)-[e(Z, V), b(V), e(Z, W), a(W)]).
more_general(p(X)-[n(X, N), N > 5], p(Y)-[n(Y, M), M >= 9]).

test(subsumes, forall(more_general(General, Specific))) :- rule_subsumes(General, Specific).
test(one_way, [forall(more_general(General, Specific)), fail]) :- rule_subsumes(Specific, General).
test(binds_nothing, true(var(X))) :- rule_subsumes(p(X)-[a(X)], p(b)-[a(b)]).
test(other_head, fail) :- rule_subsumes(p(X)-[a(X)], q(X)-[a(X)]).

:- end_tests(subsumption).
