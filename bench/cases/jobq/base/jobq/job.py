"""A unit of work."""

import itertools
from dataclasses import dataclass, field

_numbers = itertools.count(1)


def _next_id():
    return f"job-{next(_numbers)}"


@dataclass(eq=False)
class Job:
    task: str
    arguments: dict = field(default_factory=dict)
    retries: int = 0
    attempts: int = field(default=0, init=False)
    id: str = field(default_factory=_next_id, init=False)
