:- module(check_theory,
          [ findings/3                  % +Entries, +Theory, -Findings
          ]).
:- use_module(check_calls, [call_finding/3]).
:- use_module(check_conflicts, [conflict_finding/2]).
:- use_module(check_constants, [constant_finding/3]).
:- use_module(check_graph, [graph_finding/3]).
:- use_module(check_overlap, [overlap_finding/2]).
:- use_module(check_variables, [variable_finding/2]).
:- use_module(store, [enter_case/2]).

/** <module> The flaws that show in a theory without running it

A finding is finding(Place, Problem, VariableNames), which the host puts into words. The checks
would rather miss a flaw than report a sound rule.
*/

%!  findings(+Entries, +Theory, -Findings) is det.
%
%   Entries are the ways into Theory that only the host knows, as entry(Kind, Place, Goal). Kind is
%   that of the declaration: `target`, `first`, `positive`, `negative`, `expect` or `directive`.

findings(Entries, Theory, Findings) :-
    enter_case(Theory, []),
    findall(Finding, finding(Theory, Entries, Finding), Findings).

finding(Theory, Entries, Finding) :- constant_finding(Theory, Entries, Finding).
finding(Theory, Entries, Finding) :- call_finding(Theory, Entries, Finding).
finding(Theory, _, Finding) :- variable_finding(Theory, Finding).
finding(Theory, Entries, Finding) :- graph_finding(Theory, Entries, Finding).
finding(Theory, _, Finding) :- conflict_finding(Theory, Finding).
finding(Theory, _, Finding) :- overlap_finding(Theory, Finding).
