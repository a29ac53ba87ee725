"""Several projects in one repository: which are set up and tested, and what each command gets."""

import json
import textwrap

import pytest
from support.model import call, finish, v4a

CHECK = "import unittest, lib\nclass T(unittest.TestCase):\n    def test_it(self): assert lib.one() == 1\n"
LIB = "def one():\n    return 1\n\n\ndef two():\n    return 2\n"
NODE_LIB = "exports.one = () => 1;\n"
NODE_CHECK = "require('node:test')('one', () => require('assert').equal(require('./lib').one(), 1));\n"


def python(root):
    return {f"{root}/pyproject.toml": "[project]\n", f"{root}/lib.py": LIB, f"{root}/test_lib.py": CHECK}


def node(root):
    package = json.dumps({"name": root, "scripts": {"test": "node --test"}})
    return {f"{root}/package.json": package, f"{root}/lib.js": NODE_LIB, f"{root}/lib.test.js": NODE_CHECK}


def shell(root, section=""):
    """A project that costs next to nothing to run, and the section of .assay for it."""
    files = {f"{root}/one.sh": "echo 1\n", f"{root}/test.sh": '[ "$(sh one.sh)" = 1 ]\n'}
    return files, f'[project "{root}"]\ntest = sh test.sh\n{textwrap.dedent(section)}\n'


def shells(**sections):
    parts = [shell(root, section) for root, section in sections.items()]
    files = {path: text for each, _ in parts for path, text in each.items()}
    return {**files, ".assay": "".join(section for _, section in parts)}


def roots(report):
    return [project["root"] for project in report["projects"]]


def test_only_the_changed_project_is_tested(repo, assay, model):
    repo.branch({**python("api"), **node("web")}, {"web/lib.js": NODE_LIB + "// tidy\n", "README.md": "Hi\n"})
    report = assay.review(status=0)
    (web,) = report["projects"]
    assert (web["root"], web["test"], web["tests"]["passed"]) == ("web", "cd web && node --test", 1)
    assert report["test"] == web["test"] and report["tests"] == web["tests"]
    assert "api: Python" in model.brief() and "cd api && python3" in model.brief()
    assert assay.json("show", report["id"])["projects"] == report["projects"]


def test_a_broken_project_blocks_beside_one_that_cannot_run(repo, assay):
    base = shells(a="setup = false", b="", c="")
    repo.branch(base, {"a/one.sh": "echo 1 \n", "b/one.sh": "echo 2\n", "c/one.sh": "echo 1 \n"})
    report = assay.review("--no-model", status=1)
    (finding,) = report["findings"]
    assert (finding["path"], finding["test_command"]) == ("b/one.sh", "cd b && sh test.sh")
    assert "+echo 1" in report["diff"] and "set-up failed" in report["reason"]
    assert report["suite"] == "b: fails on head, and passes on base; c: passes on head"


def test_one_cause_that_breaks_two_projects_is_one_finding_with_one_fix(repo, assay):
    base = {**shells(a="", b=""), "a/one.sh": "cat ../one.txt\n", "b/one.sh": "cat ../one.txt\n"}
    repo.branch({**base, "one.txt": "1\n"}, {"one.txt": "2\n"})
    report = assay.review("--no-model", status=1)
    (finding,) = report["findings"]
    assert finding["test_command"] == "(cd a && sh test.sh) && (cd b && sh test.sh)"
    assert finding["path"] == "one.txt" and "+1" in report["diff"]


