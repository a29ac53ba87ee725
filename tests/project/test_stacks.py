"""A small project per stack, with a real dependency: a planted bug is confirmed with no configuration.

The model is scripted. Toolchains and registries are the real ones, found as they would be for a user. Set-up
runs on base, so each proof that fails on head also shows that the layer holds none of the project's own code.
"""

import os
import re
import shutil
from dataclasses import dataclass

import pytest
from support.assay import ROOT
from support.model import call, finish, v4a
from support.slow import cases


@dataclass
class Bug:
    program: str  # that the host must have
    stack: str
    path: str
    right: str
    wrong: str
    proof: tuple[str, str]
    command: str
    failure_text: str


BUGS = {
    "python": Bug(
        "python3",
        "Python (pip, pytest)",
        "src/releases/__init__.py",
        "max(names, key=Version.parse)",
        "max(names)",
        (
            "tests/test_proof.py",
            "from releases import latest\n\ndef test_ten():\n"
            "    assert latest(['1.9.0', '1.10.0']) == '1.10.0'\n",
        ),
        "python3 -m pytest -q tests/test_proof.py",
        "'1.9.0' == '1.10.0'",
    ),
    "node": Bug(
        "npm",
        "Node (npm, node --test)",
        "index.js",
        "Math.ceil",
        "Math.floor",
        (
            "test/proof.test.js",
            'import assert from "node:assert";\nimport { seconds } from "../index.js";\n'
            'assert.strictEqual(seconds("1500ms"), 2);\n',
        ),
        "node --test test/proof.test.js",
        "1 !== 2",
    ),
    "go": Bug(
        "go",
        "Go",
        "pins.go",
        ">= 0",
        "> 0",
        (
            "proof_test.go",
            'package pins\n\nimport "testing"\n\nfunc TestSame(t *testing.T) {\n'
            '\tif got := Satisfies("v1.0.0", "v1.0.0"); !got {\n\t\tt.Errorf("got %v", got)\n\t}\n}\n',
        ),
        "go test -run '^TestSame$' .",
        "got false",
    ),
    "rust": Bug(
        "cargo",
        "Rust (Cargo)",
        "src/lib.rs",
        "format(number)",
        "format(number.unsigned_abs())",
        ("tests/proof.rs", "#[test]\nfn sign() {\n    assert_eq!(columns::width(-12), 3);\n}\n"),
        "cargo test --test proof",
        "left: 2",
    ),
    "cmake": Bug(
        "cmake",
        "C and C++ (CMake)",
        "settings.c",
        "<= 65535",
        "< 65535",
        (
            "proof.c",
            '#include <stdio.h>\n#include "settings.h"\nint main(void)\n{\n'
            '\tint port = settings_port("{\\"port\\": 65535}");\n'
            '\tprintf("port %d\\n", port);\n\treturn port != 65535;\n}\n',
        ),
        "cc -g -fsanitize=address,undefined proof.c settings.c -lcjson -o /tmp/proof && /tmp/proof",
        "port -1",
    ),
    "maven": Bug(
        "mvn",
        "Java (Maven)",
        "src/main/java/labels/Labels.java",
        "defaultIfBlank",
        "defaultIfEmpty",
        (
            "src/test/java/labels/ProofTest.java",
            "package labels;\npublic class ProofTest {\n    @org.junit.Test public void blank() {\n"
            '        org.junit.Assert.assertEquals("untitled", Labels.shown(" "));\n    }\n}\n',
        ),
        "mvn -o -B -q test -Dtest=ProofTest",
        "but was:<[ ]>",
    ),
}

# What leads to the host's toolchains, mirrors and certificates.
HOST_VARIABLES = re.compile(
    r"HOME|PATH|(PYENV|PIP|NVM|NODE|NPM|GO|RUSTUP|CARGO|JAVA|SSL).*|\w+_PROXY", re.IGNORECASE
)


def finding(bug, line):
    return call(
        "submit_finding",
        title="The planted bug",
        severity="high",
        path=bug.path,
        line=1,
        explanation="The result is wrong.",
        expected_because="The function's comment says so.",
        test_files=[{"path": bug.proof[0], "content": bug.proof[1]}],
        test_command=bug.command,
        failure_text=bug.failure_text,
        fix=v4a(bug.path, "-" + line.replace(bug.right, bug.wrong), "+" + line),
    )


@pytest.mark.parametrize("project", cases(BUGS, "maven", "go"))
def test_a_planted_bug_is_confirmed_and_patched(assay, repo, model, project):
    bug = BUGS[project]
    if not shutil.which(bug.program):
        pytest.skip(f"{bug.program} is not installed")
    shutil.copytree(ROOT / "tests/projects" / project, repo.path, dirs_exist_ok=True)
    right = repo.read(bug.path)
    repo.branch({}, {bug.path: right.replace(bug.right, bug.wrong)})
    [line] = [line for line in right.splitlines() if bug.right in line]
    model.script([finding(bug, line), finish()])
    host = {name: value for name, value in os.environ.items() if HOST_VARIABLES.fullmatch(name)}

    report = assay.review("--base-url", model.url, "--sandbox", "bwrap", env=host, status=1)

    [found] = report["findings"]
    assert (report["status"], found["verdict"], found["origin"]) == ("complete", "confirmed", "regression")
    assert [run["exit"] for run in found["runs"] if run["gate"] == "suite"] == [0]
    assert bug.stack in model.brief()
    measured = project in ("python", "node", "go")
    assert report["coverage"] == ({"lines": 1, "executed": 1, "missed": []} if measured else None)
    assay("apply", repo.run_folder(report) / "fix.v4a", status=0)
    assert repo.read(bug.path) == right
