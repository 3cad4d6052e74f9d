import shutil
import sys
import venv
import zipfile
from importlib.util import find_spec

import pytest

import mlrules as ml


def test_wheel_runs_outside_the_checkout(root, tmp_path, run):
    def output(*args):
        done = run(*args, timeout=300, PYTHONPATH="")
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    if not (root / ".git").exists():
        pytest.skip("needs a git checkout")
    tracked = [n for n in output("git", "-C", root, "ls-files", "-z").split("\0") if n]
    source = tmp_path / "source"
    for name in tracked:
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(root / name, source / name)
    pip = [sys.executable, "-m", "pip", "--disable-pip-version-check"]
    output(*pip, "wheel", "--no-deps", "-w", "dist", source)
    shutil.rmtree(source)

    [wheel] = (tmp_path / "dist").glob("*.whl")
    needed = {n for n in tracked if n.startswith("mlrules/")}
    needed |= {f"mlrules/{n}" for n in tracked if n.startswith(("prolog/", "grammars/"))}
    with zipfile.ZipFile(wheel) as archive:
        assert needed <= set(archive.namelist())

    venv.create(tmp_path / "env", symlinks=True)
    scripts = tmp_path / "env" / "bin"
    pins = root / "constraints.txt"
    if find_spec("uv"):  # where ./run has used it, its cache holds every dependency
        install = [sys.executable, "-m", "uv", "pip", "install", "--python", scripts / "python"]
    else:
        install = [*pip, "--python", scripts / "python", "install", "--no-compile"]
    output(*install, "-c", pins, wheel)
    example = shutil.copy(root / "examples" / "safe_to_stack.rules", tmp_path)
    learned = ml.parse(output(scripts / "mlrules", "learn", example))
    assert [clause.head.name for clause in learned.clauses] == ["safe_to_stack"]
