"""Runs the shell steps of action.yml as a runner would, with a scripted model and a stand-in for GitHub."""

import json
import re
import subprocess
import tarfile

import pytest
import yaml
from support.assay import BINARY, ROOT
from support.github import TOKEN, GitHub
from support.model import Raw, finish
from support.shop import PRICES, finding

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
KEY = "scripted-key-0123456789"
PULL = {"number": 7, "title": "$(touch x) `touch x`", "body": "Why.\r\n::error::forged\n" + "語" * 65000}
NEED_ROOT = {"build", "open"}


class Runner:
    """Steps that use another action, or that need root, are only noted."""

    def __init__(self, folder, repo, model, github):
        self.folder, self.repo, self.model, self.github = folder, repo, model, github
        for name, target in {"action/build/assay": BINARY, "action/.ci": ROOT / ".ci"}.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).symlink_to(target)
        (folder / "event.json").write_text(json.dumps({"pull_request": PULL}))

    def _evaluate(self, expression):
        def look_up(name):
            return repr(self.context.get(name[0], ""))

        python = expression.replace("&&", " and ").replace("!endsWith", "not str.endswith")
        return eval(re.sub(r"\b(?:github|inputs|steps|runner)\.[-\w.]+", look_up, python).strip())

    def _expand(self, text):
        return re.sub(r"\$\{\{(.*?)\}\}", lambda match: self._evaluate(match[1]), text)

    def _shell(self, step, env):
        outputs = self.folder / "outputs"
        outputs.write_text("")
        env = {**env, **{name: self._expand(value) for name, value in step.get("env", {}).items()}}
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", step["run"]],
            cwd=self.repo.path,
            env={**env, "GITHUB_OUTPUT": str(outputs)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.log += done.stdout
        for name, value in (line.split("=", 1) for line in outputs.read_text().splitlines()):
            self.context[f"steps.{step['id']}.outputs.{name}"] = value
        assert done.returncode == 0 or step["name"] == "Conclude", done.stdout
        return done.returncode == 0

    def run(self, event="pull_request", source="acme/shop", **inputs):
        """Returns whether the job passed."""
        self.context = {
            "github.token": TOKEN,
            "github.event.pull_request.number": "7",
            "github.event.pull_request.head.repo.full_name": source,
            "github.event.pull_request.head.sha": self.repo.git("rev-parse", "work"),
            "github.event.pull_request.base.sha": self.repo.git("rev-parse", "main"),
        }
        given = {"api-key": KEY, "base-url": self.model.url, "sandbox": "bwrap"}
        given |= {name.replace("_", "-"): value for name, value in inputs.items()}
        for name, declared in ACTION["inputs"].items():
            self.context[f"inputs.{name}"] = given.get(name, self._expand(declared.get("default", "")))
        summary = self.folder / "summary"
        summary.write_text("")
        env = self.repo.env | {name: value for name, value in self.github.env.items() if value != TOKEN}
        env |= {"GITHUB_EVENT_NAME": event, "GITHUB_BASE_REF": "main", "GITHUB_JOB": "review"}
        env |= {
            "GITHUB_ACTION_PATH": f"{self.folder}/action",
            "GITHUB_EVENT_PATH": f"{self.folder}/event.json",
        }
        env |= {"GITHUB_STEP_SUMMARY": str(summary), "RUNNER_TEMP": str(self.folder)}
        env |= {"RUNNER_OS": "Linux", "RUNNER_ARCH": "X64"}
        self.log, self.used, passed = "", [], True
        for step in ACTION["runs"]["steps"]:
            if step.get("id") in NEED_ROOT or not self._evaluate(step.get("if", "True")):
                continue
            if "uses" in step:
                self.used.append(step["uses"].partition("@")[0].removeprefix("actions/"))
            else:
                passed = self._shell(step, env)
        self.summary = summary.read_text()
        self.outputs = {name: self._expand(output["value"]) for name, output in ACTION["outputs"].items()}
        return passed

    @property
    def commands(self):
        """The workflow commands that the runner would obey."""
        heeded = re.sub(r"^::stop-commands::(\w+)$.*?^::\1::$", "", self.log, flags=re.M | re.S)
        return re.findall(r"^\s*::(\w+)|##\[", heeded, re.M)


@pytest.fixture
def runner(tmp_path, shop, model):
    github = GitHub(shop)
    yield Runner(tmp_path / "runner", shop, model, github)
    github.close()


def test_secrets_reach_one_step_each_and_no_input_is_interpolated():
    steps = ACTION["runs"]["steps"]
    assert [step["name"] for step in steps if "token" in json.dumps(step).lower()] == ["Post"]
    assert [step["name"] for step in steps if "api-key" in json.dumps(step)] == ["Review"]
    assert not any("${{" in step.get("run", "") for step in steps)


def test_a_bug_fails_the_job_and_its_fix_passes_it(runner, shop, model):
    # The checkout is not the head, and main has moved on.
    shop.git("checkout", "-q", "main")
    shop.git("update-ref", "refs/remotes/origin/main", shop.commit({"later.txt": "x\n"}))
    model.script([finding(explanation="Wrong. ##[error]forged\n::error::forged"), finish()])
    assert not runner.run(
        model="a/b; $(touch x)", max_cost="0.25", arguments="--skip=a b*\r\n\n--effort=low\n"
    )

    assert runner.outputs["outcome"] == "blocked" and runner.commands == ["error"]
    assert (
        model.requests[0]["model"] == "a/b; $(touch x)" and model.requests[0]["reasoning"]["effort"] == "low"
    )
    assert "> $(touch x) `touch x`\n>\n> Why.\n" in model.brief() and not (shop.path / "x").exists()
    assert model.headers[0]["Authorization"] == f"Bearer {KEY}"
    assert "1 confirmed bug" in runner.summary and len(runner.github.comments) == 1
    assert runner.used[:4] == ["cache/restore", "cache/restore", "upload-artifact", "cache/save"]
    with open(runner.outputs["report"]) as report, open(runner.outputs["sarif"]) as sarif:
        assert [file["path"] for file in json.load(report)["files"]] == ["prices.sh"]
        assert len(json.load(sarif)["runs"][0]["results"]) == 1
    with tarfile.open(runner.context["steps.review.outputs.receipt"]) as receipt:
        kept = b"".join(receipt.extractfile(member).read() for member in receipt if member.isfile()).decode()
    assert "got 9" in kept and KEY not in kept + runner.log and TOKEN not in kept + runner.log

    shop.git("checkout", "-q", "work")
    shop.commit({"prices.sh": PRICES + "\n"})
    assert runner.run() and runner.outputs["outcome"] == "clean"
    assert "where its test passes" in runner.github.comments[0]["body"]


def test_a_fork_is_incomplete_and_touches_neither_caches_nor_github(runner, model):
    model.script(*[Raw(lambda handler, _: handler.reply(401, {"error": {"message": "no key"}}))] * 2)
    assert runner.run(source="stranger/shop", api_key="")

    assert (runner.outputs["outcome"], runner.outputs["sarif"]) == ("incomplete", "")
    assert "Incomplete" in runner.summary and runner.commands[:2] == ["notice", "warning"]
    assert runner.used == ["upload-artifact"] and runner.github.requests == []
    assert not runner.run(source="stranger/shop", api_key="", fail_on_incomplete="true")


def test_a_refused_post_only_warns(runner):
    assert runner.run(github_token="wrong") and runner.commands == ["warning"]
    assert "No confirmed bugs" in runner.summary


def test_a_review_that_cannot_start_is_incomplete(runner, shop, model):
    def assert_incomplete(words, **options):
        assert runner.run(**options) and runner.outputs["outcome"] == "incomplete"
        assert words in runner.summary and runner.commands == ["error"]

    assert_incomplete("pull_request alone", event="pull_request_target")
    assert runner.used == []
    assert_incomplete("left no report", max_cost="plenty")
    shop.write({".git/shallow": shop.git("rev-parse", "work") + "\n"})
    assert_incomplete("fetch-depth: 0")
    assert model.requests == [] and runner.github.requests == []
