import unittest
from datetime import datetime, timedelta

from jobq import config
from jobq.cron import Cron
from jobq.durations import parse_duration
from jobq.queue import Queue
from jobq.scheduler import Scheduler

at = datetime.fromisoformat


class ScheduleTest(unittest.TestCase):
    def test_durations(self):
        self.assertEqual(parse_duration("1h30m"), timedelta(minutes=90))
        for text in ["", "5", "0s", "1m1h"]:
            with self.assertRaises(ValueError):
                parse_duration(text)

    def test_cron(self):
        for line, moment, expected in [
            ("*/15 * * * *", "2024-03-04 12:15", "2024-03-04 12:30"),
            ("30 2 * * 1-5", "2024-03-08 12:00", "2024-03-11 02:30"),
            ("0 0 29 2 *", "2024-03-01 00:00", "2028-02-29 00:00"),
        ]:
            self.assertEqual(Cron(line).next_after(at(moment)), at(expected))

    def test_errors_name_the_section(self):
        with self.assertRaisesRegex(config.ConfigError, "backup"):
            config.load("[backup]\ncron = 61 * * * *\n")

    def test_missed_runs_are_merged(self):
        queue = Queue()
        scheduler = Scheduler(config.load("[ping]\nevery = 1m\n"), queue, at("2024-03-04 12:00"))
        scheduler.tick(at("2024-03-04 12:10"))
        scheduler.tick(at("2024-03-04 12:10"))
        self.assertEqual(queue.size(), 1)
