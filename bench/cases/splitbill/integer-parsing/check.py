import unittest

from splitbill.money import format_amount, parse_amount


class Check(unittest.TestCase):
    def test_every_small_amount_comes_back(self):
        for cents in range(-250, 250):
            self.assertEqual(parse_amount(format_amount(cents)), cents)


unittest.main()
