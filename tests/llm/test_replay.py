"""--replay plays the model's side of a saved trail."""

import json
import shutil

import pytest
from support.model import call, finish
from support.shop import finding
from support.wire import http_error


@pytest.fixture
def saved(assay, shop, model):
    """The lines of the trail of a review with a retry, a confirmed finding and a challenge."""
    model.script(http_error(500), [call("shell", command="true")], [finding(), finish()])
    report = assay.review(env={"ASSAY_BACKOFF_SECONDS": "0"}, status=1)
    model.requests.clear()
    text = (shop.run_folder(report) / "events.jsonl").read_text()
    shutil.rmtree(shop.path / ".git/assay")  # or the finding would be carried forward, replay or not
    return text.splitlines(keepends=True)


def test_a_replay_sends_nothing_and_costs_nothing(assay, model, saved, tmp_path):
    path = tmp_path / "events.jsonl"
    first_reply = next(n for n, line in enumerate(saved) if json.loads(line)["type"] == "reply")
    path.write_text("".join(saved[: first_reply + 1]))
    assert "the replay ran out" in assay.review("--replay", path, status=3)["reason"]

    torn = '{"type":"reply","conversation":"rev'
    path.write_text("".join(saved) + torn, encoding="utf-8-sig", newline="\r\n")

    report = assay.review("--replay", path, status=1)

    assert report["status"] == "complete"
    assert [each["verdict"] for each in report["findings"]] == ["confirmed"]
    assert (report["usage"]["requests"], report["usage"]["cost_usd"]) == (3, 0)
    assert model.requests == []


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (None, "cannot replay"),
        ("", "takes a run's events.jsonl"),
        ('{"type":"start","format":2}\n', "upgrade assay"),
        ('{"type":"start","format":1}\n{"type":"reply"\n{}\n', "damaged: line 2"),
    ],
)
def test_a_file_that_is_no_trail_is_refused(assay, shop, tmp_path, text, complaint):
    path = tmp_path / "events.jsonl"
    if text is not None:
        path.write_text(text)

    assert complaint in assay("review", "--replay", path, status=2).stderr
