"""Time and memory at ten times the usual size. Neither may grow by more than that."""

import itertools
import subprocess
from functools import partial

from support import shop
from support.model import call, finish

from perf.launching import BWRAP, DONE
from perf.rig import last_run
from perf.table import medians

GROWTH = 10
FILES = 50_000


def module(number, functions, operator="*"):
    return "".join(
        f'def scale_{number}_{n}(value):\n    """Scales by {n}."""\n    return value {operator} {n}\n\n\n'
        for n in range(functions)
    )


def compare(table, name, large, usual):
    table.ratio(f"{name}: time", "seconds", large, usual, "s", GROWTH)
    table.ratio(f"{name}: memory", "memory", large, usual, "MB", GROWTH)


class Crowd:
    """A packed repository of many modules of 40 lines, a hundred to a folder. It needs no work tree."""

    def __init__(self, rig, count):
        self.rig, self.repo, self.numbers = rig, rig.repo(f"files-{count}"), itertools.count()
        self.commit("main", {self.path(number): module(number, 8) for number in range(count)})
        self.repo.git("symbolic-ref", "HEAD", "refs/heads/work")
        self.cold = self.review(*BWRAP)

    @staticmethod
    def path(number):
        return f"package_{number // 100}/module_{number}.py"

    def commit(self, branch, files, parent=""):
        header = f"commit refs/heads/{branch}\ncommitter T <t@example.com> 1700000000 +0000\ndata 5\nEdit\n"
        blobs = (f"M 644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files.items())
        stream = "".join([header, parent, *blobs]).encode()
        command = ["git", "fast-import", "--quiet", "--force"]
        subprocess.run(command, input=stream, cwd=self.repo.path, env=self.rig.env, check=True)

    def review(self, *arguments, turns=DONE, **options):
        """Reviews a new commit that changes one file."""
        number = next(self.numbers)
        self.commit("work", {self.path(number): module(number, 8, "+")}, "from refs/heads/main\n")
        return self.rig.review(self.repo, "--test", "true", *arguments, turns=turns, **options)

    def search(self):
        turns = [[call("search", pattern=r"scale_\d*777_7\b")], [finish()]]
        self.rig.review(self.repo, "--test", "true", *BWRAP, turns=turns)
        assert "module_777.py" in self.rig.model.answers()[0]
        times = [event["seconds"] for event in last_run(self.repo)[1] if event["type"] in ("reply", "result")]
        return {"seconds": times[1] - times[0]}


def cached_files(rig):
    """Links to one file count once."""
    listed = subprocess.check_output(["find", rig.cache / "trees", "-type", "f", "-printf", "%i\n"])
    return set(listed.split())


def files(rig, table):
    large, usual = Crowd(rig, FILES), Crowd(rig, FILES // GROWTH)
    table.figure(f"{FILES:,} files: the first review, with a cold cache", large.cold["seconds"], "s")
    before = cached_files(rig)
    launches = [large.review()["request"]]
    table.figure("  written into the cache for a new commit", len(cached_files(rig) - before), "files", 100)
    launches += [large.review()["request"] for _ in range(2)]
    table.figure("  launch to the first request, microVM", sorted(launches)[1], "ms", 1)
    table.figure("  a `search` of them all", medians(3, large.search)[0]["seconds"], "s")
    reviews = (partial(crowd.review, *BWRAP, watch=True) for crowd in (large, usual))
    compare(table, f"{FILES:,} files against {FILES // GROWTH:,}", *medians(3, *reviews))


def diff(rig, table):
    def reviewer(count):
        base, head = ({f"module_{n}.py": module(n, 50, sign) for n in range(count)} for sign in "*+")
        repo = rig.repo(f"diff-{count}").branch(base, head)
        review = partial(rig.review, repo, "--test", "true", *BWRAP, watch=True)
        review()
        return review

    compare(table, "5,000 changed lines against 500", *medians(5, reviewer(100), reviewer(10)))


def output(rig, table):
    repo = rig.repo("shop").branch(shop.BASE, shop.HEAD)

    def review(lines):
        suite = f"seq -f 'tests/test_prices.py::test_case_%g PASSED' {lines}"
        turns = [[call("shell", command=suite)], [finish()]]
        return rig.review(repo, "--test", suite, "--no-cache", *BWRAP, turns=turns, watch=True)

    review(1)
    results = medians(5, partial(review, 200_000), partial(review, 20_000))
    compare(table, "200,000 lines of test output against 20,000", *results)
