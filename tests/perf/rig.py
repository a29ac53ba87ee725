"""A scratch home, cache and scripted model, and a stopwatch for programs that use them."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from support.assay import BINARY, WARM_CACHE
from support.model import Model, Raw
from support.network import DEAD_URL
from support.repo import Repo
from support.wire import CREATED, EVENT_STREAM, events


def peak_of(pid):
    """The most memory that one process has held. wait4 would mix in its children, QEMU among them."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return sum(int(line.split()[1]) * 1024 for line in lines if line.startswith("VmHWM:"))


class Rig:
    """With `clones` it is for public projects, whose set-up needs the user's own toolchains and mirrors."""

    def __init__(self, folder, peer, clones=None):
        self.folder = folder
        self.clones = clones
        self.repeats = int(os.environ.get("REPEATS", 3))
        self.peer = peer
        self.model = Model()
        self.home = folder / "home"
        self.home.mkdir()
        (self.home / ".gitconfig").write_text(
            "[user]\nname = Test\nemail = test@example.com\n[gc]\nauto = 0\n"
            f"[assay]\nbaseUrl = {self.model.url}\n"
        )
        self.cache = folder / "cache/assay"
        if (WARM_CACHE / "assay/kernel").exists():
            shutil.copytree(WARM_CACHE / "assay/kernel", self.cache / "kernel")
        self.env = {
            "HOME": str(self.home),
            "XDG_CACHE_HOME": str(self.cache.parent),
            "PATH": f"{BINARY.parent}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GITHUB_API_URL": DEAD_URL,
            "PEER_KEY": "dummy",
        }
        if go := shutil.which("go"):
            self.env["PATH"] += f":{Path(go).parent}"
        if clones:
            own = {name: value for name, value in os.environ.items() if not name.endswith("_API_KEY")}
            self.env = own | {
                "PATH": f"{BINARY.parent}:{own['PATH']}",
                "GIT_CONFIG_GLOBAL": str(self.home / ".gitconfig"),
                "GITHUB_API_URL": DEAD_URL,
            }

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.model.close()

    def repo(self, name):
        return Repo(self.folder / name, self.env)

    def _timed_turn(self, parts, figures, started, delay):
        def respond(handler, _):
            figures.setdefault("request", time.perf_counter() - started)
            figures.setdefault("size", int(handler.headers["Content-Length"]))
            time.sleep(delay)
            response = self.model.response(parts)
            items = [{"type": "response.output_item.done", "item": item} for item in response["output"]]
            ending = {"type": "response.completed", "response": response}
            figures.setdefault("reply", time.perf_counter() - started)
            handler.reply(200, events(CREATED, *items, ending), EVENT_STREAM)

        return Raw(respond)

    def run(self, command, folder, *, turns=(), delay=0, status=0, watch=False, input=b""):
        """Returns the `seconds` that it took and, if it asked the model, when and with what `size`.

        `watch` adds its peak `memory`, and makes `seconds` less exact by up to 5 ms.
        """
        figures = {}
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as said:
            given.write(input)
            given.seek(0)
            started = time.perf_counter()
            self.model.script(*(self._timed_turn(parts, figures, started, delay) for parts in turns))
            process = subprocess.Popen(
                command, cwd=folder, env=self.env, stdin=given, stdout=said, stderr=said
            )
            while watch and process.poll() is None:
                figures["memory"] = max(figures.get("memory", 0), peak_of(process.pid))
                time.sleep(0.005)
            process.wait()
            figures["seconds"] = time.perf_counter() - started
            said.seek(0)
            told = f"exit {process.returncode}\n{said.read().decode()[-3000:]}"
            assert status in (None, process.returncode), told
        return figures

    def review(self, repo, *arguments, binary=BINARY, **options):
        """A review with a warm cache and no earlier run to draw on."""
        shutil.rmtree(repo.path / ".git/assay", ignore_errors=True)
        return self.run([binary, "review", *arguments], repo.path, **options)


def last_run(repo):
    """The report and the events of the newest review."""
    folder = max((repo.path / ".git/assay/runs").iterdir())
    lines = (folder / "events.jsonl").read_text().splitlines()
    return json.loads((folder / "review.json").read_text()), [json.loads(line) for line in lines]


def commands(repo):
    return [event for event in last_run(repo)[1] if event["type"] == "command"]
