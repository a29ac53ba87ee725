"""A whole review under each fault. The model is scripted.

Whatever happens, no process is left, the tree is untouched, confirmed findings are kept, the result does not
read as clean, and --resume goes on.
"""

import json
import signal
import threading
from pathlib import Path

import pytest
from support import wire
from support.faults import Holds, Running, review_with_mounts, verdicts
from support.model import Raw, call, finish
from support.shop import BASE, HEAD, PRICES, SUITE, finding, postage_finding
from support.slow import slow

BOTH = ["confirmed", "confirmed"]
POSTAGE_PROOF = postage_finding()["arguments"]["test_command"]


@pytest.fixture
def holds(tmp_path, shop):
    folder = Holds(tmp_path / "holds")
    shop.git("config", "assay.mount", folder.folder)
    return folder


def stall(model, arrived=None):
    def respond(*_):
        if arrived:
            arrived.set()
        model.closing.wait()

    return Raw(respond)


def resume_and_apply(assay, shop, *flags):
    report = assay.review("--resume", *flags, status=1)
    assert (report["status"], verdicts(report)) == ("complete", BOTH)
    assert all(found["challenged"] for found in report["findings"])
    assay("apply", status=0)
    assert shop.read("prices.sh") == PRICES
    return report


# phase -> (the verdicts that it leaves, whether --resume needs a new conversation)
PHASES = {
    "set-up": (["unjudged"], True),
    "model": (["confirmed"], True),
    "tool": (["confirmed", "unjudged"], True),
    "gate": (["confirmed", "unjudged"], True),
    "challenge": (BOTH, False),
    "combined": (BOTH, False),
}
ENDINGS = [signal.SIGINT, pytest.param(signal.SIGTERM, marks=slow), signal.SIGKILL]


@pytest.mark.parametrize("ending", ENDINGS, ids=lambda s: s.name)
@pytest.mark.parametrize("phase", PHASES)
def test_a_signal_loses_nothing(assay, shop, model, holds, phase, ending):
    left, converses = PHASES[phase]
    both_fixed = "grep -q '1 . 4' prices.sh && grep -q -e -ge prices.sh && [ -e new ]"
    shop.commit({"new": ""})
    when_combined = f"if {both_fixed}; then {holds.command('combined')}; fi"
    if phase == "set-up":
        shop.git("config", "assay.setup", holds.command("set-up"))
    second = postage_finding(test_command=f"{when_combined}; {holds.command('gate')}; {POSTAGE_PROOF}")
    last_turn = [second, call("shell", command=holds.command("tool")), finish()]
    asked = threading.Event()
    model.script([finding()], stall(model, asked) if phase == "model" else last_turn)
    model.rulings = [stall(model, asked)] if phase == "challenge" else []
    holds.set(phase)
    before = shop.state()

    with Running(assay) as review:
        review.wait_until(lambda: (asked.is_set() or review.child("sleep")) and review.saved()["findings"])
        printed = review.strike(ending)
        saved = review.saved()

    if ending != signal.SIGKILL:
        assert (printed, saved["reason"]) == (saved, "interrupted")
        assert review.process.returncode == (1 if "confirmed" in left else 3)
    assert (saved["status"], verdicts(saved)) == ("incomplete", left)
    assert saved["usage"]["requests"] and saved["files"][0]["reviewed"] != converses
    assert "Incomplete" in assay("show").stdout
    assert assay("apply", "--check").stdout.count("Would fix") == left.count("confirmed")
    assert shop.state() == before

    holds.clear()
    model.requests.clear()
    model.script([second, finish()] if len(left) == 1 else [finish()])
    resume_and_apply(assay, shop)
    assert len(model.reviews) == converses and len(model.challenges) == 1
    assert not converses or "should multiply: confirmed" in model.brief()


@slow
def test_qemu_is_killed_in_a_gate(assay, shop, model, holds, microvm):
    # The first run of the proof ends, and the second, which has the fix as a comment, does not.
    in_second_run = f"if grep -q -e -ge prices.sh; then {holds.command('gate')}; fi"
    model.script([finding()], [postage_finding(test_command=f"{in_second_run}; {POSTAGE_PROOF}"), finish()])
    holds.set("gate")
    before = shop.state()

    with Running(assay) as review:
        review.wait_until(lambda: len(review.saved()["findings"]) == 2 and '"postage 5\\n"' in review.trail())
        report = review.strike(signal.SIGKILL, review.child("qemu"))

    assert (report["status"], verdicts(report)) == ("incomplete", ["confirmed", "unjudged"])
    assert "the sandbox stopped" in report["reason"] and report["findings"][0]["challenged"]
    assert report["patch"] and shop.state() == before
    holds.clear()
    resume_and_apply(assay, shop, "--sandbox", "bwrap")


