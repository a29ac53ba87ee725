#include "project/environment/toolchain.h"

#include "project/environment/host.h"
#include "util/cache.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/path.h"
#include "util/process.h"

#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#define VERSION_SECONDS 20
#define NEWER_PYTHONS 8
#define PYENV "${PYENV_ROOT:-~/.pyenv}"
#define RUSTUP "${RUSTUP_HOME:-~/.rustup}"
#define MANAGED(asdf, mise)                                                                                  \
	"${ASDF_DATA_DIR:-~/.asdf}/installs/" asdf "/", "~/.local/share/mise/installs/" mise "/"

static const struct tool_kind {
	const char *name, *program;
	const char *ask;	     /* the argument that prints its version, if not --version */
	const char *home;	     /* a variable that names its folder */
	const char *variable;	     /* one that chooses its version */
	const char *plugin;	     /* its name in .tool-versions */
	const char *const *pins;     /* files in which a project chooses its version */
	const char *choice;	     /* the file in which the user does */
	const char *const *installs; /* where version managers keep it: a version completes each path */
	bool alone;		     /* it is a single file */
} kinds[TOOL_COUNT] = {
	[TOOL_PYTHON] = {"Python", "python3", .variable = "PYENV_VERSION", .plugin = "python",
			 .pins = STRINGS(".python-version"), .choice = PYENV "/version",
			 .installs = STRINGS(PYENV "/versions/", MANAGED("python", "python"),
					     "~/.local/share/uv/python/cpython-")},
	[TOOL_UV] = {"uv", "uv", .alone = true},
	[TOOL_NODE] = {"Node", "node", .variable = "NODENV_VERSION", .plugin = "nodejs",
		       .pins = STRINGS(".nvmrc", ".node-version"), .choice = "~/.nodenv/version",
		       .installs = STRINGS("${NVM_DIR:-~/.nvm}/versions/node/v", "~/.nodenv/versions/",
					   "~/.volta/tools/image/node/", MANAGED("nodejs", "node"))},
	[TOOL_GO] = {"Go", "go", .ask = "version", .plugin = "golang", .choice = "~/.goenv/version",
		     .installs = STRINGS("~/.goenv/versions/", MANAGED("golang", "go"))},
	[TOOL_RUST] = {"Rust", "cargo", .variable = "RUSTUP_TOOLCHAIN", .plugin = "rust",
		       .pins = STRINGS("rust-toolchain.toml", "rust-toolchain"),
		       .choice = RUSTUP "/settings.toml", .installs = STRINGS(RUSTUP "/toolchains/")},
	[TOOL_JAVA] = {"Java", "javac", .ask = "-version", .home = "JAVA_HOME", .plugin = "java",
		       .installs = STRINGS(MANAGED("java", "java"))},
	[TOOL_MAVEN] = {"Maven", "mvn", .plugin = "maven", .installs = STRINGS(MANAGED("maven", "maven"))},
	[TOOL_CC] = {"cc", "cc"},
	[TOOL_CMAKE] = {"CMake", "cmake"},
	[TOOL_MAKE] = {"Make", "make"},
};

/* The version in a file that holds just that, or in rustup's TOML. It can never spell a path. */
static char *version_in(struct span text)
{
	return first_match(text, "^(?:channel|default_toolchain) *= *[\"'](\\w[\\w.-]*)|^v?(\\w[\\w.-]*) *$");
}

static char *version_listed(const struct tool_kind *kind, struct span tool_versions)
{
	AUTO_FREE char *pattern = kind->plugin ? xformat("^%s +(\\w[\\w.-]*)", kind->plugin) : NULL;

	return pattern ? first_match(tool_versions, pattern) : NULL;
}

static char *version_pinned(const struct tool_kind *kind, struct survey *survey)
{
	char *version = kind->variable ? version_in(span_of(getenv(kind->variable))) : NULL;

	for (const char *const *pin = kind->pins; !version && pin && *pin; pin++)
		version = version_in(survey_read(survey, *pin));
	return version ? version : version_listed(kind, survey_read(survey, ".tool-versions"));
}

