"""Moves expenses to and from spreadsheets."""

import csv
import io
from datetime import date

from splitbill import money
from splitbill.expense import Expense

COLUMNS = ["day", "title", "amount", "payer", "people"]


def export_csv(group):
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(COLUMNS)
    for each in group.expenses:
        amount = money.format_amount(each.amount)
        writer.writerow([each.day, each.title, amount, each.payer, ";".join(each.people)])
    return out.getvalue()


def import_csv(group, text):
    """Add the rows of an exported file to the group, and return their number."""
    expenses = [
        Expense(
            date.fromisoformat(row["day"]),
            row["title"],
            money.parse_amount(row["amount"]),
            row["payer"],
            tuple(row["people"].split(";")),
        )
        for row in csv.DictReader(io.StringIO(text, newline=""))
    ]
    for expense in expenses:
        group.add(expense)
    return len(expenses)
