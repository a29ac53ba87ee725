#include "project/environment/image.h"

#include "project/declared/variables.h"
#include "project/declared/words.h"
#include "project/language.h"
#include "util/regex.h"

/* These describe a container or its network, where the sandbox has its own. */
#define SANDBOX_NAMES "HOSTNAME PWD USER TMPDIR TZ http_proxy https_proxy all_proxy no_proxy"
#define CACHE_NAMES "XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME"

static bool is_left_out(const char *name)
{
	for (const struct language *const *each = languages; *each; each++)
		if ((*each)->caches && word_is_among(span_of(name), (*each)->caches))
			return true;
	return !variable_is_name(name) || word_is_among(span_of(name), SANDBOX_NAMES " " CACHE_NAMES);
}

void image_add_variables(struct stack_draft *draft)
{
	struct strvec *env = &draft->stack->env;

	if (!draft->system.root)
		return;
	EACH(variable, draft->system.env) {
		AUTO_FREE char *name = variable_name(*variable);
		const char *own = variables_get(env, name);
		AUTO_FREE char *both = own && streq(name, "PYTHONPATH")
					       ? xformat("%s:%s", own, variable_value(*variable))
					       : NULL;

		if (both)
			variables_set(env, name, both);
		else if (!own && !is_left_out(name))
			strvec_push(env, *variable);
	}
}

void image_suggest(struct stack_draft *draft)
{
	const struct declarations *declared = &draft->declared;

	/* The user may paste the name into a shell. */
	if (!draft->system.root && regex_test(span_of(declared->image), "\\A\\w[\\w./:@-]{0,300}\\z"))
		draft->stack->image_advice = xformat(
			"%s names the image %s, but commands run on this machine's own system; to use the image, "
			"pull it with Podman or Docker and pass --image %s (assay.image)",
			declared->image_source, declared->image, declared->image);
}
