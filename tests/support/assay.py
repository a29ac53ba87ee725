"""Runs the real binary."""

import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("ASSAY_BINARY", ROOT / "build/assay")).resolve()
SHARED = ROOT.parent / "shared"
WARM_CACHE = ROOT / "build/test-cache"  # keeps the guest's kernel between runs
SANITIZER_STATUS = 99


class Assay:
    """`env` holds no key, and its git config points assay at the scripted model and at bwrap."""

    def __init__(self, cwd, env):
        self.cwd = cwd
        self.env = env

    def _options(self, cwd, env):
        return {"cwd": cwd or self.cwd, "env": {**self.env, **(env or {})}, "errors": "replace"}

    def __call__(self, *arguments, status=None, cwd=None, env=None, input=""):
        command = [BINARY, *map(str, arguments)]
        done = subprocess.run(
            command, input=input, capture_output=True, timeout=600, **self._options(cwd, env)
        )
        told = f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
        assert done.returncode >= 0 and done.returncode != SANITIZER_STATUS, told
        assert status is None or done.returncode == status, told
        return done

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--format", "json", **options).stdout)

    def review(self, *arguments, **options):
        return self.json("review", *arguments, **options)

    def start(self, *arguments, cwd=None, env=None):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen([BINARY, *map(str, arguments)], **pipes, **self._options(cwd, env))
