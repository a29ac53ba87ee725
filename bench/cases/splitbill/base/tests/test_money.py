import unittest

from splitbill.money import allocate, format_amount, parse_amount


class MoneyTest(unittest.TestCase):
    def test_parse(self):
        for text, cents in [("12", 1200), ("12.5", 1250), (" 0.07 ", 7), ("-3", -300)]:
            self.assertEqual(parse_amount(text), cents)

    def test_parse_refuses_junk(self):
        for text in ["", "1.234", "ten", "1e3"]:
            with self.assertRaises(ValueError):
                parse_amount(text)

    def test_allocate(self):
        self.assertEqual(allocate(100, [1, 1, 1]), [34, 33, 33])
        self.assertEqual(allocate(-100, [1, 1, 1]), [-34, -33, -33])
        self.assertEqual(allocate(90, [2, 1]), [60, 30])

    def test_format(self):
        self.assertEqual(format_amount(1250), "12.50")
        self.assertEqual(format_amount(-7), "-0.07")
