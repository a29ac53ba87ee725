"""Seeds one-line faults in public projects, to show that the affected tests catch what the whole suite does.

    python3 tests/perf/selection.py [--faults N] [--seed N] CLONE...

Set-up needs the projects' registries, so `make perf` does not run this. The clones are left as they are.
"""

import argparse
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

BINARY = Path(os.environ.get("ASSAY_BINARY", Path(__file__).parents[2] / "build/assay")).resolve()
TRAILS = ".git/assay/runs/*/events.jsonl"
SOURCE = re.compile(r"\.(py|[jt]sx?|go|rs)$")
NOT_PRODUCT = re.compile(r"test|spec|(^|/)(\.|docs?/|examples?/|bench|setup\.py)|\.(config|d)\.")
COMMENT = re.compile(r"\s*(#|//|/?\*|>>>)")
SWAPS = {
    " == ": " != ",
    " != ": " == ",
    " === ": " !== ",
    " !== ": " === ",
    " && ": " || ",
    " || ": " && ",
    " is None": " is not None",
    " is not None": " is None",
    "if not ": "if ",
    "if (!": "if (",
    "if !": "if ",
    " + 1": " + 2",
    " - 1": " - 2",
    "return true": "return false",
    "return false": "return true",
    "return True": "return False",
    "return False": "return True",
}


@dataclass
class Fault:
    path: str
    line: int
    text: str


@dataclass
class Outcome:
    caught: bool
    narrowed: bool


@dataclass
class Tally:
    seeded: int = 0
    caught: int = 0  # by the whole suite
    narrowed: int = 0  # of those, by fewer tests than all
    missed: int = 0  # of those, not by the affected tests


def git(folder: Path, *arguments: str) -> str:
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    return subprocess.check_output(["git", *identity, *arguments], cwd=folder, text=True)


def faults_in(folder: Path, path: str) -> list[Fault]:
    lines = (folder / path).read_text().split("\n")
    return [
        Fault(path, number, line.replace(old, new, 1))
        for number, line in enumerate(lines)
        for old, new in SWAPS.items()
        if old in line and not COMMENT.match(line)
    ]


def draw_faults(folder: Path, chance: random.Random) -> Iterator[Fault]:
    """Takes one fault from each file in turn, so that no large file gets most of them."""
    paths = git(folder, "ls-files", "-z").split("\0")
    files = [
        faults_in(folder, path) for path in paths if SOURCE.search(path) and not NOT_PRODUCT.search(path)
    ]
    chance.shuffle(files)
    while files := [faults for faults in files if faults]:
        for faults in files:
            yield faults.pop(chance.randrange(len(faults)))


def commit(folder: Path, base: str, fault: Fault) -> None:
    git(folder, "checkout", "-q", "--detach", base)
    lines = (folder / fault.path).read_text().split("\n")
    lines[fault.line] = fault.text
    (folder / fault.path).write_text("\n".join(lines))
    git(folder, "commit", "-qam", "Seed a fault")


def runs_on_head(trail: Path) -> list[dict]:
    lines = trail.read_text().split("\n")[:-1] if trail.exists() else []
    purposes = "affected tests", "suite"
    return [run for run in map(json.loads, lines) if run.get("purpose") in purposes and run["tree"] == "head"]


def review(folder: Path, base: str, tests: str) -> Outcome:
    """The suite is green without the fault, so the review is stopped at the first run that fails."""
    options = ["--no-model", "--sandbox", "bwrap", "--no-cache", "--test-timeout", "120", "--tests", tests]
    shutil.rmtree(folder / ".git/assay", ignore_errors=True)
    command = [BINARY, "review", *options, "--base", base]
    with subprocess.Popen(
        command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        while True:
            ended = process.poll() is not None
            runs = [run for trail in folder.glob(TRAILS) for run in runs_on_head(trail)]
            caught = any(run["exit"] for run in runs)
            if ended or caught:
                process.terminate()
                break
            time.sleep(0.2)
    if not caught and process.returncode:
        sys.exit(f"The review of {folder.name} exited with {process.returncode}, although no test failed.")
    return Outcome(caught, all(run["purpose"] != "suite" for run in runs))


def check_green(folder: Path, base: str) -> None:
    (folder / "unused.ini").write_text("\n")
    git(folder, "add", "unused.ini")
    git(folder, "commit", "-qm", "Change nothing that matters")
    if review(folder, base, "all").caught:
        sys.exit(f"The suite of {folder.name} is not green without a fault.")


def measure(folder: Path, wanted: int, seed: int) -> Tally:
    base = git(folder, "rev-parse", "HEAD").strip()
    faults = draw_faults(folder, random.Random(seed))
    check_green(folder, base)
    tally = Tally()
    for fault in faults:
        commit(folder, base, fault)
        affected = review(folder, base, "affected")
        # The affected tests are among the whole suite's, so that runs only for a fault that they pass.
        missed = affected.narrowed and not affected.caught and review(folder, base, "all").caught
        tally.seeded += 1
        tally.caught += affected.caught or missed
        tally.narrowed += affected.narrowed and (affected.caught or missed)
        tally.missed += missed
        verdict = "MISSED" if missed else "caught" if affected.caught else "passes the whole suite"
        print(f"  {fault.path}:{fault.line + 1}: {verdict}{'; narrowed' * affected.narrowed}", flush=True)
        if tally.caught == wanted:
            break
    print(
        f"{folder.name} at {base[:7]}: the whole suite catches {tally.caught} of {tally.seeded} faults. "
        f"Of those, {tally.narrowed} ran fewer tests than all, and {tally.missed} were missed.",
        flush=True,
    )
    return tally


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--faults", type=int, default=14, help="how many each project's whole suite must catch"
    )
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("clones", nargs="+", type=Path)
    options = parser.parse_args()
    missed = 0
    for clone in options.clones:
        with tempfile.TemporaryDirectory(prefix="selection-") as scratch:
            folder = Path(scratch) / clone.resolve().name
            git(Path(scratch), "clone", "-q", str(clone.resolve()), folder.name)
            missed += measure(folder, options.faults, options.seed).missed
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
