#include "util/path.h"

#include "util/buf.h"

#include <fnmatch.h>
#include <limits.h>
#include <strings.h>

const char *path_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

struct span path_folder(const char *path)
{
	size_t len = (size_t)(path_name(path) - path);

	return (struct span){path, len ? len - 1 : 0};
}

static int refuse(struct span path, const char *why, struct error *err)
{
	return error_set(err, ERROR_INPUT, "the path '%.*s' %s; give a path relative to the tree's root",
			 SPAN_ARGS(span_head(path, 200)), why);
}

int path_confine(char **out, struct span path, struct error *err)
{
	AUTO_BUF clean = {0};

	if (path.len >= PATH_MAX / 2 || span_has(path, (struct span){"", 1}))
		return refuse(path, "is too long or holds a NUL", err);
	if (span_starts(path, "/"))
		return refuse(path, "is absolute", err);
	for (struct span rest = path, part; span_next(&rest, '/', &part);) {
		if (span_is(part, ".."))
			return refuse(path, "holds '..'", err);
		if (part.len == 4 && strncasecmp(part.data, ".git", 4) == 0)
			return refuse(path, "is inside .git", err);
		if (part.len && !span_is(part, "."))
			buf_printf(&clean, "%s%.*s", clean.len ? "/" : "", SPAN_ARGS(part));
	}
	if (!clean.len)
		return refuse(path, "names no file", err);
	*out = buf_take(&clean);
	return 0;
}

bool path_matches(const char *path, const char *glob)
{
	struct span wanted = span_of(glob);

	if (span_ends(wanted, "/"))
		wanted.len--;
	bool floats = span_eat(&wanted, "**/") || !span_has(wanted, span_of("/"));
	int flags = FNM_LEADING_DIR | (span_has(wanted, span_of("**")) ? 0 : FNM_PATHNAME);

	span_eat(&wanted, "/");
	AUTO_FREE char *pattern = span_dup(wanted);

	while (fnmatch(pattern, path, flags) != 0) {
		path = strchr(path, '/');
		if (!floats || !path)
			return false;
		path++;
	}
	return true;
}

bool path_matches_any(const char *path, const char *const *globs)
{
	for (; globs && *globs; globs++)
		if (path_matches(path, *globs))
			return true;
	return false;
}
