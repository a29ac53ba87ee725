#include "project/environment/installations.h"

#include "project/environment/version_pins.h"
#include "util/cache.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/path.h"
#include "util/process.h"
#include "util/regex.h"
#include "util/root.h"
#include "util/text.h"

#define VERSION_SECONDS 20

bool installation_show(struct strvec *mounts, const struct toolchain *tool, const char *program,
		       const struct system *system)
{
	/* Homebrew's and Nix's packages load libraries from their neighbours. */
	AUTO_FREE char *store = regex_first(span_of(program), "^/nix/store(?=/)|^.*(?=/Cellar/)");
	AUTO_FREE char *prefix = store ? TAKE(store) : toolchain_prefix(program);

	return (!tool->alone && prefix && system_show(mounts, system, prefix)) ||
	       system_show(mounts, system, program);
}

char *installation_at(const struct toolchain *tool, const char *path, const struct system *system)
{
	AUTO_FREE char *real = system_can_run(system, path) ? root_resolve(system->root, path) : NULL;
	AUTO_STRVEC mounts = {0};

	return real && installation_show(&mounts, tool, real, system) ? TAKE(real) : NULL;
}

static int newest_first(const void *a, const void *b)
{
	return strverscmp(*(char *const *)b, *(char *const *)a);
}

static void add_matches(struct strvec *out, const struct toolchain *tool, const char *pattern,
			const struct system *system)
{
	AUTO_STRVEC found = {0};

	root_glob(&found, system->root, pattern);
	if (found.len)
		qsort(found.items, found.len, sizeof(*found.items), newest_first);
	EACH(path, &found) {
		AUTO_FREE char *program = installation_at(tool, *path, system);

		if (program && !strvec_has(out, program))
			strvec_adopt(out, TAKE(program));
	}
}

/* `name` is a glob. */
static void add_managed(struct strvec *out, const struct toolchain *tool, const char *name,
			const struct system *system)
{
	for (const char *const *install = tool->installs; install && *install; install++) {
		AUTO_FREE char *start = system_path(system, *install);

		if (!start)
			continue;
		AUTO_FREE char *pattern =
			xformat("%s%s/{,go/,x64/,installation/}bin/%s", start, name, tool->program);

		add_matches(out, tool, pattern, system);
	}
}

char *installation_named(const struct toolchain *tool, const char *name, const struct system *system)
{
	AUTO_STRVEC found = {0};

	/* The name may come from a repository, so it must not spell a path or a glob. */
	if (!name || !regex_test(span_of(name), "\\A\\w[\\w.+-]*\\z"))
		return NULL;
	AUTO_FREE char *glob =
		xformat("%s{,[.-]*}", name + (name[0] == 'v' && isdigit((unsigned char)name[1])));

	add_managed(&found, tool, glob, system);
	return found.len ? xstrdup(found.items[0]) : NULL;
}

/* The version that the user has chosen in a version manager, or NULL. */
static char *default_name(const struct toolchain *tool, const struct system *system)
{
	AUTO_BUF listed = {0};
	AUTO_BUF choice = {0};
	AUTO_JSON *rustup = NULL;
	struct error ignored;

	if (tool->choice)
		system_read(&choice, system, tool->choice);
	if (choice.len && document_parse(&rustup, SYNTAX_TOML, buf_span(&choice), &ignored) == 0)
		buf_release(&choice);
	char *name = rustup ? xstrdup(json_text(rustup, "default_toolchain"))
			    : version_pins_plain(buf_span(&choice));

	if (name)
		return name;
	system_read(&listed, system, "~/.tool-versions");
	return version_pins_listed(buf_span(&listed), tool->package);
}

/* The installation that the user has chosen in a version manager, else the newest. */
static char *find_managed(const struct toolchain *tool, const struct system *system)
{
	AUTO_FREE char *name = tool->installs ? default_name(tool, system) : NULL;
	AUTO_STRVEC found = {0};

	if (name)
		return installation_named(tool, name, system);
	add_managed(&found, tool, "*", system);
	return found.len ? xstrdup(found.items[0]) : NULL;
}

static bool is_shim(const char *folder, const struct toolchain *tool, const struct system *system)
{
	AUTO_FREE char *manager = tool->manager ? xformat("%s/%s", folder, tool->manager) : NULL;

	return ends_with(folder, "/shims") || ends_with(folder, "/.volta/bin") ||
	       (manager && system_has(system, manager));
}

