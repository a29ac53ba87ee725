"""Real pushes through the installed hook, with a scripted model: what is reviewed, and what stops a push."""

import os
import signal
import subprocess
import threading

import pytest
from support.assay import BINARY
from support.model import Raw, finish
from support.push import Remote
from support.shop import BASE, HEAD, PRICES, TOTAL_BUG, finding


@pytest.fixture
def remote(assay, shop):
    """`main` is on the remote, and the buggy `work` is checked out."""
    published = Remote(shop, "main")
    assay("hook", "install", status=0)
    return published


def reviewed(assay):
    """The base and head of each review, oldest first."""
    return [(run["base"], run["head"]) for run in reversed(assay.json("show", "--list")["runs"])]


def ids(repo, *revisions):
    return tuple(repo.git("rev-parse", *revisions).split())


def test_push_blocked_apply_push(assay, shop, model, remote):
    model.script([finding(), finish()])
    said = remote.push("work", goes=False)
    for text in ("total adds where", "got 9", "assay apply", "assay dismiss", "git push --no-verify"):
        assert text in said

    assay("apply", status=0)
    asked = len(model.requests)
    assert "not in the commit that was pushed" in remote.push("work", goes=False)
    assert len(model.requests) == asked

    shop.commit()
    [line] = remote.push("work").splitlines()
    assert line.startswith("assay: work: No confirmed bugs. 1 fixed.") and "note" not in line


def test_what_is_pushed_is_reviewed_whatever_is_checked_out(assay, shop, model, remote):
    shop.git("checkout", "-q", "-b", "notes", "main")
    shop.commit({"notes.sh": "echo notes\n"})
    shop.git("branch", "twin")
    shop.git("tag", "-a", "-m", "inside", "inside")
    shop.commit({"notes.sh": "echo more notes\n"})
    shop.git("branch", "-f", "twin")
    shop.git("checkout", "-q", "main")
    model.script([finding(), finish()])

    said = remote.push("work", "notes", "twin", "inside", goes=False)
    assert "work is not checked out" in said
    assert reviewed(assay) == [ids(shop, "main", "work"), ids(shop, "main", "notes")]
    assert assay.json("show")["branch"] == "work"
    shop.git("checkout", "-q", "work")
    assay("apply", status=0)


def test_pushes_that_add_no_commit_cost_nothing(assay, shop, model, remote):
    remote.push("--no-verify", "work", "main:old", "main:older")
    shop.git("tag", "-a", "-m", "release", "release")
    shop.git("tag", "file", "HEAD:prices.sh")
    shop.git("notes", "add", "-m", "a note")
    for arguments in (["work"], [":old"], ["--tags"], ["work:copy"], ["refs/notes/commits"], ["+main:work"]):
        assert remote.push(*arguments) == ""
    assert not model.requests and not (shop.path / ".git/assay").exists()

    shop.commit({"more.sh": "echo more\n"})
    remote.push(":older", "HEAD:refs/heads/other")
    assert reviewed(assay) == [ids(shop, "HEAD~", "HEAD")]


def test_other_peoples_commits_are_never_reviewed(assay, shop, remote):
    remote.push("work")
    expected = [ids(shop, "main", "work")]
    colleague = remote.colleague()

    def main_moves(name):
        colleague.git("checkout", "-q", "main")
        colleague.commit({name: "echo theirs\n"})
        colleague.git("push", "-q")
        shop.git("fetch", "-q")

    def push(base, *flags):
        expected.append(ids(shop, base, "work"))
        remote.push(*flags, "work")
        assert reviewed(assay) == expected

    main_moves("one.sh")
    shop.git("rebase", "-q", "origin/main")
    push("origin/main", "--force")

    main_moves("two.sh")
    shop.git("merge", "-q", "--no-edit", "origin/main")
    push("origin/main")

    colleague.git("fetch", "-q")
    colleague.git("checkout", "-q", "work")
    colleague.commit({"three.sh": "echo theirs\n"})
    colleague.git("push", "-q")
    shop.git("pull", "-q", "--ff-only", "origin", "work")
    shop.commit({"mine.sh": "echo mine\n"})
    push("HEAD~")

    colleague.commit({"unseen.sh": "echo theirs\n"})
    colleague.git("push", "-q", "--force")
    shop.commit({"mine.sh": "echo mine again\n"})
    push("HEAD~", "--force")


def test_a_fork_is_compared_with_upstream(assay, shop, remote):
    shop.git("update-ref", "refs/remotes/upstream/main", "work")
    shop.commit({"mine.sh": "echo mine\n"})
    remote.push("work")
    assert reviewed(assay) == [ids(shop, "upstream/main", "work")]


