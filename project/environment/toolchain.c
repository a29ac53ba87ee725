#include "project/environment/toolchain.h"

#include "project/environment/host.h"
#include "util/cache.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/path.h"
#include "util/process.h"
#include "util/regex.h"

#include <glob.h>

#define VERSION_SECONDS 20

/* The version in a file that holds just that, or in rustup's TOML. It can never spell a path. */
static char *version_in(struct span text)
{
	return regex_first(text, "^(?:channel|default_toolchain) *= *[\"'](\\w[\\w.-]*)|^v?(\\w[\\w.-]*) *$");
}

static char *version_listed(const struct toolchain *tool, struct span tool_versions)
{
	AUTO_FREE char *pattern = tool->plugin ? xformat("^%s +(\\w[\\w.-]*)", tool->plugin) : NULL;

	return pattern ? regex_first(tool_versions, pattern) : NULL;
}

static char *version_pinned(const struct toolchain *tool, struct fileset *files)
{
	char *version = tool->variable ? version_in(span_of(getenv(tool->variable))) : NULL;

	for (const char *const *pin = tool->pins; !version && pin && *pin; pin++)
		version = version_in(fileset_read(files, *pin));
	return version ? version : version_listed(tool, fileset_read(files, ".tool-versions"));
}

char *toolchain_installed(const struct toolchain *tool, const char *version)
{
	for (const char *const *install = tool->installs; install && *install; install++) {
		AUTO_FREE char *start = host_path(*install);
		AUTO(globfree) glob_t found = {0};
		const char *newest = NULL;

		if (!start)
			continue;
		AUTO_FREE char *pattern =
			xformat("%s%s{,[.-]*}/{,go/}bin/%s", start, version ? version : "*", tool->program);

		glob(pattern, GLOB_BRACE, NULL, &found);
		for (size_t i = 0; i < found.gl_pathc; i++)
			if (!newest || strverscmp(found.gl_pathv[i], newest) > 0)
				newest = found.gl_pathv[i];
		if (newest)
			return realpath(newest, NULL);
	}
	return NULL;
}

/* The installation that the user has chosen in a version manager, else the newest. */
static char *find_chosen(const struct toolchain *tool)
{
	AUTO_BUF listed = {0};
	AUTO_BUF choice = {0};

	host_read(&listed, "~/.tool-versions");
	if (tool->choice)
		host_read(&choice, tool->choice);
	AUTO_FREE char *version = version_in(buf_span(&choice));

	if (!version)
		version = version_listed(tool, buf_span(&listed));
	return toolchain_installed(tool, version);
}

static bool is_shim(const char *folder, const struct toolchain *tool)
{
	AUTO_FREE char *manager = tool->manager ? xformat("%s/%s", folder, tool->manager) : NULL;

	return ends_with(folder, "/shims") || ends_with(folder, "/.volta/bin") ||
	       (manager && file_exists(manager));
}

static char *find_in(const char *folder, const struct toolchain *tool)
{
	AUTO_FREE char *path = xformat("%s/%s", folder, tool->program);

	if (folder[0] != '/' || access(path, X_OK) != 0)
		return NULL;
	if (is_shim(folder, tool))
		return find_chosen(tool);
	if (streq(folder, "/snap/bin"))
		replace(&path, xformat("/snap/%s/current/bin/%s", tool->program, tool->program));
	return realpath(path, NULL);
}

char *toolchain_prefix(const char *program)
{
	struct span folder = path_folder(program ? program : "");

	return span_ends(folder, "/bin") ? span_dup(span_head(folder, folder.len - strlen("/bin"))) : NULL;
}

/* Takes `owned` as the tool's program, or a newer one if the project needs that, if the guest may see it. */
static bool adopt(struct toolchains *toolchains, struct found_tool *found, char *owned, struct fileset *files)
{
	AUTO_FREE char *program = owned;

	if (!program)
		return false;
	if (found->tool->upgrade)
		found->tool->upgrade(found->tool, &program, files);
	/* Homebrew's and Nix's packages load libraries from their neighbours. */
	AUTO_FREE char *store = regex_first(span_of(program), "^/nix/store(?=/)|^.*(?=/Cellar/)");
	AUTO_FREE char *prefix = store ? TAKE(store) : toolchain_prefix(program);

	if ((found->tool->alone || !prefix || !host_show(&toolchains->mounts, prefix, files->repo)) &&
	    !host_show(&toolchains->mounts, program, files->repo))
		return false;
	AUTO_FREE char *folder = span_dup(path_folder(program));

	if (!streq(folder, "/usr/bin") && !streq(folder, "/usr/local/bin") &&
	    !strvec_has(&toolchains->path, folder))
		strvec_push(&toolchains->path, folder);
	found->program = TAKE(program);
	return true;
}

