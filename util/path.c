#include "util/path.h"

#include "util/buf.h"

#include <fnmatch.h>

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

bool path_is_within(const char *path, const char *folder)
{
	struct span rest = span_of(path);

	return folder && span_eat(&rest, folder) && (!rest.len || *rest.data == '/');
}

static int refuse(struct span path, const char *why, struct error *err)
{
	return error_set(err, ERROR_INPUT, "the path '%.*s' %s; give a path relative to the tree's root",
			 SPAN_ARGS(span_head(path, 200)), why);
}

int path_confine(char **out, struct span path, struct error *err)
{
	AUTO_BUF clean = {0};

	if (path.len >= 2 * KIB)
		return refuse(path, "is too long for the limit of 2048 bytes", err);
	if (span_has(path, (struct span){"", 1}))
		return refuse(path, "holds a NUL", err);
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

static bool part_matches(struct span part, struct span glob)
{
	AUTO_FREE char *name = span_dup(part);
	AUTO_FREE char *pattern = span_dup(glob);

	return fnmatch(pattern, name, 0) == 0;
}

/* Part by part. On a mismatch the latest "**" takes one more part of the path, and the rest tries again. */
bool path_matches(const char *path, const char *glob)
{
	struct span rest = span_of(path), wanted = span_of(glob), part = {0};

	if (span_ends(wanted, "/"))
		wanted.len--;
	bool floats = !span_has(wanted, span_of("/"));

	span_eat(&wanted, "/");
	if (!wanted.len)
		return false;
	struct span retry_rest = rest, retry_wanted = wanted;

	for (struct span piece; span_next(&wanted, '/', &piece);) {
		if (span_is(piece, "**") && wanted.len) {
			floats = true;
			retry_rest = rest;
			retry_wanted = wanted;
		} else if (!span_next(&rest, '/', &part) || !part_matches(part, piece)) {
			if (!floats || !span_next(&retry_rest, '/', &part))
				return false;
			rest = retry_rest;
			wanted = retry_wanted;
		}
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
