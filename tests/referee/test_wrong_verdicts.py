"""Ways in which a good push could be blocked, or a true finding lost. The model is scripted."""

import os

import pytest
from support import wire
from support.faults import verdicts
from support.model import call, finish, v4a
from support.network import DIAL_NOBODY
from support.shop import BASE, HEAD, PRICES, finding

# No run can tell itself from another, so the test deals each its luck through a pipe.
TAKE_LUCK = 'read -r luck <{}/luck; eval "$luck"'
SPARE = ["exit 99"] * 50  # A run too many must fail the test, and not wait for ever.


def review_with_luck(assay, repo, tmp_path, lucks, *flags):
    """Returns the report, and the commands in `lucks` that no run took."""
    pipe = tmp_path / "dealer/luck"
    pipe.parent.mkdir()
    os.mkfifo(pipe)
    with open(pipe, "r+b", buffering=0) as dealer:
        dealer.write("".join(f"{luck}\n" for luck in lucks + SPARE).encode())
        report = assay.review("--mount", pipe.parent, *flags)
        left = dealer.read(4096).decode().splitlines()
    assert left[-len(SPARE) :] == SPARE, "there were more runs than lucks"
    return report, left[: -len(SPARE)]


def fail(test):
    return f"echo '--- FAIL: {test} (0.00s)'; exit 1"


@pytest.mark.parametrize(
    "lucks",
    [
        ["false", "true"],
        ["false", "false", "true", "true"],
        ["false", "false", "true", "false", "false"],
        [fail("TestA"), fail("TestB"), "true"],
    ],
    ids=["head passes second", "head passes third", "base fails second", "other tests fail"],
)
def test_a_flaky_suite_does_not_block(assay, shop, tmp_path, lucks):
    suite = TAKE_LUCK.format(tmp_path / "dealer")
    report, left = review_with_luck(assay, shop, tmp_path, lucks, "--no-model", "--test", suite)
    assert (report["status"], report["findings"], left) == ("complete", [], [])
    assert "flaky" in report["notices"][0]


def test_one_flaky_test_does_not_hide_a_broken_one(assay, shop, tmp_path):
    passes = "echo '--- PASS: TestA (0.00s)'"
    lucks = [fail("TestA"), fail("TestA"), "true", fail("TestA"), f"{passes}; {fail('TestB')}", passes]
    suite = TAKE_LUCK.format(tmp_path / "dealer")
    report, left = review_with_luck(assay, shop, tmp_path, lucks, "--no-model", "--test", suite)
    assert (verdicts(report), left) == (["confirmed"], [])


def test_an_old_race_that_base_wins_once_does_not_block(assay, shop, model, tmp_path):
    racy_on_base = (
        f"if grep -q -e -ge prices.sh; then {TAKE_LUCK.format(tmp_path / 'dealer')}; else sh proof.sh; fi"
    )
    model.script([finding(test_command=racy_on_base), finish()])
    report, left = review_with_luck(assay, shop, tmp_path, ["true", "echo got 9; false"])
    assert (verdicts(report), left) == (["pre-existing"], [])


REFUSED = f'python3 -c "{DIAL_NOBODY}"'


@pytest.mark.parametrize(
    "new_test", [REFUSED, "touch /usr/new", "my-own-tool", "no-such-tool", '[ "$MODE" ]']
)
def test_what_the_sandbox_lacks_is_not_the_changes_fault(assay, repo, env, tmp_path, new_test):
    tool = tmp_path / "bin/my-own-tool"
    tool.parent.mkdir()
    tool.touch(0o755)
    env.update(PATH=f"{env['PATH']}:{tool.parent}", MODE="dev")
    repo.branch(BASE, {**HEAD, "tests/run.sh": new_test + "\n"})
    report = assay.review("--no-model", status=3)
    assert "sandbox" in report["reason"] and not report["findings"]


@pytest.mark.parametrize(
    "on_base, on_head, status",
    [
        ("true", f"{REFUSED} 2>/dev/null || exit 1", 3),
        (REFUSED, f"{REFUSED}; exit 1", 1),
        ("true", "echo 'connect: Network is unreachable'; exit 1", 1),
    ],
    ids=["denied in silence", "base is denied too", "words alone"],
)
def test_only_the_sandbox_can_say_what_it_denied(assay, repo, on_base, on_head, status):
    repo.branch({**BASE, "prices.sh": f"{on_base}\n{PRICES}"}, {"prices.sh": f"{on_head}\n{PRICES}"})
    assay.review("--no-model", status=status)


