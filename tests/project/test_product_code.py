"""True bugs in files that look like tests, prose or plain source, and are something else."""

import pytest
from support.model import finish, v4a
from support.shop import finding

PYTHON = "/usr/bin/python3 -B"
LOADS = "def got():\n    return {}\n"

# name -> (the file with the bug, its right text, what the change makes of it, app.got(), the right result)
CASES = {
    "a module in a folder named test": (
        "exam/test/marks.py",
        "PASS = 50",
        "PASS = 5",
        "__import__('exam.test.marks').test.marks.PASS",
        50,
    ),
    "a Markdown template": (
        "mail/hi.md",
        "Hi {0}",
        "Hi {0}{0}",
        "open('mail/hi.md').read().format(1)",
        "Hi 1\n",
    ),
    "a query whose text is compared": ("q.sql", "select 1", "select 2", "open('q.sql').read()", "select 1\n"),
    "a script that is a template": ("job.sh", "run %d", "run -%d", "open('job.sh').read() % 1", "run 1\n"),
    "settings with a placeholder": (
        "a.yml",
        "port: 1%d",
        "port: 2%d",
        "(open('a.yml').read() % 0).split()[1]",
        "10",
    ),
}


def review(assay, repo, model, case, proof):
    path, right, wrong, expression, _ = CASES[case]
    repo.branch({path: right + "\n", "app.py": LOADS.format(expression)}, {path: wrong + "\n"})
    claim = finding(
        path=path,
        line=1,
        test_files=[{"path": "proof.py", "content": proof}],
        test_command=f"{PYTHON} proof.py",
        failure_text="exit status 1",
        fix=v4a(path, "-" + wrong, "+" + right),
    )
    model.script([claim, finish()])
    [found] = assay.review("--test", "true")["findings"]
    return found["verdict"], found["gate"]


@pytest.mark.parametrize("case", CASES)
def test_the_bug_is_confirmed(assay, repo, model, case):
    proof = f"import app, sys\nsys.exit(app.got() != {CASES[case][-1]!r})\n"
    assert review(assay, repo, model, case, proof) == ("confirmed", None)


def test_searching_settings_for_the_fix_is_still_no_proof(assay, repo, model):
    proof = "import sys\nsys.exit('port: 1' not in open('a.yml').read())\n"
    assert review(assay, repo, model, "settings with a placeholder", proof) == ("dropped", "fails")
