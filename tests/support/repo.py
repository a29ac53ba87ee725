"""A scratch git repository."""

import subprocess
from pathlib import Path


class Repo:
    def __init__(self, path, env, create=True):
        self.path = Path(path)
        self.env = env
        if create:
            self.path.mkdir(parents=True)
            self.git("init", "-q", "-b", "main")

    def git(self, *arguments):
        command = ["git", *map(str, arguments)]
        done = subprocess.run(command, cwd=self.path, env=self.env, capture_output=True, errors="replace")
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        """Maps each path to its text or bytes, or to None to delete it."""
        for name, content in files.items():
            path = self.path / name
            if content is None:
                path.unlink()
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def read(self, name):
        return (self.path / name).read_bytes().decode()

    def commit(self, files=None, message="Change something"):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def branch(self, base, head, message="Change something"):
        """Commits `base` on main, and `head` on the branch `work`, which stays checked out."""
        self.commit(base, "Start")
        self.git("checkout", "-q", "-b", "work")
        self.commit(head, message)
        return self

    def run_folder(self, report):
        return self.path / self.git("rev-parse", "--git-common-dir") / "assay/runs" / report["id"]

    def state(self):
        """The bytes of every file, git's included, but for assay's own store."""
        files = (path for path in self.path.rglob("*") if path.is_file())
        return {path: path.read_bytes() for path in files if "/.git/assay/" not in str(path)}
