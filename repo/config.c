/* repo/config.c: settings in git-config syntax, which git itself parses. */
#include "repo/plumbing.h"

/* `entry` is "key\nvalue", or a key alone. */
static void add_setting(struct strvec *out, struct span entry)
{
	struct span key;
	bool has_value = span_has(entry, span_of("\n"));

	span_eat(&entry, "assay.");
	if (span_next(&entry, '\n', &key))
		strvec_pushf(out, "%.*s=%.*s", SPAN_ARGS(key),
			     SPAN_ARGS(has_value ? entry : span_of("true")));
}

int repo_config(struct repo *repo, struct strvec *out, struct error *err)
{
	AUTO_STRVEC entries = {0};

	if (plumbing_config(&entries, repo, "^assay\\.", err) < 0)
		return -1;
	EACH(entry, &entries)
		add_setting(out, span_of(*entry));
	return 0;
}

int config_parse(struct strvec *out, struct span text, const char *name, struct error *err)
{
	AUTO_PROCESS_RESULT result = {0};
	struct plumbing call = {
		.arguments = STRINGS("config", "-z", "--no-includes", "--file", "-", "--list"),
		.input = text,
	};

	if (span_has(text, (struct span){"", 1}))
		return error_set(err, ERROR_INPUT, "cannot read %s: it holds a NUL; save it as UTF-8", name);
	if (plumbing_run(&result, NULL, &call, err) < 0)
		return -1;
	if (result.status) {
		const char *said = buf_text(&result.errors);

		return error_set(
			err, ERROR_INPUT,
			"line %ld of %s is not in git-config syntax; write `name = value` below `[assay]`",
			strtol(said + strcspn(said, "0123456789"), NULL, 10), name);
	}
	for (struct span rest = buf_span(&result.out), entry; span_next(&rest, '\0', &entry);) {
		AUTO_FREE char *key = span_dup(entry);

		key[strcspn(key, "\n")] = '\0';
		if (!strchr(key, '.'))
			return error_set(err, ERROR_INPUT,
					 "'%s' in %s is in no section; put `[assay]` above it", key, name);
		add_setting(out, entry);
	}
	return 0;
}
