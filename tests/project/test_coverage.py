"""Which added lines each real runner is found to execute.

In the sources here, a line that ends in RAN or MISSED must be reported so, and no other line may be counted.
"""

import json
import os
from pathlib import Path

import pytest
from support import shop
from support.markdown import HOSTILE, assert_inert
from support.model import call, finish, v4a
from support.slow import slow
from test_runners import PACKAGE
from test_stacks import HOST_VARIABLES

HOST = {key: value for key, value in os.environ.items() if HOST_VARIABLES.fullmatch(key)}


def expected(files):
    def marked(text, word):
        return [number for number, line in enumerate(text.splitlines(), 1) if line.endswith(word)]

    ran = sum(len(marked(text, "RAN")) for text in files.values())
    missed = [{"path": path, "lines": marked(text, "MISSED")} for path, text in sorted(files.items())]
    missed = [entry for entry in missed if entry["lines"]]
    return {"lines": ran + sum(len(entry["lines"]) for entry in missed), "executed": ran, "missed": missed}


@pytest.fixture
def measure(assay, model):
    def review(command, *flags, env=None):
        model.script([finish()])
        report = assay.review(
            "--base-url", model.url, "--sandbox", "bwrap", "--test", command, *flags, env=env, status=0
        )
        assert not [notice for notice in report["notices"] if "flaky" in notice]
        return report["coverage"]

    return review


PYTHON = {
    "shop/prices.py": '''\
"""Prices."""
TYPE_CHECKING = False  # RAN
if TYPE_CHECKING:  # RAN
    import decimal

# A comment.
def total(count):  # RAN
    """Each costs 4."""
    if count < 0:  # RAN
        raise ValueError(  # MISSED
            count  # MISSED
        )
    try:  # RAN
        share = 4 / count  # RAN
        return share  # MISSED
    except ZeroDivisionError:  # RAN
        return 0  # RAN

def in_thread():  # RAN
    return 1  # RAN

def in_child():  # RAN
    return 2  # RAN
''',
    "it's a script.py": 'import sys  # RAN\nif sys.argv[1:]:  # RAN\n    print("more")  # MISSED\n',
    "shop/unused.py": "def idle():  # MISSED\n\n    return 1  # MISSED\n",
}
PYTHON_TEST = """\
import os, subprocess, sys, threading, unittest
from shop import prices

class T(unittest.TestCase):
    def test_all(self):
        assert prices.total(0) == 0 and prices.total.__doc__ == "Each costs 4."
        assert sys.gettrace() is None and sys.customized
        if not os.fork():
            prices.in_child()
            os._exit(0)
        os.wait()
        thread = threading.Thread(target=prices.in_thread)
        thread.start()
        thread.join()
        subprocess.run([sys.executable, "-I", "it's a script.py"], env={}, check=True)
"""
PYTHON_BASE = {
    "shop/__init__.py": "",
    "own/sitecustomize.py": "import sys\nsys.customized = True\n",
}
VENV = ["--setup", "python3 -m venv --without-pip .venv"]


def test_python(repo, measure):
    repo.branch(PYTHON_BASE, {**PYTHON, "test_a.py": PYTHON_TEST})
    assert measure("PYTHONPATH=own python3 -W error -m unittest", *VENV) == expected(PYTHON)


