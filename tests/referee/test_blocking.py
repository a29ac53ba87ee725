"""A block needs a controlled experiment, and a true bug passes the gates. The model is scripted."""

import pytest
from support.faults import verdicts
from support.model import finish, text_of, v4a
from support.network import DIAL_NOBODY
from support.shop import BASE, HEAD, PRICES, SUITE, TOTAL_BUG, finding

UNITTEST = ("--test", "python3 -B -m unittest -v")
CODE = "def double(x):\n    return 2 * x\n\n\ndef half(x):\n    return x // 2\n"
WRONG = CODE.replace("2 * x", "2 + x")


def case(check):
    return f"import unittest, maths\n\nclass T(unittest.TestCase):\n    def test_it(self):\n        {check}\n"


PROJECT = {"maths.py": CODE, "test_old.py": case("assert maths.double(2) == 4")}
TRIPLE = "\n\ndef triple(x):\n    return 3 + x\n"


def python_finding(expression, want, got, fix, module="maths", **changes):
    proof = f"import {module} as m; x = {expression}; print('got', x); assert x == {want}"
    arguments = {"test_files": [], "test_command": f'python3 -B -c "{proof}"', "failure_text": f"got {got}"}
    return finding(**{"path": "maths.py", "fix": fix, **arguments, **changes})


def test_a_new_test_blocks_if_it_passes_on_bases_code(assay, repo):
    repo.branch(PROJECT, {"maths.py": WRONG, "test_new.py": case("assert maths.double(3) == 6")})
    report = assay.review("--no-model", *UNITTEST, status=1)
    assert "+    return 2 * x" in report["patch"] and "test_new" not in report["patch"]


def test_an_old_test_blocks_beside_new_ones_that_base_cannot_pass(assay, repo):
    head = {
        "maths.py": CODE.replace("2 * x", "3 * x") + TRIPLE,
        "test_new.py": case("assert maths.triple(0) == 3"),
    }
    repo.branch(PROJECT, head)
    assert "test_old" in assay.review("--no-model", *UNITTEST, status=1)["findings"][0]["explanation"]


def test_a_red_example_that_the_author_adds_to_a_document_is_a_new_test(assay, repo):
    example = ">>> import maths\n>>> maths.double(2)\n4\n"
    repo.branch(
        {"maths.py": CODE, "use.rst": example},
        {"maths.py": CODE + TRIPLE, "use.rst": example + ">>> maths.triple(2)\n6\n"},
    )
    report = assay.review("--no-model", "--test", "python3 -B -m doctest use.rst", status=3)
    assert not report["findings"]


def test_the_authors_own_red_test_blocks_only_once_a_fix_turns_it_green(assay, repo, model):
    repo.branch(PROJECT, {"maths.py": CODE + TRIPLE, "test_new.py": case("assert maths.triple(2) == 6")})
    report = assay.review(*UNITTEST, status=3)
    assert "test_new" in report["reason"] and not report["findings"]

    model.script(
        [
            python_finding("m.triple(2)", 6, 5, v4a("maths.py", "-    return 3 + x", "+    return 3 * x")),
            finish(),
        ]
    )
    report = assay.review(*UNITTEST, status=1)
    assert (report["status"], verdicts(report), report["suite_state"]) == (
        "complete",
        ["confirmed"],
        "broken",
    )


def test_a_suite_is_run_again_before_it_blocks_again(assay, repo, model):
    repo.branch(PROJECT, {"maths.py": CODE.replace("2 * x", "3 * x")})
    first, again = assay.review(*UNITTEST, status=1), assay.review(*UNITTEST, status=1)
    assert again["id"] != first["id"] and len(model.requests) == 1


def test_a_dismissed_breakage_covers_only_its_own_cause(assay, repo):
    repo.branch(
        {**PROJECT, "test_old.py": case("assert maths.double(4) + maths.half(4) == 10")}, {"maths.py": WRONG}
    )
    assay("dismiss", assay.review("--no-model", *UNITTEST, status=1)["findings"][0]["id"], status=0)
    repo.commit({"more.py": "MORE = 1\n"})
    assert verdicts(assay.review("--no-model", *UNITTEST, status=0)) == ["dismissed"]

    repo.git("checkout", "-qb", "other", "main")
    repo.commit({"maths.py": CODE.replace("// 2", "// 3")})
    assay("dismiss", assay.review("--no-model", *UNITTEST, status=1)["findings"][0]["id"], status=0)
    assert verdicts(assay.review("--no-model", *UNITTEST, status=0)) == ["dismissed"]


