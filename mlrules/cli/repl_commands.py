"""The REPL's commands. Each takes the workspace and its own arguments, and gives its reply."""

import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from mlrules.cli.repl_workspace import Predicate, Workspace
from mlrules.formats import load
from mlrules.language.declarations import is_goal, is_indicator, statement
from mlrules.language.errors import Error, Source, suggest
from mlrules.language.files import write_atomically
from mlrules.language.printer import atom_text, term_text
from mlrules.language.statements import Case, Clause, Example
from mlrules.language.terms import Term, Value, Var, indicator
from mlrules.language.theory import Theory
from mlrules.render.text import answer_text

if TYPE_CHECKING:
    from mlrules.symbolic.ebg import EBG

_HELP = """\
Goal.               Any query. Press ; for another answer, Enter to stop, Ctrl-C to interrupt
why(Goal).          Its proof, or why it has none
learn(Goal).        Generalize its proof into a rule, and put the rule into effect
origin(Name).       Where the learned rules for Name or Name/Arity came from
analogy(A, B).      Map the case A onto the case B, and show what that suggests
listing(Name).      The clauses for Name or Name/Arity; listing. shows the whole theory
case(Name).         Use the facts of that case; case(_). lists the cases
assert(Clause).     Add a clause at the end, as does assertz; asserta adds it at the start
retract(Clause).    Remove the first clause that unifies
retractall(Head).   Remove every clause whose head unifies
reload.             Read the file again, and drop the changes made here
save("new.rules").  Write the theory, with those changes; as Prolog for a .pl file
halt.               Leave, as does Ctrl-D"""


def _why(workspace: Workspace, goal: Value) -> str:
    query = goal if isinstance(_goal(goal), Term) else atom_text(goal)
    return str(workspace.engine.explain(query, case=workspace.case)).rstrip("\n")


def _learn(workspace: Workspace, goal: Value) -> str:
    example = Example(
        atom_text(goal) if isinstance(_goal(goal), str) else goal, True, workspace.case
    )
    learner = _ebg(workspace, [example])
    if learner.unproved_:
        hint = f"why({term_text(goal)}). says what is missing"
        raise Error(f"the theory cannot prove {example}, so there is nothing to generalize", hint)
    known = {_key(clause) for clause in _learned(workspace)}
    new = learner.theory_.statements[len(workspace.theory.statements) :]
    workspace.add(s for s in new if isinstance(s, Clause) and _key(s) not in known)
    _record(workspace, learner)
    return "\n\n".join(f"{d}\n\nLearned:\n{d.rule}" for d in learner.derivations_) or "true."


def _origin(workspace: Workspace, name: Value) -> str:
    wanted = _named(workspace, name)
    rules = [rule for rule in _learned(workspace) if indicator(rule.head) in wanted]
    if not rules:
        raise Error(f"no rule has been learned for {term_text(name)}", "learn(Goal). learns one")
    is_new = any(_key(rule) not in workspace.origins for rule in rules)
    if is_new and (examples := [e for e in workspace.theory.examples if e.positive]):
        _record(workspace, _ebg(workspace, examples))  # a file keeps rules, but not their proofs
    lost = "% was learned earlier, and none of the theory's examples gives it now"
    return "\n\n".join(
        f"{Clause(rule.head, rule.body)}\n{workspace.origins.get(_key(rule), lost)}"
        for rule in rules
    )


def _ebg(workspace: Workspace, examples: list[Example]) -> "EBG":
    from mlrules.symbolic.ebg import EBG

    learner = EBG(workspace.theory, timeout=workspace.timeout, trusted=workspace.trusted)
    with warnings.catch_warnings(action="ignore"):  # the commands say what is unproved
        return learner.fit(examples)


def _record(workspace: Workspace, learner: "EBG") -> None:
    for derivation in learner.derivations_:
        lines = [f"% was learned from {derivation.example}, by way of"]
        lines += [f"{c}  % {c.source}" if c.source else str(c) for c in derivation.clauses]
        workspace.origins.setdefault(_key(derivation.rule), "\n".join(lines))


def _learned(workspace: Workspace) -> list[Clause]:
    return [s for s in workspace.theory.statements if isinstance(s, Clause) and s.seal is not None]


def _key(rule: Clause) -> Theory:
    """Equal for rules that differ in their labels and variable names at most."""
    return Theory([Clause(rule.head, rule.body)])


def _analogy(workspace: Workspace, base: Value, target: Value) -> str:
    """Each side names a case of the theory, or else a file."""
    from mlrules.symbolic.analogy.mapping import map_analogy, why_no_mapping

    def side(name: Value) -> object:
        text = name if isinstance(name, str) else term_text(name)
        return text if "." in text and text not in theory.cases else theory.case(text)

    theory = workspace.theory
    mappings = map_analogy(side(base), side(target), timeout=workspace.timeout)
    return "\n\n".join(map(str, mappings)) or "\n".join(why_no_mapping(side(base), side(target)))


