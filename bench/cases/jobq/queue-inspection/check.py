import unittest
from datetime import datetime

from jobq.job import Job
from jobq.queue import Queue
from jobq.worker import Worker


class Check(unittest.TestCase):
    def test_a_worker_serves_the_queue_that_it_was_given(self):
        now, queue = datetime.fromisoformat("2024-03-04 12:00"), Queue()
        worker = Worker({"ping": lambda: None}, queue)
        queue.push(Job("ping"), now)
        self.assertEqual(len(queue), 1)
        self.assertEqual(worker.run_due(now), 1)


unittest.main()