static char *find_in(const char *folder, const struct toolchain *tool, const struct system *system)
{
	AUTO_FREE char *path = xformat("%s/%s", folder, tool->program);

	if (!system_can_run(system, path))
		return NULL;
	if (is_shim(folder, tool, system))
		return find_managed(tool, system);
	if (streq(folder, "/snap/bin"))
		replace(&path, xformat("/snap/%s/current/bin/%s", tool->program, tool->program));
	return installation_at(tool, path, system);
}

static void list_folders(struct strvec *out, const struct toolchain *tool, const struct system *system)
{
	const char *home = tool->home ? system_variable(system, tool->home) : NULL;
	AUTO_FREE char *path = system->root ? system_search_path(system) : xstrdup(getenv("PATH"));

	if (home && *home == '/')
		strvec_pushf(out, "%s/bin", home);
	for (struct span rest = span_of(path), entry; span_next(&rest, ':', &entry);)
		if (span_starts(entry, "/"))
			strvec_adopt(out, span_dup(entry));
}

char *installation_default(const struct toolchain *tool, const struct system *system)
{
	AUTO_STRVEC folders = {0};

	list_folders(&folders, tool, system);
	EACH(folder, &folders) {
		char *program = find_in(*folder, tool, system);

		if (program)
			return program;
	}
	/* A hook that an editor starts often lacks the PATH that a shell's profile would have set. */
	return find_managed(tool, system);
}

void installations_list(struct strvec *out, const struct toolchain *tool, const struct system *system)
{
	AUTO_STRVEC folders = {0};

	add_managed(out, tool, "*", system);
	list_folders(&folders, tool, system);
	EACH(folder, &folders) {
		/* The second and third spellings are for python3.9 and python3.12. */
		AUTO_FREE char *pattern = xformat("%s/%s{,.[0-9],.[0-9][0-9]}", *folder, tool->program);

		if (!is_shim(*folder, tool, system) && !streq(*folder, "/snap/bin"))
			add_matches(out, tool, pattern, system);
	}
}

struct question {
	const char *const *argv;
	const struct system *system;
};

static int ask_image(struct buf *out, const struct question *question, struct error *err)
{
	const struct system *system = question->system;
	AUTO_BUF command = {0};

	buf_puts(&command, "cd / && GOTOOLCHAIN=local ");
	text_shell_word(&command, question->argv[0]);
	buf_printf(&command, " %s", question->argv[1]);
	return system->run(system->context, command.data, strvec_strings(system->env), out, err);
}

static int ask_host(struct buf *out, const struct question *question, struct error *err)
{
	AUTO_FREE char *search = xformat("PATH=%.*s", SPAN_ARGS(span_of(getenv("PATH"))));
	AUTO_PROCESS_RESULT result = {0};
	struct halt halt = {.deadline = clock_seconds() + VERSION_SECONDS};
	struct process process = {question->argv, STRINGS(search, "GOTOOLCHAIN=local"), "/", .halt = &halt};

	if (process_run(&result, &process, err) < 0)
		return -1;
	buf_add(out, buf_span(result.out.len ? &result.out : &result.errors));
	return 0;
}

/* Asked at the root folder and with a bare environment, so that no project's files have a say. */
static int ask_version(void *context, const char *draft, struct error *err)
{
	const struct question *question = context;
	AUTO_FREE char *path = xformat("%s/version", draft);
	AUTO_BUF answer = {0};

	if ((question->system->root ? ask_image : ask_host)(&answer, question, err) < 0)
		return -1;
	return file_write(path, buf_span(&answer), 0644, err);
}

char *installation_version(const struct toolchain *tool, const char *program, const struct system *system)
{
	struct question question = {STRINGS(program, tool->ask ? tool->ask : "--version"), system};
	struct stat status = {0};
	struct error ignored;

	root_stat(system->root, program, &status);
	AUTO_FREE char *identity = xformat("%s%s %lld %lld", system->root ? system->key : "", program,
					   (long long)status.st_mtime, (long long)status.st_size);
	AUTO_FREE char *path = cache_path("versions/%s/%s", tool->program, digest_of(span_of(identity)).hex);
	AUTO_FREE char *file = xformat("%s/version", path);
	AUTO_CACHE_ENTRY entry = {0};
	AUTO_BUF answer = {0};

	if (cache_obtain(&entry, path, ask_version, &question, NULL, &ignored) == 0)
		file_read(&answer, file, MIB, &ignored);
	return regex_first(buf_span(&answer), "\\d+(?:\\.\\d+)+|(?<=javac )\\d+");
}
