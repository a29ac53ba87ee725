#include "repo/plumbing.h"

#include "util/file.h"

/* The variables of git's that say who the user is and how to reach a remote. All others are dropped. */
static bool is_kept(const char *variable)
{
	static const char *const kept[] = {
		"GIT_CONFIG_",	"GIT_AUTHOR_",	  "GIT_COMMITTER_",	 "GIT_SSH",
		"GIT_SSL_",	"GIT_ASKPASS=",	  "GIT_PROXY_",		 "GIT_EXEC_PATH=",
		"GIT_CEILING_", "GIT_DISCOVERY_", "GIT_ALLOW_PROTOCOL=",
	};

	for (size_t i = 0; i < COUNT(kept); i++)
		if (starts_with(variable, kept[i]))
			return true;
	return !starts_with(variable, "GIT_");
}

void plumbing_environment(struct strvec *out)
{
	for (char **variable = environ; variable && *variable; variable++)
		if (is_kept(*variable))
			strvec_push(out, *variable);
	/* libgit2 knows nothing of replaced objects, and the two must see the same trees. */
	strvec_push_all(out,
			STRINGS("GIT_NO_REPLACE_OBJECTS=1", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0"));
}

static void set_variable(struct strvec *env, const char *variable)
{
	size_t name = strcspn(variable, "=") + 1;

	EACH(old, env) {
		if (strncmp(*old, variable, name) == 0) {
			replace(old, xstrdup(variable));
			return;
		}
	}
	strvec_push(env, variable);
}

/* Quoted, since a colon in a path would otherwise end it. */
static void add_alternate(struct buf *list, const char *folder)
{
	buf_putc(list, '"');
	for (; *folder; folder++)
		buf_printf(list, "%s%c", strchr("\"\\", *folder) ? "\\" : "", *folder);
	buf_puts(list, "\":");
}

static void choose_objects(struct strvec *env, const struct repo *repo, const struct plumbing *call)
{
	AUTO_BUF alternates = {0};

	buf_puts(&alternates, "GIT_ALTERNATE_OBJECT_DIRECTORIES=");
	if (call->write_to) {
		AUTO_FREE char *primary = xformat("GIT_OBJECT_DIRECTORY=%s", call->write_to);

		set_variable(env, primary);
		add_alternate(&alternates, repo->objects_folder);
	}
	if (call->own_objects && file_exists(repo->own_objects))
		add_alternate(&alternates, repo->own_objects);
	if (repo->alternates)
		buf_puts(&alternates, repo->alternates);
	if (!span_ends(buf_span(&alternates), "="))
		set_variable(env, buf_text(&alternates));
}

int plumbing_spawn(struct process_result *result, struct process process, struct error *err)
{
	/* By its full path: a relative folder on PATH would be looked for in the tree under review. */
	char *git = process_find("git");
	AUTO_STRVEC argv = {0};

	if (!git)
		return error_set(err, ERROR_INPUT, "git is not on PATH; install git 2.31 or later");
	strvec_adopt(&argv, git);
	strvec_push_all(&argv, process.argv);
	process.argv = strvec_strings(&argv);
	return process_run(result, &process, err);
}

int plumbing_run(struct process_result *result, const struct repo *repo, const struct plumbing *call,
		 struct error *err)
{
	AUTO_STRVEC argv = {0};
	AUTO_STRVEC env = {0};
	struct process process = {.input = call->input, .halt = call->halt};

	/* Either may name a script in the tree under review. */
	strvec_push_all(&argv, STRINGS("-c", "core.fsmonitor=false"));
	if (!call->hooks)
		strvec_push_all(&argv, STRINGS("-c", "core.hooksPath=/dev/null"));
	strvec_push_all(&argv, call->arguments);
	if (repo) {
		strvec_push_all(&env, strvec_strings(&repo->env));
		choose_objects(&env, repo, call);
		process.halt = call->halt ? call->halt : repo->halt;
		process.folder = repo->root ? repo->root : repo->common_folder;
	} else {
		plumbing_environment(&env);
		process.folder = "/";
	}
	for (const char *const *variable = call->env; variable && *variable; variable++)
		set_variable(&env, *variable);
	process.argv = strvec_strings(&argv);
	process.env = strvec_strings(&env);
	return plumbing_spawn(result, process, err);
}

struct span plumbing_complaint(const struct process_result *result)
{
	struct span all = span_trim(buf_span(&result->errors)), first = span_of("it gave no reason");

	for (struct span rest = all, line; span_next_line(&rest, &line);)
		if (span_eat(&line, "fatal: ") || span_eat(&line, "error: "))
			return span_head(line, 500);
	span_next_line(&all, &first);
	return span_head(first, 500);
}

static const char *command_of(const char *const *arguments)
{
	while (arguments[1] && (**arguments == '-' || strchr(*arguments, '=')))
		arguments++;
	return *arguments;
}

int plumbing_output(struct buf *out, const struct repo *repo, const struct plumbing *call, struct error *err)
{
	AUTO_PROCESS_RESULT result = {0};

	if (plumbing_run(&result, repo, call, err) < 0)
		return -1;
	if (result.status)
		return error_set(err, ERROR_FATAL, "git %s failed: %.*s", command_of(call->arguments),
				 SPAN_ARGS(plumbing_complaint(&result)));
	if (out)
		buf_add(out, buf_span(&result.out));
	return 0;
}

struct oid oid_of(struct span hex)
{
	struct oid oid = {0};

	hex = span_head(span_trim(hex), sizeof(oid.hex) - 1);
	if (hex.len)
		memcpy(oid.hex, hex.data, hex.len);
	return oid;
}

int plumbing_oid(struct oid *out, const struct repo *repo, const struct plumbing *call, struct error *err)
{
	AUTO_BUF printed = {0};

	if (plumbing_output(&printed, repo, call, err) < 0)
		return -1;
	*out = oid_of(buf_span(&printed));
	return 0;
}

int plumbing_config(struct strvec *out, const struct repo *repo, const char *pattern, struct error *err)
{
	AUTO_PROCESS_RESULT result = {0};
	struct plumbing call = {.arguments = STRINGS("config", "-z", "--get-regexp", pattern)};

	if (plumbing_run(&result, repo, &call, err) < 0)
		return -1;
	if (result.status > 1)
		return error_set(err, ERROR_INPUT, "cannot read git's configuration: %.*s",
				 SPAN_ARGS(plumbing_complaint(&result)));
	for (struct span rest = buf_span(&result.out), entry; span_next(&rest, '\0', &entry);)
		strvec_adopt(out, span_dup(entry));
	return 0;
}
