"""A set-up that takes longer than its caller waits, and what a failed one says."""

import contextlib
import json
import os
import re
import select
import signal
import subprocess
from pathlib import Path

import pytest
from support.assay import BINARY
from support.faults import PATIENCE, Running, descendants
from support.network import DEAD_URL
from support.push import Remote

SECRET = "plain-looking-words\nand-a-second-line"


@pytest.fixture
def gate(repo, env, tmp_path):
    """Set-up keeps what `value` held when it began, and then waits until `open` exists."""
    folder = tmp_path / "gate"
    folder.mkdir()
    (folder / "value").write_text("first\n")
    script = f"""cp {folder}/value ~; printf '\\033[1mfetching\\033[m\\a %s\\n' "${{PASS#*words?}}"
until [ -e {folder}/open ]; do sleep 0.05; done"""
    repo.branch({"setup.sh": script}, {"a.sh": "true\n"})
    env["PASS"] = SECRET
    for key, value in {"mount": folder, "setupEnv": "PASS", "setup": "sh setup.sh"}.items():
        repo.git("config", f"assay.{key}", value)
    repo.git("config", "assay.test", "grep first ~/value")
    yield folder
    (folder / "open").touch()


@contextlib.contextmanager
def awaiting_end_of(pid):
    """Waits, after the body, for a process and all that is below it."""
    handles = []
    for member in pid, *descendants(pid):
        with contextlib.suppress(ProcessLookupError):
            handles.append(os.pidfd_open(member))
    yield
    for handle in handles:
        assert select.select([handle], [], [], PATIENCE)[0], "a process was left"
        os.close(handle)


def outlast_deadline(attempt):
    """Returns the set-up's process. A busy machine may need a longer deadline to start one."""
    for seconds in 1, 4, 16, 64:
        if found := re.search(r"`kill (\d+)` stops it", said := attempt(seconds)):
            assert "set-up goes on, and the next attempt will use it" in said
            return int(found[1])
    raise AssertionError(said)


def test_set_up_outlives_a_push_and_the_next_attempt_waits_for_it(assay, repo, gate):
    remote = Remote(repo, "main")
    assay("hook", "install", status=0)
    repo.git("config", "assay.noModel", "true")

    def push(seconds):
        repo.git("config", "assay.deadline", seconds)
        return remote.push(f"work:try-{seconds}")

    builder = outlast_deadline(push)
    assert "words" not in Path(f"/proc/{builder}/cmdline").read_text()
    assert os.getsid(builder) == builder

    with Running(assay, "--deadline=0") as review:
        assert "waiting for the one that another attempt began" in review.process.stderr.readline()
        (gate / "value").write_text("second\n")
        with awaiting_end_of(builder):
            (gate / "open").touch()
        assert json.loads(review.process.stdout.read())["status"] == "complete"


def test_a_set_up_that_was_let_go_can_be_stopped_and_nothing_is_lost(assay, env, gate):
    builder = outlast_deadline(
        lambda seconds: str(assay.review("--no-model", "--deadline", seconds, status=3))
    )
    with awaiting_end_of(builder):
        os.kill(builder, signal.SIGTERM)
    assert not list(Path(env["XDG_CACHE_HOME"], "assay").glob("scratch/folders/*"))

    (gate / "open").touch()
    assay.review("--no-model", status=0)


def test_progress_shows_the_latest_line_and_no_secret(assay, gate):
    with Running(assay, "--no-model") as review:
        while "fetching" not in (line := review.process.stderr.readline()):
            assert line
        assert re.fullmatch(r"assay: set-up, \d+ s so far: fetching\S+ \[REDACTED:\w+\]\n", line)
        assert line[:-1].isprintable()
        assert review.strike(signal.SIGHUP)["reason"] == "interrupted"


@pytest.mark.parametrize("ending", [None, signal.SIGTERM, signal.SIGKILL], ids=["leaves", "TERM", "KILL"])
def test_set_up_outlives_a_cancelled_call_but_not_a_signal(assay, repo, env, gate, ending):
    def send(**message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

    def call_until(number, progress):
        params = {"name": "sandbox", "arguments": {"command": "true"}, "_meta": {"progressToken": number}}
        send(id=number, method="tools/call", params=params)
        while progress not in json.loads(server.stdout.readline())["params"]["message"]:
            pass
        send(method="notifications/cancelled", params={"requestId": number})

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([BINARY, "mcp"], cwd=repo.path, env=env, text=True, **pipes) as server:
        call_until(1, "s so far: fetching")
        call_until(2, "another attempt")
        (gate / "value").write_text("second\n")
        [builder] = [pid for pid, name in descendants(server.pid).items() if name == "assay"]
        with awaiting_end_of(builder):
            if ending:
                server.send_signal(ending)
            else:
                server.communicate(timeout=PATIENCE)
                (gate / "open").touch()

    (gate / "open").touch()
    assert assay("sandbox", "--", "sh", "-c", "cat ~/value").stdout == ("second\n" if ending else "first\n")


def test_a_failure_leads_with_its_cause_and_ends_with_the_next_step(assay, repo):
    script = f"""curl -s {DEAD_URL}; seq 3000; echo java.lang.StackOverflowError
yes '    at Attr.visit(Attr.java:1)' | head -n 3000; exit 1"""
    repo.branch({"setup.sh": script}, {"a.sh": "true\n"})

    reason = assay.review("--no-model", "--setup", "sh setup.sh", "--test", "true", status=3)["reason"]

    cause, host, step = reason.splitlines()
    assert cause == "set-up failed on base: java.lang.StackOverflowError"
    assert "does not seem to be the cause" in host and step.endswith("`assay init`")