static char *version_chosen(const struct tool_kind *kind)
{
	AUTO_BUF listed = {0};
	AUTO_BUF choice = {0};

	host_read(&listed, "~/.tool-versions");
	if (kind->choice)
		host_read(&choice, kind->choice);
	char *version = version_in(buf_span(&choice));

	return version ? version : version_listed(kind, buf_span(&listed));
}

/* The newest installation of `version`, which may be partial ("3.12"), or NULL for any. */
static char *find_installed(const struct tool_kind *kind, const char *version)
{
	for (const char *const *install = kind->installs; install && *install; install++) {
		AUTO_FREE char *start = host_path(*install);
		AUTO(globfree) glob_t found = {0};
		const char *newest = NULL;

		if (!start)
			continue;
		AUTO_FREE char *pattern =
			xformat("%s%s{,[.-]*}/{,go/}bin/%s", start, version ? version : "*", kind->program);

		glob(pattern, GLOB_BRACE, NULL, &found);
		for (size_t i = 0; i < found.gl_pathc; i++)
			if (!newest || strverscmp(found.gl_pathv[i], newest) > 0)
				newest = found.gl_pathv[i];
		if (newest)
			return realpath(newest, NULL);
	}
	return NULL;
}

static bool is_shim(const char *folder, enum tool tool)
{
	AUTO_FREE char *rustup = xformat("%s/rustup", folder);

	return ends_with(folder, "/shims") || ends_with(folder, "/.volta/bin") ||
	       (tool == TOOL_RUST && file_exists(rustup));
}

static char *find_in(const char *folder, enum tool tool)
{
	const struct tool_kind *kind = &kinds[tool];
	AUTO_FREE char *path = xformat("%s/%s", folder, kind->program);

	if (folder[0] != '/' || access(path, X_OK) != 0)
		return NULL;
	if (is_shim(folder, tool)) {
		AUTO_FREE char *version = version_chosen(kind);

		return find_installed(kind, version);
	}
	if (streq(folder, "/snap/bin"))
		replace(&path, xformat("/snap/%s/current/bin/%s", kind->program, kind->program));
	return realpath(path, NULL);
}

static char *prefix_of(const char *program)
{
	struct span folder = path_folder(program);

	return span_ends(folder, "/bin") ? span_dup(span_head(folder, folder.len - strlen("/bin"))) : NULL;
}

/* Takes `owned` as the tool's program, if the guest may see it. */
static bool adopt(struct toolchains *toolchains, enum tool tool, char *owned, const struct repo *repo)
{
	AUTO_FREE char *program = owned;

	if (!program)
		return false;
	/* Homebrew's and Nix's packages load libraries from their neighbours. */
	AUTO_FREE char *store = first_match(span_of(program), "^/nix/store(?=/)|^.*(?=/Cellar/)");
	AUTO_FREE char *prefix = store ? TAKE(store) : prefix_of(program);
	AUTO_FREE char *folder = span_dup(path_folder(program));

	if ((kinds[tool].alone || !prefix || !host_show(&toolchains->mounts, prefix, repo)) &&
	    !host_show(&toolchains->mounts, program, repo))
		return false;
	if (!streq(folder, "/usr/bin") && !streq(folder, "/usr/local/bin") &&
	    !strvec_has(&toolchains->path, folder))
		strvec_push(&toolchains->path, folder);
	toolchains->programs[tool] = TAKE(program);
	return true;
}

static void find_tool(struct toolchains *toolchains, enum tool tool, struct survey *survey)
{
	const struct tool_kind *kind = &kinds[tool];
	const char *home = kind->home ? getenv(kind->home) : NULL;
	AUTO_FREE char *pinned = version_pinned(kind, survey);
	AUTO_BUF search = {0};

	if (pinned && adopt(toolchains, tool, find_installed(kind, pinned), survey->repo))
		return;
	if (home)
		buf_printf(&search, "%s/bin:", home);
	buf_add(&search, span_of(getenv("PATH")));
	for (struct span rest = buf_span(&search), entry; span_next(&rest, ':', &entry);) {
		AUTO_FREE char *folder = span_dup(entry);

		if (adopt(toolchains, tool, find_in(folder, tool), survey->repo))
			return;
	}
	/* A hook that an editor starts often lacks the PATH that a shell's profile would have set. */
	AUTO_FREE char *chosen = version_chosen(kind);

	adopt(toolchains, tool, find_installed(kind, chosen), survey->repo);
}

