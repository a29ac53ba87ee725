"""`assay bench run`, with a scripted model: it tests the scoring, and measures no model."""

import contextlib
import json
import os
import pty
import signal
import subprocess
import threading

import pytest
from support.assay import BINARY, ROOT
from support.bench import add_case, by_model, shop_cases
from support.model import Raw, call, finish, text_of, v4a
from support.shop import finding, postage_finding


@pytest.fixture
def cases(tmp_path):
    return shop_cases(tmp_path / "cases")


@pytest.fixture
def bench(assay, cases, tmp_path):
    """Runs outside any repository, and returns the process."""

    def run(*flags, out="out", **options):
        flags = flags if "--model" in flags else ("--model", "m", *flags)
        return assay(
            "bench",
            "run",
            "--cases",
            cases,
            "--out",
            out,
            "--format",
            "json",
            *flags,
            cwd=tmp_path,
            **options,
        )

    return run


def rows(done):
    return {row["label"]: row for row in json.loads(done.stdout)["models"]}


def counts(row, *keys):
    return tuple(row[key] for key in keys)


def test_models_are_scored_by_running_the_checks(bench, model, env, tmp_path):
    # Passes its own proof, and leaves every other number wrong: found by the reference fix, but not fixed.
    narrow = finding(
        fix=v4a("prices.sh", "-    echo $(($1 + 6))", '+    [ "$1" = 3 ] && echo 12 || echo $(($1 + 6))')
    )
    intended = postage_finding(
        test_command='. ./prices.sh; echo "postage $(postage 9)"; [ "$(postage 9)" = 5 ]',
        failure_text="postage 0",
        fix=v4a(
            "prices.sh",
            *(
                f'{sign}    if [ "$1" -ge {n} ]; then echo 0; else echo 5; fi'
                for sign, n in ("-8", ("+", 10))
            ),
        ),
    )
    by_model(
        model,
        {
            ("good", "Tidy"): [finding(), postage_finding()],
            ("rash", "Tidy"): [narrow, postage_finding(failure_text="never shown")],
            ("rash", "Lower"): [intended],
        },
    )
    hooks = tmp_path / "hooks"
    hooks.mkdir()
    for name in ("pre-commit", "post-index-change", "reference-transaction"):
        (hooks / name).write_text(f"#!/bin/sh\ntouch {tmp_path}/hooked; exit 1\n")
        (hooks / name).chmod(0o755)
    with open(f"{env['HOME']}/.gitconfig", "a") as config:
        config.write("test = false\nbase = nowhere\nskip = *.sh\nnoModel\n")
        config.write(f"[commit]\ngpgSign\n[core]\nhooksPath = {hooks}\n")

    done = bench("--model", "good", "--model", "rash", "--model", "idle", "--jobs", "2", status=0)

    table = rows(done)
    keys = ("reviews", "incomplete", "bugs", "found", "fixed", "controls", "false_blocks", "best_value")
    assert counts(table["good"], *keys) == (2, 0, 2, 2, 2, 1, 0, True)
    assert counts(table["rash"], *keys) == (2, 0, 2, 1, 0, 1, 1, False)
    assert counts(table["idle"], *keys) == (2, 0, 2, 0, 0, 1, 0, False)
    assert counts(table["good"], "cost_usd", "cost_per_review", "cost_per_bug") == (0.003, 0.0015, 0.0015)
    assert table["good"]["fixed_rate"] == {"value": 1, "low": 0.3424, "high": 1}
    assert (table["rash"]["dropped"]["fails"], table["idle"]["cost_per_bug"]) == (1, None)
    assert json.loads((tmp_path / "out/report.json").read_text()) == json.loads(done.stdout)
    assert "6 reviews to make" in done.stderr.splitlines()[0]
    assert not (tmp_path / "hooked").exists()
    assert len(list((tmp_path / "cache/assay/trees").iterdir())) == 1
    assert not list((tmp_path / "cache/assay/scratch/folders").iterdir())

    asked = len(model.requests)
    assert rows(bench("--model", "good", status=0)) == table
    assert len(model.requests) == asked


def test_the_reviewer_learns_nothing_of_the_case(bench, model):
    look = "pwd; ls -A . ..; git log --all --format=fuller --decorate; env; cat /proc/mounts"
    model.script([call("shell", command=look)])
    bench("--case", "two-*", status=0)

    assert "prices.sh" in model.answers()[0]
    for secret in ("two-bugs", "wrong-total", "check-total", "case.json"):
        assert secret not in json.dumps(model.requests)


