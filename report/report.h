/* report/report.h: a record in each of the report formats. */
#pragma once

#include "agent/record/record.h"
#include "agent/review/settings.h"

struct style {
	bool colour, show_dropped;
	bool notices_seen; /* the user has just watched them go by on stderr */
};

/* Appends the whole report. Whatever came from a model, a guest or the repository stays text. */
typedef void output_function(struct buf *out, const struct record *record, const struct style *style);

output_function output_text, output_json, output_markdown, output_sarif, output_annotations;

/* By the name that --format gives it. */
output_function *output_named(const char *format);

/* Prints the report of a run that has just ended to stdout, as the settings ask. */
void output_print(const struct record *record, const struct settings *settings);

/* For the formats: */

/* Whether a finding is listed, and not merely counted. */
bool output_shows(const struct finding *finding, bool show_dropped);

/* The severity of a confirmed finding, and the verdict of any other. */
const char *output_label(const struct finding *finding);

/* Of runs in a row for one purpose on one tree, only the last is shown. */
bool output_shows_run(const struct evidence *runs, const struct command_run *run);

/* A finding's claim and evidence in plain words, without its title. The caller makes them safe. */
void output_describe(struct buf *out, const struct finding *finding);
