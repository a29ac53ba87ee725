/* cli/output/output.h: a record in each of the report formats. */
#pragma once

#include "agent/record/record.h"
#include "agent/review/settings.h"

struct style {
	bool colour, show_dropped;
	bool notices_seen; /* the user has just watched them go by on stderr */
};

/* Appends the whole report. Whatever came from a model, a guest or the repository stays text. */
typedef void output_function(struct buf *out, const struct record *record, const struct style *style);

output_function output_text, output_json;

/* By the name that --format gives it. */
output_function *output_named(const char *format);

/* Prints the report of a run that has just ended to stdout, as the settings ask. */
void output_print(const struct record *record, const struct settings *settings);
