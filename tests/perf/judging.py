"""The referee under bubblewrap, with proofs and a suite that each do a fixed amount of work."""

import os
import shlex
from functools import partial

from support import shop
from support.model import finish, v4a

from perf.rig import last_run
from perf.table import medians

RUN_SECONDS = 0.5
BUGS = 5


def work(steps):
    return f"python3 -c 'for _ in range({steps}): pass'"


def calibrate(rig):
    trial = 5_000_000
    seconds = min(rig.run(shlex.split(work(trial)), rig.folder)["seconds"] for _ in range(3))
    return work(int(trial * RUN_SECONDS / seconds))


class Project:
    """A branch that breaks five functions, spread over `files` files. Every command first runs `load`."""

    def __init__(self, rig, name, load, files):
        self.rig, self.load = rig, load
        self.paths = [f"part{number % files}.sh" for number in range(BUGS)]
        self.repo = rig.repo(name).branch(self.sources("*"), self.sources("+"))
        self.review(0)

    def sources(self, operator):
        files = dict.fromkeys(self.paths, "")
        for number, path in enumerate(self.paths):
            files[path] += f"# Multiplies.\ntimes{number}() {{\n{self.body(number, operator)}\n}}\n\n"
        return files

    @staticmethod
    def body(number, operator):
        return f"    echo $(($1 {operator} {number + 3}))"

    def finding(self, number):
        path, right = self.paths[number], 10 * (number + 3)
        return shop.finding(
            title=f"times{number} adds",
            path=path,
            test_files=[],
            test_command=f'{self.load}; . ./{path}; n=$(times{number} 10); echo "got $n"; [ $n = {right} ]',
            failure_text=f"got {number + 13}",
            fix=v4a(path, "-" + self.body(number, "+"), "+" + self.body(number, "*")),
        )

    def review(self, count):
        """Times from the reply that holds the findings to the exit. Head's suite is already known."""
        turns = [[*map(self.finding, range(count)), finish()]]
        options = "--sandbox", "bwrap", "--test", self.load
        figures = self.rig.review(self.repo, *options, turns=turns, status=min(count, 1))
        report, events = last_run(self.repo)
        assert [finding["verdict"] for finding in report["findings"]] == ["confirmed"] * count
        self.commands = [event["command"] for event in events if event["type"] == "command"]
        return {"seconds": figures["seconds"] - figures["reply"], "runs": len(self.commands)}

    def bare(self):
        """The last review's commands, one after another in the work tree."""
        runs = (self.rig.run(["bash", "-c", f"{command}; :"], self.repo.path) for command in self.commands)
        return {"seconds": sum(run["seconds"] for run in runs)}


def findings(rig, table):
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(cores)[:2])
    load = calibrate(rig)
    apart, together = Project(rig, "apart", load, BUGS), Project(rig, "together", load, 1)
    idle = Project(rig, "idle", "true", BUGS)
    one, bare, five, five_together = medians(
        3, partial(apart.review, 1), apart.bare, partial(apart.review, BUGS), partial(together.review, BUGS)
    )
    idle_one, idle_bare = medians(9, partial(idle.review, 1), idle.bare)
    os.sched_setaffinity(0, cores)

    table.ratio("The referee, against its commands run bare", "seconds", one, bare, "s", 1.2)
    table.figure(f"  each of the {one['runs']} commands, bare", bare["seconds"] / one["runs"], "ms")
    overhead = (idle_one["seconds"] - idle_bare["seconds"]) / idle_one["runs"]
    table.figure("  fixed overhead for each", overhead, "ms")
    for where, result in ("five files", five), ("one file", five_together):
        name = f"Five findings in {where} ({result['runs']} commands), against one"
        table.ratio(name, "seconds", result, one, "s", 3)