def test_one_proof_uses_two_projects_each_with_its_own_home_and_variables(repo, assay, model):
    section = "env = WHO={0}\nsetup = echo {0} > ~/installed"
    base = {**shells(a=section.format("A"), b=section.format("B")), "a/two.sh": "echo 2\n"}
    repo.branch(base, {"a/two.sh": "echo 3\n"})
    proof = """(cd b && [ "$WHO $(cat ~/installed)" = "B B" ]) || exit 0
        cd a && [ "$WHO $(cat ~/installed)" = "A A" ] || exit 0
        [ "$(sh two.sh)" = 2 ] || { echo "got $(sh two.sh)"; exit 1; }"""
    claim = call(
        "submit_finding",
        title="Two is three",
        severity="high",
        path="a/two.sh",
        line=1,
        explanation="It prints 3.",
        expected_because="its name",
        test_files=[],
        test_command=proof,
        failure_text="got 3",
        fix=v4a("a/two.sh", "-echo 3", "+echo 2"),
    )
    model.script([call("shell", command="find /sandbox/home -name installed | wc -l")], [claim, finish()])
    report = assay.review(status=1)
    assert model.answers(1)[0].startswith("1\n"), "b is set up only once a command enters it"
    assert [finding["verdict"] for finding in report["findings"]] == ["confirmed"] and roots(report) == ["a"]


def test_a_suite_gets_the_project_that_it_enters(repo, assay):
    base = shells(a="test = test $(cd ../b && cat ~/made) = $(sh one.sh)", b="setup = echo 1 > ~/made")
    repo.branch(base, {"a/one.sh": "echo  1\n"})
    assert assay.review("--no-model", status=0)["suite_state"] == "passes"


def test_a_fix_is_checked_against_the_suite_of_the_project_that_it_edits(repo, assay, model):
    repo.branch(
        {**shells(a="", b=""), "a/sum.sh": "echo 2\n"}, {"a/sum.sh": "echo $(($(sh ../b/one.sh) + 0))\n"}
    )
    claim = call(
        "submit_finding",
        title="The sum is short",
        severity="high",
        path="a/sum.sh",
        line=1,
        explanation="It prints 1.",
        expected_because="base",
        test_files=[],
        test_command='cd a && [ "$(sh sum.sh)" = 2 ] || { echo "got $(sh sum.sh)"; exit 1; }',
        failure_text="got 1",
        fix=v4a("b/one.sh", "-echo 1", "+echo 2"),
    )
    model.script([claim, finish()])
    (finding,) = assay.review(status=0)["findings"]
    assert (finding["verdict"], finding["gate"]) == ("disputed", "suite")


def test_an_untested_project_is_not_excused_by_a_tested_one(repo, assay):
    ruby = {"gem/Gemfile": "", "gem/lib/a.rb": "A = 1\n", "gem/test/a_test.rb": "def test_a; end\n"}
    repo.branch({**node("web"), **ruby}, {"gem/lib/a.rb": "A = 2\n", "web/lib.js": NODE_LIB + "\n"})
    reason = assay.review("--no-model", status=3)["reason"]
    assert "Ruby code in gem" in reason and "`assay init`" in reason


@pytest.mark.parametrize(
    "text, complaint",
    [
        ('[project "../up"]\ntest = true\n', "is not inside the repository"),
        ('[project "a"]\nenv = DEBUG\n', "env takes NAME=value, not 'DEBUG'"),
    ],
)
def test_a_bad_section_is_a_usage_error(repo, assay, text, complaint):
    repo.branch({".assay": text, "a/x": ""}, {"a/x": "1"})
    assert complaint in assay("review", "--no-model", status=2).stderr


def test_a_section_for_no_folder_is_pointed_out(repo, assay):
    repo.branch({".assay": '[project "backed"]\ntest = true\n', "backend/x": ""}, {"backend/x": "1"})
    assert any("no such folder" in notice for notice in assay.review("--no-model", status=3)["notices"])


def test_a_project_that_moves_takes_its_section_along(repo, assay):
    old, new = shells(a="env = ONE=1"), shells(b="env = ONE=1")
    repo.branch({**old, "a/one.sh": "echo $ONE\n"}, {**dict.fromkeys(old), **new, "b/one.sh": "echo $ONE\n"})
    assert roots(assay.review("--no-model", status=0)) == ["b"]


