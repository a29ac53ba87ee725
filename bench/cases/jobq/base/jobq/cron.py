"""Schedules in cron's notation."""

import re
from datetime import timedelta

LIMITS = [(0, 59), (0, 23), (1, 31), (1, 12), (0, 6)]
TERM = re.compile(r"(?:\*|([0-9]+)-([0-9]+))(?:/([1-9][0-9]*))?|([0-9]+)")
MINUTE = timedelta(minutes=1)
# The longest wait is for a 29 February that falls on a given weekday.
HORIZON = timedelta(days=41 * 366)


def _values(text, low, high):
    values = set()
    for term in text.split(","):
        match = TERM.fullmatch(term)
        if not match:
            raise ValueError(f"cannot read {term!r}")
        first, last, step, only = match.groups()
        first, last = int(only or first or low), int(only or last or high)
        if not low <= first <= last <= high:
            raise ValueError(f"{term!r} is not within {low}-{high}")
        values.update(range(first, last + 1, int(step or 1)))
    return values


class Cron:
    def __init__(self, text):
        fields = text.split()
        if len(fields) != len(LIMITS):
            raise ValueError("a cron line has five fields")
        self.minutes, self.hours, self.days, self.months, self.weekdays = (
            _values(field, *limits) for field, limits in zip(fields, LIMITS, strict=True)
        )

    def _runs_on(self, moment):
        return (
            moment.day in self.days
            and moment.month in self.months
            and moment.isoweekday() % 7 in self.weekdays
        )

    def next_after(self, moment):
        """Return the first matching minute that is later than the moment."""
        candidate = moment.replace(second=0, microsecond=0) + MINUTE
        while candidate - moment < HORIZON:
            if not self._runs_on(candidate):
                candidate = candidate.replace(hour=0, minute=0) + timedelta(days=1)
            elif candidate.hour in self.hours and candidate.minute in self.minutes:
                return candidate
            else:
                candidate += MINUTE
        raise ValueError("this schedule never runs")