@slow
def test_resuming_passes_over_finished_parts_and_survives_itself(assay, repo, model):
    filler = "".join(f"echo 'line {n} of a script that is long enough to fill a part'\n" for n in range(2000))
    repo.branch(BASE, {**HEAD, "a/long.sh": filler, "b/long.sh": filler + "true\n"})
    refusal = wire.http_error(402, "no credit")
    model.script([finding(), finish()], refusal, refusal)
    model.rulings = [refusal, refusal]
    first, second = assay.review(status=1), assay.review("--resume", status=1)
    assert first["files"] == second["files"] and {file["reviewed"] for file in first["files"]} == {
        True,
        False,
    }
    assert not wire.trail(repo, second, "verdict") and second["patch"] == first["patch"]

    model.script([postage_finding(), finish()])
    resume_and_apply(assay, repo)
    assert ["part 2 of 2" in model.brief(index) for index in range(len(model.reviews))] == [False] + [
        True
    ] * 3


def test_resuming_finds_uncommitted_work_again(assay, repo, model):
    repo.commit(BASE)
    repo.write(HEAD)
    model.script([finding()], wire.http_error(402), [postage_finding(), finish()])
    assay.review("--worktree", status=1)
    assert not resume_and_apply(assay, repo, "--worktree")["notices"]


def review_to_deadline(assay, got_far_enough, *flags):
    """A busy machine may need a longer deadline to get to the point of the test."""
    for seconds in 1, 4, 16, 64:
        done = assay("review", "--format", "json", "--deadline", seconds, *flags)
        if done.stdout and got_far_enough(report := json.loads(done.stdout)):
            break
    assert report["status"] == "incomplete" and "--deadline" in report["reason"]
    return report


@pytest.mark.parametrize("server", ["drips", "stalls", "never finishes"])
def test_a_server_cannot_hold_a_review(assay, shop, model, server):
    model.script([finding(), postage_finding()], wire.http_error(402))
    assay.review("--no-challenge", status=1)
    if server == "never finishes":
        model.script(*[[call("shell", command=f"true {n}")] for n in range(30)])
        report = assay.review("--resume", "--no-challenge", status=1)
        assert "after 20 turns" in report["reason"] and len(model.turns) == 10
    else:
        model.script(wire.endless(model, wire.events(wire.DELTA)) if server == "drips" else stall(model))
        report = review_to_deadline(assay, lambda _: not model.turns, "--resume", "--no-challenge")
    assert (report["status"], verdicts(report)) == ("incomplete", BOTH) and report["patch"]
    model.script()
    resume_and_apply(assay, shop)


def test_the_deadline_ends_a_suite_and_blames_nobody(assay, shop):
    report = review_to_deadline(assay, lambda report: report["summary"], "--test", "sleep 600")
    assert not report["findings"]


def test_a_tool_that_hangs_is_stopped_and_the_review_goes_on(assay, shop, model):
    model.script(
        [call("shell", command="trap '' TERM; setsid sleep 600 & wait", timeout=0.2)], [finding(), finish()]
    )
    assert assay.review(status=1)["status"] == "complete" and "timed out" in model.answers()[0]


# The word for the limit -> a command that goes a little past it, and no further.
RUNAWAYS = {
    "printed": "yes | head -c 200M; sleep 600",
    "memory": "head -c 300M /dev/zero | tail; sleep 600",
    "processes": "perl -e 'fork // last or sleep 600 for 1 .. 1100 + 128 * `nproc`; sleep 600'",
}


@pytest.mark.parametrize("limit", RUNAWAYS)
def test_a_runaway_proof_is_stopped_and_the_review_goes_on(assay, shop, model, limit):
    model.script([finding(title="runaway", test_command=RUNAWAYS[limit])], [finding(), finish()])
    small = "mount -t tmpfs none /sys/fs/cgroup; echo 268435456 >/sys/fs/cgroup/memory.max"
    status, report = review_with_mounts(assay, small if limit == "memory" else "")
    assert (status, report["status"], verdicts(report)) == (1, "complete", ["confirmed", "dropped"])
    [answer] = model.answers()
    assert limit in answer and len(answer) < 8000


