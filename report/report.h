/* report/report.h: a record in each of the report formats. */
#pragma once

#include "agent/record/record.h"

struct style {
	bool colour, show_dropped;
	bool notices_seen; /* the user has just watched them go by on stderr */
};

/* Appends the whole report. Whatever came from a model, a guest or the repository stays text. */
typedef void report_function(struct buf *out, const struct record *record, const struct style *style);

report_function report_text, report_json, report_markdown, report_sarif, report_annotations;

/* By the name that --format gives it. */
report_function *report_named(const char *format);

/* For the formats: */

/* Whether a finding is listed, and not merely counted. */
bool report_shows(const struct finding *finding, bool show_dropped);

/* The severity of a confirmed finding, and the verdict of any other. */
const char *report_label(const struct finding *finding);

/* Of runs in a row for one purpose on one tree, only the last is shown. */
bool report_shows_run(const struct evidence *runs, const struct command_run *run);

/* A finding's claim and evidence in plain words, without its title. The caller makes them safe. */
void report_describe(struct buf *out, const struct finding *finding);
