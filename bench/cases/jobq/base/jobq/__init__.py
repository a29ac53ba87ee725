"""An in-process job queue."""
