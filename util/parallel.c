#include "util/parallel.h"

#include "util/halt.h"

#include <sched.h>
#include <stdatomic.h>

/* Only a bug makes these fail, and to go on without the lock would corrupt whatever it guards. */
pthread_mutex_t *mutex_lock(pthread_mutex_t *mutex)
{
	if (pthread_mutex_lock(mutex) != 0)
		abort();
	return mutex;
}

void mutex_unlock(pthread_mutex_t **mutex)
{
	if (pthread_mutex_unlock(*mutex) != 0)
		abort();
}

void condition_wait(pthread_cond_t *condition, pthread_mutex_t *mutex)
{
	double until = clock_seconds() + HALT_POLL_MS / 1e3;
	struct timespec limit = {(time_t)until, (long)((until - (double)(time_t)until) * 1e9)};

	pthread_cond_clockwait(condition, mutex, CLOCK_MONOTONIC, &limit);
}

static void *task_main(void *argument)
{
	struct task *task = argument;

	task->work(task->context);
	return NULL;
}

void task_start(struct task *task, void (*work)(void *context), void *context)
{
	*task = (struct task){.work = work, .context = context};
	task->started = pthread_create(&task->thread, NULL, task_main, task) == 0;
	if (!task->started)
		work(context);
}

void task_wait(struct task *task)
{
	if (TAKE(task->started))
		pthread_join(task->thread, NULL);
}

bool task_wait_for(struct task *task, double seconds)
{
	struct timespec limit;

	if (!task->started || !isfinite(seconds)) {
		task_wait(task);
		return true;
	}
	clock_gettime(CLOCK_REALTIME, &limit);
	long nanoseconds = limit.tv_nsec + (long)(fmod(seconds, 1) * 1e9);

	limit = (struct timespec){limit.tv_sec + (time_t)seconds + nanoseconds / 1000000000,
				  nanoseconds % 1000000000};
	task->started = pthread_timedjoin_np(task->thread, NULL, &limit) != 0;
	return !task->started;
}

struct queue {
	atomic_size_t next;
	size_t count;
	void (*work)(void *context, size_t index);
	void *context;
};

static void drain(void *argument)
{
	struct queue *queue = argument;

	for (size_t index; (index = queue->next++) < queue->count;)
		queue->work(queue->context, index);
}

void parallel_for(size_t count, size_t jobs, void (*work)(void *context, size_t index), void *context)
{
	struct queue queue = {.count = count, .work = work, .context = context};
	size_t threads = MIN(count, jobs);
	AUTO_FREE struct task *tasks = xalloc(threads, sizeof(*tasks));

	for (size_t i = 1; i < threads; i++)
		task_start(&tasks[i], drain, &queue);
	drain(&queue);
	for (size_t i = 1; i < threads; i++)
		task_wait(&tasks[i]);
}

struct attempts {
	int (*work)(void *context, size_t index, struct error *err);
	void *context;
	struct error *errors;
};

static void attempt(void *context, size_t index)
{
	const struct attempts *attempts = context;

	if (attempts->work(attempts->context, index, &attempts->errors[index]) == 0)
		attempts->errors[index].kind = 0;
}

int parallel_try(size_t count, size_t jobs, int (*work)(void *context, size_t index, struct error *err),
		 void *context, struct error *err)
{
	AUTO_FREE struct error *errors = xalloc(count, sizeof(*errors));

	parallel_for(count, jobs, attempt, &(struct attempts){work, context, errors});
	for (size_t i = 0; i < count; i++) {
		if (errors[i].kind) {
			*err = errors[i];
			return -1;
		}
	}
	return 0;
}

size_t processor_count(void)
{
	cpu_set_t set;

	return sched_getaffinity(0, sizeof(set), &set) == 0 ? (size_t)CPU_COUNT(&set) : 1;
}
