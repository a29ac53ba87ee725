import os
import tempfile
import unittest
from datetime import date

from splitbill import report, sheet, store
from splitbill.expense import Expense
from splitbill.group import Group
from splitbill.settle import transfers

EVERYONE = ("ana", "ben", "cy")


class GroupTest(unittest.TestCase):
    def setUp(self):
        self.group = Group("Lisbon", EVERYONE)
        self.group.add(Expense(date(2024, 5, 3), "Tram", 600, "ben", ("ben", "cy")))
        self.group.add(Expense(date(2024, 5, 1), "Dinner", 9000, "ana", EVERYONE))

    def test_balances(self):
        self.assertEqual(self.group.balances(), {"ana": 6000, "ben": -2700, "cy": -3300})

    def test_strangers_are_refused(self):
        with self.assertRaises(ValueError):
            self.group.add(Expense(date(2024, 5, 1), "Taxi", 100, "dee", EVERYONE))

    def test_transfers(self):
        self.assertEqual(transfers(self.group), [("cy", "ana", 3300), ("ben", "ana", 2700)])

    def test_save_and_load(self):
        with tempfile.TemporaryDirectory() as folder:
            path = os.path.join(folder, "group.json")
            store.save(self.group, path)
            self.assertEqual(store.load(path).expenses, self.group.expenses)

    def test_export_and_import(self):
        copy = Group("Copy", EVERYONE)
        self.assertEqual(sheet.import_csv(copy, sheet.export_csv(self.group)), 2)
        self.assertEqual(copy.expenses, self.group.expenses)

    def test_statement_keeps_to_its_period(self):
        text = report.statement(self.group, date(2024, 5, 2), date(2024, 5, 3))
        self.assertIn("Tram", text)
        self.assertNotIn("Dinner", text)

    def test_standings(self):
        self.assertRegex(report.standings(self.group), r"cy +-33\.00")
