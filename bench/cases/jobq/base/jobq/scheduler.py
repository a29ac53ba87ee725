"""Turns recurring tasks into jobs."""

from jobq.job import Job


class Scheduler:
    def __init__(self, tasks, queue, now):
        self._queue = queue
        self._due = {task: task.schedule.next_after(now) for task in tasks}

    def tick(self, now):
        """Queue one job for each task that has come due, however many runs it missed."""
        for task, due in self._due.items():
            if due <= now:
                self._queue.push(Job(task.name, retries=task.retries), due)
                self._due[task] = task.schedule.next_after(now)