static long minor_version(struct span text, const char *pattern)
{
	AUTO_FREE char *digits = first_match(text, pattern);

	return digits ? strtol(digits, NULL, 10) : 0;
}

/* Where the user's Python is too old for the project, takes the oldest installed one that is not. */
static void meet_required_python(struct toolchains *toolchains, struct survey *survey)
{
	long found = minor_version(span_of(toolchains->programs[TOOL_PYTHON]), "python3\\.(\\d\\d?)$");
	long needed = minor_version(survey_read(survey, "pyproject.toml"),
				    "^(?:requires-)?python *= *[\"'][>=~^ ]+3\\.(\\d\\d?)");

	for (long minor = needed; found && found < needed && minor < needed + NEWER_PYTHONS; minor++) {
		AUTO_FREE char *version = xformat("3.%ld", minor);
		AUTO_FREE char *program = find_installed(&kinds[TOOL_PYTHON], version);

		if (program) {
			/* Python is looked for first, so it is all that there is to forget. */
			toolchains_release(toolchains);
			adopt(toolchains, TOOL_PYTHON, TAKE(program), survey->repo);
			return;
		}
	}
}

void toolchains_find(struct toolchains *out, struct survey *survey)
{
	find_tool(out, TOOL_PYTHON, survey);
	meet_required_python(out, survey);
	for (enum tool tool = TOOL_PYTHON + 1; tool < TOOL_COUNT; tool++)
		find_tool(out, tool, survey);
}

void toolchains_release(struct toolchains *toolchains)
{
	for (enum tool tool = 0; tool < TOOL_COUNT; tool++)
		free(TAKE(toolchains->programs[tool]));
	strvec_release(&toolchains->mounts);
	strvec_release(&toolchains->path);
}

char *toolchains_prefix(const struct toolchains *toolchains, enum tool tool)
{
	return toolchains->programs[tool] ? prefix_of(toolchains->programs[tool]) : NULL;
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

static char *version_of(const char *program, const struct tool_kind *kind)
{
	const char *argv[] = {program, kind->ask ? kind->ask : "--version", NULL};
	struct stat status = {0};
	struct error ignored;

	stat(program, &status);
	AUTO_FREE char *identity =
		xformat("%s %lld %lld", program, (long long)status.st_mtime, (long long)status.st_size);
	AUTO_FREE char *path = cache_path("versions/%s/%s", kind->program, digest_of(span_of(identity)).hex);
	AUTO_FREE char *file = xformat("%s/version", path);
	AUTO_CACHE_ENTRY entry = {0};
	AUTO_BUF answer = {0};

	if (cache_obtain(&entry, path, ask_version, argv, NULL, &ignored) == 0)
		file_read(&answer, file, MIB, &ignored);
	return first_match(buf_span(&answer), "\\d+(?:\\.\\d+)+|(?<=javac )\\d+");
}

char *toolchains_versions(const struct toolchains *toolchains, unsigned tools)
{
	AUTO_BUF versions = {0};

	for (enum tool tool = 0; tool < TOOL_COUNT; tool++) {
		if (!(tools & 1U << tool) || !toolchains->programs[tool])
			continue;
		AUTO_FREE char *version = version_of(toolchains->programs[tool], &kinds[tool]);

		if (version)
			buf_printf(&versions, "%s%s %s", versions.len ? ", " : "", kinds[tool].name, version);
	}
	return versions.len ? buf_take(&versions) : NULL;
}

char *toolchains_problem(const struct toolchains *toolchains, unsigned tools)
{
	for (enum tool tool = 0; tool < TOOL_COUNT; tool++)
		if (tools & 1U << tool && !toolchains->programs[tool])
			return xformat(
				"this project needs %s, but '%s' is not on PATH; install it, or add its "
				"folder to PATH",
				kinds[tool].name, kinds[tool].program);
	return NULL;
}
