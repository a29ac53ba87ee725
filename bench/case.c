/* bench/case.c: reads one case.json. */
#include "bench/case.h"

#include "util/file.h"
#include "util/json.h"
#include "util/path.h"

#define CHECK_FILE_LIMIT (16 * MIB)
#define COMMIT_LENGTH 40

void case_release(struct bench_case *bench_case)
{
	char *texts[] = {bench_case->name,    bench_case->file, bench_case->tree, bench_case->change,
			 bench_case->message, bench_case->repo, bench_case->base, bench_case->head,
			 bench_case->setup,   bench_case->test, bench_case->url};

	for (size_t i = 0; i < COUNT(texts); i++)
		free(texts[i]);
	EACH(bug, &bench_case->bugs) {
		free(bug->name);
		edits_release(&bug->check_files);
		free(bug->check_command);
		free(bug->fix);
		free(bug->fixed_by);
	}
	free(bench_case->bugs.items);
	cache_entry_release(&bench_case->clone);
	*bench_case = (struct bench_case){0};
}

static int need_text(char **out, const cJSON *object, const char *key, struct error *err)
{
	const char *text;

	if (json_need_text(&text, object, key, err) < 0)
		return -1;
	if (!span_trim(span_of(text)).len)
		return error_set(err, ERROR_INPUT, "'%s' must not be empty", key);
	*out = xstrdup(text);
	return 0;
}

static int allow_text(char **out, const cJSON *object, const char *key, struct error *err)
{
	const char *text = NULL;

	if (json_get(object, key) && json_need_text(&text, object, key, err) < 0)
		return -1;
	*out = xstrdup(text);
	return 0;
}

/* Git can ask a host for a commit only by its whole id. */
static int need_commit(char **out, const cJSON *object, const char *key, struct error *err)
{
	if (need_text(out, object, key, err) < 0)
		return -1;
	if (strlen(*out) != COMMIT_LENGTH || strspn(*out, "0123456789abcdef") != COMMIT_LENGTH)
		return error_set(err, ERROR_INPUT,
				 "'%s' must be a commit's whole id, as `git rev-parse` prints it", key);
	return 0;
}

/* `type` is S_IFDIR or S_IFREG. */
static int need_path(char **out, const cJSON *object, const char *key, const char *folder, mode_t type,
		     struct error *err)
{
	AUTO_FREE char *given = NULL;
	struct stat info;

	if (need_text(&given, object, key, err) < 0)
		return -1;
	AUTO_FREE char *path = *given == '/' ? xstrdup(given) : xformat("%s/%s", folder, given);

	*out = realpath(path, NULL);
	if (!*out || stat(*out, &info) < 0)
		return error_errno(err, ERROR_INPUT, "'%s' names %s", key, given);
	if ((info.st_mode & S_IFMT) != type)
		return error_set(err, ERROR_INPUT, "'%s' must name a %s, and %s is not one", key,
				 type == S_IFDIR ? "folder" : "file", given);
	return 0;
}

/* In lower case, with no punctuation and no plural. The caller frees it. */
static char *stem_of(const char *key)
{
	struct buf stem = {0};

	for (; *key; key++)
		if (isalnum((unsigned char)*key) && strcasecmp(key, "s") != 0)
			buf_putc(&stem, (char)tolower((unsigned char)*key));
	return buf_take(&stem);
}

/* Other keys are the author's own notes. But "bug" for "bugs" would make the case a control. */
static int check_keys(const cJSON *object, const char *const *known, struct error *err)
{
	for (; cJSON_IsObject(object) && *known; known++) {
		AUTO_FREE char *wanted = stem_of(*known);
		const cJSON *member;
		size_t count = 0;

		cJSON_ArrayForEach(member, object) {
			AUTO_FREE char *given = stem_of(member->string);

			if (!streq(given, wanted))
				continue;
			if (!streq(member->string, *known))
				return error_set(err, ERROR_INPUT, "'%s' must be spelled '%s'",
						 member->string, *known);
			if (++count > 1)
				return error_set(err, ERROR_INPUT, "'%s' is given twice; keep one", *known);
		}
	}
	return 0;
}

