"""The files and the .git that a sandbox is given. The model is scripted."""

import os
import subprocess
from pathlib import Path

import pytest
from support.changes import clone, reasons, refusal, review
from support.model import call
from support.network import DEAD_URL
from support.repo import Repo
from support.wire import trail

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


ATTRIBUTES = """\
[attr]windows text eol=crlf
*.crlf text eol=crlf
*.bare eol=crlf
*.auto text=auto eol=crlf
*.macro windows
kept.* binary
old.* -crlf
"with space" windows
/top windows
**/deep windows
all/** windows
*.id ident
*.u16 working-tree-encoding=UTF-16 eol=crlf
*.bom working-tree-encoding=UTF-16LE-BOM
*.latin working-tree-encoding=ISO-8859-1
"""
PLAIN = """a.crlf a.bare a.auto a.macro kept.crlf old.bare top
    sub/top x/deep deep/x all/x/y sub/a.crlf sub/a.txt sub2/a.txt"""
STORED = {
    **dict.fromkeys([*PLAIN.split(), "with space", "a.u16", "a.bom", "a.latin"], "caf\u00e9\ntwo\n"),
    **dict.fromkeys(["mixed.crlf", "mixed.auto"], "one\r\ntwo\n"),
    **dict.fromkeys(["nul.crlf", "nul.auto"], "one\0\n"),
    "control.auto": "\1\2\n",
    "empty.u16": "",
    "unencodable.latin": "\u20ac\n",
    "a.id": "$Id$ $Id: old $ $Id: not our own $ $Id: open\n$Id",
}


def test_files_are_converted_as_git_checks_them_out(repo, assay):
    repo.branch(STORED, {"new.txt": ""})
    sums = "git ls-files -z | xargs -0 sha1sum"
    run(assay, sums)  # The next snapshot must not link the files of this one.
    repo.write({".gitattributes": ATTRIBUTES, "sub/.gitattributes": "*.crlf !eol\n*.txt windows\n"})
    repo.git("add", ".gitattributes", "sub/.gitattributes")
    repo.git("commit", "-qm", "Convert")
    checkout = clone(repo)

    assert (checkout.path / "a.macro").read_bytes().endswith(b"two\r\n")
    expected = subprocess.check_output(sums, shell=True, cwd=checkout.path, env=repo.env, text=True)
    assert run(assay, sums) == expected


def test_an_edit_is_converted_like_its_file(repo, model):
    repo.branch({".gitattributes": "* text eol=crlf\n", "a.txt": "base\n"}, {"a.txt": "head\n"})
    files = [{"path": name, "content": "x\n"} for name in ["a.txt", "new.sh"]]
    model.script([call("compare", files=files, command="wc -c a.txt new.sh")])
    review(repo)
    assert "3 a.txt\n2 new.sh\n" in model.answers()[0]


@pytest.mark.parametrize(
    "tags",
    [
        [["v1", "main"]],
        [["-am", "One", "v1", "main~"], ["v2-rc", "HEAD"]],
        [["-am", "One", "pkg/v1", "main~2"], ["v2", "main~"], ["nightly", "HEAD~"]],
    ],
)
def test_the_nearest_tags_describe_head(repo, assay, tags):
    repo.commit({"first.txt": ""})
    repo.commit({"second.txt": ""})
    repo.branch(BASE, HEAD)
    repo.commit({"last.txt": ""})
    describe = """git fsck; for how in '' --tags '--tags --match=*[0-9]*' '--tags --exact-match'; do
        git describe --abbrev=0 $how 2>/dev/null || echo none; done"""
    assert run(assay, describe) == "none\n" * 4
    for tag in tags:
        repo.git("tag", *tag)

    expected = subprocess.check_output(describe, shell=True, cwd=repo.path, env=repo.env, text=True)
    assert run(assay, describe) == expected != "none\n" * 4


def test_commits_have_a_made_up_author_unless_the_test_names_one(repo, assay):
    repo.branch(BASE, HEAD)
    commit = "git commit -q --allow-empty -m x; git log -1 --format=%an"
    command = f"cd /tmp; git init -qb main; {commit}; git config user.name Own; {commit}"
    assert run(assay, command) == "Sandbox\nOwn\n"


def test_the_time_zone_is_the_hosts(repo, assay, tmp_path):
    tokyo = Path("/usr/share/zoneinfo/Asia/Tokyo")
    if not tokyo.exists():
        pytest.skip("tzdata is not installed")
    (tmp_path / "zone").write_bytes(tokyo.read_bytes())
    repo.branch(BASE, HEAD)
    for zone in ["Asia/Tokyo", "JST-9", f":{tokyo}", str(tmp_path / "zone")]:
        assert run(assay, "date -d @0 +%H", env={"TZ": zone}) == "09\n"


LFS_POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n"


@pytest.mark.parametrize(
    ("attribute", "content", "notice"),
    [
        ("filter=lfs", LFS_POINTER, "only pointers"),
        ("filter=git-crypt", "\0GITCRYPT\0abc", "only ciphertext"),
        ("filter=crypt", "U2FsdGVkX1+abcdefghijkl=\n", "only ciphertext"),
        ("filter=sops", "key: ENC[AES256_GCM,data:abc]\n", "only ciphertext"),
        ("filter=nbstripout", '{\n "cells": []\n}\n', None),
        ("filter=lfs", "\0committed before the filter", None),
        ("-filter", "\0an ordinary binary file", None),
    ],
)
def test_a_file_that_only_a_filter_can_supply_gets_a_notice(repo, assay, attribute, content, notice):
    repo.branch({"data/.gitattributes": f"file {attribute}\n", "data/file": content}, {"new.txt": ""})
    for _ in ["made", "cached"]:
        said = assay("sandbox", "--", "true", status=0).stderr
        assert notice in said if notice else "in the sandbox" not in said


def test_only_opening_a_placeholder_is_a_denial(repo, model):
    files = {".gitattributes": "*.bin filter=lfs\n", "data/a.bin": LFS_POINTER, "data/b.txt": ""}
    repo.branch(files, {"new.txt": ""})
    commands = ["git status; git diff base; ls -l data; cat data/b.txt", "cat data/a.bin"]
    model.script(*([call("shell", command=command)] for command in commands))
    denied = {event["command"]: event["denied"] for event in trail(repo, review(repo), "command")}
    assert denied[commands[0]] is None and "LFS pointer" in denied[commands[1]]
