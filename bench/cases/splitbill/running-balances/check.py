import unittest
from datetime import date

from splitbill.expense import Expense
from splitbill.group import Group
from splitbill.settle import transfers


class Check(unittest.TestCase):
    def test_suggesting_transfers_records_nothing(self):
        group = Group("Trip", ["ana", "ben"])
        group.add(Expense(date(2024, 5, 4), "Figs", 400, "ana", ("ana", "ben")))
        self.assertEqual(transfers(group), [("ben", "ana", 200)])
        self.assertEqual(group.balances(), {"ana": 200, "ben": -200})


unittest.main()
