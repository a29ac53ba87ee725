"""What a review waits for, and what it keeps when the tests outlast it. The model is scripted."""

import json
import sys

import pytest
from support.model import call, finish, v4a
from support.push import Remote
from support.shop import BASE, HEAD, PRICES, finding, postage_finding

DEADLINE = "--deadline", "4"
ENDLESS = {"tests/run.sh": "sleep 600\n"}
# It ends on base and head, and never once the bug in `total` has been fixed.
ENDLESS_WITH_FIX = {
    "tests/run.sh": "if grep -q gt prices.sh && grep -qF '* 4' prices.sh; then sleep 600; fi\n"
}


def runs(repo, report, *purposes):
    """The purpose and tree of each command that ran for one of these purposes."""
    lines = (repo.run_folder(report) / "events.jsonl").read_text().splitlines()
    commands = (event for event in map(json.loads, lines) if event["type"] == "command")
    return [(event["purpose"], event["tree"]) for event in commands if event["purpose"] in purposes]


def shown_as_new(brief):
    return brief.partition("which was reviewed")[2].partition("Code at head beyond the diff")[0]


def verdicts(report):
    return [(found["verdict"], found["gate"]) for found in report["findings"]]


def test_an_upheld_bug_blocks_although_the_suite_never_ends(assay, repo, model):
    repo.branch(BASE | ENDLESS, HEAD)
    model.script([finding(), finish()])
    report = assay.review(*DEADLINE, status=1)
    assert report["status"] == "incomplete" and report["patch"]
    assert verdicts(report) == [("confirmed", None)] and report["findings"][0]["fix_untested"]
    for form in "text", "markdown":
        assert "Fix not checked against the suite" in " ".join(assay("show", "--format", form).stdout.split())


def test_a_bug_is_challenged_while_the_model_goes_on(assay, repo, model):
    repo.branch(BASE | ENDLESS_WITH_FIX, HEAD)
    model.script([finding()], lambda _: model.closing.wait() and [])
    assert verdicts(assay.review("--deadline", "6", status=1)) == [("confirmed", None)]
    assert "still running" in model.answers()[0] and len(model.challenges) == 1


def test_one_slow_proof_does_not_keep_another_finding_from_its_challenge(assay, repo, model):
    repo.branch(BASE | ENDLESS, HEAD)
    model.script([finding(), postage_finding(test_command="sleep 600"), finish()])
    assert verdicts(assay.review("--deadline", "6", status=1)) == [("confirmed", None), ("unjudged", None)]


def test_with_neither_suite_nor_challenge_a_claim_is_named_and_tried_again(assay, repo, model):
    repo.branch(BASE | ENDLESS, HEAD)
    model.script([finding(), finish()])
    report = assay.review("--no-challenge", *DEADLINE, status=3)
    assert verdicts(report) == [("unjudged", "suite")] and not report["patch"]
    assert "Unjudged: total adds" in " ".join(assay("show").stdout.split())

    repo.commit({"tests/run.sh": BASE["tests/run.sh"]})
    assert verdicts(assay.review("--no-challenge", status=1)) == [("confirmed", None)]


def test_an_overruled_bug_does_not_wait_for_its_tests(assay, repo, model):
    repo.branch(BASE | ENDLESS_WITH_FIX, HEAD)
    model.script([finding(), finish()])
    model.rulings = [[call("rule", rulings=[{"finding": 1, "stands": False, "reason": "It is meant."}])]]
    assert verdicts(assay.review(status=0)) == [("disputed", "challenge")]


def test_the_model_is_told_of_a_dispute_that_comes_late(assay, repo, model):
    slow = '. ./prices.sh\n[ "$(total 3)" = 9 ] && sleep 7\n'
    repo.branch(BASE | {"tests/run.sh": "true\n"}, HEAD | {"tests/run.sh": slow})

    def wait_to_be_told(request):
        told = "is now disputed" in json.dumps(request).lower()
        return [finish() if told else call("shell", command=f"sleep 1 # {len(model.requests)}")]

    model.script([finding()], *[wait_to_be_told] * 15)
    assert verdicts(assay.review("--deadline", "24", status=0)) == [("disputed", "suite")]


