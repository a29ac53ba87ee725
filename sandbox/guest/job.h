/* sandbox/guest/job.h: the supervisor of one job. */
#pragma once

#include "sandbox/guest/guest.h"

/*
 * Call it as process 1 of the job's namespaces, and exit afterwards: that frees what it leaves open.
 * By the time it returns, every other process of the job is gone. A set-up writes FRAME_PROGRESS to the
 * socket `answers`. The job is cancelled when the other end of that is shut down.
 */
int job_supervise(struct outcome *out, const struct guest *guest, const struct order *order, int answers,
		  struct error *err);
