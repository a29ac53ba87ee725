#include "project/choose.h"

#include "util/path.h"

static bool is_source(const char *path, const struct language *language)
{
	const char *dot = strrchr(path_name(path), '.');
	const char *listed = dot ? strstr(language->extensions, dot) : NULL;

	while (listed && listed[strlen(dot)] != ' ')
		listed = strstr(listed + 1, dot);
	return listed;
}

static size_t count_sources(const struct survey *survey, const struct language *language)
{
	size_t count = 0;

	EACH(path, &survey->paths)
		count += is_source(*path, language);
	return count;
}

static bool fits(const struct variant *variant, struct survey *survey)
{
	return variant->saying ? survey_mentions(survey, variant->marker, variant->saying)
			       : survey_has(survey, variant->marker);
}

/* Counting settles it when, say, a Go project has a package.json for its formatter. */
static const struct variant *best_row(struct survey *survey, bool with_manifest)
{
	const struct variant *best = NULL;
	const struct language *counted = NULL;
	size_t most = 0;

	for (const struct variant *row = stack_variants; row->language; row++) {
		if (row->language == counted || with_manifest != !!row->marker ||
		    (with_manifest && !fits(row, survey)))
			continue;
		size_t sources = count_sources(survey, row->language);

		counted = row->language;
		if (sources > most || (with_manifest && !best)) {
			best = row;
			most = sources;
		}
	}
	return best;
}

/* A folder at the top that holds more than half of the tree's files holds the middle one. */
static char *main_folder(const struct survey *survey)
{
	if (!survey->paths.len)
		return NULL;
	return first_match(span_of(survey->paths.items[survey->paths.len / 2]),
			   "\\A(?!(?:tests?|docs?|examples?|vendor|third.party)/)\\w[\\w.-]*/");
}

const struct variant *variant_choose(struct survey *survey)
{
	const struct variant *row = best_row(survey, true);
	AUTO_FREE char *folder = row ? NULL : main_folder(survey);
	AUTO_SURVEY inner = {0};

	if (folder)
		survey_narrow(&inner, survey, folder);
	if (inner.paths.len > survey->paths.len / 2 && (row = best_row(&inner, true))) {
		survey_release(survey);
		*survey = TAKE(inner);
	}
	return row ? row : best_row(survey, false);
}
