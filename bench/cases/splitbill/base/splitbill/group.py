"""A set of members and their expenses."""

import re

NAME = re.compile(r"\w+( \w+)*")


class Group:
    def __init__(self, title, members):
        self.title = title
        self._members = []
        self._expenses = []
        for name in members:
            self.join(name)

    @property
    def members(self):
        return tuple(self._members)

    @property
    def expenses(self):
        """All expenses by day; those of one day in the order they were added."""
        return tuple(self._expenses)

    def join(self, name):
        if not NAME.fullmatch(name):
            raise ValueError(f"not a name: {name!r}")
        if name in self._members:
            raise ValueError(f"{name} is already a member")
        self._members.append(name)

    def add(self, expense):
        for name in (expense.payer, *expense.people):
            if name not in self._members:
                raise ValueError(f"{name} is not a member")
        self._expenses.append(expense)
        self._expenses.sort(key=lambda each: each.day)

    def remove(self, expense):
        self._expenses.remove(expense)

    def between(self, first, last):
        """Return the expenses from the first day to the last, both included."""
        return [each for each in self.expenses if first <= each.day <= last]

    def balances(self):
        """Return what each member is owed. A debt is negative."""
        balances = dict.fromkeys(self._members, 0)
        for expense in self._expenses:
            balances[expense.payer] = balances.get(expense.payer, 0) + expense.amount
            for name, share in expense.shares().items():
                if name in balances:
                    balances[name] -= share
        return balances
