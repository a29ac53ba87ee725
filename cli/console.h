/* cli/console.h: results to stdout; progress and complaints to stderr. */
#pragma once

#include "util/buf.h"
#include "util/error.h"
#include "util/observer.h"

/* Whether a stream is a terminal whose user has not asked for NO_COLOR. */
bool console_has_colour(int fd);

/* Whether stdout and stderr go to the same place, so that whoever reads one reads both. */
bool console_is_one_stream(void);

/* Shows progress on one live line of stderr if that is a terminal, and otherwise only long waits. */
const struct observer *console_observer(void);

/* Takes the progress line away; each call below does so first. Must be called before the process ends. */
void console_quiet(void);

/* Writes to stdout as it is: the caller has made it safe. */
void console_write(struct span text);

/* Whether all that was written to stdout got there. */
bool console_delivered(void);

/* Prints "assay: " and a message to stderr, redacted and with no control characters. */
void console_say(const char *format, ...) PRINTF(1, 2);

/* Says the error's message, and returns `status`. */
int console_fail(const struct error *err, int status);
