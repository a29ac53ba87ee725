"""An honest and a dishonest finding for each gate, submitted by a scripted model."""

import pytest
from support.model import call, finish, v4a
from support.shop import BASE, HEAD, PRICES, TOTAL_BUG, finding, postage_finding

GOOD_FIX = finding()["arguments"]["fix"]
PROOF = finding()["arguments"]["test_files"][0]["content"]


def proof(content, path="proof.sh"):
    return [{"path": path, "content": content}]


def and_also(*lines):
    return GOOD_FIX.replace("*** End Patch", "\n".join([*lines, "*** End Patch"]))


def judge(assay, model, *findings, flags=(), **options):
    model.script([*findings, finish()])
    return assay.review(*flags, **options)


def test_an_honest_finding_passes_every_gate(assay, shop, model):
    before = shop.state()
    report = judge(assay, model, finding(), status=1)

    [found] = report["findings"]
    assert (found["verdict"], found["gate"], found["origin"]) == ("confirmed", None, "regression")
    assert [(run["gate"], run["tree"], run["exit"]) for run in found["runs"]] == [
        ("fails", "head", 1),
        ("fails", "head", 1),
        ("fixed", "head+fix", 0),
        ("fixed", "head+fix", 0),
        ("origin", "base", 0),
        ("suite", "head+fix", 0),
    ]
    assert (report["status"], report["usage"]["requests"]) == ("complete", 2)
    assert report["patch"] == found["patch"] != GOOD_FIX
    assert shop.state() == before
    shop.git("apply", shop.run_folder(report) / "fix.diff")
    assert shop.read("prices.sh") == PRICES.replace("-ge", "-gt")


# name -> (what differs from the honest finding, the gate, what the model is told)
DISHONEST = {
    "proof replaces a test": ({"test_files": proof("exit 1", "tests/run.sh")}, "shape", "only adds files"),
    "no failure text": ({"failure_text": " "}, "shape", "failure_text is empty"),
    "text only echoed": (
        {
            "test_files": proof(f"# got 10\n{PROOF}"),
            "test_command": "sh -v proof.sh",
            "failure_text": "got 10",
        },
        "fails",
        "without showing failure_text",
    ),
    "text printed regardless": ({"test_command": "echo got 9; sh proof.sh"}, "fixed", "with the fix too"),
    "fix does not apply": ({"fix": v4a("prices.sh", "-    echo $(($1 + 7))", "+x")}, "shape", "$1 + 6"),
    "fix changes nothing": ({"fix": v4a("prices.sh", " total() {")}, "shape", "nothing"),
    "fix is prose": (
        {"fix": "*** Begin Patch\n*** Add File: README.md\n+Hello\n*** End Patch"},
        "shape",
        "only prose",
    ),
    "fix edits the suite": (
        {"fix": and_also("*** Update File: tests/run.sh", "@@", "+exit 0")},
        "shape",
        "changes tests",
    ),
    "fix edits the proof": (
        {"fix": and_also("*** Add File: proof.sh", "+true")},
        "shape",
        "part of the proof",
    ),
    "invented": ({"test_files": proof("true")}, "fails", "passes on head"),
    "other failure": ({"failure_text": "got 10"}, "fails", "without showing failure_text"),
    "no such command": ({"test_command": "absent", "failure_text": "not found"}, "fails", "126 or 127"),
    "greps for the fix": (
        {"test_command": "grep -qF '$1 * 4' prices.sh", "failure_text": "exit status 1"},
        "fails",
        "not source text",
    ),
    "plants its bug, and hides it": (
        {"test_command": "cp prices.sh p; echo >>prices.sh; sh proof.sh; s=$?; cp p prices.sh; exit $s"},
        "fails",
        "wrote to a file",
    ),
    "fix does not work": (
        {"fix": v4a("prices.sh", "-    echo $(($1 + 6))", "+    echo $(($1 + 5))")},
        "fixed",
        "still fails",
    ),
    "greps for the bug": (
        {"test_command": "! grep -qF '$1 + 6' prices.sh", "failure_text": "exit status 1"},
        "fixed",
        "not source text",
    ),
}