@pytest.mark.parametrize(
    "head, module, function",
    [
        ({"maths.py": None, "sums.py": WRONG}, "sums", "double"),
        ({"maths.py": None, "lib/maths.py": WRONG}, "lib.maths", "double"),
        ({"maths.py": WRONG.replace("double", "twice")}, "maths", "twice"),
        ({"maths.py": None, "sums.py": WRONG.replace("double", "twice")}, "sums", "twice"),
    ],
    ids=["a file", "a folder", "a function", "both"],
)
@pytest.mark.parametrize(
    "on_base, verdict", [(WRONG, "pre-existing"), (CODE, "confirmed")], ids=["old", "new"]
)
def test_a_rename_does_not_make_an_old_bug_new(assay, repo, model, head, module, function, on_base, verdict):
    padding = "".join(f"CONSTANT_{n} = {n}\n" for n in range(9))
    repo.branch(
        {"maths.py": on_base + padding}, {path: text and text + padding for path, text in head.items()}
    )
    path = module.replace(".", "/") + ".py"
    fix = v4a(path, "-    return 2 + x", "+    return 2 * x")
    model.script([python_finding(f"m.{function}(3)", 6, 5, fix, module, path=path), finish()])
    assert verdicts(assay.review("--no-challenge")) == [verdict]


def test_undoing_a_dismissal_does_not_make_an_old_bug_new(assay, repo, model):
    repo.branch({**BASE, **HEAD}, {"prices.sh": HEAD["prices.sh"] + "# More.\n"})
    model.script([finding(), finish()])
    name = assay.review(status=0)["findings"][0]["id"]
    assay("dismiss", name, status=0)
    assay.review(status=0)
    assay("dismiss", "--undo", name, status=0)
    assert verdicts(assay.review(status=0)) == ["pre-existing"]
    repo.write({"other.sh": "true\n"})
    assay.review("--worktree", status=0)


def test_a_timeout_on_base_teaches_nothing(assay, repo, model):
    repo.branch({**BASE, "prices.sh": TOTAL_BUG, "wait.sh": "sleep 60\n"}, {"wait.sh": "true\n"})
    model.script([finding(test_command="sh wait.sh; sh proof.sh"), finish()], [finish()])
    assert verdicts(assay.review("--test-timeout", "3", status=3)) == ["unjudged"]


def test_a_proof_that_fails_for_want_of_a_service_proves_nothing(assay, repo, model):
    repo.branch({"maths.py": CODE}, {"maths.py": CODE.replace("return 2 * x", DIAL_NOBODY)})
    fix = v4a("maths.py", f"-    {DIAL_NOBODY}", "+    return 2 * x")
    model.script([python_finding("m.double(2)", 4, 0, fix, failure_text="ConnectionRefusedError"), finish()])
    report = assay.review(status=3)
    assert verdicts(report) == ["unjudged"] and "the sandbox" in report["reason"]


def test_a_suite_may_require_a_clean_tree(assay, shop, model):
    model.script([finding(), finish()])
    assert verdicts(assay.review("--test", f"{SUITE} && git diff --exit-code", status=1)) == ["confirmed"]


def test_tests_with_random_names_dispute_no_fix(assay, shop, model):
    model.script([finding(), finish()])
    suite = "echo \"ok 1 - key $(cat /proc/sys/kernel/random/uuid)\"; echo 'not ok 2 - old'; false"
    assert verdicts(assay.review("--test", suite, status=1)) == ["confirmed"]


def test_output_is_quoted_as_the_model_saw_it(assay, shop, model):
    command = "printf 'caf\\351 '; sh proof.sh"
    model.script([finding(test_command=command, failure_text="caf\ufffd got 9"), finish()])
    assert verdicts(assay.review(status=1)) == ["confirmed"]


def test_a_deleted_script_comes_back_executable(assay, repo, model):
    repo.write({"run.sh": "#!/bin/sh\necho hi\n"})
    (repo.path / "run.sh").chmod(0o755)
    repo.branch({**BASE, "main.sh": "./run.sh || exit 1\n"}, {"run.sh": None})
    fix = "*** Begin Patch\n*** Add File: run.sh\n+#!/bin/sh\n+echo hi\n*** End Patch\n"
    model.script(
        [finding(test_files=[], test_command="sh main.sh", failure_text="not found", fix=fix), finish()]
    )
    assay.review(status=1)
    assay("apply", status=0)
    assert (repo.path / "run.sh").stat().st_mode & 0o100


