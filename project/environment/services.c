#include "project/environment/services.h"

void services_add(struct stack_draft *draft)
{
	for (const char *const *name = draft->overrides->services; name && *name; name++)
		strvec_pushf(&draft->stack->unmet, "the service %s cannot be started", *name);
}
