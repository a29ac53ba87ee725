/* bench/catalogue.c: finds the cases below a folder, and selects among them. */
#include "bench/builtin.h"
#include "bench/case.h"
#include "util/json.h"
#include "util/path.h"
#include "util/walk.h"

void cases_release(struct cases *cases)
{
	RELEASE_ALL(cases, case_release);
	cache_discard(&cases->unpacked);
	*cases = (struct cases){0};
}

/* The absolute folder that each case names as its tree. */
static void list_trees(struct strvec *out, const struct strvec *folders)
{
	EACH(folder, folders) {
		AUTO_FREE char *file = xformat("%s/" CASE_FILE, *folder);
		AUTO_JSON *json = NULL;

		if (json_load(&json, file, CASE_FORMAT, &(struct error){0}) < 0 || !json_text(json, "tree"))
			continue;
		AUTO_FREE char *given = xformat("%s/%s", *folder, json_text(json, "tree"));
		AUTO_FREE char *tree = realpath(given, NULL);

		/* A tree that holds its own case is an error, which case_load must get to see. */
		if (tree && !path_is_within(file, tree))
			strvec_adopt(out, TAKE(tree));
	}
}

static int load_all(struct cases *out, const char *root, struct error *err)
{
	AUTO_STRVEC folders = {0};
	AUTO_STRVEC trees = {0};
	struct hasher hasher = hasher_start();

	walk_find(&folders, root, CASE_FILE);
	list_trees(&trees, &folders);
	EACH(folder, &folders) {
		const char *name = streq(*folder, root) ? path_name(root) : *folder + strlen(root) + 1;
		bool in_a_tree = false;

		/* A project under review may have a case.json of its own. */
		EACH(tree, &trees)
			in_a_tree |= path_is_within(*folder, *tree);
		if (in_a_tree)
			continue;
		if (case_load(PUSH(out), *folder, name, err) < 0)
			return -1;
		hasher_add(&hasher, span_of(name));
	}
	out->set = hasher_finish(&hasher);
	if (!out->len)
		return error_set(err, ERROR_INPUT, "there is no " CASE_FILE " at or below %s", root);
	return 0;
}

static bool is_selected(const struct bench_case *bench_case, const char *glob)
{
	return streq(bench_case->name, glob) || path_matches(bench_case->name, glob);
}

static int select_cases(struct cases *cases, const struct strvec *globs, struct error *err)
{
	size_t kept = 0;

	EACH(glob, globs) {
		bool used = false;

		EACH(bench_case, cases)
			used |= is_selected(bench_case, *glob);
		if (!used)
			return error_set(err, ERROR_INPUT,
					 "--case '%s' matches no case; `assay bench list` names them", *glob);
	}
	EACH(bench_case, cases) {
		bool wanted = !globs->len;

		EACH(glob, globs)
			wanted |= is_selected(bench_case, *glob);
		if (wanted)
			cases->items[kept++] = *bench_case;
		else
			case_release(bench_case);
	}
	cases->len = kept;
	return 0;
}

int cases_load(struct cases *out, const char *folder, const struct strvec *globs, struct error *err)
{
	AUTO_FREE char *root = realpath(folder, NULL);

	if (!root)
		return error_errno(err, ERROR_INPUT, "cannot read the cases in %s", folder);
	return load_all(out, root, err) < 0 ? -1 : select_cases(out, globs, err);
}

int cases_load_set(struct cases *out, const char *set, const struct strvec *globs, struct error *err)
{
	if (!streq(set, "small") && !streq(set, "real"))
		return error_set(err, ERROR_INPUT, "--set takes small|real, not '%s'", set);
	if (cache_scratch(&out->unpacked, err) < 0 || builtin_unpack(out->unpacked.path, err) < 0)
		return -1;
	AUTO_FREE char *folder = xformat("%s/%s", out->unpacked.path, streq(set, "small") ? "cases" : set);

	return cases_load(out, folder, globs, err);
}
