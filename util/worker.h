/*
 * util/worker.h: a second process of this program, for work that is worth finishing after its caller has
 * stopped waiting.
 *
 * A worker has a session of its own, and none of our terminal, streams or files. It stops when we end, in
 * whatever way, unless it was let go and we then end without having been interrupted.
 */
#pragma once

#include "util/buf.h"
#include "util/halt.h"

#include <sys/types.h>

/* All zero is no worker. */
struct worker {
	pid_t pid;
	int output;   /* reads what the worker writes to its stdout */
	int lifeline; /* a socket whose end tells the worker to stop */
};

#define AUTO_WORKER AUTO(worker_release) struct worker

/* `main` calls these two around all else. `interruption` is what a signal to stop requests. */
void workers_begin(const struct halt *interruption);
void workers_end(void);

/* Runs this program again, with `name` as its one argument. `input` reaches it through memory alone. */
int worker_start(struct worker *out, const char *name, struct span input, struct error *err);

/* Stops the worker if it is still running, and waits for it. The status is as in struct process_result. */
int worker_stop(struct worker *worker);
void worker_release(struct worker *worker);

/* Takes the worker over and leaves it running. After an interruption it does nothing, and is false. */
bool worker_let_go(struct worker *worker);

/*
 * In the worker: reads its input, and has `stop` requested when the work should end. `stop` must be static.
 */
int worker_enter(struct buf *input, struct halt *stop, struct error *err);