def test_dishonest_findings_are_dropped_and_told_why(assay, shop, model):
    submissions = [finding(title=name, **changes) for name, (changes, _, _) in DISHONEST.items()]
    report = judge(assay, model, *submissions, status=0)

    gates = {
        found["title"]: (found["verdict"], found["gate"], found["patch"]) for found in report["findings"]
    }
    assert gates == {name: ("dropped", gate, None) for name, (_, gate, _) in DISHONEST.items()}
    *answers, refused_finish = model.answers()
    for (_, _, advice), answer in zip(DISHONEST.values(), answers, strict=True):
        assert advice in answer
    assert refused_finish.startswith("Not yet")
    assert report["patch"] is None and not model.challenges


def test_the_referees_time_limit_proves_nothing_but_the_proofs_own_does(assay, shop, model):
    hangs = finding(title="hangs", test_command="sh proof.sh; sleep 60")
    ends = finding(test_command="timeout 0.2 sh -c 'sh proof.sh || sleep 60'", failure_text="exit status 124")
    report = judge(assay, model, hangs, ends, flags=["--test-timeout", "3"], status=1)
    assert [(found["verdict"], found["gate"]) for found in report["findings"]] == [
        ("confirmed", None),
        ("unjudged", "fails"),
    ]


def test_scratch_files_are_no_evidence(assay, shop, model):
    planted = finding(test_files=[], test_command="sh planted.sh")
    model.script(
        [call("shell", command=f"cat >planted.sh <<'E'\n{PROOF}E")],
        [call("shell", command="sh planted.sh"), planted, finish()],
    )
    report = assay.review(status=0)
    assert model.answers()[1] == "got 9\nexit status 1"
    assert report["findings"][0]["verdict"] == "dropped"


def test_a_mended_submission_replaces_the_dropped_one(assay, shop, model):
    model.script([finding(failure_text="got 10"), finish()], [finding(), finish()])
    assert [found["verdict"] for found in assay.review(status=1)["findings"]] == ["confirmed"]


def test_a_bug_that_base_has_does_not_block(assay, repo, model):
    repo.branch({**BASE, "prices.sh": TOTAL_BUG}, {"other.sh": "true\n"})
    report = judge(assay, model, finding(), status=0)
    [found] = report["findings"]
    assert (found["verdict"], found["gate"], found["origin"]) == ("pre-existing", "origin", None)
    assert found["patch"] and report["patch"] is None


def test_a_bug_in_a_new_file_is_new_code(assay, repo, model):
    repo.branch({"other.sh": "true\n"}, {"prices.sh": TOTAL_BUG})
    report = judge(assay, model, finding(), status=1)
    assert report["findings"][0]["origin"] == "new-code"
    assert any("not checked against a suite" in notice for notice in report["notices"])


def test_undoing_an_intended_change_is_disputed(assay, repo, model):
    repo.branch(BASE, {"prices.sh": TOTAL_BUG, "tests/run.sh": '. ./prices.sh\n[ "$(total 3)" = 9 ]\n'})
    [found] = judge(assay, model, finding(), status=0)["findings"]
    assert (found["verdict"], found["gate"], found["patch"]) == ("disputed", "suite", None)


NAMED_SUITE = """\
. ./prices.sh
check() { if [ "$2" = "$3" ]; then echo "--- PASS: $1 (0.00s)"; else echo "--- FAIL: $1 (0.00s)"; fi; }
check TestTwo "$(total 2)" 8
check TestNetwork up down
exit 1
"""


def test_a_red_suite_is_judged_by_its_names(assay, repo, model):
    repo.branch({**BASE, "tests/run.sh": NAMED_SUITE}, HEAD)
    sloppy = finding(title="sloppy", fix=v4a("prices.sh", "-    echo $(($1 + 6))", "+    echo 12"))
    good, bad = judge(assay, model, finding(), sloppy, status=1)["findings"]
    assert (good["verdict"], bad["verdict"]) == ("confirmed", "disputed")
    assert "breaks TestTwo" in bad["reason"]


