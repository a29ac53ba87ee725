#include "project/environment/image.h"

#include "project/declared/variables.h"
#include "project/declared/words.h"
#include "project/language.h"
#include "util/regex.h"

/* These describe a container or its network, where the sandbox has its own. */
#define SANDBOX_NAMES                                                                                        \
	"HOSTNAME PWD USER TMPDIR TZ XDG_CONFIG_HOME XDG_DATA_HOME http_proxy https_proxy all_proxy no_proxy"

/* These name folders that any command may write to, and an image is read-only. */
#define CACHE_NAMES "XDG_CACHE_HOME XDG_STATE_HOME GOCACHE MAVEN_CONFIG CCACHE_DIR SCCACHE_DIR UV_CACHE_DIR"

/* Lists of options, to which a stack only adds its own. */
#define OPTION_NAMES "GOFLAGS MAVEN_OPTS PYTEST_ADDOPTS"

static bool is_left_out(const struct stack *stack, const char *name, const char *value)
{
	for (const struct language *const *each = languages; *each && stack->setup; each++)
		if (word_is_among(span_of(name), (*each)->install_variables))
			return true;
	/* In that mode, package managers leave out what tests need. */
	if (ends_with(name, "_ENV") && word_is_among(span_of(value), "production prod"))
		return true;
	return !variable_is_name(name) || word_is_among(span_of(name), SANDBOX_NAMES " " CACHE_NAMES);
}

/* What a variable becomes that both the stack and the image set. The caller frees it. */
static char *join(const char *name, const char *of_stack, const char *of_image)
{
	if (streq(name, "PYTHONPATH"))
		return xformat("%s:%s", of_stack, of_image);
	return word_is_among(span_of(name), OPTION_NAMES) ? xformat("%s %s", of_image, of_stack)
							  : xstrdup(of_stack);
}

void image_add_variables(struct stack_draft *draft)
{
	struct strvec *env = &draft->stack->env;

	if (!draft->system.root)
		return;
	EACH(variable, draft->system.env) {
		AUTO_FREE char *name = variable_name(*variable);
		const char *own = variables_get(env, name), *value = variable_value(*variable);

		if ((own && !*value) || is_left_out(draft->stack, name, value) ||
		    variables_get(&draft->declared.env, name))
			continue;
		AUTO_FREE char *joined = own ? join(name, own, value) : xstrdup(value);

		variables_set(env, name, joined);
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
