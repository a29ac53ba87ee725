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
