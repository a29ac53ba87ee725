"""One payment, made by one person on behalf of several."""

from dataclasses import dataclass
from datetime import date

from splitbill.money import allocate


@dataclass(frozen=True)
class Expense:
    day: date
    title: str
    amount: int
    payer: str
    people: tuple

    def __post_init__(self):
        if not self.people:
            raise ValueError("an expense needs at least one person")
        if len(set(self.people)) != len(self.people):
            raise ValueError("a person is named twice")

    def shares(self):
        """Return what each person owes for this expense."""
        parts = allocate(self.amount, [1] * len(self.people))
        return dict(zip(self.people, parts, strict=True))