FAKE_GUEST = """\
#!/usr/bin/python3
import os, socket, struct, time
open({pid_file!r}, "w").write(str(os.getpid()))
channel = socket.socket(fileno=3).makefile("rwb", 0)
def answer(payload, kind=3):
    _, number, length = struct.unpack("<III", channel.read(12))
    channel.read(length)
    channel.write(struct.pack("<III", kind, number, len(payload)) + payload)
answer(b"")
{misdeed}
time.sleep(600)
"""


@pytest.mark.parametrize(
    "misdeed, reason",
    [
        ("channel.write(b'\\xff' * 64)", "sent nonsense"),
        ("answer(b'all is well')", "sent nonsense"),
        ("while True: answer(b'no \\x1b[2J room', kind=5)", "the sandbox failed"),
        ("os._exit(0)", "the sandbox stopped"),
    ],
)
def test_a_guest_that_talks_nonsense_proves_nothing(assay, shop, model, env, tmp_path, misdeed, reason):
    fake, pid_file = tmp_path / "bin/bwrap", tmp_path / "pid"
    fake.parent.mkdir()
    fake.write_text(FAKE_GUEST.format(pid_file=str(pid_file), misdeed=misdeed))
    fake.chmod(0o755)
    model.script([finding(), finish()])
    report = assay.review(env={"PATH": f"{fake.parent}:{env['PATH']}"}, status=3)
    assert reason in report["reason"] and "\x1b" not in report["reason"]
    assert set(verdicts(report)) <= {"unjudged"} and not Path("/proc", pid_file.read_text()).exists()
    model.script([finding(), postage_finding(), finish()])
    resume_and_apply(assay, shop)


def small_disk(folder, size):
    return f"mkdir -p {folder}; mount -t tmpfs -o size={size} none {folder}"


@pytest.mark.parametrize("size", ["4k", "24k"])
def test_a_full_cache_is_named(assay, shop, model, env, size):
    status, report = review_with_mounts(assay, small_disk(env["XDG_CACHE_HOME"], size))
    assert status == 3 and "No space left" in report["reason"] and "XDG_CACHE_HOME" in report["reason"]


@pytest.mark.parametrize("size", ["4k,nr_inodes=1", "4k", "32k"])
def test_findings_outlive_a_full_store(assay, shop, model, tmp_path, size):
    before = shop.state()
    model.script([finding(), postage_finding(), finish()])
    status, report = review_with_mounts(assay, small_disk(".git/assay", size), f"--out={tmp_path}/out")
    assert (status, report["status"], verdicts(report)) == (1, "incomplete", BOTH)
    assert "No space left" in report["reason"] and shop.state() == before
    assay("apply", tmp_path / "out", status=0)
    assert shop.read("prices.sh") == PRICES


DAMAGE = {
    "cut short": lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
    "overwritten": lambda path: path.write_bytes(b"\xff" * path.stat().st_size),
    "deleted": Path.unlink,
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_cache_or_record_changes_no_verdict(assay, shop, model, env, damage):
    shop.git("config", "assay.setup", "echo true >~/installed")
    shop.git("config", "assay.test", f"sh ~/installed && {SUITE}")
    model.script(*[[finding(), postage_finding(), finish()]] * 2)
    first = assay.review(status=1)
    for path in [*Path(env["XDG_CACHE_HOME"]).rglob("*"), *shop.run_folder(first).rglob("*")]:
        if path.is_file():
            path.chmod(0o644)
            DAMAGE[damage](path)

    assert "No confirmed" not in assay("show").stdout
    second = resume_and_apply(assay, shop)
    assert second["patch"] == first["patch"] and second["suite"] == "passes on head"
    assert damage == "deleted" or any("review.json" in notice for notice in second["notices"])


def test_eight_reviews_at_once(assay, shop, model):
    everyone = threading.Barrier(8)

    def when_all_have_asked(_):
        everyone.wait(240)
        return [finding(), finish()]

    model.script(*[when_all_have_asked] * 8)
    shop.git("config", "assay.setup", "true")
    before = shop.state()
    reviews = [assay.start("review", "--format", "json") for _ in range(8)]
    reports = [json.loads(review.communicate()[0]) for review in reviews]

    assert [review.returncode for review in reviews] == [1] * 8
    assert all((report["status"], verdicts(report)) == ("complete", ["confirmed"]) for report in reports)
    assert len({report["id"] for report in reports}) == 8 and shop.state() == before
    commands = [event for report in reports for event in wire.trail(shop, report, "command")]
    assert [event["purpose"] for event in commands].count("set-up") == 1
