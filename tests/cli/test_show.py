"""`assay show`, receipts and `assay verify`, after a scripted review."""

import io
import json
import tarfile

import pytest
from support.model import finish
from support.repo import Repo
from support.shop import BASE, PRICES, finding, postage_finding


@pytest.fixture
def report(assay, shop, model):
    invented = postage_finding(title="an \x1b[2Jinvention", test_command="true")
    model.script([finding(), invented], [finish()])
    return assay.review(status=1)


def pack(path, members):
    with tarfile.open(path, "w:gz") as archive:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return path


def test_a_run_by_each_of_its_names(assay, shop, report, tmp_path):
    folder = shop.run_folder(report)
    assay("show", "--export", tmp_path / "receipt.tar.gz", status=0)
    paths = [folder, folder / "review.json", tmp_path / "receipt.tar.gz"]
    for names in ([], [report["id"]], [report["id"][:12]], [report["findings"][0]["id"]], *zip(paths)):
        assert assay.json("show", *names, status=0) == report
    for path in paths:
        assert "verdict" in assay("show", path, "--events", cwd=tmp_path, status=0).stdout
    with tarfile.open(paths[-1]) as archive:
        assert f"receipt/proofs/{report['findings'][0]['id']}/files/proof.sh" in archive.getnames()

    assert "invention" not in assay("show", status=0).stdout
    assert "invention" in assay("show", "--show-dropped", status=0).stdout
    assert "1 confirmed bug" in assay("show", "--list", status=0).stdout
    assert "no run" in assay("show", "nonsense", status=2).stderr

    timeline = assay("show", "--events", status=0).stdout
    for text in (
        "submit_finding: total adds",
        "fails on head, exit 1",
        "│ got 9",
        "is confirmed",
        "complete",
    ):
        assert text in timeline
    assert "\x1b" not in timeline


def test_the_default_is_this_branchs_review_and_never_silently_an_older_one(assay, shop, report):
    shop.git("checkout", "-q", "-b", "other", "main")
    assert assay.json("show")["id"] == report["id"]
    shop.commit({"more.sh": "echo more\n"})
    other = assay.review("--no-model", status=0)
    assert "2 runs start with" in assay("show", "2", status=2).stderr
    shop.git("checkout", "-q", "work")
    assert assay.json("show")["id"] == report["id"]

    (shop.run_folder(other) / "review.json").write_text(json.dumps({**other, "format": 2}))
    assert "upgrade assay" in assay("show", status=2).stderr
    assert "upgrade assay" in assay("show", other["id"], status=2).stderr


def test_a_receipt_is_verified_in_another_clone(assay, shop, model, report, tmp_path):
    receipt = tmp_path / "receipt.tar.gz"
    assay("show", "--export", receipt, status=0)
    shop.git("clone", "-q", shop.path, tmp_path / "clone")
    here = {"cwd": tmp_path / "clone"}
    asked = len(model.requests)

    assert "1 saved proof still failing" in assay("verify", receipt, status=1, **here).stdout
    assay("verify", receipt, "--head", "origin/main", status=0, **here)
    assay("apply", receipt, status=0, **here)
    assert "--worktree" in assay("verify", receipt, status=1, **here).stderr
    fixed = assay.json("verify", receipt, "--worktree", status=0, **here)["fixed"]
    assert fixed == [report["findings"][0]["id"]] and len(model.requests) == asked


def test_a_broken_suite_is_verified_by_running_it(assay, repo):
    repo.branch(BASE, {"prices.sh": PRICES.replace("* 4", "* 5")})
    assay.review("--no-model", status=1)
    assay("verify", status=1)
    assay("apply", "--commit", status=0)
    assert "1 earlier finding is fixed" in assay("verify", status=0).stdout


def test_a_receipt_chooses_no_setting_and_writes_nowhere(assay, env, report, tmp_path):
    unrelated = Repo(tmp_path / "unrelated", env)
    unrelated.commit({**BASE, "prices.sh": PRICES + "# Another history.\n"})
    outside = tmp_path / "outside"

    def verify(status, record=None, **changes):
        edited = {**report, "findings": [{**report["findings"][0], **changes}], **(record or {})}
        members = {"../outside": b"", "receipt/review.json": json.dumps(edited).encode()}
        done = assay("verify", pack(tmp_path / "edited", members), cwd=unrelated.path, status=status)
        assert not outside.exists()
        return done.stdout + done.stderr

    settings = {"setup": "exit 1", "sandbox": "none", "base": f"--output={outside}"}
    assert "not run unless you give it to --setup" in verify(
        0, settings, test_command=f"touch {outside}; true"
    )
    assert "cannot be run here" in verify(1, test_command="no-such-runner")
    assert "not in the way" in verify(1, test_command="false")
    assert ".." in verify(2, test_files=[{"path": "../../outside", "content": ""}])
    assert "upgrade assay" in verify(2, {"format": 2})

    whole = (tmp_path / "edited").read_bytes()
    (tmp_path / "cut").write_bytes(whole[: len(whole) // 2])
    assert "cannot read the receipt" in assay("verify", tmp_path / "cut", status=2).stderr
    assert "holds no review.json" in assay("show", pack(tmp_path / "other", {"a": b""}), status=2).stderr