def test_a_missed_challenge_is_made_next_time(assay, shop, model):
    model.script([finding(), finish()])
    demotion = call("rule", rulings=[{"finding": 1, "stands": False, "reason": "it is meant"}])
    model.rulings = [wire.http_error(402), [demotion]]
    assert assay.review(status=1)["status"] == "complete"
    assert verdicts(assay.review(status=0)) == ["disputed"] and len(model.reviews) == 1


def test_a_finding_cannot_take_the_suites_place_by_its_title(assay, repo, model):
    repo.branch(BASE, {"prices.sh": HEAD["prices.sh"].replace("echo 5", "echo 6")})
    model.script([finding(title="The change breaks the test suite"), finish()])
    assert {found["source"] for found in assay.review(status=1)["findings"]} == {"suite", "model"}


def test_an_exit_status_matches_only_as_a_whole(assay, shop, model):
    command = '. ./prices.sh; [ -z "$(grep -e -ge prices.sh)" ] || exit 13; [ "$(total 3)" = 12 ]'
    model.script([finding(test_command=command, failure_text="exit status 1"), finish()])
    assert verdicts(assay.review(status=1)) == ["confirmed"]


@pytest.mark.parametrize(
    "path, content, verdict",
    [
        ("lib/ab_test.py", "share = 9\n", "confirmed"),
        ("lib/ab_test.py", "share = 9\nassert share\n", "dropped"),
        ("tests/ab_test.py", "share = 9\n", "dropped"),
        ("rates.sql", "share = 9\n", "confirmed"),
    ],
)
def test_a_fix_may_change_what_only_looks_like_a_test_or_takes_no_comment(
    assay, repo, model, path, content, verdict
):
    repo.branch(BASE, {path: content})
    # Like a loader that splits on semicolons, it would trip over one in a comment.
    command = f"! grep -e '--.*;' {path} && cat {path} && grep -q '^share = 12' {path}"
    fix = v4a(path, "-share = 9", "+share = 12;")
    model.script([finding(path=path, test_command=command, failure_text="share = 9", fix=fix), finish()])
    assert verdicts(assay.review()) == [verdict]


def test_twenty_findings_are_all_kept(assay, repo, model):
    repo.branch(BASE, {f"{n}.sh": f"echo wrong {n}\n" for n in range(20)})
    claims = [
        finding(
            path=f"{n}.sh",
            test_command=f"sh {n}.sh; sh {n}.sh | grep -q right",
            failure_text="wrong",
            fix=v4a(f"{n}.sh", f"-echo wrong {n}", "+echo right"),
        )
        for n in range(20)
    ]
    model.script([*claims, finish()])
    report = assay.review(status=1)
    assert verdicts(report) == ["confirmed"] * 20 and report["patch"].count("+echo right") == 20


def test_a_replay_owes_nothing_to_earlier_runs(assay, shop, model):
    clean = assay.review(status=0)
    model.script([finding(), finish()])
    assay.review("--no-cache", status=1)
    assert not assay.review("--replay", shop.run_folder(clean) / "events.jsonl", status=0)["findings"]


def test_a_change_too_large_for_the_model_is_still_listed_and_tested(assay, repo, model):
    bulk = {f"{n}.sh": "".join(f"echo {n} {line} of many\n" for line in range(20_000)) for n in range(6)}
    repo.branch(BASE, bulk)
    report = assay.review(status=3)
    assert "too large" in report["reason"] and report["suite"] == "passes on head" and not model.requests
    assert [(file["path"], file["reviewed"]) for file in report["files"]] == [(path, False) for path in bulk]
    assay.review("--no-model", status=0)


def test_a_submission_past_a_limit_is_refused_before_anything_runs(assay, shop, model):
    beyond = {
        "longer than 64 KiB": finding(test_command="x" * (64 * 1024 + 1)),
        "longer than 4 KiB": finding(failure_text="x" * 4097),
        "longer than 1024 KiB": finding(fix="x" * (1024 * 1024 + 1)),
        "at most 50": finding(test_files=[{"path": f"p{n}", "content": ""} for n in range(51)]),
        "longer than 2 MiB": finding(explanation="x" * 2 * 1024 * 1024),
        "too long": finding(path="a/" * 3000 + "b"),
        "JSON": {"name": "submit_finding", "arguments": "[" * 1001 + "]" * 1001},
        "longer than 127 KiB": call("shell", command="x" * (127 * 1024 + 1)),
    }
    model.script(list(beyond.values()), [call("read", path="prices.sh")] * 41)
    report = assay.review(status=3)
    for complaint, answer in zip(beyond, model.answers(1), strict=True):
        assert complaint in answer
    assert "may have 40 calls" in model.answers()[-1] and set(verdicts(report)) == {"unjudged"}
    assert [event["purpose"] for event in wire.trail(shop, report, "command")] == ["suite"]
