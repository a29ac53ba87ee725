"""What assay finds with no model: a broken suite, its reverted hunks, and `assay check`."""

import pytest
from support.model import call, finish, text_of
from support.shop import BASE, HEAD, PRICES, TOTAL_BUG, finding, postage_finding
from support.wire import http_error

STRICT_SUITE = '. ./prices.sh\n[ "$(total 3)" = 12 ] && [ "$(postage 10)" = 0 ]\n'
STRICT = {**BASE, "tests/run.sh": STRICT_SUITE}
REPRO = '. ./prices.sh; [ "$(total 3)" = 12 ]'


def test_a_broken_suite_blocks_with_the_one_hunk_reverted(assay, repo, model):
    harmless = {"a.sh": "true\n", "prices.sh": "# Prices.\n" + TOTAL_BUG + "# The end.\n"}
    repo.branch(STRICT, harmless)
    report = assay.review("--no-model", status=1)

    [found] = report["findings"]
    assert (found["verdict"], found["severity"], found["origin"]) == ("confirmed", "high", "regression")
    assert (found["path"], found["line"], report["model"], report["status"]) == (
        "prices.sh",
        4,
        None,
        "complete",
    )
    assay("apply", status=0)
    assert repo.read("prices.sh") == "# Prices.\n" + PRICES + "# The end.\n"
    assert not model.requests


def test_two_hunks_among_many_are_found(assay, repo):
    others = {f"{name}.sh": "true\n" for name in "abcdwxyz"}
    repo.branch(STRICT, {**others, **HEAD})
    assay.review("--no-model", status=1)
    assay("apply", status=0)
    assert repo.git("status", "--short") == "M prices.sh" and repo.read("prices.sh") == PRICES


def test_a_test_that_fails_everywhere_neither_blocks_nor_is_reverted(assay, repo):
    repo.branch(BASE, {"tests/run.sh": "false\n"})
    report = assay.review("--no-model", status=3)
    assert "passed under no other version" in report["reason"] and (report["findings"], report["patch"]) == (
        [],
        None,
    )


def test_a_suite_that_was_red_already_does_not_block(assay, repo):
    repo.branch({**BASE, "tests/run.sh": "false\n"}, HEAD)
    assert "checked nothing" in assay.review("--no-model", status=3)["reason"]


def test_a_suite_that_cannot_run_is_not_clean(assay, shop):
    assert "cannot be run" in assay.review("--no-model", "--test", "absent", status=3)["reason"]


def test_when_the_key_is_refused_the_suite_is_still_compared(assay, repo, model):
    repo.branch(STRICT, HEAD)
    model.script(http_error(401, "no key"))
    report = assay.review(status=1)
    assert report["status"] == "incomplete" and "ASSAY_API_KEY" in report["reason"]


@pytest.mark.parametrize("head, findings", [({"prices.sh": TOTAL_BUG}, 1), (HEAD, 2)])
def test_fixes_that_mend_the_suite_are_its_bug(assay, repo, model, head, findings):
    repo.branch(STRICT, head)
    submitted = [finding(severity="low"), postage_finding()][:findings]

    def once_the_suite_is_known_broken(_request):
        [record] = repo.path.glob(".git/assay/runs/*/review.json")
        while "failed twice on head" not in record.read_text() and not model.closing.wait(0.01):
            pass
        return [call("read", path=".")]

    model.script(submitted, once_the_suite_is_known_broken, [finish()])
    report = assay.review(status=1)
    assert [(found["source"], found["severity"]) for found in report["findings"]] == [
        ("model", "high")
    ] * findings
    assert any("failed twice on head" in text_of(item) for item in model.reviews[-1]["input"])


@pytest.mark.parametrize(
    "before, after, repro, objection",
    [
        (TOTAL_BUG, {"prices.sh": PRICES}, REPRO, None),
        (TOTAL_BUG, {"prices.sh": PRICES, "tests/new.sh": REPRO}, "sh tests/new.sh", None),
        (PRICES, {"tests/new.sh": REPRO}, "sh tests/new.sh", "passes on base"),
        (TOTAL_BUG, {"prices.sh": TOTAL_BUG + "#\n"}, REPRO, "still fails on head"),
        (TOTAL_BUG, {"prices.sh": PRICES}, "absent", "cannot be run"),
        (TOTAL_BUG, {"prices.sh": PRICES.replace("echo 5", "echo 6")}, REPRO, "breaks the test suite"),
    ],
)
def test_check(assay, repo, model, before, after, repro, objection):
    repo.branch({**BASE, "prices.sh": before}, after)
    text = assay("check", "--repro", repro, status=1 if objection else 0).stdout
    assert (objection or "Proven") in text and not model.requests
