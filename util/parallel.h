/* util/parallel.h: work on other threads. */
#pragma once

#include "util/error.h"

/* Holds `mutex` until the end of the scope. A failure to lock or unlock aborts the process. */
#define LOCKED(mutex) AUTO(mutex_unlock) __attribute__((unused)) pthread_mutex_t *locked_ = mutex_lock(mutex)

pthread_mutex_t *mutex_lock(pthread_mutex_t *mutex);
void mutex_unlock(pthread_mutex_t **mutex);

/* Waits for a signal, but no longer than HALT_POLL_MS, so that the caller's loop can look at its halt. */
void condition_wait(pthread_cond_t *condition, pthread_mutex_t *mutex);

/* One function running in the background. All zero is a task that has not started. */
struct task {
	pthread_t thread;
	bool started;
	void (*work)(void *context);
	void *context;
};

/* If no thread can be had, the work is done before this returns. */
void task_start(struct task *task, void (*work)(void *context), void *context);

/* Waits for the task, if it was started. Only its owner may call this. */
void task_wait(struct task *task);

/* The same for at most `seconds`, which may be infinite. False if the task is still running. */
bool task_wait_for(struct task *task, double seconds);

/* Calls `work` for each index below `count`, at most `jobs` at once, and waits for them all. */
void parallel_for(size_t count, size_t jobs, void (*work)(void *context, size_t index), void *context);

/*
 * The same for work that can fail. All of it is done, and the error is that of the first index that failed.
 */
int parallel_try(size_t count, size_t jobs, int (*work)(void *context, size_t index, struct error *err),
		 void *context, struct error *err);

/* How many processors this process may use. */
size_t processor_count(void);
