#include "project/environment/host.h"

#include "project/environment/system.h"
#include "util/path.h"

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
	return system_path(&(struct system){0}, pattern);
}

void host_read(struct buf *out, const char *pattern)
{
	system_read(out, &(struct system){0}, pattern);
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

	if (!real || is_private(real, repo))
		return false;
	EACH(mount, mounts)
		if (holds(*mount, path))
			return true;
	strvec_push(mounts, path);
	return true;
}
