import unittest
from datetime import datetime

from jobq import config
from jobq.queue import Queue
from jobq.scheduler import Scheduler

at = datetime.fromisoformat


class Check(unittest.TestCase):
    def test_enabled(self):
        for line, expected in [("", 1), ("enabled = true", 1), ("enabled = false", 0)]:
            queue, tasks = Queue(), config.load(f"[ping]\nevery = 1m\n{line}\n")
            Scheduler(tasks, queue, at("2024-03-04 12:00")).tick(at("2024-03-04 12:10"))
            self.assertEqual(queue.size(), expected)


unittest.main()
