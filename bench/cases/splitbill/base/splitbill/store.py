"""Keeps a group in a JSON file."""

import json
import os
from datetime import date

from splitbill.expense import Expense
from splitbill.group import Group


def save(group, path):
    """Write the group, so that load() gives back an equal one."""
    document = {
        "title": group.title,
        "members": group.members,
        "expenses": [
            [each.day.isoformat(), each.title, each.amount, each.payer, each.people]
            for each in group.expenses
        ],
    }
    draft = f"{path}.new"
    with open(draft, "w", encoding="utf-8") as file:
        json.dump(document, file, indent=1)
    os.replace(draft, path)


def load(path):
    with open(path, encoding="utf-8") as file:
        document = json.load(file)
    group = Group(document["title"], document["members"])
    for day, title, amount, payer, people in document["expenses"]:
        group.add(Expense(date.fromisoformat(day), title, amount, payer, tuple(people)))
    return group
