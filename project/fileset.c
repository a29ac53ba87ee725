#include "project/fileset.h"

#include "util/path.h"
#include "util/regex.h"

#define SAMPLE_FILES 24

int fileset_open(struct fileset *out, struct repo *repo, const struct oid *tree, struct error *err)
{
	*out = (struct fileset){.repo = repo, .tree = tree};
	if (repo_list(repo, &out->paths, tree, err) < 0)
		return -1;
	strvec_join(&out->listing, &out->paths, "\n");
	return 0;
}

void fileset_hold(struct fileset *out, const struct edits *held)
{
	*out = (struct fileset){.held = held};
	EACH(file, held)
		strvec_push(&out->paths, file->path);
	strvec_sort(&out->paths);
	strvec_join(&out->listing, &out->paths, "\n");
}

int fileset_check(const struct fileset *files, struct error *err)
{
	if (!files->failure.kind)
		return 0;
	*err = files->failure;
	return -1;
}

void fileset_narrow(struct fileset *out, const struct fileset *whole, const char *folder)
{
	const struct strvec *paths = &whole->paths;

	*out = (struct fileset){
		.repo = whole->repo, .tree = whole->tree, .held = whole->held, .folder = xstrdup(folder)};
	for (size_t i = strvec_sorted_place(paths, folder);
	     i < paths->len && starts_with(paths->items[i], folder); i++)
		strvec_push(&out->paths, paths->items[i] + strlen(folder));
	strvec_join(&out->listing, &out->paths, "\n");
}

void fileset_below(struct fileset *out, const struct fileset *whole, const char *folder)
{
	AUTO_FREE char *start = xformat("%s%s", folder, *folder ? "/" : "");

	fileset_narrow(out, whole, start);
}

void fileset_release(struct fileset *files)
{
	RELEASE_ALL(&files->read, content_release);
	json_release(&files->documents);
	free(files->folder);
	strvec_release(&files->paths);
	buf_release(&files->listing);
	*files = (struct fileset){0};
}

bool fileset_has(const struct fileset *files, const char *path)
{
	return strvec_sorted_has(&files->paths, path);
}

/* One pass of a compiled pattern over the listing is far quicker than a glob tried on each path. */
static void find_some(struct strvec *out, const struct fileset *files, const char *pattern, size_t limit)
{
	AUTO_FREE char *anchored = xformat("(?<![^/\\n])(?:%s)$", pattern);
	AUTO_REGEX *regex = regex_of(anchored);
	struct span listing = buf_span(&files->listing), match;

	for (size_t at = 0; out->len < limit && regex_next(regex, listing, &at, &match) > 0;) {
		const char *before = memrchr(listing.data, '\n', at);
		const char *start = before ? before + 1 : listing.data;

		strvec_adopt(out, span_dup((struct span){start, (size_t)(listing.data + at - start)}));
	}
}

void fileset_find(struct strvec *out, const struct fileset *files, const char *pattern)
{
	find_some(out, files, pattern, SIZE_MAX);
}

bool fileset_has_any(const struct fileset *files, const char *pattern)
{
	AUTO_STRVEC found = {0};

	find_some(&found, files, pattern, 1);
	return found.len;
}

char *fileset_nearest(const struct fileset *files, const char *path, const char *name)
{
	AUTO_FREE char *folder = xstrdup(path);

	while (*folder) {
		folder[path_folder(folder).len] = '\0';
		AUTO_FREE char *file = xformat("%s%s%s", folder, *folder ? "/" : "", name);

		if (fileset_has(files, file))
			return TAKE(folder);
	}
	return NULL;
}

void fileset_copy(struct content *out, struct fileset *files, const char *path)
{
	if (!fileset_has(files, path))
		return;
	AUTO_FREE char *whole = xformat("%s%s", files->folder ? files->folder : "", path);
	struct error err = {0};

	/* What cannot be read as a file, such as a link, counts as empty and is no failure. */
	if (files->held)
		*out = content_copy(&edits_find(files->held, whole)->after);
	else if (repo_read(files->repo, out, files->tree, whole, &err) < 0 && err.kind != ERROR_INPUT)
		files->failure = err;
}

struct span fileset_read(struct fileset *files, const char *path)
{
	struct content *content = PUSH(&files->read);

	fileset_copy(content, files, path);
	struct span text = buf_span(&content->bytes);

	span_eat(&text, "\xEF\xBB\xBF");
	return text;
}

const cJSON *fileset_document(struct fileset *files, const char *path)
{
	if (!fileset_has(files, path))
		return NULL;
	if (!files->documents)
		files->documents = cJSON_CreateObject();
	if (!cJSON_GetObjectItemCaseSensitive(files->documents, path)) {
		AUTO(content_release) struct content content = {0};
		cJSON *document;
		struct error ignored;

		fileset_copy(&content, files, path);
		if (document_parse(&document, document_syntax(path), buf_span(&content.bytes), &ignored) < 0)
			document = cJSON_CreateNull();
		json_add(files->documents, path, document);
	}
	return json_get(files->documents, path);
}

bool fileset_matches(struct fileset *files, const char *path, const char *pattern)
{
	return regex_test(fileset_read(files, path), pattern);
}

bool fileset_any_matches(struct fileset *files, const char *paths, const char *pattern)
{
	AUTO_REGEX *regex = regex_of(pattern);
	AUTO_STRVEC found = {0};

	find_some(&found, files, paths, SAMPLE_FILES);
	EACH(path, &found)
		if (regex_matches(regex, fileset_read(files, *path)))
			return true;
	return false;
}
