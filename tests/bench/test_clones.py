"""Cases named by URL, and `bench verify`. Git reaches only local repositories, and the model is scripted."""

import json
import shutil
from collections import Counter

import pytest
from support.assay import ROOT
from support.bench import assert_fits, shop_cases, write
from support.model import call, finish
from support.shop import BASE, PRICES, TOTAL_BUG, finding

URL = "https://forge.invalid/shop"


@pytest.fixture(autouse=True)
def no_network(env):
    env["GIT_ALLOW_PROTOCOL"] = "file"


@pytest.fixture
def case(repo, env, tmp_path):
    """Writes a case on a history whose fix comes some commits after the bug, and does not merge into it."""
    repo.commit({"old.txt": "ancient\n"}, "Begin")
    base = repo.commit({**BASE, "old.txt": None}, "Start")
    head = repo.commit({"prices.sh": TOTAL_BUG}, "Tidy the prices")
    later = {"prices.sh": TOTAL_BUG.replace("$1 + 6", "6 + $1"), "tests/later.sh": "true\n"}
    repo.commit({**later, "NEWS.md": "Later news.\n"}, "Write the news")
    fix = repo.commit(
        {"prices.sh": PRICES, "NEWS.md": "Mended.\n", "tests/later.sh": ":\n"}, "Multiply once more"
    )
    repo.git("tag", "v9-mended")
    repo.git("config", "--global", f"url.file://{repo.path}.insteadOf", URL)

    def case(check="total 5) = 20", **changes):
        bug = {"name": "b", "fixed_by": fix, "check_command": f". ./prices.sh; [ $({check} ]"}
        fields = {"format": 1, "url": URL, "base": base, "head": head, "bugs": [bug], **changes}
        write(tmp_path / "cases", {"hidden-name/case.json": json.dumps(fields)})
        return "--cases", tmp_path / "cases"

    case.head, case.fix = head, fix
    return case


def test_a_case_is_cloned_on_request_once_and_tells_nothing(assay, case, repo, model, tmp_path):
    run = ("bench", "run", *case(), "--out", tmp_path / "out")
    clones = tmp_path / "cache/assay/clones"

    assert URL in assay("bench", "list", *case(), status=0).stdout
    dry = assay(*run, "--clone", "--dry-run", status=0).stderr
    assert URL in dry and "would fetch" in dry and "1 review to make" in dry
    refused = assay(*run, status=2).stderr
    assert URL in refused and "add --clone" in refused
    assert not clones.exists() and not (tmp_path / "out").exists() and not model.requests

    look = f"git log --all --decorate; git cat-file --batch-all-objects --batch | tr -cd ' -~'; ls {clones}/*"
    model.script([call("shell", command=look)], [finding(), finish()])
    before = repo.state()
    done = assay(*run, "--clone", "--format", "json", status=0)
    [row] = json.loads(done.stdout)["models"]
    assert (row["bugs"], row["found"], row["fixed"]) == (1, 1, 1)
    assert "will fetch" in done.stderr and repo.state() == before
    assert "Tidy the prices" in model.brief() and "postage()" in model.answers()[0]
    assert "No such file" in model.answers()[0]
    for secret in (
        "Multiply",
        "Later news",
        "v9-mended",
        "hidden-name",
        "forge.",
        case.fix[:8],
        case.head[:8],
    ):
        assert secret not in json.dumps(model.requests)

    repo.git("config", "--global", "--remove-section", f"url.file://{repo.path}")
    assert "1 of 1 check passes on base" in assay("bench", "verify", *case(), status=0).stdout
    [objects] = clones.glob("*/*/objects")
    shutil.rmtree(objects)
    assert "0 reviews to make" in assay(*run, "--dry-run", status=0).stderr
    unreachable = assay(*run, "--clone", status=2).stderr
    assert f"cannot clone {URL}" in unreachable and "Check the network" in unreachable
    assert_fits(dry, refused, unreachable)


def test_a_case_with_a_bad_address_or_commit_is_refused(assay, case):
    for changes, complaint in (
        ({"url": "--upload-pack=x:y"}, "must be a repository's address"),
        ({"url": "../shop"}, "name a folder with 'repo'"),
        ({"head": case.head[:12]}, "'head' must be a commit's whole id"),
        ({"head": "1" * 40}, "cannot clone"),
    ):
        assert complaint in assay("bench", "verify", *case(**changes), "--clone", status=2).stderr
    assert "small|real" in assay("bench", "list", "--set", "huge", status=2).stderr
    assert "only one" in assay("bench", "list", "--set", "real", *case(), status=2).stderr


def test_verify_holds_each_case_to_its_claims(assay, case, model, tmp_path):
    for flags, complaint in (
        ({"check": "total 2) = 8"}, "does not fail on head"),
        ({"check": "total 5) = 21"}, "fails even with its reference fix"),
        ({"test": "false"}, "the suite fails on head"),
        ({"test": "grep -q '+ 6' prices.sh"}, "the suite fails with the reference fix"),
    ):
        shown = assay("bench", "verify", *case(**flags), "--clone", status=3).stdout
        assert complaint in " ".join(shown.split()) and "Sound: 0 of 1 case." in shown
        assert_fits(shown)

    shown = assay("bench", "verify", "--cases", shop_cases(tmp_path / "shop"), status=0).stdout
    assert "shop/cheaper: sound; a control" in shown and "2 of 2 checks pass on base" in shown
    assert not model.requests


def test_the_real_set_is_built_in_and_holds_only_names_and_checks(assay, tmp_path):
    folder = ROOT / "bench/real"
    cases = {path.parent: json.loads(path.read_text()) for path in folder.glob("*/*/case.json")}
    listed = assay.json("bench", "list", "--set", "real", status=0)["cases"]
    assert {case["name"] for case in listed} == {str(path.relative_to(folder)) for path in cases}

    bugs = [bug for case in cases.values() for bug in case.get("bugs", [])]
    causes = Counter(bug["cause"] for bug in bugs)
    assert len(bugs) >= 15 and len(cases) - len(bugs) >= 5
    assert set(causes) == {"inside", "outside"} and causes["outside"] >= causes["inside"]
    for path, case in cases.items():
        own = {name for bug in case.get("bugs", []) for name in bug["check_files"]}
        assert {str(p.relative_to(path)) for p in path.rglob("*") if p.is_file()} == {"case.json", *own}
        assert path.name == case["head"][:7] and "setup" not in case

    dry = assay("bench", "run", "--set", "real", "--out", tmp_path / "out", "--dry-run", status=0).stderr
    assert f"{len(cases)} reviews to make" in dry and all(case["url"] in dry for case in cases.values())
    assert not (tmp_path / "cache/assay/clones").exists()
    assert_fits(dry, *(assay("bench", "list", "--set", name, status=0).stdout for name in ("small", "real")))
