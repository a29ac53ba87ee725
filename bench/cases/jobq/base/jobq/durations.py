"""Lengths of time, written like 1h30m."""

from datetime import timedelta

UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}


def parse_duration(text):
    """Return a positive timedelta, or raise ValueError."""
    seconds = 0
    digits = ""
    allowed = list(UNITS)
    for char in text:
        if char in "0123456789":
            digits += char
        elif digits and char in allowed:
            seconds += int(digits) * UNITS[char]
            allowed = allowed[allowed.index(char) + 1 :]
            digits = ""
        else:
            raise ValueError(f"not a duration: {text!r}")
    if digits or not seconds:
        raise ValueError(f"not a duration: {text!r}")
    return timedelta(seconds=seconds)


class Every:
    """A schedule with a fixed gap between runs."""

    def __init__(self, text):
        self.gap = parse_duration(text)

    def next_after(self, moment):
        return moment + self.gap