def test_the_model_is_not_paid_again_when_only_the_tests_ran_out_of_time(assay, repo, model):
    repo.branch(BASE | ENDLESS, {"first.sh": "echo first\n"})
    remote = Remote(repo, "main")
    assay("hook", "install", status=0)
    repo.git("config", "assay.deadline", "3")
    assert "incomplete" in remote.push("work")
    repo.commit({"second.sh": "echo second\n"})
    assert "incomplete" in remote.push("work")
    new = shown_as_new(model.brief(1))
    assert "echo second" in new and "echo first" not in new


def test_the_whole_suite_runs_once_for_all_the_fixes(assay, shop, model):
    model.script([finding(), postage_finding(), finish()])
    report = assay.review(status=1)
    assert verdicts(report) == [("confirmed", None)] * 2
    assert sorted(runs(shop, report, "suite")) == [("suite", "head"), ("suite", "head+fix")]


def test_only_the_fix_that_breaks_the_suite_is_disputed(assay, repo, model):
    repo.branch(BASE, HEAD | {"tests/run.sh": '. ./prices.sh\n[ "$(postage 10)" = 5 ]\n'})
    model.script([finding(), postage_finding(), finish()])
    assert verdicts(assay.review(status=1)) == [("confirmed", None), ("disputed", "suite")]


def test_a_proof_that_passes_on_head_ends_its_other_runs(assay, shop, model):
    command = "grep -qF '+ 6' prices.sh || sleep 600"
    model.script([finding(test_files=[], test_command=command), finish()])
    assert verdicts(assay.review(status=0)) == [("dropped", "fails")]


def test_another_branchs_proofs_do_not_hold_the_first_request_back(assay, shop, model):
    slow = "[ ! -e other.sh ] || sleep 600; sh proof.sh"
    model.script([finding(test_command=slow), finish()])
    assay.review(status=1)
    shop.git("checkout", "-q", "-b", "other", "main")
    shop.commit({"prices.sh": PRICES + "# More.\n", "other.sh": "true\n"})
    assay.review(*DEADLINE, status=3)
    assert "other.sh" in model.brief(-1)


UPSTREAM = {"prices.sh": "# Prices.\n\n" + PRICES, "upstream.sh": "echo upstream\n"}
OWN = {"prices.sh": PRICES + "\nown() {\n    echo own\n}\n"}


@pytest.fixture
def behind(assay, repo):
    """A reviewed branch, whose file has since been changed on main as well."""
    repo.branch(BASE, OWN)
    assay.review(status=0)
    repo.git("checkout", "-q", "main")
    repo.commit(UPSTREAM)
    repo.git("checkout", "-q", "work")
    return repo


@pytest.mark.parametrize("command", ["rebase", "merge"])
def test_the_same_change_on_a_new_base_runs_only_the_tests(assay, behind, model, command):
    behind.git(command, "-q", "main")
    report = assay.review(status=0)
    assert len(model.requests) == 1 and runs(behind, report, "suite") == [("suite", "head")]
    assert all(file["reviewed"] for file in report["files"])


def test_a_commit_after_a_rebase_is_reviewed_alone(assay, behind, model):
    behind.git("rebase", "-q", "main")
    behind.commit({"later.sh": "echo later\n"})
    assay.review(status=0)
    new = shown_as_new(model.brief(1))
    assert "echo later" in new and "echo own" not in new


def test_the_same_lines_in_another_place_are_reviewed_again(assay, behind, model):
    behind.git("reset", "-q", "--hard", "main")
    behind.commit({"prices.sh": "\nown() {\n    echo own\n}\n" + UPSTREAM["prices.sh"]})
    assay.review(status=0)
    assert "echo own" in model.brief(1) and "which was reviewed" not in model.brief(1)


