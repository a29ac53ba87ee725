"""Measures assay against its speed targets. `make perf` runs it, and docs/measurements.md has the method."""

import os
import sys
import tempfile
from pathlib import Path

from support.assay import ROOT

from perf import containers, judging, launching, patching, public, scaling
from perf.peer import Peer
from perf.rig import Rig
from perf.table import Table

GROUPS = {
    "launch": launching.first_request,
    "overlap": launching.overlap,
    "reuse": launching.reuse,
    "patch": patching.many_hunks,
    "referee": judging.overhead,
    "go": judging.go_builds,
    "files": scaling.files,
    "diff": scaling.diff,
    "output": scaling.output,
    "containers": containers.overhead,
}
PUBLIC_GROUPS = {
    "judging": public.judging,
    "hook": public.hook,
    "coverage": public.coverage,
    "emulation": public.emulation,
}


def main(names, clones):
    """With a folder of `clones` it runs the groups for public projects, and otherwise the rest."""
    if not set(names) <= GROUPS.keys() | PUBLIC_GROUPS.keys():
        sys.exit(f"PERF takes any of: {' '.join(GROUPS)}; and with CLONES: {' '.join(PUBLIC_GROUPS)}")
    groups = PUBLIC_GROUPS if clones else GROUPS
    chosen = [group for name, group in groups.items() if name in names or not names]
    if not chosen:
        return
    peer = None if clones else Peer.find()
    print(f"{len(os.sched_getaffinity(0))} cores, load {os.getloadavg()[0]:.1f}. The model is scripted.")
    if not clones:
        print(f"The peer is {peer.version}." if peer else "The peer is missing, so its ratios are left out.")
    table = Table()
    for group in chosen:
        with tempfile.TemporaryDirectory(prefix="perf-", dir=ROOT / "build") as folder:
            with Rig(Path(folder), peer, clones) as rig:
                group(rig, table)
    print(f"\n{table.held} held, {table.missed} missed.")


main(sys.argv[1:], Path(os.environ["CLONES"]).resolve() if os.environ.get("CLONES") else None)
