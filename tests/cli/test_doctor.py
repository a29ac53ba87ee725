"""`assay doctor`, on a machine that works and on one that does not."""

from support.network import DEAD_HOST, DEAD_URL


def rows(text):
    return {line[6:18].strip(): (line[:4].strip(), line[18:]) for line in text.splitlines()}


def test_doctor_passes_a_working_machine_and_spends_nothing(assay, shop, model, microvm, tmp_path):
    """The project is tried under bwrap, which spares a second boot."""
    model.pages["/v1/models"] = {"data": [{"id": "anthropic/claude-sonnet-5.5"}]}
    found = rows(assay("doctor", cwd=tmp_path, status=0).stdout)
    for name in "git QEMU kernel confinement bubblewrap endpoint key model price cache".split():
        assert found[name][0] == "ok", found[name]
    assert "KVM" in found and "$2 in and $10 out" in found["price"][1]
    assert rows(assay("doctor", "--sandbox", "bwrap", status=0).stdout)["test"][0] == "ok"
    assert not model.requests


def test_doctor_tells_a_keys_limit_from_credit_and_finds_the_protocol(assay, model, tmp_path):
    model.pages["/v1/key"] = {"data": {"limit_remaining": 50}}
    flags = ["--dialect", "openrouter", "--price", "3,7"]
    found = rows(assay("doctor", *flags, cwd=tmp_path, env={"ASSAY_API_KEY": "key"}, status=0).stdout)
    assert "$50.00 more, but the account's credit is unknown" in found["key"][1]
    assert "$3 in and $7 out" in found["price"][1]

    model.resource = "/messages"
    assert "git config assay.dialect messages" in assay("doctor", cwd=tmp_path, status=1).stdout


def test_doctor_names_the_remedy(assay, shop, tmp_path):
    (tmp_path / "bin").mkdir()
    bare = {"PATH": str(tmp_path / "bin")}
    assert "apt-get install git" in assay("doctor", env=bare, status=1).stdout
    (tmp_path / "bin/git").symlink_to("/usr/bin/git")
    found = rows(assay("doctor", "--base-url", f"{DEAD_URL}/v1", env=bare, status=1).stdout)
    assert [found[name][0] for name in ("QEMU", "bubblewrap", "model")] == ["note", "FAIL", "FAIL"]
    assert "install" in found["bubblewrap"][1] and DEAD_HOST in found["model"][1]
