import unittest
from datetime import datetime

from jobq.job import Job
from jobq.queue import Queue


class Check(unittest.TestCase):
    def test_ties_run_in_the_order_pushed(self):
        now, queue = datetime.fromisoformat("2024-03-04 12:00"), Queue()
        jobs = [Job(f"step {n}") for n in range(12)]
        for pushed in (jobs, jobs[::-1]):
            for job in pushed:
                queue.push(job, now)
            self.assertEqual([queue.pop_due(now).task for _ in pushed], [job.task for job in pushed])


unittest.main()
