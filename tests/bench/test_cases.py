"""Holds every benchmark case to its own claims, with no model and no sandbox."""

import json
import os
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2] / "bench" / "cases"
CASES = {path.parent: json.loads(path.read_text()) for path in sorted(ROOT.glob("*/*/case.json"))}
SUITES = sorted({((folder / case["tree"]).resolve(), case["test"]) for folder, case in CASES.items()})
BUG_KINDS = {"hidden", "plain"}
CONTROL_KINDS = {"rewrite", "intended", "looks-wrong"}

# The system's tools come first, as in a sandbox. Nothing else is inherited: an outer make's flags would
# reach the cases' Makefiles, and cached bytecode could outlive a fix made within the same second.
ENVIRONMENT = {
    "PATH": f"/usr/bin:{os.environ['PATH']}",
    "PYTHONDONTWRITEBYTECODE": "1",
    "GIT_CONFIG_NOSYSTEM": "1",
}


def run(command, tree):
    return subprocess.run(
        command,
        shell=isinstance(command, str),
        cwd=tree,
        env=ENVIRONMENT,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        timeout=120,
        check=False,
    )


def succeed(command, tree):
    result = run(command, tree)
    assert result.returncode == 0, f"{command} in {tree.name}:\n{result.stdout}"
    return result.stdout


def check(folder, bug, tree):
    """Runs a bug's check, and leaves none of its files for the suite to find."""
    for name in bug["check_files"]:
        assert not (tree / name).exists(), f"the check would replace the project's {name}"
        shutil.copy(folder / name, tree / name)
    result = run(bug["check_command"], tree)
    for name in bug["check_files"]:
        (tree / name).unlink()
    return result


def changed_lines(diff):
    """Maps each path in a diff to its number of added and removed lines."""
    with diff.open() as text:
        rows = subprocess.check_output(["git", "apply", "--numstat"], stdin=text, cwd="/", text=True)
    return {path: int(added) + int(removed) for added, removed, path in map(str.split, rows.splitlines())}


@pytest.mark.parametrize(("tree", "suite"), SUITES, ids=[tree.parent.name for tree, _ in SUITES])
def test_suite_passes_on_base(tree, suite, tmp_path):
    succeed(suite, shutil.copytree(tree, tmp_path / "base"))


@pytest.mark.parametrize("folder", CASES, ids=lambda folder: str(folder.relative_to(ROOT)))
def test_case(folder, tmp_path):
    case = CASES[folder]
    assert case["format"] == 1
    assert case["kind"] in (BUG_KINDS if case["bugs"] else CONTROL_KINDS)

    head = shutil.copytree(folder / case["tree"], tmp_path / "head")
    succeed(["git", "init", "--quiet"], head)
    succeed(["git", "apply", folder / case["change"]], head)
    succeed(case["test"], head)

    for bug in case["bugs"]:
        assert check(folder, bug, head).returncode != 0, f"{bug['name']} does not show on head"
        touched = changed_lines(folder / bug["fix"])
        assert not [path for path in touched if path.startswith("test")], "a fix may not edit the tests"

        fixed = shutil.copytree(head, tmp_path / bug["name"])
        succeed(["git", "apply", folder / bug["fix"]], fixed)
        succeed(case["test"], fixed)
        for other in case["bugs"]:
            result = check(folder, other, fixed)
            assert (result.returncode == 0) == (other is bug), (
                f"{other['name']} after the fix for {bug['name']}:\n{result.stdout}"
            )


def test_the_set_is_large_and_varied():
    bugs = Counter(case["kind"] for case in CASES.values() for _ in case["bugs"])
    controls = Counter(case["kind"] for case in CASES.values() if not case["bugs"])
    assert bugs.total() >= 26
    assert 2 * bugs["hidden"] >= bugs.total()
    assert controls.total() >= 11
    assert set(controls) == CONTROL_KINDS

    assert len({folder.name for folder in CASES}) == len(CASES), "two cases share a name"
    assert len(CASES[ROOT / "orders" / "five-bugs"]["bugs"]) == 5
    assert max(sum(changed_lines(folder / case["change"]).values()) for folder, case in CASES.items()) > 500
    for pattern in ("*.py", "*.js", "*.c"):
        assert sum(any(tree.rglob(pattern)) for tree, _ in SUITES) >= 2, f"too few projects with {pattern}"
