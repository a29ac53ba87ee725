"""Speed on public projects, whose clones the user supplies. Nothing of theirs is kept in this repository."""

import re
import shutil
import subprocess
from functools import partial

from support.assay import BINARY, ROOT
from support.model import call, finish
from support.push import Remote
from support.repo import Repo

from perf.rig import commands, last_run
from perf.table import medians

RELEASED = ROOT / "build/released/build/assay"
BWRAP = "--sandbox", "bwrap"
HEADS = {
    "goja": "2a84ae0cf10dd6871a96b3f7e07f8b6881720297",
    "sqlalchemy": "7e0ee8b2541856f50079adf4af95b7120f8d078f",
    "hono": "28a9c128912de19f3fb28b00ae289c9b93f6f392",
    "flask": "a29f88ce6f2f9843bd6fcbbfce1390a2071965d6",
}
# Each of these adds lines that its suite runs.
MEASURABLE = {
    "flask": "c17f379390731543eea33a570a47bd4ef76a54fa",
    "zustand": "4e9bcf0c82938cfe2463495a845806cd5ec3e59b",
    "zap": "0ab0d5aae5986395e2ca497385d977ccd7cdfc5e",
}

WEAK_MAP_TEST = """package goja

import "testing"

func TestWeakMapReplacesAValue(t *testing.T) {
	got, err := New().RunString(`var m = new WeakMap(), k = {}; m.set(k, 1); m.set(k, 2); m.get(k)`)
	if err != nil || got.ToInteger() != 2 {
		t.Fatalf("the key holds %v", got)
	}
}
"""

BACKREF_TEST = """from sqlalchemy import Column, ForeignKey, Integer, Table, orm


def test_a_backref_may_be_called_metadata():
    Base = orm.declarative_base()
    Table("loan", Base.metadata, Column("b", ForeignKey("book.id")), Column("r", ForeignKey("reader.id")))

    class Card(Base):
        __tablename__ = "card"
        id = Column(ForeignKey("book.id"), primary_key=True)
        book = orm.relationship("Book", backref="metadata")

    class Book(Base):
        __tablename__ = "book"
        id = Column(Integer, primary_key=True)
        readers = orm.relationship("Reader", secondary="loan")

    class Reader(Base):
        __tablename__ = "reader"
        id = Column(Integer, primary_key=True)

    orm.configure_mappers()
"""

# The suites are narrowed by hand, since the whole of either takes many minutes.
BUGS = {
    "goja": {
        "suite": "go test -vet=off -run Weak .",
        "fixed_by": "b07b74453ea958c779e71fe42517f7b3a10474e2",
        "path": "builtin_weakmap.go",
        "test_files": [{"path": "replace_test.go", "content": WEAK_MAP_TEST}],
        "test_command": "go test -vet=off -run '^TestWeakMapReplacesAValue$' .",
        "failure_text": "the key holds 1",
    },
    "sqlalchemy": {
        "suite": "python3 -m pytest -q -p no:logging test/orm/declarative/test_clsregistry.py",
        "fixed_by": "96f98a9119d79b4f6e6026249a4afcf3b4b98c8e",
        "path": "lib/sqlalchemy/orm/util.py",
        "test_files": [{"path": "backref_proof.py", "content": BACKREF_TEST}],
        "test_command": "python3 -c 'import backref_proof as p; p.test_a_backref_may_be_called_metadata()'",
        "failure_text": "AssertionError",
    },
}


def checkout(rig, name, head=None):
    """A clone of the user's clone, if there is one, with the commit on `work` and its parent on `main`."""
    source = rig.clones / name
    if not source.exists():
        print(f"{source} is missing, so it is left out.")
        return None
    subprocess.run(["git", "clone", "-qns", source, rig.folder / name], check=True, env=rig.env)
    repo = Repo(rig.folder / name, rig.env, create=False)
    repo.git("checkout", "-qB", "work", head or HEADS[name])
    repo.git("branch", "-f", "main", "work~")
    repo.git("remote", "remove", "origin")
    return repo


