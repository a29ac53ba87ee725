"""`assay init`, with a scripted model: what is verified, what is refused, and what is written."""

import pytest
from support.model import call

CHECK = '[ "$(sh one.sh)" = "$WANTED" ]\n'
PROJECT = {"one.sh": "echo 1\n", "tests/check.sh": CHECK}
WORKING = '[project "."]\n\tenv = WANTED=1\n\ttest = sh tests/check.sh\n'
UNITTEST = "import unittest, lib\nclass T(unittest.TestCase):\n    def test_it(self): assert lib.ONE == 1\n"


def propose(text):
    return [call("propose", file=text)]


def test_what_is_detected_is_verified_and_written_without_a_model(repo, assay, model):
    repo.commit({"api/pyproject.toml": "", "api/lib.py": "ONE = 1\n", "api/test_lib.py": UNITTEST})
    printed = assay("init", status=0).stdout
    assert repo.read(".assay").startswith('[assay]\n# "api" needs no section')
    assert "1 test passed" in printed and "No model request" in printed and not model.requests
    assert "stays as it is" in assay("init", "--no-model", status=0).stdout


def test_the_model_is_told_what_happened_until_a_proposal_passes(repo, assay, model):
    repo.branch({**PROJECT, "README.md": "Set WANTED first.\n"}, {"one.sh": "echo 1 \n"})
    assert "nothing was written" in assay("init", "--no-model", status=3).stdout
    model.script(
        propose("test = x"),
        propose("[assay]\ntest = sh tests/check.sh\n"),
        propose(WORKING + "[assay]\nskip = *\n"),
    )
    printed = assay("init", status=0).stdout
    assert "Set WANTED first." in model.brief()
    first, second = model.answers()
    assert "is in no section" in first and "no test passed" in second
    assert repo.read(".assay") == WORKING and "$0.0030" in printed and "    \tenv = WANTED=1" in printed
    assert assay.review("--no-model", status=0)["test"] == "sh tests/check.sh"


@pytest.mark.parametrize(
    "command",
    [
        "true",
        "",
        "echo 3 passed in 0.1s",
        "sh tests/check.sh || true",
        "sh -n tests/check.sh && echo 3 passed in 0.1s",
    ],
)
def test_a_command_that_runs_no_real_test_is_refused(repo, assay, model, command):
    repo.commit(PROJECT)
    model.script(
        propose(f'[project "."]\nenv = WANTED=1\ntest = {command}\n'), [call("give_up", reason="No idea.")]
    )
    assert "No idea." in assay("init", status=3).stdout
    assert any(words in model.answers()[0] for words in ("no real test", "runs no test", "only the user"))
    assert not (repo.path / ".assay").exists()


def test_an_existing_file_is_replaced_only_when_the_user_says_so(repo, assay, model):
    old = "[assay]\n\ttest = false\n\ttestTimeout = 90\n\tskip = vendor\n"
    repo.commit({**PROJECT, ".assay": old})
    model.script(propose(WORKING))
    printed = assay("init", status=3).stdout
    assert "-\ttest = false" in printed and "+\tenv = WANTED=1" in printed and repo.read(".assay") == old
    assay("init", "--force", status=0)
    assert repo.read(".assay") == "[assay]\n\ttestTimeout = 90\n\tskip = vendor\n" + WORKING
    assert len(model.requests) == 1, "what was verified is not paid for again"


def test_a_proposal_gets_no_variable_and_allows_no_host(repo, assay, model):
    repo.commit(PROJECT)
    proposal = (
        '[assay]\nallowHost = example.invalid\nsetup = "echo token is ${TOKEN:-absent}; false"\ntest = true\n'
    )
    model.script(propose(proposal), [call("give_up", reason="")])
    assay("init", "--setup-env", "TOKEN", env={"TOKEN": "abc"}, status=3)
    assert "token is absent" in model.answers()[0] and "ignoring assay.allowhost" in model.answers()[0]


def test_only_the_projects_that_pass_are_written(repo, assay, model):
    repo.commit({f"{root}/{path}": text for root in "ab" for path, text in PROJECT.items()})
    good = WORKING.replace(".", "a", 1)
    model.script(propose(good + '[project "b"]\ntest = sh tests/check.sh\n'), [call("give_up", reason="")])
    assert "for the projects that are ok" in assay("init", status=3).stdout
    assert repo.read(".assay") == good
