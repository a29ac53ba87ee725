#include "project/environment/conda.h"

void conda_require(struct stack_draft *draft, const char *package, const char *what, const char *debian)
{
	strvec_push(&draft->tools, package);
	if (!draft->stack->problem)
		draft->stack->problem =
			xformat("this project needs %s; install %s", what, debian ? debian : package);
}