static void find_tool(struct toolchains *toolchains, struct found_tool *found, struct fileset *files)
{
	const struct toolchain *tool = found->tool;
	const char *home = tool->home ? getenv(tool->home) : NULL;
	AUTO_FREE char *pinned = version_pinned(tool, files);
	AUTO_BUF search = {0};

	if (pinned && adopt(toolchains, found, toolchain_installed(tool, pinned), files))
		return;
	if (home)
		buf_printf(&search, "%s/bin:", home);
	buf_add(&search, span_of(getenv("PATH")));
	for (struct span rest = buf_span(&search), entry; span_next(&rest, ':', &entry);) {
		AUTO_FREE char *folder = span_dup(entry);

		if (adopt(toolchains, found, find_in(folder, tool), files))
			return;
	}
	/* A hook that an editor starts often lacks the PATH that a shell's profile would have set. */
	adopt(toolchains, found, find_chosen(tool), files);
}

/* Asked at the root folder and with a bare environment, so that no project's files have a say. */
static int ask_version(void *argv, const char *draft, struct error *err)
{
	AUTO_FREE char *search = xformat("PATH=%.*s", SPAN_ARGS(span_of(getenv("PATH"))));
	AUTO_FREE char *path = xformat("%s/version", draft);
	AUTO_PROCESS_RESULT result = {0};
	struct halt halt = {.deadline = clock_seconds() + VERSION_SECONDS};
	struct process process = {argv, STRINGS(search, "GOTOOLCHAIN=local"), "/", .halt = &halt};

	if (process_run(&result, &process, err) < 0)
		return -1;
	return file_write(path, buf_span(result.out.len ? &result.out : &result.errors), 0644, err);
}

static char *version_of(const char *program, const struct toolchain *tool)
{
	const char *argv[] = {program, tool->ask ? tool->ask : "--version", NULL};
	struct stat status = {0};
	struct error ignored;

	stat(program, &status);
	AUTO_FREE char *identity =
		xformat("%s %lld %lld", program, (long long)status.st_mtime, (long long)status.st_size);
	AUTO_FREE char *path = cache_path("versions/%s/%s", tool->program, digest_of(span_of(identity)).hex);
	AUTO_FREE char *file = xformat("%s/version", path);
	AUTO_CACHE_ENTRY entry = {0};
	AUTO_BUF answer = {0};

	if (cache_obtain(&entry, path, ask_version, argv, NULL, &ignored) == 0)
		file_read(&answer, file, MIB, &ignored);
	return regex_first(buf_span(&answer), "\\d+(?:\\.\\d+)+|(?<=javac )\\d+");
}

void toolchains_add(struct toolchains *toolchains, const struct toolchain *tool, bool needed,
		    struct fileset *files)
{
	struct found_tool *found = PUSH(&toolchains->found);

	*found = (struct found_tool){tool, .needed = needed};
	find_tool(toolchains, found, files);
	AUTO_FREE char *version = needed && found->program ? version_of(found->program, tool) : NULL;

	if (version)
		buf_printf(&toolchains->versions, "%s%s %s", toolchains->versions.len ? ", " : "", tool->name,
			   version);
	if (needed && !found->program && !toolchains->problem)
		toolchains->problem = xformat("this project needs %s, but '%s' is not on PATH; install it, "
					      "or add its folder to PATH",
					      tool->name, tool->program);
}

void toolchains_release(struct toolchains *toolchains)
{
	EACH(found, &toolchains->found)
		free(found->program);
	free(toolchains->found.items);
	strvec_release(&toolchains->mounts);
	strvec_release(&toolchains->path);
	buf_release(&toolchains->versions);
	free(toolchains->problem);
}

const char *toolchains_program(const struct toolchains *toolchains, const char *name)
{
	EACH(found, &toolchains->found)
		if (streq(found->tool->program, name))
			return found->program;
	return NULL;
}