def _listing(workspace: Workspace, name: Value) -> str:
    wanted = _named(workspace, name)
    found = [(case, c) for case, c in workspace.clauses() if indicator(c.head) in wanted]
    facts = tuple(clause for case, clause in found if case)
    in_case = [Case(str(workspace.case), facts)] if facts else []
    theory = Theory([*(clause for case, clause in found if not case), *in_case])
    hint = "; case(Name). chooses a case" if len(workspace.theory.cases) > 1 else ""
    return str(theory).rstrip("\n") or f"% no clauses{hint}"


def _named(workspace: Workspace, name: Value) -> set[Predicate]:
    """The theory's predicates that `Name`, `Name/Arity` or a goal stands for."""
    if not is_goal(name):
        raise Error(f"{term_text(name)} is not a predicate", "write Name or Name/Arity")
    known = workspace.predicates()
    word, arity = name.args if is_indicator(name) else indicator(name)
    found = {p for p in known if p[0] == word and (isinstance(name, str) or p[1] == arity)}
    if not found:
        hint = suggest(f"{word}/{arity}", (f"{n}/{a}" for n, a in known))
        raise Error(f"the theory has no predicate {term_text(name)}", hint)
    return found


def _case(workspace: Workspace, name: Value) -> str:
    if not isinstance(name, Var):
        workspace.enter(name if isinstance(name, str) else term_text(name))
        return "true."
    current = workspace.case
    lines = (atom_text(case) + "  % in use" * (case == current) for case in workspace.theory.cases)
    return "\n".join(lines) or "false."


def _assertz(workspace: Workspace, term: Value) -> str:
    workspace.add([_clause(term)])
    return "true."


def _asserta(workspace: Workspace, term: Value) -> str:
    workspace.restart(Theory([_clause(term)]) + workspace.theory)
    return "true."


def _retract(workspace: Workspace, term: Value) -> str:
    clause = _clause(term)
    answers = workspace.remove(clause.head, clause.body, limit=1)
    return f"{answer_text(answers[0])}." if answers else "false."


def _retractall(workspace: Workspace, head: Value) -> str:
    if _clause(head).body != "true":
        raise Error("retractall takes the head of a clause", "retract takes a whole rule")
    workspace.remove(head, Var("_"), limit=None)
    return "true."


def _clause(term: Value) -> Clause:
    clause = statement(term, Source("<prompt>", 1))
    if not isinstance(clause, Clause):
        raise Error("a directive is not a clause", "type its goal at the prompt")
    return clause


def _goal(term: Value) -> Value:
    if not is_goal(term):
        raise Error(f"{term_text(term)} is not a goal", "write one as fragile(box)")
    return term


def _reload(workspace: Workspace) -> str:
    if not workspace.file:
        raise Error("there is no file to read again", "start with mlrules repl FILE")
    workspace.restart(load(workspace.file))
    workspace.origins.clear()
    return "true."


def _save(workspace: Workspace, file: Value) -> str:
    if not isinstance(file, str) or not file or "\0" in file:
        raise Error(f"{term_text(file)} is not the name of a file", 'write save("new.rules").')
    path = Path(file).expanduser()
    if workspace.file and path.resolve() == Path(workspace.file).resolve():
        raise Error(f"saving over {file} would lose its comments and layout", "name another file")
    if path.suffix.lower() == ".pl":
        write_atomically(path, workspace.theory.to_prolog(workspace.case).encode())
    else:
        workspace.theory.save(path)
    return "true."


def _halt(_: Workspace, status: Value = 0) -> str:
    if not isinstance(status, int):
        raise Error(f"{term_text(status)} is not an exit status", "write halt. or halt(1).")
    sys.exit(status)


COMMANDS: dict[Predicate, Callable[..., str]] = {
    ("help", 0): lambda workspace: _HELP + workspace.more_help,
    ("why", 1): _why,
    ("learn", 1): _learn,
    ("origin", 1): _origin,
    ("analogy", 2): _analogy,
    ("listing", 0): lambda workspace: str(workspace.theory).rstrip("\n") or "% no clauses",
    ("listing", 1): _listing,
    ("case", 1): _case,
    ("assert", 1): _assertz,
    ("assertz", 1): _assertz,
    ("asserta", 1): _asserta,
    ("retract", 1): _retract,
    ("retractall", 1): _retractall,
    ("reload", 0): _reload,
    ("save", 1): _save,
    ("halt", 0): _halt,
    ("halt", 1): _halt,
}
