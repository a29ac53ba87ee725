/* agent/lab/meter.h: tallies which of the change's added lines the runs on head execute. For any thread. */
#pragma once

#include "agent/change/change.h"
#include "agent/lab/lab.h"

/* Quick, and starts nothing. Both are borrowed. NULL if no added line can be measured. */
struct meter *meter_open(struct lab *lab, const struct change *change);
void meter_release(struct meter **meter);

/* As lab_run. If the trial names a meter, that learns which lines the command executed. */
int meter_run(struct lab *lab, const struct trial *trial, struct sandbox_result *out, struct error *err);

/* What has been tallied so far, to be stored with a remembered run; and the way back. `meter` may be NULL. */
void meter_to_json(cJSON *json, struct meter *meter);
void meter_add_json(struct meter *meter, const cJSON *json);
