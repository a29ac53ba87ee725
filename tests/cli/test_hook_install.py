"""The hook among other hooks and hook managers. No model is asked: the branch breaks the suite."""

import shutil
import subprocess
from pathlib import Path

import pytest
from support.assay import BINARY
from support.push import Remote
from support.shop import BASE, PRICES

RECORDER = 'cat > "$HOME/input"; echo "$1" > "$HOME/remote"\n'


@pytest.fixture
def remote(repo):
    repo.branch(BASE, {"prices.sh": PRICES.replace("* 4", "* 5")})
    repo.git("config", "assay.noModel", "true")
    return Remote(repo, "main")


@pytest.fixture(scope="module")
def no_assay(tmp_path_factory):
    """A PATH with every program but assay, which this machine may have installed."""
    folder = tmp_path_factory.mktemp("bin")
    for path in Path("/usr/bin").iterdir():
        if path.name != "assay":
            (folder / path.name).symlink_to(path)
    return {"PATH": str(folder)}


def program(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return path


def assert_both_hooks_run(remote, home):
    assert "breaks the test suite" in remote.push("work", goes=False)
    head = remote.repo.git("rev-parse", "work")
    assert (home / "input").read_text() == f"refs/heads/work {head} refs/heads/work {'0' * 40}\n"
    assert (home / "remote").read_text() == "origin\n"


@pytest.mark.parametrize("folder", [".git/hooks", "tools/my hooks"])
def test_an_earlier_hook_runs_with_the_same_input_and_is_restored(assay, repo, remote, tmp_path, folder):
    if folder != ".git/hooks":
        repo.git("config", "core.hooksPath", folder)
    hook = program(repo.path / folder / "pre-push", "#!/bin/sh\n" + RECORDER)
    before = repo.state()
    assay("hook", "install", cwd=repo.path / "tests", status=0)
    installed = repo.state()
    assert "Already installed" in assay("hook", "install", status=0).stdout
    assert repo.state() == installed
    assert (str(BINARY) in hook.read_text()) == (folder == ".git/hooks")
    assert_both_hooks_run(remote, tmp_path / "home")

    for _ in range(2):
        assay("hook", "uninstall", status=0)
        assert repo.state() == before and hook.stat().st_mode & 0o777 == 0o755


def test_a_linked_hook_that_goes_by_its_name(assay, repo, remote, tmp_path):
    text = f'#!/usr/bin/env bash\n[[ $(basename "$0") == pre-push ]] || exit 0\n{RECORDER}'
    program(repo.path / ".git/hooks/dispatch", text)
    hook = repo.path / ".git/hooks/pre-push"
    hook.symlink_to("dispatch")
    assay("hook", "install", status=0)
    assert_both_hooks_run(remote, tmp_path / "home")
    assay("hook", "uninstall", status=0)
    assert hook.is_symlink() and hook.read_text() == text


def test_an_earlier_hook_can_still_refuse(assay, repo, remote):
    program(repo.path / ".git/hooks/pre-push", "#!/bin/sh\necho not on Fridays >&2; exit 7\n")
    assay("hook", "install", status=0)
    said = remote.push("work", goes=False)
    assert "not on Fridays" in said and "assay" not in said


def test_husky_keeps_the_hook_when_it_rewrites_its_own_folder(assay, repo, remote, tmp_path, no_assay):
    repo.git("config", "core.hooksPath", ".husky/_")
    repo.write({".husky/pre-push": RECORDER})
    assay("hook", "install", status=0)
    program(
        repo.path / ".husky/_/pre-push", '#!/bin/sh\nsh -e "$(dirname "$(dirname "$0")")/pre-push" "$@"\n'
    )
    assert_both_hooks_run(remote, tmp_path / "home")
    assert "assay: not found" in remote.push("work", env=no_assay)
    assay("hook", "uninstall", status=0)
    assert repo.read(".husky/pre-push") == RECORDER


def test_a_missing_or_crashing_assay_lets_the_push_go(repo, remote, env, tmp_path, no_assay):
    copy = tmp_path / "it's assay"
    shutil.copy(BINARY, copy)
    subprocess.run([copy, "hook", "install"], cwd=repo.path, env=env, check=True, capture_output=True)
    remote.push("work", env=no_assay, goes=False)
    copy.unlink()
    assert "assay: not found" in remote.push("work", env=no_assay)
    program(copy, "#!/bin/sh\nkill -KILL $$\n")
    push = remote.start("work:other")
    assert "assay: failed" in push.communicate()[1] and push.returncode == 0


def test_nobodys_hook_is_overwritten(assay, repo):
    hook = program(repo.path / ".git/hooks/pre-push", "#!/bin/sh\necho first\n")
    assay("hook", "install", status=0)
    for text, complaint in (
        (hook.read_text() + "echo mine\n", "edited"),
        ("echo second\n", "different hooks"),
    ):
        hook.write_text(text)
        before = repo.state()
        assert complaint in assay("hook", "install", status=2).stderr
        assay("hook", "uninstall")
        assert repo.state() == before


def test_under_pre_commit_the_refs_come_from_its_variables(assay, repo, remote):
    variables = {
        "PRE_COMMIT_REMOTE_NAME": "origin",
        "PRE_COMMIT_LOCAL_BRANCH": "refs/heads/work",
        "PRE_COMMIT_REMOTE_BRANCH": "refs/heads/work",
        "PRE_COMMIT_FROM_REF": repo.git("rev-parse", "main"),
        "PRE_COMMIT_TO_REF": repo.git("rev-parse", "work"),
    }
    assert "breaks the test suite" in assay("hook", "run", env=variables, status=1).stderr