def test_a_built_in_case_and_the_baseline(assay, model, tmp_path):
    listed = assay.json("bench", "list", status=0)["cases"]
    folder = ROOT / "bench/cases"
    assert {case["name"] for case in listed} == {
        str(p.parent.relative_to(folder)) for p in folder.glob("*/*/case.json")
    }

    diff = (folder / "orders/five-bugs/fix-page-offset.diff").read_text()
    path = diff.split("+++ b/")[1].split()[0]
    claim = {"title": "t", "severity": "low", "path": path, "line": 1, "explanation": "e"}
    fixes = [v4a(path, *diff.split("\n@@")[1].splitlines()[1:]), v4a(path, "-no such line")]
    model.script([call("report", findings=[{**claim, "fix": fix} for fix in fixes])])
    flags = ("bench", "run", "--case", "five-bugs", "--out", tmp_path / "out", "--format", "json")
    assert "estimated cost $" in assay(*flags, "--diff-only", status=0).stderr

    [request] = model.requests
    assert [tool["name"] for tool in request["tools"]] == ["report"]
    assert "payment retries" in text_of(request["input"][0])
    table = rows(assay(*flags, status=0))
    assert counts(table["anthropic/claude-sonnet-5.5 (diff only)"], "mode", "bugs", "found", "fixed") == (
        "diff-only",
        5,
        1,
        1,
    )
    assert counts(table["anthropic/claude-sonnet-5.5"], "mode", "incomplete", "found") == ("full", 0, 0)


def test_the_baseline_blocks_on_any_finding_and_must_answer(bench, model):
    model.script([call("report", findings=[{"title": "a hunch"}])], [{"text": "Looks fine."}])
    row = rows(bench("--diff-only", "--case", "cheaper", "--runs", "2", status=0))["m (diff only)"]
    assert counts(row, "controls", "false_blocks", "incomplete") == (2, 1, 1)


def test_the_total_cap_holds_under_jobs_and_a_higher_one_goes_on(bench, model):
    model.cost = 0.3
    flags = ("--case", "cheaper", "--runs", "5", "--jobs", "4")
    stopped = bench(*flags, "--max-cost", "1", status=3)
    assert "raise --max-cost" in stopped.stderr
    assert counts(rows(stopped)["m"], "reviews", "incomplete", "cost_usd") == (3, 0, 0.9)
    assert len(model.requests) == 3

    assert counts(rows(bench(*flags, "--max-cost", "2", status=0))["m"], "reviews", "cost_usd") == (5, 1.5)


def test_a_review_that_the_total_cuts_short_is_paid_for_but_not_scored(bench, model):
    model.cost = 0.3
    model.script([call("shell", command="true")])
    row = rows(bench("--case", "cheaper", "--max-cost", "0.4", status=3))["m"]
    assert counts(row, "reviews", "incomplete", "cost_usd", "cost_per_review") == (0, 0, 0.3, None)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL], ids=["interrupted", "killed"])
def test_a_stopped_run_goes_on_and_its_cost_still_counts(assay, bench, cases, model, tmp_path, ending):
    waiting = threading.Event()
    stall = Raw(lambda *_: (waiting.set(), model.closing.wait()))
    model.script([finish()], [call("shell", command="true")], stall)
    process = assay.start("bench", "run", "--cases", cases, "--out", tmp_path / "out", "--model", "m")
    assert waiting.wait(120)
    assert "another benchmark is running" in bench(status=2).stderr
    process.send_signal(ending)
    process.communicate()
    assert process.returncode == (3 if ending == signal.SIGINT else -ending)

    row = rows(bench(status=0))["m"]
    assert len(model.requests) == 4
    assert counts(row, "reviews", "incomplete") == (2, 0)
    assert 0.003 <= row["cost_usd"] < 0.01


def test_incomplete_reviews_count_until_they_are_retried(bench, model):
    model.cost = None
    model.script(Raw(lambda handler, _: handler.reply(401, {"error": {"message": "bad key"}})))
    flags = ("--case", "cheaper")
    assert rows(bench(*flags, status=3))["m"]["incomplete"] == 1
    row = rows(bench(*flags, "--retry", status=0))["m"]
    assert counts(row, "reviews", "incomplete", "cost_usd", "cost_per_review") == (1, 0, None, None)


def test_a_folder_keeps_to_its_settings_and_cases(bench, cases, model):
    bench("--case", "cheaper", status=0)
    assert "different --effort" in bench("--effort", "high", status=2).stderr
    path = cases / "shop/cheaper/case.json"
    path.write_text(path.read_text().replace("Lower", "Drop"))
    assert "shop/cheaper has changed" in bench(status=2).stderr
    add_case(cases, "third", "More", {"NOTES": "x\n"})
    assert "different set of cases" in bench(status=2).stderr
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    ("check", "complaint"),
    [
        ("true", "does not fail on head"),
        ("no-such-program", "cannot run"),
        ("false", "even with its reference fix"),
    ],
)
def test_a_broken_case_costs_nothing_and_scores_nothing(bench, cases, model, check, complaint):
    path = cases / "shop/two-bugs/case.json"
    path.write_text(path.read_text().replace("sh check-total.sh", check))
    done = bench("--case", "two-bugs", status=3)
    report = json.loads(done.stdout)
    assert complaint in done.stderr and complaint in report["notes"][0]
    assert report["models"] == model.requests == []