def test_a_review_by_hand_serves_the_next_push(assay, shop, model, remote):
    remote.push("work")
    shop.commit({"more.sh": "echo more\n"})
    assay.review(status=0)
    asked = len(model.requests)
    assert "Reused" in remote.push("work")
    assert len(model.requests) == asked


def test_assay_base_names_the_branch_to_compare_with(assay, shop, remote):
    shop.git("branch", "develop")
    shop.git("config", "assay.base", "develop")
    shop.commit({"more.sh": "echo more\n"})
    remote.push("work")
    remote.push("develop:refs/heads/develop")
    assert reviewed(assay) == [ids(shop, "develop", "work")]


def test_on_the_default_branch_a_bug_blocks_until_it_is_dismissed(assay, shop, model, remote):
    shop.git("checkout", "-q", "-B", "main")
    model.script([finding(), finish()])
    remote.push("main", goes=False)
    assert reviewed(assay) == [ids(shop, "origin/main", "main")]
    remote.push("--no-verify", "main")

    shop.commit({"more.sh": "echo more\n"})
    assay.review(status=0)
    assert "pushed before" in remote.push("main", goes=False)
    report = assay.json("show")
    assert report["base"] == shop.git("rev-parse", "HEAD~") and report["patch"]
    assay("dismiss", report["findings"][0]["id"], status=0)
    assert "1 dismissed" in remote.push("main")


def test_a_bug_that_is_already_on_main_does_not_block(shop, model, remote):
    remote.push("--no-verify", "work:main")
    shop.commit({"prices.sh": HEAD["prices.sh"] + "# More.\n"})
    model.script([finding(), finish()])
    assert "1 pre-existing" in remote.push("work")


def test_a_root_commit(assay, repo, model):
    repo.commit({**BASE, "prices.sh": TOTAL_BUG})
    remote = Remote(repo)
    assay("hook", "install", status=0)
    model.script([finding(), finish()])
    assert "new-code" in remote.push("main", goes=False)
    assay("verify", status=1)
    assay("apply", "--commit", status=0)
    assert repo.read("prices.sh") == PRICES
    remote.push("main")


def test_a_linked_worktree_leaks_none_of_gits_variables(assay, shop, model, remote, tmp_path):
    shop.git("checkout", "-q", "main")
    shop.git("worktree", "add", "-q", tmp_path / "linked", "work")
    shop.git("config", "assay.test", "! env | grep ^GIT_DIR && git init -q --bare /tmp/scratch")
    config = shop.read(".git/config")
    model.script([finding(), finish()])
    remote.push("HEAD", cwd=tmp_path / "linked", goes=False)
    assert shop.read(".git/config") == config
    assert assay.json("show")["suite"] == "passes on head"
    assay("apply", cwd=tmp_path / "linked", status=0)
    assert shop.git("status", "--porcelain") == ""


# name -> (a setting, what the warning says)
TROUBLES = {
    "a refusing API": (("assay.model", "scripted"), "not today"),
    "a bad setting": (("assay.maxCost", "plenty"), "plenty"),
    "no sandbox": (("assay.mount", "/no/such/folder"), "/no/such/folder"),
}


@pytest.mark.parametrize("trouble", TROUBLES)
def test_an_incomplete_review_warns_and_stops_only_a_strict_push(shop, model, remote, trouble):
    setting, cause = TROUBLES[trouble]
    shop.git("config", *setting)
    model.script(*[Raw(lambda handler, _: handler.reply(400, {"error": {"message": "not today"}}))] * 4)
    shop.git("config", "assay.strict", "yes")
    assert "assay.strict is set" in remote.push("work", goes=False)
    shop.git("config", "assay.strict", "no")
    said = remote.push("work")
    assert "incomplete" in said and cause in said and "No confirmed" not in said


def test_a_bug_confirmed_before_the_api_fails_still_blocks(model, remote):
    model.script([finding()], Raw(lambda handler, _: handler.reply(400, {"error": {"message": "gone"}})))
    assert "Incomplete, with 1 confirmed bug" in remote.push("work", goes=False)


def test_one_deadline_covers_every_ref(shop, model, remote):
    shop.git("branch", "first")
    shop.commit({"more.sh": "echo more\n"})
    shop.git("config", "assay.deadline", "2")
    model.script(Raw(lambda *_: model.closing.wait()))
    said = remote.push("first", "work")
    assert said.count("the review is incomplete") == 2 and "deadline" in said
    assert len(model.requests) <= 1


