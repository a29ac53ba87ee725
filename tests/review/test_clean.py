"""A review is clean only if it could have found a bug, and says what it rests on. The model is scripted."""

import json

import pytest
from support.faults import verdicts
from support.model import call, finish, text_of
from support.push import Remote
from support.shop import BASE, HEAD, PRICES, finding

UNITTEST = "python3 -B -m unittest -v"
CODE = "def double(x):\n    return 2 * x\n"
EDITED = {"maths.py": CODE + "\n\nLIMIT = 3\n"}


def cases(*bodies, header="import maths"):
    methods = "".join(f"    def test_{n}(self):\n        {body}\n" for n, body in enumerate(bodies))
    return f"import unittest\n{header}\n\nclass T(unittest.TestCase):\n{methods}"


PASSES, SKIPS, FAILS = "assert maths.double(2) == 4", "self.skipTest('later')", "assert False"


@pytest.mark.parametrize(
    "files, command, told",
    [
        ({"test_maths.py": cases(SKIPS, SKIPS)}, UNITTEST, "test_maths.py"),
        ({"test_maths.py": cases(PASSES, header="import absent")}, UNITTEST, "absent"),
        ({"checks/deep/test_maths.py": cases(PASSES)}, UNITTEST, "checks/deep/test_maths.py"),
        ({}, "echo the database is down; false", "the database is down"),
    ],
    ids=["all skipped", "dies on import", "finds none", "red and uncounted"],
)
def test_a_suite_that_checked_nothing_is_incomplete(assay, repo, files, command, told):
    repo.branch({"maths.py": CODE, **files}, EDITED)
    reason = assay.review("--test", command, status=3)["reason"]
    assert told in reason and "--test ''" in reason
    assert assay.review("--test", "", status=0)["tests"] is None


def test_nothing_to_test_is_complete_and_says_so(assay, repo):
    repo.branch({"maths.py": CODE}, EDITED)
    assert "No confirmed bugs. No test ran." in assay("review", status=0).stdout


def test_prose_needs_no_test(assay, repo):
    repo.branch({"maths.py": CODE, "test_maths.py": cases(SKIPS)}, {"README.md": "Words.\n"})
    assay.review("--test", UNITTEST, status=0)


def test_the_verdict_has_its_evidence_in_every_format_and_in_the_hook(assay, repo, model):
    tests = cases(PASSES, SKIPS, FAILS, "assert not hasattr(maths, 'LIMIT')")
    repo.branch({"maths.py": CODE, "test_maths.py": tests}, EDITED)
    repo.git("config", "assay.test", UNITTEST)
    repo.write({"maths.py": CODE, "draft.py": "", "scribbles.txt": ""})
    model.script([finish("I saw no fault.")])

    report = assay.review(status=0)
    assert report["tests"] == {"passed": 1, "failed": 2, "skipped": 1, "selection": "all"}
    assert report["left_out"] == ["maths.py", "draft.py"] and len(report["newly_failing"]) == 1
    texts = [assay("show", "--format", name).stdout for name in ("text", "markdown", "sarif", "github")]
    for text in texts:
        assert "I saw no fault." in " ".join(text.split()) and "unproven" in text
    remote = Remote(repo, "main")
    assay("hook", "install", status=0)
    for text in [*texts, remote.push("work")]:
        line = " ".join(text.replace("`", "").split())
        assert "1 test passed, 2 failed, 1 skipped; they ran 1 of 1 changed lines; the suite fails on" in line
        assert "test_3" in line.split("Newly failing: ")[1] and "left out: maths.py, draft.py." in line

    assert assay.review("--staged", status=0)["left_out"] == ["maths.py", "draft.py"]
    repo.git("stash", "-qu")
    again = assay.review(status=0)
    assert again["reused"] and again["left_out"] == []


def test_a_disputed_finding_is_named_in_the_verdict(assay, shop, model):
    model.script([finding(), finish()])
    model.rulings = [[call("rule", rulings=[{"finding": 1, "stands": False, "reason": "meant"}])]]
    assert "Disputed: total adds where" in " ".join(assay("review", status=0).stdout.split())


def test_each_part_gives_its_summary(assay, repo, model):
    repo.branch(BASE, {f"{n}/a.sh": "".join(f"echo {line} of many\n" for line in range(5000)) for n in "ab"})
    model.script([finish("The first is sound.")], [finish("So is the second.")])
    assert assay.review(status=0)["summary"] == "The first is sound.\nSo is the second."


UNUSABLE = {
    "no JSON": {"name": "submit_finding", "arguments": '{"title": "total adds'},
    "a wrong type": finding(line="the third"),
    "a wrong name": {**finding(), "name": "report_bug"},
    "the name of another tool": {**finding(), "name": "shell"},
}


