"""`make install`, and the man page and completions that it installs."""

import subprocess

import pytest
from support.assay import BINARY, ROOT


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