def test_one_budget_covers_every_ref(shop, model, remote):
    shop.git("branch", "first")
    shop.commit({"more.sh": "echo more\n"})
    model.cost = 1.0
    assert "used up --max-cost" in remote.push("first", "work")
    assert len(model.requests) == 1


def test_stdin_that_never_ends_or_makes_no_sense(assay, shop, env):
    reader, writer = os.pipe()
    command = [BINARY, "hook", "run"]
    done = subprocess.run(command, stdin=reader, cwd=shop.path, env=env, capture_output=True, timeout=120)
    os.close(reader)
    os.close(writer)
    assert done.returncode == 0 and b"no refs came" in done.stderr
    assert "does not list the refs" in assay("hook", "run", "--strict", input="hello\n", status=3).stderr


def test_a_killed_push_loses_no_confirmed_bug(model, remote):
    waiting = threading.Event()
    model.script([finding()], Raw(lambda *_: (waiting.set(), model.closing.wait())))
    push = remote.start("work")
    assert waiting.wait(120)
    os.killpg(push.pid, signal.SIGINT)
    push.communicate(timeout=120)
    assert push.returncode != 0 and "work" not in remote.refs()
    assert "from an earlier review" in remote.push("work", goes=False)


def test_two_pushes_at_once(assay, shop, remote):
    shop.git("branch", "first")
    shop.commit({"more.sh": "echo more\n"})
    for push in [remote.start("first"), remote.start("work")]:
        assert "No confirmed bugs" in push.communicate(timeout=600)[1] and push.returncode == 0
    listed = assay("show", "--list", status=0)
    assert listed.stdout.count("No confirmed bugs") == 2 and not listed.stderr


def push_during_an_outage(model, remote, branch="work"):
    model.script(Raw(lambda handler, _: handler.reply(400, {"error": {"message": "not today"}})))
    assert "incomplete" in remote.push(branch)


@pytest.mark.parametrize("branch", ["work", "main"])
def test_what_was_pushed_unreviewed_is_reviewed_next_time(assay, shop, model, remote, branch):
    start = shop.git("rev-parse", "main")
    shop.git("checkout", "-q", "-B", branch)
    push_during_an_outage(model, remote, branch)
    shop.commit({"more.sh": "echo more\n"})
    push_during_an_outage(model, remote, branch)
    shop.commit({"more.sh": "echo yet more\n"})
    model.script([finding(), finish()])
    assert "pushed without one" in remote.push(branch, goes=False)
    assert reviewed(assay)[-1] == (start, *ids(shop, "HEAD"))

    assay("apply", "--commit", status=0)
    assert "1 fixed" in remote.push(branch)
    shop.commit({"more.sh": "echo the last\n"})
    assert "pushed without one" not in remote.push(branch)


@pytest.mark.parametrize("fixed_since", [False, True])
def test_a_debt_is_paid_without_reviewing_a_colleagues_commits(assay, shop, model, remote, fixed_since):
    owed = ids(shop, "main", "work")
    push_during_an_outage(model, remote)
    colleague = remote.colleague()
    colleague.git("checkout", "-q", "work")
    colleague.commit({"theirs.sh": "echo theirs\n"})
    colleague.git("push", "-q")
    shop.git("pull", "-q", "--ff-only", "origin", "work")
    shop.commit({"prices.sh": PRICES} if fixed_since else {"mine.sh": "echo mine\n"})
    model.script([finding(), finish()])
    remote.push("work", goes=fixed_since)
    assert reviewed(assay)[1:] == [owed, ids(shop, "HEAD~", "HEAD")]


@pytest.mark.parametrize(
    "first, then", [("work:main", "main"), ("work", "renamed:work"), ("work", "renamed")]
)
def test_a_debt_follows_its_commits_under_any_name(shop, model, remote, first, then):
    push_during_an_outage(model, remote, first)
    shop.git("checkout", "-q", "-B", then.split(":")[0])
    shop.commit({"more.sh": "echo more\n"})
    model.script([finding(), finish()])
    remote.push(then, goes=False)


def test_a_new_branch_owes_nothing_for_the_default_one(assay, shop, model, remote):
    push_during_an_outage(model, remote, "work:main")
    shop.git("checkout", "-q", "-b", "new")
    shop.commit({"more.sh": "echo more\n"})
    remote.push("new")
    assert reviewed(assay)[1:] == [ids(shop, "work", "new")]


def test_a_push_with_a_bad_setting_is_owed_a_review(shop, model, remote):
    shop.git("config", "assay.maxCost", "plenty")
    remote.push("work")
    shop.git("config", "--unset", "assay.maxCost")
    shop.commit({"more.sh": "echo more\n"})
    model.script([finding(), finish()])
    remote.push("work", goes=False)
