#include "project/survey.h"

#include "util/regex.h"

#define SAMPLE_FILES 24

int survey_open(struct survey *out, struct repo *repo, const struct oid *tree, struct error *err)
{
	*out = (struct survey){.repo = repo, .tree = tree};
	if (repo_list(repo, &out->paths, tree, err) < 0)
		return -1;
	strvec_join(&out->listing, &out->paths, "\n");
	return 0;
}

void survey_narrow(struct survey *out, const struct survey *whole, const char *folder)
{
	*out = (struct survey){.repo = whole->repo, .tree = whole->tree, .folder = xstrdup(folder)};
	EACH(path, &whole->paths)
		if (starts_with(*path, folder))
			strvec_push(&out->paths, *path + strlen(folder));
	strvec_join(&out->listing, &out->paths, "\n");
}

void survey_release(struct survey *survey)
{
	EACH(content, &survey->read)
		content_release(content);
	free(survey->read.items);
	free(survey->folder);
	strvec_release(&survey->paths);
	buf_release(&survey->listing);
	*survey = (struct survey){0};
}

bool survey_has(const struct survey *survey, const char *path)
{
	return strvec_sorted_has(&survey->paths, path);
}

/* One pass of a compiled pattern over the listing is far quicker than a glob tried on each path. */
static void find_some(struct strvec *out, const struct survey *survey, const char *pattern, size_t limit)
{
	AUTO_FREE char *anchored = xformat("(?<![^/\\n])(?:%s)$", pattern);
	AUTO_REGEX *regex = regex_of(anchored);
	struct span listing = buf_span(&survey->listing), match;

	for (size_t at = 0; out->len < limit && regex_next(regex, listing, &at, &match) > 0;) {
		const char *before = memrchr(listing.data, '\n', at);
		const char *start = before ? before + 1 : listing.data;

		strvec_adopt(out, span_dup((struct span){start, (size_t)(listing.data + at - start)}));
	}
}

void survey_find(struct strvec *out, const struct survey *survey, const char *pattern)
{
	find_some(out, survey, pattern, SIZE_MAX);
}

bool survey_finds(const struct survey *survey, const char *pattern)
{
	AUTO_STRVEC found = {0};

	find_some(&found, survey, pattern, 1);
	return found.len;
}

struct span survey_read(struct survey *survey, const char *path)
{
	if (!survey_has(survey, path))
		return span_of("");
	AUTO_FREE char *whole = xformat("%s%s", survey->folder ? survey->folder : "", path);
	struct content *content = PUSH(&survey->read);
	struct error err = {0};

	/* What cannot be read as a file, such as a link, says nothing about the stack. */
	if (repo_read(survey->repo, content, survey->tree, whole, &err) < 0 && err.kind != ERROR_INPUT)
		survey->failure = err;
	struct span text = buf_span(&content->bytes);

	span_eat(&text, "\xEF\xBB\xBF");
	return text;
}

bool survey_mentions(struct survey *survey, const char *path, const char *pattern)
{
	return survey_has(survey, path) && mentions(survey_read(survey, path), pattern);
}

bool survey_any_mentions(struct survey *survey, const char *files, const char *pattern)
{
	AUTO_REGEX *regex = regex_of(pattern);
	AUTO_STRVEC found = {0};

	find_some(&found, survey, files, SAMPLE_FILES);
	EACH(path, &found)
		if (regex_matches(regex, survey_read(survey, *path)))
			return true;
	return false;
}

bool mentions(struct span text, const char *pattern)
{
	AUTO_FREE char *match = first_match(text, pattern);

	return match;
}

char *first_match(struct span text, const char *pattern)
{
	if (!text.len)
		return NULL;
	AUTO_REGEX *regex = regex_of(pattern);
	struct span match;

	return regex_next(regex, text, &(size_t){0}, &match) > 0 ? span_dup(match) : NULL;
}

void all_matches(struct strvec *out, struct span text, const char *pattern)
{
	AUTO_REGEX *regex = regex_of(pattern);
	struct span match;

	for (size_t at = 0; regex_next(regex, text, &at, &match) > 0;)
		strvec_adopt(out, span_dup(match));
}
