"""`.assay` as editors save it, and a path that is too long: the same result, or a clear error."""

import pytest
from support.shop import BASE, HEAD, SUITE

SETTINGS = f"# Ours.\n[assay]\n\t# The tests.\n\ttest = {SUITE} \\\n--all\n\tblockAt = high\n"


@pytest.mark.parametrize(
    "ending, encoding", [("\r", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\r\n", "utf-8"), ("\r", "utf-16")]
)
def test_settings_are_read_however_they_were_saved(assay, repo, ending, encoding):
    repo.branch({**BASE, ".assay": SETTINGS.replace("\n", ending).encode(encoding)}, HEAD)
    report = assay.review("--no-model", status=0)
    assert (report["test"], report["block_at"]) == (f"{SUITE} --all", "high")


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32"])
def test_settings_that_cannot_be_read_are_an_error(assay, repo, encoding):
    repo.branch({**BASE, ".assay": SETTINGS.encode(encoding)}, HEAD)
    assert "save it as UTF-8" in assay("review", "--no-model", status=2).stderr


def test_a_path_that_is_too_long_names_the_limit(assay, repo):
    repo.branch(BASE, {"/".join(["folder" * 40] * 9): "deep\n"})
    done = assay("review", "--no-model")
    assert done.returncode and "2048 bytes; shorten it" in done.stdout + done.stderr
