#include "project/declarations.h"

#include "project/draft.h"

void declarations_release(struct declarations *declarations)
{
	EACH(version, &declarations->versions) {
		free(version->tool);
		free(version->range);
		free(version->source);
	}
	array_release(&declarations->versions);
	strvec_release(&declarations->packages);
	strvec_release(&declarations->env);
}

void declare_version(struct declarations *declarations, const char *tool, const char *range,
		     const char *source, enum version_weight weight)
{
	*PUSH(&declarations->versions) =
		(struct declared_version){xstrdup(tool), xstrdup(range), xstrdup(source), weight};
}

void declarations_read(struct stack_draft *draft)
{
	strvec_push_all(&draft->declared.env, draft->overrides->env);
}
