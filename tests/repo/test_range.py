"""What is compared with what, in the clones that people really have. The model is scripted."""

import os
import subprocess

import pytest
from support.changes import clone, reasons, refusal, review
from support.model import call
from support.repo import Repo

BASE = {"a/x.py": "x = 1\n", "b/y.py": "y = 1\n", "z.py": "z = 1\n"}
HEAD = {"a/x.py": "x = 2\n", "b/y.py": "y = 2\n"}
BOTH = {"a/x.py": None, "b/y.py": None}


@pytest.fixture
def origin(repo):
    """`work` has left main, which has moved on and is checked out."""
    repo.branch(BASE, HEAD)
    repo.git("checkout", "-q", "main")
    repo.commit({"z.py": "z = 2\n"})
    return repo


def test_the_nearer_of_the_remote_and_local_default_branch_is_base(origin, assay):
    local = clone(origin)
    stale = local.git("rev-parse", "HEAD")
    ahead = origin.commit({"z.py": "z = 3\n"})
    local.git("fetch", "-q")
    local.git("checkout", "-q", "-b", "topic", "origin/main")
    local.commit({"new.py": "n = 1\n"})
    assert review(local)["base"] == ahead != stale
    assert "merge base with origin/main" in assay("review", cwd=local.path).stdout

    local.git("branch", "-qD", "main")
    assert review(local)["base"] == ahead

    local.git("branch", "main")
    unpushed = local.git("rev-parse", "HEAD")
    local.commit({"newer.py": "n = 2\n"})
    assert review(local)["base"] == unpushed


def test_on_main_the_change_is_what_is_not_pushed(origin, model):
    local = clone(origin)
    assert review(local)["files"] == []
    assert model.requests == []
    local.commit({"new.py": "n = 1\n"})
    assert reasons(review(local)) == {"new.py": None}


@pytest.mark.parametrize(
    "refs, chosen",
    [
        (["remotes/origin/develop", "remotes/origin/master"], "origin/master"),
        (["remotes/origin/develop", "remotes/origin/trunk"], "origin/trunk"),
        (["remotes/first/topic", "remotes/second/develop"], "second/develop"),
        (["remotes/other/main", "remotes/upstream/trunk"], "upstream/trunk"),
        (["heads/develop"], "develop"),
    ],
)
def test_the_default_branch_is_found_under_other_names(repo, assay, refs, chosen):
    repo.branch(BASE, HEAD)
    for ref in refs:
        repo.git("update-ref", f"refs/{ref}", "main")
    repo.git("branch", "-qD", "main")
    assert f"merge base with {chosen}" in assay("review").stdout


def test_another_base_can_be_configured(repo):
    repo.branch(BASE, HEAD)
    repo.git("branch", "develop")
    repo.commit({"new.py": "n = 1\n"})
    assert set(reasons(review(repo))) == {*BOTH, "new.py"}
    repo.git("config", "assay.base", "develop")
    assert set(reasons(review(repo))) == {"new.py"}


def test_a_range_that_cannot_be_found_names_the_remedy(repo, model, assay, tmp_path):
    assert "no commit yet" in refusal(repo)
    repo.commit(BASE)
    assert "'nowhere' names no commit" in refusal(repo, "--base", "nowhere")
    assert "names no commit" in refusal(repo, "--base=--all")
    repo.git("checkout", "-q", "--orphan", "apart")
    repo.commit(HEAD)
    assert "no commit in common" in refusal(repo)
    repo.git("branch", "-m", "main", "old")
    assert "--base" in refusal(repo)
    assert "not in a git repository" in assay("review", cwd=tmp_path, status=2).stderr
    repo.git("init", "-q", "--object-format=sha256", tmp_path / "new")
    assert "SHA-256" in assay("review", cwd=tmp_path / "new", status=2).stderr
    assert model.requests == []


@pytest.mark.skipif(os.getuid() != 0, reason="only root can give a folder away")
def test_a_repository_of_another_user_is_explained(origin):
    os.chown(origin.path, 12345, 12345)
    assert "safe.directory" in refusal(origin)


def test_shallow_clones_are_never_deepened(origin):
    deep_enough = clone(origin, "--depth=2", "--no-single-branch", name="two")
    assert reasons(review(deep_enough, "--head", "origin/work")) == BOTH
    for name, options in {"one": ["--no-single-branch"], "single": []}.items():
        cut = clone(origin, "--depth=1", "--branch=work", *options, name=name)
        before = cut.state()
        assert "git fetch --unshallow" in refusal(cut)
        assert cut.state() == before


@pytest.mark.parametrize("omitted", ["blob:none", "tree:0"])
def test_a_partial_and_sparse_clone_is_reviewed_whole(origin, model, assay, omitted):
    partial = clone(origin, f"--filter={omitted}", "--sparse", "--branch=work")
    refs = partial.git("for-each-ref")
    model.script([call("shell", command="cat b/y.py z.py; git show base:b/y.py")])
    assert reasons(assay.review(cwd=partial.path, status=0)) == BOTH
    assert "-|y = 1\n1+|y = 2\n" in model.brief()
    assert "y = 2\nz = 1\ny = 1\n" in model.answers()[0]
    assert partial.git("for-each-ref") == refs and not (partial.path / "b").exists()

    partial.git("sparse-checkout", "set", "--sparse-index", "a")
    partial.write({"a/x.py": "x = 3\n"})
    assert reasons(review(partial, "--worktree")) == {"a/x.py": None}


