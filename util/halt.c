#include "util/halt.h"

#include <poll.h>

double clock_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

double halt_seconds_left(const struct halt *halt)
{
	double left = INFINITY;

	for (; halt; halt = halt->parent)
		if (halt->deadline > 0)
			left = fmin(left, halt->deadline - clock_seconds());
	return left;
}

int halt_check(const struct halt *halt, struct error *err)
{
	if (halt_seconds_left(halt) <= 0)
		return error_set(err, ERROR_HALTED, "the deadline passed; raise --deadline (assay.deadline)");
	for (; halt; halt = halt->parent)
		if (halt->requested)
			return error_set(err, ERROR_HALTED, "interrupted");
	return 0;
}

int halt_sleep(const struct halt *halt, double seconds, struct error *err)
{
	double end = clock_seconds() + seconds;

	while (halt_check(halt, err) == 0) {
		double left = end - clock_seconds();

		if (left <= 0)
			return 0;
		poll(NULL, 0, (int)ceil(fmin(left * 1000, HALT_POLL_MS)));
	}
	return -1;
}
