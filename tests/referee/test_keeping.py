"""Confirmed fixes stay in the combined patch, and proofs are worth keeping. The model is scripted."""

import shutil

import pytest
from support import wire
from support.model import call, finish, text_of, v4a

RIGHT = "import os\n\n\ndef area(w, h):\n    return w * h + 0\n\n\ndef root(x):\n    return int(x**0.5)\n"
AREA, ROOT = "    return w * h + 0", "    return int(x**0.5)"
WRONG_AREA, WRONG_ROOT = "    return abs(w) * h + (h == 7)", "    return x // 2"
WRONG = RIGHT.replace(AREA, WRONG_AREA).replace(ROOT, WRONG_ROOT)
# Like a compiler, it refuses a second import of one module.
LINT = 'test -z "$(grep ^import maths.py | sort | uniq -d)" && '


def claim(title, command, text, fix, files=(), path="maths.py"):
    words = {"explanation": "It is wrong.", "expected_because": "Base was right.", "severity": "high"}
    test_files = [{"path": name, "content": content} for name, content in dict(files).items()]
    proof = {"test_files": test_files, "test_command": command, "failure_text": text}
    return call("submit_finding", title=title, path=path, line=5, fix=fix, **words, **proof)


def inline(expression, want, *hunk):
    command = f"{LINT}python3 -B -c 'from maths import *; assert {expression} == {want}'"
    return claim(expression, command, "AssertionError", v4a("maths.py", *hunk))


def area_fix(line):
    return f"-{WRONG_AREA}", f"+    return {line}"


SIGN, SEVEN = ("area(-1, 2)", -2), ("area(1, 7)", 7)
COMBINATIONS = {
    "one line": [inline(*SIGN, *area_fix("w * h + (h == 7)")), inline(*SEVEN, *area_fix("abs(w) * h"))],
    "the later covers both": [
        inline(*SIGN, *area_fix("w * h + (h in [7])")),
        inline(*SEVEN, *area_fix("h * w")),
    ],
    "one import": [
        inline(*SEVEN, "+import math", " import os", "@@", *area_fix("math.prod([w, h])")),
        inline(
            "root(9)", 3, " import os", "+import math", "@@", f"-{WRONG_ROOT}", "+    return math.isqrt(x)"
        ),
    ],
}


@pytest.mark.parametrize("findings", COMBINATIONS.values(), ids=COMBINATIONS)
def test_fixes_that_collide_are_kept_without_a_turn(assay, repo, model, findings):
    repo.branch({"maths.py": RIGHT}, {"maths.py": WRONG})
    model.script([*findings, finish()])
    report = assay.review("--test", "", status=1)
    assert [found["separate"] for found in report["findings"]] == [False, False] and len(model.reviews) == 1
    assert "Not fixed" not in assay("apply", status=0).stdout
    for found in report["findings"]:
        assay("sandbox", "--worktree", "--", "bash", "-c", found["test_command"], status=0)


def test_fixes_that_undo_each_other_go_back_to_the_model(assay, repo, model):
    repo.branch({"maths.py": RIGHT}, {"maths.py": WRONG})
    mend_root = ("root(9)", 3, f"-{WRONG_ROOT}", f"+{ROOT}")
    model.script(
        [inline(*SEVEN, *area_fix("w * h")), inline(*mend_root, "+area = None"), finish()],
        [inline(*mend_root, "+)"), finish()],
        [inline(*mend_root), finish()],
    )
    report = assay.review("--test", "", status=1)
    assert "These fixes conflict" in text_of(model.reviews[1]["input"][-1]) and len(model.reviews) == 3
    assert [found["separate"] for found in report["findings"]] == [False, False]


def case(check, start=""):
    body = f"class T(unittest.TestCase):\n    def test_it(self):\n        {check}\n"
    return f"import unittest, maths\n{start}\n{body}"


def as_test(path, expression, want, *hunk, start=""):
    files = {path: case(f"assert maths.{expression} == {want}", start)}
    return claim(path, f"python3 -B -m unittest {path}", "AssertionError", v4a("maths.py", *hunk), files)


def review_maths(assay, repo, model, command, *findings):
    old = {"tests/__init__.py": "", "tests/test_old.py": case("assert maths.area(2, 2) == maths.root(4) * 2")}
    repo.branch({"maths.py": RIGHT, **old}, {"maths.py": WRONG})
    model.script([*findings, finish()])
    report = assay.review("--test", command, status=1)
    assert {found["verdict"] for found in report["findings"]} == {"confirmed"}
    return report, {found["title"]: found["in_suite"] for found in report["findings"]}


