"""Stops a review at a chosen point, and checks what it leaves behind."""

import contextlib
import json
import os
import select
import subprocess
import time
from pathlib import Path

from support.assay import BINARY, SANITIZER_STATUS

PATIENCE = 240  # only a test that fails waits this long


def descendants(pid):
    """Maps the id of each process below `pid` to its name."""
    found = {}
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        with contextlib.suppress(OSError):
            for child in map(int, children.read_text().split()):
                found[child] = Path(f"/proc/{child}/comm").read_text().strip()
                found.update(descendants(child))
    return found


class Running:
    """A review in the background."""

    def __init__(self, assay, *flags):
        self.store = assay.cwd / ".git/assay/runs"
        self.process = assay.start("review", "--format", "json", *flags)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def wait_until(self, condition):
        end = time.monotonic() + PATIENCE
        while not (result := condition()):
            assert self.process.poll() is None, self.process.communicate()
            assert time.monotonic() < end
            time.sleep(0.01)
        return result

    def child(self, prefix):
        below = descendants(self.process.pid)
        return next((pid for pid, name in below.items() if name.startswith(prefix)), None)

    def saved(self):
        paths = sorted(self.store.glob("*/review.json"))
        return json.loads(paths[-1].read_text()) if paths else {"findings": []}

    def trail(self):
        return max(self.store.glob("*/events.jsonl")).read_text()

    def strike(self, signal, pid=None):
        """Signals the review, or one of its processes. Returns its report once all of them have ended."""
        watched = []
        for descendant in descendants(self.process.pid):
            with contextlib.suppress(ProcessLookupError):
                watched.append(os.pidfd_open(descendant))
        os.kill(pid or self.process.pid, signal)
        printed, complaints = self.process.communicate(timeout=PATIENCE)
        assert self.process.returncode != SANITIZER_STATUS, complaints
        for handle in watched:
            assert select.select([handle], [], [], PATIENCE)[0], "a process was left"
            os.close(handle)
        return json.loads(printed) if printed else None


class Holds:
    """A folder that the sandbox sees. `command(name)` sleeps there if `set(name)` is in force."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()

    def command(self, name):
        return f"{{ [ ! -e {self.folder}/{name} ] || sleep 600; }}"

    def set(self, name):
        (self.folder / name).touch()

    def clear(self):
        for path in self.folder.iterdir():
            path.unlink()


def review_with_mounts(assay, mounts, *flags):
    """Reviews in a mount namespace of its own, which the shell commands `mounts` prepare."""
    command = [
        "unshare",
        "-Urm",
        "sh",
        "-ec",
        f'{mounts}\nexec "$@"',
        "sh",
        BINARY,
        "review",
        "--format=json",
    ]
    done = subprocess.run(
        [*command, *flags], cwd=assay.cwd, env=assay.env, capture_output=True, text=True, timeout=600
    )
    assert done.returncode in (0, 1, 3) and done.stdout, done.stderr
    return done.returncode, json.loads(done.stdout)


def verdicts(report):
    return [found["verdict"] for found in report["findings"]]
