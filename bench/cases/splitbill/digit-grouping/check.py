import unittest
from datetime import date

from splitbill import report, sheet
from splitbill.expense import Expense
from splitbill.group import Group


class Check(unittest.TestCase):
    def test_large_amounts_come_back(self):
        group, copy = Group("Flat", ["ana", "ben"]), Group("Copy", ["ana", "ben"])
        group.add(Expense(date(2024, 5, 1), "Rent", 145000, "ana", ("ben",)))
        self.assertIn("1,450.00", report.standings(group))
        sheet.import_csv(copy, sheet.export_csv(group))
        self.assertEqual(copy.expenses, group.expenses)


unittest.main()