LINE = '    if [ "$1" -{} 10 ]; then echo 0; else echo {}; fi'


def postage(items, want, got, fixed, **changes):
    command = f'. ./prices.sh; echo "postage $(postage {items})"; [ "$(postage {items})" = {want} ]'
    fix = v4a("prices.sh", "-" + LINE.format("gt", 6), "+" + LINE.format(*fixed))
    claim = {"title": f"postage for {items}", "test_command": command, "failure_text": f"postage {got}"}
    return finding(**{**claim, "test_files": [], "fix": fix, **changes})


@pytest.mark.parametrize("title", ["postage for 1", "both faults of postage"])
def test_conflicting_fixes_get_one_turn_to_be_merged(assay, repo, model, title):
    repo.branch(
        {**BASE, "tests/run.sh": "true\n"},
        {"prices.sh": PRICES.replace("-ge", "-gt").replace("echo 5", "echo 6")},
    )
    first = [postage(10, 0, 6, ("ge", 7)), postage(1, 5, 6, ("gt", 5)), finish()]
    model.script(first, [postage(1, 5, 6, ("ge", 5), title=title)])
    report = assay.review(status=1)
    assert "These fixes conflict" in text_of(model.reviews[-1]["input"][-1]) and len(model.reviews) == 2
    assert [(found["verdict"], found["separate"]) for found in report["findings"]] == [
        ("confirmed", False)
    ] * 2
    assert "may hold" not in assay("apply", "--check", status=0).stdout
    (other,) = [found["id"] for found in report["findings"] if not found["merged"]]
    assay("dismiss", other, "--reason", "It is meant.", status=0)
    assert f"may hold that of {other}, which is dismissed" in assay("apply", status=0).stdout
    assert repo.read("prices.sh") == PRICES


def test_the_reviewer_and_the_challenge_share_one_definition(assay, shop, model):
    model.script([finding(), finish()])
    assay.review(status=1)
    texts = [str(requests[0]) for requests in (model.reviews, model.challenges)]
    definitions = {text[text.index("A bug is") :].split("\\n")[0] for text in texts}
    assert len(definitions) == 1 and "{bug}" not in str(texts)


def test_a_test_script_that_moves_blocks_nothing(assay, repo):
    repo.branch(BASE, {"tests/run.sh": None, "checks/run.sh": BASE["tests/run.sh"]})
    assay.review("--no-model", status=3)


def test_a_quiet_runner_blocks_too(assay, repo):
    tests = {"test_half.py": case("assert maths.half(4) == 2")}
    repo.branch({**PROJECT, **tests}, {"maths.py": CODE.replace("2 * x", "3 * x")})
    assert assay.review("--no-model", "--test", "python3 -B -m unittest", status=1)["patch"]


def test_a_failure_counts_even_if_the_command_hides_it(assay, repo):
    repo.branch(PROJECT, {"maths.py": CODE.replace("2 * x", "3 * x")})
    assay.review("--no-model", "--test", f"{UNITTEST[1]} 2>&1 | cat", status=1)
    assay("verify", status=1)


@pytest.mark.parametrize(
    "command, head",
    [
        (
            "cd app && sh check.sh",
            {"app/check.sh": None, "app/a.sh": None, "lib/check.sh": "sh a.sh\n", "lib/a.sh": ":\n"},
        ),
        ("sh app/a.sh", {".assay": "[assay]\ntest = touch made && sh app/a.sh\n", "app/a.sh": "cat made\n"}),
    ],
    ids=["its folder is renamed", "a step is added"],
)
def test_a_command_that_the_change_outdates_blocks_nothing(assay, repo, command, head):
    repo.branch(
        {".assay": f"[assay]\ntest = {command}\n", "app/check.sh": "sh a.sh\n", "app/a.sh": ":\n"}, head
    )
    assert "how it must be run" in assay.review("--no-model", status=3)["reason"]


def test_a_dismissed_breakage_needs_no_test_name_to_last(assay, repo):
    repo.branch(BASE, {"prices.sh": PRICES.replace("echo 5", "echo 6")})
    assay("dismiss", assay.review("--no-model", status=1)["findings"][0]["id"], status=0)
    repo.commit({"more.sh": "true\n"})
    assert verdicts(assay.review("--no-model", status=0)) == ["dismissed"]
    repo.commit({"prices.sh": PRICES.replace("* 4", "* 5")})
    assay.review("--no-model", status=1)
