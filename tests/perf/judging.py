"""The referee under bubblewrap: what it adds to each command, and how often it compiles."""

import shutil
from functools import partial

from support import shop
from support.assay import BINARY
from support.model import finish, v4a

from perf.rig import commands, last_run
from perf.table import medians

BWRAP = "--sandbox", "bwrap"
FUNCTIONS = 6000


def judge(rig, repo, finding):
    """Times from the reply that holds the finding to the exit. Head's suite is already known."""
    figures = rig.review(repo, *BWRAP, turns=[[finding, finish()]], status=1)
    assert [found["verdict"] for found in last_run(repo)[0]["findings"]] == ["confirmed"]
    return {"seconds": figures["seconds"] - figures["reply"]}


def overhead(rig, table):
    repo = rig.repo("shop").branch(shop.BASE, shop.HEAD)
    rig.review(repo, *BWRAP)
    [judged] = medians(9, partial(judge, rig, repo, shop.finding()))
    table.figure(f"A finding whose {len(commands(repo))} commands do no work", judged["seconds"], "ms")


def slow_package(double):
    bulk = "".join(
        f"func F{n}(a []int) (s int) {{\n\tfor i, x := range a {{\n\t\tif x%{n + 2} == i {{\n"
        f"\t\t\ts += len(fmt.Sprint(x, {n}))\n\t\t}}\n\t}}\n\treturn\n}}\n\n"
        for n in range(FUNCTIONS)
    )
    return {
        "go.mod": "module example.test/slow\n\ngo 1.19\n",
        "bulk.go": f'package slow\n\nimport "fmt"\n\n{bulk}',
        "double.go": f"package slow\n\nfunc Double(n int) int {{\n\treturn {double}\n}}\n",
        "double_test.go": go_test("TestTwo", 2),
    }


def go_test(name, number):
    return (
        f'package slow\n\nimport "testing"\n\nfunc {name}(t *testing.T) {{\n'
        f'\tif got := Double({number}); got != {2 * number} {{\n\t\tt.Fatal("got", got)\n\t}}\n}}\n'
    )


def go_builds(rig, table):
    if not shutil.which("go"):
        return print("Go is not installed, so its group is left out.")
    repo = rig.repo("slow").branch(slow_package("n * 2"), slow_package("n + 2"))
    finding = shop.finding(
        path="double.go",
        test_files=[{"path": "five_test.go", "content": go_test("TestFive", 5)}],
        test_command="go test -run '^TestFive$' .",
        failure_text="got 7",
        fix=v4a("double.go", "-\treturn n + 2", "+\treturn n * 2"),
    )
    one_build = [BINARY, "sandbox", *BWRAP, "--", "sh", "-c", "echo 'var _ = 0' >>double.go && go test ."]
    rig.review(repo, *BWRAP)
    results = medians(rig.repeats, partial(judge, rig, repo, finding), partial(rig.run, one_build, repo.path))
    table.ratio("A finding in a slow Go package, against one build", "seconds", *results, "s", 3)
