"""`--out`: it replaces what an earlier run wrote there, and nothing else."""

import pytest
from support.model import finish
from support.shop import PRICES, finding


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_later_run_replaces_only_the_earlier_ones_files(assay, shop, model, tmp_path):
    out = tmp_path / "out"
    model.script([finding(), finish()])
    first = assay.review("--out", out, status=1)
    assert files_in(out).items() <= files_in(shop.run_folder(first)).items()
    assert assay.review("--out", out, status=1)["reason"] is None

    (out / "fix.diff").write_text("edited by hand\n")
    (out / "proofs/notes.txt").write_text("mine\n")
    shop.commit({"prices.sh": PRICES + "# Mended.\n"})
    assay.review("--out", out, status=0)
    assert sorted(files_in(out)) == ["events.jsonl", "fix.diff", "proofs/notes.txt", "review.json"]
    assert [path.name for path in (out / "proofs").iterdir()] == ["notes.txt"]
    assert (out / "fix.diff").read_text() == "edited by hand\n"


@pytest.mark.parametrize("name", ["review.json", "events.jsonl", "fix.diff", "fix.v4a"])
def test_a_file_of_the_users_is_never_overwritten(assay, shop, model, tmp_path, name):
    out = tmp_path / "out"
    out.mkdir()
    (out / name).write_text('{"mine": true}\n')
    model.script([finding(), finish()])
    assert f"{name} is not a file that assay wrote" in assay.review("--out", out, status=1)["reason"]
    assert files_in(out) == {name: b'{"mine": true}\n'}


@pytest.mark.parametrize("command", [("check", "--repro", "true"), ("verify",)])
def test_other_commands_leave_the_users_files_too(assay, shop, model, tmp_path, command):
    model.script([finding(), finish()])
    assay.review(status=1)
    (tmp_path / "review.json").write_text("mine")
    assert "is not a file that assay wrote" in assay(*command, "--out", tmp_path, "--format", "json").stdout
    assert (tmp_path / "review.json").read_text() == "mine"