def test_python_with_monitoring(repo, measure):
    newer = sorted(Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv")).glob("versions/3.1[2-9].*"))
    if not newer:
        pytest.skip("pyenv has no Python from 3.12 on")
    repo.branch({**PYTHON_BASE, ".python-version": newer[-1].name}, {**PYTHON, "test_a.py": PYTHON_TEST})
    command = "python3 -c 'import sys; sys.monitoring' && PYTHONPATH=own python3 -m unittest"
    assert measure(command, *VENV, env=HOST) == expected(PYTHON)


APP = {"app.py": "def price(n):\n    return 4 * n\n"}
LARGER = {
    "app.py": "def price(n):\n    if n > 9:  # RAN\n        return 3 + n  # MISSED\n    return 4 * n\n",
}
APP_TEST = {
    "test_app.py": "import unittest, app\nclass T(unittest.TestCase):\n"
    "    def test_one(self): assert app.price(1) == 4\n"
}


@pytest.mark.parametrize(
    "command",
    [
        "python3 -S -m unittest",
        "mkdir copy && cp app.py test_app.py copy && cd copy && python3 -m unittest",
    ],
)
def test_what_ran_out_of_sight_is_not_missed(repo, measure, command):
    repo.branch({**APP, **APP_TEST}, LARGER)
    assert measure(command) is None


def test_each_format_shows_the_missed_lines(assay, repo, model):
    repo.branch({**APP, **APP_TEST, "run.sh": ""}, {**LARGER, "run.sh": "true\n"})
    model.script([finish()])
    report = assay.review("--test", "python3 -m unittest", status=0)
    assert report["coverage"] == {**expected(LARGER), "unmeasured": ["run.sh"]}

    shown = {name: assay("show", "--format", name).stdout for name in ("text", "markdown", "sarif", "github")}
    for text in shown.values():
        assert "1 test passed; they ran 1 of 2 changed lines, not counting 1 unmeasured file." in text
    assert "  missed  app.py: 3\n" in shown["text"] and "run.sh" in shown["text"]
    assert "- `app.py`: 3\n" in shown["markdown"]

    lines = [1, 2, 3, *range(5, 9000, 2)]
    report["coverage"]["missed"] = [{"path": path, "lines": lines} for path in [*HOSTILE, *"x" * 50]]
    report["coverage"]["unmeasured"] = list(HOSTILE)
    stored = repo.path / "review.json"
    stored.write_text(json.dumps(report))
    assert_inert(assay("show", stored, "--format", "markdown").stdout)
    text = assay("show", stored).stdout
    assert ": 1-3, 5, 7," in text and "\x1b" not in text and len(text) < 10_000


def test_a_proof_adds_its_lines(assay, repo, model):
    repo.branch({**APP, **APP_TEST}, LARGER)
    finding = call(
        "submit_finding",
        title="ten items cost 13",
        severity="high",
        path="app.py",
        line=3,
        explanation="It adds.",
        expected_because="Ten cost more than nine.",
        test_files=[],
        test_command="python3 -c 'import app; assert app.price(10) > 20, app.price(10)'",
        failure_text="AssertionError: 13",
        fix=v4a("app.py", "-        return 3 + n  # MISSED", "+        return 3 * n"),
    )
    model.script([finding, finish()])
    report = assay.review("--test", "python3 -m unittest", status=1)
    assert report["coverage"] == {"lines": 2, "executed": 2, "missed": []}


def test_a_remembered_suite_is_counted_against_each_base(repo, measure):
    unused = {"unused.py": "x = 1  # MISSED\n"}
    repo.branch({**APP, **APP_TEST}, unused)
    repo.commit(LARGER)
    assert measure("python3 -m unittest", "--base", "HEAD~") == expected(LARGER)
    assert measure("python3 -m unittest") == expected({**LARGER, **unused})
    assert measure("python3 -m unittest", "--no-cache") == expected({**LARGER, **unused})


JAVASCRIPT = {
    "src/prices.js": """\
// A comment.
function total(count) {
  if (count < 0) { // RAN
    throw new RangeError("negative"); // MISSED
  }

  return count * 4; // RAN
}
function fail() {
  total(null.count); // RAN
  return 1; // MISSED
}
module.exports = { total, fail }; // RAN
""",
    "src/unused.mjs": "export function idle() {\n  return 1; // MISSED\n}\n",
}
JAVASCRIPT_TEST = """\
const { total, fail } = require("../src/prices.js");
const assert = require("assert");
(globalThis.it || require("node:test").it)("works", () => {
  assert.equal(total(1), 4);
  assert.throws(fail);
});
"""
TYPESCRIPT = {
    "src/cart.ts": """\
interface Cart {
  count: number;
}

export function isFull(cart: Cart): boolean {
  if (cart.count > 9) { // RAN
    return true; // MISSED
  }
  return false; // RAN
}
""",
    "src/idle.ts": "type Idle = 1;\n\nexport function idle(): Idle {\n  return 1; // MISSED\n}\n",
}
TYPESCRIPT_TEST = """\
import { isFull } from "../src/cart";
it("works", () => expect(isFull({ count: 1 })).toBe(false));
"""


def test_node(repo, measure):
    repo.branch({"test/a.test.js": JAVASCRIPT_TEST}, JAVASCRIPT)
    assert measure("NODE_OPTIONS=--no-warnings node --test test/") == expected(JAVASCRIPT)


def test_a_bundle_with_no_source_map_is_not_measured(repo, measure):
    repo.branch({"test/a.test.js": JAVASCRIPT_TEST.replace("src/prices", "dist/all")}, JAVASCRIPT)
    assert measure("mkdir dist && cp src/prices.js dist/all.js && node --test test/") is None


@slow
def test_runners_that_compile_their_sources(repo, measure):
    base = {"package.json": json.dumps(PACKAGE), "test/a.test.js": JAVASCRIPT_TEST}
    repo.branch({**base, "typed/a.test.ts": TYPESCRIPT_TEST}, JAVASCRIPT)
    assert measure("npm run modules", env=HOST) == expected(JAVASCRIPT)
    assert measure("jest test/ --coverage", env=HOST)["missed"] == expected(JAVASCRIPT)["missed"]
    repo.commit(TYPESCRIPT)
    assert measure("vitest run --globals typed/", "--base", "HEAD~", env=HOST) == expected(TYPESCRIPT)


GO = {
    "prices/prices.go": """\
/*
package prices is an example.
*/
package prices

func Total(count int) int {
	if count < 0 { // RAN
		// A comment.
		panic(` // MISSED
			negative`)
	}

	return count * 4 // RAN
}

func Postage() int {
	return 5 // RAN
}
""",
    "unused/unused.go": "package unused\n\nfunc Idle() int {\n\treturn 1 // MISSED\n}\n",
}
GO_BASE = {
    "go.mod": "module example.com/a\n",
    "prices/a_test.go": 'package prices\nimport "testing"\nfunc TestTotal(t *testing.T) { Total(1) }\n',
    "cart/a_test.go": 'package cart\nimport ("testing"; "example.com/a/prices")\n'
    "func TestPostage(t *testing.T) { prices.Postage() }\n",
}


@slow
def test_go(repo, measure):
    repo.branch(GO_BASE, {**GO, "prices/a_plan9.go": "package prices\n\nfunc f() { f() }\n"})
    wanted = {**expected(GO), "unmeasured": ["prices/a_plan9.go"]}
    command = "go test ./cart && go test -coverprofile c.out ./prices && grep -q prices.go c.out"
    assert measure(command, env=HOST) == wanted


@slow
def test_a_proof_in_go_adds_its_lines(assay, repo, model):
    repo.branch(GO_BASE, GO)
    proof = (
        'package main\nimport "example.com/a/unused"\n'
        "func main() { if n := unused.Idle(); n > 0 { panic(n * 77) } }\n"
    )
    finding = shop.finding(
        path="unused/unused.go",
        test_files=[{"path": "proof/main.go", "content": proof}],
        test_command="go run ./proof",
        failure_text="panic: 77",
        fix=v4a("unused/unused.go", "-\treturn 1 // MISSED", "+\treturn 0"),
    )
    model.script([finding, finish()])
    report = assay.review("--base-url", model.url, "--sandbox", "bwrap", env=HOST, status=1)
    assert [missed["path"] for missed in report["coverage"]["missed"]] == ["prices/prices.go"]
