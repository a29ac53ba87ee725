import unittest
from datetime import date

from splitbill import report
from splitbill.expense import Expense
from splitbill.group import Group


class Check(unittest.TestCase):
    def test_statement_total(self):
        group = Group("Trip", ["ana"])
        for day in (1, 2, 3):
            group.add(Expense(date(2024, 5, day), "Figs", 400, "ana", ("ana",)))
        text = report.statement(group, date(2024, 5, 2), date(2024, 5, 3))
        self.assertEqual(text.count("Figs"), 2)
        self.assertRegex(text, r"Total +8\.00")


unittest.main()
