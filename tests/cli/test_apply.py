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


def envelope(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch", ""])


@pytest.mark.parametrize("script", ["git add .", "git add -u", "echo '# tidy' >> prices.sh; git add -A"])
def test_a_commit_that_a_hook_adds_other_work_to_is_taken_back(assay, shop, ids, script):
    def seen():
        commands = [["rev-parse", "HEAD"], ["ls-files", "--stage"], ["status", "--porcelain"], ["diff"]]
        return [shop.git(*command) for command in commands]

    shop.write({"staged.txt": "first"})
    shop.git("add", "staged.txt")
    shop.write({"staged.txt": "second", "tests/run.sh": "dirty", "untracked.txt": "private"})
    hook = shop.path / ".git/hooks/pre-commit"
    hook.write_text(f"#!/bin/sh\n{script}\n")
    hook.chmod(0o755)
    before = seen()
    said = assay("apply", "--commit", "--with-tests", status=1).stderr
    assert "a git hook added" in said and "taken back" in said
    assert seen() == before

    hook.write_text("#!/bin/sh\necho '# tidy' >> prices.sh; git add prices.sh\n")
    assay("apply", "--commit", status=0)
    assert shop.git("show", "--format=", "--name-only") == "prices.sh"


def refused(assay, repo, *arguments, **more):
    """Runs an `apply` that must change nothing, and gives what it said."""
    before = repo.state()
    said = assay("apply", *arguments, status=1, **more).stderr
    assert repo.state() == before
    return said


def test_a_fix_never_goes_to_a_copy_of_the_code(assay, shop, ids):
    copy = HEAD["prices.sh"].replace("total()", "surcharge()").replace("postage()", "returns()")
    shop.write({"prices.sh": PRICES.replace("$1 * 4", "4 * $1") + "\n" + copy})
    assert "does not fit the work tree: prices.sh has" in refused(assay, shop)

    shop.write({"prices.sh": HEAD["prices.sh"] + "\n" + copy})
    assay("apply", status=0)
    assert shop.read("prices.sh") == PRICES + "\n" + copy


def test_fixes_on_neighbouring_lines_apply_in_any_order(assay, repo, model):
    repo.branch({**BASE, "rates.sh": "a=1\nb=2\nc=3\n"}, {"rates.sh": "a=0\nb=0\nc=0\n"})
    claims = [
        postage_finding(
            title=f"{name} is zero",
            path="rates.sh",
            line=value,
            test_command=f'. ./rates.sh; echo "{name} is ${name}"; [ ${name} = {value} ]',
            failure_text=f"{name} is 0",
            fix=v4a("rates.sh", f"-{name}=0", f"+{name}={value}"),
        )
        for value, name in enumerate("abc", 1)
    ]
    model.script([*claims, finish()])
    a, b, _ = (found["id"] for found in assay.review(status=1)["findings"])
    assay("apply", b, status=0)
    assay("apply", a, status=0)
    assert repo.read("rates.sh") == "a=1\nb=2\nc=0\n"
    assert "already applied" in refused(assay, repo, b)
    assay("apply", status=0)
    assert repo.read("rates.sh") == "a=1\nb=2\nc=3\n"


def test_a_checkout_keeps_its_line_endings_and_mode(assay, shop, ids):
    shop.git("config", "core.autocrlf", "true")
    shop.write({"prices.sh": None})
    shop.git("checkout", "prices.sh")
    (shop.path / "prices.sh").chmod(0o755)
    shop.git("commit", "-qam", "Make it a program")
    assay("apply", "--commit", status=0)
    assert shop.read("prices.sh") == PRICES.replace("\n", "\r\n")
    assert (shop.path / "prices.sh").stat().st_mode & 0o777 == 0o755
    assert shop.git("status", "--porcelain") == ""


def test_a_file_is_followed_only_if_it_was_renamed_unchanged(assay, shop, ids):
    shop.git("mv", "prices.sh", "rates.sh")
    assert "M rates.sh" in assay("apply", "--check", status=0).stdout
    shop.commit({"rates.sh": HEAD["prices.sh"] + "# More.\n"})
    assert "prices.sh is not here" in refused(assay, shop)


REVIEWED = HEAD["prices.sh"]


@pytest.mark.parametrize(
    "commits",
    [
        [{"copy.sh": REVIEWED}, {"prices.sh": None, "rates.sh": REVIEWED + "# More.\n"}],
        [{"copy.sh": REVIEWED}, {"prices.sh": None, "rates.sh": "# Written anew.\n"}],
        [{"copy.sh": REVIEWED, "prices.sh": None, "rates.sh": REVIEWED + "# More.\n"}],
        [{"copy.sh": REVIEWED, "prices.sh": None, "rates.sh": REVIEWED}],
    ],
    ids=["edited", "rewritten", "in one commit", "two alike"],
)
def test_a_copy_is_not_taken_for_the_renamed_file(assay, shop, ids, commits):
    for files in commits:
        shop.commit(files)
    assert "prices.sh is not here" in refused(assay, shop)


def test_a_file_is_not_followed_if_its_twin_moved_too(assay, repo, model):
    repo.branch({**BASE, "twin.sh": REVIEWED}, HEAD)
    model.script([finding(), finish()])
    assay.review(status=1)
    repo.commit({"prices.sh": None, "twin.sh": None, "old/prices.sh": REVIEWED})
    assert "prices.sh is not here" in refused(assay, repo)


def test_a_reviewed_commit_that_is_gone(assay, shop, ids):
    shop.git("commit", "-q", "--amend", "-m", "Reworded")
    shop.git("reflog", "expire", "--expire=now", "--all")
    shop.git("gc", "-q", "--prune=now")
    shop.write({"prices.sh": "# Mine.\n" + HEAD["prices.sh"]})
    assay("apply", status=0)
    assert shop.read("prices.sh") == "# Mine.\n" + PRICES

    shop.commit({"prices.sh": "# Mine.\n" + HEAD["prices.sh"]})
    assert "no longer in this clone" in refused(assay, shop)


def test_uncommitted_work_is_fixed_after_the_cache_is_cleared(assay, repo, model):
    repo.commit(BASE)
    repo.write({"prices.sh": TOTAL_BUG})
    model.script([finding(), finish()])
    assay.review("--worktree", status=1)
    assay("apply", status=0)
    assert "already applied" in refused(assay, repo)

    repo.write({"prices.sh": TOTAL_BUG})
    assay("cache", "clear", status=0)
    assay("apply", status=0)
    assert repo.read("prices.sh") == PRICES


@pytest.mark.parametrize("later", [{}, {"prices.sh": PRICES + "# Later.\n"}, {"prices.sh": None}])
def test_a_branch_that_lacks_the_bug(assay, shop, ids, later):
    shop.git("checkout", "-q", "main")
    shop.commit(later)
    for arguments in [], [ids[0]], ["--with-tests"], ["--check"]:
        assert "this branch does not have the bug" in refused(assay, shop, *arguments)


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_commit_sees_edits_that_git_was_told_to_overlook(assay, shop, ids, flag):
    shop.write({"prices.sh": HEAD["prices.sh"] + "# Private.\n"})
    shop.git("update-index", flag, "prices.sh")
    assert flag[2:] in refused(assay, shop, "--commit")
    assay("apply", status=0)
    assert shop.read("prices.sh") == PRICES + "# Private.\n"


def test_commit_refuses_half_of_a_fix(assay, repo, model):
    repo.branch({**BASE, "note": "right\n"}, {"prices.sh": TOTAL_BUG, "note": "wrong\n"})
    note = postage_finding(
        path="note",
        line=1,
        test_command="cat note; grep -q right note",
        failure_text="wrong",
        fix=v4a("note", "-wrong", "+right"),
    )
    model.script([finding(), note, finish()])
    assay("apply", assay.review(status=1)["findings"][1]["id"], status=0)
    assert "note has a part of the fix" in refused(assay, repo, "--commit")


def test_a_fix_deletes_only_what_is_committed(assay, repo):
    repo.commit({**BASE, "tests/run.sh": "[ ! -e stray ]\n"})
    repo.git("checkout", "-q", "-b", "work")
    repo.write({"stray": "an afternoon's work\n"})
    assay.review("--no-model", "--worktree", status=1)
    assert "stray would be deleted" in refused(assay, repo)

    repo.commit()
    repo.write({"stray": "and an evening's\n"})
    assert "deletes stray, which has changed" in refused(assay, repo)
    repo.git("checkout", "stray")
    assay("apply", status=0)
    assert not (repo.path / "stray").exists()


@pytest.mark.parametrize("name", ["edited", "staged", "untracked", "ignored", "assumed", "skipped"])
def test_a_patch_discards_only_what_is_committed(assay, repo, name):
    tracked = ["clean", "edited", "staged", "assumed", "skipped"]
    repo.commit({".gitignore": "ignored\n", **{f"in/{file}": "old\n" for file in tracked}})
    repo.write({f"in/{name}": "mine\n"})
    repo.git("add", "in/staged")
    repo.git("update-index", "--assume-unchanged", "in/assumed")
    repo.git("update-index", "--skip-worktree", "in/skipped")
    here, delete = {"cwd": repo.path / "in"}, f"*** Delete File: {name}"
    for lines in (
        [delete],
        [delete, f"*** Add File: {name}", "+new"],
        [delete, "*** Update File: clean", f"*** Move to: {name}"],
        [f"*** Update File: {name}", "*** Move to: other", "*** Delete File: other"],
    ):
        assert f"{name} would be deleted" in refused(assay, repo, "-", input=envelope(*lines), **here)

    patch = envelope("*** Delete File: clean", f"*** Update File: {name}", "*** Move to: other")
    assay("apply", "-", input=patch, status=0, **here)
    assert repo.read("in/other") == "mine\n" and not (repo.path / "in/clean").exists()


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_wide_file_is_patched_only_if_it_names_its_encoding(assay, tmp_path, encoding):
    query, patch = tmp_path / "query.sql", v4a("query.sql", "+-- 開く")
    query.write_bytes("\ufeffSELECT 'é';\r\n".encode(encoding))
    assay("apply", "-", input=patch, cwd=tmp_path, status=0)
    assert query.read_bytes() == "\ufeffSELECT 'é';\r\n-- 開く\r\n".encode(encoding)

    query.write_bytes("SELECT 1;\r\n".encode(encoding))
    said = assay("apply", "-", input=v4a("query.sql", "+-- plain"), cwd=tmp_path, status=1).stderr
    assert "no byte-order mark" in said


def test_a_bug_in_a_utf16_file_is_confirmed_and_fixed(assay, repo, model):
    right, wrong = (f"-- é\r\nSELECT {n};\r\n".encode("utf-16") for n in (0, 20))
    repo.branch({**BASE, "q.sql": right}, {"q.sql": wrong})
    claim = postage_finding(
        path="q.sql",
        line=2,
        test_command="tr -d '\\000' <q.sql | tail -n 1 | tee /dev/stderr | grep -q ' 0;'",
        failure_text="SELECT 20",
        fix=v4a("q.sql", "-SELECT 20;", "+SELECT 0;"),
    )
    model.script([claim, finish()])
    assert "+SELECT 0;" in assay.review(status=1)["diff"]
    assay("apply", status=0)
    assert (repo.path / "q.sql").read_bytes() == right


def test_a_review_that_could_not_run_does_not_hide_a_confirmed_finding(assay, shop, model):
    model.script([finding(), finish()])
    [found] = assay.review(status=1)["findings"]
    [again] = assay.review("--mount", "/proc", status=3)["findings"]
    assert (again["id"], again["verdict"]) == (found["id"], "unjudged")

    assert "Would fix" in assay("apply", "--check", found["id"], status=0).stdout
    assert "Dismissed" in assay("dismiss", found["id"], status=0).stdout
