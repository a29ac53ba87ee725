import os
import tempfile
import unittest
from datetime import date

from splitbill import store
from splitbill.expense import Expense
from splitbill.group import Group


class Check(unittest.TestCase):
    def test_categories_survive_saving(self):
        group = Group("Trip", ["ana"])
        group.add(Expense(date(2024, 5, 4), "Figs", 450, "ana", ("ana",), "food"))
        with tempfile.TemporaryDirectory() as folder:
            path = os.path.join(folder, "group.json")
            store.save(group, path)
            self.assertEqual(store.load(path).spending(), {"food": 450})


unittest.main()