@pytest.mark.parametrize("claim", UNUSABLE.values(), ids=UNUSABLE)
def test_a_claim_that_never_arrives_is_unjudged_until_it_does(assay, shop, model, claim):
    model.script([claim, finish()], [finish()])
    report = assay.review(status=3)
    assert verdicts(report) == ["unjudged"] and "could not be tried" in report["reason"]
    model.script([claim, finish()], [finding(), finish()])
    report = assay.review("--resume", status=1)
    assert (verdicts(report), report["status"]) == (["confirmed"], "complete")


def test_any_failed_call_beside_finish_gets_another_turn(assay, shop, model):
    model.script([call("grep", pattern="total"), finish()], [finish()])
    assert assay.review(status=0)["findings"] == [] and len(model.reviews) == 2


def test_a_proof_that_ran_out_of_time_is_tried_again(assay, shop, model):
    slow = finding(test_command="sleep 3; sh proof.sh")
    model.script([slow, finish()], [finish()])
    assert verdicts(assay.review("--test-timeout", "1", status=3)) == ["unjudged"]
    assert verdicts(assay.review("--test-timeout", "60", status=1)) == ["confirmed"]


def test_a_quicker_proof_replaces_one_that_ran_out_of_time(assay, shop, model):
    model.script([finding(test_command="sleep 60"), finish()], [finding(title="a wrong sum"), finish()])
    report = assay.review("--test-timeout", "3", status=1)
    assert (verdicts(report), report["status"]) == (["confirmed"], "complete")


@pytest.fixture
def confirmed(assay, shop, model):
    model.script([finding(), finish()])
    return assay.review(status=1)["findings"][0]["id"]


def test_an_open_proof_outlasts_reviews_of_uncommitted_work(assay, shop, confirmed):
    shop.write({"other.sh": "true\n"})
    assert verdicts(assay.review("--worktree", status=1)) == ["confirmed"]
    shop.write({"prices.sh": PRICES})
    assert assay.review("--worktree", status=0)["fixed"] == [confirmed]
    assay("verify", "--worktree", status=0)
    assay("verify", status=1)
    shop.git("checkout", "prices.sh")
    shop.commit()
    assert verdicts(assay.review(status=1)) == ["confirmed"]


def test_a_reused_review_opens_its_proofs_on_the_new_branch(assay, shop, confirmed):
    shop.git("checkout", "-qb", "copy")
    assert assay.review(status=1)["reused"]
    shop.write({"other.sh": "true\n"})
    assert [found["id"] for found in assay.review("--worktree", status=1)["findings"]] == [confirmed]


def test_a_moved_failure_text_blocks_while_the_fix_still_works(assay, shop, model):
    proof = '. ./prices.sh; [ "$(total 3)" = 12 ] || { echo "at $(grep -n ^total prices.sh)"; false; }'
    model.script([finding(test_files=[], test_command=proof, failure_text="at 2:"), finish()])
    assay.review(status=1)
    shop.commit({"prices.sh": "# Prices.\n" + HEAD["prices.sh"]})
    assert assay.review(status=1)["patch"]
    shop.commit({"prices.sh": "# Prices.\n" + HEAD["prices.sh"].replace("$1 + 6", "2 * $1 + 4")})
    assert len(assay.review(status=0)["unclear"]) == 1
    assert "its proof now fails in another way" in text_of(model.reviews[-1]["input"][0])


@pytest.mark.parametrize("damage", [None, "{", '{"format": 99}'])
def test_the_ledger_is_made_again_from_the_runs(assay, shop, confirmed, damage):
    ledger = shop.path / ".git/assay/ledger.json"
    assert [proof["state"] for proof in json.loads(ledger.read_text())["proofs"]] == ["open"]
    ledger.write_text(damage) if damage else ledger.unlink()
    shop.write({"other.sh": "true\n"})
    assay.review("--worktree", status=1)
    assert json.loads(ledger.read_text())["format"] == (99 if damage and "99" in damage else 1)


def test_a_dropped_claim_is_tried_again_once_its_tool_is_there(assay, shop, model, tmp_path):
    tools = tmp_path / "tools/bin"
    tools.mkdir(parents=True)
    model.script([finding(test_command="runner proof.sh"), finish()], [finish()])
    assert verdicts(assay.review("--mount", tools.parent, status=0)) == ["dropped"]
    assert assay.review("--mount", tools.parent, status=0)["reused"]
    (tools / "runner").symlink_to("/bin/sh")
    assert verdicts(assay.review("--mount", tools.parent, status=1)) == ["confirmed"]
    assert len(model.reviews) == 2