static int read_check_file(struct edits *out, const cJSON *name, const char *folder, struct error *err)
{
	AUTO_FREE char *inside = NULL;
	AUTO_BUF bytes = {0};

	if (!cJSON_IsString(name))
		return error_set(err, ERROR_INPUT, "'check_files' must be a list of paths");
	if (path_confine(&inside, span_of(name->valuestring), err) < 0)
		return -1;
	AUTO_FREE char *path = xformat("%s/%s", folder, inside);

	if (file_read(&bytes, path, CHECK_FILE_LIMIT, err) < 0)
		return -1;
	edits_put(out, inside, buf_span(&bytes))->after.executable = access(path, X_OK) == 0;
	return 0;
}

static int read_bug(struct bug *out, const cJSON *json, const char *folder, bool cloned, struct error *err)
{
	const cJSON *files = json_get(json, "check_files"), *name;

	if (check_keys(json, STRINGS("name", "check_files", "check_command", "fix"), err) < 0 ||
	    need_text(&out->name, json, "name", err) < 0 ||
	    need_text(&out->check_command, json, "check_command", err) < 0)
		return -1;
	if (files && !cJSON_IsArray(files))
		return error_set(err, ERROR_INPUT, "'check_files' must be a list of paths");
	cJSON_ArrayForEach(name, files)
		if (read_check_file(&out->check_files, name, folder, err) < 0)
			return -1;
	if (json_get(json, "fix"))
		return need_path(&out->fix, json, "fix", folder, S_IFREG, err);
	return cloned && json_get(json, "fixed_by") ? need_commit(&out->fixed_by, json, "fixed_by", err) : 0;
}

static int read_url(struct bench_case *out, const cJSON *json, struct error *err)
{
	if (need_text(&out->url, json, "url", err) < 0 || need_commit(&out->base, json, "base", err) < 0)
		return -1;
	if (!isalnum((unsigned char)*out->url) || !strchr(out->url, ':'))
		return error_set(err, ERROR_INPUT,
				 "'url' must be a repository's address, such as https://host/name; "
				 "name a folder with 'repo'");
	return need_commit(&out->head, json, "head", err);
}

static int read_change(struct bench_case *out, const cJSON *json, const char *folder, struct error *err)
{
	/* Beside a tree or a repository, a URL is only the author's note. */
	if (json_get(json, "url") && !json_get(json, "repo") && !json_get(json, "tree"))
		return read_url(out, json, err);
	if (!json_get(json, "repo") == !json_get(json, "tree"))
		return error_set(
			err, ERROR_INPUT,
			"it needs either 'tree', 'change' and 'message', or 'repo' (or 'url'), 'base' and 'head'");
	if (json_get(json, "repo")) {
		if (need_path(&out->repo, json, "repo", folder, S_IFDIR, err) < 0 ||
		    need_text(&out->base, json, "base", err) < 0)
			return -1;
		return need_text(&out->head, json, "head", err);
	}
	if (need_path(&out->tree, json, "tree", folder, S_IFDIR, err) < 0 ||
	    need_path(&out->change, json, "change", folder, S_IFREG, err) < 0)
		return -1;
	AUTO_FREE char *here = realpath(folder, NULL);

	if (here && path_is_within(here, out->tree))
		return error_set(err, ERROR_INPUT,
				 "'tree' holds the case itself, which the reviewer must not see; "
				 "give the project a folder of its own");
	return need_text(&out->message, json, "message", err);
}

static int read_case(struct bench_case *out, const cJSON *json, const char *folder, struct error *err)
{
	const cJSON *bugs = json_get(json, "bugs"), *bug;

	if (check_keys(json, STRINGS("setup", "test", "bugs"), err) < 0 ||
	    read_change(out, json, folder, err) < 0 || allow_text(&out->setup, json, "setup", err) < 0 ||
	    allow_text(&out->test, json, "test", err) < 0)
		return -1;
	if (bugs && !cJSON_IsArray(bugs))
		return error_set(err, ERROR_INPUT, "'bugs' must be a list");
	cJSON_ArrayForEach(bug, bugs)
		if (read_bug(PUSH(&out->bugs), bug, folder, out->url, err) < 0)
			return error_set(err, ERROR_INPUT, "bug %zu: %s", out->bugs.len, err->message);
	return 0;
}

int case_load(struct bench_case *out, const char *folder, const char *name, struct error *err)
{
	AUTO_JSON *json = NULL;

	out->name = xstrdup(name);
	out->file = xformat("%s/" CASE_FILE, folder);
	if (json_load(&json, out->file, CASE_FORMAT, err) < 0)
		return error_set(err, ERROR_INPUT, "%s", err->message);
	if (read_case(out, json, folder, err) < 0)
		return error_set(err, ERROR_INPUT, "%s: %s", out->file, err->message);
	return 0;
}
