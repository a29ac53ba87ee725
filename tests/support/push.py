"""A bare remote for a scratch repository, and real pushes to it."""

import subprocess

from support.repo import Repo


class Remote:
    """Becomes `origin`. `published` are pushed before any hook is there."""

    def __init__(self, repo, *published):
        self.repo = repo
        self.bare = Repo(repo.path.parent / "remote.git", repo.env, create=False)
        repo.git("init", "-q", "--bare", self.bare.path)
        repo.git("remote", "add", "origin", self.bare.path)
        if published:
            repo.git("push", "-q", "origin", *published)

    def start(self, *arguments, cwd=None, env=None):
        return subprocess.Popen(
            ["git", "push", "-q", "origin", *arguments],
            cwd=cwd or self.repo.path,
            env={**self.repo.env, **(env or {})},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            errors="replace",
            start_new_session=True,
        )

    def push(self, *arguments, goes=True, **options):
        """Returns what the user sees."""
        before = self.refs()
        process = self.start(*arguments, **options)
        out, said = process.communicate(timeout=600)
        assert (process.returncode == 0) == goes and not out, out + said
        assert "assay: failed" not in said, said
        assert goes or self.refs() == before
        return said

    def refs(self):
        return self.bare.git("for-each-ref")

    def colleague(self):
        """Another clone, with no hook."""
        path = self.repo.path.parent / "colleague"
        self.repo.git("clone", "-q", self.bare.path, path)
        return Repo(path, self.repo.env, create=False)
