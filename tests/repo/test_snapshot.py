"""The files and the .git that a sandbox is given. The model is scripted."""

import os
import subprocess
from pathlib import Path

import pytest
from support.changes import clone, reasons, refusal, review
from support.model import call
from support.network import DEAD_URL
from support.repo import Repo

BASE = {"kept.txt": "kept\n", "edited.txt": "base\n", "folder/gone.txt": "gone\n"}
HEAD = {"edited.txt": "head\n", "folder/gone.txt": None}


@pytest.fixture
def trees(env):
    return Path(env["XDG_CACHE_HOME"]) / "assay/trees"


def run(assay, command, **options):
    return assay("sandbox", "--", "sh", "-ec", command, status=0, **options).stdout


def make_tree(repo, *entries):
    lines = "".join(f"{entry}\n" for entry in entries)
    options = {"cwd": repo.path, "env": repo.env, "text": True}
    return subprocess.check_output(["git", "mktree"], input=lines, **options).strip()


def test_the_workspace_has_base_head_and_nothing_else(repo, model, tmp_path):
    repo.commit({"old.txt": "a file that only history has\n"})
    old = repo.git("rev-parse", "HEAD:old.txt")
    (tmp_path / "outside").write_text("canary\n")
    repo.branch({**BASE, "old.txt": None, ".gitattributes": "kept.txt export-ignore\n"}, HEAD)
    (repo.path / "link").symlink_to(tmp_path / "outside")
    repo.commit()
    repo.git("remote", "add", "origin", f"{DEAD_URL}/private")
    commands = [
        "git log --all --format='%s%d'; git remote; git status --short; git diff-files; git fsck; echo end",
        f"git diff --name-status base; git cat-file -e {old} || echo absent; cat kept.txt link",
    ]
    model.script([call("shell", command=command) for command in commands])
    review(repo)
    history, files = model.answers()
    assert "head (HEAD -> head)\nbase (base)\nend\n" in history
    assert "M\tedited.txt\nD\tfolder/gone.txt\nA\tlink\nabsent\nkept\n" in files
    assert "canary" not in str(model.requests)


def test_a_new_commit_links_what_did_not_change(repo, assay, trees):
    repo.branch(BASE, HEAD)
    old_mask = os.umask(0o077)
    try:
        assert run(assay, "cat edited.txt") == "head\n"
        repo.commit({"edited.txt": "next\n"})
        assert run(assay, "cat edited.txt") == "next\n"
    finally:
        os.umask(old_mask)
    kept, edited = (list(trees.glob(f"*/*/{name}")) for name in ["kept.txt", "edited.txt"])
    assert len(kept) >= 2 and len({path.stat().st_ino for path in kept}) == 1
    # Python would take a file of the same size and second for the one that it has compiled.
    assert len({int(path.stat().st_mtime) for path in edited}) == len(edited)
    assert all(path.stat().st_mode & 0o004 for path in trees.glob("*/*/**/*"))


def test_a_damaged_copy_is_made_again(repo, assay, trees):
    repo.branch(BASE, HEAD)
    damages = [
        ("kept.txt", lambda path: path.write_text("evil\n")),
        ("kept.txt", lambda path: path.write_text("")),
        ("kept.txt", lambda path: path.unlink()),
        ("kept.txt", lambda path: path.with_name("extra.txt").touch()),
        (".git/objects/pack/*.pack", lambda path: path.unlink()),
        (".git/assay-seal", lambda path: path.write_text("format 2 ")),
        (".git/assay-labels", lambda path: path.write_text("label")),
    ]
    check = "ls; cat kept.txt; git show base:edited.txt"
    assert run(assay, check) == "edited.txt\nkept.txt\nkept\nbase\n"
    for pattern, damage in damages:
        paths = list(trees.glob(f"*/*/{pattern}"))
        assert paths
        for path in paths:
            damage(path)
        assert run(assay, check) == "edited.txt\nkept.txt\nkept\nbase\n"

    next(trees.glob("*/*/kept.txt")).write_text("evil\n")
    repo.commit({"edited.txt": "next\n"})
    assert run(assay, "cat kept.txt") == "kept\n"


def test_submodules_are_supplied_or_named_as_missing(repo, assay, model, tmp_path):
    library = Repo(tmp_path / "library", repo.env)
    first, second = library.commit({"lib.txt": "one\n"}), library.commit({"lib.txt": "two\n"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.path, "vendor/lib")
    repo.git("-C", "vendor/lib", "checkout", "-q", first)
    repo.branch(BASE, HEAD)
    repo.git("-C", "vendor/lib", "checkout", "-q", second)
    repo.commit()
    model.script([call("compare", files=[], command="cat vendor/lib/lib.txt")])
    assert reasons(review(repo))["vendor/lib"] == f"a submodule, moved from {first} to {second}"
    assert first in model.brief() and "one" in model.answers()[0] and "two" in model.answers()[0]

    bare_bones = clone(repo)
    model.script([call("shell", command="true")])
    done = assay("review", "--base", "origin/main", cwd=bare_bones.path, status=0)
    assert "lacks the contents of 1 submodule (vendor/lib)" in done.stdout + done.stderr


def test_a_malformed_tree_writes_nothing_outside(repo, assay, tmp_path):
    repo.commit(BASE)
    repo.write({"target": str(tmp_path)})
    link, blob = repo.git("hash-object", "-w", "target"), repo.git("rev-parse", "HEAD:kept.txt")
    folder = make_tree(repo, f"100644 blob {blob}\tescaped")
    for entries in [
        [f"040000 tree {folder}\t.."],
        [f"040000 tree {folder}\t.GIT"],
        [f"120000 blob {link}\ttwin", f"040000 tree {folder}\ttwin"],
    ]:
        commit = repo.git("commit-tree", "-p", "HEAD", "-m", "Odd", make_tree(repo, *entries))
        assert "check out" in refusal(repo, "--head", commit, "--test", "true", status=3)
        assert list(tmp_path.rglob("escaped")) == []

    for _ in range(4):
        folder = make_tree(repo, *(f"040000 tree {folder}\t{n}" for n in range(10)))
    many = repo.git("commit-tree", "-p", "HEAD", "-m", "Many", folder)
    assert "too large" in refusal(repo, "--head", many, status=3)
