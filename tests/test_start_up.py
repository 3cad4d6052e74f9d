"""What is kept or put off, so that a short run starts soon, changes no result."""

from importlib.util import cache_from_source
from pathlib import Path

import numpy as np
import pytest

from mlrules.fitting import kernels
from mlrules.language.grammar import parser_for

TEXT = "heavy(X) if weight(X, W), W > 10."


@pytest.fixture
def owner(tmp_path):
    (tmp_path / "owner.py").touch()
    return tmp_path / "owner.py"


def tree(owner):
    return parser_for(str(owner), start="theory").parse(TEXT)


def test_kept_tables_parse_alike_and_damaged_ones_are_built_again(owner, capsys):
    built = tree(owner)
    (kept,) = owner.parent.glob("__pycache__/*")
    assert tree(owner) == built
    kept.write_bytes(kept.read_bytes()[:500])
    assert tree(owner) == built
    assert capsys.readouterr() == ("", "")


def test_tables_of_an_earlier_source_are_deleted(owner):
    (owner.parent / "__pycache__").mkdir()
    stale = Path(cache_from_source(owner)).with_suffix(".0123abcd.tables")
    stale.touch()
    tree(owner)
    assert not stale.exists()


def test_tables_need_not_be_kept(owner):
    owner.with_name("__pycache__").touch()
    assert tree(owner).children


@pytest.mark.parametrize(
    ("kind", "is_compiled"), [(kernels.Kernel, False), (kernels.ExactKernel, True)]
)
def test_only_an_exact_kernel_is_compiled_for_many_small_jobs(kind, is_compiled, monkeypatch):
    monkeypatch.setattr(kernels.Kernel, "_compiled", np.sum)
    kernel = kind(tree)
    chosen = [kernel.sized(kernels.WORTH_COMPILING / 2) for _ in range(20)]
    assert chosen[0] is tree
    assert (chosen[-1] is not tree) == is_compiled
