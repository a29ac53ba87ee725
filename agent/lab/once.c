#include "agent/lab/once.h"

#include "util/parallel.h"

int once_do(struct once *once, int (*work)(void *context, struct error *err), void *context,
	    struct error *err)
{
	LOCKED(&once->mutex);

	if (!once->made && work(context, err) < 0) {
		once->problem = *err;
		if (err->kind != ERROR_HALTED)
			once->problem.kind = ERROR_FATAL;
	}
	once->made = true;
	if (!once->problem.kind)
		return 0;
	*err = once->problem;
	return -1;
}
