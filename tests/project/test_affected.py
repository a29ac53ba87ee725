"""Real runners take the narrowed command, and run just the tests that a change reaches.

Runners that need a registry or a long first build are left to tests/perf/selection.py.
"""

import json
import os
import shutil

import pytest
from test_stacks import HOST_VARIABLES


def python(name):
    return (
        f"import unittest, {name}\nclass T(unittest.TestCase):\n    def test_it(self): assert {name}.N == 1\n"
    )


def javascript(name):
    return (
        'const { test } = require("node:test");\n'
        f'test("{name}", () => require("assert").equal(require("../{name}"), 1));\n'
    )


def crate(name, value, needs=""):
    return {
        f"{name}/Cargo.toml": f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n'
        f"[lib]\ndoctest = false\n[dependencies]\n{needs}\n",
        f"{name}/src/lib.rs": f"pub const N: u8 = {value};\n#[test]\nfn {name}() {{ assert_eq!(N, 1); }}\n",
    }


FACTORY = """\
import unittest
def make(module):
    class T(unittest.TestCase):
        def runTest(self): assert module.N == 1
    return T
"""

# In each, b takes its number from a, and c stands alone. name -> (the program it needs, base, a fault in a)
PROJECTS = {
    "unittest": (
        "python3",
        {"a.py": "N = 1\n", "b.py": "from a import N\n", "c.py": "N = 1\n"}
        | {f"tests/test_{name}.py": python(name) for name in "abc"},
        {"a.py": "N = 2\n"},
    ),
    "unittest with a factory": (
        "python3",
        {"a.py": "N = 1\n", "b.py": "from a import N\n", "c.py": "N = 1\n"}
        | {f"tests/test_{name}.py": python(name) for name in "ac"}
        | {"cases.py": FACTORY, "tests/test_b.py": "import b, cases\nT = cases.make(b)\n"},
        {"a.py": "N = 2\n"},
    ),
    "node": (
        "node",
        {
            "package.json": json.dumps({"scripts": {"test": "node --test"}}),
            "a.js": "module.exports = 1;\n",
            "b.js": 'module.exports = require("./a");\n',
            "c.js": "module.exports = 1;\n",
        }
        | {f"test/{name} $x.test.js": javascript(name) for name in "abc"},
        {"a.js": "module.exports = 2;\n"},
    ),
    "cargo": (
        "cargo",
        {"Cargo.toml": '[workspace]\nmembers = ["a", "b", "c"]\nresolver = "2"\n'}
        | crate("a", 1)
        | crate("b", "a::N", 'a = { path = "../a" }')
        | crate("c", 1),
        crate("a", 2),
    ),
}


@pytest.mark.parametrize("name", PROJECTS)
def test_a_fault_fails_the_tests_that_reach_it_and_no_other_runs(assay, repo, name):
    program, base, fault = PROJECTS[name]
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    repo.branch(base, fault)
    host = {key: value for key, value in os.environ.items() if HOST_VARIABLES.fullmatch(key)}

    report = assay.review("--no-model", "--sandbox", "bwrap", "--tests", "affected", env=host, status=1)

    assert report["tests"] == {"passed": 0, "failed": 2, "skipped": 0, "selection": "affected"}
