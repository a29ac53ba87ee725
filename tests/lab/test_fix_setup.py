"""A fix that changes what set-up installs. The model is scripted."""

from pathlib import Path

import pytest
from support.model import call, v4a

# It "installs" each name in the manifest, and refuses one that does not exist.
SETUP = "! grep missing needs.sh && sh needs.sh > ~/installed && echo ${TOKEN:+token} > ~/given"
BASE = {
    ".assay": f'[assay]\nsetup = "{SETUP}"\ntest = true\n',
    "needs.sh": "echo one\necho two\n",
    "app.sh": "echo old\n",
}
HEAD = {"needs.sh": "echo one\n"}
RESTORE = v4a("needs.sh", " echo one", "+echo two")
REWRITE = v4a("needs.sh", "-echo one", "+echo one two")


def finding(fix, proof="grep two ~/installed || ! echo lacks $((1 + 1))", files=()):
    return call(
        "submit_finding",
        title="a dependency was dropped",
        severity="high",
        path="needs.sh",
        line=1,
        explanation="The second one is still used.",
        expected_because="The app needs both.",
        test_files=[{"path": "proof.sh", "content": f"{proof}\n"}, *files],
        test_command="sh proof.sh",
        failure_text="lacks 2",
        fix=fix,
    )


def layers(env):
    return len(list(Path(env["XDG_CACHE_HOME"]).glob("assay/layers/*/bwrap-*/home")))


def verdicts(report):
    return [found["verdict"] for found in report["findings"]]


# Base and head have a layer each. The proof, its decoy and the suite all share the fix's.
@pytest.mark.parametrize(("fix", "expected_layers"), [(RESTORE, 2), (REWRITE, 3)], ids=["base", "own"])
def test_a_fix_to_a_manifest_is_set_up_once(assay, repo, env, model, fix, expected_layers):
    repo.branch(BASE, HEAD)
    model.script([finding(fix)])

    assert verdicts(assay.review(status=1)) == ["confirmed"]
    assert layers(env) == expected_layers
    assert assay("sandbox", "--", "sh", "-c", "cat ~/installed", status=0).stdout == "one\n"


def test_a_fix_to_other_files_needs_no_set_up(assay, repo, env, model):
    repo.branch(BASE, {"app.sh": "echo new\n"})
    manifest = {"path": "tests/requirements.txt", "content": "part-of-the-proof\n"}
    fix = v4a("app.sh", "-echo new", "+echo old")
    model.script([finding(fix, "sh app.sh | grep old || ! echo lacks $((1 + 1))", [manifest])])

    assert verdicts(assay.review(status=1)) == ["confirmed"]
    assert layers(env) == 1


def test_a_fix_whose_set_up_fails_is_refused_with_the_output(assay, repo, model):
    repo.branch(BASE, HEAD)
    model.script([finding(v4a("needs.sh", " echo one", "+echo two missing"))], [finding(REWRITE)])

    report = assay.review(status=1)

    assert report["status"] == "complete" and "confirmed" in verdicts(report)
    assert "echo two missing" in model.answers()[0] and "set-up failed with the fix" in model.answers()[0]


def test_the_set_up_of_a_fix_gets_no_credentials(assay, repo, model):
    repo.branch(BASE, HEAD)
    # Head's set-up must have had the token, and the fix's must not.
    proof = (
        'grep two ~/installed && exec test -z "$(cat ~/given)"; grep token ~/given && ! echo lacks $((1 + 1))'
    )
    model.script([finding(REWRITE, proof)])

    report = assay.review("--setup-env", "TOKEN", env={"TOKEN": "plain-looking-words"}, status=1)

    assert verdicts(report) == ["confirmed"]
