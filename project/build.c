#include "project/build.h"

void build_plan_release(struct build_plan *plan)
{
	buf_release(&plan->command);
	edits_release(&plan->edits);
	buf_release(&plan->script);
}
