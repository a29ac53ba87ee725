#include "project/shell.h"

#include "util/path.h"
#include "util/text.h"

static struct span name_of(const char *variable)
{
	return (struct span){variable, strcspn(variable, "=")};
}

/* The last value that `env` gives the name, or NULL. */
static const char *value_in(const struct strvec *env, struct span name)
{
	for (size_t i = env->len; i-- > 0;)
		if (span_equal(name_of(env->items[i]), name))
			return env->items[i] + name.len + 1;
	return NULL;
}

/*
 * Joins the stacks' lists of folders. The host's own come last, so that none hides what a set-up installed.
 */
static char *join_lists(const struct stacks *stacks, struct span name, const char *top)
{
	AUTO_FREE char *sandbox = span_dup(path_folder(top));
	AUTO_STRVEC own = {0};
	AUTO_STRVEC others = {0};
	AUTO_STRVEC system = {0};
	AUTO_BUF joined = {0};

	EACH(stack, stacks)
		for (struct span rest = span_of(value_in(&(*stack)->env, name)), entry;
		     span_next(&rest, ':', &entry);) {
			AUTO_FREE char *folder = span_dup(entry);
			bool is_system =
				name_index(STRINGS("/usr/local/bin", "/usr/bin", "/bin"), 3, folder) >= 0;
			struct strvec *list = path_is_within(folder, sandbox) ? &own
					      : is_system		      ? &system
									      : &others;

			if (!strvec_has(list, folder))
				strvec_push(list, folder);
		}
	strvec_push_all(&own, strvec_strings(&others));
	strvec_push_all(&own, strvec_strings(&system));
	strvec_join(&joined, &own, ":");
	return buf_take(&joined);
}

static void merge(struct strvec *out, const struct stacks *stacks, const char *top)
{
	EACH(stack, stacks)
		EACH(variable, &(*stack)->env) {
			struct span name = name_of(*variable);
			bool is_list = span_is(name, "PATH") || span_is(name, "PYTHONPATH");

			if (value_in(out, name))
				continue;
			AUTO_FREE char *value = is_list ? join_lists(stacks, name, top)
							: xstrdup(value_in(&(*stack)->env, name));

			strvec_pushf(out, "%.*s=%s", SPAN_ARGS(name), value);
		}
}

/* Appends the commands that turn any of the stacks' variables into `env`. `all` has each of their names. */
static void add_switch(struct buf *out, const struct strvec *env, const struct strvec *all,
		       const struct stacks *stacks)
{
	EACH(variable, all) {
		struct span name = name_of(*variable);
		const char *value = value_in(env, name);
		bool differs = !streq(value, value_in(all, name));

		EACH(stack, stacks)
			differs |= !streq(value_in(&(*stack)->env, name), value);
		if (!differs)
			continue;
		AUTO_FREE char *word = value ? xformat("%.*s=%s", SPAN_ARGS(name), value) : span_dup(name);

		buf_puts(out, value ? "export " : "unset ");
		text_shell_word(out, word);
		buf_puts(out, "; ");
	}
}

/* The stacks whose root is that of `first`, which share their folder's variables. */
static void add_folder(struct buf *out, const struct stacks *stacks, const struct stack *first,
		       const struct strvec *all, const char *top)
{
	AUTO_STACKS here = {0};
	AUTO_STRVEC env = {0};
	AUTO_FREE char *folder = xformat("%s/%s/", top, first->root);

	EACH(stack, stacks)
		if (streq((*stack)->root, first->root))
			*PUSH(&here) = *stack;
	merge(&env, &here, top);
	text_shell_word(out, folder);
	buf_puts(out, "*) [ \"$assay_project\" = ");
	text_shell_word(out, folder);
	buf_puts(out, " ] || { assay_project=");
	text_shell_word(out, folder);
	buf_puts(out, "; ");
	add_switch(out, &env, all, stacks);
	buf_puts(out, "};;\n");
}

static void add_cd(struct buf *out, const struct stacks *stacks, const struct strvec *all, const char *top)
{
	buf_puts(out, "assay_enter() {\ncase $PWD/ in\n");
	/* Stacks are sorted by root, so going backwards puts each folder before those around it. */
	for (size_t i = stacks->len; i-- > 0;)
		if (*stacks->items[i]->root)
			add_folder(out, stacks, stacks->items[i], all, top);
	buf_puts(out, "*) [ -z \"$assay_project\" ] || { assay_project=; ");
	add_switch(out, all, all, stacks);
	buf_puts(out, "};;\nesac\n}\nassay_project=\n");
	for (const char *const *name = STRINGS("cd", "pushd", "popd"); *name; name++)
		buf_printf(out, "%s() { builtin %s \"$@\" && assay_enter; }\n", *name, *name);
}

void shell_for(struct strvec *env, struct buf *prelude, const struct stacks *stacks, const char *top)
{
	AUTO_STRVEC all = {0};

	if (stacks->len == 1) {
		strvec_push_all(env, strvec_strings(&stacks->items[0]->env));
		buf_add(prelude, span_of(stacks->items[0]->prelude));
		return;
	}
	merge(&all, stacks, top);
	strvec_push_all(env, strvec_strings(&all));
	EACH(stack, stacks) {
		if (!(*stack)->prelude)
			continue;
		add_switch(prelude, &(*stack)->env, &all, stacks);
		buf_printf(prelude, "\n%s\n", (*stack)->prelude);
		add_switch(prelude, &all, &all, stacks);
		buf_putc(prelude, '\n');
	}
	if (stacks->len)
		add_cd(prelude, stacks, &all, top);
}
