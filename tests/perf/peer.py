"""Codex CLI, the peer. It runs only where nothing but loopback can be reached, with a scratch home."""

import socket
import subprocess
import sys
import tempfile

from support.assay import ROOT

# Its model, and so its prompt and tools, are left at the default.
CONFIG = """\
model_provider = "scripted"
check_for_update_on_startup = false

[analytics]
enabled = false

[model_providers.scripted]
name = "scripted"
base_url = "{url}"
env_key = "PEER_KEY"
wire_api = "responses"
"""


class Peer:
    """The native program, without npm's launcher, whose Node would count against it."""

    @classmethod
    def find(cls):
        programs = (ROOT / "build/peer").glob("node_modules/@openai/codex-*/vendor/*/*/codex")
        return next(map(cls, programs), None)

    def __init__(self, program):
        if [name for _, name in socket.if_nameindex()] != ["lo"]:
            sys.exit("The peer must have no network but loopback; use `make perf`.")
        self.program = program
        with tempfile.TemporaryDirectory() as home:
            said = subprocess.run([program, "--version"], env={"HOME": home}, capture_output=True, check=True)
        self.version = said.stdout.decode().strip()

    def review_command(self, home, url):
        (home / ".codex").mkdir(exist_ok=True)
        (home / ".codex/config.toml").write_text(CONFIG.format(url=url))
        return [self.program, "exec", "review", "--base", "main"]

    def apply_command(self, home):
        """The same program applies the patch on its standard input when it has this name."""
        link = home / "apply_patch"
        link.symlink_to(self.program)
        return [link]
