"""The conversation, its tools and its limits, and the settings, with a scripted model."""

import json

import pytest
from support.model import call, finish, text_of, v4a
from support.network import DEAD_URL
from support.shop import BASE, HEAD, PRICES, SUITE, finding


def test_a_clean_review_takes_one_request_and_keeps_a_record(assay, shop, model, tmp_path):
    report = assay.review("--out", tmp_path / "out", status=0)

    assert (report["format"], report["status"], report["reason"], report["findings"]) == (
        1,
        "complete",
        None,
        [],
    )
    assert (report["base"], report["head"]) == (shop.git("rev-parse", "main"), shop.git("rev-parse", "work"))
    assert report["files"] == [{"path": "prices.sh", "reviewed": True, "reason": None}]
    assert (report["usage"]["requests"], report["usage"]["cost_usd"]) == (1, 0.001)
    assert all(part in model.brief() for part in ["Tidy the prices", "$1 + 6", SUITE])
    for folder in shop.run_folder(report), tmp_path / "out":
        assert json.loads((folder / "review.json").read_text()) == report
        events = [json.loads(line)["type"] for line in (folder / "events.jsonl").read_text().splitlines()]
        assert (events[0], events[-1]) == ("start", "end") and {"request", "reply", "command"} <= set(events)


def test_a_finding_is_confirmed_and_applied_from_the_microvm(assay, shop, model, microvm):
    model.script([finding(), finish()])
    report = assay.review(status=1)
    assert (report["sandbox"], report["status"]) == ("microvm", "complete")
    assay("apply", status=0)
    assert shop.read("prices.sh") == PRICES.replace("-ge", "-gt")


def test_the_tools_answer(assay, shop, model):
    model.script(
        [
            call("shell", command="echo out; echo err >&2; git log --format=%H | wc -l; exit 3"),
            call("shell", command="sleep 30", timeout=1),
            call(
                "compare",
                files=[{"path": "t.sh", "content": "echo same; total 3"}],
                command=". ./prices.sh; . ./t.sh",
            ),
            call("read", path="./prices.sh", first=3, last=3, tree="base"),
            call("read", path="."),
            call("search", pattern=r"-g[et]\b", glob="*.sh"),
        ]
    )
    assay.review(status=0)
    shell, slow, compared, read, listed, found = model.answers()
    assert shell == "out\nerr\n2\nexit status 3"
    assert "timed out" in slow
    assert "At line 2:\nbase| 12\nhead| 9\n" in compared
    assert read == "3|    echo $(($1 * 4))\n"
    assert listed == ".assay\nprices.sh\ntests/\n"
    assert found.startswith("prices.sh:8:")
    first, second = model.reviews
    assert second["input"][: len(first["input"])] == first["input"]


def test_bad_calls_go_back_as_messages(assay, shop, model):
    bad = [
        ({"name": "shell", "arguments": '{"command": "ls"'}, "before its last bracket"),
        ({"name": "shell", "arguments": "[1]"}, "must be a JSON object"),
        (call("shell", command="a\0b"), "NUL"),
        (call("shell", command=7), "'command' must be a string, not 7"),
        (call("shell", command="true", timeout=-1), "positive number"),
        (call("browse"), "no such tool"),
        (call("read", path="../secret"), "'..'"),
        (call("read", path="absent.c"), "no such file"),
        (call("read", path="prices.sh", first=9, last=2), "first <= last"),
        (call("search", pattern="("), "PCRE2"),
        (call("compare", command="true", files=[{"path": ".git/x", "content": ""}]), "inside .git"),
        (finding(severity="dire"), "'severity'"),
        (finding(line=1.5), "'line'"),
    ]
    model.script([made for made, _ in bad])
    assert [found["verdict"] for found in assay.review(status=3)["findings"]] == ["unjudged"]
    for (_, expected), answer in zip(bad, model.answers(), strict=True):
        assert answer.startswith("error: ") and expected in answer