def test_missing_blobs_come_in_a_few_batches_or_with_an_error(repo, assay):
    names = [f"file{n}.py" for n in range(30)]
    repo.branch({name: f"# {name}\n" for name in names}, {name: f"# {name}\nx = 1\n" for name in names})
    repo.git("checkout", "-q", "main")
    partial = clone(repo, "--filter=blob:none", "--no-checkout")
    partial.git("remote", "set-url", "origin", repo.path.parent / "gone")
    assert "partial clone lacks files" in refusal(partial, "--head", "origin/work", status=3)
    partial.git("remote", "set-url", "origin", f"file://{repo.path}")
    assert len(assay.review("--head", "origin/work", cwd=partial.path, status=0)["files"]) == 30
    assert len(list(partial.path.glob(".git/objects/pack/*.pack"))) <= 3


def test_linked_worktrees_subfolders_and_bare_clones(origin, tmp_path):
    origin.git("worktree", "add", "-q", tmp_path / "linked", "work")
    linked = Repo(tmp_path / "linked", origin.env, create=False)
    before = origin.state()
    assert reasons(review(linked, cwd=linked.path / "a")) == BOTH
    as_in_a_hook = {"GIT_DIR": linked.git("rev-parse", "--absolute-git-dir")}
    assert reasons(review(linked, env=as_in_a_hook)) == BOTH
    assert origin.state() == before

    bare = clone(origin, "--bare", name="bare/.git")
    assert reasons(review(bare, "--head", "work")) == BOTH
    assert "no work tree" in refusal(bare, "--worktree")


def test_only_the_flags_bring_uncommitted_work_in(repo, model):
    repo.branch({**BASE, ".gitignore": ".env\n"}, HEAD)
    repo.write({"a/x.py": "x = 'staged'\n"})
    repo.git("add", "a")
    repo.git("update-index", "--split-index")
    repo.write({"a/x.py": "x = 'on disk'\n", "z.py": None, "new.py": "n = 1\n", ".env": "canary\n"})

    assert reasons(review(repo)) == BOTH
    assert "staged" not in model.brief(-1) and "new.py" not in model.brief(-1)

    staged = review(repo, "--staged")
    assert reasons(staged) == {"a/x.py": None} and staged["base"] == repo.git("rev-parse", "HEAD")
    assert "1+|x = 'staged'" in model.brief(-1)
    assert review(repo, "--staged")["head"] == staged["head"]

    model.script([call("shell", command="ls -A; cat a/x.py")])
    assert set(reasons(review(repo, "--worktree"))) == {"a/x.py", "new.py", "z.py"}
    assert "on disk" in model.answers()[0] and ".env" not in model.answers()[0]
    assert "canary" not in str(model.requests)
    assert set(reasons(review(repo, "--worktree", "--base", "main"))) == {*BOTH, "new.py", "z.py"}


def test_uncommitted_work_before_the_first_commit(repo):
    assert review(repo, "--staged")["files"] == []
    repo.write(BASE)
    repo.git("add", "z.py")
    assert reasons(review(repo, "--staged")) == {"z.py": None}
    assert set(reasons(review(repo, "--worktree"))) == set(BASE)


def test_a_pre_commit_hook_sees_what_commit_all_will_commit(repo, model):
    repo.commit(BASE)
    repo.write({".git/hooks/pre-commit": "#!/bin/sh\nexec assay review --staged\n", "z.py": "z = 5\n"})
    (repo.path / ".git/hooks/pre-commit").chmod(0o755)
    repo.git("commit", "-qam", "Five")
    assert "1+|z = 5" in model.brief()
    repo.git("fsck", "--full")


def test_files_and_folders_that_trade_places_on_disk(repo):
    repo.commit(BASE)
    repo.write({"a/x.py": None, "z.py": None, "z.py/inner.py": "i = 1\n"})
    (repo.path / "a").rmdir()
    (repo.path / "a").symlink_to("b")
    repo.git("init", "-q", "nested")
    files = reasons(review(repo, "--worktree"))
    assert files.pop("nested/") == "another git repository"
    assert files == {"a": None, "a/x.py": None, "z.py": None, "z.py/inner.py": None}


def test_an_unmerged_index_is_refused(origin):
    origin.commit({"a/x.py": "x = 9\n"})
    subprocess.run(["git", "merge", "work"], cwd=origin.path, env=origin.env, capture_output=True)
    assert "unmerged" in refusal(origin, "--staged")
    assert reasons(review(origin, "--worktree")) == BOTH


def test_nothing_of_the_repository_runs_on_the_host(repo, tmp_path):
    script = f"#!/bin/sh\ntouch {tmp_path}/ran\ncat\n"
    attributes = "*.py diff=own\n*.dat filter=own\nz.py filter=own\n"
    repo.branch({**BASE, "git": script, ".gitattributes": attributes, "big.dat": "1\n"}, HEAD)
    repo.write({".git/hooks/post-index-change": script, "big.dat": "2\n", "a/x.py": "x = 3\n"})
    for name in ["git", ".git/hooks/post-index-change"]:
        (repo.path / name).chmod(0o755)
    for key in ["core.fsmonitor", "diff.external", "diff.own.textconv", "filter.own.clean"]:
        repo.git("config", key, "./git")
    repo.git("config", "filter.own.required", "true")

    assert reasons(review(repo, env={"PATH": ".:/usr/bin:/bin"})) == BOTH
    assert review(repo, "--staged")["files"] == []
    files = reasons(review(repo, "--worktree"))
    assert files["a/x.py"] is None and "'own' filter" in files["big.dat"]
    repo.write({"z.py": "z = 7\n"})
    assert "'own' filter" in reasons(review(repo, "--worktree", status=3))["z.py"]
    assert not (tmp_path / "ran").exists()
