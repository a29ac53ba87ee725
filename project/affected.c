#include "project/affected.h"

const struct test_selector python_selector, node_selector, go_selector, rust_selector;

void affected_release(struct affected *affected)
{
	free(affected->command);
	free(affected->script);
	*affected = (struct affected){0};
}

void affected_find(struct affected *out, const struct affected_query *query)
{
	(void)query;
	out->reach = REACH_ALL;
}