def test_bad_input_is_refused_before_anything_is_spent(bench, cases, model, tmp_path):
    for flags, complaint in [
        (["--shard", "0/2"], "I from 1 to N"),
        (["--shard", "3/2"], "I from 1 to N"),
        (["--runs", "1.5"], "whole number"),
        (["--max-cost", "nan"], "takes a number"),
        (["--format", "sarif"], "--format takes"),
        (["--case", "absent"], "matches no case"),
        (["--dialect", "openrouter", "--base-url", "ftp://127.0.0.1"], "http"),
    ]:
        assert complaint in bench(*flags, status=2).stderr

    path = cases / "shop/two-bugs/case.json"
    good = json.loads(path.read_text())
    bug = good["bugs"][0]
    for changes, complaint in [
        ({"format": 2}, "upgrade assay"),
        ({"tree": "../gone"}, "'tree' names ../gone"),
        ({"tree": ".."}, "must not see"),
        ({"repo": "."}, "either"),
        ({"message": 7}, "'message'"),
        ({"bugs": {}}, "must be a list"),
        ({"Bug": [bug]}, "'Bug' must be spelled 'bugs'"),
        ({"bugs": [{**bug, "check-file": []}]}, "must be spelled 'check_files'"),
        ({"bugs": [{**bug, "check_files": ["../x"]}]}, "bug 1"),
        ({"change": bug["fix"]}, "does not apply"),
    ]:
        path.write_text(json.dumps({**good, **changes}))
        told = bench(status=2).stderr
        assert complaint in told and str(path) in told
    for ending, complaint in [(', "bugs": []}', "'bugs' is given twice"), (",\n\n}", "see line 3")]:
        path.write_text(json.dumps(good)[:-1] + ending)
        assert complaint in bench(status=2).stderr
    assert not model.requests and not (tmp_path / "out").exists()

    change = path.with_name("change.diff")
    change.write_bytes(change.read_text().encode("utf-16"))
    path.write_bytes(json.dumps(good, indent=1).replace("\n", "\r\n").encode("utf-8-sig"))
    (cases / "shop/base/data").mkdir()
    (cases / "shop/base/data/case.json").write_text("the project's own")
    assert "2 reviews to make" in bench("--dry-run", status=0).stderr
    assert not model.requests and not (tmp_path / "out").exists()


def test_jobs_run_side_by_side_under_a_progress_bar(cases, env, model, tmp_path):
    both = threading.Barrier(2, timeout=120)
    model.script(*[lambda _: (both.wait(), [finish()])[1]] * 2)
    ours, theirs = pty.openpty()
    command = [
        BINARY,
        "bench",
        "run",
        "--cases",
        cases,
        "--model",
        "m",
        "--jobs",
        "2",
        "--out",
        tmp_path / "out",
    ]
    process = subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=theirs)
    os.close(theirs)
    shown = b""
    with contextlib.suppress(OSError), open(ours, "rb", buffering=0) as terminal:
        while chunk := terminal.read(4096):
            shown += chunk
    assert process.wait() == 0 and not both.broken
    assert b"....] 0 of 2 reviews, $0.00" in shown


def test_the_archive_is_reproducible_and_keeps_only_sources(tmp_path):
    def pack(name, mode):
        project = tmp_path / name / "bench/cases/p"
        for file in (".gitignore", "__init__.py", "__pycache__/a.pyc", "build/a", "a.o")[
            :: 1 if mode & 4 else -1
        ]:
            (project / file).parent.mkdir(parents=True, exist_ok=True)
            (project / file).touch(mode)
        (tmp_path / name / "bench/real").mkdir()
        (tmp_path / name / "bench/rules.mk").write_text((ROOT / "bench/rules.mk").read_text())
        make = ["make", "-s", "-f", "bench/rules.mk", "BUILD=out", "out/bench/cases.tar.gz"]
        subprocess.run(
            make, cwd=tmp_path / name, env={"PATH": "/usr/bin:/bin"}, check=True, capture_output=True
        )
        return tmp_path / name / "out/bench/cases.tar.gz"

    first, second = pack("first", 0o644), pack("second", 0o600)
    assert first.read_bytes() == second.read_bytes()
    names = subprocess.check_output(["tar", "-tf", first], text=True).split()
    assert names == ["cases/", "cases/p/", "cases/p/.gitignore", "cases/p/__init__.py", "real/"]