def test_the_suites_own_run_shows_which_proofs_it_collects(assay, repo, model):
    kept = as_test("tests/test_area.py", *SEVEN, *area_fix("w * h"))
    stray = as_test("tests/root_check.py", "root(9)", 3, f"-{WRONG_ROOT}", f"+{ROOT}")
    report, facts = review_maths(assay, repo, model, "python3 -B -m unittest -v", kept, stray)

    assert facts == {"tests/test_area.py": True, "tests/root_check.py": False}
    assert [event["purpose"] for event in wire.trail(repo, report, "command")].count("suite") <= 3
    ids = {found["title"]: found["id"] for found in report["findings"]}
    said = assay("apply", "--with-tests", status=0).stdout
    assert said.count("No test to keep") == 1 and f"No test to keep for {ids['tests/root_check.py']}" in said


def test_a_quiet_runner_is_read_by_its_counts(assay, repo, model):
    kept = as_test("tests/test_area.py", *SEVEN, *area_fix("w * h"))
    command = inline("root(9)", 3, f"-{WRONG_ROOT}", f"+{ROOT}")
    _, facts = review_maths(assay, repo, model, "python3 -B -m unittest", kept, command)
    assert facts == {"tests/test_area.py": True, "root(9)": False}
    assert "its proof is only a command" in assay("apply", "--with-tests", status=0).stdout


def test_a_proof_that_upsets_the_suite_does_not_cost_the_bug(assay, repo, model):
    rude = as_test("tests/test_area.py", *SEVEN, *area_fix("w * h"), start="maths.root = None")
    _, facts = review_maths(assay, repo, model, "python3 -B -m unittest -v", rude)
    assert facts == {"tests/test_area.py": False}


@pytest.mark.parametrize("tests", ["all", "affected"])
def test_a_proof_cannot_hide_what_its_fix_breaks(assay, repo, model, tests):
    old = {"tests/__init__.py": "", "tests/test_old.py": case("assert maths.root(4) == 2")}
    repo.branch({"maths.py": RIGHT, **old}, {"maths.py": WRONG})
    breaks_root = (*area_fix("w * h"), "@@", f"-{WRONG_ROOT}", "+    return 0")
    model.script(
        [as_test("tests/test_area.py", *SEVEN, *breaks_root, start="maths.root = lambda x: 2"), finish()],
        [finish()],
    )
    report = assay.review("--test", "python3 -B -m unittest -v", "--tests", tests, status=0)
    assert [found["verdict"] for found in report["findings"]] == ["disputed"]


@pytest.mark.skipif(not shutil.which("node", path="/usr/bin"), reason="node is not installed")
@pytest.mark.parametrize("tests", ["all", "affected"])
def test_node_collects_a_proof(assay, repo, model, tests):
    def test(module, check):
        body = f"require('assert').equal(require('../{module}')(3), {check})"
        return f"require('node:test')('it', () => {body});\n"

    right, wrong = "module.exports = (x) => x * 2;", "module.exports = (x) => x + 2;"
    others = {f"test/{n}.test.js": test("same", 3) for n in range(3)}
    repo.branch(
        {"package.json": '{"scripts": {"test": "node --test"}}', "same.js": "module.exports = (x) => x;\n"}
        | {"twice.js": right + "\n", "test/twice.test.js": test("twice", "require('../twice')(3)"), **others},
        {"twice.js": wrong + "\n"},
    )
    fix = v4a("twice.js", f"-{wrong}", f"+{right}")
    files = {"test/three.test.js": test("twice", 6)}
    model.script(
        [claim("adds", "node --test test/three.test.js", "5 == 6", fix, files, "twice.js"), finish()]
    )
    assert assay.review("--tests", tests, status=1)["findings"][0]["in_suite"] is True


@pytest.mark.parametrize("command", ["python3 -m unittest -v", "python3 -m unittest"])
@pytest.mark.parametrize(
    ("path", "collected"), [("tests/test_area.py", True), ("tests/in/test_area.py", False)]
)
def test_a_proof_is_tried_alone_where_the_whole_suite_does_not_run(
    assay, repo, model, command, path, collected
):
    others = {f"tests/test_{n}.py": case("pass").replace(", maths", "") for n in range(3)}
    old = {"tests/__init__.py": "", "tests/test_old.py": case("assert maths.root(4) == 2"), **others}
    repo.branch({"maths.py": RIGHT, **old}, {"maths.py": WRONG})
    model.script([as_test(path, *SEVEN, *area_fix("w * h")), finish()])

    report = assay.review("--test", command, "--tests", "affected", status=1)

    assert [found["in_suite"] for found in report["findings"]] == [collected]
    assert "suite" not in [event["purpose"] for event in wire.trail(repo, report, "command")]
