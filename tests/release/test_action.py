"""Runs the shell steps of action.yml as a runner would, with a scripted model and a stand-in for GitHub."""

import json
import os
import re
import shutil
import subprocess
import tarfile

import pytest
import yaml
from support.assay import BINARY, ROOT
from support.github import TOKEN, GitHub
from support.model import Raw, finish
from support.shop import PRICES, finding
from support.slow import slow

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
KEY = "scripted-key-0123456789"
PULL = {"number": 7, "title": "$(touch x) `touch x`", "body": "Why.\r\n::error::forged\n" + "語" * 65000}
NEED_ROOT = {"build", "open"}
MIB = 1 << 20


class Caches:
    """A stand-in for GitHub's cache service, with the tar commands of actions/cache."""

    def __init__(self, folder, workspace):
        self.folder, self.workspace, self.saved = folder, workspace, {}

    def _tar(self, *arguments):
        subprocess.run(["tar", "-P", "-C", self.workspace, *arguments], check=True)

    def save(self, given):
        if given["key"] not in self.saved:
            file = self.saved[given["key"]] = self.folder / f"{len(self.saved)}.tzst"
            self._tar("--posix", "-cf", file, "--use-compress-program", "zstdmt", *given["path"].split())

    def restore(self, given):
        if keys := [key for key in self.saved if key.startswith(given["restore-keys"])]:
            self._tar("-xf", self.saved[keys[-1]], "--use-compress-program", "unzstd")

    @property
    def archives(self):
        return [key for key in self.saved if "-runs-" not in key]


class Runner:
    """Steps that need root are left out, and those that use another action are noted."""

    def __init__(self, folder, repo, model, github):
        self.folder, self.repo, self.model, self.github = folder, repo, model, github
        self.temp, self.cache = folder / "temp", folder / "temp/assay/cache/assay"
        self.caches, self.runs = Caches(folder, repo.path), 0
        self.programs, self.architecture, self.job_index = folder / "programs", "X64", "0"
        for name, target in {"action/build/assay": BINARY, "action/.ci": ROOT / ".ci"}.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).symlink_to(target)
        (folder / "event.json").write_text(json.dumps({"pull_request": PULL}))

    def _evaluate(self, expression):
        def look_up(name):
            return repr(self.context.get(name[0], ""))

        python = expression.replace("&&", " and ")
        return eval(re.sub(r"\b(?:github|inputs|steps|runner|strategy)\.[-\w.]+", look_up, python).strip())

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

    def _use(self, step):
        name = step["uses"].partition("@")[0].removeprefix("actions/")
        given = {key: self._expand(value) for key, value in step["with"].items()}
        self.used.append(name)
        if name == "cache/save":
            self.caches.save(given)
        elif name == "cache/restore":
            self.caches.restore(given)

    def stand_in(self, name, script):
        """Puts a shell script in the place of a program."""
        self.programs.mkdir(exist_ok=True)
        (self.programs / name).write_text(f"#!/bin/bash\n{script}\n")
        (self.programs / name).chmod(0o755)

    def replace_assay(self, script):
        """A stand-in for assay, which runs the script in its cache and leaves no report."""
        self.stand_in("assay", f'mkdir -p "{self.cache}" && cd "{self.cache}" || exit\n{script}')
        (self.folder / "action/build/assay").unlink()
        (self.folder / "action/build/assay").symlink_to(self.programs / "assay")

    def run(self, event="pull_request", source="acme/shop", **inputs):
        """Runs the job with an empty temporary folder, and returns whether it passed."""
        shutil.rmtree(self.temp, ignore_errors=True)
        self.temp.mkdir()
        self.runs += 1
        self.context = {
            "runner.temp": str(self.temp),
            "strategy.job-index": self.job_index,
            "github.run_id": str(self.runs),
            "github.run_attempt": "1",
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
        env |= {"GITHUB_STEP_SUMMARY": str(summary), "RUNNER_TEMP": str(self.temp)}
        env |= {"RUNNER_OS": "Linux", "RUNNER_ARCH": self.architecture}
        env |= {"PATH": f"{self.programs}:{env['PATH']}"}
        self.log, self.used, passed = "", [], True
        for step in ACTION["runs"]["steps"]:
            if step.get("id") in NEED_ROOT or not self._evaluate(step.get("if", "True")):
                continue
            if "uses" in step:
                self._use(step)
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


@pytest.mark.parametrize("sandbox", ["bwrap", pytest.param("microvm", marks=slow)])
def test_a_later_push_needs_no_set_up(runner, shop, sandbox):
    def set_ups():
        arguments = "--setup=echo 1 >~/made\n--test=test -s ~/made"
        assert runner.run(sandbox=sandbox, arguments=arguments) and runner.outputs["outcome"] == "clean"
        assert all(file.stat().st_size < 100 * MIB for file in runner.caches.saved.values())
        events = (runner.temp / "assay/results/run/events.jsonl").read_text().splitlines()
        purposes = [event["purpose"] for event in map(json.loads, events) if event["type"] == "command"]
        assert set(purposes) - {"set-up"}
        return purposes.count("set-up")

    assert set_ups() == 1
    shop.commit({"prices.sh": PRICES + "\n"})
    assert set_ups() == 0 and len(runner.caches.archives) == 1


def making(*entries, content="echo data >data"):
    """Like assay, the script makes and seals each entry that is missing, and touches each that it uses."""
    return f"""for entry in {" ".join(entries)}; do
        [[ -e $entry/seal ]] ||
            (mkdir -p $entry && cd $entry && {content} && echo $SRANDOM >seal && echo made $entry)
        touch $entry
    done"""


def cached(runner):
    """The entries that the next run starts with."""
    runner.replace_assay("")
    runner.run()
    return sorted(str(path.relative_to(runner.cache)) for path in runner.cache.glob("*/*/*"))


def test_a_disk_image_keeps_its_holes_and_its_time(runner):
    sparse = "truncate -s 9G disk && echo end >>disk && touch -d @1700000000 disk"
    runner.replace_assay(making("layers/r/a", content=sparse))
    runner.run()
    assert (runner.temp / "assay/layers.tar.zst").stat().st_size < 4096

    assert cached(runner) == ["layers/r/a"] and not (runner.temp / "assay/layers.tar.zst").exists()
    with open(runner.cache / "layers/r/a/disk", "rb") as disk:
        info = os.fstat(disk.fileno())
        assert info.st_blocks * 512 < MIB and info.st_mtime == 1700000000
        disk.seek(9 << 30)
        assert disk.read() == b"end\n"


def test_only_the_kernel_and_the_layers_in_use_are_cached(runner):
    runner.replace_assay(making("kernel/host/k", "layers/r/old", "images/i/a", "trees/r/a"))
    runner.run()
    assert cached(runner) == ["kernel/host/k", "layers/r/old"]

    runner.replace_assay(making("kernel/host/k", "layers/r/new"))
    runner.run()
    assert cached(runner) == ["kernel/host/k", "layers/r/new"] and len(runner.caches.archives) == 2

    runner.replace_assay("rm layers/r/new/seal\n" + making("layers/r/new"))
    runner.run()
    assert len(runner.caches.archives) == 3


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-2], lambda data: data[:99999] + b"rot" + data[100002:]],
    ids=["empty", "cut", "changed"],
)
def test_a_damaged_archive_is_dropped_whole_and_replaced(runner, damage):
    runner.replace_assay(making("kernel/host/k", "layers/r/a", content="head -c 300000 /dev/urandom >data"))
    runner.run()
    archive = runner.temp / "assay/layers.tar.zst"
    archive.write_bytes(damage(archive.read_bytes()))
    runner.caches.save({"key": runner.caches.archives[0] + "-damaged", "path": str(archive)})

    runner.run()
    assert "could not be unpacked" in runner.log and runner.log.count("made ") == 2
    assert cached(runner) == ["kernel/host/k", "layers/r/a"] and "warning" not in runner.commands


