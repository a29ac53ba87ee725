/* cli/command.h: a command, what it was given, and how it ends. */
#pragma once

#include "agent/review/session.h"

enum exit_status {
	EXIT_CLEAN = 0,
	EXIT_BLOCKED = 1,
	EXIT_USAGE = 2,
	EXIT_INCOMPLETE = 3,
};

/* Each says what is wrong, and returns the exit status: for a run, by whether the input was at fault. */
int usage_error(const char *format, ...) PRINTF(1, 2);
int run_failed(const struct error *err);

/* Prints the report of a run that has just ended to stdout, as the settings ask. */
void command_print_report(const struct record *record, const struct settings *settings);

struct invocation {
	const struct command *command;
	struct strvec flags;		 /* "name=value" for each setting, as settings_load takes them */
	struct strvec options;		 /* the same for the command's own options */
	struct strvec operands;		 /* in order; all that follows "--" is one of them */
	const struct halt *halt;	 /* requested by SIGINT, SIGTERM and SIGHUP */
	const struct observer *observer; /* the progress line */
};

struct command {
	const char *name;	      /* one word or two: "hook install" */
	const char *operands;	      /* for the usage line: "[RUN]"; NULL if it takes none */
	size_t most_operands;	      /* more is a usage error */
	const char *summary;	      /* one line, in lower case */
	const char *description;      /* paragraphs, wrapped at 80 columns */
	const char *settings;	      /* the names of the settings that it takes, separated by spaces */
	const struct option *options; /* its own, ending in a NULL name; may be NULL */
	int (*run)(const struct invocation *invocation); /* returns the exit status */
};

/* Groups of settings that several commands take. */
#define RANGE_SETTINGS "base head staged worktree "
#define ENDPOINT_SETTINGS "base-url dialect key-header price "
#define MODEL_SETTINGS "model " ENDPOINT_SETTINGS "effort max-cost max-turns no-challenge "
#define SANDBOX_SETTINGS                                                                                     \
	"sandbox image setup test test-timeout mount allow-host setup-env untrusted deadline no-cache "
#define REPORT_SETTINGS "format show-dropped out "

/* Every command, in the order of --help, ending in NULL. */
extern const struct command *const commands[];

/* A command's options by place: its own, then its settings. NULL past the last. */
const struct option *command_option_at(const struct command *command, size_t index);

/* Sorts the arguments after the command's name into `invocation`. */
int invocation_parse(struct invocation *invocation, char *const *arguments, struct error *err);
void invocation_release(struct invocation *invocation);

/* NULL past the last. */
const char *invocation_operand(const struct invocation *invocation, size_t index);

/* The last value given to one of the command's own options, else its default or NULL. A switch is "true". */
const char *invocation_option(const struct invocation *invocation, const char *name);

/* Every value given to it. */
void invocation_option_all(struct strvec *out, const struct invocation *invocation, const char *name);

/* The repository around the current folder and its settings, as most commands need them. */
struct command_context {
	struct repo *repo;
	struct settings settings;
	struct request request;
};

#define AUTO_COMMAND_CONTEXT AUTO(command_context_release) struct command_context

/* `defaults` are the command's own, as settings_load takes them. */
int command_context_open(struct command_context *out, const struct invocation *invocation,
			 const char *const *defaults, struct error *err);
void command_context_release(struct command_context *context);
