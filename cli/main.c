/* cli/main.c: finds the command, and runs it. */
#include "cli/console.h"
#include "cli/help.h"
#include "sandbox/builder.h"
#include "util/worker.h"

#include <signal.h>

static struct halt interruption;

/* The first signal lets the run save what it has. The handler is then gone, so a second one kills. */
static void interrupt(int signal_number)
{
	(void)signal_number;
	interruption.requested = true;
}

static void prepare_process(void)
{
	static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
	struct sigaction action = {.sa_handler = interrupt, .sa_flags = (int)SA_RESETHAND};

	for (size_t i = 0; i < COUNT(endings); i++)
		sigaction(endings[i], &action, NULL);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	/* If a standard stream were closed, the next file that we open would take its place. */
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0)
			_exit(EXIT_USAGE);
}

/* The command whose name the first `*words` arguments spell; two words win over one. */
static const struct command *find_command(char *const *arguments, size_t *words)
{
	AUTO_FREE char *pair = xformat("%s %s", arguments[0], arguments[1] ? arguments[1] : "");

	for (*words = 2; *words > 0; --*words)
		for (const struct command *const *command = commands; *command; command++)
			if (streq((*command)->name, *words == 2 ? pair : arguments[0]))
				return *command;
	return NULL;
}

static bool is_group(const char *word)
{
	AUTO_FREE char *prefix = xformat("%s ", word);

	for (const struct command *const *command = commands; *command; command++)
		if (starts_with((*command)->name, prefix))
			return true;
	return false;
}

static bool asks_for_help(char *const *arguments)
{
	for (; *arguments && !streq(*arguments, "--"); arguments++)
		if (streq(*arguments, "--help") || streq(*arguments, "-h"))
			return true;
	return false;
}

static int show_help(const struct command *command, const char *group)
{
	AUTO_BUF text = {0};

	if (command)
		help_command(&text, command);
	else
		help_overview(&text, group);
	console_write(buf_span(&text));
	return EXIT_CLEAN;
}

static int run(const struct command *command, char *const *arguments)
{
	AUTO(invocation_release)
	struct invocation invocation = {
		.command = command, .halt = &interruption, .observer = console_observer()};
	struct error err;

	if (invocation_parse(&invocation, arguments, &err) == 0)
		return command->run(&invocation);
	return usage_error("%s; see `assay %s --help`", err.message, command->name);
}

static int dispatch(char *const *arguments)
{
	bool help = asks_for_help(arguments) || streq(arguments[0], "help");
	size_t words;

	arguments += streq(arguments[0], "help");
	if (streq(arguments[0], "--version")) {
		console_write(span_of("assay " ASSAY_VERSION "\n"));
		return EXIT_CLEAN;
	}
	if (!arguments[0] || (help && *arguments[0] == '-')) {
		show_help(NULL, NULL);
		return help ? EXIT_CLEAN : EXIT_USAGE;
	}
	const struct command *command = find_command(arguments, &words);

	if (help && (command || is_group(arguments[0])))
		return show_help(command, arguments[0]);
	if (command)
		return run(command, arguments + words);
	if (is_group(arguments[0]))
		console_say("'%s' needs one of its commands; see `assay %s --help`", arguments[0],
			    arguments[0]);
	else
		console_say("there is no command '%s'; see `assay --help`", arguments[0]);
	return EXIT_USAGE;
}

int main(int count, char **arguments)
{
	prepare_process();
	if (count == 2 && streq(arguments[1], BUILDER_NAME))
		return builder_main(&interruption);
	workers_begin(&interruption);
	int status = dispatch(arguments + (count > 0));

	console_quiet();
	workers_end();
	return status == EXIT_CLEAN && !console_delivered() ? EXIT_INCOMPLETE : status;
}
