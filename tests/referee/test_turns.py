"""What costs a turn and what does not. The model is scripted."""

import json

import pytest
from support import wire
from support.faults import verdicts
from support.model import call, finish, text_of
from support.shop import BASE, HEAD, PRICES, TOTAL_BUG, finding, postage_finding

READ = call("read", path="prices.sh")


def test_small_mistakes_cost_no_turn(assay, shop, model):
    arguments = finding()["arguments"]
    sloppy = {
        **arguments,
        "line": "3",
        "severity": "Critical",
        "test_files": json.dumps(arguments["test_files"]),
        "failure_text": "Got  '9'",
        "fix": "```\n" + arguments["fix"].replace(" Patch", " Patch ***").replace("@@", "@@ total") + "```",
    }
    # The message is the proof's own, and the shell's trace echoes it whether or not the test fails.
    spelt_out = postage_finding(
        test_command="""sh -vc '. ./prices.sh; [ $(postage 10) = 0 ] || { echo "not free"; exit 1; }'""",
        failure_text="not free",
    )
    model.script(
        [
            {"name": "functions.SubmitFinding", "arguments": json.dumps(json.dumps(sloppy))},
            spelt_out,
            call("finish"),
        ]
    )
    ruling = {"name": "rule", "arguments": {"finding": "2", "stands": "true", "reason": "It is wrong."}}
    model.rulings = [[{"text": f"<tool_call>{json.dumps(ruling)}</tool_call>"}]]
    report = assay.review(status=1)

    assert [(found["failure_text"], found["challenged"]) for found in report["findings"]] == [
        ("got 9", False),
        ("not free", True),
    ]
    assert len(model.requests) == 2
    assay("apply", status=0)
    assert shop.read("prices.sh") == PRICES


def test_an_echo_of_the_proof_does_not_make_a_new_bug_old(assay, repo, model):
    repo.branch({"other.sh": "true\n"}, {"prices.sh": TOTAL_BUG})
    line = '. ./prices.sh; [ $(total 3) = 12 ] || { echo "wrong total"; exit 1; }\n'
    echoing = finding(
        test_files=[{"path": "proof.sh", "content": line}],
        test_command="sh -v proof.sh",
        failure_text="wrong total",
    )
    model.script([echoing, finish()])
    [found] = assay.review(status=1)["findings"]
    assert found["origin"] == "new-code" and all("wrong total" in run["output"] for run in found["runs"])


def test_a_doubt_that_comes_to_nothing_costs_no_turn(assay, shop, model):
    false_alarm = finding(test_command=". ./prices.sh; [ $(total 2) = 8 ]", unsure=True)
    model.script([false_alarm, finish()])
    assert verdicts(assay.review(status=0)) == ["dropped"] and len(model.requests) == 1

    forgot_to_fail = finding(test_command="sh proof.sh; true", unsure=True)
    model.script([forgot_to_fail, finish()], [finding(), finish()])
    assert verdicts(assay.review("--no-cache", status=1)) == ["confirmed"]


def test_a_bug_that_base_has_in_another_form_gets_a_second_chance(assay, repo, model):
    repo.branch({**BASE, "prices.sh": PRICES.replace("$1 * 4", "$1 * $1 * 2")}, HEAD)
    model.script([finding(failure_text="exit status 1"), finish()], [finding(), finish()])
    assert verdicts(assay.review(status=1)) == ["confirmed"]
    assert "what only head prints" in model.answers()[0]
    assert "On base it fails in another way:\ngot 18" in text_of(model.challenges[0]["input"][0])


def test_a_look_beside_finish_is_read_or_not_run(assay, shop, model):
    model.script(
        [call("shell", command="echo seen"), finish()], [call("shell", command="echo unseen"), finish()]
    )
    report = assay.review(status=0)
    assert model.answers()[0].startswith("seen") and len(model.requests) == 2
    shells = [
        event["command"] for event in wire.trail(shop, report, "command") if event["purpose"] == "shell"
    ]
    assert shells == ["echo seen"]

    # A recording from before `finish` was put off has no second reply.
    events = (shop.run_folder(report) / "events.jsonl").read_text().splitlines()
    first_reply = next(line for line in events if json.loads(line)["type"] == "reply")
    old = shop.path.parent / "old.jsonl"
    old.write_text(f"{events[0]}\n{first_reply}\n")
    assert assay.review("--replay", old, status=0)["summary"] == "Done."


@pytest.mark.parametrize(
    "cycle, requests, status",
    [
        ([[READ]], 4, 3),
        ([[READ], [call("shell", command="date +%N")]], 5, 3),
        ([[finding(failure_text="got 10"), finish()]], 3, 0),
    ],
    ids=["one call", "two calls", "a refused finding"],
)
def test_a_model_that_repeats_itself_is_told_and_then_stopped(assay, shop, model, cycle, requests, status):
    model.script(*cycle * 10)
    report = assay.review(status=status)
    assert len(model.requests) == requests and any("this very call" in text for text in model.answers())
    assert status == 0 or "repeated" in report["reason"]


def test_the_challenge_gets_only_what_bears_on_the_findings(assay, repo, model):
    def filler(word):
        return "".join(f"# Note {n} is about {word}, which is another matter.\n\n" for n in range(200))

    rule = "Totals must multiply, whatever the items cost."
    repo.branch(
        {**BASE, "AGENTS.md": filler("style") + rule + "\n"},
        {**HEAD, "a.sh": filler("lamps"), "NEWS.md": filler("rugs") + "Three items now cost 9 in total.\n"},
    )
    model.script([finding(), finish()])
    assay.review(status=1)
    dossier = text_of(model.challenges[0]["input"][0])
    assert all(part in dossier for part in ["3+|    echo $(($1 + 6))", "== NEWS.md", "now cost 9", "...\n"])
    assert len(dossier) < 7500


@pytest.mark.parametrize("wrapping", ["{}", "<tool_call>{}</tool_call>", "<think>Hm.</think>\n```json\n{}"])
def test_a_broken_claim_in_the_text_is_not_lost(assay, shop, model, wrapping):
    broken = {"text": wrapping.format(json.dumps(finding())[:-20])}
    model.script([broken], [finish()])
    assert verdicts(assay.review(status=3)) == ["unjudged"]
    assert "before its last bracket" in text_of(model.reviews[1]["input"][-1])
