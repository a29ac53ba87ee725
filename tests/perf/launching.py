"""What a review costs before the model has answered, and when it need not be asked."""

import itertools
import shutil
import subprocess

from support import shop
from support.assay import BINARY, ROOT
from support.model import finish
from support.push import Remote
from support.repo import Repo

from perf.rig import last_run
from perf.table import medians

BWRAP = ("--sandbox", "bwrap")
DONE = [[finish()]]
PEER_DONE = [[{"text": '{"findings": []}'}]]
STORED_RUNS = 50


def demo(rig):
    subprocess.run([ROOT / "tests/demo/make-repository", rig.folder / "demo"], env=rig.env, check=True)
    return Repo(rig.folder / "demo", rig.env, create=False)


def bench_case(rig, project, case):
    repo = rig.repo(project)
    shutil.copytree(ROOT / "bench/cases" / project / "base", repo.path, dirs_exist_ok=True)
    repo.branch({}, {})
    repo.git("apply", ROOT / "bench/cases" / project / case / "change.diff")
    repo.git("commit", "-qa", "--amend", "--no-edit")
    return repo


def side_by_side(rig, repo, repeats, *arguments, watch=False):
    def ours():
        return rig.review(repo, *arguments, turns=DONE, watch=watch)

    def theirs():
        return rig.run(
            rig.peer.review_command(rig.home, rig.model.url), repo.path, turns=PEER_DONE, watch=watch
        )

    return medians(repeats, ours, rig.peer and theirs)


def first_request(rig, table):
    repo = demo(rig)
    side_by_side(rig, repo, 1)
    timed = side_by_side(rig, repo, 9)
    table.ratio("Launch to the first request, microVM", "request", *timed, "ms", 0.33)
    table.ratio("Size of the first request", "size", *timed, "KB", 0.4)
    larger = side_by_side(rig, bench_case(rig, "jobq", "heap-entries"), 1, *BWRAP)
    table.ratio("  for jobq/heap-entries, with all its source", "size", *larger, "KB")
    table.ratio("Peak memory", "memory", *side_by_side(rig, repo, 3, watch=True), "MB", 0.2)


def overlap(rig, table):
    """If the reply takes as long as the groundwork, doing them in turn would double the review."""
    repo = rig.repo("shop").branch(shop.BASE, shop.HEAD)
    numbers = itertools.count()

    def review(delay):
        figures = rig.review(repo, "--setup", f"true {next(numbers)}", turns=DONE, delay=delay)
        assert sum(event["type"] == "command" for event in last_run(repo)[1]) == 2, "set-up and the suite"
        return figures

    review(0)
    groundwork = review(0)["seconds"]
    slow, instant = medians(3, lambda: review(groundwork), lambda: review(0))
    name = "Boot, set-up and suite: with as long a reply, against none"
    table.ratio(name, "seconds", slow, instant, "s", 1.2)


def reuse(rig, table):
    repo = rig.repo("shop").branch(shop.BASE, shop.HEAD)
    remote = Remote(repo, "main")
    repo.git("config", "assay.sandbox", "bwrap")
    # Each stored run holds a finding with its evidence, and belongs to a branch of its own.
    for number in range(STORED_RUNS - 1):
        repo.git("checkout", "-qb", f"topic-{number}", "main")
        repo.commit({**shop.HEAD, "notes.sh": f"# {number}\n"})
        rig.run([BINARY, "review"], repo.path, turns=[[shop.finding(), finish()]], status=1)
    repo.git("checkout", "-qb", "clean", "main")
    repo.commit({"notes.sh": "# nothing wrong\n"})
    rig.run([BINARY, "hook", "install"], repo.path)

    def push():
        remote.bare.git("update-ref", "-d", "refs/heads/clean")
        repo.git("update-ref", "-d", "refs/remotes/origin/clean")
        return rig.run(["git", "push", "origin", "clean"], repo.path)

    push()
    asked = len(rig.model.requests)
    reviewed, pushed = medians(9, lambda: rig.run([BINARY, "review"], repo.path), push)
    assert len(rig.model.requests) == asked
    assert len(list((repo.path / ".git/assay/runs").iterdir())) == STORED_RUNS
    table.figure(f"A reused review, among {STORED_RUNS} stored runs", reviewed["seconds"], "ms", 0.2)
    table.figure("A repeated `git push`, git's own work included", pushed["seconds"], "ms", 0.2)
