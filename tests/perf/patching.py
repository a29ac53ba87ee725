"""Applying a large V4A patch: the whole process, from launch to exit."""

from functools import partial

from support.assay import BINARY

from perf.table import medians

LINES = 100_000
HUNKS = 1_000
CONTEXT = 3


def make_patch(lines, quote):
    """Returns the patch, which quotes old lines through `quote`, and the file that it should give."""
    patch, after = ["*** Begin Patch\n", "*** Update File: big.py\n"], list(lines)
    step = LINES // HUNKS
    for at in range(step // 2, LINES, step):
        after[at] = lines[at].replace("compute", "recompute")
        patch += ["@@\n", *(" " + quote(line) for line in lines[at - CONTEXT : at])]
        patch += ["-" + quote(lines[at]), "+" + after[at]]
        patch += [" " + quote(line) for line in lines[at + 1 : at + 1 + CONTEXT]]
    return "".join([*patch, "*** End Patch\n"]).encode(), "".join(after)


def many_hunks(rig, table):
    lines = [f"    value_{number} = compute({number}, {number * 7 % 1000})\n" for number in range(LINES)]
    repo = rig.repo("big")
    ours, theirs = [BINARY, "apply", "-"], rig.peer and rig.peer.apply_command(rig.home)

    def apply(command, patch, after):
        repo.write({"big.py": "".join(lines)})
        figures = rig.run(command, repo.path, input=patch)
        # The peer writes context lines back as the patch has them, without their indentation.
        assert repo.read("big.py").split() == after.split()
        assert command is theirs or repo.read("big.py") == after
        return figures

    for name, quote in ("exact", str), ("indentation lost", str.lstrip):
        case = make_patch(lines, quote)
        results = medians(9, partial(apply, ours, *case), theirs and partial(apply, theirs, *case))
        table.ratio(f"{HUNKS:,} hunks onto {LINES:,} lines, {name}", "seconds", *results, "ms")
