"""What each release stored still opens whole. The samples come from a scripted model; never edit them."""

import json
import shutil

import pytest
from support.assay import ROOT

SAMPLES = sorted((ROOT / "tests/data/stored").iterdir())
each_format = pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)


def covers(shown, stored):
    """Whether all that was stored is shown. A later release may add members."""
    if isinstance(stored, dict):
        return all(key == "format" or covers(shown[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(shown) == len(stored) and all(map(covers, shown, stored))
    return shown == stored


@each_format
def test_a_run_its_receipt_and_a_dismissal(assay, shop, sample, tmp_path):
    (run,) = (sample / "store/runs").iterdir()
    stored = json.loads((run / "review.json").read_text())
    for name in run, sample / "receipt.tar.gz":
        assert covers(assay.json("show", name, cwd=tmp_path, status=0), stored)
    events = assay("show", run, "--events", "--format", "json", status=0).stdout.splitlines()
    trail = (run / "events.jsonl").read_text().splitlines()
    assert covers([*map(json.loads, events)], [*map(json.loads, trail)])

    shutil.copytree(sample / "store", shop.path / ".git/assay")
    assert "ten items are meant to pay" in assay("dismiss", "--list", status=0).stdout
    for report in assay.json("show", status=0), assay.review("--no-model", status=1):
        assert [finding["verdict"] for finding in report["findings"]] == ["confirmed", "dismissed"]


@each_format
def test_a_benchmark(assay, sample):
    (row,) = assay.json("bench", "report", sample / "benchmark", status=0)["models"]
    assert [row[key] for key in ("reviews", "bugs", "found", "fixed", "controls")] == [2, 2, 1, 1, 1]


FIRST = ROOT / "tests/data/stored/1"


def test_facts_that_the_first_release_kept_only_as_text(assay, tmp_path):
    report = assay.json("show", FIRST / "receipt.tar.gz", cwd=tmp_path, status=0)
    assert (report["suite_state"], report["base_is_pushed"]) == ("passes", False)
    sarif = assay("show", FIRST / "receipt.tar.gz", "--format", "sarif", cwd=tmp_path, status=0).stdout
    result = json.loads(sarif)["runs"][0]["results"][0]
    (replacement,) = result["fixes"][0]["artifactChanges"][0]["replacements"]
    # Both values are what the first release prints.
    assert result["partialFingerprints"]["faultyLines/v1"] == "27a45b248e78b71a4d9d345c2d23f5bb:1"
    assert replacement == {
        "deletedRegion": {"startLine": 3, "endLine": 4, "endColumn": 1},
        "insertedContent": {"text": "    echo $(($1 * 4))\n"},
    }


@pytest.mark.parametrize(
    "gate, verdict", [(None, "confirmed"), ("origin", "pre-existing"), ("challenge", "disputed")]
)
def test_a_verdict_that_a_dismissal_overwrote_comes_back(assay, shop, gate, verdict):
    shutil.copytree(FIRST / "store/runs", shop.path / ".git/assay/runs")
    (path,) = shop.path.glob(".git/assay/runs/*/review.json")
    stored = json.loads(path.read_text())
    stored["findings"] = [
        {**stored["findings"][0], "verdict": "dismissed", "gate": gate, "dismissed_as": "0" * 8}
    ]
    path.write_text(json.dumps(stored))
    assert [finding["verdict"] for finding in assay.json("show", status=0)["findings"]] == [verdict]
