#include "project/test_places.h"

#include "util/path.h"

struct finder {
	const struct fileset *files;
	const char **by_name; /* the tree's paths, sorted by their last parts */
	struct strvec words;  /* of the command, which may name the folder that a runner's paths start from */
};

static void finder_release(struct finder *finder)
{
	free(finder->by_name);
	strvec_release(&finder->words);
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(path_name(*(const char *const *)left), path_name(*(const char *const *)right));
}

static struct finder finder_of(const struct fileset *files, const char *command)
{
	struct finder finder = {files, xalloc(files->paths.len + 1, sizeof(char *))};

	for (size_t i = 0; i < files->paths.len; i++)
		finder.by_name[i] = files->paths.items[i];
	qsort(finder.by_name, files->paths.len, sizeof(char *), compare_names);
	regex_all(&finder.words, span_of(command), "(?:\\./)?([\\w./+-]+)");
	return finder;
}

static bool names_folder(const struct finder *finder, struct span folder)
{
	AUTO_FREE char *name = span_dup(folder);

	EACH(word, &finder->words)
		if (path_is_within(*word, name))
			return true;
	return false;
}

/*
 * The file whose path ends in `tail`: the one in a folder that the command names, at the top, or the only
 * one.
 */
static const char *find_by_tail(const struct finder *finder, const char *tail)
{
	const char **first = finder->by_name, **end = first + finder->files->paths.len, *found = NULL;
	const char **at = bsearch(&tail, first, finder->files->paths.len, sizeof(char *), compare_names);
	AUTO_FREE char *ending = xformat("/%s", tail);
	size_t count = 0;

	while (at && at > first && compare_names(at - 1, &tail) == 0)
		at--;
	for (; at && at < end && compare_names(at, &tail) == 0; at++) {
		if (!ends_with(*at, ending))
			continue;
		if (names_folder(finder, (struct span){*at, strlen(*at) - strlen(ending)}))
			return *at;
		found = *at;
		count++;
	}
	return fileset_has(finder->files, tail) ? tail : count == 1 ? found : NULL;
}

/* Tries a/b/C.ext, a/b.ext and a.ext for a.b.C, with each extension of the language. */
static char *find_dotted(const struct finder *finder, const char *name, const char *extensions)
{
	AUTO_FREE char *stem = span_dup(span_head(span_of(name), strcspn(name, "$")));

	for (char *dot = strchr(stem, '.'); dot; dot = strchr(dot, '.'))
		*dot = '/';
	for (struct span part = span_of(stem); part.len; part = path_folder(stem)) {
		stem[part.len] = '\0';
		for (struct span rest = span_of(extensions), extension; span_next(&rest, ' ', &extension);) {
			AUTO_FREE char *tail = xformat("%s%.*s", stem, SPAN_ARGS(extension));
			const char *found = find_by_tail(finder, tail);

			if (found)
				return xstrdup(found);
		}
	}
	return NULL;
}

static char *find_place(const struct finder *finder, const char *place, const char *top,
			const char *extensions)
{
	if (starts_with(place, top))
		return fileset_has(finder->files, place + strlen(top)) ? xstrdup(place + strlen(top)) : NULL;
	const char *found = find_by_tail(finder, place + (starts_with(place, "./") ? 2 : 0));

	return found || strchr(place, '/') ? xstrdup(found) : find_dotted(finder, place, extensions);
}

void test_places_resolve(struct test_report *report, const struct language *language,
			 const struct runner_traces *traces, const struct fileset *files)
{
	if (!report->tests.len)
		return;
	AUTO(finder_release) struct finder finder = finder_of(files, traces->command);
	AUTO_REGEX *leading_path = regex_of("\\A(\\S+?\\.[a-z]+)(?:::| [->] |\\z)");
	AUTO_FREE char *top = xformat("%s/", traces->project);

	EACH(test, &report->tests) {
		AUTO_FREE char *place = TAKE(test->file);
		struct span path;

		if (!place && regex_next(leading_path, span_of(test->id), &(size_t){0}, &path) > 0)
			place = span_dup(path);
		if (place && strlen(place) < PATH_MAX)
			test->file = find_place(&finder, place, top, language->sources);
		if (starts_with(test->id, top))
			replace(&test->id, xstrdup(test->id + strlen(top)));
	}
}
