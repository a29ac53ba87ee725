"""What fits assay into a machine: doctor, the cache, installing, the man page and the completions."""

import subprocess

import pytest
from support.assay import BINARY, ROOT
from support.network import DEAD_HOST, DEAD_URL


def rows(text):
    return {line[6:18].strip(): (line[:4].strip(), line[18:]) for line in text.splitlines()}


def test_doctor_passes_a_working_machine_and_spends_nothing(assay, shop, model, microvm):
    model.pages["/v1/models"] = {"data": [{"id": "anthropic/claude-sonnet-5.5"}]}
    found = rows(assay("doctor", status=0).stdout)
    for name in "git", "QEMU", "kernel", "bubblewrap", "endpoint", "key", "model", "price", "test", "cache":
        assert found[name][0] == "ok", found[name]
    assert "KVM" in found and "$2 in and $10 out" in found["price"][1] and not model.requests


def test_doctor_names_the_remedy(assay, shop, tmp_path):
    (tmp_path / "bin").mkdir()
    bare = {"PATH": str(tmp_path / "bin")}
    assert "apt-get install git" in assay("doctor", env=bare, status=1).stdout
    (tmp_path / "bin/git").symlink_to("/usr/bin/git")
    found = rows(assay("doctor", "--base-url", f"{DEAD_URL}/v1", env=bare, status=1).stdout)
    assert [found[name][0] for name in ("QEMU", "bubblewrap", "model")] == ["note", "FAIL", "FAIL"]
    assert "install" in found["bubblewrap"][1] and DEAD_HOST in found["model"][1]


def test_clearing_the_cache_loses_no_run(assay, shop, tmp_path):
    report = assay.review(status=0)
    assert "trees" in assay("cache", status=0).stdout
    assay("cache", "clear", status=0)
    assert not list((tmp_path / "cache/assay").glob("*/*/*/"))
    assert assay.json("show")["id"] == report["id"]
    assay.review("--no-cache", status=0)


def test_install_and_uninstall(tmp_path):
    def make(target):
        where = [f"BUILD={BINARY.parent}", "-o", BINARY, f"DESTDIR={tmp_path}/a b", "PREFIX=/opt"]
        subprocess.run(["make", "-s", "-C", ROOT, target, *where], check=True)
        return {str(path.relative_to(tmp_path / "a b/opt")) for path in tmp_path.rglob("*") if path.is_file()}

    assert {"bin/assay", "share/man/man1/assay.1", "share/zsh/site-functions/_assay"} < make("install")
    assert r"\-\-\&max\-cost" in (tmp_path / "a b/opt/share/man/man1/assay.1").read_text()
    assert make("uninstall") == set()


@pytest.mark.parametrize(
    "line, offered",
    [("rev", ["review"]), ("hook ", ["install", "uninstall", "run"]), ("review --sandbox b", ["bwrap"]),
     ("review --staged --max-", ["--max-cost", "--max-turns"]), ("check --base ma", ["main"])],
)  # fmt: skip
def test_bash_completes(assay, shop, line, offered):
    words = " ".join(f"'{word}'" for word in ["assay", *line.split(" ")])
    script = assay("generate", "bash", status=0).stdout
    script += f'COMP_WORDS=({words}); COMP_CWORD={line.count(" ") + 1}; _assay; echo "${{COMPREPLY[@]}}"'
    done = subprocess.run(["bash", "-c", script], cwd=shop.path, capture_output=True, text=True)
    assert done.stdout.split() == offered, done.stderr
