"""`assay bench report`: merging, and each format. The model is scripted."""

import csv
import html.parser
import io
import json
import shutil

import pytest
from support.bench import assert_fits, shop_cases

HOSTILE = '=HYPERLINK("x")|<script>alert(1)</script> @team *b* [a](http://x)\x1b[31m\nline'


@pytest.fixture
def run(assay, tmp_path):
    cases = shop_cases(tmp_path / "cases")

    def run(out, *flags):
        """The baseline, whose scripted answer is empty, keeps these runs short."""
        flags = ("--diff-only", "--cases", cases, "--out", tmp_path / out, *flags)
        return assay.json("bench", "run", *flags, status=0)

    return run


@pytest.fixture(autouse=True)
def nothing_found(model):
    model.script(*[[{"name": "report", "arguments": {"findings": []}}]] * 20)


def test_shards_merge_and_nothing_counts_twice(assay, run, model, tmp_path):
    def report(*folders, status=0):
        return assay("bench", "report", *folders, "--format", "json", cwd=tmp_path, status=status)

    for shard in (1, 2, 3):
        run(f"shards/{shard}", "--model", "m", "--runs", "2", "--shard", f"{shard}/3")
    assert len(model.requests) == 4
    merged = json.loads(report("shards").stdout)
    [row] = merged["models"]
    assert (row["reviews"], row["bugs"], row["controls"], row["cost_usd"]) == (4, 4, 2, 0.004)
    assert row["found_rate"] == {"value": 0, "low": 0, "high": 0.4899}

    shutil.copytree(tmp_path / "shards/1", tmp_path / "copy")
    assert json.loads(report("shards/3", "copy", "shards/1", "shards/2", "shards/2").stdout) == merged

    run("again", "--model", "m", "--model", "other", "--case", "cheaper")
    overlapping = json.loads(report("shards", "again").stdout)
    assert [row["reviews"] for row in overlapping["models"]] == [4, 1]
    assert "Left out: 1 review" in overlapping["notes"][0] and "not comparable" in overlapping["notes"][1]

    run("harder", "--model", "m", "--case", "cheaper", "--effort", "high")
    assert "different settings" in report("shards", "harder", status=2).stderr
    assert "holds no benchmark" in report("cases", status=2).stderr
    result = next((tmp_path / "copy").rglob("result.json"))
    result.write_text(json.dumps({**json.loads(result.read_text()), "format": 2}))
    assert "upgrade assay" in report("copy", status=2).stderr


class Page(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data


def test_names_stay_text_and_costs_stay_honest_in_every_format(run, model, tmp_path):
    run("out", "--case", "two-bugs", "--model", HOSTILE)
    model.cost = None
    report = run("out", "--case", "two-bugs", "--model", "unpriced", "--model", "anthropic/claude-sonnet-5.5")
    saved = {path.suffix: path.read_text() for path in (tmp_path / "out").glob("report.*")}

    costs = {row["model"]: (row["cost_usd"], row["cost_estimated"]) for row in report["models"]}
    assert (costs[HOSTILE], costs["unpriced"]) == ((0.001, False), (None, False))
    assert costs["anthropic/claude-sonnet-5.5"][1]
    for suffix in (".txt", ".md", ".html"):
        assert "~" in saved[suffix] and "unknown" in saved[suffix] and "\x1b" not in saved[suffix]

    hostile, _, unpriced = csv.DictReader(io.StringIO(saved[".csv"]))
    assert hostile["model"].startswith('\'=HYPERLINK("x")') and hostile["found_rate_high"] == "0.6576"
    assert (unpriced["cost_usd"], unpriced["reviews"]) == ("", "1")

    for live in ("<script", "@team", "*b*", "[a](", "http://", '")|'):
        assert live not in saved[".md"]

    page = Page(saved[".html"])
    assert "<script>alert(1)</script>" in page.text and "Not shown: unpriced" in page.text
    assert {"svg", "circle", "table"} <= page.tags
    assert not page.tags & {"script", "link", "img", "a"} and not page.attributes & {"src", "href"}


def test_a_report_replaces_only_an_earlier_report(assay, run, tmp_path):
    run("out", "--model", "m", "--case", "cheaper")
    again = ("bench", "report", tmp_path / "out", "--out", tmp_path / "out")
    assay(*again, status=0)
    for path in sorted((tmp_path / "out").glob("report.*")):
        path.write_text("mine\n")
        assert f"{path.name} is not a file that assay wrote" in assay(*again, status=3).stderr
        assert path.read_text() == "mine\n"
        path.unlink()


def test_tables_and_hints_fit_a_terminal_and_lose_nothing(assay, tmp_path):
    names = ["m", "arn:aws:bedrock:eu-west-1:1234:application-inference-profile/" + "x" * 40, "模型" * 30]
    flags = ("--cases", shop_cases(tmp_path / "cases"), "--case", "two-bugs", "--diff-only", "--out", "out")
    for name in names:
        done = assay("bench", "run", *flags, "--model", name, cwd=tmp_path, status=0)
        assert_fits(done.stdout, done.stderr)
        assert name in done.stdout.replace("\n", "")
        assert "No best value" in done.stdout and "★" not in done.stdout

    report = assay.json("bench", "report", tmp_path / "out", status=0)
    assert report["best_value_reason"] == "No best value: no model fixed a bug."
    for heading in ("False blocks", "Per bug", "Median time", *report["models"][0]["dropped"]):
        assert heading in done.stdout
    for command in ("run", "report", "list", "mine", "verify"):
        assert_fits(assay("bench", command, "--help", status=0).stdout)
