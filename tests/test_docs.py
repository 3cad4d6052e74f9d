"""The examples in the manual run, and give what it says."""

import doctest
import re
import shlex
from pathlib import Path

import pytest

import mlrules as ml

ROOT = Path(__file__).parent.parent
PAGES = [p for p in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if "```" in p.read_text()]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, tmp_path, monkeypatch, mlrules):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    for name, table in re.findall(r"`(\S+)`:\n\n```csv\n(.*?)```", page.read_text(), re.DOTALL):
        (tmp_path / name).write_text(table)
    for theory in blocks(page, "prolog"):
        path = tmp_path / theory.split()[1]
        path.write_text(theory)
        assert ml.verify(ml.load(path)) == []

    session = "".join(blocks(page, "pycon"))
    test = doctest.DocTestParser().get_doctest(session, {"ml": ml}, page.name, str(page), 0)
    assert doctest.DocTestRunner().run(test).failed == 0

    for transcript in blocks(page, "console"):
        for command, output in re.findall(
            r"^\$ mlrules (.*)\n((?:(?!\$ ).*\n)*)", transcript, re.M
        ):
            assert mlrules(*shlex.split(command)).stdout == output


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/*.rules")), ids=lambda path: path.name)
def test_example_passes_its_own_tests(path):
    theory = ml.load(path)
    assert theory.examples or theory.declared("expect")
    assert ml.verify(theory) == []
