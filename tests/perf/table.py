"""Takes repeated measurements, and prints them against their targets."""

from statistics import median

SCALES = {"s": 1, "ms": 1e3, "KB": 1e-3, "MB": 1e-6, "files": 1}


def medians(repeats, *measures):
    """Runs the measures in turn, `repeats` times over, so that the machine's moods fall on all alike.

    Each returns a dict of figures; one that is None stays None.
    """
    rounds = [[measure and measure() for measure in measures] for _ in range(repeats)]
    return [
        samples[0] and {key: median(sample[key] for sample in samples) for key in samples[0]}
        for samples in zip(*rounds, strict=True)
    ]


def shown(value, unit):
    value *= SCALES[unit]
    return f"{value:,.{2 if unit == 's' else 1 if abs(value) < 100 and unit != 'files' else 0}f} {unit}"


class Table:
    def __init__(self):
        self.held = self.missed = 0
        print(f"\n{'':62}{'target':>9}{'figure':>11}")

    def _row(self, name, target, figure, holds=None, detail=""):
        self.held += holds is True
        self.missed += holds is False
        verdict = {True: "held", False: "MISSED", None: ""}[holds]
        print(f"{name:62}{target:>9}{figure:>11}  {verdict:8}{detail}".rstrip(), flush=True)

    def figure(self, name, value, unit, most=None):
        if most is None:
            self._row(name, "", shown(value, unit))
        else:
            self._row(name, shown(most, unit), shown(value, unit), value <= most)

    def ratio(self, name, key, ours, other, unit, most=None):
        """Compares one figure of two results of `medians`. Without `other`, ours stands alone."""
        target = "" if most is None else str(most)
        if other is None:
            return self._row(name, target, "no peer", detail=shown(ours[key], unit))
        ratio = ours[key] / other[key]
        detail = f"{shown(ours[key], unit)} / {shown(other[key], unit)}"
        self._row(name, target, f"{ratio:.3f}", most and ratio <= most, detail)
