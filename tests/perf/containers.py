"""What a container adds to a warm review."""

import functools

from support import images, shop
from support.model import finish

from perf.table import medians

# About as much as a small Python project's dependencies.
DEPENDENCIES = "mkdir ~/lib; for n in {1..2000}; do head -c 20000 /dev/urandom >~/lib/$n; done"


def overhead(rig, table):
    """Each review confirms one finding. Bubblewrap has the host's own system, and so no image to look up."""
    engine = images.Engine(rig.env)
    repo = rig.repo("shop").branch(shop.BASE, shop.HEAD)
    kinds = ["podman", "docker"] if images.DOCKER else ["podman"]

    def review(setup, kind):
        flags = ["--sandbox", kind, "--setup", setup, *(["--image", engine.image] if kind in kinds else [])]
        return rig.review(repo, *flags, "--no-challenge", turns=[[shop.finding(), finish()]], status=1)

    for setup, name in [("", "a warm review"), (DEPENDENCIES, "one with 40 MB of dependencies")]:
        reviews = [functools.partial(review, setup, kind) for kind in ["bwrap", *kinds]]
        medians(1, *reviews)
        native, *others = medians(7, *reviews)
        for kind, figures in zip(kinds, others, strict=True):
            table.figure(f"What {kind} adds to {name}", figures["seconds"] - native["seconds"], "s", 2)
