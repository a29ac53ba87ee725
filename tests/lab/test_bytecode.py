"""The bytecode that set-up keeps for Python projects."""

import pytest

# Prints the value of each module that it is given, and then the names of the files that it had to compile.
IMPORTER = """
import importlib, os, sys
compiled = []
sys.addaudithook(lambda event, args: event == "compile" and compiled.append(os.path.basename(args[1] or "")))
print(*[importlib.import_module(name).VALUE for name in sys.argv[1:]])
print(*[name for name in compiled if name.endswith(".py")])
"""
VENV = "python3 -m venv --without-pip ~/venv && echo 'VALUE = 7' >$(echo ~/venv/lib/*)/site-packages/rates.py"
BASE = {
    "pyproject.toml": "[project]\nname = 'shop'\n",
    "importer.py": IMPORTER,
    "shop/__init__.py": "",
    "shop/same.py": "VALUE = 1\n",
    "shop/edited.py": "VALUE = 2\n",
    "shop/warns.py": "VALUE = 4 is 4\n",
    "shop/it's broken.py": "def (",
    "gone/__init__.py": "",
}
HEAD = {"shop/edited.py": "VALUE = 3\n", "gone/__init__.py": None}


def run(assay, setup, script, status=0):
    return assay("sandbox", "--setup", setup, "--", "bash", "-c", script, status=status)


def test_only_what_has_changed_is_compiled_and_the_tree_shows_nothing(assay, repo):
    repo.branch(BASE, HEAD)
    script = """
        git status --porcelain --ignored; ls
        python3 -B -W ignore importer.py shop.same shop.edited shop.warns rates
        python3 -B --check-hash-based-pycs never importer.py shop.edited
        time=$(stat -c %y shop/same.py); echo 'VALUE = 5' >shop/same.py; touch -d "$time" shop/same.py
        python3 importer.py shop.same
    """

    assert run(assay, VENV, script).stdout.splitlines() == [
        *["importer.py", "pyproject.toml", "shop"],
        *["1 3 True 7", "edited.py warns.py"],
        *["3", "__init__.py edited.py"],
        *["5", "same.py"],
    ]


@pytest.mark.parametrize(("padding", "compiled"), [(600_000, ""), (0, "__init__.py same.py")])
def test_a_project_with_no_set_up_gets_bytecode_if_it_is_large(assay, repo, padding, compiled):
    repo.branch({**BASE, "shop/large.py": "#" * padding}, HEAD)

    assert run(assay, "", "python3 importer.py shop.same").stdout.splitlines() == ["1", compiled]


@pytest.mark.parametrize(
    "setup",
    ["set -eu; cd /; PATH=/nowhere # a comment", "touch ~/.cache ~/.local", "rm -r .git; sleep 0 &"],
)
def test_compiling_never_fails_a_set_up(assay, repo, setup):
    repo.branch(BASE, HEAD)

    assert run(assay, setup, "python3 importer.py shop.edited").stdout.startswith("3\n")


def test_compiling_never_hides_a_failed_set_up(assay, repo):
    repo.branch(BASE, HEAD)

    assert "exited with status 7" in run(assay, "(exit 7)", "true", status=3).stderr
