#include "project/environment/system.h"

#include "project/declared/variables.h"
#include "project/environment/host.h"
#include "util/file.h"
#include "util/path.h"
#include "util/root.h"
#include "util/text.h"

const char *system_name(const struct system *system)
{
	return system->root ? "the image" : "this machine";
}

const char *system_variable(const struct system *system, const char *name)
{
	const char *value = system->root ? variables_get(system->env, name) : getenv(name);

	return !value && system->root && streq(name, "HOME") ? "/root" : value;
}

char *system_path(const struct system *system, const char *pattern)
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
	const char *start = system_variable(system, variable);

	if (start && *start)
		return xformat("%s%.*s", start, SPAN_ARGS(rest));
	if (!span_eat(&fallback, "-"))
		return NULL;
	AUTO_FREE char *other = xformat("%.*s%.*s", SPAN_ARGS(fallback), SPAN_ARGS(rest));

	return system_path(system, other);
}

void system_read(struct buf *out, const struct system *system, const char *pattern)
{
	AUTO_FREE char *path = system_path(system, pattern);
	AUTO_CLOSE int fd = path ? root_open(system->root, path) : -1;
	AUTO_BUF saved = {0};
	struct error ignored;

	if (fd >= 0 && fd_read_all(&saved, fd, path, MIB, &ignored) == 0)
		text_decode(out, buf_span(&saved), &ignored);
	buf_end_line(out);
}

bool system_has(const struct system *system, const char *path)
{
	return root_stat(system->root, path, &(struct stat){0}) == 0;
}

bool system_can_run(const struct system *system, const char *path)
{
	struct stat info;

	if (!system->root)
		return access(path, X_OK) == 0;
	return root_stat(system->root, path, &info) == 0 && S_ISREG(info.st_mode) && info.st_mode & S_IXUSR;
}

bool system_has_any(const struct system *system, const char *format, ...)
{
	AUTO_STRVEC found = {0};
	AUTO_BUF pattern = {0};

	BUF_ADD_FORMATTED(&pattern, format);
	root_glob(&found, system->root, buf_text(&pattern));
	return found.len;
}

char *system_search_path(const struct system *system)
{
	const char *own = system->root ? system_variable(system, "PATH") : NULL;
	AUTO_STRVEC folders = {0};
	AUTO_BUF joined = {0};

	for (const char *const *list = STRINGS(own ? own : "", SYSTEM_PATH); *list; list++)
		for (struct span rest = span_of(*list), entry; span_next(&rest, ':', &entry);) {
			AUTO_FREE char *folder = span_dup(entry);

			if (*folder)
				strvec_push_new(&folders, STRINGS(folder));
		}
	strvec_join(&joined, &folders, ":");
	return buf_take(&joined);
}

char *system_find_program(const struct system *system, const char *name)
{
	AUTO_FREE char *folders = system_search_path(system);

	for (struct span rest = span_of(folders), folder; span_next(&rest, ':', &folder);) {
		AUTO_FREE char *path = xformat("%.*s/%s", SPAN_ARGS(folder), name);

		if (*path == '/' && system_can_run(system, path))
			return TAKE(path);
	}
	return NULL;
}

bool system_has_program(const struct system *system, const char *name)
{
	AUTO_FREE char *program = system_find_program(system, name);

	return program;
}

bool system_show(struct strvec *mounts, const struct system *system, const char *path)
{
	return system->root ? system_has(system, path) : system_show_host(mounts, system, path);
}

bool system_show_host(struct strvec *mounts, const struct system *system, const char *path)
{
	AUTO_FREE char *real = !system->root && path_is_within(path, "/usr") ? realpath(path, NULL) : NULL;

	return (real && path_is_within(real, "/usr")) || host_show(mounts, path, system->repo);
}
