"""Runs jobs, and tries again when they fail."""

from datetime import timedelta

from jobq.queue import Queue

FIRST_DELAY = 10


def backoff(attempts):
    """Return how long to wait after the given number of failed attempts."""
    return timedelta(seconds=FIRST_DELAY * 2 ** (attempts - 1))


class Worker:
    def __init__(self, handlers, queue=None):
        self.handlers = handlers
        self.queue = queue or Queue()
        self.failed = []

    def run_due(self, now):
        """Run every job that is due, and return how many succeeded."""
        succeeded = 0
        while job := self.queue.pop_due(now):
            succeeded += self._run(job, now)
        return succeeded

    def _run(self, job, now):
        job.attempts += 1
        try:
            self.handlers[job.task](**job.arguments)
        except Exception as error:  # noqa: BLE001
            if job.attempts > job.retries:
                self.failed.append((job, error))
            else:
                self.queue.push(job, now + backoff(job.attempts))
            return False
        return True