def finding_for(repo, bug):
    """The fix is the project's own later one."""
    diff = repo.git("show", "--format=", bug["fixed_by"], "--", bug["path"]) + "\n"
    hunks = re.sub(r"(?m)^@@.*", "@@", diff[diff.index("@@") :])
    claim = {key: bug[key] for key in ("path", "test_files", "test_command", "failure_text")}
    words = dict.fromkeys(("title", "explanation", "expected_because"), "A known bug")
    fix = f"*** Begin Patch\n*** Update File: {bug['path']}\n{hunks}*** End Patch\n"
    return call("submit_finding", **claim, **words, severity="high", line=1, fix=fix)


def judge(rig, repo, bug, binary):
    """Times from the reply that holds the finding to the exit."""
    turns = [[finding_for(repo, bug), finish()]]
    figures = rig.review(repo, *BWRAP, "--test", bug["suite"], turns=turns, status=1, binary=binary)
    assert [found["verdict"] for found in last_run(repo)[0]["findings"]] == ["confirmed"]
    return {"seconds": figures["seconds"] - figures["reply"]}


def judging(rig, table):
    for name, bug in BUGS.items():
        if repo := checkout(rig, name):
            # A review with no finding sets the project up, and leaves head's suite known.
            for binary in BINARY, RELEASED:
                rig.review(repo, *BWRAP, "--test", bug["suite"], binary=binary)
            results = medians(rig.repeats, *(partial(judge, rig, repo, bug, it) for it in (BINARY, RELEASED)))
            table.ratio(f"Judging a finding in {name}, against 7659cb2", "seconds", *results, "s", 0.5)


def whole_suite(rig, repo):
    """The suite that the last review found, in the sandbox but with nothing added to it.

    A flaky test may fail. A suite that ends early only makes assay look slower.
    """
    suite = last_run(repo)[0]["test"]
    shell = [BINARY, "sandbox", *BWRAP, "--", "bash", "-c"]
    # The first command may have to wait for a set-up.
    _, empty, full = (rig.run([*shell, command], repo.path, status=None) for command in (":", ":", suite))
    assert full["seconds"] > empty["seconds"]
    return {"seconds": full["seconds"] - empty["seconds"]}


def hook(rig, table):
    if not (repo := checkout(rig, "hono")):
        return
    remote = Remote(repo, "main")
    for name, value in ("sandbox", "bwrap"), ("noCache", "true"), ("deadline", "0"), ("strict", "true"):
        repo.git("config", f"assay.{name}", value)
    rig.run([BINARY, "hook", "install"], repo.path)

    def push():
        shutil.rmtree(repo.path / ".git/assay", ignore_errors=True)
        remote.bare.git("update-ref", "-d", "refs/heads/work")
        repo.git("update-ref", "-d", "refs/remotes/origin/work")
        return rig.run(["git", "push", "origin", "work"], repo.path)

    push()
    [pushed] = medians(rig.repeats, push)
    tests = last_run(repo)[0]["tests"]
    assert tests["selection"] == "affected"
    name = f"A push in hono ({tests['passed']} tests), against its whole suite"
    table.ratio(name, "seconds", pushed, whole_suite(rig, repo), "s", 0.15)


def measured_suite(rig, repo):
    # Only one of zap's two modules is timed.
    flags = ["--test", "go test ./..."] if repo.path.name == "zap" else []
    rig.review(repo, *BWRAP, "--no-model", "--no-cache", *flags)
    assert last_run(repo)[0]["coverage"]
    [seconds] = [event["duration"] for event in commands(repo) if event["purpose"] == "suite"]
    return {"seconds": seconds}


def coverage(rig, table):
    for name, head in MEASURABLE.items():
        if repo := checkout(rig, name, head):
            measured_suite(rig, repo)
            results = medians(
                rig.repeats, partial(measured_suite, rig, repo), partial(whole_suite, rig, repo)
            )
            table.ratio(f"The suite of {name} with coverage, against without", "seconds", *results, "s", 1.3)


def emulation(rig, table):
    if not (repo := checkout(rig, "flask")):
        return
    reviews = [
        partial(rig.review, repo, "--no-model", "--no-cache", "--sandbox", it) for it in ("microvm", "bwrap")
    ]
    first = [review() for review in reviews]
    table.figure("Flask's first review in the microVM", first[0]["seconds"], "s")
    table.ratio("Its warm review there, against bwrap", "seconds", *medians(rig.repeats, *reviews), "s", 7)
