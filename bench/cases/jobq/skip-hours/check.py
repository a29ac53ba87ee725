import unittest
from datetime import datetime

from jobq.cron import Cron

at = datetime.fromisoformat


class Check(unittest.TestCase):
    def test_later_the_same_day(self):
        for line, expected in [("0 9 * * *", "09:00"), ("*/10 9 * * *", "09:00"), ("5 11 * * *", "11:05")]:
            self.assertEqual(Cron(line).next_after(at("2024-03-04 07:25")), at(f"2024-03-04 {expected}"))


unittest.main()
