import unittest
from datetime import datetime, timedelta

from jobq.job import Job
from jobq.queue import Queue


class Check(unittest.TestCase):
    def test_next_run_is_that_of_a_waiting_job(self):
        now, queue = datetime.fromisoformat("2024-03-04 12:00"), Queue()
        jobs = [Job("ping") for _ in range(3)]
        for hours, job in enumerate(jobs):
            queue.push(job, now + timedelta(hours=hours))
        queue.cancel(jobs[1].id)
        queue.cancel(jobs[0].id)
        self.assertEqual(queue.next_run_at(), now + timedelta(hours=2))
        queue.cancel(jobs[2].id)
        self.assertIsNone(queue.next_run_at())


unittest.main()
