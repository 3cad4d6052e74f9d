"""The manual's examples give what it says, its links resolve, and its references are complete."""

import doctest
import re
import shlex
from pathlib import Path

import click
import pytest

import mlrules as ml
from mlrules.cli import commands
from mlrules.cli.methods import BY_PLAYING, ON_TABLES

ROOT = Path(__file__).parent.parent
README, DOCS, EXAMPLES = ROOT / "README.md", ROOT / "docs", ROOT / "examples"
MANUAL = [README, EXAMPLES / "README.md", *sorted(DOCS.glob("*.md"))]
PAGES = [page for page in MANUAL if "```" in page.read_text()]
QUERY = re.compile(r"^\?- (.*\n)", re.M)  # what is typed into the REPL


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
            typed = "".join(re.findall(QUERY, output))
            assert mlrules(*shlex.split(command), input=typed).stdout == re.sub(QUERY, "", output)


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/*.rules")), ids=lambda path: path.name)
def test_example_passes_its_own_tests(path):
    theory = ml.load(path)
    assert theory.examples or theory.declared("expect")
    assert ml.verify(theory) == []


def test_commands_to_try_on_the_examples(tmp_path, mlrules):
    for path in EXAMPLES.iterdir():
        (tmp_path / path.name).symlink_to(path)
    for command in re.findall(r"\| `mlrules (.*)` \|", (EXAMPLES / "README.md").read_text()):
        assert mlrules(*shlex.split(command)).returncode == 0, command


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def links(page):
    """The file and the anchor of each relative link."""
    for target in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose(page))):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_resolve():
    broken = [
        f"{page.name}: {path.name}#{anchor}"
        for page in MANUAL
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []


@pytest.mark.parametrize(("index", "folder"), [(README, DOCS), (EXAMPLES / "README.md", EXAMPLES)])
def test_index_links_every_file(index, folder):
    files = {path.resolve() for path in folder.glob("[!._]*") if path != index}
    assert files - {path for path, _ in links(index)} == set()


def test_api_lists_the_public_names():
    listed = re.findall(r"^\| \[`(\w+)", prose(DOCS / "api.md"), re.M)
    assert sorted(listed) == sorted(ml.__all__)


def methods():
    [option] = [p for p in commands.mlrules.get_command(None, "learn").params if p.name == "method"]
    return set(option.type.choices)


def test_choosing_lists_every_learner_with_its_method():
    rows = dict(re.findall(r"^\| \[`(\w+)`\S* \| `?([^`\s]+)", prose(DOCS / "choosing.md"), re.M))
    classes = [kind for name in ml.__all__ if isinstance(kind := getattr(ml, name), type)]
    learners = {kind.__name__ for kind in classes if issubclass(kind, ml.Learner)}
    assert rows.keys() == learners - {"Learner"}
    assert set(rows.values()) - {"–"} == methods()
    assert all(rows[each.learner] == name for name, each in (ON_TABLES | BY_PLAYING).items())


def cli_section(name):
    [section] = re.findall(rf"^## `{name}`\n(.*?)(?=^## |\Z)", prose(DOCS / "cli.md"), re.M | re.S)
    return section


def test_cli_lists_the_commands():
    listed = re.findall(r"^## `(\w+)`", prose(DOCS / "cli.md"), re.M)
    assert sorted(listed) == sorted(commands.mlrules.list_commands(None))


@pytest.mark.parametrize("name", commands.mlrules.list_commands(None))
def test_cli_lists_the_options_of_a_command(name):
    command, section = commands.mlrules.get_command(None, name), cli_section(name)
    parts = command.commands if isinstance(command, click.Group) else {}
    assert all(f"`{name} {part} " in section for part in parts)
    flags = {flag for each in (command, *parts.values()) for p in each.params for flag in p.opts}
    assert set(re.findall(r"--\w[\w-]*", section)) == {f for f in flags if f.startswith("--")}


def test_cli_lists_the_methods_of_learn():
    assert set(re.findall(r"\[`(\w+)`\]", cli_section("learn"))) == methods()
