"""What `hook install` and `doctor` say about the deadline of a push in the emulated microVM."""

import json
import os
import re
from pathlib import Path

import pytest
from support.slow import slow

HAS_KVM = os.access("/dev/kvm", os.W_OK) and re.search(r"\b(vmx|svm)\b", Path("/proc/cpuinfo").read_text())
pytestmark = pytest.mark.skipif(bool(HAS_KVM), reason="the microVM is not emulated here")


def rewrite_run(repo, sandbox, seconds, commands):
    """Keeps the one stored run, but gives it another sandbox and other times."""
    [run] = (repo.path / ".git/assay/runs").iterdir()
    record = json.loads((run / "review.json").read_text())
    (run / "review.json").write_text(json.dumps({**record, "sandbox": sandbox, "seconds": seconds}))
    events = [
        {"type": "command", "purpose": key, "tree": "head", "duration": commands[key]} for key in commands
    ]
    (run / "events.jsonl").write_text("".join(json.dumps(event) + "\n" for event in events) + "{broken")


def test_install_forecasts_from_the_stored_runs(assay, shop, repo):
    def forecast(**config):
        for name, value in config.items():
            repo.git("config", f"assay.{name}", value)
        return "".join(assay("hook", "install", status=0).stdout.splitlines()[2:])

    assert forecast() == ""
    assert "likely not fit its deadline of 240 s" in forecast(sandbox="microvm")
    assay("review", "--no-model", "--sandbox", "bwrap", status=0)
    assert "under bwrap. A push that affects as many tests will not fit" in forecast(deadline="2")
    assert forecast(deadline="0") == ""
    repo.git("config", "--unset", "assay.deadline")
    for sandbox, seconds, commands, words in [
        ("bwrap", 900, {"suite": 15}, None),
        ("bwrap", 30, {"suite": 20, "affected tests": 1}, "the whole suite takes about 303 s"),
        ("microvm", 400, {"affected tests": 300}, "a recent change affected take about 303 s"),
        ("microvm", 400, {"set-up": 300, "suite": 20}, None),
        ("microvm", 240, {}, "a recent review took 240 s"),
        ("microvm", 10, {}, "likely not fit"),
    ]:
        rewrite_run(repo, sandbox, seconds, commands)
        said = forecast()
        assert words in said and "assay.sandbox bwrap" in said if words else said == ""


@slow
def test_doctor_forecasts_from_its_own_run_of_the_suite(assay, shop, model, microvm):
    assert re.search(r"ok +deadline .* whole suite takes about \d+ s", assay("doctor", status=0).stdout)
