"""What later reviews remember: reuse, saved proofs, dismissals and pruning. The model is scripted."""

import fcntl
import json

import pytest
from support.model import finish, v4a
from support.shop import HEAD, PRICES, finding, postage_finding

BUGGY = HEAD["prices.sh"]
MORE = {"more.sh": "echo something new\n"}


@pytest.fixture
def first(assay, shop, model):
    """A review that confirmed the bug in `total`. From then on the model finds nothing."""
    model.script([finding(), finish()])
    return assay.review(status=1)


def verdicts(report):
    return [(found["id"], found["verdict"]) for found in report["findings"]]


def test_only_a_complete_review_with_the_same_settings_is_reused(assay, model, first):
    asked = len(model.requests)
    again = assay.review("--block-at", "high", status=1)
    assert (again["id"], again["reused"], len(model.requests)) == (first["id"], True, asked)
    assert not assay.review("--model", "another", status=1)["reused"]
    assert not assay.review("--no-cache", status=1)["reused"]


def test_a_proof_follows_the_work_until_it_passes(assay, shop, first):
    shop.write({"prices.sh": "# Moved.\n\n" + BUGGY})
    shop.git("commit", "-qa", "--amend", "-m", "Amended")
    assert verdicts(assay.review(status=1)) == verdicts(first)

    shop.git("checkout", "-q", "main")
    shop.commit(MORE)
    shop.git("branch", "-m", "work", "renamed")
    shop.git("rebase", "-q", "main", "renamed")
    rebased = assay.review(status=1)
    assert verdicts(rebased) == verdicts(first) and rebased["findings"][0]["carried_from"] == first["id"]

    assay("apply", "--commit", "--with-tests", status=0)
    assert assay.review(status=0)["fixed"] == [first["findings"][0]["id"]]
    shop.commit({"more.sh": "echo newer\n"})
    assert assay.review(status=0)["fixed"] == []
    shop.commit({"prices.sh": BUGGY})
    assert verdicts(assay.review(status=1)) == verdicts(first)


def test_another_branch_neither_inherits_nor_fixes_the_bug(assay, shop, first):
    shop.git("checkout", "-q", "-b", "other", "main")
    shop.commit({"prices.sh": PRICES + "# Other work.\n"})
    other = assay.review(status=0)
    assert (other["findings"], other["fixed"], other["notices"]) == ([], [], [])


def test_a_proof_that_breaks_is_not_called_fixed(assay, shop, first):
    shop.commit({"prices.sh": BUGGY.replace("total", "sum"), "tests/run.sh": "true\n"})
    report = assay.review(status=0)
    assert report["fixed"] == [] and any("neither passes" in notice for notice in report["notices"])


def test_the_model_sees_what_is_new_and_hears_of_the_rest(assay, shop, model, first):
    shop.commit(MORE)
    assay.review(status=1)
    context, news = model.brief(-1).split("what is new since")
    assert "8+|" in context and "8+|" not in news
    assert "echo something new" in news and "total adds where" in news

    asked = len(model.requests)
    shop.git("commit", "-q", "--amend", "-m", "Only the message differs")
    assert assay.review(status=1)["status"] == "complete"
    assert len(model.requests) == asked


def test_a_bug_found_later_is_not_hidden_by_an_older_clean_review(assay, shop, model):
    assay.review(status=0)
    shop.commit(MORE)
    model.script([finding(), finish()])
    later = assay.review(status=1)
    asked = len(model.requests)
    assert verdicts(assay.review("--head", "HEAD~", status=1)) == verdicts(later)
    assert len(model.requests) == asked


def test_a_dismissal_survives_moved_lines_and_new_words(assay, shop, model, first):
    name = first["findings"][0]["id"]
    assay("dismiss", name, "--reason", "a promotion", status=0)
    reused = assay.review(status=0)
    assert (verdicts(reused), reused["patch"]) == ([(name, "dismissed")], None)
    assert "a promotion" in assay("dismiss", "--list", status=0).stdout

    shop.commit({"prices.sh": "# Moved.\n\n" + BUGGY})
    reworded = finding(
        title="wrong sum",
        line=5,
        test_files=[],
        test_command='. ./prices.sh; echo "sum $(total 5)"; [ "$(total 5)" = 20 ]',
        failure_text="sum 11",
        fix=v4a("prices.sh", "-    echo $(($1 + 6))", "+    echo $((4 * $1))"),
    )
    model.script([reworded, postage_finding(), finish()])
    report = assay.review(status=1)
    assert [found["verdict"] for found in report["findings"]] == ["confirmed", "dismissed"]
    assert "* 4" not in report["patch"]

    assay("dismiss", "--undo", name[:4], status=0)
    undone = assay.review(status=1)
    assert [found["verdict"] for found in undone["findings"]] == ["confirmed"] * 2
    assert "* 4" in undone["patch"] and "-ge 10" in undone["patch"]
    assay("dismiss", "--undo", name, status=2)


def test_pruning_spares_open_proofs_dismissals_and_live_runs(assay, shop, model, first):
    runs = shop.run_folder(first).parent
    assay("dismiss", first["findings"][0]["id"], status=0)

    def add_run(name, **changes):
        (runs / name).mkdir()
        (runs / name / "events.jsonl").touch()
        record = {**first, "id": name, "findings": [], "head": first["base"], "branch": "other", **changes}
        (runs / name / "review.json").write_text(json.dumps(record))

    add_run("19990101-open", findings=[{**first["findings"][0], "id": "0000000a"}], branch="abandoned")
    add_run("19990102-fixed", findings=[{**first["findings"][0], "id": "0000000b"}])
    add_run("19990103-fixer", fixed=["0000000a", "0000000b"])
    add_run("19990104-live")
    add_run("19990105-newer-format", format=2)
    (runs / "19990106-killed").mkdir()
    recent = {f"29990101-{number:02}" for number in range(50)}
    for name in recent:
        add_run(name)

    shop.git("checkout", "-q", "-b", "elsewhere", "main")
    shop.commit(MORE)
    with open(runs / "19990104-live/events.jsonl") as trail:
        fcntl.flock(trail, fcntl.LOCK_EX)
        latest = assay.review("--no-model", status=0)
    spared = {first["id"], latest["id"], "19990101-open", "19990104-live", "19990105-newer-format"}
    assert {path.name for path in runs.iterdir()} == recent | spared
    assert first["findings"][0]["id"] in assay("dismiss", "--list").stdout
