/*
 * agent/lab/meter.h: tallies which of the change's added lines the runs on head execute. Any thread may use a
 * meter, and every call accepts NULL for one.
 *
 * A line is missed only once the suite of its own project has been measured, or a proof where there is no
 * suite.
 */
#pragma once

#include "agent/change/change.h"
#include "agent/lab/lab.h"
#include "agent/record/coverage.h"

/* Quick, and starts nothing. Both are borrowed. NULL if no added line can be measured. */
struct meter *meter_open(struct lab *lab, const struct change *change);
void meter_release(struct meter **meter);

/* As lab_run. If the trial names a meter, that learns which lines the command executed. */
int meter_run(struct lab *lab, const struct trial *trial, struct sandbox_result *out, struct error *err);

/* Says that a project's suite ended otherwise when unmeasured, so that it shows no line as missed. */
void meter_distrust(struct meter *meter, const struct project *project);

/* `out` must be empty, and stays so if nothing has been measured. */
void meter_result(struct coverage *out, struct meter *meter);

/* Appends a few lines for the model that name the missed lines. False if none is known to be missed. */
bool meter_describe(struct buf *out, struct meter *meter);

/* Adds to `json` what the suites have executed so far, to be stored with a remembered run. */
void meter_to_json(cJSON *json, struct meter *meter);

/* Reads that. False if it was stored for other added lines or for none: the suite must then run again. */
bool meter_add_json(struct meter *meter, const cJSON *json);
