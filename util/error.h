/* util/error.h: carries a failure from its cause to whoever can act on it. */
#pragma once

#include "util/base.h"

enum error_kind {
	ERROR_INPUT = 1, /* what the call was given is wrong: an option, a path, a patch */
	ERROR_TOO_LARGE, /* the change is sound, but more than a model can be shown */
	ERROR_COMMAND,	 /* a command of the project's ran, and failed */
	ERROR_TRANSIENT, /* the same call may work later */
	ERROR_FATAL,	 /* the work cannot go on */
	ERROR_HALTED,	 /* interrupted, or past the deadline */
};

/* Owns nothing. A message starts in lower case and names the cause, then the remedy. */
struct error {
	enum error_kind kind;
	char message[2048];
};

/* The arguments may include `err->message` itself, to put a cause in context. */
void error_format(struct error *err, enum error_kind kind, const char *format, ...) PRINTF(3, 4);
void error_format_errno(struct error *err, enum error_kind kind, const char *format, ...) PRINTF(3, 4);

/* Each fills `err` and is -1, so that failing takes one `return`. Macros, so analysers see the -1. */
#define error_set(...) (error_format(__VA_ARGS__), -1)
#define error_errno(...) (error_format_errno(__VA_ARGS__), -1) /* adds ": " and errno's text */
