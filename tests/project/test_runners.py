"""Each real runner, on a project with two tests that pass and one that is skipped, under several commands."""

import json
import os
import shutil

import pytest
from support.assay import ROOT
from support.model import finish
from support.slow import cases
from test_stacks import HOST_VARIABLES

UNITTEST = """\
import unittest
class T(unittest.TestCase):
    def test_one(self): print("noise")
    def test_two(self): "A title."
    @unittest.skip("later")
    def test_three(self): pass
"""
JS = 'describe("s", () => { it("one", () => {}); it("two", () => {}); it.skip("three", () => {}); });\n'
PACKAGE = {
    "scripts": {"test": "jest test/", "modules": "NODE_OPTIONS=--experimental-vm-modules jest test/"},
    "devDependencies": {"jest": "29.7.0", "mocha": "10.8.2", "vitest": "2.1.9"},
}

# name -> (the program it needs, a project to start from, more files, commands; None is the detected one)
PROJECTS = {
    "python": (
        "python3",
        None,
        {
            "requirements.txt": "django\n",
            "manage.py": "import os, sys\nfrom django.core.management import execute_from_command_line\n"
            "os.environ['DJANGO_SETTINGS_MODULE'] = 'settings'\nexecute_from_command_line(sys.argv)\n",
            "settings.py": "SECRET_KEY = 'x'\n",
            "test_a.py": UNITTEST,
            "junit.xml": "<testsuite><testcase name='committed'/></testsuite>",
        },
        [
            None,
            "python3 manage.py test",
            "python3 -m unittest",
            "pytest >/dev/null",
            "pytest -p no:junitxml",
            "pytest -k one && pytest -k 'not one'",
        ],
    ),
    "node": (
        "npm",
        None,
        {
            "package.json": json.dumps(PACKAGE),
            "test/a.test.js": JS,
            "own/a.test.js": 'const { describe, it } = require("node:test");\n' + JS,
        },
        [
            None,
            "npm test >/dev/null 2>&1",
            "npm run modules",
            "npx vitest run --globals test/ >/dev/null",
            "NODE_OPTIONS= vitest run --globals test/",
            "mocha --reporter dot >/dev/null",
            "mocha --expose-gc --parallel >/dev/null",
            "node --test own/ >/dev/null",
            "node --test --test-reporter=dot own/",
            "NODE_OPTIONS= node --test own/",
        ],
    ),
    "go": (
        "go",
        None,
        {
            "go.mod": "module example.com/a\n",
            "a_test.go": 'package a\nimport "testing"\nfunc TestOne(t *testing.T) { print("noise") }\n'
            "func TestTwo(t *testing.T) {}\nfunc TestThree(t *testing.T) { t.Skip() }\n",
        },
        [None, "go test -json ./..."],
    ),
    "rust": (
        "cargo",
        None,
        {
            "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\n',
            "src/lib.rs": "#[test]\nfn one() {}\n#[test]\nfn two() {}\n#[test]\n#[ignore]\nfn three() {}\n",
        },
        [None, "cargo test -q"],
    ),
    "cmake": (
        "cmake",
        None,
        {
            "CMakeLists.txt": "project(a NONE)\nenable_testing()\nadd_test(one true)\nadd_test(two true)\n"
            "add_test(three false)\nset_tests_properties(three PROPERTIES SKIP_RETURN_CODE 1)\n"
        },
        [None],
    ),
    "maven": (
        "mvn",
        "maven",
        {
            "src/test/java/labels/LabelsTest.java": "package labels;\nimport org.junit.*;\n"
            "public class LabelsTest {\n@Test public void one() {}\n@Test public void two() {}\n"
            "@Ignore @Test public void three() {}\n}\n"
        },
        ["mvn -o -q test >/dev/null"],
    ),
}


@pytest.mark.parametrize("name", cases(PROJECTS, "python", "node", "go", "maven"))
def test_passed_and_skipped_tests_are_counted(assay, repo, model, name):
    program, project, files, commands = PROJECTS[name]
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    if project:
        shutil.copytree(ROOT / "tests/projects" / project, repo.path, dirs_exist_ok=True)
    repo.branch(files, {"change.ini": "1\n"})
    host = {key: value for key, value in os.environ.items() if HOST_VARIABLES.fullmatch(key)}

    counts = {}
    for command in commands:
        flags = ["--test", command] if command else []
        model.script([finish()])
        tests = assay.review("--base-url", model.url, "--sandbox", "bwrap", *flags, env=host, status=0)[
            "tests"
        ]
        counts[command] = tests and (tests["passed"], tests["failed"], tests["skipped"])
    assert counts == dict.fromkeys(commands, (2, 0, 1))


# name -> (files, the command, what the reason quotes)
BLIND = {
    "unittest finds nothing": ({"tests/unit/test_a.py": UNITTEST}, "python3 -m unittest", "Ran 0 tests"),
    "a module fails on import": (
        {"test_a.py": "import absent\n" + UNITTEST},
        "python3 -m unittest",
        "No module named 'absent'",
    ),
    "the process exits on import": (
        {"test_a.py": "import os\nos._exit(0)\n" + UNITTEST},
        "python3 -m unittest",
        "unittest exited before",
    ),
    "a Node test file exits on import": (
        {"test_a.py": UNITTEST, "web/a.test.js": 'process.exit(0);\nrequire("node:test")("a", () => {});\n'},
        "node --test web",
        "skipped",
    ),
    "Make takes a folder for its target": (
        {"test/test_a.py": UNITTEST, "Makefile": "test:\n\tpython3 test/test_a.py\n"},
        "make test",
        "is up to date",
    ),
    "another project's suite": (
        {"test_a.py": "import app\n" + UNITTEST, "web/a.test.js": 'require("node:test")("a", () => {});\n'},
        "node --test web",
        "test_a.py",
    ),
}


@pytest.mark.parametrize("case", BLIND)
def test_a_suite_that_never_tried_the_change_leaves_the_review_incomplete(assay, repo, model, case):
    files, command, quoted = BLIND[case]
    repo.branch({"app.py": "x = 1\n", **files}, {"app.py": "x = 2\n"})
    model.script([finish()])
    assert quoted in assay.review("--test", command, status=3)["reason"]