@pytest.mark.parametrize(("free", "size"), [(100000, 2100), (1000, 300)])
def test_a_layer_that_does_not_fit_is_left_out(runner, free, size):
    runner.stand_in("df", f"echo Avail; echo ' {free}'")
    runner.stand_in("du", f"echo {size}")
    runner.replace_assay(making("layers/r/a", "layers/r/b"))
    runner.run()
    runner.run()
    assert "::layers/r/b is not cached" in runner.log and len(runner.caches.archives) == 1
    assert cached(runner) == ["layers/r/a"]


def test_a_failure_to_pack_saves_nothing(runner):
    runner.stand_in("zstd", "echo partial; exit 1")
    runner.replace_assay(making("layers/r/a"))
    assert runner.run() and "could not be packed" in runner.log and runner.caches.archives == []


def test_no_cache_is_taken_from_another_processor_job_or_layout(runner):
    unpacked = runner.temp / "sixteen-gibibytes"
    unpacked.mkdir(parents=True)
    runner.caches.save({"key": "assay-1-Linux-X64-review-pr7-layers-0123456789abcdef", "path": str(unpacked)})
    runner.replace_assay(making("layers/r/a"))
    for runner.architecture, runner.job_index in [("X64", "0"), ("X64", "10"), ("X64", "1"), ("ARM64", "1")]:
        runner.run()
        assert "made layers/r/a" in runner.log and not unpacked.exists()
    runner.run()
    assert "made" not in runner.log


def test_the_sandbox_and_the_image_are_passed_on(runner):
    runner.replace_assay("printf '<%s>' \"$@\"")
    runner.run(sandbox="podman", image="out/my image.tar")
    assert "<--sandbox><podman>" in runner.log and "<--image><out/my image.tar>" in runner.log
    runner.run()
    assert "<--sandbox><bwrap>" in runner.log and "--image" not in runner.log
