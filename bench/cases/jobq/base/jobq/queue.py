"""Jobs that wait for their time."""

import heapq
import itertools


class Queue:
    def __init__(self):
        self._heap = []
        self._waiting = set()
        self._counter = itertools.count()

    def push(self, job, run_at):
        if job.id in self._waiting:
            raise ValueError(f"{job.id} is already waiting")
        self._waiting.add(job.id)
        heapq.heappush(self._heap, (run_at, next(self._counter), job))

    def pop_due(self, now):
        """Take the first job if its time has come, else return None."""
        if not self._heap or self._heap[0][0] > now:
            return None
        job = heapq.heappop(self._heap)[-1]
        self._waiting.remove(job.id)
        return job

    def cancel(self, job_id):
        """Withdraw a job, and tell whether it was waiting."""
        if job_id not in self._waiting:
            return False
        self._waiting.remove(job_id)
        self._heap = [entry for entry in self._heap if entry[-1].id != job_id]
        heapq.heapify(self._heap)
        return True

    def size(self):
        return len(self._waiting)

    def next_run_at(self):
        return self._heap[0][0] if self._heap else None