def test_only_finish_completes_a_review(assay, shop, model):
    model.script(*[[{"text": "Looks good to me."}]] * 3)
    assert "called no tool" in assay.review(status=3)["reason"]

    model.script([finding()], *[[call("read", path="prices.sh")]] * 9)
    report = assay.review("--max-turns", 3, status=1)
    assert report["status"] == "incomplete" and "--max-turns" in report["reason"]
    assert not report["files"][0]["reviewed"] and report["patch"]
    assert "last turn" in text_of(model.reviews[-1]["input"][-1])


def test_block_at_spares_milder_findings(assay, shop, model):
    model.script([finding(severity="medium"), finish()])
    assert "below the severity that blocks" in assay("review", "--block-at", "high", status=0).stdout
    assay("review", "--block-at", "medium", status=1)


def test_an_empty_change_costs_nothing(assay, shop, model):
    assert assay.review("--base", "HEAD", status=0)["files"] == []
    assert not model.requests


def test_without_a_sandbox_nothing_is_spent(assay, shop, model, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to("/usr/bin/git")
    report = assay.review("--sandbox", "microvm", env={"PATH": str(tmp_path / "bin")}, status=3)
    assert "qemu" in report["reason"].lower() and not model.requests


def test_a_replay_repeats_a_review_with_no_model(assay, shop, model):
    model.script([call("shell", command="true")], [finding(), finish()])
    first = assay.review(status=1)
    sent = len(model.requests)
    (shop.path / ".git/assay").rename(shop.path.parent / "old")
    trail = shop.path.parent / "old/runs" / first["id"] / "events.jsonl"

    again = assay.review("--replay", trail, status=1)
    assert (again["patch"], again["replayed"], len(model.requests)) == (first["patch"], True, sent)


@pytest.mark.parametrize(
    ("text", "test", "notice"),
    [
        ("[assay]\ntest = echo a; false\n", "echo a", "from `test = echo a; false`"),
        ('[assay]\r\n\tTest=echo "a  b"\r\n', "echo a  b", 'from `Test=echo "a  b"`'),
        ("[assay]\ntest = echo a#b\n", "echo a", "from `test = echo a#b`"),
        ("[asay]\ntest = false\n", None, "asay.test, which is not below `[assay]`"),
        ('[assay]\ntest = "echo \\"a\\"; true" ; both\n', 'echo "a"; true', None),
        ('[assay]\ntest = echo \\"a\\" # one; "two"\n', 'echo "a"', None),
    ],
)
def test_the_project_file_is_never_misread_silently(assay, repo, text, test, notice):
    repo.branch({".assay": text, "a.txt": "a\n"}, {"a.txt": "b\n"})
    report = assay.review("--no-model", status=0)
    notices = [line for line in report["notices"] if line.startswith(".assay")]
    assert report["test"] == test
    assert [notice in line for line in notices] == ([True] if notice else [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_project_file_comes_from_base_and_cannot_spend(assay, repo, model, encoding):
    text = f"[assay]\r\ntest = echo base\r\nblockAt = high\r\nmodel = dear\r\nbaseUrl = {DEAD_URL}\r\n"
    repo.branch({**BASE, ".assay": text.encode(encoding)}, {**HEAD, ".assay": "[assay]\ntest = echo head\n"})
    report = assay.review(status=0)
    assert (report["test"], report["block_at"], report["model"]) == (
        "echo base",
        "high",
        model.requests[0]["model"],
    )
    notices = " ".join(report["notices"]).lower()
    assert report["model"] != "dear" and all(
        word in notices for word in ["assay.model", "assay.baseurl", "differs"]
    )


def test_flags_win_over_git_config_which_wins_over_the_project(assay, shop):
    shop.git("config", "assay.test", "echo config")
    assert assay.review("--no-model")["test"] == "echo config"
    assert assay.review("--no-model", "--test=echo flag")["test"] == "echo flag"
    shop.git("config", "assay.maxCost", "1,5")
    assert "assay.maxcost takes a number" in assay("review", status=2).stderr


@pytest.mark.parametrize(
    "arguments, complaint",
    [
        (["frobnicate"], "no command"),
        (["review", "--colour"], "unknown option '--colour'"),
        (["review", "--base"], "needs a value"),
        (["review", "main"], "unexpected argument"),
        (["review", "--base", "absent"], "absent"),
        (["review", "--sandbox", "none"], "microvm|bwrap"),
        (["review", "--max-turns", "0"], "whole number"),
        (["review", "--staged", "--worktree"], "give one"),
        (["review", "--replay", "absent.jsonl"], "absent.jsonl"),
        (["review", "--setup-env", "UNSET"], "UNSET"),
        (["check"], "--repro"),
        (["sandbox"], "needs a command"),
    ],
)
def test_usage_errors_name_the_cause_and_store_nothing(assay, shop, model, arguments, complaint):
    assert complaint in assay(*arguments, status=2).stderr
    assert not model.requests and not list(shop.path.glob(".git/assay/runs/*"))


def test_every_command_has_help(assay):
    overview = assay("--help", status=0).stdout
    names = [line[:18].strip() for line in overview.splitlines() if line.startswith("  ")]
    assert "review" in names
    for name in names:
        assert assay(*name.split(), "--help", status=0).stdout.startswith(f"usage: assay {name}")
    assert assay("--version", status=0).stdout.startswith("assay 0.")


def test_the_text_report_shows_the_evidence_as_text(assay, shop, model):
    hostile = finding(
        title="total \x1b[2Jis wrong\nreally", explanation="\u00a0::error::no\n##vso[x] ##[error]no \u202e"
    )
    model.script([hostile, finding(title="made up", failure_text="got 1"), finish()])
    text = assay("review", status=1).stdout

    expected = ["prices.sh:3", "$ sh proof.sh", "✗ fails on head", "got 9", "✓ passes with the fix"]
    expected += ["+    echo $(($1 * 4))", "1 confirmed bug; 1 dropped.", "$0.0030, 3 requests", "assay apply"]
    assert [text.index(part) for part in expected] == sorted(text.index(part) for part in expected)
    assert "\x1b" not in text and "\u202e" not in text and "made up" not in text
    assert not any(line.strip().startswith("::") or "##" in line for line in text.splitlines())
    assert "made up" in assay("review", "--show-dropped").stdout


def test_secrets_stay_out_of_requests_records_and_output(assay, repo, model):
    token, canary = "ghp_" + "a1B2" * 9, "canary-" + "7c" * 8
    planted = {
        name: text.replace("total() {\n", f"total() {{\n    key={token}\n")
        for name, text in [("a", PRICES), ("b", HEAD["prices.sh"])]
    }
    repo.branch({**BASE, "prices.sh": planted["a"], ".gitignore": ".env\n"}, {"prices.sh": planted["b"]})
    repo.write({".env": canary})

    def quote_the_redacted_line(request):
        line = next(line for line in model.answers()[0].splitlines() if "key=" in line)
        return [
            finding(fix=v4a("prices.sh", f" {line}", "-    echo $(($1 + 6))", "+    echo $(($1 * 4))")),
            finish(),
        ]

    model.script(
        [call("shell", command="cat prices.sh .env; env; cat /proc/*/environ")], quote_the_redacted_line
    )
    environment = {"ASSAY_API_KEY": canary + "key", "PLAIN": canary}
    done = assay("review", env=environment, status=1)

    stored = "".join(path.read_text() for path in repo.path.glob(".git/assay/**/*") if path.is_file())
    for text in json.dumps(model.requests), stored, done.stdout + done.stderr:
        assert token not in text and canary not in text
    assay("apply", status=0)
    assert repo.read("prices.sh") == planted["a"].replace("-ge", "-gt")


def test_sandbox_runs_one_command_on_head(assay, shop):
    assert assay("sandbox", "--", "grep", "-c", "1 + 6", "prices.sh", status=0).stdout == "1\n"
    assert assay("sandbox", "--", r"touch made; printf '\033]0;x\a.\b'; exit 7", status=7).stdout == ".\\x08"
    assert not (shop.path / "made").exists()
