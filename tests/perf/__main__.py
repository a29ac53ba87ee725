"""Measures assay against its speed targets. `make perf` runs it, in a network namespace of its own."""

import os
import sys
import tempfile
from pathlib import Path

from support.assay import ROOT

from perf import judging, launching, patching, scaling
from perf.peer import Peer
from perf.rig import Rig
from perf.table import Table

GROUPS = {
    "launch": launching.first_request,
    "overlap": launching.overlap,
    "reuse": launching.reuse,
    "patch": patching.many_hunks,
    "referee": judging.findings,
    "files": scaling.files,
    "diff": scaling.diff,
    "output": scaling.output,
}


def main(names):
    if not set(names) <= GROUPS.keys():
        sys.exit(f"PERF takes any of: {' '.join(GROUPS)}")
    peer = Peer.find()
    print(f"{len(os.sched_getaffinity(0))} cores, load {os.getloadavg()[0]:.1f}. The model is scripted.")
    print(
        f"The peer is {peer.version}." if peer else "The peer is not installed, so its ratios are left out."
    )
    table = Table()
    for name in names or GROUPS:
        with tempfile.TemporaryDirectory(prefix="perf-", dir=ROOT / "build") as folder:
            with Rig(Path(folder), peer) as rig:
                GROUPS[name](rig, table)
    print(f"\n{table.held} held, {table.missed} missed.")


main(sys.argv[1:])
