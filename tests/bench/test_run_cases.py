"""When `make test` checks the benchmark's cases. A script stands in for pytest."""

import shutil
import subprocess

import pytest
from support.assay import ROOT

CASE = "bench/cases/one/case.json"


@pytest.fixture
def checks(repo):
    """A fresh clone of a branch that leaves the cases alone. The function says whether they were checked."""
    repo.write({"build/venv/bin/pytest": '#!/bin/sh\necho checking; exit "$STATUS"\n'})
    (repo.path / "build/venv/bin/pytest").chmod(0o755)
    repo.write({CASE: "{}", "tests/bench/test_cases.py": "", ".gitignore": "build\n*.o\n"})
    shutil.copy(ROOT / "tests/run-cases", repo.path / "tests")
    repo.commit()
    repo.git("update-ref", "refs/remotes/origin/main", "HEAD")
    repo.commit({"README": "more"})

    def run(status=0):
        command = [repo.path / "tests/run-cases", "--if-changed"]
        done = subprocess.run(
            command, env={**repo.env, "STATUS": str(status)}, capture_output=True, text=True
        )
        assert done.returncode == status, done.stderr
        return "checking" in done.stdout

    return run


@pytest.mark.parametrize("committed", [True, False])
@pytest.mark.parametrize(
    "path", [CASE, "bench/cases/new", "bench/cases/ignored.o", "tests/bench/test_cases.py"]
)
def test_a_change_is_checked_until_it_passes(repo, checks, path, committed):
    assert not checks()
    repo.write({path: "changed"})
    if committed:
        repo.commit({"README": "with the change"})
        repo.commit({"README": "after it"})
    assert checks(status=1) and checks() and not checks()
    (repo.path / path).chmod(0o755)
    assert checks()


@pytest.mark.parametrize("update", [["refs/remotes/origin/main", "HEAD"], ["-d", "refs/remotes/origin/main"]])
def test_they_are_checked_when_nothing_says_which_commits_are_new(repo, checks, update):
    repo.git("update-ref", *update)
    assert checks()
