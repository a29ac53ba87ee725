#include "repo/grep.h"

#include "repo/plumbing.h"
#include "repo/tree.h"
#include "util/lookup.h"

int grep_values(struct strvec *out, struct repo *repo, const struct oid *tree, const struct strvec *values,
		struct error *err)
{
	AUTO_PROCESS_RESULT result = {0};
	AUTO_BUF patterns = {0};
	AUTO_LOOKUP seen = {0};

	if (!values->len || (!tree && !repo_root(repo)))
		return 0;
	strvec_join(&patterns, values, "\n");
	struct plumbing call = {
		.arguments =
			STRINGS("grep", "--fixed-strings", "--only-matching", "--text", "-h", "--no-color",
				"--no-line-number", "--no-column", "--no-recurse-submodules", "-f", "-",
				tree ? tree->hex : "--no-index", "--"),
		.env = STRINGS("LC_ALL=C"),
		.input = buf_span(&patterns),
		.own_objects = true,
	};

	/* In a partial clone, git would otherwise fetch the missing files one by one. */
	if ((tree && tree_fetch(repo, tree, err) < 0) || plumbing_run(&result, repo, &call, err) < 0)
		return -1;
	if (result.status > 1)
		return error_set(err, ERROR_FATAL, "git grep failed: %.*s",
				 SPAN_ARGS(plumbing_complaint(&result)));
	for (struct span rest = buf_span(&result.out), value; span_next(&rest, '\n', &value);) {
		if (!lookup_find(&seen, value))
			strvec_adopt(out, span_dup(value));
		lookup_add(&seen, value, 0);
	}
	return 0;
}
