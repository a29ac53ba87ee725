/* util/error.h: carries a failure from its cause to whoever can act on it. */
#pragma once

#include "util/base.h"

enum error_kind {
	ERROR_INPUT = 1, /* whoever asked, the user or the model, can mend it */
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

/* For jobs that ran side by side, each with a zeroed error of its own: fails as the first that failed. */
int error_first(struct error *err, const struct error *errors, size_t count);

/* Each fills `err` and is -1, so that failing takes one `return`. Macros, so analysers see the -1. */
#define error_set(...) (error_format(__VA_ARGS__), -1)
#define error_errno(...) (error_format_errno(__VA_ARGS__), -1) /* adds ": " and errno's text */