def test_a_rebase_keeps_a_confirmed_bug(assay, shop, model):
    model.script([finding(), finish()])
    assay.review(status=1)
    asked = len(model.requests)
    shop.git("checkout", "-q", "main")
    shop.commit(UPSTREAM)
    shop.git("rebase", "-q", "main", "work")
    assert verdicts(assay.review(status=1)) == [("confirmed", None)] and len(model.requests) == asked


DOUBLE = "def double(n):\n    return n * 2\n"
DOUBLE_BUG = "def double(n):\n    return n + 2\n"
PYTHON = {
    ".assay": f"[assay]\n\tsetup =\n\ttest = {sys.executable} -m pytest -q\n",
    "pyproject.toml": '[project]\nname = "sums"\nversion = "1"\n',
    "doubling.py": DOUBLE,
    "halving.py": "def halve(n):\n    return n // 2\n",
    "test_doubling.py": "from doubling import double\n\n\ndef test_double():\n    assert double(2) == 4\n",
    "test_halving.py": "from halving import halve\n\n\ndef test_halve():\n    assert halve(4) == 2\n",
}
ENDLESS_HALVING = {"test_halving.py": "import time\n\n\ndef test_halve():\n    time.sleep(600)\n"}
DOUBLE_FINDING = finding(
    title="double adds",
    path="doubling.py",
    test_files=[],
    test_command="python3 -c 'from doubling import double; print(double(5) * 11); exit(double(5) != 10)'",
    failure_text="77",
    fix=v4a("doubling.py", "-    return n + 2", "+    return n * 2"),
)


@pytest.fixture
def with_pytest(repo):
    repo.git("config", "assay.mount", sys.prefix)


def test_the_hook_waits_only_for_the_affected_tests(assay, repo, with_pytest):
    repo.branch(PYTHON | ENDLESS_HALVING, {"doubling.py": "def double(n):\n    return n + n\n"})
    remote = Remote(repo, "main")
    assay("hook", "install", status=0)
    assert "No confirmed bugs. 1 affected test passed" in remote.push("work")
    assert assay.json("show")["tests"] == {"passed": 1, "failed": 0, "skipped": 0, "selection": "affected"}


def test_a_review_runs_the_affected_tests_and_then_all(assay, repo, model, with_pytest):
    repo.branch(PYTHON, {"doubling.py": DOUBLE_BUG})
    model.script([DOUBLE_FINDING, finish()])
    report = assay.review(status=1)
    assert report["tests"] == {"passed": 2, "failed": 0, "skipped": 0, "selection": "all"}
    for tree in "head", "head+fix":
        ran = [purpose for purpose, on in runs(repo, report, "suite", "affected tests") if on == tree]
        assert ran == ["affected tests", "suite"]
    assert assay.review("--tests", "affected", status=1)["reused"]


def test_affected_tests_never_stand_in_for_all(assay, repo, model, with_pytest):
    repo.branch(PYTHON, {"doubling.py": DOUBLE_BUG})
    assert assay.review("--tests", "affected", status=0)["tests"]["passed"] == 1
    report = assay.review(status=0)
    assert not report["reused"] and report["tests"]["passed"] == 2 and len(model.requests) == 1


def test_a_broken_affected_test_blocks_although_the_rest_never_end(assay, repo, with_pytest):
    repo.branch(PYTHON | ENDLESS_HALVING, {"doubling.py": "def double(n):\n    return n\n"})
    [found] = assay.review("--tests", "affected", status=1)["findings"]
    assert "test_doubling.py::test_double" in found["explanation"] and "+    return n * 2" in found["diff"]


def test_a_fix_that_breaks_a_step_beyond_the_affected_tests_is_disputed(assay, repo, model, with_pytest):
    # No selection can know that this test reads the module, since its name is put together.
    reader = "def test_text():\n    assert '* 2' not in open('doub' + 'ling' + '.p' + 'y').read()\n"
    repo.branch(
        PYTHON | {"doubling.py": DOUBLE.replace("* 2", "+ n"), "test_text.py": reader},
        {"doubling.py": DOUBLE_BUG},
    )
    model.script([DOUBLE_FINDING, finish()])
    report = assay.review(status=0)
    assert verdicts(report) == [("disputed", "suite")] and not report["patch"]
