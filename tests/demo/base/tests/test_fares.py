import unittest

from fares import fare, longest
from receipt import receipt


class Fares(unittest.TestCase):
    def test_fare(self):
        self.assertEqual(fare(20), 400)

    def test_longest(self):
        self.assertEqual(longest([5, 40, 20], 2), [40, 20])

    def test_receipt(self):
        self.assertEqual(receipt([20, 5]), ["20 min: 400 *", "5 min: 250"])
