import unittest
from datetime import datetime, timedelta

from jobq.job import Job
from jobq.queue import Queue
from jobq.worker import Worker

NOON = datetime.fromisoformat("2024-03-04 12:00")


def after(seconds):
    return NOON + timedelta(seconds=seconds)


class QueueTest(unittest.TestCase):
    def test_jobs_come_in_order_of_time(self):
        queue, late, early = Queue(), Job("late"), Job("early")
        queue.push(late, after(9))
        queue.push(early, after(5))
        self.assertEqual(queue.next_run_at(), after(5))
        self.assertIsNone(queue.pop_due(NOON))
        self.assertIs(queue.pop_due(after(9)), early)
        self.assertIs(queue.pop_due(after(9)), late)

    def test_cancel(self):
        queue, job = Queue(), Job("email")
        queue.push(job, NOON)
        self.assertTrue(queue.cancel(job.id))
        self.assertFalse(queue.cancel(job.id))
        self.assertEqual(queue.size(), 0)
        self.assertIsNone(queue.pop_due(NOON))


class WorkerTest(unittest.TestCase):
    def test_handlers_get_the_arguments(self):
        sent = []
        worker = Worker({"email": lambda to: sent.append(to)})
        worker.queue.push(Job("email", {"to": "ana"}), NOON)
        self.assertEqual(worker.run_due(NOON), 1)
        self.assertEqual(sent, ["ana"])

    def test_retries(self):
        worker = Worker({"divide": lambda: 1 / 0})
        worker.queue.push(Job("divide", retries=2), NOON)
        worker.run_due(NOON)
        self.assertEqual(worker.queue.next_run_at(), after(10))
        worker.run_due(after(10))
        self.assertEqual(worker.queue.next_run_at(), after(30))
        worker.run_due(after(30))
        self.assertEqual((worker.queue.size(), len(worker.failed)), (0, 1))