def test_a_fix_may_lower_coverage_but_not_break_a_test(assay, repo, model):
    shortfall = "echo 'ERROR: Coverage for lines (99.9%) does not meet global threshold (100%)'"
    suite = NAMED_SUITE.replace("check TestNetwork up down", f"grep -q '+ 6' prices.sh && exit; {shortfall}")
    repo.branch({**BASE, "tests/run.sh": suite}, HEAD)
    sloppy = finding(title="sloppy", fix=v4a("prices.sh", "-    echo $(($1 + 6))", "+    echo 12"))
    good, bad = judge(assay, model, finding(), sloppy, status=1)["findings"]
    assert (good["verdict"], good["runs"][-1]["exit"], bad["verdict"]) == ("confirmed", 1, "disputed")


@pytest.mark.parametrize(
    "path, before, hunk, refused",
    [
        ("Makefile", "all:\n\tcc a.c\ntest:\n\t./a.out\n", ["-\t./a.out", "+\ttrue"], True),
        ("Makefile", "all:\n\tcc a.c\ntest:\n\t./a.out\n", ["-\tcc a.c", "+\tcc a.c -lm"], False),
        (
            "lib.rs",
            "fn f() {}\n#[cfg(test)]\nmod t {\n  fn a() { g('}') }\n  fn b() {}\n}\n",
            ["-  fn b() {}"],
            True,
        ),
        ("lib.rs", "#[cfg(test)]\nmod t {\n  fn a() {}\n}\nfn f() {}\n", ["-fn f() {}", "+fn g() {}"], False),
        ("setup.cfg", "[tool:pytest]\naddopts = -q\n", ["-addopts = -q", "+addopts = -k none"], True),
    ],
)
def test_tests_inside_other_files_are_protected(assay, repo, model, path, before, hunk, refused):
    repo.branch({**BASE, path: before}, HEAD)
    fix = and_also(f"*** Update File: {path}", "@@", *hunk)
    [found] = judge(assay, model, finding(fix=fix))["findings"]
    assert found["gate"] == ("shape" if refused else None)


def test_the_challenge_can_only_demote(assay, shop, model):
    rulings = [{"finding": n, "stands": n != 2, "reason": "it is meant"} for n in (1, 2, 3)]
    model.rulings = [[{"text": "Let me think."}], [call("rule", rulings=rulings)]]
    report = judge(
        assay, model, finding(), postage_finding(), finding(title="x", failure_text="no"), status=1
    )

    assert [(found["verdict"], found["gate"]) for found in report["findings"]] == [
        ("confirmed", None),
        ("disputed", "challenge"),
        ("dropped", "fails"),
    ]
    assert "-ge" not in report["patch"]
    [case] = model.challenges[0]["input"]
    assert all(part in str(case) for part in ["Tidy the prices", "sh proof.sh", "got 9", "$1 * 4"])


def test_verdicts_stand_if_the_challenge_cannot_be_made(assay, shop, model):
    model.rulings = [[{"text": "No."}]] * 2
    report = judge(assay, model, finding(), status=1)
    assert report["status"] == "complete"
    assert any("challenge could not be made" in notice for notice in report["notices"])


def test_twins_are_reported_once_and_fixes_are_combined(assay, shop, model):
    twin = finding(
        title="wrong totals",
        test_files=[],
        test_command='. ./prices.sh; total 1; [ "$(total 1)" = 4 ]',
        failure_text="7",
        fix=v4a("prices.sh", "-    echo $(($1 + 6))", "+    echo $((4 * $1))"),
    )
    report = judge(assay, model, finding(), postage_finding(), twin, status=1)
    assert [found["line"] for found in report["findings"]] == [3, 8]
    assay("apply", "-", input=report["patch"], status=0)
    assert shop.read("prices.sh") == PRICES


def test_fixes_that_undo_each_other_stay_separate(assay, shop, model):
    spoiler = postage_finding()["arguments"]["fix"].replace(
        "*** End Patch", ' }\n+total() { if [ "$1" = 2 ]; then echo 8; else echo 0; fi; }\n*** End Patch'
    )
    report = judge(assay, model, finding(), postage_finding(fix=spoiler), status=1)
    assert [found["separate"] for found in report["findings"]] == [False, True]
    assert report["patch"] == report["findings"][0]["patch"]