def test_a_script_outside_the_project_is_part_of_its_set_up(repo, assay):
    base = {**shells(a="setup = sh ../ci/setup.sh"), "ci/setup.sh": "cp ../ci/one.txt ~/one\n"}
    base |= {"ci/one.txt": "1\n", "a/one.sh": "cat ~/one\n"}
    repo.branch(base, {"ci/one.txt": "2\n", "a/one.sh": "expr $(cat ~/one) - 1\n"})
    assert assay.review("--no-model", status=0)["suite_state"] == "passes"


def test_a_pin_at_the_top_concerns_the_projects_that_go_by_it(repo, assay):
    repo.branch({**node("cli"), "cli/.nvmrc": "*\n", **node("web")}, {".nvmrc": "99\n"})
    report = assay.review("--no-model", status=0)
    assert roots(report) == ["web"] and any("99" in notice for notice in report["notices"])


def test_a_project_with_no_tests_is_not_held_to_another_s(repo, assay):
    repo.branch(
        {**node("web"), **node("cli"), "cli/lib.test.js": ""}, {"cli/lib.test.js": None, "cli/lib.js": ""}
    )
    assert roots(assay.review("--no-model", status=0)) == ["cli"]


class TestANewerFile:
    FILES, SECTION = shell("a")
    CHANGE = {"a/one.sh": "echo  1\n"}

    @pytest.mark.parametrize("base", ["", "[assay]\ntest = exit 1\n", '[project "./a/"]\nsetup = false\n'])
    def test_applies_from_the_work_tree_where_base_checks_nothing(self, repo, assay, base):
        repo.branch({**self.FILES, ".assay": base}, {"a/one.sh": "echo 2\n"})
        repo.write({".assay": self.SECTION + "[assay]\nblockAt = high\nskip = a\n"})
        report = assay.review("--no-model", status=1)
        assert any("the work tree's .assay says how" in notice for notice in report["notices"])
        assert report["block_at"] == "low"

    def test_changes_nothing_if_it_has_the_same_commands(self, repo, assay):
        same = "[assay]\ntest = exit 1\n"
        repo.branch({**self.FILES, ".assay": same}, {**self.CHANGE, ".assay": same + "blockAt = high\n"})
        report = assay.review("--no-model", status=3)
        assert report["test"] == "exit 1" and any("base's is used" in notice for notice in report["notices"])

    def test_does_not_apply_to_a_fork(self, repo, assay):
        repo.branch(
            {**self.FILES, ".assay": "[assay]\ntest = exit 1\n"}, {**self.CHANGE, ".assay": self.SECTION}
        )
        assert assay.review("--no-model", "--untrusted", status=3)["test"] == "exit 1"
        assert assay.review("--no-model", status=0)["test"] == "cd a && sh test.sh"

    @pytest.mark.parametrize(
        "text", ["[assay]\ntest = true\n", '[project "a"]\ntest =\n', '[project "a/sub"]\ntest = true\n']
    )
    def test_cannot_excuse_a_change_that_breaks_the_suite(self, repo, assay, text):
        base = {
            **self.FILES,
            "a/one.sh": "sh sub/one.sh\n",
            "a/sub/one.sh": "echo 1\n",
            ".assay": self.SECTION,
        }
        repo.branch(base, {"a/sub/one.sh": "echo 2\n", ".assay": text})
        assert assay("review", "--no-model").returncode in (1, 3)

    def test_leaves_a_project_alone_whose_suite_works(self, repo, assay):
        other, section = shell("b")
        newer = '[project "a"]\ntest = true\n' + section
        repo.branch(
            {**self.FILES, **other, ".assay": self.SECTION},
            {**self.CHANGE, "b/one.sh": "echo  1\n", ".assay": newer},
        )
        assert assay.review("--no-model", status=0)["test"] == "(cd a && sh test.sh) && (cd b && sh test.sh)"
