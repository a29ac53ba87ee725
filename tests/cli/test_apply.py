"""`assay apply`: stored fixes from a scripted review, and patches from files."""

import pytest
from support.model import finish, v4a
from support.shop import BASE, HEAD, PRICES, TOTAL_BUG, finding, postage_finding


@pytest.fixture
def ids(assay, shop, model):
    """Reviews the shop, and gives the ids of its two bugs."""
    model.script([finding(), postage_finding(), finish()])
    return [found["id"] for found in assay.review(status=1)["findings"]]


def test_the_last_review_applies_once_from_any_folder(assay, shop, ids):
    before = shop.state()
    assert "Would change 1 file" in assay("apply", "--check", status=0).stdout
    assert shop.state() == before

    done = assay("apply", cwd=shop.path / "tests", status=0)
    assert "M prices.sh" in done.stdout and all(f"Fixed {name}" in done.stdout for name in ids)
    assert shop.read("prices.sh") == PRICES
    assert "already applied" in assay("apply", status=1).stderr

    assay("apply", "--with-tests", status=0)
    assert shop.git("status", "--porcelain").split() == ["M", "prices.sh", "??", "proof.sh"]


def test_one_finding_and_then_the_rest(assay, shop, ids):
    assay("apply", ids[1][:5], status=0)
    assert shop.read("prices.sh") == TOTAL_BUG
    assay("apply", status=0)
    assert shop.read("prices.sh") == PRICES
    assert "no finding 'abcd0123'" in assay("apply", "abcd0123", status=2).stderr


def test_a_tree_that_has_moved_on(assay, shop, ids):
    shop.write({"prices.sh": HEAD["prices.sh"].replace("$1 + 6", "$1 + 7")})
    before = shop.state()
    assert "Nothing was changed" in assay("apply", "--with-tests", status=1).stderr
    assert shop.state() == before

    shop.write({"prices.sh": "# A new first line.\n" + HEAD["prices.sh"], "proof.sh": "mine"})
    before = shop.state()
    assert "proof.sh, which is taken" in assay("apply", "--with-tests", status=1).stderr
    assert shop.state() == before
    assay("apply", status=0)
    assert shop.read("prices.sh") == "# A new first line.\n" + PRICES


def test_commit_holds_the_fix_alone(assay, shop, ids):
    shop.write({"staged.txt": "mine", "tests/run.sh": "dirty", "prices.sh": HEAD["prices.sh"] + "# mine\n"})
    shop.git("add", "staged.txt")
    assert "prices.sh has uncommitted work" in assay("apply", "--commit", status=1).stderr
    assert shop.read("prices.sh") == HEAD["prices.sh"] + "# mine\n"

    shop.write(HEAD)
    status = shop.git("status", "--porcelain")
    hook = shop.path / ".git/hooks/pre-commit"
    hook.write_text("#!/bin/sh\necho not today >&2; exit 1\n")
    hook.chmod(0o755)
    assert "not today" in assay("apply", "--commit", "--with-tests", status=1).stderr
    assert shop.git("status", "--porcelain") == status

    hook.unlink()
    assay("apply", "--commit", "--with-tests", cwd=shop.path / "tests", status=0)
    assert shop.git("show", "--format=%s", "--name-only").split("\n") == [
        "Fix 2 bugs",
        "",
        "prices.sh",
        "proof.sh",
    ]
    assert shop.git("status", "--porcelain") == status


def test_a_patch_that_moves_a_file_is_committed_from_a_subfolder(assay, shop):
    patch = "*** Begin Patch\n*** Update File: run.sh\n*** Move to: [all].sh\n*** End Patch\n"
    shop.write({"tests/a.sh": "untracked"})
    assay("apply", "-", "--commit", input=patch, cwd=shop.path / "tests", status=0)
    assert shop.git("show", "--format=", "--name-status") == "R100\ttests/run.sh\ttests/[all].sh"
    assert shop.git("status", "--porcelain") == "?? tests/a.sh"


def test_a_dismissed_fix_is_left_out(assay, shop, ids):
    assay("dismiss", ids[0], status=0)
    assert "is dismissed" in assay("apply", ids[0], status=1).stderr
    assay("apply", status=0)
    assert shop.read("prices.sh") == TOTAL_BUG


def test_a_reused_review_is_the_last_one(assay, shop, model, ids):
    shop.commit({"prices.sh": PRICES + "# Mended.\n"})
    assay.review(status=0)
    assert "has no fix" in assay("apply", status=1).stderr
    shop.git("reset", "-q", "--hard", "HEAD~")
    assert assay.review(status=1)["reused"]
    assay("apply", status=0)
    assert shop.read("prices.sh") == PRICES


@pytest.mark.parametrize("lines", [("+three",), (" two", "+three"), (" one", "-two", "+two", "+three")])
def test_a_patch_needs_no_git_and_never_applies_twice(assay, tmp_path, lines):
    notes = tmp_path / "notes.txt"
    notes.write_text("one\ntwo\n")
    (tmp_path / "patch").write_text(v4a("notes.txt", *lines), encoding="utf-16")
    assay("apply", "patch", cwd=tmp_path, status=0)
    assert "already" in assay("apply", "-", input=v4a("notes.txt", *lines), cwd=tmp_path, status=1).stderr
    assert notes.read_text() == "one\ntwo\nthree\n"


def test_nothing_to_apply(assay, repo):
    repo.commit(BASE)
    assert "assay review" in assay("apply", status=1).stderr
    assert "missing.v4a" in assay("apply", "missing.v4a", status=2).stderr
