#include "project/build.h"

const struct build_recipe go_build, rust_build, c_build;

void build_plan_release(struct build_plan *plan)
{
	buf_release(&plan->command);
	edits_release(&plan->edits);
	buf_release(&plan->script);
}
