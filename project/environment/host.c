#include "project/environment/host.h"

#include "util/file.h"
#include "util/path.h"
#include "util/text.h"

/* A guest may see things below these, but never one of them whole. */
static const char *const private_paths[] = {
	"~",	    "~/.local/share",	       "~/.config", "~/.cache",	   "~/.ssh", "~/.m2", "~/.npmrc",
	"~/.netrc", "${CARGO_HOME:-~/.cargo}", "/tmp",	    "/etc/passwd",
};

const char *host_variable(const char *const *names)
{
	for (; *names; names++) {
		const char *value = getenv(*names);

		if (value && *value)
			return value;
	}
	return NULL;
}

char *host_path(const char *pattern)
{
	struct span rest = span_of(pattern), name = span_of("HOME"), fallback = {0};

	if (span_eat(&rest, "${")) {
		span_next(&rest, '}', &fallback);
		span_next(&fallback, ':', &name);
	} else if (span_eat(&rest, "$")) {
		name = span_head(rest, strcspn(rest.data, "/"));
		rest = span_skip(rest, name.len);
	} else if (!span_eat(&rest, "~")) {
		return xstrdup(pattern);
	}
	AUTO_FREE char *variable = span_dup(name);
	const char *start = host_variable(STRINGS(variable));

	if (start)
		return xformat("%s%.*s", start, SPAN_ARGS(rest));
	if (!span_eat(&fallback, "-"))
		return NULL;
	AUTO_FREE char *other = xformat("%.*s%.*s", SPAN_ARGS(fallback), SPAN_ARGS(rest));

	return host_path(other);
}

bool host_has_program(const char *name)
{
	for (struct span rest = span_of(SYSTEM_PATH), folder; span_next(&rest, ':', &folder);) {
		AUTO_FREE char *path = xformat("%.*s/%s", SPAN_ARGS(folder), name);

		if (access(path, X_OK) == 0)
			return true;
	}
	return false;
}

void host_read(struct buf *out, const char *pattern)
{
	AUTO_FREE char *path = host_path(pattern);
	AUTO_BUF saved = {0};
	struct error ignored;

	if (path && file_read(&saved, path, MIB, &ignored) == 0)
		text_decode(out, buf_span(&saved), &ignored);
	buf_end_line(out);
}

static bool holds(const char *folder, const char *path)
{
	return folder && path &&
	       (ends_with(folder, "/") ? starts_with(path, folder) : path_is_within(path, folder));
}

static bool is_private(const char *real, const struct repo *repo)
{
	const char *own[] = {repo_root(repo), repo_common_folder(repo)};

	for (size_t i = 0; i < COUNT(private_paths); i++) {
		AUTO_FREE char *path = host_path(private_paths[i]);
		AUTO_FREE char *resolved = path ? realpath(path, NULL) : NULL;

		if (holds(real, resolved ? resolved : path))
			return true;
	}
	for (size_t i = 0; i < COUNT(own); i++)
		if (holds(real, own[i]) || holds(own[i], real))
			return true;
	return false;
}

bool host_show(struct strvec *mounts, const char *path, const struct repo *repo)
{
	AUTO_FREE char *real = path[0] == '/' ? realpath(path, NULL) : NULL;

	if (real && holds("/usr", path) && holds("/usr", real))
		return true;
	if (!real || is_private(real, repo))
		return false;
	EACH(mount, mounts)
		if (holds(*mount, path))
			return true;
	strvec_push(mounts, path);
	return true;
}
